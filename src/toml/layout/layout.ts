import { Scanner } from '../scan.ts';
import type { KeyPath } from '../values.ts';
import type { Pair } from './lines.ts';
import { addAfter, newEdge, printCode, printLine, type Section, type TomlLine } from './lines.ts';
import { printKey } from './syntax.ts';

interface Branch {
  own?: Section;
  /** The sections at this path and below it, in no particular order. */
  sections: Set<Section>;
  children: Map<string | number, Branch>;
}

const newBranch = (): Branch => ({ sections: new Set(), children: new Map() });

/** A TOML document as a list of editable lines. Printing it keeps every byte that no edit touched. */
export class Layout {
  readonly top: Section;
  /** The sections that have a header, in the order of the text. */
  readonly sections: Section[] = [];
  private readonly trunk = newBranch();
  private readonly bom: string;
  private readonly lacksFinalNewline: boolean;

  /** `text` must be valid TOML. */
  constructor(text = '') {
    this.bom = text.startsWith('\uFEFF') ? '\uFEFF' : '';
    this.lacksFinalNewline = text !== this.bom && !text.endsWith('\n');
    this.top = { line: newEdge(/\r?\n/.exec(text)?.[0] ?? '\n'), path: [], pairs: [] };
    this.trunk.own = this.top;
    const scanner = new Scanner(text);
    for (let next = scanner.next(); next; next = scanner.next()) {
      const { content, eol, path } = next;
      const line = addAfter<TomlLine>(this.top.line.previous, content);
      line.eol = eol || line.eol;
      if (line.kind === 'header') this.addSection({ line, path, pairs: [] });
      if (line.kind !== 'pair') continue;
      line.columns = columnsOf(line);
      (this.sections.at(-1) ?? this.top).pairs.push(line);
    }
  }

  sectionAt(path: KeyPath): Section | undefined {
    return this.branchAt(path)?.own;
  }

  sectionsUnder(path: KeyPath): ReadonlySet<Section> {
    return this.branchAt(path)?.sections ?? new Set();
  }

  addSection(section: Section, position = this.sections.length): void {
    this.sections.splice(position, 0, section);
    this.index(section);
  }

  deleteSection(section: Section): void {
    this.sections.splice(this.sections.indexOf(section), 1);
    this.index(section, 'delete');
  }

  changePaths(sections: readonly Section[], newPath: (path: KeyPath) => KeyPath): void {
    for (const section of sections) this.index(section, 'delete');
    for (const section of sections) {
      section.path = newPath(section.path);
      this.index(section);
    }
  }

  /** Renumbers the sections of an array of tables from position `start` on, after one is added or removed. */
  shiftItems(array: KeyPath, start: number, change: number): void {
    const position = (path: KeyPath): number => Number(path[array.length]);
    const later = [...this.sectionsUnder(array)].filter((section) => position(section.path) >= start);
    this.changePaths(later, (path) => path.with(array.length, position(path) + change));
  }

  print(): string {
    const parts = [this.bom];
    for (let line = this.top.line.next; line.kind !== 'edge'; line = line.next) {
      if (line.kind === 'pair') realign(line);
      parts.push(printLine(line), line.next.kind === 'edge' && this.lacksFinalNewline ? '' : line.eol);
    }
    return parts.join('');
  }

  private branchAt(path: KeyPath): Branch | undefined {
    return path.reduce<Branch | undefined>((branch, step) => branch?.children.get(step), this.trunk);
  }

  /** Files a section under its path and each of that path's ancestors, or with `action` 'delete' takes it out. */
  private index(section: Section, action: 'add' | 'delete' = 'add'): void {
    let branch = this.trunk;
    for (const step of section.path) {
      const child = branch.children.get(step) ?? newBranch();
      branch.children.set(step, child);
      child.sections[action](section);
      branch = child;
    }
    this.trunk.sections[action](section);
    branch.own = action === 'add' ? section : undefined;
  }
}

/** Two `key = value` lines count as aligned with each other only if they are at most this many lines apart. */
const REACH = 12;

function columnsOf(pair: Pair): Pair['columns'] {
  const code = pair.comment ? printCode(pair) : undefined;
  return {
    equals: pair.indent.length + printKey(pair.key).length + pair.equals.indexOf('='),
    comment: code?.includes('\n') ? undefined : code?.length,
  };
}

/** Puts `=` and the trailing comment back in their columns, where the author had lined them up. */
function realign(pair: Pair): void {
  pad(pair, 'equals', 'equals');
  pad(pair, 'comment', 'gap');
}

/** Moves a line's `=` or comment back to its old column, if the author had padded it to match nearby lines. */
function pad(pair: Pair, column: keyof Pair['columns'], padding: 'equals' | 'gap'): void {
  const wanted = pair.columns[column];
  const shift = wanted === undefined ? 0 : wanted - (columnsOf(pair)[column] ?? wanted);
  const others = shift ? linedUpWith(pair, column) : [];
  if (others.length > 0 && [pair, ...others].some((other) => other[padding].startsWith('  '))) {
    pair[padding] = resized(pair[padding], shift);
  }
}

function resized(padded: string, change: number): string {
  return padded.replace(/^ */, (spaces) => ' '.repeat(Math.max(1, spaces.length + change)));
}

function linedUpWith(pair: Pair, column: keyof Pair['columns']): Pair[] {
  const neighbours = [...paragraph(pair, 'previous'), ...paragraph(pair, 'next')];
  return neighbours.filter((other) => other.columns[column] === pair.columns[column]);
}

function paragraph(pair: Pair, direction: 'previous' | 'next'): Pair[] {
  const pairs: Pair[] = [];
  let line: TomlLine = pair[direction];
  for (let distance = 0; distance < REACH && (line.kind === 'pair' || line.kind === 'comment'); distance++) {
    if (line.kind === 'pair') pairs.push(line);
    line = line[direction];
  }
  return pairs;
}
