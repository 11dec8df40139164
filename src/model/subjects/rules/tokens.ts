import moo, { type Lexer, type Token } from 'moo';

export type { Token };

const inside = (quote: string): string => `[^${quote}\\\\\\n]*(?:\\\\[\\s\\S][^${quote}\\\\\\n]*)*`;
const withEitherQuote = (form: (quote: string) => string): RegExp => new RegExp(`r?(?:${form('"')}|${form("'")})`);

/** Rules files are Starlark, which is written like Python. Codex stops at the five kinds before the last. */
const TOKENS: moo.Rules = {
  gap: { match: /^ *\t[ \t]*(?=[#\r\n]|$)| +|#[^\r\n]*|\\\r?\n/, lineBreaks: true },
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
  tab: /\t+/,
  hardSpace: /\u00A0+/,
  curlyString: /[“”][^“”"\n]*[“”]|[‘’][^‘’'\n]*[‘’]/,
  mark: /[^\n]/,
};

/** The line that Codex appends, thousands of times in some files. As one token it is read ten times faster. */
const WRITTEN_BY_CODEX =
  /^prefix_rule\(pattern=\[(?:"[ !#-[\]-~]*", )*"[ !#-[\]-~]*"\], decision="(?:allow|prompt|forbidden)"\)\r?\n/;

let detailed: Lexer | undefined;
let quick: Lexer | undefined;

export function tokensOf(text: string): Token[] {
  detailed ??= moo.compile(TOKENS);
  return [...detailed.reset(text)];
}

/** The same, with one `written` token for each whole line in Codex's own form. */
export function quickTokensOf(text: string): Iterable<Token> {
  quick ??= moo.compile({ written: { match: WRITTEN_BY_CODEX, lineBreaks: true }, ...TOKENS });
  return quick.reset(text);
}

const ESCAPE = /\\(x[\da-f]{2}|u[\da-f]{4}|U00(?:0[\da-f]|10)[\da-f]{4}|[0-7]{1,3}|\r\n|[\s\S])/gi;
const LETTERS: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

function unescaped(whole: string, code: string): string {
  if (/^[0-7]/.test(code)) return String.fromCharCode(Number.parseInt(code, 8));
  if (code.endsWith('\n')) return '';
  if (code.length > 1) return String.fromCodePoint(Number.parseInt(code.slice(1), 16));
  return LETTERS[code] ?? (`\\'"`.includes(code) ? code : whole);
}

/** The text that a string token stands for. */
export function stringValue(literal: string): string {
  const isRaw = literal.startsWith('r');
  const quotes = /^r?("""|''')/.test(literal) ? 3 : 1;
  const body = literal.slice(quotes + Number(isRaw), -quotes);
  return isRaw ? body.replace(/\\(["'])/g, '$1') : body.replace(ESCAPE, unescaped);
}
