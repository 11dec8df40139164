import { type Finding, SEVERITY, type Severity } from '../model/core/checks/finding.ts';
import { ownFiles, type Setup } from '../model/core/config/setup.ts';
import type { Place } from '../model/core/failure.ts';
import { type Machine, shortPlace } from '../model/core/machine.ts';
import { maskInside } from '../model/core/secrets/mask.ts';
import { counted, listOf, shortListOf } from '../model/core/words.ts';
import { hooksFiles } from '../model/subjects/hooks/index.ts';
import { formatKey } from '../toml/keys.ts';
import { bold, dim, indented, type Line, passLine, warn } from './line.ts';
import { maskedFileLines } from './mask.ts';
import { messageLines } from './messages.ts';

/** A finding with its secrets masked, ready for the screen or for `--json`. */
export type ReportedFinding = ReturnType<typeof toReported>[number];

/** The findings that `doctor --fix` would repair, and those that it would ask about first. */
interface RepairPreview {
  fixed?: readonly Finding[];
  questions?: readonly { finding: Finding; outcome: string }[];
}

export const SEVERITIES: readonly Severity[] = ['error', 'warning', 'note'];
const EXCERPT_WIDTH = 60;
const MAX_SENTENCE = 400;
/** Print at most this many findings per check and file, since an untrusted file can cause any number of them. */
const MAX_OF_A_KIND = 20;

const cut = (text: string, width: number): string => (text.length > width ? `${text.slice(0, width - 1)}…` : text);
/** Identifies a finding by its TOML key, since a repair can shift lines. Without a key, uses the line number. */
const placeKey = ({ id, file, path, line }: Finding): string => `${id} ${file} ${path ?? line}`;

/** Masks findings for display, and sorts them by impact, the worst first, and then by file and line. */
export function toReported(findings: readonly Finding[], setup: Setup, { fixed, questions = [] }: RepairPreview = {}) {
  const rules = setup.project.folders.flatMap((folder) => folder.rules);
  const files = [...ownFiles(setup), setup.requirements, ...hooksFiles(setup), ...rules, ...setup.texts.values()];
  const named = new Set(findings.map(({ file }) => file));
  const sources = new Map(
    files.map(({ path, text = '' }) => [path, named.has(path) ? maskedFileLines(path, text) : []]),
  );
  const fixable = new Set(fixed);
  const outcomes = new Map(questions.toReversed().map(({ finding, outcome }) => [placeKey(finding), outcome]));
  const rank = ({ impact }: Finding): number => Object.keys(SEVERITY).indexOf(impact);
  const order = [...new Set([...files.map(({ path }) => path), ...named])];
  const height = ({ file }: Finding): number => order.indexOf(file);
  return findings
    .toSorted((a, b) => rank(a) - rank(b) || height(a) - height(b) || (a.line ?? 0) - (b.line ?? 0))
    .map((finding) => {
      const { id, impact, file, line, path, message, remedy, cause } = finding;
      const source = line === undefined || finding.isPrivate ? undefined : sources.get(file)?.[line - 1];
      return {
        id: String(id),
        severity: SEVERITY[impact],
        file,
        line: line ?? null,
        key: path?.map((step) => (typeof step === 'string' ? maskInside(step) : step)),
        message: cut(maskInside(message), MAX_SENTENCE),
        remedy: cut(maskInside(remedy), MAX_SENTENCE),
        // A lone `{`, where a hook starts in a JSON file, is not worth quoting.
        excerpt: source?.trim() === '{' ? undefined : source && cut(source.trim(), EXCERPT_WIDTH),
        /** Whether `doctor --fix --yes` resolves the finding. */
        fixable: fixable.has(finding),
        commentsOut: fixable.has(finding) ? finding.isCommentedOut : undefined,
        /** If the preferred fix needs the user's consent, a description of what that fix would change. */
        question: outcomes.get(placeKey(finding)),
        cause: cause && cut(maskInside(cause), MAX_SENTENCE),
        risk: finding.isRisk,
      };
    });
}

/** Findings that are shown as one, because they have the same cause and `--fix` treats them alike. */
type Group = [ReportedFinding, ...ReportedFinding[]];

export function byCause(findings: readonly ReportedFinding[]): Group[] {
  const groups = new Map<unknown, Group>();
  for (const finding of findings) {
    const { id, cause, severity, fixable, commentsOut, question } = finding;
    const key = cause === undefined || question ? finding : JSON.stringify([id, cause, severity, fixable, commentsOut]);
    if (!groups.get(key)?.push(finding)) groups.set(key, [finding]);
  }
  return [...groups.values()];
}

