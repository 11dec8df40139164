import { applyToData, type Edit } from '../../toml/edits.ts';
import { formatKey, keyPart, namesOf } from '../../toml/keys.ts';
import { isTable, type KeyPath, startsWith, stringAt, type TomlTable, valueAt } from '../../toml/values.ts';
import { editToml } from '../../toml/write/editor.ts';
import type { Omission } from '../core/config/codex-state.ts';
import { editJson } from '../core/config/json-text.ts';
import { type ConfigFile, configFile, hooksFile, missingFile } from '../core/config/setup.ts';
import { factsAt } from '../core/keys/facts.ts';
import { HOOKS_KEY } from '../core/keys/hooks.ts';
import { CONFIG_FILE } from '../core/keys/instructions.ts';
import { MODEL_PROVIDER, MODEL_PROVIDERS } from '../core/keys/providers.ts';
import { maskKey, secretsIn } from '../core/secrets/mask.ts';
import { hooksIn } from '../subjects/hooks/index.ts';

/** Parses a config, a role or `hooks.json`. For JSON, only `doc.data` is filled in, and `doc.text` is empty. */
export function settingsFile(path: string, text: string | undefined): ConfigFile {
  if (!path.endsWith('.json')) return configFile(path, text);
  const { data, fault } = hooksFile(path, text);
  return { path, text, fault, doc: { ...missingFile(path).doc, data } };
}

export function editSettings(file: ConfigFile, edits: readonly Edit[]): ConfigFile {
  if (edits.length === 0) return file;
  if (file.path.endsWith('.json') && file.doc.text === '')
    return settingsFile(file.path, editJson(file.text ?? '', edits));
  const doc = editToml(file.doc, edits);
  return { ...file, text: doc.text, doc };
}

/**
 * The edits that remove these keys. They run last to first, so that array indexes stay valid. A table's comments are
 * removed with the table. A comment above a single key stays, since it may describe other keys too.
 */
const removals = (data: TomlTable, omissions: readonly Omission[]): Edit[] =>
  omissions
    .toReversed()
    .map(({ path }) => ({ op: 'remove', path, ...(isTable(valueAt(data, path)) && { withComments: true }) }));

export const withoutOmissions = (file: ConfigFile, omissions: readonly Omission[]): ConfigFile =>
  editSettings(file, removals(file.doc.data, omissions));

export const dataWithout = (data: TomlTable, omissions: readonly Omission[]): TomlTable =>
  applyToData(data, removals(data, omissions));

/** The key to remove if the value at `path` cannot be exported. For a server's `url`, that is the whole server. */
export const holderOf = (path: KeyPath): KeyPath =>
  factsAt(path).vital || path.at(-1) === CONFIG_FILE ? path.slice(0, 2) : keyPart(path);

/** The keys to delete in order to remove these hooks. A group of hooks is deleted if it would be empty. */
export function hookRemovals(data: TomlTable, doomed: readonly { path: KeyPath }[]): KeyPath[] {
  const hooks = hooksIn(data).map(({ path }) => path);
  const goes = (hook: KeyPath): boolean => doomed.some(({ path }) => startsWith(path, hook) || startsWith(hook, path));
  return hooks.filter(goes).flatMap((path) => {
    const group = hooks.filter((other) => startsWith(other, path.slice(0, 3)));
    return group.every(goes) ? (path === group[0] ? [path.slice(0, 3)] : []) : [path];
  });
}

/** Lists the keys to remove, given the values that cannot be exported (`unfit`). Omits keys inside a removed table. */
export function omissionsFor(data: TomlTable, unfit: readonly Omit<Omission, 'kind'>[]): Omission[] {
  const hooks = hookRemovals(data, unfit);
  const holders = new Map<string, Omission>();
  for (const { path: value, reason } of unfit) {
    const isInGroup = value[0] === HOOKS_KEY && typeof value[2] === 'number';
    const path = isInGroup ? (hooks.find((hook) => startsWith(value, hook)) ?? value.slice(0, 3)) : holderOf(value);
    holders.set(formatKey(path), { path, kind: 'secret', reason });
  }
  const isInner = ({ path }: Omission): boolean =>
    path.some((_, depth) => holders.has(formatKey(path.slice(0, depth))));
  const omissions = [...holders.values()].filter((omission) => !isInner(omission));
  const provider = [MODEL_PROVIDERS, stringAt(data, [MODEL_PROVIDER]) ?? ''];
  return omissions.some(({ path }) => startsWith(provider, path))
    ? [...omissions, { path: [MODEL_PROVIDER], kind: 'secret', reason: 'names a provider that was left out' }]
    : omissions;
}

/** The parts of a config to leave out since they hold secrets, in the file's order. */
export function secretOmissions(data: TomlTable): Omission[] {
  const unfit = secretsIn(data).map(({ path }) => {
    const inner = namesOf(maskKey(path).slice(holderOf(path).length)).at(-1);
    return { path, reason: inner === undefined ? 'holds a secret' : `a secret in its ${inner}` };
  });
  return omissionsFor(data, unfit);
}
