import { mkdirSync, rmdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Failure } from '../../model/core/failure.ts';
import { attempt, errorCode, fileFailure } from '../errors.ts';
import { removeLeftovers, transientName } from '../leftovers.ts';

const REFRESH_MS = 1000;
const STALE_MS = 10_000;
const RETRY_MS = 20;
const PATIENCE_MS = 60_000;

/**
 * One process's lock file. Each process creates its own file, and holds the lock if it then sees no other lock file. A
 * single shared file would be unsafe: two waiters could both find it stale, and both take it over.
 */
interface Claim {
  folder: string;
  path: string;
  /** The topmost folder that we created to hold the lock file, if any. */
  made?: string;
}

const rivalOf = ({ folder, path }: Claim): string | undefined =>
  removeLeftovers(folder, STALE_MS).find((name) => name.endsWith('.lock') && name !== basename(path));

/** Tries to take the lock. Returns the name of the lock file that is in the way, if any. */
function tryToLock(claim: Claim): string | undefined {
  const holder = rivalOf(claim);
  if (holder) return holder;
  try {
    claim.made = mkdirSync(claim.folder, { recursive: true, mode: 0o700 }) ?? claim.made;
    writeFileSync(claim.path, '', { flag: 'wx', mode: 0o600 });
  } catch (error) {
    // Another writer has just removed the empty folder, so report the lock as busy and try again.
    if (errorCode(error) === 'ENOENT' && (error as NodeJS.ErrnoException).syscall === 'open') return claim.path;
    throw fileFailure(error, 'write there', claim.folder);
  }
  const rival = rivalOf(claim);
  if (rival) rmSync(claim.path, { force: true });
  return rival;
}

async function acquire(claim: Claim): Promise<void> {
  let waiting = { holder: '', since: 0 };
  for (let holder = tryToLock(claim); holder !== undefined; holder = tryToLock(claim)) {
    if (holder !== waiting.holder) waiting = { holder, since: Date.now() };
    if (Date.now() - waiting.since > PATIENCE_MS)
      throw new Failure('Another codex-setup has been saving here for a minute.', 'Try again.', { file: claim.folder });
    await new Promise((resume) => setTimeout(resume, RETRY_MS * (1 + Math.random())));
  }
}

/** Removes the lock file and the folders that were created for it. Throws if such a folder is not empty. */
function removeClaim({ folder, path, made }: Claim): void {
  rmSync(path, { force: true });
  for (let empty = folder; made && empty.length >= made.length; empty = dirname(empty)) rmdirSync(empty);
}

/** Runs `action` with the folders locked. They are locked in sorted order, so two runs cannot deadlock. */
export async function withLock<Result>(folders: readonly string[], action: () => Promise<Result>): Promise<Result> {
  const claims = [...new Set(folders)].sort().map((folder) => ({ folder, path: join(folder, transientName('lock')) }));
  const heartbeat = setInterval(() => {
    for (const { path } of claims) attempt(() => utimesSync(path, new Date(), new Date()));
  }, REFRESH_MS);
  const release = (): void => {
    for (const claim of claims.toReversed()) attempt(() => removeClaim(claim));
  };
  process.once('exit', release);
  try {
    for (const claim of claims) await acquire(claim);
    return await action();
  } finally {
    clearInterval(heartbeat);
    process.off('exit', release);
    release();
  }
}
