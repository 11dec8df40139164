import { createHash } from 'node:crypto';
import {
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { outsideProjects, resolveAll } from '../../model/config/resolve.ts';
import type { Setup } from '../../model/config/setup.ts';
import { cachesFolder, grantedCaches, NPM_CONTENT, npmCacheOf } from '../../model/subjects/toolchains/caches.ts';
import { tablePaths } from '../../model/subjects/toolchains/find.ts';
import type { Toolchain } from '../../model/subjects/toolchains/table.ts';
import { cachedIn } from '../../model/subjects/toolchains/variables.ts';
import { attempt } from '../errors.ts';
import { host } from '../host.ts';

const isPlainFolder = (path: string): boolean => attempt(() => lstatSync(path).isDirectory()) === true;

/** Commands can write here, and could leave a link in a folder's place to have us write somewhere else. */
function madeFolder(path: string): boolean {
  if (host.kindOf(path) === 'missing') attempt(() => mkdirSync(path));
  return isPlainFolder(path);
}

/** Gives `to` each file of `from` that it lacks. */
function mirror(from: string, to: string, place: (source: string, target: string) => void): void {
  const entries = attempt(() => readdirSync(from, { withFileTypes: true }));
  if (!entries || !madeFolder(to)) return;
  const present = new Set(host.namesIn(to));
  for (const entry of entries) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (entry.isDirectory()) mirror(source, target, place);
    else if (!present.has(entry.name)) attempt(() => place(source, target));
  }
}

/** npm cannot read a second cache, so the new one gets links to the user's packages, and a copy of their index. */
function seedNpm(setup: Setup, folder: string): void {
  const from = npmCacheOf(setup);
  if (!madeFolder(join(folder, '_cacache'))) return;
  // Never a hard link, through which a command could change the user's file.
  mirror(join(from, NPM_CONTENT), join(folder, NPM_CONTENT), symlinkSync);
  mirror(join(from, '_cacache/index-v5'), join(folder, '_cacache/index-v5'), (source, target) =>
    copyFileSync(source, target, constants.COPYFILE_EXCL),
  );
}

/** With its folders in place, Go also builds under an access that cannot write them. */
function seedGo(_: Setup, folder: string): void {
  if (!madeFolder(join(folder, 'build'))) return;
  for (let byte = 0; byte < 256; byte++) madeFolder(join(folder, 'build', byte.toString(16).padStart(2, '0')));
}

const SEEDS: Record<string, typeof seedNpm> = { npm: seedNpm, go: seedGo };

function fill(setup: Setup, { id, carries }: Toolchain, folder: string): void {
  if (!madeFolder(folder)) return;
  const own = carries?.from
    .flatMap((path) => tablePaths(setup, path))
    .find((path) => path !== folder && host.kindOf(path) === 'folder');
  for (const name of own ? (carries?.names ?? []) : []) {
    const source = join(own ?? '', name);
    if (host.kindOf(source) !== 'missing') attempt(() => symlinkSync(source, join(folder, name)));
  }
  SEEDS[id]?.(setup, folder);
}

const USER_MARK = '.used-by-';

const hasMarks = (caches: string): boolean => host.namesIn(caches).some((name) => name.startsWith(USER_MARK));

/** Each of Codex's homes leaves a mark in the caches that we made. A folder with none is never ours to delete. */
const markOf = ({ machine }: Setup): string =>
  USER_MARK + createHash('sha256').update(machine.codexHome).digest('hex').slice(0, 12);

/** Deletes the caches that we made for a config which no longer names them, unless another home uses them. */
export function releaseCaches(setup: Setup): void {
  const caches = cachesFolder(setup);
  if (!caches || !isPlainFolder(caches) || !host.namesIn(caches).includes(markOf(setup))) return;
  attempt(() => rmSync(join(caches, markOf(setup))));
  if (!hasMarks(caches)) attempt(() => rmSync(caches, { recursive: true }));
}

/**
 * Makes the caches that the user's files grant, since a grant on a missing folder does nothing. With `refresh`, those
 * that are there catch up with the user's own. Returns the folders that could not be made.
 */
export function makeCaches(setup: Setup, refresh: boolean): string[] {
  const wanted = new Map<string, Toolchain>();
  const failed = new Set<string>();
  for (const { access, merged } of resolveAll(outsideProjects(setup))) {
    const caches = grantedCaches(setup, access);
    if (!caches) continue;
    const isNew = attempt(() => mkdirSync(caches, { recursive: true, mode: 0o700 })) !== undefined;
    if (host.kindOf(caches) !== 'folder') failed.add(caches);
    if (isNew || hasMarks(caches)) attempt(() => writeFileSync(join(caches, markOf(setup)), '', { flag: 'wx' }));
    for (const toolchain of cachedIn(merged)) wanted.set(join(caches, toolchain.id), toolchain);
  }
  for (const [folder, toolchain] of wanted) {
    if (refresh || host.kindOf(folder) === 'missing') fill(setup, toolchain, folder);
  }
  return [...failed];
}
