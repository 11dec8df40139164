import { createHash, randomBytes } from 'node:crypto';
import { lstatSync, readlinkSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { attempt, errorCode } from './errors.ts';
import { host } from './host.ts';

/** Identifies this machine and container in temporary names, since a process id can be checked only where it ran. */
const HERE = createHash('sha256')
  .update(`${hostname()} ${attempt(() => readlinkSync('/proc/self/ns/pid'))}`)
  .digest('hex')
  .slice(0, 8);

const TRANSIENT_NAME = /^\.codex-setup-([0-9a-f]{8})-(\d+)-[0-9a-f]{6}(?:[0-9a-f]{6}\.(?:lock|tmp))?$/;
const AN_HOUR_MS = 3_600_000;

/** A name for a temporary file or folder. It includes our process id, so a later run can tell if it is stale. */
export function transientName(kind: 'lock' | 'tmp' | 'scratch'): string {
  const start = `.codex-setup-${HERE}-${process.pid}-${randomBytes(3).toString('hex')}`;
  // A scratch folder's name is short, since commands make Unix sockets in it, whose paths may have only 107 bytes.
  return kind === 'scratch' ? start : `${start}${randomBytes(3).toString('hex')}.${kind}`;
}

function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'ESRCH';
  }
}

/**
 * Removes the temporary files that killed runs left in a folder, and returns the names of those still in use. Any file
 * older than `maxAgeMs` is removed too. Its process id proves nothing: it may be reused, or from another machine.
 */
export function removeLeftovers(folder: string, maxAgeMs = AN_HOUR_MS): string[] {
  return host.namesIn(folder).filter((name) => {
    const [, place, pid] = TRANSIENT_NAME.exec(name) ?? [];
    const stats = place && attempt(() => lstatSync(join(folder, name)));
    if (!stats) return false;
    const isLeft = (place === HERE && hasEnded(Number(pid))) || Math.abs(Date.now() - stats.mtimeMs) > maxAgeMs;
    // The temp folder is shared, so only a folder that this user owns is removed with its contents.
    const recursive = stats.uid === (process.getuid?.() ?? stats.uid);
    if (isLeft) attempt(() => rmSync(join(folder, name), { recursive }));
    return !isLeft;
  });
}
