import { formatKey, keyPart } from '../keys.ts';
import { lineEndingOf } from '../layout/layout.ts';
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

const endOfFile = (kind: 'start' | 'end') => ({ kind, name: kind, path: [], code: '', comment: '', eol: '' });

export function readBlocks(doc: TomlDocument): Block[] {
  const nameOf = tableNamer(doc);
  const blocks: Block[] = [];
  const add = (block: Omit<Block, 'above' | 'below'>): void => {
    const filler = blocks.at(-1)?.below ?? [];
    const detached = block.code ? filler.findLastIndex((line) => /^\s*$|^#:schema/.test(line)) + 1 : filler.length;
    const above = filler.splice(filler.slice(0, detached).findLastIndex((line) => !isBlank(line)) + 1);
    blocks.push({ ...block, above, below: [] });
  };
  add(endOfFile('start'));
  let table: KeyPath = [];
  for (const line of new Scanner(doc.text).readLines()) {
    const eol = line.eol || lineEndingOf(doc.text);
    if ('text' in line) blocks.at(-1)?.below.push(line.text + eol);
    else {
      const { kind, gap, comment } = line;
      if (kind === 'header') table = line.path;
      const key = kind === 'pair' ? line.key.map(({ name }) => name) : [];
      const name = `[${nameOf(table)}] ${formatKey(key)}`;
      add({ kind, name, path: [...table, ...key], code: printCode(line).trimEnd(), comment: gap + comment, eol });
    }
  }
  add(endOfFile('end'));
  return blocks;
}

export const printBlock = ({ above, code, comment, eol, below }: Block): string =>
  above.join('') + code + comment + eol + below.join('');
