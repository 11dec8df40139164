import { parseToml, type TomlDocument } from '../parse.ts';
import { Aliases } from './aliases.ts';
import { loadLines } from './bytes.ts';
import { mergeDuplicates, type Prefer } from './duplicates.ts';
import type { SyntaxFault } from './faults.ts';
import { traceLines } from './origins.ts';
import { repairStatements } from './statements.ts';
import { Workbench } from './workbench.ts';

export type { FaultKind, SyntaxFault } from './faults.ts';

export interface Repair {
  /** In the order of the original text. */
  faults: SyntaxFault[];
  /** Always parses. It is only a guess unless every fault is `repaired`. */
  text: string;
  doc: TomlDocument;
  /** The line of the original text that a line of the repaired text came from. */
  lineBefore(line: number): number;
}

/** Finds every syntax fault in one run. `prefer` picks between two values for one key, or declines to. */
export function repairToml(original: string, { prefer }: { prefer: Prefer }): Repair {
  const bom = original.startsWith('\uFEFF') ? '\uFEFF' : '';
  const bench = new Workbench();
  loadLines(bench, original.slice(bom.length));
  repairStatements(bench);
  const aliases = new Aliases(bench.join());
  const aliased = aliases.parse(bench);
  const merged = mergeDuplicates(bench, aliased, aliases, prefer);
  const sources = traceLines(aliases.strip(aliased.text), merged);
  const text = bom + merged;
  return {
    faults: bench.faults.sort((a, b) => a.line - b.line),
    text,
    doc: text === aliased.text ? aliased : parseToml(text),
    lineBefore: (line) => bench.originAt(sources[line - 1] ?? bench.lines.length),
  };
}
