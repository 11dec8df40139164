import type { FileUpdate } from '../model/config/change.ts';
import { configFile } from '../model/config/setup.ts';
import { applyToData, editsBetween } from '../toml/edits.ts';
import { formatDocument } from '../toml/format.ts';
import { formatKey } from '../toml/keys.ts';
import { diffLines } from './diff.ts';
import { plainText } from './line.ts';
import { maskedLines } from './mask.ts';

function changedLines(update: FileUpdate): string[] {
  return diffLines(update)
    .map(plainText)
    .flatMap((line) => (line.startsWith('+') ? line.slice(2) : line.startsWith('-') ? `# remove${line.slice(1)}` : []));
}

/** An update as text to paste into the source of a file that cannot be written. */
export function snippetLines(update: FileUpdate): string[] {
  const { path, before, after } = update;
  if (!path.endsWith('.toml')) return changedLines(update);
  const edits = editsBetween(configFile(path, before).doc.data, configFile(path, after).doc.data);
  const removals = edits.flatMap((edit) => (edit.op === 'remove' ? `# remove ${formatKey(edit.path)}` : []));
  return [...removals, ...maskedLines(formatDocument(applyToData({}, edits)))];
}
