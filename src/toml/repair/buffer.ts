import { TomlError } from '../errors.ts';
import { asComment } from '../layout/lines.ts';
import { nestingChange, STRUCTURE_TOKENS } from '../limits.ts';
import { parseToml, type TomlDocument } from '../parse.ts';
import { type FaultKind, type SyntaxFault, syntaxFault } from './faults.ts';

/** The repair gives up after this many faults that it cannot mend, since the file is then hardly a config. */
const MAX_GUESSES = 40;
/** The repair gives up after this many faults, mended or not, since each fault costs a few parses. */
const MAX_FAULTS = 1_000;
/** The most characters that one repair may parse in all, since each fault means parsing some text again. */
const MAX_WORK = 12_000_000;
/** Each parsed line counts as this many extra characters towards `MAX_WORK`, since lines dominate parsing time. */
const WORK_PER_LINE = 60;

interface SourceLine {
  text: string;
  eol: string;
  /** The number of the line in the original text that this line came from. */
  origin: number;
}

/** The lines under repair, and the faults found so far. */
export class RepairBuffer {
  readonly faults: SyntaxFault[] = [];
  readonly lines: SourceLine[] = [];
  private work = 0;
  private guesses = 0;

  get isExhausted(): boolean {
    return this.guesses >= MAX_GUESSES || this.faults.length >= MAX_FAULTS || this.work > MAX_WORK;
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

  /** The lines from `start` up to, but without, `end`. */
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

  report(kind: FaultKind, index: number, repaired: boolean, message?: string): void {
    this.faults.push({ ...syntaxFault(kind, this.originAt(index), repaired), ...(message && { message }) });
    if (!repaired) this.guesses++;
  }

  /** Comments lines out, and replaces their control characters, which TOML forbids even in comments. */
  commentOut(start: number, end: number): void {
    for (const line of this.lines.slice(start, end)) {
      const text = line.text.replace(/(?!\t)[\p{Cc}\p{Cs}]/gu, '\uFFFD');
      line.text = isFiller(text) ? text : asComment(text);
    }
  }

  giveUpFrom(index: number): void {
    if (this.faults.at(-1)?.kind !== 'too-many') this.report('too-many', index, false);
    this.commentOut(index, this.lines.length);
  }
}

export function isFiller(text: string): boolean {
  return /^[ \t]*(?:#|$)/.test(text);
}

/** Splits the text into lines, without its NUL bytes and with every lone CR made a line break. */
export function loadLines(buffer: RepairBuffer, text: string): void {
  const rawLines = text.split(/(?<=\n)/);
  const lineWith = (pattern: RegExp): number => rawLines.findIndex((line) => pattern.test(line)) + 1;
  const nulLine = lineWith(/\0/);
  // A file of only NUL bytes was wiped by a crash. Its settings are lost, so that does not count as repaired.
  if (nulLine) buffer.faults.push(syntaxFault('nul', nulLine, /[^\0\s]/.test(text)));
  const returnLine = lineWith(/\r(?![\0\n])|\r\0+(?![\0\n])/);
  if (returnLine) buffer.faults.push(syntaxFault('lone-cr', returnLine, true));
  for (const [index, rawLine] of rawLines.entries()) addLine(buffer, rawLine.replaceAll('\0', ''), index + 1);
}

function addLine(buffer: RepairBuffer, rawLine: string, origin: number): void {
  const eol = /\r?\n$/.exec(rawLine)?.[0] ?? '';
  const pieces = rawLine.slice(0, rawLine.length - eol.length).split('\r');
  // CR CR LF is one line ending that was converted twice.
  while (eol && pieces.length > 1 && pieces.at(-1) === '') pieces.pop();
  for (const [index, text] of pieces.entries()) {
    buffer.lines.push({ text, eol: index === pieces.length - 1 ? eol : '\n', origin });
  }
}

const SCANNER = new RegExp(STRUCTURE_TOKENS, 'g');
const KEY_PIECE = String.raw`(?:[\w. \t-]|"[^"]*"|'[^']*')`;
const STATEMENT_START = new RegExp(String.raw`^(?:${KEY_PIECE}+=|\[\[?[ \t]*[A-Za-z_]${KEY_PIECE}*\])`);

/** The index just past the statement that begins at line `start`. Undefined if a bracket or string never closes. */
export function statementEnd(
  buffer: RepairBuffer,
  start: number,
  openBrackets = 0,
  limit = buffer.lines.length,
): number | undefined {
  let depth = openBrackets;
  let openQuotes = '';
  for (let index = start; index < limit; index++) {
    const tokens = `${openQuotes}${buffer.textAt(index)}\n`.match(SCANNER) ?? [];
    for (const token of tokens) depth += nestingChange(token);
    const last = tokens.at(-1) ?? '';
    openQuotes = last.endsWith('\n') ? `${last.slice(0, 3)} ` : '';
    if (depth <= 0 && !openQuotes) return index + 1;
  }
  return undefined;
}

/** The first line after `start` that looks like a header or a `key =`. */
export function nextStatement(buffer: RepairBuffer, start: number): number {
  let index = start + 1;
  while (index < buffer.lines.length && !STATEMENT_START.test(buffer.textAt(index).slice(0, 500).trimStart())) index++;
  return index;
}

/** A line without its trailing comment and the spaces before that. */
export function withoutComment(line: string): string {
  const last = line.match(SCANNER)?.at(-1);
  return (last?.startsWith('#') ? line.slice(0, -last.length) : line).trimEnd();
}
