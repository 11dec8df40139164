import type { Comments } from '../edits.ts';
import type { KeyPath } from '../values.ts';
import { commentsIn, commentsInside, type KeyPart, type KeyValue, printEntry, printKey } from './syntax.ts';

/** Lines form a circular linked list, so that adding or removing one is fast in a file of any size. */
interface Linked {
  previous: TomlLine;
  next: TomlLine;
  eol: string;
}

/** A blank or comment line. */
export interface FillerLine extends Linked {
  kind: 'blank' | 'comment';
  text: string;
}

/** The line that starts a table, with the table's `key = value` lines. */
interface TableStart {
  path: KeyPath;
  pairs: Pair[];
}

/** The sentinel of the circular list, between the last line and the first. It acts as the top-level table's header. */
interface Edge extends Linked, TableStart {
  kind: 'edge';
  text: '';
}

interface Commented extends Linked {
  indent: string;
  /** The white space before the trailing comment or the end of the line. */
  gap: string;
  comment: string;
}

export interface Header extends Commented, TableStart {
  kind: 'header';
  open: string;
  key: KeyPart[];
  close: string;
}

/** A `key = value` statement, which counts as one line even when its value spans several. */
export interface Pair extends Commented, KeyValue {
  kind: 'pair';
}

export type Statement = Header | Pair;
export type Section = Header | Edge;
export type TomlLine = FillerLine | Statement | Edge;
export type Unlinked<Kind> = Omit<Kind, keyof Linked> & { eol?: string };

export function newEdge(eol: string): Section {
  const edge = { kind: 'edge', text: '', eol } as Edge;
  return Object.assign(edge, { previous: edge, next: edge, path: [], pairs: [] });
}

/** Inserts a line after `previous`. If the new line has no line ending, it copies the one from `previous`. */
export function addAfter<Kind extends TomlLine>(previous: TomlLine, content: Unlinked<Kind>): Kind {
  const line = content as Kind;
  line.previous = previous;
  line.next = previous.next;
  line.eol ||= previous.eol;
  previous.next.previous = line;
  previous.next = line;
  return line;
}

export function addBlankAfter(previous: TomlLine): FillerLine {
  return addAfter<FillerLine>(previous, { kind: 'blank', text: '' });
}

export function addCommentsAbove(line: Statement, comments: readonly string[]): void {
  for (const comment of comments) addAfter<FillerLine>(line.previous, { kind: 'comment', text: line.indent + comment });
}

/** Adds comments to a line. If it has a trailing comment already, the new trailing comment goes above it. */
export function attachComments(line: Statement, { above, trailing }: Comments = { above: [] }): void {
  addCommentsAbove(line, trailing && line.comment ? [...above, trailing] : above);
  if (trailing && !line.comment) Object.assign(line, { gap: ' ', comment: trailing });
}

export function unlink(line: TomlLine): void {
  line.previous.next = line.next;
  line.next.previous = line.previous;
}

/** Whether a line is a `#:schema` comment, which applies to the whole file and not to the next key. */
function isDirective(line: TomlLine): boolean {
  return line.kind === 'comment' && line.text.startsWith('#:schema');
}

/** The comment lines directly above `line`. */
export function commentsAbove(line: TomlLine): FillerLine[] {
  const block: FillerLine[] = [];
  for (let above = line.previous; above.kind === 'comment' && !isDirective(above); above = above.previous) {
    block.push(above);
  }
  return block.reverse();
}

/** The nearest line above or below `start` that passes `isWanted`. Returns the `edge` sentinel if there is none. */
export function findLine(start: TomlLine, way: 'previous' | 'next', isWanted: (line: TomlLine) => boolean): TomlLine {
  let line = start[way];
  while (line.kind !== 'edge' && !isWanted(line)) line = line[way];
  return line;
}

const pastComments = (start: TomlLine): TomlLine => findLine(start, 'next', ({ kind }) => kind !== 'comment');

// A section's last line, including any comments right below its last `key = value`. If those comments sit directly
// above the next header, they belong to that header instead.
export function endOf(section: Section): TomlLine {
  const last = section.pairs.at(-1) ?? section;
  const following = pastComments(last);
  return following.kind === 'header' ? last : following.previous;
}

/** A section's lines, from the comments above its header to the comments right after its last pair. */
export function linesOf(section: Section): TomlLine[] {
  const lines: TomlLine[] = commentsAbove(section);
  const stop = endOf(section).next;
  for (let line: TomlLine = section; line !== stop; line = line.next) lines.push(line);
  return lines;
}

/** Removes a line. Also removes an adjacent blank line that would end up doubled, or at either end of the file. */
export function removeLine(line: TomlLine): void {
  const { kind, previous, next } = line;
  unlink(line);
  const abutsTable = kind === 'header' && pastComments(line).kind === 'header' && previous.previous.kind !== 'comment';
  const endsBlock = next.kind === 'blank' || next.kind === 'edge' || abutsTable;
  if (previous.kind === 'blank' && endsBlock) unlink(previous);
  else if (next.kind === 'blank' && (previous.kind === 'edge' || isDirective(previous))) unlink(next);
}

/** The text of a header or pair, without its trailing comment. */
export function printCode(line: Unlinked<Header> | Unlinked<Pair>): string {
  const code = line.kind === 'pair' ? printEntry(line) : line.open + printKey(line.key) + line.close;
  return line.indent + code + line.gap;
}

export function printLine(line: TomlLine): string {
  return 'text' in line ? line.text : printCode(line) + line.comment;
}

/** Every comment on a line, including those inside a value that spans several lines. */
export function commentsOn(line: TomlLine): string[] {
  if ('text' in line) return commentsIn(line.text);
  return [...(line.kind === 'pair' ? commentsInside(line.value) : []), ...commentsIn(line.comment)];
}

export function asComments(text: string): string[] {
  return text.split(/\r?\n/).map((line) => (line ? `# ${line}` : '#'));
}
