import type { Message } from '../../model/core/checks/finding.ts';
import { Cancelled, Failure, UsageFailure } from '../../model/core/failure.ts';
import type { Machine } from '../../model/core/machine.ts';
import { didYouMean, quotedChoices } from '../../model/core/words.ts';
import { type Line, paint, toJson } from '../../report/line.ts';
import { messageLines } from '../../report/messages.ts';
import { wrapHanging } from '../../report/wrap.ts';
import { canAsk, type Output, stderr, stdout, wantsColour } from '../../system/terminal.ts';

/** The flags that mean the same in every command that takes them. */
export interface Flags {
  C?: string;
  json?: boolean;
  yes?: boolean;
  dryRun?: boolean;
  profile?: string;
  project?: boolean;
}

/** One run of a command. `Own` is the type of the flags that only this command takes. */
export interface Session<Own = object> {
  machine: Machine;
  flags: Flags & Own;
  /** The command's name and arguments, as the undo history will list them. */
  words: string[];
  /** True when the user named no command, so that `init` runs by default. */
  isDefault?: boolean;
}

/** The function that carries out a command. It resolves to the exit code. */
export type Run<Own = object> = (session: Session<Own>, args: string[]) => Promise<number>;

function writeLines(output: Output, lines: readonly Line[]): void {
  const coloured = wantsColour(output);
  const { columns } = output;
  const isVerbatim = (line: Line): boolean => [line].flat().some((span) => typeof span !== 'string' && span.verbatim);
  // Wrap lines only in a terminal, so that a script gets each message on one line.
  const rows = columns
    ? lines.flatMap((line): Line[] => (isVerbatim(line) ? [line] : wrapHanging(line, columns)))
    : lines;
  if (rows.length > 0) output.write(rows.map((row) => `${paint(row, coloured)}\n`).join(''));
}

export function print(lines: readonly Line[]): void {
  writeLines(stdout, lines);
}

/** Prints to standard error, which keeps standard output for the command's result. */
export function printAside(lines: readonly Line[]): void {
  writeLines(stderr, lines);
}

export function printMessages(machine: Machine | undefined, messages: readonly Message[]): void {
  printAside(messages.flatMap((message) => messageLines(message, machine)));
}

export function printJson(result: unknown): void {
  stdout.write(`${toJson(result)}\n`);
}

export function errorMessage({ message, place, remedy }: Failure): Message {
  return { severity: 'error', message, place, remedy };
}

/** Builds the error for a typed word that is not in `choices`. `what` names the flag or argument, as in `--effort`. */
export function badChoice(what: string, typed: string, choices: readonly string[]): UsageFailure {
  const remedy = `${didYouMean(typed, choices)}Use ${quotedChoices(choices)}.`;
  return new UsageFailure(`${what} cannot be "${typed}".`, remedy);
}

export const noteMessage = (message: string): Message => ({ severity: 'note', message });

export const printNotes = (notes: readonly string[]): void => printMessages(undefined, notes.map(noteMessage));

/** Whether a command may ask optional questions. `--yes` and `--dry-run` skip them. */
export const isInteractive = ({ yes, dryRun }: Flags): boolean => canAsk() && !yes && !dryRun;

/** Asks a yes-or-no question. The prompt library is imported lazily, since most runs ask nothing. */
export async function askYesNo(question: string): Promise<boolean> {
  return (await import('../../prompts/ask.ts')).confirm(question);
}

/** Asks for consent to what was just printed, and throws unless the user says yes. */
export async function askToGoAhead(): Promise<void> {
  if (!canAsk())
    throw new Failure('This needs your consent, so nothing was written.', 'Run it again with --yes to go ahead.');
  if (!(await askYesNo('Go ahead?'))) throw new Cancelled();
}
