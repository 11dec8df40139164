import type { Comments, KeyStyle } from '../edits.ts';
import { namesOf } from '../keys.ts';
import { isTable, type KeyPath, type TomlTable, type TomlValue } from '../values.ts';
import { tableSyntax, toSyntax } from './format-value.ts';
import { addItem, plainEquals } from './items.ts';
import type { Layout } from './layout.ts';
import {
  addAfter,
  addBlankAfter,
  attachComments,
  commentsAbove,
  endOf,
  type Header,
  type Pair,
  type Section,
  type TomlLine,
} from './lines.ts';
import { depthOf, type Location, locationsAt } from './locate.ts';
import { type Container, type KeyPart, newKey, type ValueSyntax } from './syntax.ts';

/** How the nearest existing table or array above a new key is written: with headers, dotted keys or inline. */
type Holder =
  | { form: 'headers' }
  | { form: 'dotted'; last: Location }
  | { form: 'inline'; pair: Pair; container: Container; base: number; depth: number; index: number };

export function isTableArray(value: TomlValue): value is TomlTable[] {
  return Array.isArray(value) && value.length > 0 && value.every(isTable);
}

/** Writes a value at a path that the text lacks. In an array, it pushes the later items down. */
export function insertValue(
  layout: Layout,
  path: KeyPath,
  value: TomlValue,
  { comments, inline }: KeyStyle = {},
): void {
  const holder = holderOf(layout, path);
  const isItem = typeof path.at(-1) === 'number';
  const spreads = holder.form !== 'inline' && (isItem || !inline);
  if (spreads && isTableArray(value)) {
    for (const [index, item] of value.entries()) insertValue(layout, [...path, index], item, index ? {} : { comments });
  } else if (spreads && isTable(value) && (isItem || holder.form === 'headers' || Object.keys(value).length > 0)) {
    insertTable(layout, path, value, holder, comments);
  } else {
    const neighbour = isItem && holder.form === 'inline' ? holder.container.items.at(-1)?.value : undefined;
    insertSyntax(layout, path, toSyntax(value, neighbour), comments, holder);
  }
}

/** Inserts one entry whose value is already formatted. */
export function insertSyntax(
  layout: Layout,
  path: KeyPath,
  value: ValueSyntax,
  comments?: Comments,
  holder = holderOf(layout, path),
): void {
  if (holder.form === 'inline') {
    const { pair, container, base, depth, index } = holder;
    const nested = namesOf(path.slice(depth + 1)).reduceRight((inner, name) => tableSyntax([[name, inner]]), value);
    addItem(pair, container, index, { key: newKey(namesOf(path.slice(base, depth + 1))), value: nested }, comments);
  } else {
    const parent = path.slice(0, -1);
    const last = holder.form === 'dotted' ? holder.last : undefined;
    const section = last?.section ?? layout.sectionAt(parent) ?? addSection(layout, parent);
    const key = newKey(namesOf(path.slice(section.path.length)));
    attachComments(addPair(layout, section, key, value, last?.pair), comments);
  }
}

/** Inserts a table. If it holds only tables it gets no header, and its comments go to its first entry. */
function insertTable(layout: Layout, path: KeyPath, table: TomlTable, holder: Holder, comments?: Comments): void {
  const entries = Object.entries(table);
  const blocks = entries.filter(([, value]) => isTable(value) || isTableArray(value));
  const plain = entries.filter(([, value]) => !isTable(value) && !isTableArray(value));
  const hasHeader =
    typeof path.at(-1) === 'number' || (holder.form === 'headers' && (plain.length > 0 || blocks.length === 0));
  if (hasHeader) attachComments(addSection(layout, path).line, comments);
  for (const [index, [name, value]] of [...plain, ...blocks].entries()) {
    insertValue(layout, [...path, name], value, hasHeader || index ? {} : { comments });
  }
}

function holderOf(layout: Layout, path: KeyPath): Holder {
  for (let depth = path.length - 1; depth > 0; depth--) {
    const ancestor = path.slice(0, depth);
    const last = locationsAt(layout, ancestor).at(-1);
    if (last) return holderAround(last, depth, path[depth]);
    if (layout.sectionsUnder(ancestor).size > 0) break;
  }
  return { form: 'headers' };
}

