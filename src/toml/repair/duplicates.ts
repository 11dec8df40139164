import type { Edit } from '../edits.ts';
import { Draft } from '../edits.ts';
import { TomlError } from '../errors.ts';
import type { TomlDocument } from '../parse.ts';
import { isTable, type KeyPath, sameValue, type TomlValue, valueAt } from '../values.ts';
import { editToml } from '../write/editor.ts';
import type { RepairBuffer } from './buffer.ts';
import { statementEnd } from './buffer.ts';
import { syntaxFault } from './faults.ts';

const KEY_PART = /^(?:"[^"\\]*(?:\\.[^"\\]*)*(?=")|'[^']*|[\w-]+)/;

/** Gives each duplicate key or table a temporary name, so that the text parses and the editor can merge the two. */
export class DuplicateAliases {
  private readonly suffix: string;
  private readonly pattern: RegExp;
  private count = 0;

  constructor(text: string) {
    let suffix = '-again-';
    while (text.includes(suffix)) suffix = `-${Math.random().toString(36).slice(2)}-again-`;
    this.suffix = suffix;
    this.pattern = new RegExp(`${suffix}\\d+-`, 'g');
  }

  /** Removes the temporary suffixes from a text or a name. */
  strip(text: string): string {
    return text.replace(this.pattern, '');
  }

  /** Parses the buffer, renaming each duplicate that the parser reports until the text is accepted. */
  parse(buffer: RepairBuffer): TomlDocument {
    for (;;) {
      const result = buffer.parse(buffer.join());
      if (!(result instanceof TomlError)) return result;
      const index = result.line - 1;
      if (result.code === 'defined-twice' && !buffer.isExhausted) {
        buffer.rewrite(index, this.renamed(buffer.textAt(index), result.column - 1));
      } else {
        drop(buffer, result);
      }
    }
  }

  /** Adds a suffix to the name at `column`. The first suffix is always 0, so `[[a.b]]` and `[a.b.c]` still match. */
  private renamed(line: string, column: number): string {
    const part = KEY_PART.exec(line.slice(column))?.[0] ?? '';
    const number = part.includes(this.suffix) ? ++this.count : 0;
    return `${line.slice(0, column)}${this.strip(part)}${this.suffix}${number}-${line.slice(column + part.length)}`;
  }
}

/** Comments out the statement that has a parse error. After too many errors, comments out the rest of the file. */
function drop(buffer: RepairBuffer, { line, message }: TomlError): void {
  let [start, end] = [0, 0];
  while (end < Math.min(line, buffer.lines.length))
    [start, end] = [end, statementEnd(buffer, end) ?? buffer.lines.length];
  if (buffer.isExhausted) {
    buffer.giveUpFrom(start);
  } else {
    buffer.report('other', line - 1, false, message);
    buffer.commentOut(start, end);
  }
}

export type ChooseDuplicate = (path: KeyPath, first: TomlValue, second: TomlValue) => 'first' | 'second' | undefined;

interface Clash {
  /** The path from the duplicated key down to the values that differ. */
  steps: string[];
  first: TomlValue;
  second: TomlValue;
}

/** Merges each duplicate key or table into its first definition. Of two different values, one is commented out. */
export function mergeDuplicates(
  buffer: RepairBuffer,
  doc: TomlDocument,
  aliases: DuplicateAliases,
  prefer: ChooseDuplicate,
): string {
  const realPath = (path: KeyPath): KeyPath =>
    path.map((step) => (typeof step === 'string' ? aliases.strip(step) : step));
  const lineOf = (path: KeyPath): number => buffer.originAt((doc.lineOf(path) ?? 1) - 1);
  const draft = new Draft(doc.data);
  const edits: Edit[] = [];
  // Merge the innermost duplicates first, so that the paths of the outer ones stay valid.
  const seconds = aliasedPaths(doc.data, [], aliases).sort((a, b) => b.length - a.length || lineOf(a) - lineOf(b));
  for (const from of seconds) {
    const to = [...from.slice(0, -1), ...realPath(from.slice(-1))];
    const clashes = clashesBetween(draft.at(to), draft.at(from), []);
    if (clashes.length === 0)
      buffer.faults.push({ ...syntaxFault('duplicate', lineOf(from), true), path: realPath(to) });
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
      buffer.faults.push({ ...syntaxFault('conflict', conflict.secondLine, winner !== undefined), path, conflict });
      return { op: 'commentOut', path: winner === 'second' ? firstPath : [...from, ...steps] };
    });
    for (const edit of [...losers, { op: 'move', from, to } as const]) {
      draft.apply(edit);
      edits.push(edit);
    }
  }
  return aliases.strip(editToml(doc, edits).text);
}

function aliasedPaths(value: TomlValue, path: KeyPath, aliases: DuplicateAliases): KeyPath[] {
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
