import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { lock } from 'proper-lockfile';
import { Failure } from '../model/failure.ts';
import { codeOf, fileFailure } from './errors.ts';
import { realTarget } from './links.ts';

/** A lock that its holder has not refreshed for this long was left by a process that was killed. */
const STALE_MS = 3000;
const RETRY_MS = 15;
const PATIENCE_MS = 60_000;

async function lockFolder(folder: string): Promise<() => Promise<void>> {
  const lockfilePath = join(folder, '.codex-setup.lock');
  const deadline = Date.now() + PATIENCE_MS;
  // Losing the lock is survivable: every save first checks that the file is still as it was read.
  const options = { lockfilePath, realpath: false, stale: STALE_MS, update: 1000, onCompromised: () => {} };
  while (Date.now() < deadline) {
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      return await lock(folder, options);
    } catch (error) {
      // The library's own retries would also sit out a full disk or a read-only folder.
      if (codeOf(error) !== 'ELOCKED') throw fileFailure(error, 'write there', folder);
      await new Promise((resume) => setTimeout(resume, RETRY_MS * (1 + Math.random())));
    }
  }
  throw new Failure('Another codex-setup has been saving here for a minute.', 'Try again.', { file: lockfilePath });
}

/** Locks the folders that really hold the files, always in one order, so that two plans cannot wait for each other. */
export async function withLock<Result>(paths: readonly string[], action: () => Promise<Result>): Promise<Result> {
  const releases: (() => Promise<void>)[] = [];
  try {
    for (const folder of [...new Set(paths.map((path) => dirname(realTarget(path))))].sort()) {
      releases.push(await lockFolder(folder));
    }
    return await action();
  } finally {
    await Promise.allSettled(releases.map((release) => release()));
  }
}
