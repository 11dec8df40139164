import { sameValue, startsWith, type TomlValue, valueAt } from '../../../toml/values.ts';
import { previewChanges } from '../../core/config/change.ts';
import { changedKeys } from '../../core/config/effect.ts';
import { profileAt } from '../../core/config/files.ts';
import { resolveUpTo } from '../../core/config/resolve.ts';
import { fileAt, ownFiles, type Setup, type SourceFile, sourceAt } from '../../core/config/setup.ts';
import { keysTouched, previewSetup, renamingsOf, repairedSetup } from '../../core/forms/answers.ts';
import type { Detail, Progress } from '../../core/forms/question.ts';
import { describeValue, settingAt } from '../../core/forms/setting-rows.ts';
import { shortPath } from '../../core/machine.ts';
import { counted, shortListOf } from '../../core/words.ts';
import { accessSummary } from '../../subjects/access/index.ts';
import { HOOKS_ITEM, hookName, hooksFiles, hooksLoadedWith } from '../../subjects/hooks/index.ts';
import { renameChanges } from '../../subjects/profiles/index.ts';
import { describePattern, RULE_VERBS, switchedRules } from '../../subjects/rules/index.ts';
import { ENTRY_ITEMS, STEP_ITEMS } from './items.ts';
import { mendedProblems } from './problems.ts';
import { TRUST_ITEM } from './trust.ts';

/** The most rules or hooks that one row names. The rest are only counted, and the diff shows them. */
const MAX_NAMED = 3;

/** Picks a verb such as "Adds" by comparing the old and new versions of one named server, rule or hook. */
function verbFor(before: TomlValue[] = [], after: TomlValue[] = []): string {
  if (before.length !== after.length) return before.length < after.length ? 'Adds' : 'Removes';
  const count = (entries: TomlValue[], key: string, value: boolean): number =>
    entries.filter((entry) => valueAt(entry, [key]) === value).length;
  const switchedOff = count(after, 'enabled', false) - count(before, 'enabled', false);
  if (switchedOff !== 0) return switchedOff > 0 ? 'Switches off' : 'Switches on';
  return count(after, 'trusted', true) > count(before, 'trusted', true) ? 'Trusts' : 'Changes';
}

type Named = [name: string, entry: TomlValue];

/** One row for each kind of change to a list of rules or hooks, such as "Adds" with the names of all added rules. */
function listRows(label: string, before: Named[], after: Named[]): Detail[] {
  const [was, is] = [grouped(before), grouped(after)];
  const changed = [...new Set([...is.keys(), ...was.keys()])].filter((name) => !sameValue(was.get(name), is.get(name)));
  const byVerb = grouped(changed.map((name) => [verbFor(was.get(name), is.get(name)), name]));
  return [...byVerb].map(([verb, names]) => [label, `${verb} ${shortListOf(names, MAX_NAMED)}`]);
}

function grouped<Value>(pairs: [string, Value][]): Map<string, Value[]> {
  const groups = new Map<string, Value[]>();
  for (const [name, value] of pairs) groups.set(name, [...(groups.get(name) ?? []), value]);
  return groups;
}

const isEdited = (start: Setup, { path, text }: SourceFile): boolean => sourceAt(start, path).text !== text;

function ruleRows(start: Setup, setup: Setup): Detail[] {
  const edited = [...setup.texts.values()].filter((file) => isEdited(start, file) && file.path.endsWith('.rules'));
  const rulesIn = (side: Setup): Named[] =>
    edited
      .flatMap(({ path }) => switchedRules(sourceAt(side, path)))
      .map((rule) => [`"${RULE_VERBS[rule.decision]} ${describePattern(rule.pattern)}"`, { enabled: !rule.isOff }]);
  return listRows('Rules', rulesIn(start), rulesIn(setup));
}

