import { TomlDate } from '../toml/values.ts';
import { COLOURS } from './colours.ts';

type Tone = 'dim' | 'bold' | 'green' | 'red' | 'yellow' | 'cyan' | 'inverse';

export interface Piece {
  text: string;
  tone?: Tone;
  /** Marks text that is meant to be copied, so that its line is never wrapped. */
  verbatim?: boolean;
}

export type Span = string | Piece;

/** A line of output. Colours are applied only when it is printed, so user text cannot inject escape codes. */
export type Line = Span | Span[];

const toned =
  (tone: Tone) =>
  (text: string): Span => ({ text, tone });

export const dim = toned('dim');
export const bold = toned('bold');
export const good = toned('green');
export const bad = toned('red');
export const warn = toned('yellow');
export const accent = toned('cyan');

export const passLine = (text: string): Line => [good('✔ '), text];
export const failLine = (text: string): Line => [bad('✖ '), text];

export const verbatim = (text: string): Span => ({ text, verbatim: true });

function escaped(character: string): string {
  const short = { '\n': '\\n', '\t': '\\t' }[character];
  return short ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Escapes control characters, and Unicode characters that reorder or break a line. */
export function printable(text: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what this looks for
  return text.replace(/[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, escaped);
}

/** The spans of a line, with control characters escaped. */
export function spansOf(line: Line): Piece[] {
  return (Array.isArray(line) ? line : [line]).map((span) =>
    typeof span === 'string' ? { text: printable(span) } : { ...span, text: printable(span.text) },
  );
}

export function plainText(line: Line): string {
  return spansOf(line)
    .map(({ text }) => text)
    .join('');
}

export function indented(lines: readonly Line[], by = '  '): Line[] {
  return lines.map((line) => (Array.isArray(line) ? [by, ...line] : [by, line]));
}

/** Puts a blank line and a heading before `lines`. Returns nothing if `lines` is empty. */
export const section = (heading: Line, lines: Line[]): Line[] => (lines.length > 0 ? ['', heading, ...lines] : []);

/** Lines up columns. The last cell of a row is never padded. */
export function table(rows: readonly Span[][]): Line[] {
  const lengthOf = (cell: Span): number => printable(typeof cell === 'string' ? cell : cell.text).length;
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.slice(0, -1).entries())
      widths[column] = Math.max(widths[column] ?? 0, lengthOf(cell));
  }
  return rows.map((row) =>
    row.flatMap((cell, column) =>
      column === row.length - 1 ? cell : [cell, ' '.repeat((widths[column] ?? 0) - lengthOf(cell) + 2)],
    ),
  );
}

export function paint(line: Line, coloured: boolean): string {
  return spansOf(line)
    .map(({ text, tone }) => (coloured && tone ? COLOURS[tone](text) : text))
    .join('');
}

/** Formats output for `--json`. Dates, `inf`, `nan` and integers too large for JSON become strings. */
export function toJson(value: unknown): string {
  const plain = (_: string, item: unknown): unknown => {
    if (typeof item === 'bigint') return Number.isSafeInteger(Number(item)) ? Number(item) : String(item);
    if (typeof item === 'number' && !Number.isFinite(item))
      return Number.isNaN(item) ? 'nan' : item > 0 ? 'inf' : '-inf';
    return item instanceof TomlDate ? item.text : item;
  };
  return JSON.stringify(value, plain, 2).replace(/[^\n]+/g, printable);
}
