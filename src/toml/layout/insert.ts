import type { Comments, KeyStyle } from '../edits.ts';
import { namesOf } from '../keys.ts';
import { isTable, type KeyPath, type TomlTable, type TomlValue } from '../values.ts';
import { addItem, plainEquals } from './items.ts';
import { depthOf, type Layout, type Location, locationsAt } from './layout.ts';
import type { Header, Pair, Section, TomlLine } from './lines.ts';
import { addAfter, addBlankAfter, attachComments, commentsAbove, endOf, findLine } from './lines.ts';
import { type Container, type KeyPart, newContainer, newKey, toSyntax, type ValueSyntax } from './syntax.ts';

/** How the nearest existing table or array above a new key is written: with headers, dotted keys or inline. */
type Holder =
  | { form: 'headers' }
  | { form: 'dotted'; last: Location }
  | { form: 'inline'; pair: Pair; container: Container; base: number; depth: number; index: number };

export function isTableArray(value: TomlValue): value is TomlTable[] {
  return Array.isArray(value) && value.length > 0 && value.every(isTable);
}

/** Writes a value at a path that is not in the text yet. In an array, later items move down by one. */
export function insertValue(layout: Layout, path: KeyPath, value: TomlValue, style: KeyStyle = {}): void {
  const { comments, inline } = style;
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
    const below = namesOf(path.slice(depth + 1));
    const nested = below.reduceRight((inner, name) => newContainer('table', [[name, inner]]), value);
    addItem(pair, container, index, { key: newKey(namesOf(path.slice(base, depth + 1))), value: nested }, comments);
  } else {
    const parent = path.slice(0, -1);
    const last = holder.form === 'dotted' ? holder.last : undefined;
    const section = last?.section ?? layout.sectionAt(parent) ?? addHeader(layout, parent);
    const key = newKey(namesOf(path.slice(section.path.length)));
    attachComments(addPair(section, key, value, last?.pair), comments);
  }
}

/** Inserts a table. If it holds only tables it gets no header, and its comments go to its first entry. */
function insertTable(layout: Layout, path: KeyPath, table: TomlTable, holder: Holder, comments?: Comments): void {
  const entries = Object.entries(table);
  const blocks = entries.filter(([, value]) => isTable(value) || isTableArray(value));
  const plain = entries.filter(([, value]) => !isTable(value) && !isTableArray(value));
  const hasHeader =
    typeof path.at(-1) === 'number' || (holder.form === 'headers' && (plain.length > 0 || blocks.length === 0));
  if (hasHeader) attachComments(addHeader(layout, path), comments);
  for (const [index, [name, value]] of [...plain, ...blocks].entries()) {
    insertValue(layout, [...path, name], value, hasHeader || index ? {} : { comments });
  }
}

function holderOf(layout: Layout, path: KeyPath): Holder {
  for (let depth = path.length - 1; depth > 0; depth--) {
    const ancestor = path.slice(0, depth);
    const last = locationsAt(layout, ancestor).at(-1);
    if (!last && layout.headersUnder(ancestor).size > 0) break;
    if (!last) continue;
    const { pair, entry, container, base } = last;
    const step = path[depth];
    if (depthOf(last) === depth && entry.value.kind !== 'scalar') {
      const index = typeof step === 'number' ? step : entry.value.items.length;
      return { form: 'inline', pair, container: entry.value, base: depth, depth, index };
    }
    if (!container) return { form: 'dotted', last };
    return { form: 'inline', pair, container, base, depth, index: container.items.indexOf(entry) + 1 };
  }
  return { form: 'headers' };
}

/** Adds a `key = value` line below `model`, copying its indentation and spacing. */
function addPair(section: Section, key: KeyPart[], value: ValueSyntax, model = section.pairs.at(-1)): Pair {
  const previous = model ?? (section.kind === 'edge' ? roomAtTop(section) : section);
  const [indent, equals] = [model?.indent ?? '', plainEquals(model)];
  const pair = addAfter<Pair>(previous, { kind: 'pair', indent, key, equals, value, gap: '', comment: '' });
  section.pairs.splice(model ? section.pairs.lastIndexOf(model) + 1 : 0, 0, pair);
  return pair;
}

/** Adds a header for `path` next to the most closely related tables. For an array item it is a `[[header]]`. */
function addHeader(layout: Layout, path: KeyPath): Header {
  const step = path.at(-1);
  const [open, close] = typeof step === 'number' ? ['[[', ']]'] : ['[', ']'];
  const code = { indent: '', open, key: newKey(namesOf(path)), close, gap: '', comment: '' };
  const header = addAfter<Header>(roomForHeader(layout, path), { kind: 'header', ...code, path, pairs: [] });
  if (typeof step === 'number' && layout.sectionAt(path)) layout.shiftItems(path.slice(0, -1), step, 1);
  layout.index(header, 'add');
  return header;
}

/** Returns the line after which a new header goes: next to tables with the same parent, or at the end of the file. */
function roomForHeader(layout: Layout, path: KeyPath): TomlLine {
  for (let depth = path.length; depth > 0; depth--) {
    const relatives = layout.headersUnder(path.slice(0, depth));
    if (relatives.size === 0) continue;
    const isRelative = (line: TomlLine): boolean => line.kind === 'header' && relatives.has(line);
    // A new `[a]` goes above an existing `[a.b]`. A new array item goes above the item that is now at its index.
    if (depth === path.length) return roomAbove(findLine(layout.top, 'next', isRelative));
    const last = findLine(layout.top, 'previous', isRelative);
    if (last.kind === 'header') return addBlankAfter(endOf(last));
  }
  return roomAtEnd(layout.top);
}

/** A file's first top-level key goes above the first table and its comments. Returns the line to insert it after. */
function roomAtTop(top: Section): TomlLine {
  const first = findLine(top, 'next', ({ kind }) => kind === 'header');
  return first === top ? roomAtEnd(top) : roomAbove(first);
}

/** Adds one blank line above a header, and returns the line after which a new block goes. */
function roomAbove(header: TomlLine): TomlLine {
  const { previous } = commentsAbove(header)[0] ?? header;
  const blank = addBlankAfter(previous);
  return previous.kind === 'pair' || previous.kind === 'header' ? blank : previous;
}

function roomAtEnd(top: Section): TomlLine {
  return top.next === top ? top : addBlankAfter(findLine(top, 'previous', ({ kind }) => kind !== 'blank'));
}
