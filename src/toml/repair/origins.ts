import { diffArrays } from 'diff';

/** For each line of `after`, the index of the line of `before` that it is, was moved from, or stands in place of. */
export function traceLines(before: string, after: string): number[] {
  const runs = diffArrays(before.split('\n'), after.split('\n'));
  const removed = new Map<string, number[]>();
  const lines: { index: number; added?: string }[] = [];
  let index = 0;
  let replaced = 0;
  for (const run of runs) {
    if (!run.added) replaced = run.removed ? index : index + run.value.length - 1;
    for (const text of run.value) {
      if (run.added) lines.push({ index: replaced, added: essence(text) });
      else if (run.removed) removed.set(essence(text), [...(removed.get(essence(text)) ?? []), index++]);
      else lines.push({ index: index++ });
    }
  }
  return lines.map((line) => (line.added && removed.get(line.added)?.shift()) || line.index);
}

/** A line stays the same line when it is indented, lined up or commented out. */
function essence(line: string): string {
  return line.replace(/[\s#]/g, '');
}
