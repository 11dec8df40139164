import { namesOf } from '../keys.ts';
import type { KeyPath } from '../values.ts';
import { plainEquals } from './items.ts';
import type { Layout } from './layout.ts';
import {
  addAfter,
  addBlankAfter,
  blockAbove,
  endOf,
  type Header,
  type Pair,
  type Section,
  type TomlLine,
} from './lines.ts';
import { type KeyPart, newKey, type Syntax } from './syntax.ts';

/** Adds a pair below `model`, and in its style. */
export function addPair(
  layout: Layout,
  section: Section,
  key: KeyPart[],
  value: Syntax,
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

/** Adds the header for `path` next to its closest relatives. An array position makes it a `[[header]]`. */
export function addSection(layout: Layout, path: KeyPath): Section & { line: Header } {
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
  // Either the table's own sub-tables, or the array item that the new one pushes down.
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

/** The first top-level key goes above the first table and its comment block. */
function roomAtTop(layout: Layout): TomlLine {
  const [first] = layout.sections;
  return first ? roomAbove(first.line) : roomAtEnd(layout);
}

/** Each new block brings exactly one blank line, which lets its removal restore the text. */
function roomAbove(header: TomlLine): TomlLine {
  const { previous } = blockAbove(header)[0] ?? header;
  if (previous.kind === 'pair' || previous.kind === 'header') return addBlankAfter(previous);
  addBlankAfter(previous);
  return previous;
}

function roomAtEnd({ top }: Layout): TomlLine {
  let last = top.line.previous;
  while (last.kind === 'blank') last = last.previous;
  return top.line.next === top.line ? last : addBlankAfter(last);
}

/** The first pair of a table is indented as far from its header as those of the table before it. */
function firstIndent({ sections }: Layout, section: Section): string {
  if (section.line.kind !== 'header') return '';
  const { line, pairs } = sections[sections.lastIndexOf(section) - 1] ?? section;
  const headerIndent = line.kind === 'header' ? line.indent : '';
  return section.line.indent + (pairs[0]?.indent.slice(headerIndent.length) ?? '');
}
