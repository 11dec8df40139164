import type { Comments } from '../edits.ts';
import type { KeyPath } from '../values.ts';
import { commentsIn, commentsInside, type KeyPart, type KeyValue, printEntry, printKey } from './syntax.ts';

/** Lines form a circular linked list, so that adding or removing one is fast in a file of any size. */
interface Linked {
  previous: TomlLine;
  next: TomlLine;
  eol: string;
}

/** A blank or comment line, or the `edge`: the one marker that stands before the first line and after the last. */
export interface FillerLine extends Linked {
  kind: 'blank' | 'comment' | 'edge';
  text: string;
}

interface Commented extends Linked {
  indent: string;
  /** The white space before the trailing comment or the end of the line. */
  gap: string;
  comment: string;
}

export interface Header extends Commented {
  kind: 'header';
  open: string;
  key: KeyPart[];
  close: string;
}

/** A `key = value` statement, which counts as one line even when its value spans several. */
export interface Pair extends Commented, KeyValue {
  kind: 'pair';
  /** The original columns of `=` and the trailing comment, used to keep them aligned after an edit. */
  columns: { equals?: number; comment?: number };
}

export type Statement = Header | Pair;
export type TomlLine = FillerLine | Statement;
export type Unlinked<Kind> = Omit<Kind, keyof Linked>;

/** A header and its pairs. The section of top-level pairs has no header, so its `line` is the `edge` marker. */
export interface Section {
  line: Header | FillerLine;
  path: KeyPath;
  pairs: Pair[];
}

export function newEdge(eol: string): FillerLine {
  const edge = { kind: 'edge', text: '', eol } as FillerLine;
  return Object.assign(edge, { previous: edge, next: edge });
}

/** Inserts a line after `previous`, with the same line ending. */
export function addAfter<Kind extends TomlLine>(previous: TomlLine, content: Unlinked<Kind>): Kind {
  const line = content as Kind;
  line.previous = previous;
  line.next = previous.next;
  line.eol = previous.eol;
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
export function isDirective(line: TomlLine): boolean {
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

/** The first line that is not a comment, starting at `line`. */
export function pastComments(line: TomlLine): TomlLine {
  let current = line;
  while (current.kind === 'comment') current = current.next;
  return current;
}

/** The last line of a section. Comments after its last pair count, unless they lead straight to the next header. */
export function endOf(section: Section): TomlLine {
  const last = section.pairs.at(-1) ?? section.line;
  const following = pastComments(last.next);
  return following.kind === 'header' ? last : following.previous;
}

/** The text of a header or pair, without its trailing comment. */
export function printCode(line: Unlinked<Header> | Unlinked<Pair>): string {
  return (
    line.indent + (line.kind === 'pair' ? printEntry(line) : line.open + printKey(line.key) + line.close) + line.gap
  );
}

export function printLine(line: TomlLine): string {
  return 'text' in line ? line.text : printCode(line) + line.comment;
}

/** Every comment on a line, including those inside a value that spans several lines. */
export function commentsOn(line: TomlLine): string[] {
  if ('text' in line) return commentsIn(line.text);
  return [...(line.kind === 'pair' ? commentsInside(line.value) : []), ...commentsIn(line.comment)];
}

export function asComment(text: string): string {
  return text ? `# ${text}` : '#';
}
