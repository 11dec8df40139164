import { TomlError } from '../errors.ts';
import { nestingChange, STRUCTURE_TOKENS } from '../limits.ts';
import { parseToml, type TomlDocument } from '../parse.ts';
import { DEFINED_TWICE } from '../syntax-tree.ts';
import type { KeyPath, TomlValue } from '../values.ts';

const WORDING = {
  duplicate: [DEFINED_TWICE, 'Merge the two definitions.'],
  conflict: ['a key is set twice, to different values', 'Keep one of the two values.'],
  backslash: ['a backslash in double quotes starts an escape', 'Put Windows paths and patterns in single quotes.'],
  'curly-quotes': ['curly quotes stand where TOML needs straight ones', 'Use straight quotes.'],
  'odd-space': ['there is a non-breaking or invisible space', 'Use ordinary spaces.'],
  'unquoted-value': ['a value is a word without quotes', 'Put text in quotes, and write true and false in lower case.'],
  fence: ['a Markdown code fence was pasted in', 'Delete the line.'],
  'lone-cr': ['a carriage return has no line feed after it', 'Save the file with LF or CRLF line endings.'],
  nul: ['the file holds NUL bytes', 'Remove them, or restore the file from a copy if text is missing.'],
  'merge-conflict': ['a merge conflict was never resolved', 'Keep one side and delete the markers.'],
  unclosed: ['a string, array or table starts here and is never closed', 'Add the closing quote or bracket.'],
  'half-array': ['these are the items of an array whose start is gone', 'Restore the first line, or delete the rest.'],
  other: ['this is not valid TOML', 'Correct the line, or put # in front of it.'],
  'too-many': ['there are too many faults to check the rest', 'Correct the faults above, then check again.'],
} as const;

export type FaultKind = keyof typeof WORDING;

export interface SyntaxFault {
  kind: FaultKind;
  /** The line number in the original text. */
  line: number;
  /** The cause in plain words. It never quotes a value, which may be a secret. */
  message: string;
  remedy: string;
  /** False if the faulty lines were only commented out. The result may then be saved only if the user agrees. */
  repaired: boolean;
  path?: KeyPath;
  conflict?: { first: TomlValue; second: TomlValue; firstLine: number };
}

/** The repair gives up after this many faults that it cannot fix, since such a file is probably not a config. */
const MAX_GUESSES = 40;
/** The repair gives up after this many faults, fixed or not, since each fault costs a few parses. */
const MAX_FAULTS = 1_000;
/** The most characters that one repair may parse in all, since each fault means parsing some text again. */
const MAX_WORK = 12_000_000;
/** Each parsed line counts as this many extra characters towards `MAX_WORK`, since lines dominate parsing time. */
const WORK_PER_LINE = 60;

const SCANNER = new RegExp(STRUCTURE_TOKENS, 'g');
const KEY_PIECE = String.raw`(?:[\w. \t-]|"[^"]*"|'[^']*')`;
const STATEMENT_START = new RegExp(String.raw`^(?:${KEY_PIECE}+=|\[\[?[ \t]*[A-Za-z_]${KEY_PIECE}*\])`);

interface SourceLine {
  text: string;
  eol: string;
  /** The number of the line in the original text that this line came from. */
  origin: number;
}

/** The lines under repair, and the faults found so far. */
export class RepairBuffer {
  readonly faults: SyntaxFault[] = [];
  readonly lines: SourceLine[];
  private work = 0;

  /** Splits the text into lines. Drops NUL bytes, and treats a lone CR as a line break. */
  constructor(text: string) {
    const rawLines = text.split(/(?<=\n)/);
    this.lines = rawLines.flatMap((rawLine, index) => splitAtReturns(rawLine.replaceAll('\0', ''), index + 1));
    const lineWith = (pattern: RegExp): number => rawLines.findIndex((line) => pattern.test(line)) + 1;
    const [nulLine, returnLine] = [lineWith(/\0/), lineWith(/\r\0*(?![\0\n])/)];
    // A file of only NUL bytes was wiped by a crash. Its settings are lost, so that does not count as repaired.
    if (nulLine) this.report('nul', 0, /[^\0\s]/.test(text), { line: nulLine });
    if (returnLine) this.report('lone-cr', 0, true, { line: returnLine });
  }

