import { diffArrays } from 'diff';
import type { KeyStyle } from '../edits.ts';
import { isTable, type KeyPath, sameValue, type TomlTable, type TomlValue, valueAt } from '../values.ts';
import { insertValue, isTableArray } from './insert.ts';
import { exactLocation, type Layout, type Location, locationsAt } from './layout.ts';
import { type Pair, printCode } from './lines.ts';
import { removeValue } from './remove.ts';
import { toSyntax } from './syntax.ts';

/** Writes `value` at `path` in the layout. `data` is the layout's parsed data before this edit. */
export function setValue(layout: Layout, data: TomlTable, path: KeyPath, value: TomlValue, style: KeyStyle): void {
  const arrayPath = path.slice(0, -1);
  const array = valueAt(data, arrayPath);
  if (Array.isArray(array) && !isTable(value) && layout.headersUnder(arrayPath).size > 0) {
    // `[[headers]]` can hold only tables, so an item of another type makes the whole array inline.
    change(layout, arrayPath, array, array.toSpliced(Number(path.at(-1)), 1, value));
  } else {
    change(layout, path, valueAt(data, path), value, style);
  }
}

/** Writes an empty table or array at `path`, if removing its last entry also removed it from the text. */
export function keepEmpty(layout: Layout, path: KeyPath, empty: TomlValue): void {
  const isWritten = layout.headersUnder(path).size > 0 || locationsAt(layout, path).length > 0;
  if (path.length > 0 && !isWritten) insertValue(layout, path, empty);
}

function change(layout: Layout, path: KeyPath, old: TomlValue | undefined, value: TomlValue, style?: KeyStyle): void {
  if (old === undefined) insertValue(layout, path, value, style);
  else if (isTable(old) && isTable(value)) changeTable(layout, path, old, value);
  else if (!sameValue(old, value)) replace(layout, path, old, value);
}

function replace(layout: Layout, path: KeyPath, old: TomlValue, value: TomlValue): void {
  const location = exactLocation(layout, path);
  if (Array.isArray(old) && Array.isArray(value) && (location || isTableArray(value))) {
    changeArray(layout, path, old, value);
  } else if (location) {
    respell(location, value);
  } else {
    removeValue(layout, path, 'keep-comments');
    insertValue(layout, path, value);
  }
}

/** Replaces a value. If its trailing comment is aligned with a neighbouring line's, the comment keeps its column. */
function respell({ pair, entry }: Location, value: TomlValue): void {
  const column = printCode(pair).length;
  const linesUp = (other: Pair): boolean =>
    other.comment !== '' && printCode(other).length === column && (other.gap + pair.gap).length > 2;
  entry.value = toSyntax(value, entry.value);
  if (pair.comment && [pair.previous, pair.next].some((line) => line.kind === 'pair' && linesUp(line)))
    pair.gap = ' '.repeat(Math.max(1, pair.gap.length + column - printCode(pair).length));
}

/** Updates a table key by key. New keys are added before old ones go, so that they can copy the old keys' style. */
function changeTable(layout: Layout, path: KeyPath, old: TomlTable, table: TomlTable): void {
  for (const [name, value] of Object.entries(table)) change(layout, [...path, name], valueAt(old, [name]), value);
  const gone = Object.keys(old).filter((name) => !Object.hasOwn(table, name));
  for (const name of gone) removeValue(layout, [...path, name], 'drop-own-comments');
  if (gone.length > 0) keepEmpty(layout, path, table);
}

function changeArray(layout: Layout, path: KeyPath, old: TomlValue[], array: TomlValue[]): void {
  let index = 0;
  let outgoing: TomlValue[] = [];
  const removeOutgoing = (): void => {
    for (const _ of outgoing.splice(0)) removeValue(layout, [...path, index], 'drop-own-comments');
  };
  for (const run of diffArrays(old, array, { comparator: sameValue })) {
    if (run.removed) outgoing = [...run.value];
    else if (run.added) for (const item of run.value) change(layout, [...path, index++], outgoing.shift(), item);
    else {
      removeOutgoing();
      index += run.value.length;
    }
  }
  removeOutgoing();
}
