import { diffArrays } from 'diff';
import { parseToml, type TomlDocument } from '../parse.ts';
import { RepairBuffer, type SyntaxFault } from './buffer.ts';
import { type ChooseDuplicate, mergeDuplicates, parseWithAliases, withoutAliases } from './duplicates.ts';
import { repairStatements } from './statements.ts';

export interface SyntaxRepair {
  /** The faults, in the order of the original text. */
  faults: SyntaxFault[];
  /** The repaired text, which is always valid TOML. It is only a guess unless every fault is `repaired`. */
  text: string;
  doc: TomlDocument;
  /** The line of the original text that a line of the repaired text came from. */
  lineBefore(line: number): number;
}

/** Finds every syntax fault, and mends those that it can. `prefer` may choose between two values for one key. */
export function repairToml(original: string, { prefer }: { prefer: ChooseDuplicate }): SyntaxRepair {
  const bom = original.startsWith('\uFEFF') ? '\uFEFF' : '';
  const buffer = new RepairBuffer(original.slice(bom.length));
  repairStatements(buffer);
  const aliased = parseWithAliases(buffer);
  const merged = mergeDuplicates(buffer, aliased, prefer);
  const sources = traceLines(withoutAliases(aliased.text), merged);
  const text = bom + merged;
  return {
    faults: buffer.faults.sort((a, b) => a.line - b.line),
    text,
    doc: text === aliased.text ? aliased : parseToml(text),
    lineBefore: (line) => buffer.originAt(sources[line - 1] ?? buffer.lines.length),
  };
}

/** For each line of `after`, the index of the line of `before` that it came from or replaced. */
function traceLines(before: string, after: string): number[] {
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

/** A line without white space and `#`, so that it still matches after being indented or commented out. */
function essence(line: string): string {
  return line.replace(/[\s#]/g, '');
}
