import moo, { type Lexer, type Token } from 'moo';

const TOKENS: moo.Rules = {
  gap: { match: /[ \t\r]+|\\\n/, lineBreaks: true },
  comment: /#.*/,
  redirect: /\d*(?:<<<|<<-?|>>|>\||[<>]&?)|&>>?/,
  /** The ways of joining commands that Codex splits a line at. */
  joint: { match: /&&|\|\||\|(?!&)|;(?![;&])|\n/, lineBreaks: true },
  otherJoint: /\|&|;[;&]+|&/,
  bracket: /[()`]/,
  word: { match: /(?:'[^']*'|"(?:[^"\\]|\\[\s\S])*"|\\[^\n]|[^ \t\r\n'"\\&|;<>()`])+/, lineBreaks: true },
  /** A quote that is never closed. */
  stray: { match: /[\s\S]+/, lineBreaks: true },
};

let lexer: Lexer | undefined;

export function shellTokens(line: string): Token[] {
  lexer ??= moo.compile(TOKENS);
  return [...lexer.reset(line)].filter(({ type }) => type !== 'gap');
}

const HERE_DOCUMENT = /(?<!<)<<-? *(['"]?)(\w+)\1(.*)\n([\s\S]*?)^\t*\2$/gm;
const KEYWORD = /^(if|then|elif|else|while|until|do|!|\{)$/;

/** The line with each here-document cut down to its mark, and to the commands that its text runs. */
export function withoutHereDocuments(line: string): string {
  return line.replace(HERE_DOCUMENT, (_, quote: string, mark: string, rest: string, body: string) =>
    [`<<${mark}${rest}`, ...(quote ? [] : substitutionsIn(body))].join('\n'),
  );
}

/** The commands in `$(…)` and in backticks, as far as their first closing mark. */
function substitutionsIn(text: string): string[] {
  const found = text.replace(/\\[\s\S]/g, '').matchAll(/\$\(([^)]*)|`([^`]*)`?/g);
  return [...found].map(([, inBrackets, inBackticks = '']) => inBrackets ?? inBackticks);
}

/** The words, as they are written, of every command in a line, however deep it stands. */
export function everyCommand(line: string): string[][] {
  const commands: string[][] = [];
  /** The commands that are waiting for a bracket to close. */
  const outer: { words: string[]; closing: string }[] = [];
  let words: string[] = [];
  let previous: Token | undefined;
  const end = (next: string[] = []): void => {
    if (words.length > 0) commands.push(words);
    words = next;
  };
  for (const token of shellTokens(withoutHereDocuments(line))) {
    const { type, text } = token;
    if (type === 'word') {
      const quoted = text.match(/'[^']*'|"(?:[^"\\]|\\[\s\S])*"/g)?.filter((piece) => piece.startsWith('"')) ?? [];
      commands.push(...quoted.flatMap((piece) => substitutionsIn(piece.slice(1, -1))).flatMap(everyCommand));
      const isLead = words.length === 0 && (KEYWORD.test(text) || /^\w+=/.test(text));
      if (!isLead && previous?.type !== 'redirect') words.push(text);
    } else if (text === outer.at(-1)?.closing) {
      const waiting = outer.pop()?.words;
      // `name()` is no command: it starts a function.
      end(previous?.text === '(' ? [] : waiting);
    } else if (text === '(' || text === '`') {
      outer.push({ words, closing: text === '(' ? ')' : text });
      words = [];
    } else if (type !== 'redirect') end();
    previous = token;
  }
  end();
  return commands;
}
