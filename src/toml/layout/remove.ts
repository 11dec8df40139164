import type { RemovalMode } from '../edits.ts';
import { formatKey } from '../keys.ts';
import type { KeyPath } from '../values.ts';
import { deleteItem } from './items.ts';
import { type Layout, type Location, locationsAt } from './layout.ts';
import type { Section, Statement, TomlLine } from './lines.ts';
import { addCommentsAbove, asComments, commentsAbove, commentsOn, linesOf, printLine, removeLine } from './lines.ts';
import { type Container, commentsIn, commentsInside, type Item, printSyntax } from './syntax.ts';

export function removeValue(layout: Layout, path: KeyPath, mode: RemovalMode): void {
  const headers = [...layout.headersUnder(path)];
  // Remove the tables' comments first. Removing a statement can bring unrelated comments next to a header.
  if (mode === 'drop-all-comments') removeComments(headers.flatMap(linesOf));
  const locations = locationsAt(layout, path);
  for (const location of locations) removeEntry(location, path, mode);
  for (const header of headers) {
    for (const line of [...header.pairs, header]) removeStatement(line, mode);
    layout.index(header, 'delete');
  }
  const step = path.at(-1);
  if (typeof step === 'number') layout.shiftItems(path.slice(0, -1), step, -1);
  if (locations[0] && mode !== 'comment-out') removeIdleHeader(layout, locations[0].section);
}

/** Removes a header that has only sub-tables left, and no pairs or comments of its own. */
export function removeIdleHeader(layout: Layout, section: Section): void {
  const { path, pairs } = section;
  if (section.kind !== 'header' || pairs.length > 0 || typeof path.at(-1) === 'number') return;
  if (layout.headersUnder(path).size === 1 || section.comment || linesOf(section).length > 1) return;
  removeLine(section);
  layout.index(section, 'delete');
}

export function removeEntry(location: Location, path: KeyPath, mode: RemovalMode): void {
  const { section, pair, container, entry } = location;
  if (container) {
    addCommentsAbove(pair, remainsOf(location, entry, path, mode));
    if (mode === 'drop-own-comments') handOverComment(container, entry);
    deleteItem(pair, container, entry, mode === 'drop-all-comments');
  } else {
    if (mode === 'drop-all-comments') removeComments(commentsAbove(pair));
    removeStatement(pair, mode);
    section.pairs.splice(section.pairs.indexOf(pair), 1);
  }
}

/** The comments to keep when an item is removed from an inline table or array. They go above the `key = value` line. */
function remainsOf({ section, base }: Location, item: Item, path: KeyPath, mode: RemovalMode): string[] {
  const after = commentsIn(item.gap + item.trail);
  if (mode === 'drop-all-comments') return [];
  if (mode === 'drop-own-comments') return commentsIn(item.gap.replace(/^[^\n]*/, ''));
  if (mode === 'keep-comments') return [...commentsInside(item.value), ...after];
  const steps = item.key.length > 0 ? item.key.map((part) => part.name) : path.slice(base);
  const key = formatKey([...path.slice(section.path.length, base), ...steps]);
  return asComments([`${key} = ${printSyntax(item.value)}`, ...after].join(' '));
}

/** In `1, 2, # note`, removing `2` leaves the comment on `1`, since the comment may be about either item. */
function handOverComment({ items }: Container, item: Item): void {
  const previous = items[items.indexOf(item) - 1];
  if (previous && !(previous.gap + item.lead).includes('\n')) previous.trail += item.trail;
}

function removeStatement(line: Statement, mode: RemovalMode): void {
  if (mode === 'comment-out') addCommentsAbove(line, asComments(printLine(line).slice(line.indent.length)));
  if (mode === 'keep-comments') addCommentsAbove(line, commentsOn(line));
  removeLine(line);
}

function removeComments(lines: readonly TomlLine[]): void {
  for (const line of lines) if (line.kind === 'comment') removeLine(line);
}
