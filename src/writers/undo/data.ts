import type { ConfigFile } from '../../model/core/config/setup.ts';
import { assertParsed, placeOf } from '../../model/core/config/setup.ts';
import { Failure, type Place } from '../../model/core/failure.ts';
import { formatKey } from '../../toml/keys.ts';
import {
  entriesAt,
  isTable,
  namesAt,
  newTable,
  sameValue,
  type TomlTable,
  type TomlValue,
  valueAt,
} from '../../toml/values.ts';

export function undoConflict(what: string, place: Place): Failure {
  return new Failure(
    `Cannot undo: ${what}.`,
    'Nothing was written. Put that back as it was and undo again, or drop this step with `codex-setup undo --skip`.',
    place,
  );
}

type MaybeValue = TomlValue | undefined;

/** Like `sameValue`, but `5.0` equals `5`, since Codex turns timeouts into floats when it rewrites a server. */
function meansSame(a: MaybeValue, b: MaybeValue): boolean {
  return sameValue(a, b) || (typeof a === 'number' && typeof b === 'bigint' && a === Number(b));
}

const isTableList = (value: MaybeValue): value is TomlValue[] => Array.isArray(value) && value.every(isTable);

/** `list` minus `others`, where each of `others` removes at most one equal item. */
function lacking(list: readonly TomlValue[], others: readonly TomlValue[]): TomlValue[] {
  const left = [...list];
  for (const other of others) {
    const index = left.findIndex((item) => sameValue(item, other));
    if (index !== -1) left.splice(index, 1);
  }
  return left;
}

/**
 * Undoes a save in a list of tables, such as hooks, item by item. Returns undefined for other lists, such as a
 * command's arguments. Also returns undefined if an item that the save added has since been edited.
 */
function reversedList(old: MaybeValue = [], saved: MaybeValue = [], now: MaybeValue = []): TomlValue[] | undefined {
  if (!isTableList(old) || !isTableList(saved) || !isTableList(now)) return undefined;
  const [added, removed] = [lacking(saved, old), lacking(old, saved)];
  const onlyReorders = added.length === 0 && removed.length === 0;
  if (onlyReorders || lacking(added, now).length > 0) return undefined;
  const items = lacking(now, added);
  for (const item of lacking(removed, lacking(now, saved))) items.splice(old.indexOf(item), 0, item);
  return items;
}

/** Reverses a save in one value. A table is reversed key by key, so that keys added after the save stay. */
function reversedValue(file: ConfigFile, path: string[], [old, saved, now]: MaybeValue[]): MaybeValue {
  if (sameValue(old, saved) || meansSame(now, old)) return now;
  if (meansSame(now, saved)) return old;
  const items = reversedList(old, saved, now);
  if (items) return items.length > 0 || sameValue(old, []) ? items : undefined;
  const values = [old, saved, now];
  if (!values.every((value) => value === undefined || isTable(value))) {
    throw undoConflict(`${formatKey(path)} was changed again afterwards`, placeOf(file, path));
  }
  const keys = new Set(values.flatMap((value) => namesAt(value, [])));
  const entries = [...keys].flatMap((key) => {
    const inner = values.map((value) => valueAt(value, [key]));
    const value = reversedValue(file, [...path, key], inner);
    return value === undefined ? [] : [[key, value] as const];
  });
  return entries.length > 0 || (old && now) ? newTable(entries) : undefined;
}

/** Reverses the change from `old` to `saved` in `now`. Throws if one of its keys has been changed again since. */
export function reversedData(old: ConfigFile, saved: ConfigFile, now: ConfigFile): TomlTable {
  const values = [old, saved, assertParsed(now)].map(({ doc }) => doc.data);
  return newTable(entriesAt(reversedValue(now, [], values), []));
}
