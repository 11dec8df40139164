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

/** Key by key, so that one added later to a table that we made stays. */
function reversedValue(file: ConfigFile, path: string[], old: Value, saved: Value, now: Value): Value {
  if (sameValue(old, saved) || meansSame(now, old)) return now;
  if (meansSame(now, saved)) return old;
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
