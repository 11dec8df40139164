import picocolors from 'picocolors';
import { type Line, printable, spansOf, type Tone } from './line.ts';

const COLOURS = {
  dim: 'dim',
  bold: 'bold',
  good: 'green',
  bad: 'red',
  warn: 'yellow',
  accent: 'cyan',
  caret: 'inverse',
} as const satisfies Record<Tone, string>;

const colours = picocolors.createColors(true);

export function paint(line: Line, coloured: boolean): string {
  return spansOf(line)
    .map(({ text, tone }) => (coloured && tone ? colours[COLOURS[tone]](text) : text))
    .join('');
}

/** JSON has no integer type wide enough for TOML's, so one that would lose digits becomes a string. */
export function toJson(value: unknown): string {
  const widen = (_: string, item: unknown): unknown =>
    typeof item === 'bigint' ? (Number.isSafeInteger(Number(item)) ? Number(item) : String(item)) : item;
  return JSON.stringify(value, widen, 2).replace(/[^\n]+/g, printable);
}
