import moo, { type Lexer, type Token } from 'moo';
import { split } from 'shlex';
import { memoize } from '../../../toml/memoize.ts';
import type { SourceFile } from '../../core/config/setup.ts';
import type { Place } from '../../core/failure.ts';
import { isDecision, matchingRules, type Pattern, type Rule } from './rule.ts';

const inside = (quote: string): string => `[^${quote}\\\\\\n]*(?:\\\\[\\s\\S][^${quote}\\\\\\n]*)*`;
const withEitherQuote = (form: (quote: string) => string): RegExp => new RegExp(`r?(?:${form('"')}|${form("'")})`);

/** The tokens of Starlark, the language of rules files. Those from `unclosed` to `curlyString` are syntax errors. */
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

export interface SourceRange {
  start: number;
  end: number;
}

/** A token, with its place in the file. */
interface Word extends SourceRange {
  type: string;
  text: string;
  line: number;
}

/** The file that is being parsed, and the offset and the line at which its next statement starts. */
type Cursor = { file: string; text: string; start: number; line: number };

/** The tokens of the next statement, which ends at the first line break outside brackets. */
function statementAt(cursor: Cursor): { tokens: Word[]; isOpen: boolean } {
  const tokens: Word[] = [];
  let depth = 0;
  for (const { type = '', text, line, offset } of lexerOn(cursor.text.slice(cursor.start))) {
    const start = cursor.start + offset;
    tokens.push({ type, text, line: cursor.line + line - 1, start, end: start + text.length });
    depth += type === 'open' ? 1 : type === 'close' ? -1 : 0;
    if (type === 'newline' && depth <= 0) break;
  }
  return { tokens, isOpen: depth > 0 };
}

const BLANKS = ['gap', 'newline', 'tab', 'hardSpace', 'bom', 'cr'];

const withoutBlanks = (tokens: readonly Word[]): Word[] => tokens.filter(({ type }) => !BLANKS.includes(type));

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

/** A string (`text`) or a list (`items`), with its place in the file. `True`, `False` and `None` have neither field. */
export interface Literal extends SourceRange {
  line: number;
  text?: string;
  items?: Literal[];
}

/** The functions that Codex provides, with their parameters in order. */
const PARAMETERS = new Map([
  ['prefix_rule', ['pattern', 'decision', 'match', 'not_match', 'justification']],
  ['network_rule', ['host', 'protocol', 'decision', 'justification']],
  ['host_executable', ['name', 'paths']],
]);

/** Lists nest at most this deep: a pattern is a list that can hold lists of alternatives. */
const MAX_DEPTH = 2;

/** The arguments of a statement that calls one of Codex's functions. Undefined if any part would have to be computed. */
function readCall(tokens: readonly Word[]): Map<string, Literal> | undefined {
  const parameters = PARAMETERS.get(tokens[0]?.text ?? '');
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
    const { type, text, ...place } = token;
    if (type === 'string' || type === 'curlyString') return { ...place, text: stringValue(text) };
    if (/^(True|False|None)$/.test(text)) return place;
    const items = text === '[' && depth < MAX_DEPTH ? readUntil(']', () => readLiteral(depth + 1)) : undefined;
    return items && { ...place, end: tokens[at - 1]?.end ?? place.end, items };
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
  return args && at === tokens.length ? new Map(args) : undefined;
}

/** The strings of a literal that is one string, or a list of them. */
function stringsOfLiteral({ text, items = [] }: Literal): string[] {
  return text === undefined ? items.flatMap((item) => item.text ?? []) : [text];
}

const SPACE = String.raw`(?: |\r?\n)*`;
/** Matches a Starlark string that is also valid JSON with the same meaning. */
const STRING = String.raw`"(?:[^"\\\0-\x1f]|\\["\\nt])*"`;
const listOf = (item: string): string => String.raw`\[${SPACE}(?:${item}${SPACE}(?:,${SPACE}(?!\])|(?=\])))+\]`;
const argument = (name: string, value: string): string => `${SPACE}${name} ?= ?(${value})`;
const CALL = [
  String.raw`prefix_rule\(`,
  argument('pattern', listOf(`(?:${STRING}|${listOf(STRING)})`)),
  `,${SPACE}decision ?= ?"(allow|prompt|forbidden)"`,
  `(?:,${argument('justification', `(?!" *")${STRING}`)})?,?${SPACE}\\)`,
].join('');
const NAME_PIN = String.raw`host_executable\(name="\w+", paths=\[\]\)`;
const LINES = new RegExp(String.raw`(?:(${CALL})|${NAME_PIN})? *(?:#[^\r\n]*)?\r?\n`, 'y');

/**
 * The fast path: one regular expression reads a blank line, a comment, or a rule in the usual form. Returns the text
 * that was read. A file can hold thousands of rules, and this is three times as fast as the tokenizer.
 */
