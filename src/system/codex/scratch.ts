import { mkdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { sweep, transientName } from '../leftovers.ts';

/** A private folder for Codex to run in, so that it reads and leaves nothing in the user's own. */
export interface Scratch {
  /** Serves as CODEX_HOME. */
  home: string;
  cwd: string;
}

export function putFile(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(path, text, { mode: 0o600 });
}

export async function withScratch<Result>(
  use: (scratch: Scratch) => Promise<Result>,
  parent = tmpdir(),
): Promise<Result> {
  sweep(parent);
  const top = join(realpathSync.native(parent), transientName('scratch'));
  mkdirSync(top, { mode: 0o700 });
  const remove = (): void => rmSync(top, { recursive: true, force: true, maxRetries: 2 });
  process.once('exit', remove);
  try {
    const scratch = { home: join(top, 'home'), cwd: join(top, 'project') };
    mkdirSync(scratch.home, { mode: 0o700 });
    // A root marker, so that no `.codex` above the temp folder is taken for a project's.
    putFile(join(scratch.cwd, '.git', 'HEAD'), '');
    return await use(scratch);
  } finally {
    process.off('exit', remove);
    remove();
  }
}
