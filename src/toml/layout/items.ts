import type { Comments } from '../edits.ts';
import { listComments } from './layout.ts';
import { addCommentsAbove, type Pair } from './lines.ts';
import type { Container, Item, KeyValue } from './syntax.ts';

/** Adds an entry to an array or inline table in `pair`, laid out as its neighbours are. */
export function addItem(
  pair: Pair,
  container: Container,
  index: number,
  { key, value }: Omit<KeyValue, 'equals'>,
  comments: Comments = { above: [] },
): void {
  const { items } = container;
  const [previous, next] = [items[index - 1], items[index]];
  const equals = key.length > 0 ? plainEquals(previous ?? next) : '';
  // If the author puts commas at the start of lines, the new line break goes before the comma too.
  const gap = next ? lastLine(previous?.gap ?? '') : '';
  const newLine = gap ? undefined : lineBreakFor(pair, container, previous ?? next);
  const comma = next !== undefined || (previous?.comma ?? newLine !== undefined);
  const item: Item = { key, equals, value, lead: newLine ?? separator(container), gap, comma, trail: '' };
  if (newLine) {
    item.lead = [...comments.above, ''].map((comment) => newLine + comment).join('');
    item.trail = comments.trailing ? ` ${comments.trailing}` : '';
  } else {
    addCommentsAbove(pair, listComments(comments));
    if (!previous) takeFirstPlace(container, item);
  }
  if (previous) previous.comma = true;
  items.splice(index, 0, item);
  setLead(pair, container, index + 1, leadAt(container, index + 1));
}

/** Removes an item from an array or inline table. The comments above it stay, unless `withComments`. */
export function deleteItem(pair: Pair, container: Container, item: Item, withComments: boolean): void {
  const { items } = container;
  const index = items.indexOf(item);
  const [previous, next] = [items[index - 1], items[index + 1]];
  const lead = leadAfterRemoval(
    withComments ? withoutComments(item.lead) : item.lead,
    leadAt(container, index + 1),
    next,
  );
  items.splice(index, 1);
  if (previous && !item.comma) {
    Object.assign(previous, { comma: false, gap: '', trail: previous.gap.trimEnd() + previous.trail });
  }
  setLead(pair, container, index, items.length === 0 && !lead.includes('\n') ? '' : lead);
}

/** Copies the spacing around a neighbouring entry's `=`, without any extra padding for alignment. */
export function plainEquals(neighbour: KeyValue | undefined): string {
  return neighbour?.equals.replace(/\s{2,}/g, ' ') ?? ' = ';
}

/** The line break and indentation to put before a new item. Undefined if the item can share its neighbour's line. */
function lineBreakFor(pair: Pair, container: Container, neighbour: Item | undefined): string | undefined {
  if (!neighbour) return container.tail.includes('\n') ? `${lastLine(container.tail)}  ` : undefined;
  if (neighbour.lead.includes('\n')) return lastLine(neighbour.lead);
  if (!neighbour.trail.includes('#')) return undefined;
  const model = container.items.find((item) => item.lead.includes('\n'));
  return model ? lastLine(model.lead) : `${pair.eol}${pair.indent}  `;
}

function separator({ items }: Container): string {
  return (
    items.find((item, index) => index > 0 && !item.lead.includes('\n'))?.lead ?? (items[0]?.equals === '=' ? '' : ' ')
  );
}

/** Gives a new first item the spacing that follows the opening bracket. */
function takeFirstPlace(container: Container, item: Item): void {
  const [first] = container.items;
  if (first) [item.lead, first.lead] = [first.lead, item.lead];
  else {
    if (container.kind === 'table') container.tail = ' ';
    item.lead = container.tail;
  }
}

function leadAfterRemoval(removed: string, following: string, next: Item | undefined): string {
  const above = removed.slice(0, removed.includes('\n') ? -lastLine(removed).length : 0);
  if (following.includes('\n')) return above + following;
  if (next) return removed;
  return above.includes('#') ? removed : following;
}

/** The end of `filler`, from its last line break. Empty if it has no line break. */
function lastLine(filler: string): string {
  return /\r?\n[^\n]*$/.exec(filler)?.[0] ?? '';
}

function withoutComments(filler: string): string {
  return filler.replace(/\r?\n[ \t]*#[^\r\n]*/g, '');
}

function leadAt({ items, tail }: Container, index: number): string {
  return items[index]?.lead ?? tail;
}

/** Sets the spacing before an item, adding a line break if a comment precedes it. */
function setLead(pair: Pair, container: Container, index: number, lead: string): void {
  const before = container.items[index - 1]?.trail ?? container.head;
  const text = before.includes('#') && !/^\r?\n/.test(lead) ? pair.eol + pair.indent + lead : lead;
  const item = container.items[index];
  if (item) item.lead = text;
  else container.tail = text;
}
