import { Writable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { input } from '@inquirer/prompts';
import { Cancelled, Failure } from '../model/core/failure.ts';
import { complaintOf } from '../model/wizard/flow.ts';
import { printable } from '../report/line.ts';

/** A stream for dumb terminals, which cannot handle Inquirer's escape codes. It erases a line by printing spaces. */
function dumbOutput(): Writable {
  let shown = 0;
  return new Writable({
    write(chunk, _, done) {
      const [kept = '', ...redrawn] = String(chunk).split('\x1b[2K').map(stripVTControlCharacters);
      const text = redrawn.at(-1) ?? kept;
      process.stderr.write(redrawn.length > 0 ? `\r${' '.repeat(shown)}\r${text}` : text);
      shown = Math.max(shown, text.length);
      done();
    },
  });
}

const unstyled = (text: string): string => text;

const THEME = {
  prefix: '>',
  style: { answer: unstyled, message: unstyled, defaultAnswer: (text: string) => `[${text}]` },
};

/** When several lines are pasted, Inquirer reads the first and drops the others. They are kept here. */
let pasted: string[] = [];
/** The text after the last line break of the latest paste. */
let unended = '';

async function askTerminal(message: string, preset: string): Promise<string> {
  const chunks: Buffer[] = [];
  const notePaste = (keys: Buffer): void => void chunks.push(keys);
  const closed = new AbortController();
  const cancel = (): void => closed.abort();
  process.stdin.prependListener('data', notePaste).once('end', cancel);
  const isDumb = process.env.TERM === 'dumb';
  try {
    // With TERM=dumb, Node's line editor treats Backspace as a letter, so change TERM until the question is answered.
    if (isDumb) process.env.TERM = 'unknown';
    const output = isDumb ? dumbOutput() : process.stderr;
    return await input({ message, default: preset || undefined, theme: THEME }, { output, signal: closed.signal });
  } catch (error) {
    throw error instanceof Error && /^(Exit|Abort)PromptError$/.test(error.name) ? new Cancelled() : error;
  } finally {
    if (isDumb) process.env.TERM = 'dumb';
    process.stdin.off('data', notePaste).off('end', cancel);
    pasted = String(Buffer.concat(chunks))
      .split(/\r\n?|\n/)
      .slice(1);
    unended = pasted.pop() ?? '';
  }
}

function nextLine(message: string, preset: string): Promise<string> | string {
  const line = pasted.shift();
  if (line === undefined || line !== printable(line)) return askTerminal(message, preset);
  process.stderr.write(`${THEME.prefix} ${message} ${line || preset}\n`);
  return line || preset;
}

/** Reads a multi-line paste that began with the line `first`, until the user presses Enter on an empty line. */
export async function restOfPaste(first: string): Promise<string> {
  let text = first;
  for (;;) {
    text += ['', ...pasted, unended].join('\n');
    const line = await askTerminal('Press Enter to read the JSON', '');
    text += line;
    if (line === '' && pasted.length === 0 && unended === '') return text;
  }
}

/** Asks for a line, and repeats the question while `read` throws a `Failure`. An empty answer means `preset`. */
export async function askLine<Value>(
  message: string,
  preset: string,
  read: (answer: string) => Value | Promise<Value>,
): Promise<Value> {
  for (;;) {
    try {
      return await read(await nextLine(printable(message), printable(preset)));
    } catch (error) {
      if (!(error instanceof Failure) || error instanceof Cancelled) throw error;
      // Discard the remaining pasted lines. After an invalid answer, they would answer the wrong questions.
      pasted = [];
      process.stderr.write(`${printable(complaintOf(error))}\n`);
    }
  }
}

/** Asks a yes-or-no question. Enter alone means no. */
export function confirm(question: string): Promise<boolean> {
  return askLine(`${question} (y/N)`, '', (typed) => {
    if (!/^\s*(y|yes|n|no|)\s*$/i.test(typed)) throw new Failure('Type y or n.');
    return /y/i.test(typed);
  });
}
