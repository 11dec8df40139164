import { createScanner, type Node, parseTree } from 'jsonc-parser';
import type { Edit } from '../../../toml/edits.ts';
import { formatKey } from '../../../toml/keys.ts';
import type { KeyPath, KeyStep } from '../../../toml/values.ts';
import { Failure } from '../failure.ts';

/** A JSON value with the text around it, from which the file can be put together again byte for byte. */
export interface JsonNode {
  /** The comma and the white space before the entry. */
  lead: string;
  /** The key of an object's entry. `label` is that key as written, with its colon. */
  key?: string;
  label: string;
  /** The text of the value, or only the opening bracket of a list or an object. */
  token: string;
  children: JsonNode[];
  /** The closing bracket, and the white space before it. */
  tail: string;
  /** The number and the indentation of the line on which the entry starts. */
  line: number;
  margin: string;
}

/** Parses valid JSON. Unlike `JSON.parse`, this keeps a repeated key, and the spelling of a number such as `5.0`. */
export function parseJson(text: string): JsonNode {
  let [at, line, margin] = [0, 1, ''];
  const readTo = (end: number): string => {
    const read = text.slice(at, end);
    const lines = read.split('\n');
    if (at === 0 || lines.length > 1) margin = /^[ \t]*/.exec(lines.at(-1) ?? '')?.[0] ?? '';
    [at, line] = [end, line + lines.length - 1];
    return read;
  };
  const readEntry = (entry: Node): JsonNode => {
    const [name, value = entry] = (entry.type === 'property' && entry.children) || [];
    const start = { lead: readTo(entry.offset), line, margin, key: name?.value, label: readTo(value.offset) };
    const token = readTo(value.offset + (value.children ? 1 : value.length));
    const children = value.children?.map(readEntry) ?? [];
    return { ...start, token, children, tail: readTo(value.offset + value.length) };
  };
  return readEntry(parseTree(text) as Node);
}

export const textOf = ({ token, children, tail }: JsonNode): string =>
  token + children.map((child) => child.lead + child.label + textOf(child)).join('') + tail;

/** The entries of an object that have this key, or the item of a list at this position. */
export const childrenAt = ({ children }: JsonNode, step: KeyStep): JsonNode[] =>
  children.filter(({ key }, index) => (key ?? index) === step);

/** Edits valid JSON in place. Untouched parts keep their text, and new ones follow the file's layout. */
export class JsonEditor {
  readonly root: JsonNode;
  /** How many values have been replaced or removed. */
  edits = 0;
  private readonly eol: string;
  /** One level of indentation. Empty for JSON on one line, and two spaces for an empty object. */
  private readonly indent: string;

  constructor(private readonly original: string) {
    this.root = parseJson(original);
    this.eol = /\r?\n/.exec(original)?.[0] ?? '\n';
    this.indent = /^[ \t]+/m.exec(original)?.[0] ?? (this.root.children.length > 0 ? '' : '  ');
  }

  get text(): string {
    return this.root.lead + textOf(this.root) + this.original.slice(this.original.trimEnd().length);
  }

  /** The values at `path`. There can be several, since JSON text can repeat a key. */
  valuesAt(path: KeyPath): JsonNode[] {
    return path.reduce((nodes, step) => nodes.flatMap((node) => childrenAt(node, step)), [this.root]);
  }

  replace(node: JsonNode, data: unknown): void {
    const { token, children, tail } = parseJson(node.margin + this.spelt(data, node.margin));
    Object.assign(node, { token, children, tail });
    this.edits++;
  }

  rename(node: JsonNode, key: string): void {
    node.label = node.label.replace(/^".*"/s, () => JSON.stringify(key));
    node.key = key;
  }

  remove(parent: JsonNode, node: JsonNode): void {
    const [first, second] = parent.children;
    if (node === first && second) second.lead = node.lead;
    if (!second) parent.tail = parent.tail.trim();
    parent.children = parent.children.filter((child) => child !== node);
    this.edits++;
  }

