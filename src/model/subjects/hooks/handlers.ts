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
import { shortValue } from '../../core/checks/fixes.ts';
import { HOOKS_KEY } from '../../core/keys/hooks.ts';
import { keysAt } from '../../core/schema.ts';
import { nearMiss } from '../../core/words.ts';

interface HookEvent {
  description?: string;
  /** Set if Codex ignores `matcher` for this event, because there is no tool name or other text to match against. */
  ignoresMatcher?: true;
  /** The output of the event's hooks can be added to the model's context. */
  addsContext?: true;
  /** The event fires while Codex is stopping, so its hooks get a few seconds at most. */
  isHurried?: true;
}

/** The hook form offers events in this order, which has the most used first. */
export const HOOK_EVENTS: ReadonlyMap<string, HookEvent> = new Map([
  ['PreToolUse', { description: 'before a command or another tool runs; can block it', addsContext: true }],
  ['PostToolUse', { description: 'after a command or another tool has run', addsContext: true }],
  ['Stop', { description: 'when Codex has finished its turn', ignoresMatcher: true }],
  ['UserPromptSubmit', { description: 'when you send a prompt', ignoresMatcher: true, addsContext: true }],
  ['PermissionRequest', { description: 'when Codex is about to ask for approval' }],
  ['SessionStart', { description: 'when a session starts or is resumed', addsContext: true }],
  ['SessionEnd', { description: 'when a session ends', isHurried: true }],
  ['Interrupt', { description: 'when you interrupt a turn', ignoresMatcher: true, isHurried: true }],
  ['PreCompact', { description: 'before the conversation is summed up to make room' }],
  ['PostCompact', { description: 'after the conversation was summed up' }],
  ['SubagentStart', { description: 'when a subagent starts', addsContext: true }],
  ['SubagentStop', { description: 'when a subagent has finished its turn' }],
  ['PreModelRequest', { description: 'before each request to the model', ignoresMatcher: true }],
  ['PostModelRequest', { description: 'after each request to the model, even a failed one', ignoresMatcher: true }],
]);

/** The names of all hook events: every key of `[hooks]` except `state`, which records the trusted hooks. */
export const eventNames = (): string[] => keysAt([HOOKS_KEY]).filter((key) => key !== 'state');

export const eventMeantBy = (name: string): string | undefined => nearMiss(name, eventNames());

/** Whether a key is one such as "//" or "_comment", which people write because JSON has no comments. */
export const isCommentKey = (name: string): boolean => /^(\/\/|#|[_$]*(comment|note|doc)s?\d*$)/i.test(name);

export const eventNamed = (name: string): HookEvent => HOOK_EVENTS.get(name) ?? {};

/** Whether a key under `hooks` is unknown: not an event, not `state`, and not a comment key such as "//". */
export const isMadeUpEvent = (name: string): boolean => !keysAt([HOOKS_KEY]).includes(name) && !isCommentKey(name);

export interface Hook {
  event: string;
  matcher: string | undefined;
  /** Undefined for a handler that is not a command. */
  command: string | undefined;
  handler: TomlTable;
  path: KeyPath;
}

const itemsOf = (value: TomlValue | undefined): TomlValue[] => (Array.isArray(value) ? value : []);

/** Lists the hook groups of every event. A group is a matcher and the handlers that share it. */
const groupsIn = (data: TomlTable): { event: string; group: TomlValue; path: KeyPath }[] =>
  entriesAt(data, [HOOKS_KEY]).flatMap(([event, groups]) =>
    itemsOf(groups).map((group, index) => ({ event, group, path: [HOOKS_KEY, event, index] })),
  );

/** Lists the hooks in a config file or a `hooks.json`. Both kinds of file store hooks in the same shape. */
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

/** Why Codex skips a hook although its file loads, and which key is at fault. Undefined if the hook is valid. */
export function faultOf({ event, matcher = '', command, handler: { type }, path }: Hook) {
  const fault = !eventNamed(event).ignoresMatcher && matcherFault(matcher);
  if (fault) {
    const remedy = 'List the names that it is for, as in "^(Bash|apply_patch)$", or let the script decide.';
    return { path: [...path.slice(0, 3), 'matcher'], cause: `its matcher ${shortValue([], matcher)} ${fault}`, remedy };
  }
  if (type === 'prompt' || type === 'agent')
    return { path: [...path, 'type'], cause: `it does not run hooks of the type "${type}"`, remedy: 'Use a command.' };
  if (command?.trim() !== '') return undefined;
  return { path: [...path, 'command'], cause: 'its command is empty', remedy: 'Give it one.' };
}

/** Finds groups that have a `command` outside their `hooks` list. `hooks` is the corrected list, if one is obvious. */
export const looseGroups = (data: TomlTable): { path: KeyPath; hooks?: TomlValue }[] =>
  groupsIn(data)
    .filter(({ group }) => valueAt(group, ['command']) !== undefined)
    .map(({ group, path }) => ({ path, hooks: asGroup(group)?.hooks }));

/** Converts a command string, or a flat `{ matcher, command }`, to Codex's form: `{ matcher, hooks: [...] }`. */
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
 * The edits that merge one event's hooks into `target`. If `target` has a hook with the same matcher and command, that
 * hook is updated in place, since adding a copy would run the command twice.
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
