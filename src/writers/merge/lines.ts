import { diffArrays } from 'diff';

/** If more lines than this differ, the whole file counts as rewritten, since the diff takes quadratic time. */
const MAX_CHANGED_LINES = 3000;

/** One difference between two texts: `lines` replace the old lines from `start` up to `end`. */
export interface Hunk {
  start: number;
  end: number;
  lines: string[];
}

const bare = (line: string): string => line.replace(/\r?\n$/, '');

/** The differences between two texts. Line endings are ignored, since Codex and editors convert whole files. */
export function hunksBetween(base: string[], other: string[]): Hunk[] {
  const runs = diffArrays(base.map(bare), other.map(bare), { maxEditLength: MAX_CHANGED_LINES });
  if (!runs) return [{ start: 0, end: base.length, lines: other.map(bare) }];
  const hunks: Hunk[] = [];
  let position = 0;
  for (const { added, removed, value } of runs) {
    const last = hunks.at(-1);
    const hunk = last?.end === position ? last : { start: position, end: position, lines: [] };
    if (!added) position += value.length;
    if (added) hunk.lines = value;
    if (removed) hunk.end = position;
    if ((added || removed) && hunk !== last) hunks.push(hunk);
  }
  return hunks;
}

/** The three inputs of a merge: the version last applied, this machine's version, and the exported folder's version. */
export type Versions<Value> = readonly [base: Value, own: Value, theirs: Value];

/** Which version wins a merge. `open` means undecided: the local version stays, and the next `apply` asks again. */
export type Side = 'own' | 'theirs' | 'open';

/** Decides which version wins a merge. `what` names a part of the file, or is undefined for the whole file. */
export type Judge = (what: string | undefined, versions: Versions<string | undefined>) => Side;

export function eachVersion<From, To>([base, own, theirs]: Versions<From>, map: (from: From) => To): Versions<To> {
  return [map(base), map(own), map(theirs)];
}

export const splitLines = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

export interface MergedText {
  text: string;
  /** The common ancestor for the next merge. It omits undecided changes, so that they are offered again. */
  base: string;
}

/** Whether a local and an exported change conflict. `shared` holds the base lines that both changes replace. */
export type Clash = (shared: string[], own: Hunk, theirs: Hunk) => boolean;

/** Whether the local change already includes the incoming change, as when both added the same lines. */
function contains(own: Hunk, theirs: Hunk): boolean {
  const [outer = '', inner = ''] = [own, theirs].map(({ lines }) => ['', ...lines, ''].join('\n'));
  const hasLines = theirs.lines.length > 0 ? outer.includes(inner) : own.lines.length === 0;
  return own.start <= theirs.start && theirs.end <= own.end && hasLines;
}

/** Applies the hunks to `base`. No two hunks may replace the same line with different text. */
function withHunks(base: readonly string[], hunks: readonly Hunk[], eol: string): string {
  const slots = [...base.map((line) => ({ added: [] as string[], line })), { added: [], line: '' }];
  for (const { start, end, lines } of hunks.toSorted((a, b) => Number(a.end > a.start) - Number(b.end > b.start))) {
    for (const slot of slots.slice(start, end)) slot.line = '';
    slots[start]?.added.push(lines.map((line) => `${line}\n`).join(''));
  }
  const parts = slots.flatMap(({ added, line }) => [...added, line]).filter(Boolean);
  return parts.map((part) => part.replace(/\n?$/, '\n').replace(/\r?\n/g, eol)).join('');
}

/** Applies to `own` the changes that `theirs` made to `base`. On conflicts, calls `settle` once to pick a side. */
export function mergeLines([base, own, theirs]: Versions<string[]>, clash: Clash, settle: () => Side): MergedText {
  const [edits, changes] = [hunksBetween(base, own), hunksBetween(base, theirs)];
  const clashes = (edit: Hunk, change: Hunk): boolean =>
    clash(base.slice(Math.max(edit.start, change.start), Math.min(edit.end, change.end)), edit, change);
  const fresh = changes.filter((change) => !edits.some((edit) => contains(edit, change)));
  const contested = fresh.filter((change) => edits.some((edit) => clashes(edit, change)));
  const side = contested.length > 0 ? settle() : 'own';
  const isAgreed = (change: Hunk): boolean => !contested.includes(change);
  const kept = edits.filter((edit) => side !== 'theirs' || !contested.some((change) => clashes(edit, change)));
  const taken =
    side === 'theirs'
      ? changes.filter((change) => !kept.some((edit) => contains(edit, change)))
      : fresh.filter(isAgreed);
  const eol = /\r?\n/.exec(own.join(''))?.[0] ?? '\n';
  return {
    text: taken.length > 0 ? withHunks(base, [...kept, ...taken], eol) : own.join(''),
    base: side === 'open' ? withHunks(base, changes.filter(isAgreed), '\n') : theirs.join(''),
  };
}
