import { split } from 'shlex';
import { UsageFailure } from '../../model/failure.ts';
import { attempt } from '../../system/errors.ts';

const EXAMPLE = 'Give the plain words that the command starts with, as in `-- git push`.';

/** The words of a rule. A single argument is split as a shell would split it. */
export function typedWords(args: readonly string[]): string[] {
  const words = args.length === 1 ? attempt(() => split(args[0] ?? '')) : [...args];
  if (!words) throw new UsageFailure('A quote in that command is never closed.', EXAMPLE);
  if (words.length === 0) throw new UsageFailure('The command is empty.', EXAMPLE);
  return words;
}
