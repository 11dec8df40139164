import type { Disposal } from '../draft.ts';
import { formatKey } from '../keys.ts';
import type { KeyPath } from '../values.ts';
import { deleteItem } from './items.ts';
import type { Layout } from './layout.ts';
import {
  addCommentsAbove,
  blockAbove,
  endOf,
  isDirective,
  type Line,
  pastComments,
  printLine,
  type Section,
  type Statement,
  unlink,
} from './lines.ts';
import { type Spot, spotsAt } from './locate.ts';
import { commentsIn, commentsInside, printSyntax } from './syntax.ts';

export function removeValue(layout: Layout, path: KeyPath, disposal: Disposal): void {
  const sections = [...layout.sectionsUnder(path)];
  for (const spot of spotsAt(layout, path)) removeSpot(spot, path, disposal);
  for (const section of sections) {
    if (disposal === 'drop-all-comments') removeComments(linesOf(section));
    for (const pair of section.pairs) removeStatement(pair, disposal);
    if (section.line.kind === 'header') removeStatement(section.line, disposal);
    layout.deleteSection(section);
  }
  const step = path.at(-1);
  if (typeof step === 'number') layout.shiftItems(path.slice(0, -1), step, -1);
}

/** A section's lines, from the comment block above its header to the comments that hang on its last pair. */
export function linesOf(section: Section): Line[] {
  const lines: Line[] = blockAbove(section.line);
  const stop = endOf(section).next;
  for (let line: Line = section.line; line !== stop; line = line.next) lines.push(line);
  return lines;
}

export function removeSpot(spot: Spot, path: KeyPath, disposal: Disposal): void {
  const { section, pair, container, entry } = spot;
  if (!container) {
    if (disposal === 'drop-all-comments') removeComments(blockAbove(pair));
    removeStatement(pair, disposal);
    section.pairs.splice(section.pairs.indexOf(pair), 1);
    return;
  }
  const after = commentsIn(entry.gap + entry.trail);
  if (disposal === 'comment-out') {
    const key = formatKey([...path.slice(section.path.length, spot.base), ...stepsOf(spot, path)]);
    addCommentsAbove(pair, asComments([`${key} = ${printSyntax(entry.value)}`, ...after].join(' ')));
  } else if (disposal === 'keep-comments') {
    addCommentsAbove(pair, [...commentsInside(entry.value), ...after]);
  } else if (disposal === 'drop-own-comments' && !entry.lead.includes('\n')) {
    // On a line of several items, the comment may be about any of them.
    const previous = container.items[container.items.indexOf(entry) - 1];
    if (previous && !previous.gap.includes('\n')) previous.trail += entry.trail;
  }
  deleteItem(pair, container, entry, disposal === 'drop-all-comments');
}

function stepsOf({ entry, base }: Spot, path: KeyPath): KeyPath {
  return entry.key.length > 0 ? entry.key.map((part) => part.name) : path.slice(base);
}

function removeStatement(line: Statement, disposal: Disposal): void {
  if (disposal === 'comment-out') {
    addCommentsAbove(line, asComments(printLine(line).slice(line.indent.length)));
  } else if (disposal === 'keep-comments') {
    addCommentsAbove(line, [...(line.kind === 'pair' ? commentsInside(line.value) : []), ...commentsIn(line.comment)]);
  }
  unlink(line);
  closeGap(line);
}

/** A block that is gone takes one of the blank lines around it along. */
function closeGap({ kind, previous, next }: Line): void {
  const endsBlock =
    next.kind === 'blank' || next.kind === 'edge' || (kind === 'header' && pastComments(next).kind === 'header');
  if (previous.kind === 'blank' && endsBlock) unlink(previous);
  else if (next.kind === 'blank' && (previous.kind === 'edge' || isDirective(previous))) unlink(next);
}

function removeComments(lines: readonly Line[]): void {
  for (const line of lines) {
    if (line.kind !== 'comment') continue;
    unlink(line);
    closeGap(line);
  }
}

export function asComments(text: string): string[] {
  return text.split(/\r?\n/).map((line) => (line ? `# ${line}` : '#'));
}
