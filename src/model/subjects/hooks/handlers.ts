import { entriesAt, isTable, type KeyPath, stringAt, type TomlTable, valueAt } from '../../../toml/values.ts';

export interface Hook {
  event: string;
  matcher: string | undefined;
  /** Undefined for a handler that is not a command. */
  command: string | undefined;
  handler: TomlTable;
  /** Where `handler` is. */
  path: KeyPath;
}

/** The handlers of a config file or of a `hooks.json`, which have the same shape. */
export function hooksIn(data: TomlTable): Hook[] {
  return entriesAt(data, ['hooks']).flatMap(([event, groups]) =>
    (Array.isArray(groups) ? groups : []).flatMap((group, groupIndex) => {
      const handlers = valueAt(group, ['hooks']);
      return (Array.isArray(handlers) ? handlers : []).map((handler, index) => ({
        event,
        matcher: stringAt(group, ['matcher']),
        command: stringAt(handler, ['command']),
        handler: isTable(handler) ? handler : {},
        path: ['hooks', event, groupIndex, 'hooks', index],
      }));
    }),
  );
}
