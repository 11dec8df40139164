import { Writable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { input } from '@inquirer/prompts';
import { Cancelled } from '../model/failure.ts';
import { printable } from '../report/line.ts';

/** Inquirer redraws its line with escape codes, which a dumb terminal would print. A carriage return does as well. */
function dumbOutput(): Writable {
  return new Writable({
    write(chunk, _, done) {
      process.stderr.write(stripVTControlCharacters(String(chunk).replaceAll('\x1b[G', '\r')), done);
    },
  });
}

const unstyled = (text: string): string => text;

const THEME = {
  prefix: '>',
  style: { answer: unstyled, message: unstyled, error: unstyled, defaultAnswer: (text: string) => `[${text}]` },
  validationFailureMode: 'clear',
} as const;

/** Says what is wrong with an answer. */
type Check = (answer: string) => string | undefined;

/** The whole lines that were pasted behind an answer. Inquirer would drop them. */
let pasted: string[] = [];

async function askTerminal(message: string, preset: string, check: Check): Promise<string> {
  let lastKeys = '';
  const noteKeys = (keys: Buffer): void => {
    lastKeys = String(keys);
  };
  const validate = (answer: string): string | true => {
    const fault = check(answer);
    pasted = fault === undefined ? lastKeys.split(/\r\n?|\n/).slice(1, -1) : [];
    return fault === undefined || printable(fault);
  };
  const closed = new AbortController();
  const cancel = (): void => closed.abort();
  process.stdin.prependListener('data', noteKeys).once('end', cancel);
  try {
    const output = process.env.TERM === 'dumb' ? dumbOutput() : process.stderr;
    const question = { message, default: preset || undefined, validate, theme: THEME };
    return await input(question, { output, signal: closed.signal });
  } catch (error) {
    throw error instanceof Error && /^(Exit|Abort)PromptError$/.test(error.name) ? new Cancelled() : error;
  } finally {
    process.stdin.off('data', noteKeys).off('end', cancel);
  }
}

/** One line of input; Enter alone gives `preset`. After a wrong answer, the rest of a paste is dropped. */
export async function askLine(message: string, preset: string, check: Check): Promise<string> {
  const line = pasted.shift();
  const answer = line || preset;
  if (line === undefined || answer !== printable(answer) || check(answer) !== undefined) {
    return askTerminal(printable(message), printable(preset), check);
  }
  process.stderr.write(`${THEME.prefix} ${printable(message)} ${answer}\n`);
  return answer;
}

/** Enter alone says no. */
export async function confirm(question: string): Promise<boolean> {
  const answer = await askLine(`${question} (y/N)`, '', (typed) =>
    /^\s*(y|yes|n|no|)\s*$/i.test(typed) ? undefined : 'Type y or n.',
  );
  return /y/i.test(answer);
}
