import {
  chmodSync,
  chownSync,
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { attempt } from './errors.ts';
import { transientName } from './leftovers.ts';

/** A change whose slow and fallible part is done. Landing it is one step, which needs no more room on the disk. */
export interface Staged {
  land(): void;
  discard?(): void;
}

/** Without this, a power cut could keep a later step and lose this one. Not every system can sync a folder. */
function syncFolder(folder: string): void {
  const descriptor = attempt(() => openSync(folder, 'r'));
  if (descriptor === undefined) return;
  attempt(() => fsyncSync(descriptor));
  closeSync(descriptor);
}

/** Only root may give a file away, and some file systems have no owners or modes at all. */
function takeOverAccess(copy: string, target: string, modeIfNew: number, allowed: number): void {
  const old = statSync(target, { throwIfNoEntry: false });
  if (old) attempt(() => chownSync(copy, -1, old.gid));
  if (old) attempt(() => chownSync(copy, old.uid, -1));
  attempt(() => chmodSync(copy, (old?.mode ?? modeIfNew) & allowed));
}

/** Writes the text to a private file beside the target. On landing, an existing file keeps its mode and owner. */
export function stageText(target: string, text: string, modeIfNew = 0o600, makesPrivate = false): Staged {
  const folder = dirname(target);
  const copy = join(folder, transientName('tmp'));
  const discard = (): void => attempt(() => rmSync(copy));
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(copy, text, { flag: 'wx', mode: 0o600, flush: true });
  } catch (error) {
    discard();
    throw error;
  }
  const land = (): void => {
    takeOverAccess(copy, target, modeIfNew, makesPrivate ? 0o700 : 0o7777);
    renameSync(copy, target);
    syncFolder(folder);
  };
  return { land, discard };
}

export function landNow(staged: Staged): void {
  try {
    staged.land();
  } finally {
    staged.discard?.();
  }
}
