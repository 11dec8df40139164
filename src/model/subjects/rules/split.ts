import { type Command, parse, type SyntaxNode, type Word } from 'unbash';
import type { Behaviour } from './releases.ts';
import { programName } from './rule.ts';

/** A shell line as Codex matches it against rules. */
export interface SplitLine {
  /** The words of each command. Undefined when Codex does not split the line. */
  commands?: string[][];
  /** What in the line keeps it whole. */
  obstacle?: string;
  /** It is one command with a here-document, which older releases match by its words. */
  hasHereDocument?: true;
}

/** A quoted string, a run of bare characters, or a stray one. */
const PIECE = /'[^']*'|"(?:[^"\\]|\\[\s\S])*"|(?:[^'"\\]|\\[\s\S])+|[\s\S]/g;
/** Codex's grammar has nodes of their own for these, which are no plain commands. */
const DECLARATIONS = /^(export|declare|typeset|readonly|local|unset|unsetenv)$/;

function literalPiece(piece: string, { splitsOnlyLiterals }: Behaviour): string | undefined {
  if (piece.startsWith("'")) return piece.slice(1, -1);
  const isQuoted = piece.startsWith('"');
  if (/[$`]/.test(piece.replace(/\\[\s\S]/g, ''))) return undefined;
  if (isQuoted) return splitsOnlyLiterals && /\\[$`"\\\n]/.test(piece) ? undefined : piece.slice(1, -1);
  const expands = splitsOnlyLiterals ? /^=|[{}*?[\]\\~^#()<>]/ : /[()<>]|\{\d+\.\.\d+\}/;
  return expands.test(piece) ? undefined : piece;
}

/** The word as Codex reads it: without its quotes, and with its backslashes. */
function literalWord(text: string, behaviour: Behaviour): string | undefined {
  const pieces = (text.match(PIECE) ?? []).map((piece) => literalPiece(piece, behaviour));
  const word = pieces.join('');
  const isOdd = pieces.includes(undefined) || /^(==|=~)$/.test(text) || (word === '' && pieces.length > 1);
  return isOdd ? undefined : word;
}

type Placed = Pick<Word, 'text' | 'pos' | 'end'>;

const wordsIn = ({ name, args }: Command): Placed[] => (name ? [name, ...args] : []);

/** The commands that stand in a plain sequence, and none from inside a subshell, a loop or the like. */
function sequenceOf(node: SyntaxNode, line: string): Placed[][] {
  if (node.type === 'Command') return node.name ? [wordsIn(node)] : [];
  if (node.type === 'Statement') return sequenceOf(node.command, line);
  if (node.type !== 'Script' && node.type !== 'AndOr' && node.type !== 'Pipeline') return [];
  const [first, ...rest] = node.commands.flatMap((inner) => sequenceOf(inner, line));
  // To Codex, `time` is a program like any other.
  const timing = node.type === 'Pipeline' ? node.prefixes.filter(({ type }) => type === 'Time') : [];
  const lead = timing.flatMap(({ pos, end }) =>
    line
      .slice(pos, end)
      .split(/\s+/)
      .map((text) => ({ text, pos, end })),
  );
  return first ? [[...lead, ...first], ...rest] : [];
}

/** The first thing in a line that is neither a word of these commands nor one of the four operators. */
function strayIn(line: string, commands: Placed[][]): string | undefined {
  const words = commands.flat();
  const starts = [0, ...words.map(({ end }) => end)];
  const gaps = starts.map((start, index) => line.slice(start, words[index]?.pos));
  return gaps
    .map((gap) => gap.replace(/&&|\|\||\|(?!&)|;|\\\n/g, ' ').trim())
    .find(Boolean)
    ?.split(/\s/)[0];
}

/** Every command in a line, however deep. The tree's own JSON form is the one walk over it that unbash offers. */
function everyCommand(line: string): Command[] {
  const script = parse(line);
  const found: Command[] = [];
  JSON.stringify(script, function (this: Record<string, SyntaxNode | undefined>, key, value) {
    if (this[key]?.type === 'Command') found.push(this[key]);
    return value;
  });
  return script.errors?.length ? [] : found;
}

function beforeHereDocument(line: string): string[] | undefined {
  const [command, ...others] = everyCommand(line);
  if (!command || others.length > 0 || command.prefix.length > 0) return undefined;
  const words = wordsIn(command).map(({ text }) => text);
  const isOnlyInput = command.redirects.length > 0 && command.redirects.every(({ type }) => type === 'HereDoc');
  return isOnlyInput && words.every((word) => !/['"$`{}[\]]/.test(word)) ? words : undefined;
}

/** Codex splits a line only when it is plain or quoted words, joined by `&&`, `||`, `;`, `|` or line breaks. */
export function splitLine(line: string, behaviour: Behaviour): SplitLine {
  const script = parse(line);
  if (script.errors?.length) return { obstacle: line.slice(script.errors[0]?.pos).trim() || line };
  const sequence = sequenceOf(script, line);
  const oddName = sequence.find(
    ([name]) => /['"{}[\]]|^-?\d+$/.test(name?.text ?? '') || DECLARATIONS.test(name?.text ?? ''),
  );
  const oddWord = sequence.flat().find(({ text }) => literalWord(text, behaviour) === undefined);
  const obstacle = strayIn(line, sequence) ?? oddName?.[0]?.text ?? oddWord?.text;
  if (obstacle === undefined && sequence.length > 0)
    return { commands: sequence.map((words) => words.map(({ text }) => literalWord(text, behaviour) ?? '')) };
  const fed = behaviour.splitsOnlyLiterals ? undefined : beforeHereDocument(line);
  return fed ? { commands: [fed], hasHereDocument: true } : { obstacle };
}

/** The literal words of every command in a line, for finding a dangerous one. */
export function literalCommands(line: string, behaviour: Behaviour): string[][] {
  return everyCommand(line).flatMap((command) => {
    const [name, ...args] = wordsIn(command).map(({ text }) => literalWord(text, behaviour));
    return name === undefined ? [] : [[name, ...args.filter((word) => word !== undefined)]];
  });
}

/** The line in `bash -c LINE`. */
export function scriptOf([shell = '', flag = '', script, ...rest]: readonly string[]): string | undefined {
  return /^(ba|z)?sh$/.test(programName(shell)) && /^-l?c$/.test(flag) && rest.length === 0 ? script : undefined;
}
