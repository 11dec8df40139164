import { errorAt } from './errors.ts';

/** How deep tables and arrays may nest, whether by brackets, headers or dotted keys. */
export const MAX_NESTING = 64;

/** Longer strings could overflow the stack, since toml-eslint-parser passes each character as a function argument. */
export const MAX_STRING_LENGTH = 100_000;

/** The most keys, values and comments in a file. The parser needs over a kilobyte of memory for each. */
const MAX_PARTS = 100_000;
const MAX_LINES = 100_000;

export const TOO_DEEP = `keys and values nest more than ${MAX_NESTING} levels deep`;

/** Matches a TOML string of any kind, even one with no closing quote. */
export const STRING =
  /"""[^"\\]*(?:(?:\\[\s\S]|"(?!""))[^"\\]*)*"{0,5}|'''[\s\S]*?(?:'{3,5}|$)|"[^"\\\n]*(?:\\[^\n][^"\\\n]*)*"?|'[^'\n]*'?/;

/** Matches comments, strings and brackets, which is enough to follow the nesting of a text without parsing it. */
export const STRUCTURE_TOKENS = new RegExp(`#[^\\n]*|${STRING.source}|[[\\]{}]`);

const STRUCTURE_AND_WORDS = new RegExp(`${STRUCTURE_TOKENS.source}|[\\w+-]+`, 'g');
const STRUCTURE_AND_LONG_WORDS = new RegExp(`${STRUCTURE_TOKENS.source}|(?<![\\w.+-])[\\w.+-]{64,}`, 'g');

export function nestingChange(token: string): number {
  if (token === '[' || token === '{') return 1;
  return token === ']' || token === '}' ? -1 : 0;
}

/** Returns an error message if the text has too many lines, or too many keys, values and comments. */
export function excessIn(text: string): string | undefined {
  if (text.length <= Math.min(MAX_LINES, MAX_PARTS)) return undefined;
  if (text.split('\n', MAX_LINES + 2).length > MAX_LINES + 1) return `the file has more than ${MAX_LINES} lines`;
  let parts = 0;
  for (const [token] of text.matchAll(STRUCTURE_AND_WORDS)) {
    if (nestingChange(token) >= 0) parts++;
    if (parts > MAX_PARTS) return `the file has more than ${MAX_PARTS} keys, values and comments`;
  }
  return undefined;
}

/** Throws on text that is so deep or so large that the parser would overflow its stack or its heap. */
export function checkLimits(text: string): void {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(STRUCTURE_AND_LONG_WORDS)) {
    depth = Math.max(0, depth + nestingChange(token));
    if (depth > MAX_NESTING) throw errorAt(text, index, TOO_DEEP);
    if (token.length > MAX_STRING_LENGTH && lengthInside(token) > MAX_STRING_LENGTH) {
      throw errorAt(text, index, `a key or value is longer than ${MAX_STRING_LENGTH} characters`);
    }
  }
  const excess = excessIn(text);
  if (excess) throw errorAt(text, 0, excess);
}

export const fitsInteger = (value: bigint): boolean => BigInt.asIntN(64, value) === value;

function lengthInside(token: string): number {
  if (token.startsWith('#')) return 0;
  return token.length - 2 * (/^(?:"""|'''|["'])/.exec(token)?.[0].length ?? 0);
}
