import type { Catalog } from '../../model/catalog.ts';
import { type Finding, identityOf, MAX_FIXES } from '../../model/checks/finding.ts';
import type { Change } from '../../model/config/change.ts';
import { fileAt, ownFiles, type Setup } from '../../model/config/setup.ts';
import type { Host } from '../../model/host.ts';
import { type Examination, examine } from './examine.ts';
import type { RepairContext, RepairOptions, RepairQuestion } from './options.ts';
import { Rounds, writesTo } from './rounds.ts';

export interface Repair {
  changes: Change[];
  /** Every finding before the repair, at its line on disk. */
  found: Finding[];
  /** Those of `found` that the changes mend. */
  fixed: Finding[];
  /** The findings after the changes, at their lines then. */
  left: Finding[];
  /** Fixes that were not made, since they need a yes. */
  questions: RepairQuestion[];
  /** What the user should know of the result. */
  caveats: string[];
}

/** A key that was moved to where Codex reads it can turn out to stop Codex. Such a move is taken back. */
function harmlessRounds({ setup, recoveries, findings }: Examination, context: RepairContext): Rounds {
  const costly = findings.filter(({ fixes = [] }) => fixes.some(({ loosens }) => loosens === undefined));
  const hopeless = ownFiles(setup).filter(
    ({ path, fault }) => fault || costly.filter(({ file }) => file === path).length > MAX_FIXES,
  );
  const guessed = recoveries.flatMap(({ file, isMended }) => (isMended ? [] : file));
  // With the base unknown, nothing can be said of what a change to a layer above it would do.
  const isBaseUnknown = setup.user.fault !== undefined || guessed.includes(setup.user);
  const barred = new Set((isBaseUnknown ? ownFiles(setup) : [...hopeless, ...guessed]).map(({ path }) => path));
  const known = new Set(findings.map(identityOf));
  for (;;) {
    const rounds = new Rounds(setup, context, barred);
    const uncovered = rounds.findings.filter((one) => one.impact === 'fatal' && !known.has(identityOf(one)));
    const harmful = rounds.applied.filter((fix) => uncovered.some((finding) => writesTo(fix, finding)));
    if (harmful.length === 0) return rounds;
    for (const { key } of harmful) barred.add(key);
  }
}

/** The user's file comes last: it is the one that gives settings away. */
function writesBetween(before: Setup, after: Setup, unsaved: readonly string[]): Change[] {
  return ownFiles(after)
    .toReversed()
    .filter(({ path, text }) => text !== fileAt(before, path).text && !unsaved.includes(path))
    .map(({ path, text }) => ({ op: 'write', file: path, text }));
}

/** Every fault, and the changes that mend all that can be mended without losing or loosening anything. */
export function planRepair(setup: Setup, catalog: Catalog, host: Host, options: RepairOptions = {}): Repair {
  const context = { ...options, catalog, host };
  const examination = examine(setup, context);
  const { recoveries, findings, placed } = examination;
  const rounds = harmlessRounds(examination, context);
  const unsaved = recoveries.flatMap(({ file, isMended }) => (isMended ? [] : file.path));
  const found = findings.map(placed);
  const onDisk = new Map(findings.map((finding, index) => [identityOf(finding), found[index]]));
  // A setting that has only moved to another file takes its finding along.
  const remaining = new Set(
    rounds.findings.map((one) => (onDisk.has(identityOf(one)) ? identityOf(one) : one.message)),
  );
  const isFixed = (finding: Finding): boolean => !remaining.has(identityOf(finding)) && !remaining.has(finding.message);
  const questions = [...rounds.questions.values()].map((question) => ({
    ...question,
    finding: onDisk.get(identityOf(question.finding)) ?? { ...question.finding, line: undefined },
  }));
  const syntaxQuestions = recoveries
    .flatMap((one) => one.questions)
    .map((question) => {
      const { file, line, message } = question.finding;
      const worded = found.find((one) => one.file === file && one.line === line && one.message.endsWith(message));
      return { ...question, finding: worded ?? question.finding };
    });
  const caveats = [...recoveries, ...rounds.applied.map(({ option }) => option)].flatMap(({ caveat }) => caveat ?? []);
  return {
    changes: writesBetween(setup, rounds.setup, unsaved),
    found,
    fixed: found.filter(({ file }, index) => !unsaved.includes(file) && findings[index] && isFixed(findings[index])),
    left: [
      ...found.filter(({ file }) => unsaved.includes(file)),
      ...rounds.findings.filter(({ file }) => !unsaved.includes(file)),
    ],
    questions: [...syntaxQuestions, ...questions],
    caveats: [...new Set(caveats)],
  };
}
