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
 * Makes each folder exist, since a grant on a missing one does nothing, and returns the way back. One that we made
 * goes again, at the latest when we end: with what it holds if it `isDisposable`, and otherwise only while it is empty.
 */
export function lendFolders(folders: readonly string[], isDisposable: (folder: string) => boolean): () => void {
  const made: string[] = [];
  const remove = (): void => {
    process.off('exit', remove);
    for (const folder of made.splice(0))
      attempt(() => (isDisposable(folder) ? rmSync(folder, { recursive: true }) : rmdirSync(folder)));
  };
  process.once('exit', remove);
  for (const folder of folders) make(folder, made);
  return remove;
}

/** For a change that is saved. */
export function makeFolders(folders: readonly string[]): void {
  for (const folder of folders) make(folder, []);
}
