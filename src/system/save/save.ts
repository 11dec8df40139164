import {
  chmodSync,
  chownSync,
  fsyncSync,
  linkSync,
  mkdirSync,
  readlinkSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { FileForm, FileUpdate } from '../../model/core/config/change.ts';
import { attempt, orFailure, retryWhileInUse } from '../errors.ts';
import { host, isNameTaken, realTarget } from '../host.ts';
import { transientName } from '../leftovers.ts';
import { readText, withOpenFile } from '../read.ts';
import { halfSaved, overwrite } from './in-place.ts';

export function fileFormOf(path: string): FileForm {
  return { mode: attempt(() => statSync(path).mode & 0o777), link: attempt(() => readlinkSync(path)) };
}

// The path that an update alters on disk. A write alters a symlink's target. A deletion removes the symlink itself,
// unless `form.link` is set.
export function alteredPath({ path, after, form }: FileUpdate): string {
  const takesLink = after === undefined && form?.link === undefined;
  return takesLink ? join(realTarget(dirname(path)), basename(path)) : realTarget(path);
}

/** A file change that is fully prepared. `commit` either succeeds or leaves the file as it was. */
interface Staged {
  commit(): void;
  discard?(): void;
}

const isHardLinked = (path: string): boolean => (statSync(path, { throwIfNoEntry: false })?.nlink ?? 1) > 1;

/** Flushes a folder to disk, so that a power cut cannot undo a rename. Some systems cannot do this. */
const syncFolder = (folder: string): void => attempt(() => withOpenFile(folder, 'r', fsyncSync));

/** Writes the text to a private file beside the target. `commit` keeps the target's mode, owner and hard links. */
function stageText(target: string, text: string, modeIfNew = 0o600, makesPrivate = false): Staged {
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
  const byRenaming = (): void => {
    // Not every user or file system can set an owner or a mode, so a failure to do so is ignored.
    const old = statSync(target, { throwIfNoEntry: false });
    if (old) attempt(() => chownSync(copy, -1, old.gid));
    if (old) attempt(() => chownSync(copy, old.uid, -1));
    attempt(() => chmodSync(copy, (old?.mode ?? modeIfNew) & (makesPrivate ? 0o700 : 0o7777)));
    renameSync(copy, target);
    syncFolder(folder);
  };
  const inPlace = (): void => {
    if (makesPrivate) attempt(() => chmodSync(target, statSync(target).mode & 0o700));
    syncFolder(folder);
    overwrite(target, Buffer.from(text), copy);
  };
  return { commit: isHardLinked(target) ? inPlace : byRenaming, discard };
}

function stage(update: FileUpdate): Staged {
  const { after, form: { link, mode } = {} } = update;
  const path = alteredPath(update);
  if (after === undefined) return { commit: () => rmSync(path, { force: true }) };
  if (link === undefined || isNameTaken(update.path)) return stageText(path, after, mode, update.makesPrivate);
  // Create the file as a symbolic link. If the link's target is missing, create the target with this text.
  const source = realTarget(resolve(dirname(path), link));
  const staged = host.kindOf(source) === 'missing' ? stageText(source, after, mode) : undefined;
  const commit = (): void => {
    staged?.commit();
    symlinkSync(link, path);
  };
  return { ...staged, commit };
}

/** If `updates` rename a hard-linked file, creates the new name as a hard link too, so the other links are kept. */
function stageMove({ path, before, after, form }: FileUpdate, updates: readonly FileUpdate[]): Staged | undefined {
  if (before !== undefined || form?.link !== undefined) return undefined;
  const source = updates.find((other) => other.before === after && other.after === undefined);
  return source && isHardLinked(source.path) ? { commit: () => linkSync(source.path, path) } : undefined;
}

/** Writes one file atomically, without checking whether it has changed. System errors are thrown as they are. */
export function saveOne(update: FileUpdate): void {
  const { commit, discard } = stage(update);
  try {
    retryWhileInUse(update.path, commit);
  } finally {
    discard?.();
  }
}

function putBack(reversal: FileUpdate): void {
  try {
    saveOne(reversal);
  } catch (error) {
    throw halfSaved(error, reversal.path, 'run `codex-setup undo`');
  }
}

/** Writes a file unless it changed after we read it. Codex ignores our lock, so we check just before writing. */
function commitUnlessChanged({ path, before, after }: FileUpdate, staged: Staged): boolean {
  // Accept the new text too: if two paths in this save link to one file, the first write has already changed it.
  if (![before, after].includes(readText(path))) return false;
  staged.commit();
  return true;
}

/** Saves all the files, in order, or none. Returns false if one of them has changed since it was read. */
export function saveAll(updates: readonly FileUpdate[]): boolean {
  const explained = <Result>({ path }: FileUpdate, action: () => Result): Result =>
    orFailure('save it, so nothing was changed', path, action);
  const steps = new Map<FileUpdate, Staged>();
  const reversals: FileUpdate[] = [];
  try {
    for (const update of updates) {
      const staged = explained(update, () => stageMove(update, updates) ?? stage(update));
      steps.set(update, staged);
    }
    for (const [update, staged] of steps) {
      const { path, before, after } = update;
      const form = fileFormOf(path);
      if (!explained(update, () => retryWhileInUse(path, () => commitUnlessChanged(update, staged)))) return false;
      reversals.unshift({ path, before: after, after: before, form });
    }
    return true;
  } finally {
    for (const staged of steps.values()) staged.discard?.();
    if (reversals.length < steps.size) reversals.forEach(putBack);
  }
}
