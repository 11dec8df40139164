import { type Finding, SEVERITY, type Severity } from '../model/checks/finding.ts';
import { ownFiles, type Setup } from '../model/config/setup.ts';
import type { Machine } from '../model/paths.ts';
import { maskInside } from '../model/secrets/mask.ts';
import { counted, listOf } from '../model/words.ts';
import { dim, good, type Line } from './line.ts';
import { maskedFileLines } from './mask.ts';
import { messageLines } from './messages.ts';

/** A finding as it is shown, and as `--json` gives it. */
export interface Reported {
  id: string;
  severity: Severity;
  file: string;
  line: number | null;
  key: Finding['path'];
  message: string;
  remedy: string;
  excerpt: string | undefined;
  /** `--fix --yes` mends it. */
  fixable: boolean;
  /** Why `--fix` asks before it makes the best fix. */
  question: string | undefined;
}

export interface Prospects {
  fixed: readonly Finding[];
  questions: readonly { finding: Finding; outcome: string }[];
}

const SEVERITIES: readonly Severity[] = ['error', 'warning', 'note'];
const EXCERPT_WIDTH = 60;
const MAX_SENTENCE = 400;
/** Findings of one kind in one file that are printed. A stranger's file can hold any number. */
const MAX_OF_A_KIND = 20;

const cut = (text: string, width: number): string => (text.length > width ? `${text.slice(0, width - 1)}…` : text);
/** A repair moves lines, so only a finding with no key is told from its like by its line. */
const placeKey = ({ id, file, path, line }: Finding): string => `${id} ${file} ${path ?? line}`;

/** The worst first, then in the order of the files. */
export function toReported(findings: readonly Finding[], setup: Setup, { fixed, questions }: Prospects): Reported[] {
  const files = [...ownFiles(setup), ...setup.project.folders.flatMap(({ rules }) => rules), ...setup.texts.values()];
  const named = new Set(findings.map(({ file }) => file));
  const sources = new Map(
    files.map(({ path, text = '' }) => [path, named.has(path) ? maskedFileLines(path, text) : []]),
  );
  const fixable = new Set(fixed);
  const outcomes = new Map(questions.toReversed().map(({ finding, outcome }) => [placeKey(finding), outcome]));
  const rank = ({ impact }: Finding): number => SEVERITIES.indexOf(SEVERITY[impact]);
  const height = ({ file }: Finding): number => files.findIndex(({ path }) => path === file);
  return findings
    .toSorted((a, b) => rank(a) - rank(b) || height(a) - height(b) || (a.line ?? 0) - (b.line ?? 0))
    .map((finding) => {
      const { id, impact, file, line, path, message, remedy } = finding;
      const source = line === undefined || finding.isPrivate ? undefined : sources.get(file)?.[line - 1];
      return {
        id,
        severity: SEVERITY[impact],
        file,
        line: line ?? null,
        key: path?.map((step) => (typeof step === 'string' ? maskInside(step) : step)),
        message: cut(maskInside(message), MAX_SENTENCE),
        remedy: cut(maskInside(remedy), MAX_SENTENCE),
        excerpt: source && cut(source.trim(), EXCERPT_WIDTH),
        fixable: fixable.has(finding),
        question: outcomes.get(placeKey(finding)),
      };
    });
}

export function findingLines(finding: Reported, machine: Machine): Line[] {
  const { id, severity, file, line, message, remedy, excerpt, fixable, question } = finding;
  const place = { file, line: line ?? undefined };
  const [headline = '', ...advice] = messageLines({ severity, message, remedy, place }, machine);
  const indent = ' '.repeat(`${severity}  `.length);
  const prospect = question ? ` · --fix asks first. ${question}` : fixable ? ' · --fix repairs it' : '';
  return [headline, ...(excerpt ? [[indent, dim('│ '), excerpt]] : []), ...advice, [indent, dim(id + prospect)]];
}

export function findingsLines(findings: readonly Reported[], machine: Machine): Line[] {
  const seen = new Map<string, number>();
  const printed = findings.filter(({ id, file }) => {
    const count = (seen.get(id + file) ?? 0) + 1;
    seen.set(id + file, count);
    return count <= MAX_OF_A_KIND;
  });
  const hidden = findings.length - printed.length;
  const rest = hidden > 0 ? [dim(`${hidden} more of the same kinds are not shown. --json lists them all.`), ''] : [];
  return [...printed.flatMap((finding) => [...findingLines(finding, machine), '']), ...rest];
}

/** How many there are, and the command that mends some. */
export function tallyLine(findings: readonly Reported[], fixCommand: string): Line {
  if (findings.length === 0) return [good('✔ '), 'No faults found.'];
  const counts = SEVERITIES.flatMap((severity) => {
    const count = findings.filter((finding) => finding.severity === severity).length;
    return count === 0 ? [] : counted(count, severity);
  });
  const fixable = findings.filter((finding) => finding.fixable).length;
  const asked = findings.filter((finding) => finding.question && !finding.fixable).length;
  const offers = [
    ...(fixable > 0 ? [`repairs ${fixable}`] : []),
    ...(asked > 0 ? [`asks about ${asked} in a terminal`] : []),
  ];
  return `${listOf(counts)}.${offers.length > 0 ? ` \`${fixCommand}\` ${listOf(offers)}.` : ''}`;
}
