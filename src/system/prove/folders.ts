import { mkdirSync, rmdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { attempt, fileFailure } from '../errors.ts';
import { host } from '../host.ts';

function make(folder: string, made: string[]): void {
  if (host.kindOf(folder) !== 'missing') return;
  make(dirname(folder), made);
  try {
    mkdirSync(folder);
  } catch (error) {
    throw fileFailure(error, 'make the folder', folder);
  }
  made.unshift(folder);
}

/**
 * Has each folder exist while `use` runs, since a grant on a missing one does nothing. One that we made goes again:
 * with what it holds if it `isDisposable`, and otherwise only while it is empty.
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
    for (const folder of folders) make(folder, made);
    return await use();
  } finally {
    process.off('exit', remove);
    remove();
  }
}

/** For a change that is saved. */
export function makeFolders(folders: readonly string[]): void {
  for (const folder of folders) make(folder, []);
}
