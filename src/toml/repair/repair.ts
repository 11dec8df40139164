import { parseToml, type TomlDocument } from '../parse.ts';
import { Aliases } from './aliases.ts';
import { RepairBuffer } from './buffer.ts';
import { loadLines } from './bytes.ts';
import { mergeDuplicates, type Prefer } from './duplicates.ts';
import type { SyntaxFault } from './faults.ts';
import { traceLines } from './origins.ts';
import { repairStatements } from './statements.ts';

export type { FaultKind, SyntaxFault } from './faults.ts';

export interface SyntaxRepair {
  /** In the order of the original text. */
  faults: SyntaxFault[];
  /** Always parses. It is only a guess unless every fault is `repaired`. */
  text: string;
  doc: TomlDocument;
  /** The line of the original text that a line of the repaired text came from. */
  lineBefore(line: number): number;
}

/** Finds every syntax fault in one run. `prefer` picks between two values for one key, or declines to. */
export function repairToml(original: string, { prefer }: { prefer: Prefer }): SyntaxRepair {
  const bom = original.startsWith('\uFEFF') ? '\uFEFF' : '';
  const buffer = new RepairBuffer();
  loadLines(buffer, original.slice(bom.length));
  repairStatements(buffer);
  const aliases = new Aliases(buffer.join());
  const aliased = aliases.parse(buffer);
  const merged = mergeDuplicates(buffer, aliased, aliases, prefer);
  const sources = traceLines(aliases.strip(aliased.text), merged);
  const text = bom + merged;
  return {
    faults: buffer.faults.sort((a, b) => a.line - b.line),
    text,
    doc: text === aliased.text ? aliased : parseToml(text),
    lineBefore: (line) => buffer.originAt(sources[line - 1] ?? buffer.lines.length),
  };
}
