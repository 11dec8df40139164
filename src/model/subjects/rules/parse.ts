import type { Token } from 'moo';
import { memoize } from '../../../toml/memoize.ts';
import type { SourceFile } from '../../core/config/setup.ts';
import type { Place } from '../../core/failure.ts';
import { isDecision, type Rule } from './rule.ts';
import {
  type Call,
  type Literal,
  readCall,
  type SourceRange,
  statementAt,
  stringsOfLiteral,
  withoutBlanks,
} from './starlark.ts';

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

/** The file that is being parsed, and the offset and the line at which its next statement starts. */
type Cursor = { file: string; text: string; start: number; line: number };

/**
 * Reads a blank line, a comment, or a rule in the form that Codex and most people write, and returns its text. A file
 * can hold thousands of rules, and this takes a third of the time of going token by token.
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

export interface HostRule extends Place {
  host: string;
  decision: string;
}

const FAULTY_TOKENS = ['bom', 'cr', 'tab', 'hardSpace', 'curlyString', 'unclosed'] as const;

/** A syntax fault that makes Codex reject the file. `text` is the faulty characters, or the unknown decision. */
export interface RulesSyntaxFault extends SourceRange {
  kind: (typeof FAULTY_TOKENS)[number] | 'decision';
  line: number;
  text: string;
}

interface ParsedRules {
  rules: PlainRule[];
  hosts: HostRule[];
  /** The line of each statement that is not a plain call. Only Codex can tell which rules such a statement makes. */
  computed: number[];
  faults: RulesSyntaxFault[];
  /** True if some statement has an unusual form. Only running Codex can show whether such a file is valid. */
  isUnusual: boolean;
}

const endOf = ({ offset, text }: Token): number => offset + text.length;

function faultAt(token: Token, kind: RulesSyntaxFault['kind']): RulesSyntaxFault {
  return { kind, line: token.line, text: token.text, start: token.offset, end: endOf(token) };
}

function addStatement(parsed: ParsedRules, file: string, tokens: readonly Token[], isIndented: boolean): void {
  const [first, last] = [tokens[0], tokens.at(-1)];
  if (!first || !last || (first === last && first.type === 'string')) return;
  const { line } = first;
  const call = isIndented ? undefined : readCall(tokens);
  const textOf = (name: string): string | undefined => call?.args.get(name)?.text;
  const pattern = call?.args.get('pattern')?.items?.map(stringsOfLiteral);
  const decision = textOf('decision') ?? 'allow';
  if (call?.name === 'network_rule') parsed.hosts.push({ file, line, host: textOf('host') ?? '', decision });
  else if (call?.name === 'host_executable') return;
  else if (!call || !pattern?.length) parsed.computed.push(line);
  else if (isDecision(decision)) {
    const justification = textOf('justification');
    parsed.rules.push({ file, line, pattern, decision, justification, start: first.offset, end: endOf(last) });
  } else parsed.faults.push({ ...(call.args.get('decision') as Literal), kind: 'decision', text: decision });
}

/** Reads the next statement token by token, adds it to `parsed`, and returns its text. */
function readStatement(parsed: ParsedRules, { file, text, start, line }: Cursor): string {
  const { tokens, isOpen } = statementAt(text, start, line);
  const words = withoutBlanks(tokens);
  const [first] = words;
  if (first) parsed.isUnusual = true;
  for (const token of tokens)
    for (const kind of FAULTY_TOKENS) if (token.type === kind) parsed.faults.push(faultAt(token, kind));
  if (!isOpen) addStatement(parsed, file, words, tokens.find(({ type }) => type !== 'bom') !== first);
  else if (first && !words.some(({ type }) => type === 'unclosed')) parsed.faults.push(faultAt(first, 'unclosed'));
  return tokens.map((token) => token.text).join('');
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

/** The arguments of a plain rule, at their places in the file's text. */
export function argumentsOf(text: string, { start, line }: PlainRule): Call['args'] {
  return readCall(withoutBlanks(statementAt(text, start, line).tokens))?.args ?? new Map();
}
