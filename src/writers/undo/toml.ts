import { assertParsed, type ConfigFile, configFile, placeOf } from '../../model/config/setup.ts';
import { formatKey } from '../../toml/keys.ts';
import { revertToml } from '../../toml/revert/index.ts';
import { entriesAt, isTable, newTable, sameValue, type TomlValue, valueAt } from '../../toml/values.ts';
import { conflict } from './conflict.ts';

type Value = TomlValue | undefined;

/** When Codex rewrites its servers, a timeout of `5` becomes `5.0`. */
function meansSame(a: Value, b: Value): boolean {
  return sameValue(a, b) || (typeof a === 'number' && typeof b === 'bigint' && a === Number(b));
}

const isTableList = (value: Value): value is TomlValue[] => Array.isArray(value) && value.every(isTable);

/** The items of `list` that are left when each of `others` has cancelled one like it. */
function lacking(list: readonly TomlValue[], others: readonly TomlValue[]): TomlValue[] {
  const left = [...list];
  for (const other of others) {
    const index = left.findIndex((item) => sameValue(item, other));
    if (index !== -1) left.splice(index, 1);
  }
  return left;
}

/**
 * Item by item, for a list of tables such as the hooks of one event. Any other list may be a command line, whose words
 * mean nothing apart. Undefined when an item that the save added has been edited since, or may have been.
 */
function reversedList(old: Value = [], saved: Value = [], now: Value = []): TomlValue[] | undefined {
  if (!isTableList(old) || !isTableList(saved) || !isTableList(now)) return undefined;
  const [added, removed] = [lacking(saved, old), lacking(old, saved)];
  const onlyReorders = added.length === 0 && removed.length === 0;
  if (onlyReorders || lacking(added, now).length > 0) return undefined;
  const items = lacking(now, added);
  for (const item of lacking(removed, lacking(now, saved))) items.splice(old.indexOf(item), 0, item);
  return items;
}

/** Key by key, so that one added later to a table that we made stays. */
function reversedValue(file: ConfigFile, path: string[], old: Value, saved: Value, now: Value): Value {
  if (sameValue(old, saved) || meansSame(now, old)) return now;
  if (meansSame(now, saved)) return old;
  const items = reversedList(old, saved, now);
  if (items) return items.length > 0 || sameValue(old, []) ? items : undefined;
  const values = [old, saved, now];
  if (!values.every((value) => value === undefined || isTable(value))) {
    throw conflict(`${formatKey(path)} was changed again afterwards`, placeOf(file, path));
  }
  const keys = new Set(values.flatMap((value) => entriesAt(value, []).map(([key]) => key)));
  const entries = [...keys].flatMap((key) => {
    const value = reversedValue(file, [...path, key], valueAt(old, [key]), valueAt(saved, [key]), valueAt(now, [key]));
    return value === undefined ? [] : [[key, value] as const];
  });
  return entries.length > 0 || (old && now) ? newTable(entries) : undefined;
}

/**
 * Reverses the keys and comments of one save, and throws when one of those keys has been changed again.
 * Undefined for a save that mended the syntax, which has no keys to compare.
 */
export function undoToml(current: ConfigFile, before: string, after: string): string | undefined {
  // Codex turns CRLF into LF, and what comes back has to match.
  const eol = /\r?\n/.exec(current.doc.text)?.[0];
  const read = (text: string): ConfigFile => configFile(current.path, eol ? text.replace(/\r?\n/g, eol) : text);
  const [old, saved] = [read(before), read(after)];
  if (old.fault || saved.fault) return undefined;
  const { doc } = assertParsed(current);
  const wanted = reversedValue(current, [], old.doc.data, saved.doc.data, doc.data);
  return revertToml({ before: old.doc, after: saved.doc, current: doc }, newTable(entriesAt(wanted, [])));
}
