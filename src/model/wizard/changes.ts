import { editsBetween } from '../../toml/edits.ts';
import { keyPart } from '../../toml/keys.ts';
import {
  type KeyPath,
  leavesOf,
  namesAt,
  sameValue,
  startsWith,
  stringAt,
  type TomlTable,
  valueAt,
} from '../../toml/values.ts';
import { profileAt } from '../config/files.ts';
import { givenBy, resolve } from '../config/resolve.ts';
import { fileAt, ownFiles, type Setup, withSource } from '../config/setup.ts';
import { describeServer } from '../effect-words.ts';
import { overlayPath, shortPath } from '../paths.ts';
import { buildRows } from '../subjects/access/describe.ts';
import { ACCESS_KEYS } from '../subjects/access/policy.ts';
import { hooksIn } from '../subjects/hooks/handlers.ts';
import { hooksFiles } from '../subjects/hooks/json-file.ts';
import { hookName, hookSwitches } from '../subjects/hooks/review.ts';
import { rulesFiles } from '../subjects/rules/files.ts';
import { switchedRules } from '../subjects/rules/switch.ts';
import { describePattern, VERBS } from '../subjects/rules/words.ts';
import { counted, shortListOf } from '../words.ts';
import { keysTouched, previewSetup, type Renaming, renamingsOf, repairedSetup } from './answers.ts';
import { mendedProblems } from './home/problems.ts';
import { describeValue, settingAt } from './key-settings.ts';
import type { Detail, Progress } from './question.ts';
import { accessSummary, approvalSummary, modelSummary } from './summaries.ts';

const MODEL_KEYS = ['model', 'model_reasoning_effort', 'model_provider'];

/** More of one kind than this are counted, and left to the diff. */
const MAX_NAMED = 4;

const few = (names: readonly string[]): string =>
  shortListOf(names, names.length > MAX_NAMED ? MAX_NAMED - 1 : MAX_NAMED);

const onlyIn = (names: readonly string[], others: readonly string[]): string[] => {
  const known = new Set(others);
  return names.filter((name) => !known.has(name));
};

/** A row for each verb that has any names. */
function sentences(label: string, lists: Record<string, string[]>): Detail[] {
  return Object.entries(lists).flatMap(([verb, names]): Detail[] =>
    names.length > 0 ? [[label, `${verb} ${few(names)}`]] : [],
  );
}

function gainsAndLosses(label: string, before: string[], after: string[]): Detail[] {
  return sentences(label, { Adds: onlyIn(after, before), Removes: onlyIn(before, after) });
}

/** The names under `path` whose entries differ. */
function changedNames(before: TomlTable, after: TomlTable, path: string[]): string[] {
  if (valueAt(before, path) === valueAt(after, path)) return [];
  const names = new Set([before, after].flatMap((data) => namesAt(data, path)));
  return [...names].filter((name) => !sameValue(valueAt(before, [...path, name]), valueAt(after, [...path, name])));
}

/** `before` and `after` include the layers below, since a profile may only switch an entry of the base. */
function entryChange(before: TomlTable, after: TomlTable, table: string, name: string): string {
  const [was, is] = [before, after].map((data) => valueAt(data, [table, name]));
  if (is === undefined) return `Removes ${name}`;
  if (was === undefined) return table === 'mcp_servers' ? `New: ${describeServer(name, is)}` : `Adds ${name}`;
  const isOff = valueAt(is, ['enabled']) === false;
  if (isOff !== (valueAt(was, ['enabled']) === false)) return `Switches ${name} ${isOff ? 'off' : 'on'}`;
  return `Changes ${few(changedNames(before, after, [table, name])) || 'the definition'} of ${name}`;
}

/** Trust and the switches are left to `hookSwitches`. */
function hookChanges(before: TomlTable, after: TomlTable): Detail[] {
  const rows = gainsAndLosses('Hooks', hooksIn(before).map(hookName), hooksIn(after).map(hookName));
  const isState = changedNames(before, after, ['hooks']).join() === 'state';
  return rows.length > 0 || isState ? rows : [['Hooks', "Changes a hook's limits"]];
}

/** A key that no form has touched was written by the choice of access, such as the variable for a cache. */
function settingChanges(
  before: TomlTable,
  after: TomlTable,
  key: string,
  typed: readonly KeyPath[],
  access: Detail,
): Detail[] {
  const part = (data: TomlTable): TomlTable => (data[key] === undefined ? {} : { [key]: data[key] });
  const paths = editsBetween(part(before), part(after)).flatMap((edit) => {
    const path = 'path' in edit ? keyPart(edit.path) : [];
    return leavesOf(valueAt(after, path) ?? valueAt(before, path) ?? {}, path).map((leaf) => leaf.path);
  });
  return paths.map((path) => {
    if (!typed.some((own) => startsWith(path, own))) return access;
    const setting = settingAt(path);
    return ['Settings', `${setting.label}: ${describeValue(setting, valueAt(after, path))}`];
  });
}

