import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { FileForm, FileUpdate } from '../model/change.ts';
import { attempt, fileFailure } from './errors.ts';
import { host } from './host.ts';

const MAX_LINKS = 40;

/** The file that a write to `path` should land in. Links are followed even when they dangle. */
export function realTarget(path: string, links = 0): string {
  if (links > MAX_LINKS) throw fileFailure({ code: 'ELOOP' }, 'write it', path);
  const real = host.realPath(path);
  if (real || dirname(path) === path) return real ?? path;
  const located = join(realTarget(dirname(path), links), basename(path));
  const link = attempt(() => readlinkSync(located));
  return link === undefined ? located : realTarget(resolve(dirname(located), link), links + 1);
}

/** The mode counts even for root, who could write anyway: it says that the file is not to be changed here. */
function allowsWriting(path: string): boolean {
  if (!existsSync(path)) return allowsWriting(dirname(path));
  return (statSync(path).mode & 0o222) !== 0 && attempt(() => accessSync(path, constants.W_OK) ?? true) === true;
}

/** An atomic save needs the folder as well as the file. */
export function isReadOnly(path: string): boolean {
  const target = realTarget(path);
  return !allowsWriting(target) || !allowsWriting(dirname(target));
}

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
