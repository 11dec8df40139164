import { type Dirent, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type FileFault, MAX_FILE_BYTES, type SourceFile } from '../model/config/setup.ts';
import { attempt, fileFailure } from './errors.ts';
import { host } from './host.ts';
import { readSource } from './read.ts';

/** A stranger's folder can hold any number of files. */
const MAX_FOLDER_BYTES = 2 * MAX_FILE_BYTES;

const TOO_LARGE: FileFault = {
  message: 'Cannot read it: the limit is 2 MiB for a rules file, and 4 MiB for its folder.',
  remedy: 'Make the file smaller.',
  isOurLimit: true,
};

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
  let room = MAX_FOLDER_BYTES;
  return entries
    .filter((entry) => /.\.rules$/.test(entry.name) && (entry.isFile() || entry.isSymbolicLink()))
    .map((entry) => {
      const path = join(folder, entry.name);
      const size = attempt(() => statSync(path).size) ?? 0;
      const fits = size <= Math.min(room, MAX_FILE_BYTES);
      room -= fits ? size : 0;
      const source = fits ? readSource(path) : { path, text: undefined, fault: TOO_LARGE };
      return entry.isSymbolicLink() ? { ...source, text: source.text ?? '', isLink: true } : source;
    });
}
