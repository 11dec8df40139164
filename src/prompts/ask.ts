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

/** One line of input. `check` returns what is wrong with an answer; Enter alone gives `preset`. */
export async function askLine(
  message: string,
  preset: string,
  check: (answer: string) => string | undefined,
): Promise<string> {
  const theme = {
    prefix: '>',
    style: { answer: unstyled, message: unstyled, error: unstyled, defaultAnswer: (text: string) => `[${text}]` },
  };
  const validate = (answer: string): string | true => {
    const fault = check(answer);
    return fault === undefined || printable(fault);
  };
  const closed = new AbortController();
  const cancel = (): void => closed.abort();
  process.stdin.once('end', cancel);
  try {
    const output = process.env.TERM === 'dumb' ? dumbOutput() : process.stderr;
    const question = {
      message: printable(message),
      default: printable(preset) || undefined,
      validate,
      theme: { ...theme, validationFailureMode: 'clear' as const },
    };
    return await input(question, { output, signal: closed.signal });
  } catch (error) {
    throw error instanceof Error && /^(Exit|Abort)PromptError$/.test(error.name) ? new Cancelled() : error;
  } finally {
    process.stdin.off('end', cancel);
  }
}

/** Enter alone says no. */
export async function confirm(question: string): Promise<boolean> {
  const answer = await askLine(`${question} (y/N)`, '', (typed) =>
    /^\s*(y|yes|n|no|)\s*$/i.test(typed) ? undefined : 'Type y or n.',
  );
  return /y/i.test(answer);
}
