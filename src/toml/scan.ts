import { parse } from 'smol-toml';
import type { FillerLine, Header, Pair, Unlinked } from './layout/lines.ts';
import type { Item, KeyPart, KeyValue, ValueSyntax } from './layout/syntax.ts';
import { STRING, STRUCTURE_TOKENS } from './limits.ts';
import type { KeyPath, KeyStep } from './values.ts';

/** Where a key or an array item is first mentioned. */
export interface KeyOrigin {
  line: number;
  isHeader: boolean;
  /** The value's text in the file. Undefined for a table that is written with headers or dotted keys. */
  spelling?: string;
  below?: Map<KeyStep, KeyOrigin>;
}

type LineContent = Unlinked<FillerLine> | Unlinked<Pair> | Unlinked<Header>;

const SPACES = /[ \t]*/y;
const REST_OF_LINE = /[^\r\n]*/y;
const LINE_BREAK = /\r?\n?/y;
const NAME = new RegExp(`${STRING.source}|[^\\s.=\\]]+`, 'y');
const DOT = /(?:[ \t]*\.[ \t]*)?/y;
const EQUALS = /\s*=\s*/y;
const [HEADER_START, HEADER_END] = [/\[+[ \t]*/y, /[ \t]*\]+/y];
const [OPENING, CLOSING] = [/[[{]?/y, /[\]}]?/y];
/** Matches a value that is no array or table. A date may have a space before its time. */
const SCALAR = new RegExp(`${STRING.source}|[^\\s,#\\]}]+(?: \\d[^\\s,#\\]}]*)?`, 'y');
const FILLER = /\s*(?:#[^\n]*\n\s*)*/y;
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
  private readonly root: KeyOrigin = { line: 0, isHeader: false };
  private table = this.root;
  private path: KeyStep[] = [];
  private offset: number;
  private line = 0;
  private lineEnd = -1;

  constructor(private readonly text: string) {
    this.offset = text.startsWith('\uFEFF') ? 1 : 0;
  }

  /** The next line, with the path of the table that it starts or is in. Undefined at the end of the text. */
  next(): { content: LineContent; eol: string; path: KeyPath } | undefined {
    if (this.offset === this.text.length) return undefined;
    return { content: this.readLine(), eol: this.take(LINE_BREAK), path: this.path };
  }

  /** Reads on only as far as the first mention of `path`. */
  originOf(path: KeyPath): KeyOrigin | undefined {
    let origin: KeyOrigin | undefined = this.root;
    for (const step of path) {
      while (origin && !origin.below?.has(step) && this.next());
      origin = origin?.below?.get(step);
    }
    return origin === this.root ? undefined : origin;
  }

  private readLine(): LineContent {
    const indent = this.take(SPACES);
    const first = this.text.charAt(this.offset);
    if ('#\r\n'.includes(first))
      return { kind: first === '#' ? 'comment' : 'blank', text: indent + this.take(REST_OF_LINE) };
    if (first === '[') return this.readHeader(indent);
    const { key, equals, value } = this.readEntry(this.table);
    const gap = this.take(SPACES);
    return { kind: 'pair', indent, key, equals, value, gap, comment: this.take(REST_OF_LINE), columns: {} };
  }

  private readHeader(indent: string): LineContent {
    const open = this.take(HEADER_START);
    const key = this.readKey();
    const close = this.take(HEADER_END);
    const enter = (step: KeyStep): void => {
      this.path.push(step);
      this.table = this.reach(this.table, step, true);
    };
    this.table = this.root;
    this.path = [];
    for (const { name } of key) {
      // In an array of tables, a header such as `[a.b]` refers to the last `[[a]]`.
      if (this.table.below?.has(0)) enter(this.table.below.size - 1);
      enter(name);
    }
    if (open.startsWith('[[')) enter(this.table.below?.size ?? 0);
    return { kind: 'header', indent, open, key, close, gap: this.take(SPACES), comment: this.take(REST_OF_LINE) };
  }

  private readKey(): KeyPart[] {
    const key: KeyPart[] = [];
    for (let dot = '.'; dot; dot = this.take(DOT)) {
      const text = this.take(NAME);
      key.push({ name: nameIn(text), text, dot });
    }
    return key;
  }

  /** Reads a `key = value` of a table or, given its `index`, an item of an array. */
  private readEntry(parent: KeyOrigin, index?: number): KeyValue {
    const key = index === undefined ? this.readKey() : [];
    const equals = index === undefined ? this.take(EQUALS) : '';
    let origin = index === undefined ? parent : this.reach(parent, index, false);
    for (const { name } of key) origin = this.reach(origin, name, false);
    const start = this.offset;
    const value = this.readValue(origin);
    origin.spelling = this.text.slice(start, this.offset);
    return { key, equals, value };
  }

  private readValue(origin: KeyOrigin): ValueSyntax {
    const bracket = this.take(OPENING);
    if (!bracket) return { kind: 'scalar', text: this.take(SCALAR) };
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

  /** The origin of a key or an item in `parent`. If it is new, it is on the current line. */
  private reach(parent: KeyOrigin, step: KeyStep, isHeader: boolean): KeyOrigin {
    for (; this.lineEnd < this.offset; this.line++) {
      const feed = this.text.indexOf('\n', this.lineEnd + 1);
      this.lineEnd = feed < 0 ? this.text.length : feed;
    }
    parent.below ??= new Map();
    const origin = parent.below.get(step) ?? { line: this.line, isHeader };
    parent.below.set(step, origin);
    return origin;
  }

  private take(pattern: RegExp): string {
    const start = this.offset;
    pattern.lastIndex = start;
    this.offset = pattern.test(this.text) ? pattern.lastIndex : this.text.length;
    return this.text.slice(start, this.offset);
  }
}
