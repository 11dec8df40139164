/** A date or time, kept as written: nothing here needs to compute with one. */
export class TomlDate {
  constructor(readonly text: string) {}
}

/** Integers are `bigint` and floats are `number`, so that `30` never turns into `30.0`. */
export type TomlValue = string | boolean | bigint | number | TomlDate | TomlValue[] | TomlTable;

/** A TOML table. Make one with `newTable` and read it with `valueAt`, since a key may be `__proto__`. */
export interface TomlTable {
  [key: string]: TomlValue;
}

/** The path to a value, in which strings are keys and numbers are array positions. */
export type KeyPath = readonly (string | number)[];
export type KeyStep = KeyPath[number];

export interface Leaf {
  path: string[];
  value: TomlValue;
}

export function newTable(entries: Iterable<readonly [string, TomlValue]> = []): TomlTable {
  const table: TomlTable = Object.create(null);
  for (const [key, value] of entries) table[key] = value;
  return table;
}

export function isTable(value: TomlValue | undefined): value is TomlTable {
  return typeof value === 'object' && !Array.isArray(value) && !(value instanceof TomlDate);
}

export function valueAt(root: TomlValue | undefined, path: KeyPath): TomlValue | undefined {
  let value = root;
  for (const step of path) {
    if (typeof step === 'number') value = Array.isArray(value) ? value[step] : undefined;
    else value = isTable(value) && Object.hasOwn(value, step) ? value[step] : undefined;
  }
  return value;
}

export function stringAt(root: TomlValue | undefined, path: KeyPath): string | undefined {
  const value = valueAt(root, path);
  return typeof value === 'string' ? value : undefined;
}

/** The strings in the array at `path`. Empty if the value there is not an array. */
export function stringsAt(root: TomlValue | undefined, path: KeyPath): string[] {
  const value = valueAt(root, path);
  return Array.isArray(value) ? value.filter((item) => typeof item === 'string') : [];
}

/** The entries of the table at `path`. Empty if the value there is not a table. */
export function entriesAt(root: TomlValue | undefined, path: KeyPath): [string, TomlValue][] {
  const value = valueAt(root, path);
  return isTable(value) ? Object.entries(value) : [];
}

/** The keys of the table at `path`. For a large table this is far quicker than `entriesAt`. */
export function namesAt(root: TomlValue | undefined, path: KeyPath): string[] {
  const value = valueAt(root, path);
  return isTable(value) ? Object.keys(value) : [];
}

/** Lists every nested value that is not a table, with its path. An array counts as one value. */
export function leavesOf(root: TomlValue, path: string[] = []): Leaf[] {
  if (!isTable(root)) return [{ path, value: root }];
  return Object.entries(root).flatMap(([key, value]) => leavesOf(value, [...path, key]));
}

/** The values whose paths match a pattern, in which `*` stands for any name. Such a value may be a table. */
export function leavesMatching(value: TomlValue | undefined, [step, ...rest]: string[], path: string[] = []): Leaf[] {
  if (value === undefined) return [];
  if (step === undefined) return [{ path, value }];
  const names = step === '*' ? namesAt(value, []) : [step];
  return names.flatMap((name) => leavesMatching(valueAt(value, [name]), rest, [...path, name]));
}

export function sameValue(a: TomlValue | undefined, b: TomlValue | undefined): boolean {
  if (Object.is(a, b)) return true;
  if (a instanceof TomlDate) return b instanceof TomlDate && a.text === b.text;
  if (Array.isArray(a)) {
    return Array.isArray(b) && a.length === b.length && a.every((item, index) => sameValue(item, b[index]));
  }
  if (!isTable(a) || !isTable(b)) return false;
  const keys = Object.keys(a);
  return (
    keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && sameValue(a[key], b[key]))
  );
}

export function startsWith(path: KeyPath, prefix: KeyPath): boolean {
  return prefix.length <= path.length && prefix.every((step, index) => step === path[index]);
}
