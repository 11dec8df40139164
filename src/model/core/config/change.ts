import { applyToData, type Edit } from '../../../toml/edits.ts';
import type { KeyPath, TomlValue } from '../../../toml/values.ts';
import { type ConfigFile, fileAt, type Setup, withFile, withSource } from './setup.ts';

export type KeyChange = Edit & { file: string };

/** A file's permission bits and symlink target. They are kept so that a moved or restored file has them too. */
export interface FileForm {
  mode?: number;
  /** The target of the symbolic link, if the file is one. */
  link?: string;
}

/** A change that replaces a whole file, or deletes the file when `text` is undefined. */
export interface FileChange {
  op: 'write';
  file: string;
  text: string | undefined;
  form?: FileForm;
}

export type Change = KeyChange | FileChange;

/** A file's text before and after a save. Undefined text means that the file does not exist. */
export interface FileUpdate {
  path: string;
  before: string | undefined;
  after: string | undefined;
  form?: FileForm;
  /** The save also makes the file accessible to its owner alone. */
  makesPrivate?: boolean;
}

export function inFile(file: string, edits: readonly Edit[]): KeyChange[] {
  return edits.map((edit) => ({ ...edit, file }));
}

export function setOrRemove(path: KeyPath, value: TomlValue | undefined): Edit {
  return value === undefined ? { op: 'remove', path } : { op: 'set', path, value };
}

type EditFile = (file: ConfigFile, edits: readonly Edit[]) => ConfigFile;

/** Applies changes file by file. A whole-file write cancels earlier changes to its file. `edit` applies key edits. */
export function withChanges(setup: Setup, changes: readonly Change[], edit: EditFile): Setup {
  return [...new Set(changes.map((change) => change.file))].reduce((current, path) => {
    const own = changes.filter((change) => change.file === path);
    const write = own.findLast((change) => change.op === 'write');
    const written = write ? withSource(current, { path, text: write.text }) : current;
    const edits = own.slice(write ? own.indexOf(write) : 0).filter((change) => change.op !== 'write');
    return edits.length > 0 ? withFile(written, edit(fileAt(written, path), edits)) : written;
  }, setup);
}

/** Applies the changes in memory. For speed, a key edit updates the parsed data but not the text or line numbers. */
export function previewChanges(setup: Setup, changes: readonly Change[]): Setup {
  return withChanges(setup, changes, ({ path, text = '', doc }, edits) => {
    return { path, text, doc: { ...doc, data: applyToData(doc.data, edits) } };
  });
}
