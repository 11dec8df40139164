import type { Comments, Style } from '../edits.ts';
import { namesOf } from '../keys.ts';
import { isTable, type KeyPath, type TomlTable, type TomlValue } from '../values.ts';
import { addItem } from './items.ts';
import type { Layout } from './layout.ts';
import { attachComments, type Pair } from './lines.ts';
import { depthOf, type Spot, spotsAt } from './locate.ts';
import { addPair, addSection } from './place.ts';
import { spell, spellTable } from './spell.ts';
import { type Container, newKey, type Syntax } from './syntax.ts';

/** The form of the nearest table or array that exists above a new key, `depth` steps along its path. */
type Holder =
  | { form: 'headers' }
  | { form: 'dotted'; last: Spot }
  | { form: 'inline'; pair: Pair; container: Container; base: number; depth: number; index: number };

export function isTableArray(value: TomlValue): value is TomlTable[] {
  return Array.isArray(value) && value.length > 0 && value.every(isTable);
}

/** Writes a value where the text has none. An array position makes room by pushing later items down. */
export function insertValue(layout: Layout, path: KeyPath, value: TomlValue, { comments, inline }: Style = {}): void {
  const host = hostOf(layout, path);
  const isItem = typeof path.at(-1) === 'number';
  const spreads = host.form !== 'inline' && (isItem || !inline);
  if (spreads && isTableArray(value)) {
    for (const [index, item] of value.entries()) insertValue(layout, [...path, index], item, index ? {} : { comments });
  } else if (spreads && isTable(value) && (isItem || host.form === 'headers' || Object.keys(value).length > 0)) {
    insertTable(layout, path, value, host, comments);
  } else {
    const neighbour = isItem && host.form === 'inline' ? host.container.items.at(-1)?.value : undefined;
    insertSyntax(layout, path, spell(value, neighbour), comments, host);
  }
}

/** Writes one entry that is spelled already. */
export function insertSyntax(
  layout: Layout,
  path: KeyPath,
  value: Syntax,
  comments?: Comments,
  host = hostOf(layout, path),
): void {
  if (host.form === 'inline') {
    const { pair, container, base, depth, index } = host;
    const nested = namesOf(path.slice(depth + 1)).reduceRight((inner, name) => spellTable([[name, inner]]), value);
    addItem(pair, container, index, { key: newKey(namesOf(path.slice(base, depth + 1))), value: nested }, comments);
  } else {
    const parent = path.slice(0, -1);
    const last = host.form === 'dotted' ? host.last : undefined;
    const section = last?.section ?? layout.sectionAt(parent) ?? addSection(layout, parent);
    const key = newKey(namesOf(path.slice(section.path.length)));
    attachComments(addPair(layout, section, key, value, last?.pair), comments);
  }
}

/** A table that holds only tables gets no header, and then its comments go to the first thing inside. */
function insertTable(layout: Layout, path: KeyPath, table: TomlTable, host: Holder, comments?: Comments): void {
  const entries = Object.entries(table);
  const blocks = entries.filter(([, value]) => isTable(value) || isTableArray(value));
  const plain = entries.filter(([, value]) => !isTable(value) && !isTableArray(value));
  const hasHeader =
    typeof path.at(-1) === 'number' || (host.form === 'headers' && (plain.length > 0 || blocks.length === 0));
  if (hasHeader) attachComments(addSection(layout, path).line, comments);
  for (const [index, [name, value]] of [...plain, ...blocks].entries()) {
    insertValue(layout, [...path, name], value, hasHeader || index ? {} : { comments });
  }
}

function hostOf(layout: Layout, path: KeyPath): Holder {
  for (let depth = path.length - 1; depth > 0; depth--) {
    const ancestor = path.slice(0, depth);
    const last = spotsAt(layout, ancestor).at(-1);
    if (last) return hostAround(last, depth, path[depth]);
    if (layout.sectionsUnder(ancestor).size > 0) break;
  }
  return { form: 'headers' };
}

function hostAround(last: Spot, depth: number, step: string | number | undefined): Holder {
  const { pair, entry } = last;
  if (depthOf(last) === depth && entry.value.kind !== 'scalar') {
    const index = typeof step === 'number' ? step : entry.value.items.length;
    return { form: 'inline', pair, container: entry.value, base: depth, depth, index };
  }
  if (!last.container) return { form: 'dotted', last };
  const { container, base } = last;
  return { form: 'inline', pair, container, base, depth, index: container.items.indexOf(last.entry) + 1 };
}
