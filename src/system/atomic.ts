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
import { Failure } from '../model/failure.ts';
import { attempt, fileFailure } from './errors.ts';
import { isHardLinked, overwrite, TornFile } from './hard-link.ts';
import { onceReleased } from './held.ts';
import { transientName } from './leftovers.ts';

/** A save failed half way, and what was already written could not be put back. */
export class HalfSaved extends Failure {}

/** A change whose slow and fallible part is done. Landing it either succeeds or leaves the file as it was. */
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

/** A rename would part the file from its other names. The staged copy is the spare, should the write be cut short. */
function landInPlace(target: string, text: string, copy: string, makesPrivate: boolean): void {
  if (makesPrivate) attempt(() => chmodSync(target, statSync(target).mode & 0o700));
  syncFolder(dirname(copy));
  try {
    overwrite(target, text);
  } catch (error) {
    if (!(error instanceof TornFile)) throw error;
    const spare = `${target}.unsaved-${process.pid}`;
    attempt(() => renameSync(copy, spare));
    const { message, place } = fileFailure(error.cause, 'finish the save, or put this file back', target);
    throw new HalfSaved(message, `Once that is mended, copy ${spare} over it. \`codex-setup undo\` then works.`, place);
  }
}

/** Writes the text to a private file beside the target. On landing, an existing file keeps its mode, owner and names. */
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
  if (isHardLinked(target)) return { land: () => landInPlace(target, text, copy, makesPrivate), discard };
  const land = (): void => {
    takeOverAccess(copy, target, modeIfNew, makesPrivate ? 0o700 : 0o7777);
    renameSync(copy, target);
    syncFolder(folder);
  };
  return { land, discard };
}

export function landNow(path: string, staged: Staged): void {
  try {
    onceReleased(path, staged.land);
  } finally {
    staged.discard?.();
  }
}