  /** Appends a re-indented copy of `entry`. Re-indenting cannot alter a string, since JSON strings never span lines. */
  copy(entry: JsonNode, into: JsonNode): void {
    const text = entry.label + textOf(entry);
    this.append(into, (margin = into.margin) => text.replaceAll(`\n${entry.margin}`, `\n${margin}`));
  }

  /** Sets the value at `path`, and makes the objects and lists that lead to it. A new item goes to the end of its list. */
  set(path: KeyPath, data: unknown): void {
    const [parentPath, step] = [path.slice(0, -1), path.at(-1) ?? ''];
    const [old, parent] = [this.valuesAt(path).at(-1), this.valuesAt(parentPath).at(-1)];
    const isItem = typeof step === 'number';
    if (old) this.replace(old, data);
    else if (!parent || parent.token === 'null') this.set(parentPath, isItem ? [data] : { [step]: data });
    else if (parent.token === (isItem ? '[' : '{'))
      this.append(parent, (margin) => (isItem ? '' : `${JSON.stringify(step)}: `) + this.spelt(data, margin));
    else
      throw new Failure(
        `${formatKey(parentPath)} in the JSON file is not ${isItem ? 'a list' : 'an object'}, so nothing can be added to it.`,
        'Run `codex-setup doctor`, which shows the line.',
      );
  }

  /** Adds an entry to `into`. `entryAt` formats the entry for an indentation, which is undefined in one-line JSON. */
  private append(into: JsonNode, entryAt: (margin?: string) => string): void {
    const last = into.children.at(-1);
    const isOneLine = !this.indent || (last && !(last.lead + textOf(last) + into.tail).includes('\n'));
    const margin = isOneLine ? undefined : (last?.margin ?? into.margin + this.indent);
    const gap = isOneLine ? '' : this.eol + margin;
    if (!last) into.tail = (gap && this.eol + into.margin) + into.tail.trim();
    const { children } = parseJson(into.margin + into.token + gap + entryAt(margin) + into.tail);
    into.children.push(...children.map((entry) => ({ ...entry, lead: last ? `,${gap}` : gap })));
  }

  /** Formats data as JSON indented by `margin`, or on one line if `margin` is undefined. */
  private spelt(data: unknown, margin?: string): string {
    const indent = margin === undefined ? '' : this.indent;
    const json = JSON.stringify(data, (_, item) => (typeof item === 'bigint' ? Number(item) : item), indent);
    return json.replaceAll('\n', this.eol + margin);
  }
}

/** Applies `set`, `append` and `remove` edits to JSON text. */
export function editJson(text: string, edits: readonly Edit[]): string {
  const json = new JsonEditor(text.trim() ? text : '{}\n');
  for (const edit of edits) {
    if (edit.op === 'set') json.set(edit.path, edit.value);
    if (edit.op === 'append') json.set([...edit.path, -1], edit.value);
    if (edit.op !== 'remove') continue;
    for (const parent of json.valuesAt(edit.path.slice(0, -1)))
      for (const node of childrenAt(parent, edit.path.at(-1) ?? '')) json.remove(parent, node);
  }
  return json.text;
}

/** Removes what editors allow and JSON does not: a byte order mark, comments, and trailing commas. */
export function strictJson(loose: string): { text: string; hadComments: boolean } {
  const source = loose.replace(/^\uFEFF/, '');
  const scanner = createScanner(source);
  const kept: string[] = [];
  let hadComments = false;
  let lastCode = 0;
  for (let start = 0; start < source.length; start = scanner.getPosition()) {
    scanner.scan();
    const token = source.slice(start, scanner.getPosition());
    if (/^\/[/*]/.test(token)) {
      hadComments = true;
      // Also remove the spaces before a comment, and its line if nothing else is on it.
      while (/^[ \t]+$/.test(kept.at(-1) ?? '')) kept.pop();
      if (token.startsWith('//') && kept.at(-1)?.endsWith('\n')) kept.pop();
      continue;
    }
    if (/^[\]}]$/.test(token) && kept[lastCode] === ',') kept[lastCode] = '';
    if (token.trim()) lastCode = kept.length;
    kept.push(token);
  }
  return { text: kept.join(''), hadComments };
}
