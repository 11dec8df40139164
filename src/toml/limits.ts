import { errorAt } from './errors.ts';

/** How deep tables and arrays may nest, whether by brackets, headers or dotted keys. */
export const MAX_NESTING = 64;

/** The parser passes each character of a string or number as an argument, and the stack holds about 120,000. */
export const MAX_STRING_LENGTH = 100_000;

export const TOO_DEEP = `keys and values nest more than ${MAX_NESTING} levels deep`;
const TOO_LONG = `a key or value is longer than ${MAX_STRING_LENGTH} characters`;

/** Comments, strings (closed or not) and brackets: enough to tell structure from text without parsing. */
export const LANDMARKS =
  /#[^\n]*|"""[^"\\]*(?:(?:\\[\s\S]|"(?!""))[^"\\]*)*"{0,5}|'''[\s\S]*?(?:'{3,5}|$)|"[^"\\\n]*(?:\\[^\n][^"\\\n]*)*"?|'[^'\n]*'?|[[\]{}]/;

const LANDMARKS_AND_LONG_WORDS = new RegExp(`${LANDMARKS.source}|(?<![\\w.+-])[\\w.+-]{64,}`, 'g');

export function nestingChange(landmark: string): number {
  if (landmark === '[' || landmark === '{') return 1;
  return landmark === ']' || landmark === '}' ? -1 : 0;
}

/** Runs before the parser, which would overflow its stack on such text. */
export function checkLimits(text: string): void {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(LANDMARKS_AND_LONG_WORDS)) {
    depth = Math.max(0, depth + nestingChange(token));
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