function hookRows(start: Setup, setup: Setup): Detail[] {
  const tablesIn = (side: Setup) =>
    ownFiles(setup).map(({ path }) => fileAt(side, path).doc.data[HOOKS_ITEM.key] ?? {});
  if (sameValue(tablesIn(start), tablesIn(setup)) && !hooksFiles(setup).some((file) => isEdited(start, file)))
    return [];
  const hooksIn = (side: Setup, file: string): Named[] =>
    hooksLoadedWith(side, file).map((hook) => [
      hookName(hook),
      { ...hook.handler, enabled: hook.state !== 'disabled', trusted: hook.state === 'trusted' },
    ]);
  const rows = ownFiles(setup).flatMap(({ path }) => listRows('Hooks', hooksIn(start, path), hooksIn(setup, path)));
  return rows.length > 0 ? rows : [['Hooks', 'Changes a detail']];
}

const distinct = (rows: Detail[]): Detail[] => [...new Map(rows.map((row) => [row.join(), row])).values()];

/** One row for each changed key in a config file, except hooks. Rows use the same labels as the home screen. */
function configRows(progress: Progress, start: Setup, setup: Setup, file: string): Detail[] {
  const changed = changedKeys(fileAt(start, file).doc.data, fileAt(setup, file).doc.data, []);
  if (changed.length === 0) return [];
  const [old, result] = [resolveUpTo(start, file), resolveUpTo(setup, file)];
  const typed = keysTouched(progress.answers).filter((key) => key.file === file);
  return changed.flatMap(({ key, after }): Detail[] => {
    const [table = '', name = ''] = key;
    if (table === HOOKS_ITEM.key) return [];
    if (table === TRUST_ITEM.key) return [['Trust', `${shortPath(setup.machine, name)} is ${after ?? 'forgotten'}`]];
    const step = STEP_ITEMS.find(({ sets }) => sets.includes(table));
    if (step) return [[step.label, step.value({ progress, result })]];
    const list = ENTRY_ITEMS.find((item) => item.key === table);
    const [was, is] = [old, result].map(({ merged }) => [valueAt(merged, [table, name]) ?? []].flat());
    if (list) return [[list.label, `${verbFor(was, is)} ${name}`]];
    const setting = settingAt(key);
    if (typed.some(({ path }) => startsWith(key, path)))
      return [['Settings', `${setting.label}: ${describeValue(setting, after)}`]];
    // Any other key was set by an access option. Options chosen for a project can also write to the base config. In
    // that case, describe the project's resulting access, not the base config's.
    return [['Access', accessSummary(file === setup.user.path ? resolveUpTo(setup, progress.context.file) : result)]];
  });
}

/** Describes what the answers change in plain words, one row per change. A change that was reverted gets no row. */
export function describeChanges(progress: Progress): Detail[] {
  const [repaired, setup] = [repairedSetup(progress), previewSetup(progress)];
  const mends: Detail = ['Repair', `Mends ${counted(mendedProblems(progress).length, 'problem')}`];
  const repair = progress.answers.repair ? [mends] : [];
  if (setup === repaired) return repair;
  const renamings = renamingsOf(progress.answers);
  // Apply the renames to the old setup too, so that a renamed profile is compared with its own earlier contents.
  const renames = renamings.flatMap(([from, to]) => renameChanges({ ...repaired, computer: undefined }, from, to, {}));
  const start = previewChanges(repaired, renames);
  const files = ownFiles(setup).flatMap(({ path }): Detail[] => {
    const rows = distinct(configRows(progress, start, setup, path));
    const profile = profileAt(setup, path);
    if (profile === undefined) return rows;
    const texts = rows.map(([, text]) => text);
    if (start.overlays.has(profile)) return texts.map((text) => ['Profiles', `In ${profile}: ${text}`]);
    return [['Profiles', `Adds ${profile}: ${texts.join('; ') || 'the same as your base config'}`]];
  });
  const removed = [...start.overlays.keys()].filter((name) => !setup.overlays.has(name));
  return distinct([
    ...repair,
    ...renamings.map(([from, to]): Detail => ['Profiles', `Renames ${from} to ${to}`]),
    ...files,
    ...removed.map((name): Detail => ['Profiles', `Removes ${name}`]),
    ...ruleRows(start, setup),
    ...hookRows(start, setup),
  ]);
}