function fileChanges({ context, answers }: Progress, start: Setup, setup: Setup, file: string): Detail[] {
  const [before, after] = [fileAt(start, file).doc.data, fileAt(setup, file).doc.data];
  const keys = changedNames(before, after, []);
  if (keys.length === 0) return [];
  const result = givenBy(setup, file);
  const named = (key: string): string[] => changedNames(before, after, [key]);
  const entries = (label: string, key: string): Detail[] =>
    named(key).map((name) => [label, entryChange(givenBy(start, file).merged, result.merged, key, name)]);
  const typed = keysTouched(answers).flatMap((key) => (key.file === file ? [key.path] : []));
  const builds = buildRows(result).map(([, text]) => text);
  const access: Detail = ['Access', [accessSummary(result), ...builds].join('; ')];
  const rowsOf = (key: string): Detail[] => {
    if (MODEL_KEYS.includes(key)) return [['Model', modelSummary(context.catalog, result)]];
    if (ACCESS_KEYS.includes(key)) return [access];
    if (key === 'approval_policy') return [['Approvals', approvalSummary(result)]];
    if (key === 'mcp_servers') return entries('Servers', key);
    if (key === 'model_providers') return entries('Providers', key);
    if (key === 'hooks') return hookChanges(before, after);
    if (key !== 'projects') return settingChanges(before, after, key, typed, access);
    return named(key).map((folder) => {
      const level = stringAt(after, [key, folder, 'trust_level']);
      return ['Trust', `${shortPath(setup.machine, folder)} is ${level ?? 'forgotten'}`];
    });
  };
  return [...new Map(keys.flatMap(rowsOf).map((row) => [row.join(), row])).values()];
}

/** The rules that are on, and those that are switched off. */
function ruleNames(setup: Setup): [on: string[], off: string[]] {
  const rules = rulesFiles(resolve(setup)).flatMap(({ source }) => switchedRules(source));
  const names = (wanted: boolean): string[] =>
    rules.flatMap(({ decision, pattern, isOff }) =>
      isOff === wanted ? `"${VERBS[decision]} ${describePattern(pattern)}"` : [],
    );
  return [names(false), names(true)];
}

function ruleChanges(start: Setup, setup: Setup): Detail[] {
  const [[wasOn, wasOff], [on, off]] = [ruleNames(start), ruleNames(setup)];
  const [was, is] = [wasOn.concat(wasOff), on.concat(off)];
  return [
    ...gainsAndLosses('Rules', was, is),
    ...sentences('Rules', {
      'Switches off': onlyIn(onlyIn(off, wasOff), onlyIn(is, was)),
      'Switches on': onlyIn(onlyIn(on, wasOn), onlyIn(is, was)),
    }),
  ];
}

/** The files as they were, with each renamed profile under its new name. */
function withRenamings(setup: Setup, renamings: readonly Renaming[]): Setup {
  return renamings.reduce((current, [from, to]) => {
    const { path, text } = fileAt(current, overlayPath(current.machine, from));
    return withSource(withSource(current, { path: overlayPath(current.machine, to), text }), { path, text: undefined });
  }, setup);
}

const hasHookRecords = (setup: Setup): boolean =>
  ownFiles(setup).some(({ doc }) => valueAt(doc.data, ['hooks', 'state']) !== undefined);

function mendedCount(progress: Progress): number {
  const { repair } = progress.context;
  return repair ? repair.errors.length - repair.left.length : mendedProblems(progress).length;
}

/** What the answers change, in plain words, one change a row. A change that was taken back is not among them. */
export function describeChanges(progress: Progress): Detail[] {
  const setup = previewSetup(progress);
  const repair: Detail[] = progress.answers.repair?.repaired
    ? [['Repair', `Mends ${counted(mendedCount(progress), 'problem')}`]]
    : [];
  if (setup === repairedSetup(progress)) return repair;
  const renamings = renamingsOf(progress.answers);
  const start = withRenamings(repairedSetup(progress), renamings);
  const files = ownFiles(setup).flatMap(({ path }): Detail[] => {
    const rows = fileChanges(progress, start, setup, path);
    const profile = profileAt(setup, path);
    if (profile === undefined) return rows;
    const texts = rows.map(([, text]) => text);
    if (start.overlays.has(profile)) return texts.map((text) => ['Profiles', `In ${profile}: ${text}`]);
    return [['Profiles', `Adds ${profile}: ${texts.join('; ') || 'the same as your base config'}`]];
  });
  const removed = onlyIn([...start.overlays.keys()], [...setup.overlays.keys()]);
  const switches = [start, setup].some(hasHookRecords) ? hookSwitches(repairedSetup(progress), setup) : [];
  return [
    ...repair,
    ...renamings.map(([from, to]): Detail => ['Profiles', `Renames ${from} to ${to}`]),
    ...files,
    ...hooksFiles(setup).flatMap(({ path, text, data }) => {
      const old = hooksFiles(start).find((known) => known.path === path);
      return old?.text === text ? [] : hookChanges(old?.data ?? {}, data);
    }),
    ...switches.map((text): Detail => ['Hooks', text]),
    ...removed.map((name): Detail => ['Profiles', `Removes ${name}`]),
    ...(start.texts === setup.texts ? [] : ruleChanges(start, setup)),
  ];
}
