import type { FileUpdate } from '../model/config/change.ts';
import { configFile } from '../model/config/setup.ts';
import { applyToData, editsBetween } from '../toml/edits.ts';
import { formatDocument } from '../toml/format.ts';
import { formatKey } from '../toml/keys.ts';
import { maskedLines } from './mask.ts';

/** An update as TOML to paste into the source of a file that cannot be written. */
export function snippetLines({ path, before, after }: FileUpdate): string[] {
  const edits = editsBetween(configFile(path, before).doc.data, configFile(path, after).doc.data);
  const removals = edits.flatMap((edit) => (edit.op === 'remove' ? `# remove ${formatKey(edit.path)}` : []));
  return [...removals, ...maskedLines(formatDocument(applyToData({}, edits)))];
}
