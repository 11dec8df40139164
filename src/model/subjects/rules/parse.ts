import type { SourceFile } from '../../config/setup.ts';
import type { Place } from '../../failure.ts';
import { type Call, type Literal, readCall, type Span, wordsOf } from './calls.ts';
import { isDecision, patternOf, type Rule } from './rule.ts';
import { quickTokensOf, type Token, tokensOf } from './tokens.ts';

/** A `prefix_rule` call whose arguments are all written out, so that it can be listed and edited. */
export interface PlainRule extends Rule, Span {
  line: number;
}

export interface HostRule extends Place {
  host: string;
  decision: string;
}

/** Something that Codex is sure to stop at. `text` is the characters, or the wrong decision. */
export interface Slip extends Span {
  kind: 'bom' | 'tab' | 'hardSpace' | 'curlyString' | 'decision' | 'unclosed';
  line: number;
  text: string;
}

export interface ParsedRules {
  rules: PlainRule[];
  hosts: HostRule[];
  /** The first line of each other statement. Only Codex can tell which rules these make. */
  computed: number[];
  slips: Slip[];
}

const endOf = ({ offset, text }: Token): number => offset + text.length;

const slipAt = (token: Token, kind: Slip['kind']): Slip => ({
  kind,
  line: token.line,
  text: token.text,
  start: token.offset,
  end: endOf(token),
});

function writtenRule(file: string, { text, line, offset }: Token): PlainRule {
  const patternEnd = text.lastIndexOf(']') + 1;
  const pattern = patternOf(JSON.parse(text.slice(text.indexOf('['), patternEnd)));
  const word = text.slice(text.indexOf('"', patternEnd) + 1, text.lastIndexOf('"'));
  const decision = isDecision(word) ? word : 'allow';
  return { file, line, pattern, decision, start: offset, end: offset + text.lastIndexOf(')') + 1 };
}

function addStatement(parsed: ParsedRules, file: string, tokens: readonly Token[], isIndented: boolean): void {
  const [first, last] = [tokens[0], tokens.at(-1)];
  if (!first || !last || (first === last && first.type === 'string')) return;
  const { line } = first;
  const call = isIndented ? undefined : readCall(tokens);
  const textOf = (name: string): string | undefined => call?.args.get(name)?.text;
  const pattern = call?.args.get('pattern')?.items?.map(wordsOf);
  const decision = textOf('decision') ?? 'allow';
  if (call?.name === 'network_rule') parsed.hosts.push({ file, line, host: textOf('host') ?? '', decision });
  else if (call?.name === 'host_executable') return;
  else if (!call || !pattern?.length) parsed.computed.push(line);
  else if (isDecision(decision)) {
    const justification = textOf('justification');
    parsed.rules.push({ file, line, pattern, decision, justification, start: first.offset, end: endOf(last) });
  } else parsed.slips.push({ ...(call.args.get('decision') as Literal), kind: 'decision', text: decision });
}

function parse(file: string, text: string): ParsedRules {
  const parsed: ParsedRules = { rules: [], hosts: [], computed: [], slips: [] };
  let statement: Token[] = [];
  let isIndented = false;
  let depth = 0;
  for (const token of quickTokensOf(text)) {
    const { type } = token;
    if (type === 'bom' || type === 'tab' || type === 'hardSpace' || type === 'curlyString' || type === 'unclosed')
      parsed.slips.push(slipAt(token, type));
    if (type === 'written' && statement.length === 0) parsed.rules.push(writtenRule(file, token));
    else if (type === 'gap' || type === 'tab' || type === 'hardSpace') isIndented ||= statement.length === 0;
    else if (type !== 'newline' && type !== 'bom') {
      statement.push(token);
      depth += type === 'open' ? 1 : type === 'close' ? -1 : 0;
    } else if (type === 'newline' && depth <= 0) {
      addStatement(parsed, file, statement, isIndented);
      [statement, isIndented, depth] = [[], false, 0];
    }
  }
  const isExplained = parsed.slips.some(({ kind }) => kind === 'unclosed');
  if (depth > 0 && statement[0] && !isExplained) parsed.slips.push(slipAt(statement[0], 'unclosed'));
  else addStatement(parsed, file, statement, isIndented);
  return parsed;
}

const known = new WeakMap<SourceFile, ParsedRules>();

/** What can be read of a rules file without running it. */
export function parseRules(file: SourceFile): ParsedRules {
  const parsed = known.get(file) ?? parse(file.path, file.text ?? '');
  known.set(file, parsed);
  return parsed;
}

/** The arguments of a plain rule, at their places in the file's text. */
export function argumentsOf(text: string, { start, end }: PlainRule): Call['args'] {
  const tokens = tokensOf(text.slice(start, end))
    .filter(({ type = '' }) => !['gap', 'newline', 'tab', 'hardSpace'].includes(type))
    .map((token) => ({ ...token, offset: start + token.offset }));
  return readCall(tokens)?.args ?? new Map();
}
