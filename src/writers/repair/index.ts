import type { Catalog } from '../../model/core/catalog.ts';
import { type Finding, identityOf, MAX_FIXES } from '../../model/core/checks/finding.ts';
import { shortValue } from '../../model/core/checks/fixes.ts';
import type { Change } from '../../model/core/config/change.ts';
import type { EffectKind } from '../../model/core/config/effect.ts';
import { fileAt, ownFiles, type Setup, type SourceFile, sourceAt, withFile } from '../../model/core/config/setup.ts';
import { LEGACY_PROFILES_KEY } from '../../model/core/keys/profiles.ts';
import type { Host } from '../../model/core/machine.ts';
import { withItems } from '../../model/core/words.ts';
import { describeEffect } from '../../model/engine/effects.ts';
import { SYNTAX } from '../../model/engine/file-checks.ts';
import { hooksFiles } from '../../model/subjects/hooks/index.ts';
import { legacyProfiles } from '../../model/subjects/profiles/index.ts';
import { formatKey } from '../../toml/keys.ts';
import { valueAt } from '../../toml/values.ts';
import { asOverlay, effectsOfFix, mayChangeLimits } from './guard.ts';
import { type RepairQuestion, recoverSyntax } from './recover-syntax.ts';
import { changesOverlap, findingsIn, type KeyedFix, type RepairContext, type RepairOptions, Rounds } from './rounds.ts';

export interface Repair {
  changes: Change[];
  /** The setup once the changes are saved. */
  after: Setup;
  /** Every finding before the repair, with its line in the file as it is now. */
  found: Finding[];
  /** The findings in `found` that the changes fix. */
  fixed: Finding[];
  /** The findings that remain after the changes, with their new line numbers. */
  left: Finding[];
  /** The fixes that were held back because they need the user's consent. */
  questions: RepairQuestion[];
  /** Side effects of the repair that the user should be told about. */
  caveats: string[];
}

/** Runs every check, even on unparsable files and `[profiles.*]` tables, so that one `doctor` run finds every fault. */
export function examine(original: Setup, context: RepairContext) {
  const recoveries = ownFiles(original).flatMap(({ path, text, fault }) =>
    fault && text !== undefined ? recoverSyntax(original, path, text, context) : [],
  );
  const setup = recoveries.map(({ file }) => file).reduce(withFile, original);
  const syntax = { ...SYNTAX, find: () => recoveries.flatMap((one) => one.findings) };
  const inFiles = findingsIn(setup, context);
  // A `[profiles.NAME]` table is checked as the file that it will move to.
  const tables = legacyProfiles(setup).map((profile) => ({ ...profile, overlay: asOverlay(setup, profile) }));
  const tableOf = ({ file }: Finding): string | undefined => tables.find(({ overlay }) => overlay.path === file)?.name;
  const expanded = tables.map(({ overlay }) => overlay).reduce(withFile, setup);
  const findings = [
    ...(recoveries.length > 0 ? findingsIn(setup, context, [syntax]) : []),
    ...inFiles,
    ...(tables.length > 0 ? findingsIn(expanded, context).filter((finding) => tableOf(finding) !== undefined) : []),
  ];
  /** Maps a finding in a recovered text or a `[profiles.NAME]` table back to its file and line on disk. */
  const onDisk = (finding: Finding): Finding => {
    if (finding.path === undefined) return finding;
    const table = tableOf(finding);
    const file = table === undefined ? finding.file : setup.user.path;
    const lineBefore = recoveries.find((one) => one.file.path === file)?.lineBefore;
    const line = finding.line !== undefined && lineBefore ? lineBefore(finding.line) : finding.line;
    const path = table === undefined ? finding.path : [LEGACY_PROFILES_KEY, table, ...finding.path];
    return { ...finding, file, line, path };
  };
  return { setup, recoveries, inFiles, findings, onDisk };
}

type Examination = ReturnType<typeof examine>;

/** Finds every fault, and plans the fixes that neither lose a setting nor loosen a safeguard. */
export function planRepair(setup: Setup, catalog: Catalog, host: Host, options: RepairOptions = {}): Repair {
  const context = { ...options, catalog, host };
  const examination = examine(setup, context);
  const end = repairWithoutHarm(examination, context);

  const { findings, recoveries, onDisk } = examination;
  // If `doctor` was not asked to check a file, its syntax errors are fixed in memory only, and the file is not saved.
  const checked = recoveries.filter((one) => findings.some(({ file }) => file === one.file.path));
  const unsaved = recoveries.flatMap((one) => (one.isMended && checked.includes(one) ? [] : one.file.path));
  const isSaved = ({ file }: { file: string }): boolean => !unsaved.includes(file);
  const found = findings.map((finding) =>
    onDisk(isCommentedOut(finding, end.applied) ? { ...finding, isCommentedOut: true } : finding),
  );
  const mended = mendedAmong(findings, end.findings);
  // Identifies a finding. A syntax error has no config key to identify it, so its line number is used.
  const nameOf = (one: Finding): string => `${identityOf(one)} ${one.path || one.fixes ? '' : one.line}`;
  const reported = new Map(findings.map((finding, index) => [nameOf(finding), found[index]]));
  return {
    after: unsaved.map((path) => fileAt(setup, path)).reduce(withFile, end.setup),
    changes: writesBetween(setup, end.setup).filter(isSaved),
    found,
    fixed: found.filter((finding, index) => mended[index] && isSaved(finding)),
    left: [...found.filter((finding) => !isSaved(finding)), ...end.findings.filter(isSaved)],
    questions: [...checked.flatMap(({ questions }) => questions), ...end.questions.values()].map((question) => ({
      ...question,
      finding: reported.get(nameOf(question.finding)) ?? { ...question.finding, line: undefined },
    })),
    caveats: [
      ...new Set([...checked, ...end.applied].flatMap(({ caveat }) => caveat ?? [])),
      ...switchedOn(end.applied, end.setup),
      ...switchedOff(end.applied, examination.setup, end.setup),
    ],
  };
}

