import { maskValue } from '../../secrets/mask.ts';
import type { Decision, Pattern } from './rule.ts';

/** The command of ours that writes each decision. */
export const VERBS = { allow: 'allow', prompt: 'ask', forbidden: 'forbid' } as const satisfies Record<Decision, string>;

/** Quotes only what a shell would change, as a person would. Codex treats `HEAD~1` and `'HEAD~1'` differently. */
function shellWord(word: string): string {
  return /[\s'"\\$`*?[\]&|;<>()]|^[~#]|^$|\{.*(,|\.\.).*\}/s.test(word) ? `'${word.replaceAll("'", "'\\''")}'` : word;
}

export const shellLine = (words: readonly string[]): string => words.map(shellWord).join(' ');

/** Each word is read as an argument of those before it, which may say that it is a secret. */
export function maskedPattern(pattern: Pattern): Pattern {
  const masked = (maskValue(['command'], pattern.flat()) as string[]).values();
  return pattern.map((words) => words.map(() => masked.next().value ?? ''));
}

const MAX_WORD = 60;

/** `git push {-f,--force}`, with secrets masked. */
export function describePattern(pattern: Pattern): string {
  const isMask = (word: string): boolean => /^[\w=:-]*\*{8}$/.test(word);
  const shown = (word: string): string =>
    isMask(word) ? word : shellWord(word.length > MAX_WORD ? `${word.slice(0, MAX_WORD - 1)}…` : word);
  return maskedPattern(pattern)
    .map((words) => (words.length === 1 ? words.map(shown).join() : `{${words.map(shown).join()}}`))
    .join(' ');
}
