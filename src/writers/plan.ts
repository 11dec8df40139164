import { type Change, type FileUpdate, withChanges } from '../model/core/config/change.ts';
import { assertParsed, type ConfigFile, MAX_FILE_BYTES, type Setup, sourceAt } from '../model/core/config/setup.ts';
import { Failure } from '../model/core/failure.ts';
import type { Edit } from '../toml/edits.ts';
import { EditError, TomlError } from '../toml/errors.ts';
import { editToml } from '../toml/write/editor.ts';

const UNWRITTEN = 'Nothing was written.';

/** Returns `file` with `edits` applied. All edits go in one batch, so that the text is parsed only once. */
function spliceToml(file: ConfigFile, edits: readonly Edit[]): ConfigFile {
  try {
    const doc = editToml(assertParsed(file).doc, edits);
    return doc.text === file.doc.text ? file : { path: file.path, text: doc.text, doc };
  } catch (error) {
    if (!(error instanceof EditError || error instanceof TomlError)) throw error;
    throw new Failure(`Cannot make that change: ${error.message}`, UNWRITTEN, { file: file.path });
  }
}

export interface Plan {
  before: Setup;
  after: Setup;
  changes: readonly Change[];
  /** The files that change, in the order in which to save them. */
  updates: FileUpdate[];
}

/** Orders the saves so that growing files come before shrinking ones. A crash then cannot lose a moved setting. */
function saveRank({ before, after }: FileUpdate): number {
  if (before === undefined) return 0;
  if (after === undefined) return 3;
  return after.length >= before.length ? 1 : 2;
}

export function makePlan(before: Setup, changes: readonly Change[]): Plan {
  let after = before;
  const updates: FileUpdate[] = [];
  for (const path of new Set(changes.map((change) => change.file))) {
    const original = sourceAt(before, path);
    // Refuse to replace a file that cannot be read, since undo could not bring it back.
    if (original.text === undefined) assertParsed(original);
    const own = changes.filter((change) => change.file === path);
    const changed = withChanges(after, own, spliceToml);
    const { text } = sourceAt(changed, path);
    if (text === original.text) continue;
    if (new TextEncoder().encode(text).length > MAX_FILE_BYTES)
      throw new Failure('The change would take the file past the limit of 2 MiB.', UNWRITTEN, { file: path });
    after = changed;
    updates.push({ path, before: original.text, after: text, form: own.find((change) => change.op === 'write')?.form });
  }
  return { before, after, changes, updates: updates.sort((a, b) => saveRank(a) - saveRank(b)) };
}
