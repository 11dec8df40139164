import type { RemovalMode } from '../edits.ts';
import { formatKey } from '../keys.ts';
import type { KeyPath } from '../values.ts';
import { deleteItem } from './items.ts';
import type { Layout } from './layout.ts';
import {
  addCommentsAbove,
  asComment,
  commentsAbove,
  commentsOn,
  endOf,
  isDirective,
  pastComments,
  printLine,
  type Section,
  type Statement,
  type TomlLine,
  unlink,
} from './lines.ts';
import { type Location, locationsAt } from './locate.ts';
import { type Container, commentsIn, commentsInside, type Item, printSyntax } from './syntax.ts';

export function removeValue(layout: Layout, path: KeyPath, mode: RemovalMode): void {
  const sections = [...layout.sectionsUnder(path)];
  // Remove the sections' comments first. Removing a statement can bring unrelated comments next to a section.
  if (mode === 'drop-all-comments') removeComments(sections.flatMap(linesOf));
  const locations = locationsAt(layout, path);
  for (const location of locations) removeEntry(location, path, mode);
  for (const section of sections) {
    for (const pair of section.pairs) removeStatement(pair, mode);
    if (section.line.kind === 'header') removeStatement(section.line, mode);
    layout.deleteSection(section);
  }
  const step = path.at(-1);
  if (typeof step === 'number') layout.shiftItems(path.slice(0, -1), step, -1);
  if (locations[0] && mode !== 'comment-out') removeIdleHeader(layout, locations[0].section);
}

/** Removes a header that has only sub-tables left, and no pairs or comments of its own. */
export function removeIdleHeader(layout: Layout, section: Section): void {
  const { line, path, pairs } = section;
  if (line.kind !== 'header' || pairs.length > 0 || typeof path.at(-1) === 'number') return;
  if (layout.sectionsUnder(path).size === 1 || line.comment || linesOf(section).length > 1) return;
  removeStatement(line, 'keep-comments');
  layout.deleteSection(section);
}

/** A section's lines, from the comments above its header to the comments right after its last pair. */
export function linesOf(section: Section): TomlLine[] {
  const lines: TomlLine[] = commentsAbove(section.line);
  const stop = endOf(section).next;
  for (let line: TomlLine = section.line; line !== stop; line = line.next) lines.push(line);
  return lines;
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

/** When an item leaves an inline table or array, returns the comments to keep above its `key = value` line. */
function remainsOf(location: Location, item: Item, path: KeyPath, mode: RemovalMode): string[] {
  const after = commentsIn(item.gap + item.trail);
  if (mode === 'drop-all-comments') return [];
  if (mode === 'drop-own-comments') return commentsIn(item.gap.replace(/^[^\n]*/, ''));
  if (mode === 'keep-comments') return [...commentsInside(item.value), ...after];
  const key = formatKey([...path.slice(location.section.path.length, location.base), ...stepsOf(location, path)]);
  return asComments([`${key} = ${printSyntax(item.value)}`, ...after].join(' '));
}

/** Gives a removed item's trailing comment to the previous item on its line, since it may be about either. */
function handOverComment({ items }: Container, item: Item): void {
  const previous = items[items.indexOf(item) - 1];
  if (previous && !(previous.gap + item.lead).includes('\n')) previous.trail += item.trail;
}

function stepsOf({ entry, base }: Location, path: KeyPath): KeyPath {
  return entry.key.length > 0 ? entry.key.map((part) => part.name) : path.slice(base);
}

function removeStatement(line: Statement, mode: RemovalMode): void {
  if (mode === 'comment-out') {
    addCommentsAbove(line, asComments(printLine(line).slice(line.indent.length)));
  } else if (mode === 'keep-comments') {
    addCommentsAbove(line, commentsOn(line));
  }
  unlink(line);
  closeGap(line);
}

/** After the last line of a block is removed, removes one of the blank lines around it. */
function closeGap({ kind, previous, next }: TomlLine): void {
  const abutsTable = kind === 'header' && pastComments(next).kind === 'header' && previous.previous.kind !== 'comment';
  const endsBlock = next.kind === 'blank' || next.kind === 'edge' || abutsTable;
  if (previous.kind === 'blank' && endsBlock) unlink(previous);
  else if (next.kind === 'blank' && (previous.kind === 'edge' || isDirective(previous))) unlink(next);
}

function removeComments(lines: readonly TomlLine[]): void {
  for (const line of lines) {
    if (line.kind !== 'comment') continue;
    unlink(line);
    closeGap(line);
  }
}

function asComments(text: string): string[] {
  return text.split(/\r?\n/).map(asComment);
}
