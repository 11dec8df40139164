import { Minimatch } from 'minimatch';
import type { Platform } from '../machine.ts';

/** Options for minimatch. `braceExpandMax` stops a hostile pattern such as `{a,b}{a,b}…` from taking seconds. */
const OPTIONS = {
  dot: true,
  noext: true,
  nonegate: true,
  nocomment: true,
  platform: 'linux',
  braceExpandMax: 1000,
} as const;

/** Translates a Codex glob for minimatch. A NUL makes an alternative in braces never match, since no path has one. */
function forMinimatch(pattern: string): string {
  // Codex reads the pattern's leading folders, up to the first wildcard, as plain text even if they contain braces.
  const folder = /^[^*?[]*\//.exec(pattern)?.[0] ?? '';
  const rest = pattern
    .slice(folder.length)
    // To Codex, an empty alternative matches nothing: `.env{,.local}` leaves `.env` readable.
    .replace(/(?<=[{,])(?=[,}])/g, '\0')
    // To Codex, braces are a list even without a comma: `{a}` means `a`, and `{1..3}` is not a range.
    .replace(/(?<!\\)\{/g, '{\0,')
    // Codex has no named character classes, such as `[[:alpha:]]`.
    .replaceAll('[[:', '[\\[:');
  return folder.replace(/[{}]/g, '\\$&') + rest;
}

/** Builds a test of whether a deny pattern matches a path. Pattern and path must use forward slashes. */
export function patternTest(pattern: string): (path: string) => boolean {
  try {
    const matcher = new Minimatch(forMinimatch(pattern), OPTIONS);
    return (path) => matcher.match(path);
  } catch {
    // minimatch refuses a pattern of over 64 KB.
    return () => false;
  }
}

export const matchesPattern = (pattern: string, path: string): boolean => patternTest(pattern)(path);

/**
 * Whether a path has glob characters. Codex joins the project's path to each relative deny pattern without escaping
 * it, so a folder such as `/work/[app]` is misread as part of the pattern.
 */
export function hasPatternSigns(platform: Platform, path: string): boolean {
  return /[*?[\]{}]/.test(path) || (platform !== 'win32' && path.includes('\\'));
}
