import { TomlError } from '../errors.ts';
import { DEFINED_TWICE, UNCLOSED_STRING } from '../syntax-tree.ts';
import { isFiller, type RepairBuffer, withoutComment } from './buffer.ts';
import { fixTypingSlips } from './spelling.ts';

interface StatementCheck {
  start: number;
  /** The index of the line after the statement. Undefined if the statement is never closed. */
  end: number | undefined;
  failure?: { index: number; message: string };
}

type Broken = Required<StatementCheck>;

/** Tries to fix one kind of broken statement, and reports the fault. Returns false for any other kind. */
type Remedy = (buffer: RepairBuffer, broken: Broken) => boolean;

const REMEDIES: Remedy[] = [dropFence, keepOurSide, fixSpelling, dropHalfArray, closeStatement];

/** Makes each statement valid by itself. Duplicate keys are left to `mergeDuplicates`. */
export function repairStatements(buffer: RepairBuffer): void {
  let isHeaderLost = false;
  for (let start = 0; start < buffer.lines.length; ) {
    const { end, failure } = check(buffer, start);
    const isHeader = /^\s*\[/.test(buffer.textAt(start));
    if (!failure) {
      if (isHeader) isHeaderLost = false;
      // If a header was commented out, comment out its keys too, or they would join the table above.
      if (isHeaderLost) buffer.commentOut(start, end ?? start);
      start = end ?? start + 1;
    } else if (buffer.isExhausted) {
      buffer.giveUpFrom(start);
      return;
    } else if (!REMEDIES.some((remedy) => remedy(buffer, { start, end, failure }))) {
      dropStatement(buffer, { start, end, failure });
      isHeaderLost ||= isHeader;
    }
  }
}

function check(buffer: RepairBuffer, start: number): StatementCheck {
  if (buffer.textAt(start) === '') return { start, end: start + 1 };
  const end = buffer.statementEnd(start);
  const result = buffer.parse(buffer.join(start, end));
  if (!(result instanceof TomlError) || result.message === DEFINED_TWICE) {
    // The parser accepts a BOM at the start of the statement, but inside a file it is a fault.
    if (!buffer.textAt(start).startsWith('\uFEFF')) return { start, end };
    return { start, end, failure: { index: start, message: 'there is a byte order mark inside the file' } };
  }
  const index = Math.min(start + result.line, end ?? buffer.lines.length) - 1;
  return { start, end, failure: { index, message: result.message } };
}

/** Tries `text` as line `index`. Undoes that and returns false if an error remains on line `beyond` or above it. */
function attempt(buffer: RepairBuffer, start: number, index: number, text: string, beyond: number): boolean {
  const old = buffer.textAt(index);
  buffer.rewrite(index, text);
  const { failure } = check(buffer, start);
  if (!failure || failure.index > beyond) return true;
  buffer.rewrite(index, old);
  return false;
}

function dropFence(buffer: RepairBuffer, { failure: { index } }: Broken): boolean {
  if (!/^\s*(?:`{3,}|~{3,})[\w-]*\s*$/.test(buffer.textAt(index))) return false;
  buffer.report('fence', index, true);
  buffer.lines.splice(index, 1);
  return true;
}

function keepOurSide(buffer: RepairBuffer, { failure: { index } }: Broken): boolean {
  if (!/^(?:<{7}|={7}$|>{7})/.test(buffer.textAt(index))) return false;
  const find = (marker: RegExp): number => buffer.lines.findIndex((line, at) => at >= index && marker.test(line.text));
  const [middle, last] = [find(/^(?:\|{7}|={7})/), find(/^>{7}/)];
  buffer.report('merge-conflict', index, false);
  if (middle >= 0) buffer.commentOut(middle, last + 1);
  buffer.commentOut(index, index + 1);
  return true;
}

function fixSpelling(buffer: RepairBuffer, { start, failure: { index } }: Broken): boolean {
  const { text, kinds } = fixTypingSlips(buffer.textAt(index));
  if (kinds.length === 0 || !attempt(buffer, start, index, text, index)) return false;
  for (const kind of kinds) buffer.report(kind, index, true);
  return true;
}

/** Comments out the leftover items of a multi-line array whose first line some tool has removed. */
function dropHalfArray(buffer: RepairBuffer, { start }: Broken): boolean {
  const end = buffer.statementEnd(start, 1, buffer.nextStatement(start));
  if (end === undefined || buffer.parse(`array = [${buffer.join(start, end)}`) instanceof TomlError) return false;
  buffer.report('half-array', start, /^\s*#.*=\s*\[\s*$/.test(buffer.textAt(start - 1).slice(0, 500)));
  buffer.commentOut(start, end);
  return true;
}

/** Adds a missing closing quote or bracket. Does nothing if the file looks cut off, since more may be missing. */
function closeStatement(buffer: RepairBuffer, { start, end }: Broken): boolean {
  const last = (end ?? lastCodeLine(buffer, start) + 1) - 1;
  const line = buffer.textAt(last);
  const code = withoutComment(line);
  if (!buffer.lines[last]?.eol || /[,[{]$/.test(code)) return false;
  const closers = end === undefined ? [']', '}'] : (/=\s*(["'])[\w./:@~-]+$/.exec(code)?.slice(1) ?? []);
  const closes = (closer: string): boolean =>
    attempt(buffer, start, last, code + closer + line.slice(code.length), Number.POSITIVE_INFINITY);
  if (!closers.some(closes)) return false;
  buffer.report('unclosed', start, true);
  return true;
}

function lastCodeLine(buffer: RepairBuffer, start: number): number {
  let index = buffer.nextStatement(start) - 1;
  while (index > start && isFiller(buffer.textAt(index))) index--;
  return index;
}

function dropStatement(buffer: RepairBuffer, { start, end, failure }: Broken): void {
  const isWord = /^[^=#]*=\s*[A-Za-z]/.test(buffer.textAt(start));
  if (end === undefined || failure.message === UNCLOSED_STRING)
    buffer.report('unclosed', end ? failure.index : start, false);
  else if (isWord) buffer.report('unquoted-value', start, false);
  else buffer.report('other', failure.index, false, { message: failure.message });
  buffer.commentOut(start, end ?? buffer.nextStatement(start));
}
