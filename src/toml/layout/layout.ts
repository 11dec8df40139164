import type { Comments } from '../edits.ts';
import { Scanner } from '../scan.ts';
import type { KeyPath, KeyStep } from '../values.ts';
import type { Header, Pair, Section, Statement, TomlLine } from './lines.ts';
import { addAfter, commentsAbove, newEdge, printLine } from './lines.ts';
import { type Container, commentsIn, type Item } from './syntax.ts';

interface Branch {
  own?: Section;
  /** The headers at this path and below it. They are in file order until an edit adds or renames a header. */
  headers: Set<Header>;
  children: Map<KeyStep, Branch>;
}

const newBranch = (): Branch => ({ headers: new Set(), children: new Map() });

/** A TOML document as a list of editable lines. Printing it keeps every byte that no edit touched. */
export class Layout {
  readonly top: Section;
  private readonly trunk = newBranch();

  /** `text` must be valid TOML. */
  constructor(private readonly text = '') {
    this.top = newEdge(lineEndingOf(text));
    this.trunk.own = this.top;
    let section = this.top;
    for (const content of new Scanner(text).readLines()) {
      const line = addAfter<TomlLine>(this.top.previous, content);
      if (line.kind === 'pair') section.pairs.push(line);
      if (line.kind !== 'header') continue;
      section = line;
      this.index(line, 'add');
    }
  }

  sectionAt(path: KeyPath): Section | undefined {
    return this.branchAt(path)?.own;
  }

  headersUnder(path: KeyPath): ReadonlySet<Header> {
    return this.branchAt(path)?.headers ?? new Set();
  }

  /** Adds a header to the lookup tree, or deletes it. A header is listed under its path and every parent path. */
  index(header: Header, action: 'add' | 'delete'): void {
    let branch = this.trunk;
    for (const step of header.path) {
      const child = branch.children.get(step) ?? newBranch();
      branch.children.set(step, child);
      child.headers[action](header);
      branch = child;
    }
    branch.own = action === 'add' ? header : undefined;
  }

  changePaths(headers: readonly Header[], newPath: (path: KeyPath) => KeyPath): void {
    for (const header of headers) this.index(header, 'delete');
    for (const header of headers) {
      header.path = newPath(header.path);
      this.index(header, 'add');
    }
  }

  /** Renumbers the headers of an array of tables from position `start` on, after one is added or removed. */
  shiftItems(array: KeyPath, start: number, change: number): void {
    const position = (path: KeyPath): number => Number(path[array.length]);
    const later = [...this.headersUnder(array)].filter((header) => position(header.path) >= start);
    this.changePaths(later, (path) => path.with(array.length, position(path) + change));
  }

  print(): string {
    const parts: string[] = [];
    for (let line = this.top.next; line.kind !== 'edge'; line = line.next) parts.push(printLine(line), line.eol);
    return withEndsOf(this.text, parts.join(''));
  }

  private branchAt(path: KeyPath): Branch | undefined {
    return path.reduce<Branch | undefined>((branch, step) => branch?.children.get(step), this.trunk);
  }
}

export const lineEndingOf = (text: string): string => /\r?\n/.exec(text)?.[0] ?? '\n';

/** Makes `lines` match the text `model` in whether it starts with a byte order mark and ends with a line break. */
export function withEndsOf(model: string, lines: string): string {
  const bom = model.startsWith('\uFEFF') ? '\uFEFF' : '';
  return bom + (model === bom || model.endsWith('\n') ? lines : lines.replace(/\r?\n$/, ''));
}

/** Where a value is written: a `key = value` line, or an item inside an inline table or array on such a line. */
export type Location = {
  section: Section;
  pair: Pair;
  /** How many steps of the full path come before the entry's own key: 2 for `c = 1` under `[a.b]`. */
  base: number;
} & ({ entry: Pair; container?: undefined } | { entry: Item; container: Container });

/** Where the value at `path` is written: one entry, or several if it is a table made of dotted keys. */
export function locationsAt(layout: Layout, path: KeyPath): Location[] {
  return path.flatMap((_, base) => {
    const section = layout.sectionAt(path.slice(0, base));
    const pairs = section?.pairs.filter((pair) => agrees(pair, path, base)) ?? [];
    return section ? pairs.flatMap((pair) => descend({ section, pair, base, entry: pair }, path)) : [];
  });
}

/** The single entry that holds the whole value at `path`, if there is one. */
export function exactLocation(layout: Layout, path: KeyPath): Location | undefined {
  return locationsAt(layout, path).find((location) => depthOf(location) === path.length);
}

/** The length of the key path of the value at a location. An array item counts as one step. */
export function depthOf({ base, entry }: Location): number {
  return base + Math.max(1, entry.key.length);
}

/** The header or entry that comments about `path` attach to. For an array of tables, its first header. */
export function ownerOf(layout: Layout, path: KeyPath): Statement | Item | undefined {
  const section = layout.sectionAt(path) ?? layout.sectionAt([...path, 0]);
  return section?.kind === 'header' ? section : exactLocation(layout, path)?.entry;
}

export function commentsAround(owner: Statement | Item): Comments {
  const isItem = 'lead' in owner;
  const above = isItem ? commentsIn(owner.lead) : commentsAbove(owner).map((line) => line.text.trimStart());
  const after = commentsIn(isItem ? owner.gap + owner.trail : owner.comment);
  const trailing = after.pop();
  return { above: [...above, ...after], ...(trailing && { trailing }) };
}

export function listComments({ above, trailing }: Comments): string[] {
  return trailing ? [...above, trailing] : above;
}

function descend(location: Location, path: KeyPath): Location[] {
  const base = depthOf(location);
  if (base >= path.length) return [location];
  const container = location.entry.value;
  if (container.kind === 'scalar') return [];
  return itemsOnPath(container, path, base).flatMap((entry) => descend({ ...location, base, container, entry }, path));
}

function itemsOnPath({ kind, items }: Container, path: KeyPath, base: number): Item[] {
  const step = path[base];
  if (kind === 'table') return items.filter((item) => agrees(item, path, base));
  return typeof step === 'number' ? items.slice(step, step + 1) : [];
}

/** Whether an entry's key and `path.slice(base)` are equal, or one is a prefix of the other. */
function agrees({ key }: Pair | Item, path: KeyPath, base: number): boolean {
  return key[0]?.name === path[base] && key.every(({ name }, index) => name === (path[base + index] ?? name));
}
