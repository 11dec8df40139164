export type SecretSpan = readonly [start: number, end: number];

/** A faster `matchAll` for texts that rarely match: `matchAll` copies its pattern, which costs more than a search. */
export function matchesOf(text: string, pattern: RegExp): RegExpExecArray[] {
  return text.search(pattern) === -1 ? [] : [...text.matchAll(pattern)];
}

/** The span of the group `secret` in each match that passes `test`. The pattern needs the flags `d` and `g`. */
export function secretSpans(text: string, pattern: RegExp, test: (secret: string) => boolean): SecretSpan[] {
  return matchesOf(text, pattern).flatMap(({ indices }) => {
    const span = indices?.groups?.secret;
    return span && test(text.slice(...span)) ? [span] : [];
  });
}

export const shifted = (spans: readonly SecretSpan[], by: number): SecretSpan[] =>
  spans.map(([start, end]) => [start + by, end + by]);
