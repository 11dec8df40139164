import { mkdirSync, realpathSync, rmdirSync, rmSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { isWithin, type Machine } from '../../model/core/machine.ts';
import { attempt } from '../errors.ts';
import { host, isReadOnly } from '../host.ts';
import { removeLeftovers, transientName } from '../leftovers.ts';

/** Temporary folders for Codex to run in, so that it neither reads nor changes the user's own files. */
export interface Scratch {
  /** The folder to use as CODEX_HOME. */
  home: string;
  cwd: string;
}

export function putFile(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(path, text, { mode: 0o600 });
}

export const putConfig = (home: string, text: string): void => putFile(join(home, 'config.toml'), text);

export async function withScratch<Result>(
  use: (scratch: Scratch) => Promise<Result>,
  parent = tmpdir(),
): Promise<Result> {
  removeLeftovers(parent);
  const top = join(realpathSync.native(parent), transientName('scratch'));
  mkdirSync(top, { mode: 0o700 });
  const remove = (): void => rmSync(top, { recursive: true, force: true, maxRetries: 2 });
  process.once('exit', remove);
  try {
    const scratch = { home: join(top, 'h'), cwd: join(top, 'project') };
    mkdirSync(scratch.home, { mode: 0o700 });
    // Mark the folder as a project root, so that Codex does not load a `.codex` from a folder above it.
    putFile(join(scratch.cwd, '.git', 'HEAD'), '');
    return await use(scratch);
  } finally {
    process.off('exit', remove);
    remove();
  }
}

/** The limit is longer on Windows, where starting the sandbox first sets permissions on the whole project. */
export const SANDBOX_TIME_LIMIT_MS = process.platform === 'win32' ? 60_000 : 10_000;

/** Returns the home folder and /var/tmp, if writable. Codex does not normally treat either as a temp folder. */
export function writableFolders({ home }: Machine): string[] {
  return [home, '/var/tmp'].flatMap((folder) => host.realPath(folder) ?? []).filter((folder) => !isReadOnly(folder));
}

/** The folders that a sandboxed command leaves in the temp folder: Codex's record of its mounts, and our caches. */
const tempLeftovers = (): string[] =>
  host.namesIn(tmpdir()).flatMap((name) => (/^codex-(bwrap|caches)-/.test(name) ? join(tmpdir(), name) : []));

/** Like `withScratch`, but avoids the temp folder, since `codex sandbox` refuses to put its helper programs there. */
export async function withSandboxHome<Result>(
  machine: Machine,
  use: (scratch: Scratch) => Promise<Result>,
): Promise<Result> {
  const parent = writableFolders(machine).findLast((folder) => !isWithin(machine.platform, tmpdir(), folder));
  const earlier = tempLeftovers();
  try {
    return await withScratch(use, parent);
  } finally {
    // Remove the folders that this run created. A folder with more than a `lock` file is still in use, and stays.
    for (const folder of tempLeftovers().filter((record) => !earlier.includes(record))) {
      if (host.namesIn(folder).join() === 'lock') attempt(() => unlinkSync(join(folder, 'lock')));
      attempt(() => rmdirSync(folder));
    }
  }
}
