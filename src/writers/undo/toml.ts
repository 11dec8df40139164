import { assertParsed, type ConfigFile, configFile, placeOf } from '../../model/config/setup.ts';
import { revertToml } from '../../toml/revert/index.ts';
import { reversedData } from './data.ts';

/**
 * Reverses the keys and comments of one save, and throws when one of those keys has been changed again.
 * Undefined for a save that mended the syntax, which has no keys to compare.
 */
export function undoToml(current: ConfigFile, before: string, after: string): string | undefined {
  // Codex turns CRLF into LF, and what comes back has to match.
  const eol = /\r?\n/.exec(current.doc.text)?.[0];
  const read = (text: string): ConfigFile => configFile(current.path, eol ? text.replace(/\r?\n/g, eol) : text);
  const [old, saved] = [read(before), read(after)];
  if (old.fault || saved.fault) return undefined;
  const { doc } = assertParsed(current);
  const wanted = reversedData((path) => placeOf(current, path), old.doc.data, saved.doc.data, doc.data);
  return revertToml({ before: old.doc, after: saved.doc, current: doc }, wanted);
}
