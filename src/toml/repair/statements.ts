import { DEFINED_TWICE, UNCLOSED_STRING } from '../causes.ts';
import { TomlError } from '../parse.ts';
import { closedEnd, codeOf, nextStatement } from './extent.ts';
import { respell } from './spelling.ts';
import { isFiller, type Workbench } from './workbench.ts';

interface Check {
  start: number;
  /** The line after the statement; none if it is never closed. */
  end: number | undefined;
  failure?: { index: number; message: string };
}

type Broken = Required<Check>;

/** Changes the lines and reports the fault, or returns false if the fault is of another kind. */
type Remedy = (bench: Workbench, broken: Broken) => boolean;

const REMEDIES: Remedy[] = [dropFence, keepOurSide, fixSpelling, dropHalfArray, closeStatement];

/** Makes each statement valid by itself. Whether two of them clash is left for later. */
export function repairStatements(bench: Workbench): void {
  let isHeaderLost = false;
  for (let start = 0; start < bench.lines.length; ) {
    const { end, failure } = check(bench, start);
    const isHeader = /^\s*\[/.test(bench.textAt(start));
    if (!failure) {
      if (isHeader) isHeaderLost = false;
      // Without their header, these keys would land in the table above.
      if (isHeaderLost) bench.commentOut(start, end ?? start);
      start = end ?? start + 1;
    } else if (bench.isExhausted) {
      bench.giveUpFrom(start);
      return;
    } else if (!REMEDIES.some((remedy) => remedy(bench, { start, end, failure }))) {
      dropStatement(bench, { start, end, failure });
      isHeaderLost ||= isHeader;
    }
  }
}

function check(bench: Workbench, start: number): Check {
  if (bench.textAt(start) === '') return { start, end: start + 1 };
  const end = closedEnd(bench, start);
  const result = bench.parse(bench.join(start, end));
  if (!(result instanceof TomlError) || result.message === DEFINED_TWICE) {
    // The parser lets a BOM pass at the start of what it is given.
    if (!bench.textAt(start).startsWith('\uFEFF')) return { start, end };
    return { start, end, failure: { index: start, message: 'there is a byte order mark inside the file' } };
  }
  const index = Math.min(start + result.line, end ?? bench.lines.length) - 1;
  return { start, end, failure: { index, message: result.message } };
}

/** Keeps a new text for one line only if the statement then parses past `beyond`. */
function attempt(bench: Workbench, start: number, index: number, text: string, beyond: number): boolean {
  const old = bench.textAt(index);
  bench.rewrite(index, text);
  const { failure } = check(bench, start);
  if (!failure || failure.index > beyond) return true;
  bench.rewrite(index, old);
  return false;
}

function dropFence(bench: Workbench, { failure: { index } }: Broken): boolean {
  if (!/^\s*(?:`{3,}|~{3,})[\w-]*\s*$/.test(bench.textAt(index))) return false;
  bench.report('fence', index, true);
  bench.lines.splice(index, 1);
  return true;
}

function keepOurSide(bench: Workbench, { failure: { index } }: Broken): boolean {
  if (!/^(?:<{7}|={7}$|>{7})/.test(bench.textAt(index))) return false;
  const find = (marker: RegExp): number => bench.lines.findIndex((line, at) => at >= index && marker.test(line.text));
  const [middle, last] = [find(/^(?:\|{7}|={7})/), find(/^>{7}/)];
  bench.report('merge-conflict', index, false);
  if (middle >= 0) bench.commentOut(middle, last + 1);
  bench.commentOut(index, index + 1);
  return true;
}

function fixSpelling(bench: Workbench, { start, failure: { index } }: Broken): boolean {
  const { text, kinds } = respell(bench.textAt(index));
  if (kinds.length === 0 || !attempt(bench, start, index, text, index)) return false;
  for (const kind of kinds) bench.report(kind, index, true);
  return true;
}

/** What a tool leaves when it replaces, deletes or comments out only the first line of an array. */
function dropHalfArray(bench: Workbench, { start }: Broken): boolean {
  const end = closedEnd(bench, start, 1, nextStatement(bench, start));
  if (end === undefined || bench.parse(`array = [${bench.join(start, end)}`) instanceof TomlError) return false;
  bench.report('half-array', start, /^\s*#.*=\s*\[\s*$/.test(bench.textAt(start - 1).slice(0, 500)));
  bench.commentOut(start, end);
  return true;
}

/** Adds a missing quote or bracket, unless the text looks cut short: then more than that may be missing. */
function closeStatement(bench: Workbench, { start, end }: Broken): boolean {
  const last = (end ?? lastCodeLine(bench, start) + 1) - 1;
  const line = bench.textAt(last);
  const code = codeOf(line);
  if (!bench.lines[last]?.eol || /[,[{]$/.test(code)) return false;
  const closers = end === undefined ? [']', '}'] : (/=\s*(["'])[\w./:@~-]+$/.exec(code)?.slice(1) ?? []);
  const closes = (closer: string): boolean =>
    attempt(bench, start, last, code + closer + line.slice(code.length), Number.POSITIVE_INFINITY);
  if (!closers.some(closes)) return false;
  bench.report('unclosed', start, true);
  return true;
}

function lastCodeLine(bench: Workbench, start: number): number {
  let index = nextStatement(bench, start) - 1;
  while (index > start && isFiller(bench.textAt(index))) index--;
  return index;
}

function dropStatement(bench: Workbench, { start, end, failure }: Broken): void {
  const isWord = /^[^=#]*=\s*[A-Za-z]/.test(bench.textAt(start));
  if (end === undefined || failure.message === UNCLOSED_STRING)
    bench.report('unclosed', end ? failure.index : start, false);
  else if (isWord) bench.report('unquoted-value', start, false);
  else bench.report('other', failure.index, false, failure.message);
  bench.commentOut(start, end ?? nextStatement(bench, start));
}
