import { createScanner, type Node, parseTree } from 'jsonc-parser';
import type { KeyPath } from '../../toml/values.ts';

const endOf = ({ offset, length }: Node): number => offset + length;

/** A value's key and colon go with it. */
const entryOf = (value: Node): Node => (value.parent?.type === 'property' ? value.parent : value);

function repeatsKey({ type, children = [] }: Node): boolean {
  const names = type === 'object' ? children.map((entry) => entry.children?.[0]?.value) : [];
  return new Set(names).size < names.length || children.some(repeatsKey);
}

/**
 * Edits valid JSON as text, so that what they do not touch keeps its spelling, and a repeated key can be reached.
 * Each edit is given values of this text, and returns a new text.
 */
export class JsonText {
  readonly root: Node;
  private readonly eol: string;
  /** Empty for JSON on one line. */
  private readonly indent: string;

  constructor(readonly text: string) {
    this.root = parseTree(text) as Node;
    this.eol = /\r?\n/.exec(text)?.[0] ?? '\n';
    this.indent = /^[ \t]+/m.exec(text)?.[0] ?? '';
  }

  /** More than one where a key is repeated. */
  valuesAt(path: KeyPath): Node[] {
    const inside = ({ type, children = [] }: Node, step: string | number): Node[] =>
      children.flatMap((child, index) => {
        const [name, value] = type === 'array' ? [{ value: index }, child] : (child.children ?? []);
        return name?.value === step && value ? value : [];
      });
    return path.reduce<Node[]>((nodes, step) => nodes.flatMap((node) => inside(node, step)), [this.root]);
  }

  textOf(node: Node): string {
    return this.text.slice(node.offset, endOf(node));
  }

  replace(value: Node, data: unknown): string {
    const json = JSON.stringify(data, (_, item) => (typeof item === 'bigint' ? Number(item) : item), this.indent);
    return this.spliced(value.offset, endOf(value), json.replaceAll('\n', this.eol + this.marginOf(value)));
  }

  /** Replaces a value with data that was made from it. Undefined if it repeats a key, of which data has only the last. */
  reshape(value: Node, data: unknown): string | undefined {
    return repeatsKey(value) ? undefined : this.replace(value, data);
  }

  rename(value: Node, key: string): string {
    const [name = value] = entryOf(value).children ?? [];
    return this.replace(name, key);
  }

  remove(value: Node): string {
    return this.spliced(...this.extentOf(entryOf(value)), '');
  }

  /** Puts a key and its value into an object of their own, under `key`. */
  nest(value: Node, key: string): string {
    const entry = entryOf(value);
    const [margin, eol] = this.indent ? [this.marginOf(entry), this.eol] : ['', ''];
    const inner = eol + margin + this.indent + this.movedTo(entry, margin + this.indent);
    return this.spliced(entry.offset, endOf(entry), `${JSON.stringify(key)}: {${inner}${eol}${margin}}`);
  }

  /** Moves a key and its value to the end of `object`. */
  move(value: Node, object: Node): string {
    return this.transfer(value, [entryOf(value)], object);
  }

  /** Adds all that is in a list or an object to the end of another, and removes the first. */
  merge(value: Node, into: Node): string {
    return this.transfer(value, value.children ?? [], into);
  }

  private transfer(value: Node, entries: Node[], into: Node): string {
    const last = into.children?.at(-1);
    const at = last ? endOf(last) : into.offset + 1;
    const margin = this.marginOf(into) + this.indent;
    const gap = this.indent && this.eol + margin;
    const added = entries.map((entry, index) => `${last || index > 0 ? ',' : ''}${gap}${this.movedTo(entry, margin)}`);
    const [start, end] = this.extentOf(entryOf(value));
    const { text } = this;
    return at <= start
      ? text.slice(0, at) + added.join('') + text.slice(at, start) + text.slice(end)
      : text.slice(0, start) + text.slice(end, at) + added.join('') + text.slice(at);
  }

  /** With one of the commas beside it. */
  private extentOf(entry: Node): [start: number, end: number] {
    const siblings = entry.parent?.children ?? [];
    const [previous, next] = [-1, 1].map((step) => siblings[siblings.indexOf(entry) + step]);
    return previous ? [endOf(previous), endOf(entry)] : [entry.offset, next?.offset ?? endOf(entry)];
  }

  private marginOf({ offset }: Node): string {
    return /^[ \t]*/.exec(this.text.slice(this.text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? '';
  }

  /** A JSON string holds no line break, so any line can be indented anew. */
  private movedTo(entry: Node, margin: string): string {
    return this.textOf(entry).replaceAll(`\n${this.marginOf(entry)}`, `\n${margin}`);
  }

  private spliced(start: number, end: number, text: string): string {
    return this.text.slice(0, start) + text + this.text.slice(end);
  }
}

/** The text without what editors allow and JSON does not: a byte order mark, comments, and a comma before a bracket. */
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
      // The spaces before it go too, and its line if it has one to itself.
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
