import { applyToData, type Edit } from '../../../toml/edits.ts';
import { entriesAt, isTable, startsWith, type TomlTable, type TomlValue, valueAt } from '../../../toml/values.ts';
import { inFile, type KeyChange } from '../../core/config/change.ts';
import type { ConfigFile, Setup } from '../../core/config/setup.ts';
import { HOOKS_KEY, TRUSTED_HASH } from '../../core/keys/hooks.ts';
import { pathsOn } from '../../core/machine.ts';
import { eventNamed, type Hook, hooksIn } from './handlers.ts';
import { hooksDataAt } from './json-file.ts';

/** Codex runs only a `trusted` hook. A `modified` hook has changed since the user trusted it. */
export type HookTrust = 'trusted' | 'untrusted' | 'modified' | 'disabled';

const DEFAULT_CONTEXT_LIMIT = 2500;

const snakeCase = (event: string): string => event.replace(/\B[A-Z]/g, '_$&').toLowerCase();

/** The key under which a config records a hook's trust. Codex names a hook by its file, event and position. */
export function hookStatePath({ machine }: Setup, file: string, { event, path }: Hook): string[] {
  const { basename, dirname, join } = pathsOn(machine.platform);
  const { codexHome, realCodexHome = codexHome } = machine;
  const spelt = dirname(file) === codexHome ? join(realCodexHome, basename(file)) : file;
  return [HOOKS_KEY, 'state', `${spelt}:${snakeCase(event)}:${path[2]}:${path[4]}`];
}

/** Codex hashes each number in a `hooks.json` as a wrapper object, so this does too. TOML integers stay bare. */
function withJsonNumbers(value: TomlValue): TomlValue {
  if (typeof value === 'number') return { '$serde_json::private::Number': String(value) };
  if (Array.isArray(value)) return value.map(withJsonNumbers);
  const entries = entriesAt(value, []).map(([key, inner]) => [key, withJsonNumbers(inner)]);
  return isTable(value) ? Object.fromEntries(entries) : value;
}

/** The handler with Codex's defaults filled in, which is the form that Codex hashes. */
function withDefaults({ machine }: Setup, event: string, handler: TomlTable): object {
  const { type, server, tool, input = {}, statusMessage, onFailure, additionalContextLimit: limit } = handler;
  const { isHurried, addsContext } = eventNamed(event);
  const [usualSeconds, mostSeconds] = isHurried ? [1, 3] : [600, Infinity];
  const onWindows = machine.platform === 'win32' ? (handler.commandWindows ?? handler.command_windows) : undefined;
  return {
    ...(type === 'command' ? { command: onWindows ?? handler.command, async: handler.async ?? false } : {}),
    ...(type === 'mcp_tool' ? { server, tool, input: withJsonNumbers(input) } : {}),
    type,
    statusMessage,
    onFailure,
    timeout: Math.max(1, Math.min(Number(handler.timeout ?? usualSeconds), mostSeconds)),
    additionalContextLimit: addsContext && Number(limit) !== DEFAULT_CONTEXT_LIMIT ? limit : undefined,
  };
}

/** The hash that Codex records for a trusted hook. It covers the command line, not the contents of any script. */
export function hookHash(setup: Setup, { event, matcher, handler }: Hook): string {
  const identity = {
    event_name: snakeCase(event),
    matcher: eventNamed(event).ignoresMatcher ? undefined : matcher,
    hooks: [withDefaults(setup, event, handler)],
  };
  const json = JSON.stringify(identity, (_, value) => {
    if (typeof value === 'bigint') return Number(value);
    return isTable(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  });
  // Load the crypto module lazily, since most configs have no hooks and should not pay for loading it.
  return `sha256:${process.getBuiltinModule('node:crypto').createHash('sha256').update(json).digest('hex')}`;
}

/** Whether a hook is trusted. `own` is the user's config and profile only: a project cannot trust its own hooks. */
export function trustOf(setup: Setup, own: TomlTable, file: string, hook: Hook): HookTrust {
  const state = valueAt(own, hookStatePath(setup, file, hook));
  if (valueAt(state, ['enabled']) === false) return 'disabled';
  const hash = valueAt(state, [TRUSTED_HASH]);
  if (hash === undefined) return 'untrusted';
  return hash === hookHash(setup, hook) ? 'trusted' : 'modified';
}

/** The change that Codex makes when the user trusts a hook of `file`. */
export function trustHookChange(setup: Setup, file: string, hook: Hook): KeyChange {
  const path = [...hookStatePath(setup, file, hook), TRUSTED_HASH];
  return { op: 'set', file: setup.user.path, path, value: hookHash(setup, hook) };
}

const movingRecord = (from: string[], to: string[]): Edit[] => [
  { op: 'remove', path: to },
  { op: 'move', from, to },
];

/** Removes hooks. Codex records trust by position, so the trust records of the later hooks are renumbered. */
export function removingWithTrust(setup: Setup, file: string, removals: readonly Edit[]): KeyChange[] {
  const data = hooksDataAt(setup, file);
  // `applyToData` keeps untouched tables as the same objects, so a handler can be found again by identity.
  const staying = new Map(hooksIn(applyToData(data, removals)).map((hook) => [hook.handler, hook]));
  const isRemoved = ({ path }: Hook): boolean => removals.some((edit) => 'path' in edit && startsWith(path, edit.path));
  const records = [setup.user, ...setup.overlays.values()].flatMap(({ path, doc }) => {
    const edits = hooksIn(data).flatMap((hook): Edit[] => {
      const from = hookStatePath(setup, file, hook);
      const moved = staying.get(hook.handler);
      if (valueAt(doc.data, from) === undefined || (!moved && !isRemoved(hook))) return [];
      if (!moved) return [{ op: 'remove', path: from }];
      const to = hookStatePath(setup, file, moved);
      return to[2] === from[2] ? [] : movingRecord(from, to);
    });
    return inFile(path, edits);
  });
  return [...records, ...inFile(file, removals)];
}

/**
 * When a profile's file is renamed, renames its hooks' trust records, whose keys contain the file's path. The records
 * all go into the user's config. The profile's file is not edited, since it may be a symlink.
 */
export function renamingWithTrust(setup: Setup, from: ConfigFile, to: string): KeyChange[] {
  const { user } = setup;
  const edits = hooksIn(from.doc.data).flatMap((hook) => {
    const [old, renamed] = [hookStatePath(setup, from.path, hook), hookStatePath(setup, to, hook)];
    const own = entriesAt(from.doc.data, old).map(
      ([key, value]): Edit => ({ op: 'set', path: [...renamed, key], value }),
    );
    return [...(valueAt(user.doc.data, old) === undefined ? [] : movingRecord(old, renamed)), ...own];
  });
  return inFile(user.path, edits);
}
