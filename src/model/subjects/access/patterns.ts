import type { Platform } from '../../paths.ts';

/** Matching is exponential in the number of stars, and real patterns have few. */
const MAX_STARS = 4;
const WILDCARDS: Record<string, string> = { '**/': '(?:.*/)?', '**': '.*', '*': '[^/]*', '?': '[^/]' };

/** A test for the paths that a deny pattern covers. Both have forward slashes. */
export function patternTest(pattern: string): (path: string) => boolean {
  if ((pattern.match(/\*+/g)?.length ?? 0) > MAX_STARS) return () => false;
  const source = pattern.replace(/\*\*\/?|\[!?(?:[a-z]-[a-z]|\d-\d|[\w.])+\]|\W/g, (token) =>
    token.length > 2 && token.startsWith('[') ? token.replace('[!', '[^') : (WILDCARDS[token] ?? `\\${token}`),
  );
  try {
    const expression = new RegExp(`^${source}$`);
    return (path) => expression.test(path);
  } catch {
    // A range that runs backwards matches nothing.
    return () => false;
  }
}

export const matchesPattern = (pattern: string, path: string): boolean => patternTest(pattern)(path);

/** Codex joins a folder's path and a pattern without escaping the path. */
export function hasPatternSigns(platform: Platform, path: string): boolean {
  return /[*?[\]{}]/.test(path) || (platform !== 'win32' && path.includes('\\'));
}
