import { type Dirent, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { MAX_FILE_BYTES, type SourceFile } from '../model/config/setup.ts';
import { fileFailure } from './errors.ts';
import { host } from './host.ts';
import { readSource } from './read.ts';

/** A stranger's folder can hold any number of files. */
const MAX_FOLDER_TEXT = 2 * MAX_FILE_BYTES;

const unreadable = (path: string, message: string, remedy = ''): SourceFile => ({
  path,
  text: undefined,
  fault: { message, remedy },
});

/** The rules files in a folder. One that cannot be listed stops Codex, and is given as a file with that fault. */
export function readRulesFolder(folder: string): SourceFile[] {
  const kind = host.kindOf(folder);
  if (kind === 'missing') return [];
  if (kind === 'file') {
    const remedy = 'Make it a folder, and put the rules in a file there, such as rules/default.rules.';
    return [unreadable(folder, 'It is a file, where Codex needs a folder.', remedy)];
  }
  let entries: Dirent[];
  try {
    entries = readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    const { message, remedy } = fileFailure(error, 'list it', folder);
    return [unreadable(folder, message, remedy)];
  }
  let room = MAX_FOLDER_TEXT;
  return entries
    .filter((entry) => /.\.rules$/.test(entry.name) && (entry.isFile() || entry.isSymbolicLink()))
    .map((entry) => {
      const path = join(folder, entry.name);
      if (room <= 0) return unreadable(path, 'Cannot read it: its folder holds over 4 MiB of rules.', 'Keep fewer.');
      const source = readSource(path);
      room -= source.text?.length ?? 0;
      return entry.isSymbolicLink() ? { ...source, text: source.text ?? '', isLink: true } : source;
    });
}
