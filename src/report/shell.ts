import { quote } from 'shlex';
import { printable } from './line.ts';

/** A word with control characters goes in `$'…'`, which a shell turns back into them. */
function quoteWord(word: string): string {
  return printable(word) === word ? quote(word) : `$'${printable(word.replace(/[\\']/g, '\\$&'))}'`;
}

export function shellCommand(words: readonly string[]): string {
  return words.map(quoteWord).join(' ');
}