const reportedPlace = ({ file, line }: ReportedFinding): Place => ({ file, line: line ?? undefined });

/** Lists the places of a group's other findings, as in "Likewise line 7 and line 12." */
function otherPlaces([first, ...others]: Group, machine: Machine): string[] {
  const places = others.map((other) => {
    const { file, line, key } = other;
    const place = file === first.file && line ? `line ${line}` : shortPlace(machine, reportedPlace(other));
    const isOtherKey = key?.every((step) => typeof step === 'string') && String(key) !== String(first.key);
    return key && isOtherKey ? `${formatKey(key)} (${place})` : place;
  });
  return others.length > 0 ? [`Likewise ${shortListOf([...new Set(places)], MAX_OF_A_KIND)}.`] : [];
}

function fixHint({ question, fixable, commentsOut }: ReportedFinding): string {
  if (question) return ` · --fix asks first. ${question}`;
  return fixable ? ` · --fix ${commentsOut ? 'comments it out' : 'repairs it'}` : '';
}

function findingLines(group: Group, machine: Machine): Line[] {
  const [finding] = group;
  const { id, severity, message, remedy, excerpt } = finding;
  const place = reportedPlace(finding);
  const [headline = '', ...advice] = messageLines({ severity, message, remedy, place }, machine);
  const indent = ' '.repeat(`${severity}  `.length);
  return [
    headline,
    ...(excerpt ? [[indent, dim('│ '), excerpt]] : []),
    ...indented(otherPlaces(group, machine), indent),
    ...advice,
    [indent, dim(id + fixHint(finding))],
  ];
}

/** Formats a group of risky but valid settings as one line. `withNotes` adds the other places and the remedy. */
function riskNoteLines(group: Group, machine: Machine, withNotes: boolean): Line[] {
  const [risk, ...others] = group;
  const headline = [warn('risk  '), bold(shortPlace(machine, reportedPlace(risk))), '  ', risk.message];
  if (withNotes) return [headline, ...indented([...otherPlaces(group, machine), risk.remedy], ' '.repeat(6))];
  return [others.length > 0 ? [...headline, dim(` (and ${others.length} more)`)] : headline];
}

/** The report of `doctor`: errors and warnings, then notes if `withNotes`, and then risks. */
export function findingsLines(findings: readonly ReportedFinding[], machine: Machine, withNotes = false): Line[] {
  const groups = byCause(findings).filter(([{ risk, severity }]) => risk || withNotes || severity !== 'note');
  const seen = new Map<string, number>();
  const printed = groups.filter(([{ id, file }]) => {
    const count = (seen.get(id + file) ?? 0) + 1;
    seen.set(id + file, count);
    return count <= MAX_OF_A_KIND;
  });
  const faults = printed.filter(([{ risk }]) => !risk).map((group) => findingLines(group, machine));
  const risks = printed.filter(([{ risk }]) => risk).flatMap((group) => riskNoteLines(group, machine, withNotes));
  const hidden = groups.length - printed.length;
  const rest = hidden > 0 ? [dim(`${hidden} more of the same kinds are not shown. --json lists them all.`)] : [];
  return [...faults, risks, rest].flatMap((lines) => (lines.length > 0 ? [...lines, ''] : []));
}

/** The closing line of `doctor`: counts of errors and warnings, and what `--fix` would do. Risks do not count. */
export function tallyLine(findings: readonly ReportedFinding[], fixCommand: string, withNotes = false): Line {
  const causes = byCause(findings).flatMap(([first]) => (first.risk ? [] : first));
  const count = (isCounted: (finding: ReportedFinding) => unknown): number => causes.filter(isCounted).length;
  const [errors = 0, warnings = 0, notes = 0] = SEVERITIES.map((one) => count(({ severity }) => severity === one));
  const faults = [errors > 0 ? counted(errors, 'error') : [], warnings > 0 ? counted(warnings, 'warning') : []].flat();
  const offers = [
    [count(({ fixable, commentsOut }) => fixable && !commentsOut), 'repairs', ''] as const,
    [count(({ commentsOut }) => commentsOut), 'comments out', ''] as const,
    [count(({ question, fixable }) => question && !fixable), 'asks about', ' in a terminal'] as const,
  ].flatMap(([number, verb, where]) => (number > 0 ? `${verb} ${number}${where}` : []));
  const rest = [
    offers.length > 0 ? ` \`${fixCommand}\` ${listOf(offers)}.` : '',
    notes > 0 ? ` ${counted(notes, 'note')}${withNotes ? '' : ', which --notes shows'}.` : '',
  ].join('');
  return faults.length > 0 ? `${listOf(faults)}.${rest}` : passLine(`No faults found.${rest}`);
}
