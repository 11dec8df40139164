import { TomlDate } from '../toml/values.ts';
import { COLOURS } from './colours.ts';
import { type Line, printable, spansOf } from './line.ts';

export function paint(line: Line, coloured: boolean): string {
  return spansOf(line)
    .map(({ text, tone }) => (coloured && tone ? COLOURS[tone](text) : text))
    .join('');
}

/** What TOML has and JSON lacks becomes a string: a date, `inf`, `nan`, and an integer that would lose digits. */
export function toJson(value: unknown): string {
  const plain = (_: string, item: unknown): unknown => {
    if (typeof item === 'bigint') return Number.isSafeInteger(Number(item)) ? Number(item) : String(item);
    if (typeof item === 'number' && !Number.isFinite(item))
      return Number.isNaN(item) ? 'nan' : item > 0 ? 'inf' : '-inf';
    return item instanceof TomlDate ? item.text : item;
  };
  return JSON.stringify(value, plain, 2).replace(/[^\n]+/g, printable);
}
