import { formatKey, keyPart } from '../keys.ts';
import { Layout } from '../layout/layout.ts';
import { commentsAbove, type Statement, type TomlLine } from '../layout/lines.ts';
import type { TomlDocument } from '../parse.ts';
import { type KeyPath, type TomlTable, valueAt } from '../values.ts';
import { formatValue } from '../write/format.ts';

/** A line, with the facts needed to find the same line in another version of the document. */
export interface Row {
  line: TomlLine;
  /** The key path of a header or pair. Undefined for a comment or blank line. */
  path?: KeyPath;
  /** Identifies the line: a header or pair by its table and key, and any other line by its text. */
  name: string;
  /** `previous` and `next` are the names of the nearest statements, or '' at the start or end of the file. */
  previous: string;
  next: string;
  /** Whether the line is in the comment block directly above the next statement. */
  introduces: boolean;
}

export const isStatement = (line: TomlLine): line is Statement => line.kind === 'pair' || line.kind === 'header';

/** Returns a function that names tables. An array item is named by its contents, since its position can shift. */
function tableNamer(data: TomlTable): (path: KeyPath) => string {
  const labels = new Map<string, string>();
  const counts = new Map<string, number>();
  return (path) => {
    const list = keyPart(path);
    if (list.length === path.length) return formatKey(path);
    const item = path.slice(0, list.length + 1);
    let label = labels.get(formatKey(item));
    if (label === undefined) {
      const content = `${formatKey(list)} ${formatValue(valueAt(data, item) ?? [])}`;
      counts.set(content, (counts.get(content) ?? 0) + 1);
      label = `${content} ${counts.get(content)}`;
      labels.set(formatKey(item), label);
    }
    return `${label} ${formatKey(path.slice(item.length))}`;
  };
}

/** A row for each line of the layout. `data` must come from the same document. */
export function rowsOf(layout: Layout, data: TomlTable): Row[] {
  const nameOf = tableNamer(data);
  const tables = new Map<TomlLine, KeyPath>(layout.sections.map(({ line, path }) => [line, path]));
  const rows: Row[] = [];
  let table: KeyPath = [];
  let previous = '';
  let gap: Row[] = [];
  for (let line = layout.top.line.next; line.kind !== 'edge'; line = line.next) {
    const row: Row = { line, name: '', previous, next: '', introduces: false };
    rows.push(row);
    if (!isStatement(line)) {
      row.name = line.text.trim();
      gap.push(row);
      continue;
    }
    table = tables.get(line) ?? table;
    const key = line.kind === 'pair' ? line.key.map(({ name }) => name) : [];
    row.path = [...table, ...key];
    row.name = `[${nameOf(table)}] ${formatKey(key)}`;
    const block = new Set<TomlLine>(commentsAbove(line));
    for (const above of gap) Object.assign(above, { next: row.name, introduces: block.has(above.line) });
    [previous, gap] = [row.name, []];
  }
  return rows;
}

export const readRows = (doc: TomlDocument): Row[] => rowsOf(new Layout(doc.text), doc.data);

/** Computes a lookup key for matching a line across two versions of a file. Undefined if the row has no such key. */
type Clue = (row: Row) => string | undefined;

const afterSameStatement: Clue = ({ name, previous, introduces }) => (introduces ? undefined : `${name}\n${previous}`);
const beforeSameStatement: Clue = ({ name, next }) => `${name}\n${next}`;
const sameComment: Clue = ({ name }) => name || undefined;

/** `MATCH_IN_PLACE` matches a comment only beside the same statement. `MATCH_ANYWHERE` also finds a moved one. */
export const MATCH_IN_PLACE = [afterSameStatement, beforeSameStatement];
export const MATCH_ANYWHERE = [...MATCH_IN_PLACE, sameComment];

/** Maps each line of `from` to the same line in `to`, if there is one. Unlike a diff, this takes linear time. */
export function matchLines(from: readonly Row[], to: readonly Row[], clues: readonly Clue[]): Map<TomlLine, TomlLine> {
  const twins = new Map<TomlLine, TomlLine>();
  const taken = new Set<TomlLine>();
  for (const clue of clues) {
    const keyOf: Clue = (row) => (row.path ? row.name : clue(row));
    const free = new Map<string, TomlLine[]>();
    for (const row of to.toReversed()) {
      const key = taken.has(row.line) ? undefined : keyOf(row);
      if (key !== undefined && !free.get(key)?.push(row.line)) free.set(key, [row.line]);
    }
    for (const row of from) {
      const key = twins.has(row.line) ? undefined : keyOf(row);
      const twin = key === undefined ? undefined : free.get(key)?.pop();
      if (!twin) continue;
      twins.set(row.line, twin);
      taken.add(twin);
    }
  }
  return twins;
}
