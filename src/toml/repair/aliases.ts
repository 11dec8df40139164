import { type TomlDocument, TomlError } from '../parse.ts';
import type { RepairBuffer } from './buffer.ts';
import { closedEnd } from './extent.ts';

const KEY_PART = /^(?:"[^"\\]*(?:\\.[^"\\]*)*(?=")|'[^']*|[\w-]+)/;

/**
 * A second definition gets a name of its own for a while. The text then parses,
 * and the editor can merge the two in whatever spelling each has.
 */
export class Aliases {
  private readonly suffix: string;
  private readonly pattern: RegExp;
  private count = 0;

  constructor(text: string) {
    let suffix = '-again-';
    while (text.includes(suffix)) suffix = `-${Math.random().toString(36).slice(2)}-again-`;
    this.suffix = suffix;
    this.pattern = new RegExp(`${suffix}\\d+-`, 'g');
  }

  /** The text, or the name, as it was. */
  strip(text: string): string {
    return text.replace(this.pattern, '');
  }

  /** Renames each second definition that the parser points at, until it accepts the text. */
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

  /** The first try is the same name for all, so that `[[a.b]]` and its `[a.b.c]` stay together. */
  private renamed(line: string, column: number): string {
    const part = KEY_PART.exec(line.slice(column))?.[0] ?? '';
    const number = part.includes(this.suffix) ? ++this.count : 0;
    return `${line.slice(0, column)}${this.strip(part)}${this.suffix}${number}-${line.slice(column + part.length)}`;
  }
}

/** What is left by now is a statement that breaks a limit only where it stands, or one clash too many. */
function drop(buffer: RepairBuffer, { line, message }: TomlError): void {
  let [start, end] = [0, 0];
  while (end < Math.min(line, buffer.lines.length)) [start, end] = [end, closedEnd(buffer, end) ?? buffer.lines.length];
  if (buffer.isExhausted) {
    buffer.giveUpFrom(start);
  } else {
    buffer.report('other', line - 1, false, message);
    buffer.commentOut(start, end);
  }
}
