import type { Decision, Pattern } from './rule.ts';

const SPACE = String.raw`(?: |\r?\n)*`;
/** A string that means the same in JSON. */
const STRING = String.raw`"(?:[^"\\\0-\x1f]|\\["\\nt])*"`;
const listOf = (item: string): string => String.raw`\[${SPACE}(?:${item}${SPACE}(?:,${SPACE}(?!\])|(?=\])))+\]`;
const argument = (name: string, value: string): string => `${SPACE}${name} ?= ?(${value})`;
const CALL = [
  String.raw`prefix_rule\(`,
  argument('pattern', listOf(`(?:${STRING}|${listOf(STRING)})`)),
  `,${argument('decision', '"(?:allow|prompt|forbidden)"')}`,
  `(?:,${argument('justification', `(?!" *")${STRING}`)})?,?${SPACE}\\)`,
].join('');
const LINES = new RegExp(String.raw`(${CALL})? *(?:#[^\r\n]*)?\r?\n`, 'y');

interface UsualLines {
  text: string;
  /** Undefined for a blank line or a comment. */
  rule?: { length: number; pattern: Pattern; decision: Decision; justification?: string };
}

/**
 * Reads a blank line, a comment, or a rule in the form that Codex and most people write. A file can hold thousands,
 * and this takes a third of the time of going token by token.
 */
export function usualLinesAt(text: string, offset: number): UsualLines | undefined {
  LINES.lastIndex = offset;
  const found = LINES.exec(text);
  if (!found?.[1]) return found ? { text: found[0] } : undefined;
  const items: (string | string[])[] = JSON.parse(found[2] ?? '');
  const rule = {
    length: found[1].length,
    pattern: items.map((item) => (typeof item === 'string' ? [item] : item)),
    decision: found[3]?.slice(1, -1) as Decision,
    justification: found[4] && JSON.parse(found[4]),
  };
  return { text: found[0], rule };
}
