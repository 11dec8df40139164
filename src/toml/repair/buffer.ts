import { asComment } from '../layout/lines.ts';
import { parseToml, type TomlDocument, TomlError } from '../parse.ts';
import { type FaultKind, fault, type SyntaxFault } from './faults.ts';

/** Past this many faults that cannot be repaired, the file is not a config with mistakes in it. */
const MAX_GUESSES = 40;
/** Nor is it past this many of any kind, each of which costs a few parses. */
const MAX_FAULTS = 1_000;
/** Characters that may be parsed in all: each fault costs another attempt at the text around it. */
const MAX_WORK = 12_000_000;
/** In characters. The parser's time goes by statements more than by their length. */
const WORK_PER_LINE = 60;

interface SourceLine {
  text: string;
  eol: string;
  /** The line of the original text that this one came from. */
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
    this.faults.push({ ...fault(kind, this.originAt(index), repaired), ...(message && { message }) });
    if (!repaired) this.guesses++;
  }

  /** Even a comment may not hold control characters. */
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
