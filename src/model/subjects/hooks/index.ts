import { join } from 'shlex';
import { formatKey } from '../../../toml/keys.ts';
import { entriesAt, newTable, stringAt, stringsAt, type TomlTable } from '../../../toml/values.ts';
import { formatValue } from '../../../toml/write/format.ts';
import type { Comparison, Effect } from '../../core/config/effect.ts';
import type { Resolution } from '../../core/config/resolve.ts';
import { COMMAND_KEYS, HOOK_FLAGS, HOOKS_KEY, NOTIFY_KEY } from '../../core/keys/hooks.ts';
import { maskValue } from '../../core/secrets/mask.ts';
import type { Subject } from '../../core/subject.ts';
import { HOOK_CHECKS } from './checks.ts';
import { hooksIn } from './handlers.ts';
import { hooksSwitch, loadedHooksFiles } from './loaded.ts';

export { HOOKS_ITEM, NOTIFY_ITEM } from './form.ts';
export { type Hook, hookMergeEdits, hooksIn } from './handlers.ts';
export { hooksDataAt, hooksFiles } from './json-file.ts';
export * from './loaded.ts';
export { hookHash, hookStatePath, removingWithTrust, renamingWithTrust } from './trust.ts';

interface Handler {
  event: string;
  /** The handler's own keys, together with those of its group, such as `matcher`. */
  table: TomlTable;
}

/** The hook handlers of every config layer and of every loaded `hooks.json`. */
function handlersOf(resolution: Resolution): Handler[] {
  const sources = [resolution.merged, ...loadedHooksFiles(resolution).map(({ data }) => data)];
  return sources.flatMap((data) =>
    hooksIn(data).map(({ event, path }) => {
      const group = entriesAt(data, path.slice(0, 3)).filter(([key]) => key !== 'hooks');
      return { event, table: newTable([...group, ...entriesAt(data, path)]) };
    }),
  );
}

const identityOf = ({ event, table }: Handler, keys = Object.keys(table).sort()): string =>
  formatValue([event, ...keys.map((key) => [key, table[key] ?? []])]);

/** Reports each new or changed hook handler. `before` is the old handler with the same command, if any. */
function changedHandlers(before: Handler[], after: Handler[]): Effect[] {
  const known = new Set(before.map((handler) => identityOf(handler)));
  const byCommand = new Map(before.map((handler) => [identityOf(handler, COMMAND_KEYS), handler.table]));
  return after
    .filter((handler) => !known.has(identityOf(handler)))
    .map((handler) => ({
      kind: 'hook',
      key: [HOOKS_KEY, handler.event],
      before: byCommand.get(identityOf(handler, COMMAND_KEYS)),
      after: handler.table,
    }));
}

/** Switching hooks on or off both need consent: a hook runs a program, but may also be what blocks a command. */
const compareHooks: Comparison = (before, after) => {
  const [was, is] = [hooksSwitch(before.merged).value, hooksSwitch(after.merged).value];
  const switched: Effect[] = was === is ? [] : [{ kind: 'guard', key: HOOK_FLAGS[0], before: was, after: is }];
  return [...switched, ...changedHandlers(handlersOf(before), handlersOf(after))];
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
  comparisons: [compareHooks],
  effectWords: { hook: describeHook, program: describeNotify },
};