/** Runs the repair. If a fix moves a key and thereby stops Codex from starting, starts over without that fix. */
function repairWithoutHarm(examination: Examination, context: RepairContext): Rounds {
  const barred = new Set(lockedFiles(examination));
  const known = new Set(examination.findings.map(identityOf));
  for (;;) {
    const end = new Rounds(examination.setup, examination.inFiles, context, barred).run();
    const newlyFatal = end.findings.filter((finding) => finding.impact === 'fatal' && !known.has(identityOf(finding)));
    const harmful = end.applied.filter(({ changes }) =>
      changes.some((change) => change.op === 'move' && newlyFatal.some((finding) => touches(change, finding))),
    );
    if (harmful.length === 0) return end;
    for (const { key } of harmful) barred.add(key);
  }
}

const touches = (change: Change, { file, path = [] }: Finding): boolean =>
  change.op !== 'write' && changesOverlap(change, { op: 'remove', file, path });

/** The files that a repair may change: configs, `hooks.json` files, and any agent role files that were read. */
function repairableFiles(setup: Setup): SourceFile[] {
  return [...ownFiles(setup), ...hooksFiles(setup), ...setup.texts.values()];
}

/** The files that the repair must not edit: those with broken syntax, or with over `MAX_FIXES` fixable findings. */
function lockedFiles({ setup, findings, recoveries }: Examination): string[] {
  const paths = repairableFiles(setup).map(({ path }) => path);
  const guessed = recoveries.flatMap(({ file, isMended }) => (isMended ? [] : file.path));
  const unknown = [...guessed, ...ownFiles(setup).flatMap(({ path, fault }) => (fault ? path : []))];
  const isHopeless = (path: string): boolean =>
    findings.filter(({ file, fixes }) => file === path && fixes?.length).length > MAX_FIXES;
  // Every other file builds on the user's config. If that config is unreadable, no fix in any file can be checked.
  return unknown.includes(setup.user.path) ? paths : [...unknown, ...paths.filter(isHopeless)];
}

/** Says whether each finding in `before` was fixed. A finding that only moved to another file or key is not fixed. */
function mendedAmong(before: Finding[], after: Finding[]): boolean[] {
  const inAnyFile = (finding: Finding): string => identityOf({ ...finding, file: '' });
  const old = new Set(before.map(identityOf));
  const staying = new Set(after.map(identityOf));
  const arrived = after.filter((finding) => !old.has(identityOf(finding)));
  const moved = new Set(arrived.map(inAnyFile));
  const causes = new Set(arrived.flatMap(({ id, cause }) => (cause === undefined ? [] : `${id} ${cause}`)));
  const isRenamed = ({ id, cause, fixes = [] }: Finding): boolean => fixes.length === 0 && causes.has(`${id} ${cause}`);
  return before.map(
    (finding) => !staying.has(identityOf(finding)) && !moved.has(inAnyFile(finding)) && !isRenamed(finding),
  );
}

/** Builds one write per changed file. The user's config is last, so a crash cannot lose a setting moved out of it. */
function writesBetween(before: Setup, after: Setup): Change[] {
  return repairableFiles(after)
    .toReversed()
    .filter(({ path, text }) => text !== sourceAt(before, path).text)
    .map(({ path, text }) => ({ op: 'write', file: path, text }));
}

/** Whether the fixes that touch the finding's key do nothing but comment lines out. */
function isCommentedOut(finding: Finding, applied: readonly KeyedFix[]): boolean {
  const own = applied.flatMap(({ changes }) => (changes.some((change) => touches(change, finding)) ? changes : []));
  return finding.path !== undefined && own.length > 0 && own.every(({ op }) => op === 'commentOut');
}

/** Lists the settings that Codex ignores now and will obey after the repair. */
function switchedOn(applied: readonly KeyedFix[], after: Setup): string[] {
  const items = applied.flatMap(({ activates: path, changes }) => {
    const value = path && valueAt(fileAt(after, changes[0]?.file ?? '').doc.data, path);
    if (!path || value === undefined) return [];
    return typeof value === 'object' ? formatKey(path) : `${formatKey(path)} = ${shortValue(path, value)}`;
  });
  return items.length > 0 ? [withItems('It switches on what had no effect:', [...new Set(items)])] : [];
}

const ACCESS: readonly EffectKind[] = ['no-sandbox', 'read', 'write', 'network'];

/** Lists the access that the repair takes away. `effectsOfFix` finds only gains, so it gets the setups swapped. */
function switchedOff(applied: readonly KeyedFix[], before: Setup, after: Setup): string[] {
  const changes = applied.flatMap((fix) => fix.changes);
  if (!mayChangeLimits(changes)) return [];
  const lost = effectsOfFix(changes, after, before).filter(({ kind }) => ACCESS.includes(kind));
  return lost.length > 0 ? [withItems('It switches off what held until now:', lost.map(describeEffect))] : [];
}
