import { rmdirSync, unlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isWithin, type Machine } from '../../model/paths.ts';
import { attempt } from '../errors.ts';
import { host } from '../host.ts';
import { isReadOnly } from '../links.ts';
import { type Scratch, withScratch } from './scratch.ts';

/** On Windows a start first sets permissions throughout the project. */
export const SANDBOX_TIME_LIMIT_MS = process.platform === 'win32' ? 60_000 : 10_000;

/** Folders that the user can write to, and that are seldom temp folders to Codex. */
export function spareFolders({ home }: Machine): string[] {
  return [home, '/var/tmp'].flatMap((folder) => host.realPath(folder) ?? []).filter((folder) => !isReadOnly(folder));
}

/** The sandbox keeps its books in the temp folder. Those that we began go again, unless another run uses them. */
function bookkeepingRemover(): () => void {
  const books = (): string[] => host.namesIn(tmpdir()).filter((name) => name.startsWith('codex-bwrap-'));
  const earlier = books();
  return () => {
    for (const folder of books().flatMap((name) => (earlier.includes(name) ? [] : join(tmpdir(), name)))) {
      if (host.namesIn(folder).join() === 'lock') attempt(() => unlinkSync(join(folder, 'lock')));
      attempt(() => rmdirSync(folder));
    }
  };
}

/** A scratch home for `codex sandbox`, which refuses to put its helpers in one under the temp folder. */
export async function withSandboxHome<Result>(
  machine: Machine,
  use: (scratch: Scratch) => Promise<Result>,
): Promise<Result> {
  const parent = spareFolders(machine).findLast((folder) => !isWithin(machine.platform, tmpdir(), folder));
  const removeBookkeeping = bookkeepingRemover();
  try {
    return await withScratch(use, parent);
  } finally {
    removeBookkeeping();
  }
}

/** The first line of Codex's complaint, without the layers that it passed through. */
export function causeIn(stderr: string): string | undefined {
  return stderr
    .split('\n')
    .find((line) => !/^(WARNING|thread '|\s*$)/.test(line))
    ?.replace(/^((Error|error building bubblewrap command|Fatal error): )+/, '');
}
