import { errorAt, TomlError } from './errors.ts';

/** How deep tables and arrays may nest, whether by brackets, headers or dotted keys. */
export const MAX_NESTING = 64;

/** The parser passes each character of a string or number as an argument, and the stack holds about 120,000. */
export const MAX_STRING_LENGTH = 100_000;

/** The parser needs over a kilobyte for each, so a file of tiny ones could take gigabytes. A trust entry has five. */
const MAX_PARTS = 100_000;
const MAX_LINES = 100_000;

export const TOO_DEEP = `keys and values nest more than ${MAX_NESTING} levels deep`;
const TOO_LONG = `a key or value is longer than ${MAX_STRING_LENGTH} characters`;
const TOO_MANY_PARTS = `the file has more than ${MAX_PARTS} keys, values and comments`;
const TOO_MANY_LINES = `the file has more than ${MAX_LINES} lines`;

/** Comments, strings (closed or not) and brackets: enough to tell structure from text without parsing. */
export const LANDMARKS =
  /#[^\n]*|"""[^"\\]*(?:(?:\\[\s\S]|"(?!""))[^"\\]*)*"{0,5}|'''[\s\S]*?(?:'{3,5}|$)|"[^"\\\n]*(?:\\[^\n][^"\\\n]*)*"?|'[^'\n]*'?|[[\]{}]/;

const LANDMARKS_AND_WORDS = new RegExp(`${LANDMARKS.source}|[\\w+-]+(?:\\.\\d[\\w+-]*)?`, 'g');

export function nestingChange(landmark: string): number {
  if (landmark === '[' || landmark === '{') return 1;
  return landmark === ']' || landmark === '}' ? -1 : 0;
}

/** Runs before the parser, which would overflow its stack on such text. */
export function checkLimits(text: string): void {
  const lines = text.length > MAX_LINES ? text.split('\n', MAX_LINES + 2) : [];
  if (lines.length > MAX_LINES + 1) throw new TomlError(TOO_MANY_LINES, MAX_LINES + 1, 1);
  let depth = 0;
  let parts = 0;
  for (const { 0: token, index } of text.matchAll(LANDMARKS_AND_WORDS)) {
    const change = nestingChange(token);
    if (change >= 0 && ++parts > MAX_PARTS) throw errorAt(text, index, TOO_MANY_PARTS);
    depth = Math.max(0, depth + change);
    if (depth > MAX_NESTING) throw errorAt(text, index, TOO_DEEP);
    if (token.length > MAX_STRING_LENGTH && lengthInside(token) > MAX_STRING_LENGTH) {
      throw errorAt(text, index, TOO_LONG);
    }
  }
}

function lengthInside(token: string): number {
  if (token.startsWith('#')) return 0;
  return token.length - 2 * (/^(?:"""|'''|["'])/.exec(token)?.[0].length ?? 0);
}
