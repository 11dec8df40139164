import { split } from 'shlex';
import { UsageFailure } from '../../model/failure.ts';
import { DEAD_WORD_REASONS, deadWord } from '../../model/subjects/rules/dead-words.ts';
import { attempt } from '../../system/errors.ts';

const EXAMPLE = 'Give the plain words that the command starts with, as in `-- git push`.';

/** The words of a rule. A single argument is split as a shell would split it. */
export function typedWords(args: readonly string[]): string[] {
  const words = args.length === 1 ? attempt(() => split(args[0] ?? '')) : [...args];
  if (!words) throw new UsageFailure('A quote in that command is never closed.', EXAMPLE);
  if (words.length === 0) throw new UsageFailure('The command is empty.', EXAMPLE);
  return words;
}

export function assertCanMatch(words: readonly string[]): void {
  for (const [position, word] of words.entries()) {
    const kind = word === ';' ? 'operator' : deadWord(word, position);
    if (kind)
      throw new UsageFailure(
        `A rule with ${JSON.stringify(word)} would never match: ${DEAD_WORD_REASONS[kind]}.`,
        EXAMPLE,
      );
  }
}
