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
 * Creates the missing `folders` and runs `use`, since the sandbox cannot grant access to a missing folder. The new
 * folders are removed afterwards or at exit. A non-empty one is removed only if `isDisposable` returns true.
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
