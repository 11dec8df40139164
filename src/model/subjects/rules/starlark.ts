import moo, { type Lexer, type Token } from 'moo';

const inside = (quote: string): string => `[^${quote}\\\\\\n]*(?:\\\\[\\s\\S][^${quote}\\\\\\n]*)*`;
const withEitherQuote = (form: (quote: string) => string): RegExp => new RegExp(`r?(?:${form('"')}|${form("'")})`);

/** The tokens of Starlark, the language of rules files. The kinds from `unclosed` to `curlyString` are faults. */
const TOKENS: moo.Rules = {
  gap: { match: /^[ \t]*#[^\n]*|^ *\t[ \t]*(?=[\r\n]|$)| +|#[^\r\n]*|\\\r?\n/, lineBreaks: true },
  newline: { match: /\r?\n/, lineBreaks: true },
  string: {
    match: withEitherQuote(
      (quote) => `${quote}{3}(?:[^\\\\]|\\\\[\\s\\S])*?${quote}{3}|(?!${quote}{3})${quote}${inside(quote)}${quote}`,
    ),
    lineBreaks: true,
  },
  name: /\w+/,
  open: /[([{]/,
  close: /[)\]}]/,
  unclosed: { match: withEitherQuote((quote) => `${quote}{3}[\\s\\S]*|${quote}${inside(quote)}`), lineBreaks: true },
  bom: /\uFEFF/,
  cr: /\r/,
  tab: /\t+/,
  hardSpace: /\u00A0+/,
  curlyString: /[“”][^“”"\n]*[“”]|[‘’][^‘’'\n]*[‘’]/,
  mark: /[^\n]/,
};

let lexer: Lexer | undefined;

function lexerOn(text: string): Lexer {
  lexer ??= moo.compile(TOKENS);
  return lexer.reset(text);
}

export const tokensOf = (text: string): Token[] => [...lexerOn(text)];

/** The tokens of the statement at `offset`, on line number `line`. It ends at the first line break outside brackets. */
export function statementAt(text: string, offset: number, line: number): { tokens: Token[]; isOpen: boolean } {
  const tokens: Token[] = [];
  let depth = 0;
  for (const token of lexerOn(text.slice(offset))) {
    token.offset += offset;
    token.line += line - 1;
    tokens.push(token);
    depth += token.type === 'open' ? 1 : token.type === 'close' ? -1 : 0;
    if (token.type === 'newline' && depth <= 0) break;
  }
  return { tokens, isOpen: depth > 0 };
}

const BLANKS = ['gap', 'newline', 'tab', 'hardSpace', 'bom', 'cr'];

export const withoutBlanks = (tokens: readonly Token[]): Token[] =>
  tokens.filter(({ type = '' }) => !BLANKS.includes(type));

const ESCAPE = /\\(x[\da-f]{2}|u[\da-f]{4}|U00(?:0[\da-f]|10)[\da-f]{4}|[0-7]{1,3}|\r\n|[\s\S])/gi;
const LETTERS: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

function unescaped(whole: string, code: string): string {
  if (/^[0-7]/.test(code)) return String.fromCharCode(Number.parseInt(code, 8));
  if (code.endsWith('\n')) return '';
  if (code.length > 1) return String.fromCodePoint(Number.parseInt(code.slice(1), 16));
  return LETTERS[code] ?? (`\\'"`.includes(code) ? code : whole);
}

/** The text that a string token stands for. */
function stringValue(literal: string): string {
  const isRaw = literal.startsWith('r');
  const quotes = /^r?("""|''')/.test(literal) ? 3 : 1;
  const body = literal.slice(quotes + Number(isRaw), -quotes);
  return isRaw ? body.replace(/\\(["'])/g, '$1') : body.replace(ESCAPE, unescaped);
}

export interface SourceRange {
  start: number;
  end: number;
}

/** A string (`text`) or a list (`items`), with its place in the file. `True`, `False` and `None` have neither field. */
export interface Literal extends SourceRange {
  line: number;
  text?: string;
  items?: Literal[];
}

/** A call to one of Codex's functions, such as `prefix_rule`, whose arguments are all literals. */
export interface Call {
  name: string;
  args: Map<string, Literal>;
}

/** The functions that Codex provides, with their parameters in order. */
const PARAMETERS = new Map([
  ['prefix_rule', ['pattern', 'decision', 'match', 'not_match', 'justification']],
  ['network_rule', ['host', 'protocol', 'decision', 'justification']],
  ['host_executable', ['name', 'paths']],
]);

/** Lists nest at most this deep: a pattern is a list that can hold lists of alternatives. */
const MAX_DEPTH = 2;

/** Reads one statement's tokens, without blanks, as a call. Undefined if any part of it would have to be computed. */
export function readCall(tokens: readonly Token[]): Call | undefined {
  const name = tokens[0]?.text ?? '';
  const parameters = PARAMETERS.get(name);
  let at = 1;
  const take = (text: string): boolean => tokens[at]?.text === text && ++at > 0;

  const readUntil = <Item>(closing: string, read: (index: number) => Item | undefined): Item[] | undefined => {
    const items: Item[] = [];
    while (!take(closing)) {
      const item = read(items.length);
      if (item === undefined || !(take(',') || tokens[at]?.text === closing)) return undefined;
      items.push(item);
    }
    return items;
  };

  const readLiteral = (depth: number): Literal | undefined => {
    const token = tokens[at++];
    if (!token) return undefined;
    const { type, text, line, offset: start } = token;
    const place = { start, end: start + text.length, line };
    if (type === 'string' || type === 'curlyString') return { ...place, text: stringValue(text) };
    if (/^(True|False|None)$/.test(text)) return place;
    const items = text === '[' && depth < MAX_DEPTH ? readUntil(']', () => readLiteral(depth + 1)) : undefined;
    return items && { ...place, end: (tokens[at - 1]?.offset ?? start) + 1, items };
  };

  const readArgument = (index: number): [string, Literal] | undefined => {
    const isNamed = tokens[at + 1]?.text === '=';
    const parameter = isNamed ? tokens[at]?.text : parameters?.[index];
    if (isNamed) at += 2;
    const value = readLiteral(0);
    return parameter !== undefined && value ? [parameter, value] : undefined;
  };

  const args = parameters && take('(') ? readUntil(')', readArgument) : undefined;
  take(';');
  return args && at === tokens.length ? { name, args: new Map(args) } : undefined;
}

/** The strings of a literal that is one string, or a list of them. */
export function stringsOfLiteral({ text, items = [] }: Literal): string[] {
  return text === undefined ? items.flatMap((item) => item.text ?? []) : [text];
}
