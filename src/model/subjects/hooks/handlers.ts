import type { Edit } from '../../../toml/edits.ts';
import type { TomlDocument } from '../../../toml/parse.ts';
import {
  entriesAt,
  isTable,
  type KeyPath,
  newTable,
  sameValue,
  stringAt,
  type TomlTable,
  type TomlValue,
  valueAt,
} from '../../../toml/values.ts';
import { commentsOf } from '../../../toml/write/editor.ts';
import { HOOKS_KEY } from '../../core/keys/hooks.ts';
import { eventMeantBy } from './events.ts';

export interface Hook {
  event: string;
  matcher: string | undefined;
  /** Undefined for a handler that is not a command. */
  command: string | undefined;
  handler: TomlTable;
  path: KeyPath;
}

const itemsOf = (value: TomlValue | undefined): TomlValue[] => (Array.isArray(value) ? value : []);

/** Each event has a list of groups, and a group is a matcher with the handlers that share it. */
export const groupsIn = (data: TomlTable): { event: string; group: TomlValue; path: KeyPath }[] =>
  entriesAt(data, [HOOKS_KEY]).flatMap(([event, groups]) =>
    itemsOf(groups).map((group, index) => ({ event, group, path: [HOOKS_KEY, event, index] })),
  );

/** The handlers of a config file or of a `hooks.json`, which have the same shape. */
export function hooksIn(data: TomlTable): Hook[] {
  return groupsIn(data).flatMap(({ event, group, path }) =>
    itemsOf(valueAt(group, ['hooks'])).map((handler, index) => ({
      event,
      matcher: stringAt(group, ['matcher']),
      command: stringAt(handler, ['command']),
      handler: isTable(handler) ? handler : {},
      path: [...path, 'hooks', index],
    })),
  );
}

/** Why Codex cannot use a matcher, as a phrase such as "is not a regular expression". Undefined if it can. */
export function matcherFault(matcher: string): string | undefined {
  if (matcher === '*') return undefined;
  const syntax = matcher.replace(/\\[^1-9]|\[(?:\\.|[^\]\\])+\]/g, 'x');
  if (/\(\?<?[=!]/.test(syntax)) return 'looks ahead or behind, which Codex cannot do';
  if (/\\[1-9]/.test(syntax)) return 'refers back to a group, which Codex cannot do';
  try {
    // Inline flags and `(?P<name>` are valid in Codex's regular expressions but not in JavaScript's, so remove them.
    new RegExp(matcher.replace(/\(\?[a-zA-Z-]+\)/g, '').replace(/\(\?([a-zA-Z-]+:|P<\w+>)/g, '('));
    return undefined;
  } catch {
    return 'is not a regular expression';
  }
}

/** Converts a bare command, or a table with `command` beside `matcher`, to the group of hooks that Codex expects. */
export function asGroup(written: TomlValue): TomlTable | undefined {
  if (typeof written === 'string') return { hooks: [{ type: 'command', command: written }] };
  if (!isTable(written)) return undefined;
  const { matcher, hooks, ...handler } = written;
  if (hooks !== undefined) return handler.command === undefined ? written : undefined;
  if (typeof handler.command !== 'string') return undefined;
  return { ...(matcher !== undefined && { matcher }), hooks: [{ type: 'command', ...handler }] };
}

/** Converts a `[[hooks]]` list, in which each item names its own event, to a table of groups by event. */
function byEvent(items: TomlValue[]): TomlTable | undefined {
  const events = newTable();
  for (const item of items) {
    if (!isTable(item)) return undefined;
    const { event: _, ...rest } = item;
    const event = eventMeantBy(stringAt(item, ['event']) ?? '');
    const group = asGroup(rest);
    if (event === undefined || !group) return undefined;
    events[event] = [events[event] ?? [], group].flat();
  }
  return events;
}

/** Converts hooks from the shapes that other tools use to the shape that Codex expects. */
export function reshapedHooks([table, event, ...rest]: KeyPath, value: TomlValue): TomlValue | undefined {
  if (table !== HOOKS_KEY || event === 'state' || rest.length > 0) return undefined;
  if (event === undefined) return Array.isArray(value) ? byEvent(value) : undefined;
  const group = asGroup(value);
  return group && [group];
}

/**
 * Adds the hooks of one event to those that `target` has. A hook with the same matcher and command is the same hook,
 * and is updated in place: a second copy would run twice.
 */
export function hookMergeEdits(source: TomlDocument, target: TomlTable, path: string[], groups: TomlValue[]): Edit[] {
  const unclaimed = new Set(hooksIn(target).filter(({ event }) => event === path[1]));
  const isSame = (hook: Hook, handler: TomlValue): boolean =>
    hook.command === undefined
      ? sameValue(valueAt(target, hook.path), handler)
      : hook.command === valueAt(handler, ['command']);

  return groups.flatMap((group, index): Edit[] => {
    const append = { op: 'append', path, value: group, comments: commentsOf(source, [...path, index]) } as const;
    if (!isTable(group) || !Array.isArray(group.hooks))
      return itemsOf(valueAt(target, path)).some((known) => sameValue(known, group)) ? [] : [append];

    const updates: Edit[] = [];
    const added: TomlValue[] = [];
    for (const handler of group.hooks) {
      const twin = [...unclaimed].find((hook) => hook.matcher === group.matcher && isSame(hook, handler));
      if (twin) {
        unclaimed.delete(twin);
        for (const [key, value] of entriesAt(handler, []))
          updates.push({ op: 'set', path: [...twin.path, key], value });
      } else added.push(handler);
    }
    return added.length > 0 ? [...updates, { ...append, value: { ...group, hooks: added } }] : updates;
  });
}
