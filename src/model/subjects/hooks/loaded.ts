import { type KeyPath, newTable, type TomlTable, type TomlValue, valueAt } from '../../../toml/values.ts';
import type { Effect } from '../../core/config/effect.ts';
import { isProjectFile, profileAt } from '../../core/config/files.ts';
import { mergeTables } from '../../core/config/layers.ts';
import { loadedFolders, type Resolution, resolve, resolveUpTo } from '../../core/config/resolve.ts';
import { type ConfigFile, partsOf, type Setup } from '../../core/config/setup.ts';
import type { Place } from '../../core/failure.ts';
import { HOOK_FLAGS, HOOKS_KEY } from '../../core/keys/hooks.ts';
import { maskString } from '../../core/secrets/mask.ts';
import { eventNames, faultOf, type Hook, hooksIn } from './handlers.ts';
import { atHookKey, type HookSource, hooksDataOf, refusalOf } from './json-file.ts';
import { type HookTrust, trustOf } from './trust.ts';

/**
 * Whether a hook runs. `managed`: an administrator set it, so it needs no trust. `broken`: Codex cannot use it. `off`:
 * the hooks feature is switched off. `barred`: `requirements.toml` allows only an administrator's hooks.
 */
type HookState = HookTrust | 'managed' | 'broken' | 'off' | 'barred';

export interface LoadedHook extends Hook, Place {
  state: HookState;
}

export const awaitsTrust = ({ state }: LoadedHook): boolean => state === 'untrusted' || state === 'modified';

/** The feature flag that decides whether hooks run at all, with its value. Hooks are on by default. */
export function hooksSwitch(config: TomlTable): { path: KeyPath; value: TomlValue } {
  const path = HOOK_FLAGS.find((flag) => valueAt(config, flag) !== undefined) ?? HOOK_FLAGS[0];
  return { path, value: valueAt(config, path) ?? true };
}

function isUsable(hook: Hook): boolean {
  const runs = hook.handler.type === 'mcp_tool' || (hook.handler.type === 'command' && hook.command !== undefined);
  return runs && !faultOf(hook) && eventNames().includes(hook.event);
}

/** Lists every hook in the files that Codex loads. Each hook's `state` says whether it runs. */
export function loadedHooks(resolution: Resolution): LoadedHook[] {
  const { setup, effective, layers } = resolution;
  const filesOf = (...kinds: string[]): ConfigFile[] =>
    layers.flatMap(({ kind, file, skipped }) => (!skipped && kinds.includes(kind) ? file : []));
  const managed: HookSource[] = [...partsOf(setup.requirements), ...filesOf('system', 'cloud', 'managed', 'mdm')];
  const records = filesOf('user', 'profile').reduce(
    (sum, { doc }) => mergeTables(sum, { [HOOKS_KEY]: doc.data[HOOKS_KEY] ?? {} }),
    newTable(),
  );
  const stateOf = (file: HookSource, hook: Hook): HookState => {
    if (!isUsable(hook) || ('data' in file && refusalOf(file))) return 'broken';
    if (hooksSwitch(effective).value === false) return 'off';
    if (managed.includes(file)) return 'managed';
    if (setup.requirements.doc.data.allow_managed_hooks_only === true) return 'barred';
    return trustOf(setup, records, file.path, hook);
  };

  const folders = loadedFolders(resolution);
  const configs = folders.map(({ config, mainHooks }) => mainHooks?.[0] ?? config);
  const lists = folders.map(({ hooks, mainHooks }) => mainHooks?.[1] ?? hooks);
  return [...managed, ...filesOf('user', 'profile'), ...configs, setup.userHooks, ...lists].flatMap((file) =>
    hooksIn(hooksDataOf(file)).map((hook) => ({ ...hook, ...atHookKey(file, hook.path), state: stateOf(file, hook) })),
  );
}

/** The hooks that a repair would start running. They run at once, since the config already records them as trusted. */
export function startedHooks(before: Resolution, after: Resolution): Effect[] {
  const running = (resolution: Resolution): LoadedHook[] =>
    loadedHooks(resolution).filter(({ state }) => state === 'trusted');
  const ran = new Set(running(before).map(({ file, path }) => `${file} ${path}`));
  return running(after).flatMap(({ file, path, event, handler }) =>
    ran.has(`${file} ${path}`) ? [] : { kind: 'hook', key: [HOOKS_KEY, event], after: handler },
  );
}

/** The text shown for each state. It has to fit both "This hook is trusted" and "2 trusted". */
export const HOOK_STATES: Record<HookState, string> = {
  trusted: 'trusted',
  managed: 'set by an administrator',
  untrusted: 'not trusted yet',
  modified: 'changed since being trusted',
  disabled: 'switched off',
  broken: 'unusable for Codex',
  off: 'switched off with the hooks feature',
  barred: 'barred by an administrator',
};

export const commandOf = ({ command = 'not a command', path }: Hook): string =>
  maskString([...path, 'command'], command);

export const hookName = (hook: Hook): string =>
  `${[hook.event, hook.matcher].filter(Boolean).join(' ')}: ${commandOf(hook)}`;

/** The hooks that Codex loads together with `file`. For a project's file, the project is assumed to be trusted. */
export function hooksLoadedWith(setup: Setup, file: string): LoadedHook[] {
  return loadedHooks(isProjectFile(setup, file) ? resolveUpTo(setup, file) : resolve(setup, profileAt(setup, file)));
}
