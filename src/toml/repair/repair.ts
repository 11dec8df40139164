import { diffArrays } from 'diff';
import { Draft, type Edit } from '../edits.ts';
import { TomlError } from '../errors.ts';
import { parseToml, type TomlDocument } from '../parse.ts';
import { DEFINED_TWICE } from '../syntax-tree.ts';
import { entriesAt, isTable, type KeyPath, sameValue, type TomlValue, valueAt } from '../values.ts';
import { editToml } from '../write/editor.ts';
import { RepairBuffer, type SyntaxFault } from './buffer.ts';
import { repairStatements } from './statements.ts';

export type ChooseDuplicate = (path: KeyPath, first: TomlValue, second: TomlValue) => 'first' | 'second' | undefined;

export interface SyntaxRepair {
  /** The faults, in the order of the original text. */
  faults: SyntaxFault[];
  /** The repaired text, which is always valid TOML. It is only a guess unless every fault is `repaired`. */
  text: string;
  doc: TomlDocument;
  /** The line of the original text that a line of the repaired text came from. */
  lineBefore(line: number): number;
}

/** Finds every syntax fault, and fixes those that it can. `prefer` may choose between two values for one key. */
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

const KEY_PART = /^(?:"[^"\\]*(?:\\.[^"\\]*)*(?=")|'[^']*|[\w-]+)/;

/** The suffix that gives a duplicate key or table a temporary name. It is random, so that no real name contains it. */
const ALIAS = `-again-${Math.random().toString(36).slice(2)}-`;
const ALIASES = new RegExp(`${ALIAS}\\d+-`, 'g');

const withoutAliases = (text: string): string => text.replace(ALIASES, '');

/** Gives duplicate keys and tables temporary names until the text parses. `mergeDuplicates` then merges them. */
function parseWithAliases(buffer: RepairBuffer): TomlDocument {
  for (let round = 1; ; round++) {
    const result = buffer.parse(buffer.join());
    if (!(result instanceof TomlError)) return result;
    const index = result.line - 1;
    if (result.message !== DEFINED_TWICE || buffer.isExhausted) drop(buffer, result);
    else buffer.rewrite(index, withAlias(buffer.textAt(index), result.column - 1, round));
  }
}

/**
 * Gives the duplicate key at `column` a temporary name. The first renaming of any key uses the number 0, not `round`.
 * That way, a repeated `[[a.b]]` and the `[a.b.c]` below it get the same new name and stay together.
 */
function withAlias(line: string, column: number, round: number): string {
  const part = KEY_PART.exec(line.slice(column))?.[0] ?? '';
  const name = `${withoutAliases(part)}${ALIAS}${part.includes(ALIAS) ? round : 0}-`;
  return line.slice(0, column) + name + line.slice(column + part.length);
}

/** Comments out the statement that has a parse error. After too many errors, comments out the rest of the file. */
function drop(buffer: RepairBuffer, { line, message }: TomlError): void {
  let [start, end] = [0, 0];
  while (end < Math.min(line, buffer.lines.length))
    [start, end] = [end, buffer.statementEnd(end) ?? buffer.lines.length];
  if (buffer.isExhausted) {
    buffer.giveUpFrom(start);
  } else {
    buffer.report('other', line - 1, false, { message });
    buffer.commentOut(start, end);
  }
}

const realPath = (path: KeyPath): KeyPath =>
  path.map((step) => (typeof step === 'string' ? withoutAliases(step) : step));

/** Merges each duplicate key or table into its first definition. Of two different values, one is commented out. */
function mergeDuplicates(buffer: RepairBuffer, doc: TomlDocument, prefer: ChooseDuplicate): string {
  const indexOf = (path: KeyPath): number => (doc.lineOf(path) ?? 1) - 1;
  const draft = new Draft(doc.data);
  const edits: Edit[] = [];
  // Merge the innermost duplicates first, so that the paths of the outer ones stay valid.
  for (const from of aliasedPaths(doc.data, []).sort((a, b) => b.length - a.length || indexOf(a) - indexOf(b))) {
    const to = [...from.slice(0, -1), ...realPath(from.slice(-1))];
    const losers = clashesBetween(draft.at(to), draft.at(from), []).map(({ steps, first, second }): Edit => {
      const [firstPath, secondPath] = [to.concat(steps), from.concat(steps)];
      const path = realPath(firstPath);
      const winner = prefer(path, first, second);
      const conflict = { first, second, firstLine: buffer.originAt(indexOf(doc.lineOf(firstPath) ? firstPath : to)) };
      buffer.report('conflict', indexOf(secondPath), winner !== undefined, { path, conflict });
      return { op: 'commentOut', path: winner === 'second' ? firstPath : secondPath };
    });
    if (losers.length === 0) buffer.report('duplicate', indexOf(from), true, { path: realPath(to) });
    for (const edit of [...losers, { op: 'move', from, to } as const]) {
      draft.apply(edit);
      edits.push(edit);
    }
  }
  return withoutAliases(editToml(doc, edits).text);
}

function aliasedPaths(value: TomlValue, path: KeyPath): KeyPath[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => aliasedPaths(item, [...path, index]));
  return entriesAt(value, []).flatMap(([name, child]) => {
    const inside = aliasedPaths(child, [...path, name]);
    return name.includes(ALIAS) ? [[...path, name], ...inside] : inside;
  });
}

/** Two different values for one key. `steps` is the path from the duplicated key down to those values. */
interface Clash {
  steps: string[];
  first: TomlValue;
  second: TomlValue;
}

function clashesBetween(first: TomlValue | undefined, second: TomlValue | undefined, steps: string[]): Clash[] {
  if (first === undefined || second === undefined) return [];
  if (!isTable(first) || !isTable(second)) return sameValue(first, second) ? [] : [{ steps, first, second }];
  return Object.keys(second).flatMap((name) => clashesBetween(valueAt(first, [name]), second[name], [...steps, name]));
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
