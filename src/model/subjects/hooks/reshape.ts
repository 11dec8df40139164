import {
  entriesAt,
  isTable,
  type KeyPath,
  newTable,
  stringAt,
  type TomlTable,
  type TomlValue,
  valueAt,
} from '../../../toml/values.ts';
import { eventMeantBy } from './events.ts';

/** A group as Codex takes it, from a bare command or from a table that has the command beside its matcher. */
export function asGroup(written: TomlValue): TomlTable | undefined {
  if (typeof written === 'string') return { hooks: [{ type: 'command', command: written }] };
  if (!isTable(written)) return undefined;
  const { matcher, hooks, ...handler } = written;
  if (hooks !== undefined) return handler.command === undefined ? written : undefined;
  if (typeof handler.command !== 'string') return undefined;
  return { ...(matcher !== undefined && { matcher }), hooks: [{ type: 'command', ...handler }] };
}

/** Guides put the command straight into the group. `group` is what was meant, where that is plain. */
export function unwrappedCommands(data: TomlTable): { path: KeyPath; group: TomlTable | undefined }[] {
  return entriesAt(data, ['hooks']).flatMap(([event, groups]) =>
    (Array.isArray(groups) ? groups : []).flatMap((group, index) =>
      valueAt(group, ['command']) === undefined ? [] : { path: ['hooks', event, index], group: asGroup(group) },
    ),
  );
}

/** `[[hooks]]`, where each item names its own event. */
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

/** Hooks in the shapes that other tools have, as Codex takes them. They still run only once they are trusted. */
export function reshapedHooks([table, event, ...rest]: KeyPath, value: TomlValue): TomlValue | undefined {
  if (table !== 'hooks' || event === 'state' || rest.length > 0) return undefined;
  if (event === undefined) return Array.isArray(value) ? byEvent(value) : undefined;
  const group = asGroup(value);
  return group && [group];
}
