import type { FileUpdate } from '../model/config/change.ts';
import { type Machine, shortPath, userFilePath } from '../model/paths.ts';
import { replacements } from './hunks.ts';
import { bad, bold, dim, good, type Line } from './line.ts';
import { linesOf, maskedFileLines } from './mask.ts';

const CONTEXT = 2;

export function actionOf({ before, after }: FileUpdate): 'created' | 'changed' | 'deleted' {
  return before === undefined ? 'created' : after === undefined ? 'deleted' : 'changed';
}

/** The changed lines of one file, masked, with a little context. */
export function diffLines({ path, before = '', after = '' }: FileUpdate): Line[] {
  const changes = replacements(linesOf(before), linesOf(after));
  const first = (changes[0]?.newStart ?? 0) - CONTEXT;
  const added = maskedFileLines(path, after, first);
  const removed = changes.some(({ oldCount }) => oldCount > 0) ? maskedFileLines(path, before, first) : [];
  const marked = (mark: string, lines: string[], start: number, end: number): string[] =>
    lines.slice(start, end).map((line) => `${mark} ${line}`.trimEnd());
  let shown = 0;
  return changes.flatMap(({ oldStart, oldCount, newStart, newCount }, index) => {
    const from = Math.max(shown, newStart - CONTEXT);
    const gap = from > shown ? [dim(`@ line ${from + 1}`)] : [];
    const end = newStart + newCount;
    shown = Math.min(end + CONTEXT, changes[index + 1]?.newStart ?? Infinity);
    return [
      ...gap,
      ...marked(' ', added, from, newStart).map(dim),
      ...marked('-', removed, oldStart, oldStart + oldCount).map(bad),
      ...marked('+', added, newStart, end).map(good),
      ...marked(' ', added, end, shown).map(dim),
    ];
  });
}

export function planDiff(updates: readonly FileUpdate[], machine: Machine): Line[] {
  const labels = { created: ' (new file)', changed: '', deleted: ' (deleted)' };
  const rank = ({ path }: FileUpdate): number => (path === userFilePath(machine) ? 0 : 1);
  return updates
    .toSorted((a, b) => rank(a) - rank(b))
    .flatMap((update, index) => [
      ...(index > 0 ? [''] : []),
      [bold(shortPath(machine, update.path)), dim(labels[actionOf(update)])],
      ...diffLines(update),
    ]);
}
