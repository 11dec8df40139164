import type { Detail } from '../model/wizard/question.ts';
import type { Scrollable } from '../model/wizard/reducer.ts';
import { dim, type Line, type Piece } from '../report/line.ts';
import { wrap } from '../report/wrap.ts';

export type ScreenRow = Piece[];

export interface Size {
  columns: number;
  rows: number;
}

/** Hands out the rows of a screen, in order of need. Each call gets what it wants, or what is left. */
export function rowBudget(total: number): (wanted: number) => number {
  let left = total;
  return (wanted) => {
    const granted = Math.max(0, Math.min(wanted, left));
    left -= granted;
    return granted;
  };
}

export function paragraphs(texts: readonly string[], width: number): ScreenRow[] {
  return texts.flatMap((text) => wrap(text, width, text.startsWith('• ') ? 2 : 0));
}

const LABEL_WIDTH = 9;

export function detailRows(details: readonly Detail[], width: number): ScreenRow[] {
  return details.flatMap(([label, text]) => wrap(['  ', dim(label.padEnd(LABEL_WIDTH)), text], width, LABEL_WIDTH + 2));
}

interface Window extends Scrollable {
  rows: Line[];
}

/** The part of `rows` that shows at a scroll position. The last row says where it is, and which keys move it. */
export function scrollWindow(rows: readonly ScreenRow[], height: number, scroll: number, keys: string): Window {
  if (rows.length <= height || height < 2) return { rows: rows.slice(0, height), page: 0, limit: 0 };
  const page = height - 1;
  const limit = rows.length - page;
  const top = Math.min(scroll, limit);
  return {
    page,
    limit,
    rows: [...rows.slice(top, top + page), dim(`── ${top + 1}-${top + page} of ${rows.length} lines · ${keys}`)],
  };
}
