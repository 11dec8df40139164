import type { Change, FileUpdate } from '../model/config/change.ts';
import {
  assertParsed,
  type ConfigFile,
  configFile,
  fileAt,
  MAX_FILE_BYTES,
  type Setup,
  withFile,
} from '../model/config/setup.ts';
import { Failure } from '../model/failure.ts';
import { editToml } from '../toml/editor.ts';
import { type Edit, EditError } from '../toml/edits.ts';
import { TomlError } from '../toml/parse.ts';

export interface Plan {
  before: Setup;
  after: Setup;
  changes: readonly Change[];
  /** Only the files that change, in the order to save them. */
  updates: FileUpdate[];
}

function spliced(file: ConfigFile, edits: readonly Edit[]): ConfigFile {
  if (edits.length === 0) return file;
  try {
    const doc = editToml(assertParsed(file).doc, edits);
    return doc.text === file.doc.text ? file : { path: file.path, text: doc.text, doc };
  } catch (error) {
    if (!(error instanceof EditError || error instanceof TomlError)) throw error;
    throw new Failure(`Cannot make that change: ${error.message}`, 'Nothing was written.', { file: file.path });
  }
}

/** Edits are gathered and spliced together, so that a bulk change parses once. */
function changedFile(original: ConfigFile, changes: readonly Change[]): ConfigFile {
  // Without its text there would be no way to undo replacing a file.
  if (original.text === undefined) assertParsed(original);
  const lastWrite = changes.findLastIndex(({ op }) => op === 'write');
  const write = changes[lastWrite];
  const edits = changes.slice(lastWrite + 1).filter((change) => change.op !== 'write');
  const file = spliced(write?.op === 'write' ? configFile(original.path, write.text) : original, edits);
  if (new TextEncoder().encode(file.text).length <= MAX_FILE_BYTES) return file;
  throw new Failure('The change would take the file past the limit of 2 MiB.', 'Nothing was written.', {
    file: file.path,
  });
}

/** A file that gains text is saved before one that loses it, so that a crash between the two drops nothing. */
function saveRank({ before, after }: FileUpdate): number {
  if (before === undefined) return 0;
  if (after === undefined) return 3;
  return after.length >= before.length ? 1 : 2;
}

export function makePlan(before: Setup, changes: readonly Change[]): Plan {
  let after = before;
  const updates: FileUpdate[] = [];
  for (const path of new Set(changes.map((change) => change.file))) {
    const original = fileAt(before, path);
    const own = changes.filter((change) => change.file === path);
    const file = changedFile(original, own);
    if (file.text === original.text) continue;
    after = withFile(after, file);
    updates.push({
      path,
      before: original.text,
      after: file.text,
      form: own.find((change) => change.op === 'write')?.form,
    });
  }
  return { before, after, changes, updates: updates.sort((a, b) => saveRank(a) - saveRank(b)) };
}
