import { UsageFailure } from '../../core/failure.ts';
import type { HomeCommand } from '../../core/forms/answers.ts';
import { askInFile, itemRow } from '../../core/forms/items.ts';
import {
  type Ask,
  type Choice,
  choiceQuestion,
  goTo,
  type Move,
  type Progress,
  textQuestion,
} from '../../core/forms/question.ts';
import { shortPath } from '../../core/machine.ts';
import { counted } from '../../core/words.ts';
import { askPasted } from '../../subjects/mcp/index.ts';
import { RULES_ITEM } from '../../subjects/rules/index.ts';
import { describeChanges } from './changes.ts';
import { ENTRY_ITEMS, MORE_SETTINGS, STEP_ITEMS, searchThrough, usableIn } from './items.ts';
import { openProblems, problemsRow } from './problems.ts';
import { PROFILES_ITEM } from './profiles.ts';
import { TRUST_ITEM } from './trust.ts';

/** Ends the wizard, to quit or to run a command. The user is first asked about any unsaved changes. */
export function askToLeave(progress: Progress, command?: string[], dropsChanges?: boolean): Move {
  const { length } = describeChanges(progress);
  if (length === 0) return { command, next: 'close' };
  const save: Choice = { id: 'review', label: 'No, review and save…', choose: () => ({ command, next: 'review' }) };
  const leave: Choice = { id: 'quit', label: 'Yes', choose: () => ({ command, next: command ? 'close' : 'quit' }) };
  const title = `${command ? 'Go on' : 'Quit'} without saving ${counted(length, 'change')}?`;
  return { next: () => choiceQuestion(title, [], [dropsChanges ? goTo('no', 'No', 'home') : save, leave]) };
}

/** A row that ends the wizard and runs one of our commands. */
function commandRow(progress: Progress, command: HomeCommand): Choice {
  const { label, words, keywords, summary, asks, dropsChanges } = command;
  const withArgument = (typed: string) => {
    if (typed === '') throw new UsageFailure('The answer is empty.', 'Type one, or go back.');
    const expanded = typed.replace(/^~(?=[/\\]|$)/, () => progress.context.setup.machine.home);
    return askToLeave(progress, [...words, expanded]);
  };
  return {
    id: `run ${words.join(' ')}`,
    label,
    hint: `codex-setup ${words.filter((word) => word !== '--').join(' ')}${asks ? ' …' : ''}`,
    keywords,
    details: summary ? () => [['About', `${summary}. This leaves the home screen.`]] : undefined,
    choose: () =>
      asks ? { next: () => textQuestion(asks, '', withArgument) } : askToLeave(progress, words, dropsChanges),
  };
}

function reviewRow(progress: Progress): Choice {
  const topics = new Set(describeChanges(progress).map(([label]) => label));
  const label = progress.context.opensHome ? 'Review and save…' : 'Back to the review';
  return goTo('review', label, 'review', { hint: [...topics].join(', ') || 'no change yet' });
}

export const askHome: Ask = askInFile((scope) => {
  const { setup, file, inProject, progress } = scope;
  const { opensHome, commands = [] } = progress.context;
  const all = [...STEP_ITEMS, RULES_ITEM, PROFILES_ITEM, ...ENTRY_ITEMS, TRUST_ITEM, MORE_SETTINGS];
  const items = usableIn(scope, all);
  const shown = commands.filter(({ isShown }) => opensHome && isShown);
  const rows = [
    ...items.map((item) => itemRow(item, scope, askHome)),
    // These rows get no hint, since their long labels would push the other rows' values to the right.
    ...shown.map((command) => ({ ...commandRow(progress, command), hint: undefined })),
    ...(opensHome ? [goTo('guided', 'Run the guided setup…', 'model')] : []),
    reviewRow(progress),
  ];
  const problems = opensHome ? [problemsRow(progress, askHome)] : [];
  const runs = commands.flatMap((command) => (shown.includes(command) ? [] : commandRow(progress, command)));
  const [worst] = openProblems(progress) ?? [];
  const further = searchThrough(scope, askHome, items);
  return {
    kind: 'choice',
    id: 'home',
    title: inProject ? `The settings in ${shortPath(setup.machine, file)}` : 'Your Codex setup',
    intro: worst?.severity === 'error' ? [`✖ ${worst.message}`] : [],
    searchable: true,
    initial: 'item model',
    // The rows' details are dropped, since the home screen has no room for them.
    options: [...problems, ...rows].map((row) => ({ ...row, details: undefined })),
    reachable: (query) => [...rows, ...problems, ...runs, ...further(query)],
    paste: (json) => askPasted(scope, askHome, json),
  };
});