function readUsualLine({ rules }: ParsedRules, { file, text, start, line }: Cursor): string | undefined {
  LINES.lastIndex = start;
  const [whole, call, items = '', decision = '', reason] = LINES.exec(text) ?? [];
  if (!call || !isDecision(decision)) return whole;
  const pattern = JSON.parse(items).map((item: string | string[]) => (typeof item === 'string' ? [item] : item));
  const justification = reason && JSON.parse(reason);
  rules.push({ file, line, pattern, decision, justification, start, end: start + call.length });
  return whole;
}

/** A `prefix_rule` call whose arguments are all written out, so that it can be listed and edited. */
export interface PlainRule extends Rule, SourceRange {
  line: number;
}

const FAULTY_TOKENS = ['bom', 'cr', 'tab', 'hardSpace', 'curlyString', 'unclosed'];

/** A fault that makes Codex reject the file: one of `FAULTY_TOKENS`, or an unknown `decision` (with its `pattern`). */
export type RulesSyntaxFault = Word & { pattern?: Pattern };

interface ParsedRules {
  rules: PlainRule[];
  hosts: (Place & { host: string; decision: string })[];
  /** The line of each statement that is not a plain call. Only Codex can tell which rules such a statement makes. */
  computed: number[];
  faults: RulesSyntaxFault[];
  /** True if some statement has an unusual form. Only running Codex can show whether such a file is valid. */
  isUnusual: boolean;
}

function addStatement(parsed: ParsedRules, file: string, words: readonly Word[], isIndented: boolean): void {
  const [first, last] = [words[0], words.at(-1)];
  if (!first || !last || (first === last && first.type === 'string')) return;
  const { line, start, text: name } = first;
  const args = isIndented ? undefined : readCall(words);
  const pattern = args?.get('pattern')?.items?.map(stringsOfLiteral);
  const decision = args?.get('decision')?.text ?? 'allow';
  const justification = args?.get('justification')?.text;
  if (args && name === 'host_executable') return;
  if (args && name === 'network_rule') parsed.hosts.push({ file, line, host: args.get('host')?.text ?? '', decision });
  else if (!pattern?.length) parsed.computed.push(line);
  else if (isDecision(decision))
    parsed.rules.push({ file, line, pattern, decision, justification, start, end: last.end });
  else parsed.faults.push({ ...first, ...args?.get('decision'), type: 'decision', pattern });
}

/** Reads the next statement token by token, adds it to `parsed`, and returns its text. */
function readStatement(parsed: ParsedRules, cursor: Cursor): string {
  const { tokens, isOpen } = statementAt(cursor);
  const words = withoutBlanks(tokens);
  const [first] = words;
  if (first) parsed.isUnusual = true;
  for (const token of tokens) if (FAULTY_TOKENS.includes(token.type)) parsed.faults.push(token);
  if (!isOpen) addStatement(parsed, cursor.file, words, tokens.find(({ type }) => type !== 'bom') !== first);
  else if (first && !words.some(({ type }) => type === 'unclosed')) parsed.faults.push({ ...first, type: 'unclosed' });
  return cursor.text.slice(cursor.start, tokens.at(-1)?.end);
}

/** Parses a rules file without running it. Statements that compute rules are only noted by line number. */
export const parseRules = memoize(({ path, text = '' }: SourceFile): ParsedRules => {
  const parsed: ParsedRules = { rules: [], hosts: [], computed: [], faults: [], isUnusual: false };
  const cursor = { file: path, text, start: 0, line: 1 };
  while (cursor.start < text.length) {
    const read = readUsualLine(parsed, cursor) ?? readStatement(parsed, cursor);
    for (let at = read.indexOf('\n'); at >= 0; at = read.indexOf('\n', at + 1)) cursor.line++;
    cursor.start += read.length;
  }
  return parsed;
});

/** Whether Codex has to be run to find out if this rules file is broken. */
export function needsCodex(file: SourceFile): boolean {
  const { isUnusual, faults } = parseRules(file);
  return isUnusual && faults.length === 0;
}

/** Finds one argument of a rule, such as `pattern`, with its position in the file's text. */
export const argumentOf = (text: string, rule: PlainRule, name: string): Literal | undefined =>
  readCall(withoutBlanks(statementAt({ ...rule, text }).tokens))?.get(name);

/** Finds the first rule that fails its own `match` or `not_match` examples, since Codex's error gives no line. */
export function ruleWithWrongExample(file: SourceFile): PlainRule | undefined {
  const wordsOf = (example: Literal) => (example.text === undefined ? stringsOfLiteral(example) : split(example.text));
  return parseRules(file).rules.find((rule) => {
    const examples = (name: string) => argumentOf(file.text ?? '', rule, name)?.items?.map(wordsOf) ?? [];
    const fits = (words: string[]): boolean => matchingRules([rule], words).length > 0;
    try {
      return !examples('match').every(fits) || examples('not_match').some(fits);
    } catch {
      // An example has a quote that is never closed.
      return true;
    }
  });
}
