import { Draft } from '../draft.ts';
import { editToml } from '../editor.ts';
import type { Edit } from '../edits.ts';
import type { TomlDocument } from '../parse.ts';
import { isTable, type KeyPath, sameValue, type TomlValue, valueAt } from '../values.ts';
import type { Aliases } from './aliases.ts';
import type { RepairBuffer } from './buffer.ts';
import { fault } from './faults.ts';

export type Prefer = (path: KeyPath, first: TomlValue, second: TomlValue) => 'first' | 'second' | undefined;

interface Clash {
  /** From the two definitions down to the values that differ. */
  steps: string[];
  first: TomlValue;
  second: TomlValue;
}

/** Merges each second definition into the first. Of two different values, the loser is commented out. */
export function mergeDuplicates(buffer: RepairBuffer, doc: TomlDocument, aliases: Aliases, prefer: Prefer): string {
  const realPath = (path: KeyPath): KeyPath =>
    path.map((step) => (typeof step === 'string' ? aliases.strip(step) : step));
  const lineOf = (path: KeyPath): number => buffer.originAt((doc.lineOf(path) ?? 1) - 1);
  const draft = new Draft(doc.data);
  const edits: Edit[] = [];
  // Inner ones first: the paths of the outer ones stay as they are.
  const seconds = aliasedPaths(doc.data, [], aliases).sort((a, b) => b.length - a.length || lineOf(a) - lineOf(b));
  for (const from of seconds) {
    const to = [...from.slice(0, -1), ...realPath(from.slice(-1))];
    const clashes = clashesBetween(draft.at(to), draft.at(from), []);
    if (clashes.length === 0) buffer.faults.push({ ...fault('duplicate', lineOf(from), true), path: realPath(to) });
    const losers = clashes.map(({ steps, first, second }): Edit => {
      const path = realPath([...to, ...steps]);
      const winner = prefer(path, first, second);
      const firstPath = [...to, ...steps];
      const conflict = {
        first,
        second,
        firstLine: lineOf(doc.lineOf(firstPath) ? firstPath : to),
        secondLine: lineOf([...from, ...steps]),
      };
      buffer.faults.push({ ...fault('conflict', conflict.secondLine, winner !== undefined), path, conflict });
      return { op: 'commentOut', path: winner === 'second' ? firstPath : [...from, ...steps] };
    });
    for (const edit of [...losers, { op: 'move', from, to } as const]) {
      draft.apply(edit);
      edits.push(edit);
    }
  }
  return aliases.strip(editToml(doc, edits).text);
}

function aliasedPaths(value: TomlValue, path: KeyPath, aliases: Aliases): KeyPath[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => aliasedPaths(item, [...path, index], aliases));
  if (!isTable(value)) return [];
  return Object.entries(value).flatMap(([name, child]) => {
    const inside = aliasedPaths(child, [...path, name], aliases);
    return aliases.strip(name) === name ? inside : [[...path, name], ...inside];
  });
}

function clashesBetween(first: TomlValue | undefined, second: TomlValue | undefined, steps: string[]): Clash[] {
  if (first === undefined || second === undefined) return [];
  if (!isTable(first) || !isTable(second)) return sameValue(first, second) ? [] : [{ steps, first, second }];
  return Object.entries(second).flatMap(([name, value]) =>
    clashesBetween(valueAt(first, [name]), value, [...steps, name]),
  );
}
