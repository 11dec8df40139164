import { formatKey, keyPart } from '../keys.ts';
import { printCode } from '../layout/lines.ts';
import type { TomlDocument } from '../parse.ts';
import { Scanner } from '../scan.ts';
import { type KeyPath, valueAt } from '../values.ts';
import { formatValue } from '../write/format.ts';

/** A header or a `key = value`, with the comments and blank lines around it. Each end of the file is a block too. */
export interface Block {
  kind: 'header' | 'pair' | 'start' | 'end';
  /** Identifies the block in every version of the document. */
  name: string;
  path: KeyPath;
  /** The comments directly above the statement, and the blank lines above those. */
  above: string[];
  code: string;
  /** The trailing comment, with the spaces before it. */
  comment: string;
  eol: string;
  /** The other comments and blank lines up to the next block. */
  below: string[];
}

/** Returns a function that names tables. An item of an array is named by its contents, since its position can shift. */
function tableNamer({ data }: TomlDocument): (path: KeyPath) => string {
  const labels = new Map<string, string>();
  const counts = new Map<string, number>();
  return (path) => {
    const list = keyPart(path);
    if (list.length === path.length) return formatKey(path);
    const item = path.slice(0, list.length + 1);
    if (!labels.has(formatKey(item))) {
      const content = `${formatKey(list)} ${formatValue(valueAt(data, item) ?? [])}`;
      counts.set(content, (counts.get(content) ?? 0) + 1);
      labels.set(formatKey(item), `${content} ${counts.get(content)}`);
    }
    return `${labels.get(formatKey(item))} ${formatKey(path.slice(item.length))}`;
  };
}

export const isBlank = (line: string): boolean => line.trim() === '';

export function readBlocks(doc: TomlDocument): Block[] {
  const nameOf = tableNamer(doc);
  const blocks: Block[] = [];
  const add = (
    kind: Block['kind'],
    name: string = kind,
    path: KeyPath = [],
    code = '',
    comment = '',
    eol = '',
  ): void => {
    const filler = blocks.at(-1)?.below ?? [];
    const detached = kind === 'end' ? filler.length : filler.findLastIndex((line) => /^\s*$|^#:schema/.test(line)) + 1;
    const above = filler.splice(filler.slice(0, detached).findLastIndex((line) => !isBlank(line)) + 1);
    blocks.push({ kind, name, path, above, code, comment, eol, below: [] });
  };
  add('start');
  const scanner = new Scanner(doc.text);
  const usualEol = /\r?\n/.exec(doc.text)?.[0] ?? '\n';
  for (let next = scanner.next(); next; next = scanner.next()) {
    const { content, path } = next;
    const eol = next.eol || usualEol;
    if ('text' in content) blocks.at(-1)?.below.push(content.text + eol);
    else {
      const key = content.kind === 'pair' ? content.key.map(({ name }) => name) : [];
      const name = `[${nameOf(path)}] ${formatKey(key)}`;
      add(content.kind, name, [...path, ...key], printCode(content).trimEnd(), content.gap + content.comment, eol);
    }
  }
  add('end');
  return blocks;
}

export const printBlock = ({ above, code, comment, eol, below }: Block): string =>
  above.join('') + code + comment + eol + below.join('');

/** Joins the blocks. As in `model`, the text may start with a byte order mark, or lack its last line break. */
export function printBlocks(blocks: readonly Block[], model: string): string {
  const text = (model.startsWith('\uFEFF') ? '\uFEFF' : '') + blocks.map(printBlock).join('');
  return /[^\n\uFEFF]$/.test(model) ? text.replace(/\r?\n$/, '') : text;
}
