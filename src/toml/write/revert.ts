import { editsBetween } from '../edits.ts';
import { EditError } from '../errors.ts';
import { formatKey, keyPart } from '../keys.ts';
import { lineEndingOf, withEndsOf } from '../layout/layout.ts';
import { printCode } from '../layout/lines.ts';
import type { TomlDocument } from '../parse.ts';
import { allComments, Scanner } from '../scan.ts';
import { type KeyPath, type KeyStep, sameValue, startsWith, type TomlTable, valueAt } from '../values.ts';
import { editToml, expectData, parseEdited } from './editor.ts';
import { formatValue } from './format.ts';

/** A header or `key = value`, with the comments and blank lines around it. The file's start and end are blocks too. */
interface Block {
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

/** Returns a function that gives each table an id. An array item's id is its contents, since its index can change. */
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

const isBlank = (line: string): boolean => line.trim() === '';

const endOfFile = (kind: 'start' | 'end') => ({ kind, name: kind, path: [], code: '', comment: '', eol: '' });

function readBlocks(doc: TomlDocument): Block[] {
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

const printBlock = ({ above, code, comment, eol, below }: Block): string =>
  above.join('') + code + comment + eol + below.join('');

/** Three versions of a document: before a change, after it, and as it is now. */
type Versions<Version> = Record<'before' | 'after' | 'current', Version>;

type Blocks = Map<string, Block>;

const byName = (doc: TomlDocument): Blocks => new Map(readBlocks(doc).map((block) => [block.name, block]));

/** Counts comments by their text. */
class Tally {
  private readonly counts = new Map<string, number>();

  add(comment: string, count = 1): void {
    this.counts.set(comment.trim(), (this.counts.get(comment.trim()) ?? 0) + count);
  }

  /** Subtracts one from the comment's count. Returns false if the count was already zero. */
  take(comment: string): boolean {
    const isLeft = (this.counts.get(comment.trim()) ?? 0) > 0;
    if (isLeft) this.add(comment, -1);
    return isLeft;
  }
}

/** Removes the keys and empty headers that the change added, and puts back those that it deleted. */
function revertStatements({ before, after, current }: Versions<Blocks>): Block[] {
  const isAdded = ({ name }: Block): boolean => after.has(name) && !before.has(name);
  const kept = [...current.values()]
    .filter((block) => !(isAdded(block) && block.kind === 'pair'))
    .filter((block, index, all) => !isAdded(block) || all[index + 1]?.kind === 'pair');
  const headers = new Set(kept.flatMap(({ kind, path }) => (kind === 'header' ? formatKey(path) : [])));

  // Blocks are sorted by `table`, then by `row`. A restored block gets a fractional position, such as 3.2, so that it
  // sorts just after the block that it originally followed.
  const places = new Map<string, { block: Block; table: number; row: number }>();
  let table = 0;
  for (const [row, block] of kept.entries()) {
    if (block.kind !== 'pair') table = row;
    places.set(block.name, { block, table, row });
  }
  let last = places.get('start');
  let tableDepth = 0;
  for (const [index, old] of [...before.values()].entries()) {
    const { kind, name, path } = old;
    const behind = (position: number): number => Math.floor(position) + index / before.size;
    const hasHeader = (_: KeyStep, depth: number): boolean =>
      depth >= tableDepth && headers.has(formatKey(path.slice(0, depth + 1)));
    if (kind !== 'pair') tableDepth = path.length;
    const block = { ...old, above: [], below: [] };
    if (!after.has(name) && !places.has(name)) {
      if (kind === 'header') places.set(name, { block, table: behind(table), row: 0 });
      // A pair cannot be restored if its header is gone, or if it defines a table that now has its own header.
      else if (last && !path.some(hasHeader)) places.set(name, { block, table, row: behind(last.row) });
    }
    last = places.get(name) ?? (kind === 'pair' ? last : undefined);
    table = last?.table ?? table;
  }
  return [...places.values()].sort((a, b) => a.table - b.table || a.row - b.row).map(({ block }) => block);
}

/** Restores the old comments and blank lines around each block, wherever the change altered them. */
function revertFiller({ before, after, current }: Versions<Blocks>, blocks: readonly Block[]): void {
  const touchedSides = (name: string) =>
    (['above', 'below'] as const).filter((side) => !sameValue(before.get(name)?.[side], after.get(name)?.[side]));
  /** Comments that were beside a block after the change, but have since been deleted or moved to another block. */
  const strays = new Tally();
  for (const [name, saved] of after) {
    for (const side of touchedSides(name)) {
      const lines = current.get(name)?.[side] ?? [];
      for (const line of saved[side].filter((one) => before.has(name) || !isBlank(one))) {
        if (lines.includes(line)) lines.splice(lines.indexOf(line), 1);
        else if (!isBlank(line)) strays.add(line);
      }
    }
  }
  const stays = (line: string): boolean => !strays.take(line);
  for (const block of current.values()) {
    block.above = block.above.filter(stays);
    block.below = block.below.filter(stays);
    block.below.splice(block.below.findLastIndex((line) => !isBlank(line)) + 1);
  }
  for (const block of blocks) {
    for (const side of touchedSides(block.name)) {
      const old = before.get(block.name)?.[side].filter(stays) ?? [];
      if (old.length > 0) block[side] = [...old, ...block[side].filter((line) => side === 'below' || !isBlank(line))];
    }
  }
}

/** Returns an id for the gap above each block: the names of the two blocks, and whether a blank line is between. */
const seamsOf = (blocks: readonly Block[]): string[] =>
  blocks.map(({ name, above }, index) => `${blocks[index - 1]?.name}\n${above.some(isBlank)}\n${name}`);

/** Fixes the gaps between newly adjacent blocks: one blank line above a header, and none at the top of the file. */
function tidySeams(blocks: readonly Block[], known: ReadonlySet<string>): void {
  const seams = seamsOf(blocks);
  for (const [index, block] of blocks.entries()) {
    const previous = blocks[index - 1];
    if (!previous || known.has(seams[index] ?? '')) continue;
    if (printBlock(previous) === '') block.above = block.above.filter((line) => !isBlank(line));
    else if (block.kind === 'header' && previous.code && !block.above.some(isBlank)) block.above.unshift(block.eol);
  }
}

// Undoes the change in the `current` text. If the user has since rewritten a table, this may throw, or may return data
// that differs from `wanted`.
function revertText(docs: Versions<TomlDocument>, wanted: TomlTable, withStatements: boolean): TomlDocument {
  const versions = { before: byName(docs.before), after: byName(docs.after), current: byName(docs.current) };
  const seams = new Set([versions.before, versions.current].flatMap((blocks) => seamsOf([...blocks.values()])));
  for (const [name, block] of versions.current) {
    const [old, saved] = [versions.before.get(name), versions.after.get(name)];
    if (!old) continue;
    const isWanted = old.kind === 'header' || sameValue(valueAt(docs.before.data, old.path), valueAt(wanted, old.path));
    if (saved && old.code !== saved.code && isWanted) block.code = old.code;
    if (old.comment !== saved?.comment && block.comment.trim() === (saved?.comment.trim() ?? ''))
      block.comment = old.comment;
  }
  const blocks = withStatements ? revertStatements(versions) : [...versions.current.values()];
  revertFiller(versions, blocks);
  tidySeams(blocks, seams);
  return parseEdited(withEndsOf(docs.current.text, blocks.map(printBlock).join('')));
}

/**
 * Returns the text of `result` with its missing comments put back. These are comments that the undone change removed,
 * or that the user added later. Each goes above its original key, or above the next key that still exists.
 */
function withLostComments(result: TomlDocument, { before, after, current }: Versions<TomlDocument>): string {
  const lost = new Tally();
  for (const { text } of [before, current]) for (const comment of allComments(text)) lost.add(comment);
  for (const { text } of [after, result]) for (const comment of allComments(text)) lost.add(comment, -1);
  const blocks = readBlocks(result);
  const heirOf = ({ code, path }: Block): Block | undefined =>
    blocks.find((one) => code && (startsWith(one.path, path) || (one.kind === 'pair' && startsWith(path, one.path))));
  for (const source of [before, current].map(readBlocks)) {
    for (const [index, block] of source.entries()) {
      for (const comment of allComments(printBlock(block)).filter((one) => lost.take(one))) {
        const survivor = source.slice(index).find(heirOf);
        (survivor ? heirOf(survivor) : blocks.at(-1))?.above.push(comment + lineEndingOf(result.text));
      }
    }
  }
  return withEndsOf(result.text, blocks.map(printBlock).join(''));
}

/**
 * Reverses the change from `before` to `after` in the current text. The result's data is exactly `wanted`. Where
 * possible, old lines are restored as they were written. `editToml` makes the remaining edits. No comment is lost.
 */
export function revertToml(docs: Versions<TomlDocument>, wanted: TomlTable): string {
  let closest: TomlDocument;
  try {
    closest = revertText(docs, wanted, true);
  } catch (error) {
    if (!(error instanceof EditError)) throw error;
    // The old lines make the text invalid, as when a `[table]` has since become inline. Retry without restoring them.
    closest = revertText(docs, wanted, false);
  }
  const edited = editToml(closest, editsBetween(closest.data, wanted));
  return expectData(parseEdited(withLostComments(edited, docs)), wanted).text;
}
