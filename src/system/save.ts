import { existsSync, lstatSync, mkdirSync, readlinkSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { FileForm, FileUpdate } from '../model/change.ts';
import { attempt, fileFailure } from './errors.ts';
import { realTarget } from './links.ts';

/** Atomic and synced. An existing file keeps its mode and owner, and a new one is private. */
export function writePrivately(target: string, text: string, mode = 0o600): void {
  mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(target, text, existsSync(target) ? {} : { mode });
}

export function formOf(path: string): FileForm {
  return { mode: attempt(() => statSync(path).mode & 0o777), link: attempt(() => readlinkSync(path)) };
}

/** Deleting a linked file takes the link away and leaves its source, unless `form` says that the link is to stay. */
function put(path: string, text: string | undefined, form: FileForm = {}): void {
  if (text === undefined) {
    rmSync(form.link === undefined ? path : realTarget(path), { force: true });
    return;
  }
  if (form.link !== undefined && !lstatSync(path, { throwIfNoEntry: false })) {
    symlinkSync(form.link, path);
    if (existsSync(path)) return;
  }
  writePrivately(realTarget(path), text, form.mode);
}

/** Saves in order. When one file fails, those already saved are put back. */
export function saveAll(updates: readonly FileUpdate[]): void {
  const saved: FileUpdate[] = [];
  for (const update of updates) {
    try {
      const form = formOf(update.path);
      put(update.path, update.after, update.form);
      saved.unshift({ ...update, form });
    } catch (error) {
      for (const { path, before, form } of saved) put(path, before, form);
      throw fileFailure(error, 'save it, so nothing was changed', update.path);
    }
  }
}
