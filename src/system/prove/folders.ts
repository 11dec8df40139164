import { mkdirSync, rmdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { attempt, fileFailure } from '../errors.ts';
import { host } from '../host.ts';

/** Makes the folders and their missing parents, and adds each to `made`, the deepest first. */
export function makeFolders(folders: readonly string[], made: string[] = []): void {
  for (const folder of folders) {
    if (host.kindOf(folder) !== 'missing') continue;
    makeFolders([dirname(folder)], made);
    try {
      mkdirSync(folder);
    } catch (error) {
      throw fileFailure(error, 'make the folder', folder);
    }
    made.unshift(folder);
  }
}

/**
 * Runs `use` while `folders` exist, since the sandbox cannot grant access to a missing folder. Afterwards, or at exit,
 * removes the folders that it had to create. A non-empty folder is removed only if `isDisposable` returns true.
 */
export async function withFolders<Result>(
  folders: readonly string[],
  isDisposable: (folder: string) => boolean,
  use: () => Promise<Result>,
): Promise<Result> {
  const made: string[] = [];
  const remove = (): void => {
    for (const folder of made)
      attempt(() => (isDisposable(folder) ? rmSync(folder, { recursive: true }) : rmdirSync(folder)));
  };
  process.once('exit', remove);
  try {
    makeFolders(folders, made);
    return await use();
  } finally {
    process.off('exit', remove);
    remove();
  }
}
