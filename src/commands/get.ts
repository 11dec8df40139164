import { typedKey } from '../model/core/config/set.ts';
import { assertParsed } from '../model/core/config/setup.ts';
import { shortPath } from '../model/core/machine.ts';
import { maskValue } from '../model/core/secrets/mask.ts';
import { verbatim } from '../report/line.ts';
import { loadSetup } from '../system/load.ts';
import { stdout } from '../system/terminal.ts';
import { isTable, type TomlValue, valueAt } from '../toml/values.ts';
import { print, printAside, printJson, type Run } from './shared/session.ts';
import { targetFile } from './shared/target.ts';

/** A value as text, with no quotes around a string. The slow TOML writer is imported only when it is needed. */
async function bareText(value: TomlValue): Promise<string> {
  if (typeof value !== 'object' && typeof value !== 'number') return String(value);
  const { formatDocument, formatValue } = await import('../toml/write/format.ts');
  return isTable(value) ? formatDocument(value).trimEnd() : formatValue(value);
}

export const get: Run = async ({ machine, flags }, [key = '']) => {
  const path = typedKey(key);
  const { doc, path: file } = assertParsed(targetFile(loadSetup(machine), flags));
  const found = valueAt(doc.data, path);
  if (found === undefined) {
    if (stdout.isTerminal) printAside([`${key} is not set in ${shortPath(machine, file)}.`]);
    return 1;
  }
  // Secrets inside a table are masked. A secret is printed only when its exact key is asked for.
  const holdsKeys = isTable(found) || (Array.isArray(found) && found.some(isTable));
  const value = holdsKeys ? maskValue(path, found) : found;
  if (flags.json) printJson(value);
  // Escape control characters only in a terminal, so that a script gets the exact text.
  else if (stdout.isTerminal) print((await bareText(value)).split('\n').map(verbatim));
  else stdout.write(`${await bareText(value)}\n`);
  return 0;
};
