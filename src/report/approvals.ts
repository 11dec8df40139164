import type { Cure, QuestionGroup } from '../model/approvals/groups.ts';
import type { PastQuestion } from '../model/approvals/session-log.ts';
import { type Machine, shortPath } from '../model/core/machine.ts';
import { maskInside } from '../model/core/secrets/mask.ts';
import { counted, listOf, shortListOf } from '../model/core/words.ts';
import { accent, bold, dim, good, type Line, plainText, verbatim } from './line.ts';
import { shellCommand } from './shell.ts';

/** The most groups of approval requests to print. `--json` lists them all. */
const MAX_GROUPS = 7;
const LABEL_WIDTH = 24;

const NO_CURE_WORDS = {
  cured: good('Your setup has cured it since'),
  declined: 'You have declined it before',
  chosen: 'Your own settings ask about it',
  'worth-asking': 'Worth asking about',
  'no-cure': 'No safe cure is known',
};

export const waitedSeconds = (questions: readonly PastQuestion[]): number =>
  Math.round(questions.reduce((sum, { waitMs }) => sum + waitMs, 0) / 1000);

function duration(seconds: number): string {
  if (seconds < 120) return counted(seconds, 'second');
  return seconds < 7200 ? `${Math.round(seconds / 60)} minutes` : `${Math.round(seconds / 3600)} hours`;
}

function suggestionLine({ args, folder }: Cure, machine: Machine): string {
  const path = folder && shortPath(machine, folder);
  // The `~` stays outside the quotes, so that the shell expands it.
  const where = path?.startsWith('~/') ? `~/${shellCommand([path.slice(2)])}` : folder && shellCommand([folder]);
  return maskInside(['codex-setup', ...(where ? ['-C', where] : []), shellCommand(args)].join(' '));
}

function notesOn({ kind, questions, advice, stillAsked }: QuestionGroup, cure?: Cure): string[] {
  const obstacles = kind === 'outside' ? questions.flatMap(({ cause }) => cause.obstacle ?? []) : [];
  const syntax = listOf([...new Set(obstacles)], 'or');
  return [
    cure?.saves ? `That would have saved ${cure.saves} of ${questions.length}.` : [],
    advice === 'cured' && stillAsked > 0 ? `${stillAsked} would still be asked.` : [],
    syntax ? `No rule can match the ${obstacles.length} with ${syntax}.` : [],
  ].flat();
}

/** Prepares a group of similar approval requests for the screen and `--json`, and masks its secrets. */
export function reportedGroup(group: QuestionGroup, machine: Machine) {
  const { kind, questions, projects, advice } = group;
  const [reason, cure] = typeof advice === 'string' ? [advice] : [null, advice];
  const words = group.words.map(maskInside);
  const labels: Partial<Record<typeof kind, string>> = {
    codex: "Codex's own folder",
    tool: words.join("'s tool "),
    edit: `Edits in ${words[1]}`,
  };
  return {
    words,
    count: questions.length,
    declined: questions.filter(({ isDeclined }) => isDeclined).length,
    suggestion: cure ? suggestionLine(cure, machine) : null,
    label: labels[kind] ?? words.join(' '),
    projects: projects.map((project) => shortPath(machine, project)),
    waitedSeconds: waitedSeconds(questions),
    saves: cure?.saves ?? null,
    reason,
    notes: notesOn(group, cure),
  };
}

function groupLines(group: ReturnType<typeof reportedGroup>): Line[] {
  const { label, declined, suggestion, reason } = group;
  const facts = `In ${shortListOf(group.projects, 2)}, waited ${duration(group.waitedSeconds)}${declined > 0 ? `, ${declined} declined` : ''}.`;
  const [count, indent] = [`${String(group.count).padStart(5)}  `, ' '.repeat(7)];
  const cure = reason ? NO_CURE_WORDS[reason] : accent(`${suggestion}`);
  const row = [count, `${label.padEnd(LABEL_WIDTH)}  `, cure];
  const rows = plainText(row).length <= 80 ? [row] : [count + label, [verbatim(indent), cure]];
  return [...rows, [indent, dim([facts, ...group.notes].join(' '))]];
}

export function approvalsLines(groups: readonly QuestionGroup[], days: number, machine: Machine): Line[] {
  const all = groups.flatMap(({ questions }) => questions);
  const period = `In ${counted(days, 'day')} Codex`;
  if (all.length === 0) return [`${period} asked you nothing, as far as its session files show.`];
  const rest = groups.slice(MAX_GROUPS);
  return [
    bold(`${period} asked you about ${counted(all.length, 'time')}, and waited ${duration(waitedSeconds(all))}.`),
    '',
    ...groups.slice(0, MAX_GROUPS).flatMap((group) => groupLines(reportedGroup(group, machine))),
    ...(rest.length > 0 ? ['', dim(`--json lists ${counted(rest.length, 'smaller group')} too.`)] : []),
  ];
}
