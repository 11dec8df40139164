import { formatValue } from '../write/format.ts';
import type { FaultKind } from './buffer.ts';

const BASIC = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const VALID_ESCAPE = /\\(?:["\\befnrt]|x\p{AHex}{2}|u\p{AHex}{4}|U00\p{AHex}{6})/gu;
const WINDOWS_PATH = /\b[a-z]:\\|^(?:\.{1,2}|~|%\w+%|\\)\\/i;
/** Bare values that the repair must not put in quotes, since they may mean a number, a boolean or null. */
const NOT_TEXT = /^(?:-?inf|-?nan|-\d.*|yes|no|on|off|null|nil)$/i;

/** Replaces matches of `pattern` outside comments and strings. A match may itself start at an opening quote. */
function outsideText(pattern: RegExp, replace: (found: string) => string): (line: string) => string {
  const scanner = new RegExp(`(${pattern.source})|#.*|${BASIC}|'[^']*'`, 'gs');
  return (line) => line.replace(scanner, (skipped, found?: string) => (found === undefined ? skipped : replace(found)));
}

const straightenQuotes = outsideText(
  /[“”„][^“”„"]*[“”"]|"[^“”"]*[“”](?![^"]*")|[‘’][^‘’']*[‘’']|'[^‘’']*’(?![^']*')/,
  (found) => {
    const quote = /^[‘’']/.test(found) ? "'" : '"';
    return quote + found.slice(1, -1) + quote;
  },
);

/** Fixes unescaped backslashes in double quotes, even in "C:\dir\", where the last backslash escapes the quote. */
const unescapePaths = outsideText(
  new RegExp(String.raw`"[A-Za-z]:(?:\\[^"]*)?[^"\\]?(?<!\\)\\"(?=\s*(?:[,\]}#]|$))|${BASIC}`),
  (found) => {
    const inside = found.slice(1, -1);
    const withoutEscapes = inside.replace(VALID_ESCAPE, '');
    if (!withoutEscapes.includes('\\') || inside.includes('"')) return found;
    // Leave a string that mixes valid and invalid escapes, unless it is a Windows path. Its meaning is unclear.
    if (!WINDOWS_PATH.test(inside) && withoutEscapes !== inside) return found;
    return formatValue(inside.replace(/^\\{4}/, '\\\\').replace(/(?!^)\\\\/g, '\\'));
  },
);

const plainSpaces = outsideText(/[\u00A0\u2000-\u200D\u202F\u205F\u2060\u3000\uFEFF]/, (found) =>
  /\p{Zs}/u.test(found) ? ' ' : '',
);

const BARE_WORD = /(?<=[=,[][ \t]{0,40})[A-Za-z/~:-][^\s,[\]{}#"'=]*(?=[ \t]*(?:[,\]}]|$)|[ \t]+#)/;

const quoteWords = outsideText(BARE_WORD, (word) => {
  if (/^(?:true|false)$/i.test(word)) return word.toLowerCase();
  return NOT_TEXT.test(word) ? word : formatValue(word);
});

/** The fixes for typos. The order matters, since later fixes rely on the quotes that earlier fixes have corrected. */
const RESPELLINGS: [FaultKind, (line: string) => string][] = [
  ['curly-quotes', straightenQuotes],
  ['backslash', unescapePaths],
  ['odd-space', plainSpaces],
  ['unquoted-value', (line) => (/^\s*\[/.test(line) ? line : quoteWords(line))],
];

/** The longest line in which typos are fixed. Nobody types a longer line, and the regexes could be slow on one. */
const MAX_LINE_LENGTH = 4_000;

/** Fixes typos such as curly quotes in one line. Returns the corrected line, and the kinds of typo that it had. */
export function fixTypingSlips(line: string): { text: string; kinds: FaultKind[] } {
  const kinds: FaultKind[] = [];
  let text = line;
  for (const [kind, fix] of line.length > MAX_LINE_LENGTH ? [] : RESPELLINGS) {
    const fixed = fix(text);
    if (fixed !== text) kinds.push(kind);
    text = fixed;
  }
  return { text, kinds };
}
