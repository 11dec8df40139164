import { type Hunk, hunksBetween, splitLines } from '../merge/lines.ts';

const linesOf = (text: string): string[] => splitLines(text.replace(/^\uFEFF/, ''));

const overlap = (a: Hunk, b: Hunk): boolean => a.start < b.end && b.start < a.end;
const isSame = (a: Hunk, b: Hunk): boolean => JSON.stringify(a) === JSON.stringify(b);

/** Undoes a save line by line and keeps later edits. Returns undefined if a later edit touched the same lines. */
export function undoLines(current: string, before: string, after: string): string | undefined {
  const [saved, lines] = [linesOf(after), linesOf(current)];
  const later = hunksBetween(saved, lines);
  const ours = hunksBetween(saved, linesOf(before)).filter((hunk) => !later.some((other) => isSame(hunk, other)));
  if (ours.some((hunk) => later.some((other) => overlap(hunk, other)))) return undefined;

  const eol = /\r?\n/.exec(current)?.[0] ?? '\n';
  for (const hunk of ours.toReversed()) {
    const above = later.filter(({ start, end }) => end <= hunk.start && start < hunk.end);
    const shift = above.reduce((sum, other) => sum + other.lines.length - (other.end - other.start), 0);
    lines.splice(hunk.start + shift, hunk.end - hunk.start, hunk.lines.map((line) => line + eol).join(''));
  }
  const parts = lines.filter(Boolean);
  const ended = parts.map((part, index) => (part.endsWith('\n') || index === parts.length - 1 ? part : part + eol));
  return (current.startsWith('\uFEFF') ? '\uFEFF' : '') + ended.join('');
}
