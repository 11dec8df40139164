import { parse } from 'smol-toml';
import type { FillerLine, Header, Pair, Unlinked } from './layout/lines.ts';
import type { Item, KeyPart, KeyValue, ValueSyntax } from './layout/syntax.ts';
import { STRING, STRUCTURE_TOKENS } from './limits.ts';
import type { KeyPath, KeyStep } from './values.ts';

/** Where a key or an array item first appears. No field is optional, since objects of one shape are faster in V8. */
export interface KeyOrigin {
  line: number;
  isHeader: boolean;
  /** The value's text in the file. Undefined for a table that is written with headers or dotted keys. */
  spelling: string | undefined;
  below: Map<KeyStep, KeyOrigin> | undefined;
}

type LineContent = Unlinked<FillerLine> | Unlinked<Pair> | Unlinked<Header>;

const SPACES = /[ \t]*/y;
const REST_OF_LINE = /[^\r\n]*/y;
const LINE_BREAK = /\r?\n?/y;
const NAME = new RegExp(`${STRING.source}|[^\\s.=\\]]+`, 'y');
const DOT = /(?:[ \t]*\.[ \t]*)?/y;
const EQUALS = /\s*=\s*/y;
const [HEADER_START, HEADER_END] = [/\[+[ \t]*/y, /[ \t]*\]+/y];
const CLOSING = /[\]}]?/y;
/** Matches any value except an array or a table. Allows the space in a date-time such as `2024-01-01 12:00:00`. */
const SCALAR = new RegExp(`${STRING.source}|[^\\s,#\\]}]+(?: \\d[^\\s,#\\]}]*)?`, 'y');
const FILLER = /\s*(?:#[^\n]*(?:\n\s*|$))*/y;
const UP_TO_COMMA = new RegExp(`(?:${FILLER.source},)?`, 'y');
/** Matches the spaces and the comment after an item or a bracket, if the line ends there. */
const TRAIL = /(?:[ \t]*(?:#[^\r\n]*)?(?=\r?\n))?/y;

/** Every comment in valid TOML, wherever it stands. */
export const allComments = (text: string): string[] =>
  text.match(new RegExp(STRUCTURE_TOKENS, 'g'))?.flatMap((token) => /^#[^\r]*/.exec(token) ?? []) ?? [];

function nameIn(spelling: string): string {
  if (spelling.includes('\\')) return Object.keys(parse(`${spelling} = 0`))[0] ?? '';
  return spelling.startsWith('"') || spelling.startsWith("'") ? spelling.slice(1, -1) : spelling;
}

/** Splits valid TOML into lines and their parts, and finds where each key is. Far faster than a syntax tree. */
export class Scanner {
  /** The origins of all keys, as a tree. */
  private readonly root: KeyOrigin = { line: 0, isHeader: false, spelling: undefined, below: undefined };
  /** The tree nodes for the last header read (`table`) and for the key being read (`origin`). */
  private table = this.root;
  private origin = this.root;
  private offset: number;
  private line = 0;
  private lineEnd = -1;
  /** Whether to record the parts of keys and the paths of headers. Off for `originOf`, which is faster without them. */
  private keepsKeys = false;

  constructor(private readonly text: string) {
    this.offset = text.startsWith('\uFEFF') ? 1 : 0;
  }

  /** Reads all lines. Do not call it after `originOf`, which has already consumed part of the text. */
  readLines(): LineContent[] {
    const lines: LineContent[] = [];
    this.keepsKeys = true;
    while (this.offset < this.text.length) {
      const line = this.readLine();
      line.eol = this.take(LINE_BREAK);
      lines.push(line);
    }
    return lines;
  }

  /** Finds where `path` first appears, and scans no further than that. */
  originOf(path: KeyPath): KeyOrigin | undefined {
    let origin: KeyOrigin | undefined = this.root;
    for (const step of path) {
      while (origin && !origin.below?.has(step) && this.skipStatement());
      origin = origin?.below?.get(step);
    }
    return origin === this.root ? undefined : origin;
  }

  /** Scans the next header or `key = value`, and records where its keys are. Returns undefined if none is left. */
  private skipStatement(): object | undefined {
    this.take(FILLER);
    if (this.offset === this.text.length) return undefined;
    return this.text[this.offset] === '[' ? this.readHeader() : this.readEntry(this.table);
  }

  private readLine(): LineContent {
    const indent = this.take(SPACES);
    const first = this.text.charAt(this.offset);
    if ('#\r\n'.includes(first))
      return { kind: first === '#' ? 'comment' : 'blank', text: indent + this.take(REST_OF_LINE) };
    if (first === '[') {
      const { open, key, close, path } = this.readHeader();
      const gap = this.take(SPACES);
      return { kind: 'header', indent, open, key, close, gap, comment: this.take(REST_OF_LINE), path, pairs: [] };
    }
    const { key, equals, value } = this.readEntry(this.table);
    return { kind: 'pair', indent, key, equals, value, gap: this.take(SPACES), comment: this.take(REST_OF_LINE) };
  }

  private readHeader(): Pick<Header, 'open' | 'key' | 'close' | 'path'> {
    const open = this.take(HEADER_START);
    const path: KeyStep[] = [];
    this.origin = this.root;
    const key = this.readKey(path);
    if (open.startsWith('[[')) this.enter(this.origin.below?.size ?? 0, path);
    this.table = this.origin;
    return { open, key, close: this.take(HEADER_END), path };
  }

  private readKey(header?: KeyStep[]): KeyPart[] {
    const key: KeyPart[] = [];
    for (let dot = '.'; dot; dot = this.take(DOT)) {
      const text = this.take(NAME);
      const name = nameIn(text);
      // In an array of tables, a header such as `[a.b]` refers to the last `[[a]]`.
      if (header && this.origin.below?.has(0)) this.enter(this.origin.below.size - 1, header);
      this.enter(name, header);
      if (this.keepsKeys) key.push({ name, text, dot });
    }
    return key;
  }

  /** Reads a `key = value` of a table or, given its `index`, an item of an array. */
  private readEntry(parent: KeyOrigin, index?: number): KeyValue {
    this.origin = parent;
    if (index !== undefined) this.enter(index);
    const key = index === undefined ? this.readKey() : [];
    const equals = index === undefined ? this.take(EQUALS) : '';
    const { origin, offset } = this;
    const value = this.readValue(origin);
    origin.spelling = this.text.slice(offset, this.offset);
    return { key, equals, value };
  }

  private readValue(origin: KeyOrigin): ValueSyntax {
    const bracket = this.text[this.offset];
    if (bracket !== '[' && bracket !== '{') return { kind: 'scalar', text: this.take(SCALAR) };
    this.offset++;
    const head = this.take(TRAIL);
    const items: Item[] = [];
    let lead = this.take(FILLER);
    while (!this.take(CLOSING) && this.offset < this.text.length) {
      const { key, equals, value } = this.readEntry(origin, bracket === '[' ? items.length : undefined);
      const comma = this.take(UP_TO_COMMA);
      items.push({ key, equals, value, lead, gap: comma.slice(0, -1), comma: comma !== '', trail: this.take(TRAIL) });
      lead = this.take(FILLER);
    }
    return { kind: bracket === '[' ? 'array' : 'table', head, items, tail: lead };
  }

  // Steps down the tree of key positions, from the current node (`this.origin`) to its child `step`. A child seen for
  // the first time is created with the current line number. `header`, if given, collects the path of a `[header]`.
  private enter(step: KeyStep, header?: KeyStep[]): void {
    for (; this.lineEnd < this.offset; this.line++) {
      const feed = this.text.indexOf('\n', this.lineEnd + 1);
      this.lineEnd = feed < 0 ? this.text.length : feed;
    }
    const parent = this.origin;
    parent.below ??= new Map();
    const known = parent.below.get(step);
    this.origin = known ?? { line: this.line, isHeader: header !== undefined, spelling: undefined, below: undefined };
    if (!known) parent.below.set(step, this.origin);
    if (this.keepsKeys) header?.push(step);
  }

  private take(pattern: RegExp): string {
    const start = this.offset;
    pattern.lastIndex = start;
    this.offset = pattern.test(this.text) ? pattern.lastIndex : this.text.length;
    return this.text.slice(start, this.offset);
  }
}