function holderAround(last: Location, depth: number, step: string | number | undefined): Holder {
  const { pair, entry } = last;
  if (depthOf(last) === depth && entry.value.kind !== 'scalar') {
    const index = typeof step === 'number' ? step : entry.value.items.length;
    return { form: 'inline', pair, container: entry.value, base: depth, depth, index };
  }
  if (!last.container) return { form: 'dotted', last };
  const { container, base } = last;
  return { form: 'inline', pair, container, base, depth, index: container.items.indexOf(last.entry) + 1 };
}

/** Adds a `key = value` line below `model`, copying its indentation and spacing. */
function addPair(
  layout: Layout,
  section: Section,
  key: KeyPart[],
  value: ValueSyntax,
  model = section.pairs.at(-1),
): Pair {
  const previous = model ?? (section === layout.top ? roomAtTop(layout) : section.line);
  const pair = addAfter<Pair>(previous, {
    kind: 'pair',
    indent: model?.indent ?? firstIndent(layout, section),
    key,
    equals: plainEquals(model),
    value,
    gap: '',
    comment: '',
    columns: { ...model?.columns },
  });
  section.pairs.splice(model ? section.pairs.lastIndexOf(model) + 1 : 0, 0, pair);
  return pair;
}

/** Adds a header for `path` next to the most closely related tables. For an array item it is a `[[header]]`. */
function addSection(layout: Layout, path: KeyPath): Section & { line: Header } {
  const { position, previous, sibling } = roomForSection(layout, path);
  const step = path.at(-1);
  const [open, close] = typeof step === 'number' ? ['[[', ']]'] : ['[', ']'];
  const indent = sibling?.line.kind === 'header' && sibling.path.length === path.length ? sibling.line.indent : '';
  const line = addAfter<Header>(previous, {
    kind: 'header',
    indent,
    open,
    key: newKey(namesOf(path)),
    close,
    gap: '',
    comment: '',
  });
  const section = { line, path, pairs: [] };
  if (typeof step === 'number' && layout.sectionAt(path)) layout.shiftItems(path.slice(0, -1), step, 1);
  layout.addSection(section, position);
  return section;
}

interface Room {
  position: number;
  previous: TomlLine;
  sibling?: Section;
}

function roomForSection(layout: Layout, path: KeyPath): Room {
  const { sections } = layout;
  // The new header goes above the table's own sub-tables, or above the array item that it pushes down.
  const followers = layout.sectionsUnder(path);
  const first = followers.size > 0 ? sections.find((section) => followers.has(section)) : undefined;
  if (first) return { position: sections.indexOf(first), previous: roomAbove(first.line), sibling: first };
  for (let depth = path.length - 1; depth > 0; depth--) {
    const relatives = layout.sectionsUnder(path.slice(0, depth));
    const last = relatives.size > 0 ? sections.findLast((section) => relatives.has(section)) : undefined;
    if (last) return { position: sections.lastIndexOf(last) + 1, previous: addBlankAfter(endOf(last)), sibling: last };
  }
  return { position: sections.length, previous: roomAtEnd(layout) };
}

/** Returns the line after which a file's first top-level key goes: above the first table and its comments. */
function roomAtTop(layout: Layout): TomlLine {
  const [first] = layout.sections;
  return first ? roomAbove(first.line) : roomAtEnd(layout);
}

/** Adds one blank line above a header, and returns the line after which a new block goes. */
function roomAbove(header: TomlLine): TomlLine {
  const { previous } = commentsAbove(header)[0] ?? header;
  if (previous.kind === 'pair' || previous.kind === 'header') return addBlankAfter(previous);
  addBlankAfter(previous);
  return previous;
}

function roomAtEnd({ top }: Layout): TomlLine {
  let last = top.line.previous;
  while (last.kind === 'blank') last = last.previous;
  return top.line.next === top.line ? last : addBlankAfter(last);
}

/** The indentation for a table's first pair, copied from the previous table, relative to the header. */
function firstIndent({ sections }: Layout, section: Section): string {
  if (section.line.kind !== 'header') return '';
  const { line, pairs } = sections[sections.lastIndexOf(section) - 1] ?? section;
  const headerIndent = line.kind === 'header' ? line.indent : '';
  return section.line.indent + (pairs[0]?.indent.slice(headerIndent.length) ?? '');
}
