import { basic, multiline, stringify } from '@ltd/j-toml';
import { escapeControls, fitsLiteral, formatName } from '../keys.ts';
import { isTable, TomlDate, type TomlTable, type TomlValue } from '../values.ts';

export interface KeyPart {
  name: string;
  text: string;
  /** The dot before this part of the key, with any spaces around it. */
  dot: string;
}

/** A value as it is written, with all its spacing and comments. */
export type ValueSyntax = { kind: 'scalar'; text: string } | Container;

/** An inline table or array. Its text is the opening bracket, `head`, the items, `tail` and the closing bracket. */
export interface Container {
  kind: 'table' | 'array';
  /** The spaces and comment after the opening bracket. Empty if an item starts on the bracket's line. */
  head: string;
  items: Item[];
  tail: string;
}

/** `key = value`. An array item has an empty key and an empty `equals`. */
export interface KeyValue {
  key: KeyPart[];
  equals: string;
  value: ValueSyntax;
}

/** An item of an inline table or array. Its text is `lead`, the entry, `gap`, the comma if any, and `trail`. */
export interface Item extends KeyValue {
  lead: string;
  gap: string;
  comma: boolean;
  /** The spaces and comment that follow the item, if it is the last item on its line. */
  trail: string;
}

export function newKey(names: readonly string[]): KeyPart[] {
  return names.map((name) => ({ name, text: formatName(name), dot: '.' }));
}

export function printKey(key: readonly KeyPart[]): string {
  return key.map((part, index) => (index ? part.dot : '') + part.text).join('');
}

export function printEntry({ key, equals, value }: KeyValue): string {
  return printKey(key) + equals + printSyntax(value);
}

export function printSyntax(value: ValueSyntax): string {
  if (value.kind === 'scalar') return value.text;
  const items = value.items.map(
    (item) => item.lead + printEntry(item) + item.gap + (item.comma ? ',' : '') + item.trail,
  );
  const inside = value.head + items.join('') + value.tail;
  return value.kind === 'table' ? `{${inside}}` : `[${inside}]`;
}

/** The comments in text that holds nothing but comments and white space. */
export function commentsIn(filler: string): string[] {
  return filler.match(/#[^\r\n]*/g) ?? [];
}

export function commentsInside(value: ValueSyntax): string[] {
  if (value.kind === 'scalar') return [];
  const ofItems = value.items.flatMap((item) => [
    ...commentsIn(item.lead),
    ...commentsInside(item.value),
    ...commentsIn(item.gap + item.trail),
  ]);
  return [...commentsIn(value.head), ...ofItems, ...commentsIn(value.tail)];
}

/** Formats a new value on one line. A string copies the quote style of `model` where it can. */
export function toSyntax(value: TomlValue, model?: ValueSyntax): ValueSyntax {
  if (!Array.isArray(value) && !isTable(value))
    return { kind: 'scalar', text: formatScalar(value, model?.kind === 'scalar' ? model.text : '') };
  const entries = Object.entries(value).map(([name, child]) => [name, toSyntax(child)] as const);
  return newContainer(Array.isArray(value) ? 'array' : 'table', entries);
}

/** An inline table or array on one line. An array ignores the names of its entries. */
export function newContainer(kind: Container['kind'], entries: (readonly [string, ValueSyntax])[]): Container {
  const padding = kind === 'table' && entries.length > 0 ? ' ' : '';
  const items = entries.map(([name, value], index): Item => {
    const entry = kind === 'table' ? { key: newKey([name]), equals: ' = ' } : { key: [], equals: '' };
    return { ...entry, value, lead: index ? ' ' : padding, gap: '', comma: index < entries.length - 1, trail: '' };
  });
  return { kind, head: '', items, tail: padding };
}

type ScalarValue = Exclude<TomlValue, TomlTable | TomlValue[]>;

/** Formats a scalar. A string copies the quote style of `model`, the text of an old or neighbouring value. */
function formatScalar(value: ScalarValue, model: string): string {
  // Write a date exactly as it was read. No Codex setting takes a date, so we never create one.
  if (value instanceof TomlDate) return value.text;
  if (typeof value !== 'string') return write(value);
  if (/^(?:"""|''')/.test(model)) return formatMultiline(value, model);
  const prefersLiteral = model.startsWith("'") || (value.includes('\\') && !model.startsWith('"'));
  return prefersLiteral && fitsLiteral(value) ? write(value) : escapeControls(write(basic(value)));
}

function formatMultiline(value: string, model: string): string {
  const isLiteral = model.startsWith("'") && !/'''|(?![\n\t])\p{Cc}/u.test(value);
  const text = isLiteral ? write(multiline(value)) : escapeControls(write(multiline.basic(value)));
  // A line break right after the opening quotes is not part of the value.
  const opensWithBreak = /^...\r?\n/.test(model) || value.startsWith('\n');
  const spelling = opensWithBreak ? text : text.replace('\n', '');
  return model.includes('\r\n') ? spelling.replaceAll('\n', '\r\n') : spelling;
}

/** Formats one value with j-toml, which writes only whole documents. It writes a `number` as a float. */
function write(value: ScalarValue | object): string {
  const document = stringify({ value } as Parameters<typeof stringify>[0], { newline: '\n' });
  return document.trim().slice('value = '.length);
}
