import { diffArrays } from 'diff';
import type { FileUpdate } from '../model/core/config/change.ts';
import { configFile } from '../model/core/config/setup.ts';
import { type Machine, shortPath, startUpPaths, userFilePath } from '../model/core/machine.ts';
import { startUpTexts } from '../model/subjects/toolchains/index.ts';
import { applyToData, editsBetween } from '../toml/edits.ts';
import { formatKey } from '../toml/keys.ts';
import { formatDocument } from '../toml/write/format.ts';
import { bad, bold, dim, good, type Line, plainText } from './line.ts';
import { linesOf, maskedFileLines, maskedLines } from './mask.ts';

/** A run of lines that was replaced: zero-based starts, and how many lines on each side. */
interface Replacement {
  oldStart: number;
  oldCount: number;
  newStart: number;
  newCount: number;
}

/** If a section needs more edits than this, the diff shows the whole section as replaced. That keeps it fast. */
const MAX_EDITS = 400;

function uniquePositions(lines: readonly string[]): Map<string, number> {
  const positions = new Map<string, number>();
  for (const [index, line] of lines.entries()) positions.set(line, positions.has(line) ? -1 : index);
  return positions;
}

/** Pairs up the lines that occur exactly once in both texts. Diffing only the gaps between them is fast. */
function anchors(before: readonly string[], after: readonly string[]): [number, number][] {
  if (before.length + after.length <= MAX_EDITS) return [];
  const inAfter = uniquePositions(after);
  const pairs: [number, number][] = [];
  for (const [line, oldIndex] of uniquePositions(before)) {
    const newIndex = inAfter.get(line) ?? -1;
    if (oldIndex === -1 || newIndex === -1) continue;
    // Pairs must be in the same order in both texts. If only the previous pair breaks that order, its line has moved
    // down, so drop that pair. Keeping it would rule out every pair up to the line's new position.
    if (newIndex < (pairs.at(-1)?.[1] ?? -1) && newIndex > (pairs.at(-2)?.[1] ?? -1)) pairs.pop();
    if (newIndex > (pairs.at(-1)?.[1] ?? -1)) pairs.push([oldIndex, newIndex]);
  }
  return pairs;
}

function diffStretch(before: string[], after: string[], oldStart: number, newStart: number): Replacement[] {
  if (before.length === after.length && before.every((line, index) => line === after[index])) return [];
  const parts = diffArrays(before, after, { maxEditLength: MAX_EDITS });
  if (!parts) return [{ oldStart, oldCount: before.length, newStart, newCount: after.length }];
  const position = { oldStart, newStart };
  return parts.flatMap(({ added, removed, count }) => {
    const part = { ...position, oldCount: added ? 0 : count, newCount: removed ? 0 : count };
    position.oldStart += part.oldCount;
    position.newStart += part.newCount;
    return added || removed ? part : [];
  });
}

export function replacements(before: readonly string[], after: readonly string[]): Replacement[] {
  let [oldStart, newStart] = [0, 0];
  return [...anchors(before, after), [before.length, after.length] as const].flatMap(([oldEnd, newEnd]) => {
    const found = diffStretch(before.slice(oldStart, oldEnd), after.slice(newStart, newEnd), oldStart, newStart);
    [oldStart, newStart] = [oldEnd + 1, newEnd + 1];
    return found;
  });
}

const CONTEXT = 2;

export function actionOf({ before, after }: FileUpdate): 'created' | 'changed' | 'deleted' {
  return before === undefined ? 'created' : after === undefined ? 'deleted' : 'changed';
}

/** The diff of one file, with its secrets masked and a few unchanged lines around each change. */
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

/** Whether an update only adds or removes one of our shell start-up scripts. The diff hides their long text. */
const isStockScript = ({ path, before, after }: FileUpdate, machine: Machine): boolean =>
  startUpPaths(machine).includes(path) && [before, after].every((text) => !text || startUpTexts().includes(text));

export function planDiff(updates: readonly FileUpdate[], machine: Machine): Line[] {
  const labels = { created: ' (new file)', changed: '', deleted: ' (deleted)' };
  const rank = ({ path }: FileUpdate): number => (path === userFilePath(machine) ? 0 : 1);
  return updates
    .toSorted((a, b) => rank(a) - rank(b))
    .flatMap((update, index) => [
      ...(index > 0 ? [''] : []),
      [bold(shortPath(machine, update.path)), dim(labels[actionOf(update)])],
      ...(isStockScript(update, machine)
        ? [dim("  codex-setup's start-up file, the same on every machine")]
        : diffLines(update)),
    ]);
}

/** Formats an update for the user to paste into a read-only file: TOML for a config, and a diff for other files. */
export function snippetLines(update: FileUpdate): string[] {
  const { path, before, after } = update;
  if (!path.endsWith('.toml')) return diffLines(update).map(plainText);
  const edits = editsBetween(configFile(path, before).doc.data, configFile(path, after).doc.data);
  const removals = edits.flatMap((edit) => (edit.op === 'remove' ? `# remove ${formatKey(edit.path)}` : []));
  return [...removals, ...maskedLines(formatDocument(applyToData({}, edits)))];
}
