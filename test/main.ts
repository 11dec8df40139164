import { spawnSync } from 'node:child_process';
import { mkdirSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CURRENT } from './support/codex.ts';
import { SHARED_CACHE, WORLDS } from './support/folders.ts';

// Runs Vitest with the tests' folders in memory. That spares a tenth of the processor time and every wait for the disk,
// and a run that is killed leaves no world behind.

const scratch = [WORLDS, '/dev/shm'].map((path) => realpathSync(path));
const needed = [join(import.meta.dirname, '..'), join(process.execPath, '../..'), tmpdir()].map((path) =>
  realpathSync(path),
);
mkdirSync(SHARED_CACHE, { recursive: true, mode: 0o700 });

const mounts = [
  ['--dev-bind', '/', '/'],
  ...scratch.map((folder) => ['--perms', '1777', '--tmpfs', folder]),
  // The checkout, Node or the temp folder may lie in a folder that was just covered.
  ...needed
    .filter((path) => scratch.some((folder) => path.startsWith(`${folder}/`)))
    .map((path) => ['--bind', path, path]),
  ['--perms', '0700', '--tmpfs', realpathSync(SHARED_CACHE)],
].flat();

const command = ['vitest', 'run', ...process.argv.slice(2)];
const { status, error } = spawnSync(CURRENT.bwrap, [...mounts, '--die-with-parent', ...command], { stdio: 'inherit' });
if (error) throw error;
process.exitCode = status ?? 1;
