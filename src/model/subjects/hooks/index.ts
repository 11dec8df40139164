import { join } from 'shlex';
import { formatKey } from '../../../toml/keys.ts';
import { entriesAt, namesAt, newTable, stringAt, stringsAt, valueAt } from '../../../toml/values.ts';
import { formatValue } from '../../../toml/write/format.ts';
import type { Comparison, Effect } from '../../core/config/effect.ts';
import { loadedFolders, type Resolution } from '../../core/config/resolve.ts';
import { COMMAND_KEYS, HOOK_FLAGS, HOOKS_KEY, NOTIFY_KEY } from '../../core/keys/hooks.ts';
import { maskValue } from '../../core/secrets/mask.ts';
import type { Subject } from '../../core/subject.ts';
import { HOOK_CHECKS } from './checks.ts';
import { hooksIn } from './handlers.ts';
import { hooksSwitch } from './loaded.ts';

export { HOOKS_ITEM } from './form.ts';
export { type Hook, hookMergeEdits, hooksIn } from './handlers.ts';
export { hooksDataAt, hooksFiles } from './json-file.ts';
export * from './loaded.ts';
export { hookHash, hookStatePath, removingWithTrust, renamingWithTrust } from './trust.ts';

/** Lists one effect per hook in the config or a loaded `hooks.json`. The effect includes the group's `matcher`. */
function hookEffects(resolution: Resolution): Effect[] {
  const { merged, setup } = resolution;
  const sources = [merged, setup.userHooks.data, ...loadedFolders(resolution).map(({ hooks }) => hooks.data)];
  return sources.flatMap((data) =>
    hooksIn(data).map(({ event, path }) => {
      const group = entriesAt(data, path.slice(0, 3)).filter(([key]) => key !== 'hooks');
      return { kind: 'hook', key: [HOOKS_KEY, event], after: newTable([...group, ...entriesAt(data, path)]) };
    }),
  );
}

const identityOf = ({ key, after }: Effect, names = namesAt(after, []).toSorted()): string =>
  formatValue([...key, ...names.map((name) => [name, valueAt(after, [name]) ?? []])]);

/** Reports each new or changed hook. If an old hook has the same command, it becomes the effect's `before`. */
const compareHooks: Comparison = (before, after) => {
  const old = hookEffects(before);
  const known = new Set(old.map((hook) => identityOf(hook)));
  const byCommand = new Map(old.map((hook) => [identityOf(hook, COMMAND_KEYS), hook.after]));
  return hookEffects(after)
    .filter((hook) => !known.has(identityOf(hook)))
    .map((hook) => ({ ...hook, before: byCommand.get(identityOf(hook, COMMAND_KEYS)) }));
};

/** Reports the hooks feature going on or off. Both need consent: hooks run programs, but can also block commands. */
const compareSwitch: Comparison = (before, after) => {
  const [was, is] = [hooksSwitch(before.merged).value, hooksSwitch(after.merged).value];
  return was === is ? [] : [{ kind: 'guard', key: HOOK_FLAGS[0], before: was, after: is }];
};

function describeHook({ key, after = {} }: Effect): string {
  const handler = maskValue([...key, 0, 'hooks', 0], after);
  const commands = COMMAND_KEYS.flatMap((name) => {
    const command = stringAt(handler, [name]);
    return command === undefined ? [] : `${name === 'command' ? '' : 'on Windows '}runs ${command}`;
  });
  const rest = entriesAt(handler, []).flatMap(([name, value]) =>
    COMMAND_KEYS.includes(name) || (name === 'type' && value === 'command')
      ? []
      : `${formatKey([name])} = ${formatValue(value)}`,
  );
  return `${key[1]} hook ${commands.join(', and ') || 'is added'}${rest.length > 0 ? ` (${rest.join(', ')})` : ''}`;
}

function describeNotify({ key, after }: Effect): string | undefined {
  if (key[0] !== NOTIFY_KEY || !Array.isArray(after)) return undefined;
  return `${NOTIFY_KEY} runs ${join(stringsAt(maskValue(key, after), []))}`;
}

export const HOOKS: Subject = {
  checks: HOOK_CHECKS,
  comparisons: [compareSwitch, compareHooks],
  effectWords: { hook: describeHook, program: describeNotify },
};