  get isExhausted(): boolean {
    const guesses = this.faults.filter(({ repaired }) => !repaired);
    return guesses.length >= MAX_GUESSES || this.faults.length >= MAX_FAULTS || this.work > MAX_WORK;
  }

  textAt(index: number): string {
    return this.lines[index]?.text ?? '';
  }

  originAt(index: number): number {
    return (this.lines[index] ?? this.lines.at(-1))?.origin ?? 1;
  }

  rewrite(index: number, text: string): void {
    const line = this.lines[index];
    if (line) line.text = text;
  }

  /** The text of the lines from `start` (inclusive) to `end` (exclusive). */
  join(start = 0, end = this.lines.length): string {
    return this.lines
      .slice(start, end)
      .map((line) => line.text + line.eol)
      .join('');
  }

  parse(text: string): TomlDocument | TomlError {
    this.work += text.length + WORK_PER_LINE * (text.split('\n').length - 1);
    try {
      return parseToml(text);
    } catch (error) {
      if (error instanceof TomlError) return error;
      throw error;
    }
  }

  report(kind: FaultKind, index: number, repaired: boolean, details?: Partial<SyntaxFault>): void {
    const [message, remedy] = WORDING[kind];
    this.faults.push({ kind, line: this.originAt(index), message, remedy, repaired, ...details });
  }

  /** Comments lines out, and replaces their control characters, which TOML forbids even in comments. */
  commentOut(start: number, end: number): void {
    for (const line of this.lines.slice(start, end)) {
      const text = line.text.replace(/(?!\t)[\p{Cc}\p{Cs}]/gu, '\uFFFD');
      line.text = isFiller(text) ? text : `# ${text}`;
    }
  }

  /** The index just past the statement that begins at line `start`. Undefined if a bracket or string never closes. */
  statementEnd(start: number, openBrackets = 0, limit = this.lines.length): number | undefined {
    let depth = openBrackets;
    let openQuotes = '';
    for (let index = start; index < limit; index++) {
      const tokens = `${openQuotes}${this.textAt(index)}\n`.match(SCANNER) ?? [];
      for (const token of tokens) depth += nestingChange(token);
      const last = tokens.at(-1) ?? '';
      openQuotes = last.endsWith('\n') ? `${last.slice(0, 3)} ` : '';
      if (depth <= 0 && !openQuotes) return index + 1;
    }
    return undefined;
  }

  /** The first line after `start` that looks like a header or a `key =`. */
  nextStatement(start: number): number {
    let index = start + 1;
    while (index < this.lines.length && !STATEMENT_START.test(this.textAt(index).slice(0, 500).trimStart())) index++;
    return index;
  }

  giveUpFrom(index: number): void {
    if (this.faults.at(-1)?.kind !== 'too-many') this.report('too-many', index, false);
    this.commentOut(index, this.lines.length);
  }
}

export function isFiller(text: string): boolean {
  return /^[ \t]*(?:#|$)/.test(text);
}

function splitAtReturns(rawLine: string, origin: number): SourceLine[] {
  const eol = /\r?\n$/.exec(rawLine)?.[0] ?? '';
  const pieces = rawLine.slice(0, rawLine.length - eol.length).split('\r');
  // CR CR LF is one line ending that was converted twice.
  while (eol && pieces.length > 1 && pieces.at(-1) === '') pieces.pop();
  return pieces.map((text, index) => ({ text, eol: index === pieces.length - 1 ? eol : '\n', origin }));
}

/** A line without its trailing comment and the spaces before that. */
export function withoutComment(line: string): string {
  const last = line.match(SCANNER)?.at(-1);
  return (last?.startsWith('#') ? line.slice(0, -last.length) : line).trimEnd();
}
