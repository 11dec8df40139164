import { Layout } from '../layout/layout.ts';
import {
  addAfter,
  addBlankAfter,
  pastComments,
  printCode,
  type Statement,
  type TomlLine,
  unlink,
} from '../layout/lines.ts';
import type { TomlDocument } from '../parse.ts';
import { type KeyPath, sameValue, type TomlTable, valueAt } from '../values.ts';
import { isStatement, MATCH_ANYWHERE, MATCH_IN_PLACE, matchLines, type Row, readRows, rowsOf } from './rows.ts';

/** Three versions of a document: before a change, after it, and as it is now. */
export interface DocumentVersions {
  before: TomlDocument;
  after: TomlDocument;
  current: TomlDocument;
}

/** Maps each line of the old document to its counterpart in the result. */
type Places = Map<TomlLine, TomlLine>;

/**
 * Undoes a change line by line: removes the lines that it added, and restores the lines that it replaced. The result
 * may be invalid or differ from `wanted` if a table was rewritten since, such as from inline to `[table]`.
 */
export function revertLines(versions: DocumentVersions, wanted: TomlTable, kinds: 'all' | 'comments'): string {
  const layout = new Layout(versions.current.text);
  const rowsNow = (): Row[] => rowsOf(layout, versions.current.data);
  const current = rowsNow();
  const [before, after] = [readRows(versions.before), readRows(versions.after)];
  const seams = new Set([...seamsOf(before), ...seamsOf(current)]);
  const saved = matchLines(before, after, MATCH_IN_PLACE);
  const now = matchLines(after, current, MATCH_ANYWHERE);

  const statements = new Map(current.flatMap(({ name, line }) => (isStatement(line) ? [[name, line]] : [])));
  const places: Places = new Map();
  for (const { line, name, path } of before) {
    const twin = saved.get(line);
    const place = path ? statements.get(name) : twin && now.get(twin);
    if (place) places.set(line, place);
    const holdsWanted = (at: KeyPath): boolean =>
      line.kind === 'header' || sameValue(valueAt(versions.before.data, at), valueAt(wanted, at));
    if (path && place) respell(place as Statement, line as Statement, twin as Statement | undefined, holdsWanted(path));
  }

  const kept = new Set(saved.values());
  const added = after.flatMap(({ line }) => (kept.has(line) ? [] : (now.get(line) ?? [])));
  const removed = new Set(before.flatMap(({ line }) => (saved.has(line) || places.has(line) ? [] : line)));
  for (const line of added) if (!isStatement(line) || (kinds === 'all' && line.kind === 'pair')) unlink(line);
  if (kinds === 'all') {
    // Remove an added header only if it is empty, since keys may have been put under it later.
    for (const line of added) if (line.kind === 'header' && lastPairUnder(line) === line) unlink(line);
    for (const line of supersededPairs(layout, rowsNow(), before)) removed.delete(line);
    restoreStatements(layout, before, removed, places);
  }
  restoreFillers(layout, before, removed, places);
  tidySeams(rowsNow(), seams);
  return layout.print();
}

/** Restores a line's old text. The trailing comment is handled separately, so that a later edit to it survives. */
function respell(line: Statement, old: Statement, saved: Statement | undefined, holdsWanted: boolean): void {
  const { previous, next, eol, gap, comment } = line;
  const hasLaterComment = comment !== (saved?.comment ?? '');
  const isRespelled = saved !== undefined && printCode(old) !== printCode(saved) && holdsWanted;
  if (isRespelled) Object.assign(line, old, { previous, next, eol });
  if (!hasLaterComment && (isRespelled || old.comment !== comment)) {
    Object.assign(line, { gap: old.gap, comment: old.comment });
  } else {
    Object.assign(line, { gap, comment });
  }
}

/** Finds old `key = value` lines for a table that now has a `[header]`. Restoring them would define it twice. */
function supersededPairs(layout: Layout, rows: readonly Row[], before: readonly Row[]): TomlLine[] {
  // Check which lines are present, since the layout's index still lists headers that were unlinked.
  const present = new Set(rows.map(({ line }) => line));
  return before.flatMap(({ line, path }) => {
    if (line.kind !== 'pair' || !path) return [];
    const tables = line.key.map((_, index) => layout.sectionAt(path.slice(0, path.length - index)));
    return tables.some((table) => table && present.has(table.line)) ? line : [];
  });
}

/** The last pair under a header, or the header itself if it has no pairs. */
function lastPairUnder(header: TomlLine): TomlLine {
  let last = header;
  for (let line = header.next; line.kind !== 'header' && line.kind !== 'edge'; line = line.next) {
    if (line.kind === 'pair') last = line;
  }
  return last;
}

/** Puts removed lines back. A `key = value` goes after the line it used to follow, a header after the prior table. */
function restoreStatements({ top }: Layout, before: readonly Row[], removed: Set<TomlLine>, places: Places): void {
  let header: TomlLine = top.line;
  /** The line below which the next pair goes. Undefined inside a table whose header has been removed since. */
  let last: TomlLine | undefined = top.line;
  let gap = new Set<TomlLine | undefined>();
  for (const { line } of before) {
    if (!isStatement(line)) {
      gap.add(places.get(line));
      continue;
    }
    let anchor: TomlLine | undefined = removed.has(line)
      ? line.kind === 'header'
        ? lastPairUnder(header)
        : last
      : undefined;
    while (anchor && gap.has(anchor.next)) anchor = anchor.next;
    if (anchor) places.set(line, addAfter<Statement>(anchor, { ...line }));
    const place = places.get(line);
    if (line.kind === 'header') [header, last] = [place ?? header, place];
    else last = place ?? last;
    gap = new Set();
  }
}

/** Puts removed comments and blank lines back, next to the lines that used to be their neighbours. */
function restoreFillers({ top }: Layout, before: readonly Row[], removed: Set<TomlLine>, places: Places): void {
  for (const { line, introduces } of before) {
    const above = line.previous.kind === 'edge' ? top.line : places.get(line.previous);
    const hangs = line.kind === 'comment' && !introduces && above !== undefined;
    if (hangs && removed.has(line)) places.set(line, addAfter(above, { ...line }));
  }
  let below: TomlLine = top.line;
  for (const { line } of before.toReversed()) {
    const isMissing = !isStatement(line) && removed.has(line) && !places.has(line);
    below = isMissing ? addAfter(below.previous, { ...line }) : (places.get(line) ?? below);
  }
}

const EDGE = 'edge';
const seam = (above: Row | undefined, below: Row | undefined): string =>
  `${above?.name ?? EDGE}\n${below?.name ?? EDGE}`;

function seamsOf(rows: readonly Row[]): string[] {
  return [...rows, undefined].map((row, index) => seam(rows[index - 1], row));
}

/** Tidies blank lines where the undo joined lines: one above each table, and none at either end of the file. */
function tidySeams(rows: readonly Row[], known: ReadonlySet<string>): void {
  let above: Row | undefined;
  for (const row of rows) {
    const { line } = row;
    const isNew = !known.has(seam(above, row));
    if (isNew && line.kind === 'blank' && (!above || above.line.kind === 'blank')) {
      unlink(line);
      continue;
    }
    if (isNew && above?.path && pastComments(line).kind === 'header') addBlankAfter(above.line);
    above = row;
  }
  if (above?.line.kind === 'blank' && !known.has(seam(above, undefined))) unlink(above.line);
}
