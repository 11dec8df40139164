import { distance } from 'fastest-levenshtein';

/** Joins items as in a sentence: `a`, `a and b`, `a, b and c`. */
export function listOf(items: readonly string[], conjunction: 'and' | 'or' = 'and'): string {
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} ${conjunction} ${items.at(-1)}`;
}

/** The first `limit` items, and a count of the rest, as in `a, b and 3 more`. */
export function shortListOf(items: readonly string[], limit: number, total = items.length): string {
  return listOf(total > limit ? [...items.slice(0, limit), `${total - limit} more`] : items);
}

export function quotedChoices(values: readonly string[]): string {
  const quoted = values.map((value) => `"${value}"`);
  return listOf(quoted, 'or');
}

export function counted(count: number, singular: string, plural = `${singular}s`): string {
  return `${count} ${count === 1 ? singular : plural}`;
}

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

const squash = (word: string): string => word.toLowerCase().replace(/[-_ ]/g, '');

/** The candidate that `word` is most likely a typo of, ignoring case and separators. */
export function nearMiss(word: string, candidates: Iterable<string>): string | undefined {
  const typed = squash(word);
  let best: string | undefined;
  let limit = Math.min(3, Math.max(1, Math.floor(typed.length / 4))) + 1;
  for (const candidate of candidates) {
    const known = squash(candidate);
    if (Math.abs(known.length - typed.length) >= limit) continue;
    const gap = isSwap(typed, known) ? 1 : distance(typed, known);
    if (gap < limit) [best, limit] = [candidate, gap];
  }
  return best;
}

const digitsOf = (word: string): string => word.replace(/\D/g, '');

/** Finds the candidate that `word` is a typo of. Digits must match, since gpt-5.1 is not a typo of gpt-5.2. */
export function nearMissInLetters(word: string, candidates: readonly string[]): string | undefined {
  const sameDigits = candidates.filter((candidate) => digitsOf(candidate) === digitsOf(word));
  return nearMiss(word, sameDigits);
}

/** Whether two letters are swapped. That is one typo, although the edit distance counts it as two. */
function isSwap(a: string, b: string): boolean {
  return a.length === b.length && distance(a, b) === 2 && [...a].sort().join() === [...b].sort().join();
}

/** `Did you mean "x"? `, with a trailing space so that a remedy can follow. Empty when no candidate is near. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  const near = nearMiss(word, candidates);
  return near === undefined ? '' : `Did you mean "${near}"? `;
}

/** The most items that one message lists. Without a limit, an untrusted file could make a message of any length. */
export const MAX_ITEMS = 30;

/** A sentence followed by its items, each on a line of its own. */
export function withItems(sentence: string, items: readonly string[], limit = MAX_ITEMS): string {
  const rest = items.length > limit ? [`and ${items.length - limit} more`] : [];
  return [sentence, ...[...items.slice(0, limit), ...rest].map((item) => item.replaceAll('\n', '\\n'))].join('\n');
}

/** Matches `*` (any text) and `?` (one letter), ignoring case. Unlike a regex, it stays fast with many stars. */
export function matchesWildcards(pattern: string, text: string): boolean {
  const letters = [...text.toLowerCase()];
  let ends = [0];
  for (const sign of pattern.toLowerCase()) {
    const [first = Infinity] = ends;
    ends =
      sign === '*'
        ? [...letters.keys(), letters.length].filter((end) => end >= first)
        : ends.flatMap((end) => (end < letters.length && (sign === '?' || sign === letters[end]) ? end + 1 : []));
  }
  return ends.includes(letters.length);
}
