import { diffArrays } from 'diff';

/** A run of lines that was replaced: zero-based starts, and how many lines on each side. */
interface Replacement {
  oldStart: number;
  oldCount: number;
  newStart: number;
  newCount: number;
}

/** Past this many edits between two anchors, the stretch is shown as replaced whole. */
const MAX_EDITS = 400;

function uniquePositions(lines: readonly string[]): Map<string, number> {
  const positions = new Map<string, number>();
  for (const [index, line] of lines.entries()) positions.set(line, positions.has(line) ? -1 : index);
  return positions;
}

/** Lines that stand once on each side and keep their order. They keep a diff of thousands of changes linear. */
function anchors(before: readonly string[], after: readonly string[]): [number, number][] {
  if (before.length + after.length <= MAX_EDITS) return [];
  const inAfter = uniquePositions(after);
  const pairs: [number, number][] = [];
  for (const [line, oldIndex] of uniquePositions(before)) {
    const newIndex = inAfter.get(line) ?? -1;
    if (oldIndex === -1 || newIndex === -1) continue;
    // A line that moved far down would otherwise cost every anchor that it jumped over.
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
