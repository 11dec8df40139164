import { editsBetween } from '../../toml/edits.ts';
import { keyPart } from '../../toml/keys.ts';
import {
  entriesAt,
  type KeyPath,
  leavesOf,
  sameValue,
  startsWith,
  stringAt,
  type TomlTable,
  valueAt,
} from '../../toml/values.ts';
import { profileAt } from '../config/files.ts';
import { givenBy, resolve } from '../config/resolve.ts';
import { fileAt, ownFiles, type Setup } from '../config/setup.ts';
import { describeServer } from '../effect-words.ts';
import { shortPath } from '../paths.ts';
import { maskString } from '../secrets/mask.ts';
import { buildRows } from '../subjects/access/describe.ts';
import { ACCESS_KEYS } from '../subjects/access/policy.ts';
import { type Hook, hooksIn } from '../subjects/hooks/handlers.ts';
import { hooksFiles } from '../subjects/hooks/json-file.ts';
import { rulesFiles } from '../subjects/rules/files.ts';
import { parseRules } from '../subjects/rules/parse.ts';
import { describePattern, VERBS } from '../subjects/rules/words.ts';
import { shortListOf } from '../words.ts';
import { previewSetup, repairedSetup, roundsOf } from './answers.ts';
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

function gainsAndLosses(label: string, before: string[], after: string[]): Detail[] {
  const lists = { Adds: onlyIn(after, before), Removes: onlyIn(before, after) };
  return Object.entries(lists).flatMap(([verb, names]): Detail[] =>
    names.length > 0 ? [[label, `${verb} ${few(names)}`]] : [],
  );
}

/** The names under `path` whose entries differ. */
function changedNames(before: TomlTable, after: TomlTable, path: string[]): string[] {
  if (valueAt(before, path) === valueAt(after, path)) return [];
  const names = new Set([before, after].flatMap((data) => entriesAt(data, path).map(([name]) => name)));
  return [...names].filter((name) => !sameValue(valueAt(before, [...path, name]), valueAt(after, [...path, name])));
}

function entryChange(before: TomlTable, after: TomlTable, table: string, name: string): string {
  const [was, is] = [before, after].map((data) => valueAt(data, [table, name]));
  if (is === undefined) return `Removes ${name}`;
  const isOff = valueAt(is, ['enabled']) === false;
  if (isOff !== (valueAt(was, ['enabled']) === false)) return `Switches ${name} ${isOff ? 'off' : 'on'}`;
  if (was === undefined) return table === 'mcp_servers' ? `New: ${describeServer(name, is)}` : `Adds ${name}`;
  return `Changes ${few(changedNames(before, after, [table, name]))} of ${name}`;
}

const hookName = ({ event, matcher, command = '', path }: Hook): string =>
  `${[event, matcher].filter(Boolean).join(' ')}: ${maskString([...path, 'command'], command)}`;

function hookChanges(before: TomlTable, after: TomlTable): Detail[] {
  const rows = gainsAndLosses('Hooks', hooksIn(before).map(hookName), hooksIn(after).map(hookName));
  const isState = changedNames(before, after, ['hooks']).join() === 'state';
  return rows.length > 0 ? rows : [['Hooks', isState ? 'Changes which of them run' : "Changes a hook's limits"]];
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
    return ['Setting', `${setting.label}: ${describeValue(setting, valueAt(after, path))}`];
  });
}

function fileChanges({ context, answers }: Progress, start: Setup, setup: Setup, file: string): Detail[] {
  const [before, after] = [fileAt(start, file).doc.data, fileAt(setup, file).doc.data];
  const keys = changedNames(before, after, []);
  if (keys.length === 0) return [];
  const result = givenBy(setup, file);
  const named = (key: string): string[] => changedNames(before, after, [key]);
  const typed = roundsOf(answers)
    .flatMap(({ extras }) => extras)
    .flatMap((extra) => (typeof extra !== 'function' && extra.file === file && 'path' in extra ? [extra.path] : []));
  const builds = buildRows(result).map(([, text]) => text);
  const access: Detail = ['Access', [accessSummary(result), ...builds].join('; ')];
  const rowsOf = (key: string): Detail[] => {
    if (MODEL_KEYS.includes(key)) return [['Model', modelSummary(context.catalog, result)]];
    if (ACCESS_KEYS.includes(key)) return [access];
    if (key === 'approval_policy') return [['Approvals', approvalSummary(result)]];
    if (key === 'mcp_servers') return named(key).map((name) => ['Servers', entryChange(before, after, key, name)]);
    if (key === 'model_providers')
      return named(key).map((name) => ['Providers', entryChange(before, after, key, name)]);
    if (key === 'hooks') return hookChanges(before, after);
    if (key !== 'projects') return settingChanges(before, after, key, typed, access);
    return named(key).map((folder) => {
      const level = stringAt(after, [key, folder, 'trust_level']);
      return ['Trust', `${shortPath(setup.machine, folder)} is ${level ?? 'forgotten'}`];
    });
  };
  return [...new Map(keys.flatMap(rowsOf).map((row) => [row.join(), row])).values()];
}

function ruleNames(setup: Setup): string[] {
  const rules = rulesFiles(resolve(setup)).flatMap(({ source }) => parseRules(source).rules);
  return rules.map(({ decision, pattern }) => `"${VERBS[decision]} ${describePattern(pattern)}"`);
}

/** What the answers change, in plain words, one change a row. A change that was taken back is not among them. */
export function describeChanges(progress: Progress): Detail[] {
  const [start, setup] = [repairedSetup(progress), previewSetup(progress)];
  const repair: Detail[] = progress.answers.repair?.repaired
    ? [['Repair', 'Mends the problems that can be mended']]
    : [];
  if (start === setup) return repair;
  const files = ownFiles(setup).flatMap(({ path }): Detail[] => {
    const rows = fileChanges(progress, start, setup, path);
    const profile = profileAt(setup, path);
    if (profile === undefined) return rows;
    const texts = rows.map(([, text]) => text);
    if (start.overlays.has(profile)) return texts.map((text) => ['Profiles', `In ${profile}: ${text}`]);
    return [['Profiles', `Adds ${profile}: ${texts.join('; ') || 'the same as your base config'}`]];
  });
  const removed = onlyIn([...start.overlays.keys()], [...setup.overlays.keys()]);
  return [
    ...repair,
    ...files,
    ...hooksFiles(setup).flatMap(({ path, text, data }) => {
      const old = hooksFiles(start).find((known) => known.path === path);
      return old?.text === text ? [] : hookChanges(old?.data ?? {}, data);
    }),
    ...removed.map((name): Detail => ['Profiles', `Removes ${name}`]),
    ...(start.texts === setup.texts ? [] : gainsAndLosses('Rules', ruleNames(start), ruleNames(setup))),
  ];
}
