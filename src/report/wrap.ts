import stringWidth from 'fast-string-width';
import { type Line, type Piece, plainText, spansOf } from './line.ts';

/** Whether every character is one column wide. Such text needs no `stringWidth`, whose first call is slow. */
const isPlain = (text: string): boolean => /^[ -~\u00a0·•…←↑→↓─▏✔✖❯]*$/.test(text);

export function widthOf(text: string): number {
  return isPlain(text) ? text.length : stringWidth(text);
}

/** How many code units of `text` fit in `width` columns. */
function fitting(text: string, width: number): number {
  if (isPlain(text.slice(0, width + 1))) return Math.min(text.length, width);
  let used = 0;
  for (const { 0: character, index } of text.matchAll(/.\p{M}*/gsu)) {
    used += widthOf(character);
    if (used > width) return index;
  }
  return text.length;
}

function slice(pieces: readonly Piece[], start: number, end: number): Piece[] {
  let offset = 0;
  return pieces.flatMap((piece) => {
    const text = piece.text.slice(Math.max(0, start - offset), Math.max(0, end - offset));
    offset += piece.text.length;
    return text === '' ? [] : { ...piece, text };
  });
}

const textOf = (pieces: readonly Piece[]): string => pieces.map(({ text }) => text).join('');

/** Shortens a line to `width` columns, ending it with an ellipsis if anything was cut. */
export function truncate(line: Line, width: number): Piece[] {
  const pieces = spansOf(line);
  const text = textOf(pieces);
  return fitting(text, width) === text.length
    ? pieces
    : [...slice(pieces, 0, fitting(text, width - 1)), { text: '…', tone: 'dim' }];
}

/** Breaks a line into rows at spaces, and inside a word only when it must. Rows after the first are indented by `hang`. */
export function wrap(line: Line, width: number, hang = 0): Piece[][] {
  const pieces = spansOf(line);
  const text = textOf(pieces);
  const indent = Math.min(hang, Math.floor(width / 2));
  const rows: Piece[][] = [];
  let start = 0;
  do {
    const rest = text.slice(start, start + width * 8);
    const most = Math.max(1, fitting(rest, width - (start > 0 ? indent : 0)));
    const space = most < rest.length ? rest.lastIndexOf(' ', most) : -1;
    const breaksAtSpace = space > (start > 0 ? 0 : indent);
    const end = start + (breaksAtSpace ? space : most);
    rows.push([...(start > 0 ? [{ text: ' '.repeat(indent) }] : []), ...slice(pieces, start, end)]);
    start = end + (breaksAtSpace ? (/^ +/.exec(rest.slice(space))?.[0].length ?? 0) : 0);
  } while (start < text.length);
  return rows;
}

/** Wraps a line with a hanging indent, so that later rows start after its bullet, mark or label. */
export function wrapHanging(line: Line, width: number): Piece[][] {
  const lead = /^ *(?:[A-Za-z]{1,10} {2,}|[-+!•✔✖] |\d{1,3}\. )?/.exec(plainText(line))?.[0] ?? '';
  return wrap(line, width, lead.length);
}
