import { existsSync, readdirSync } from 'node:fs';
import { basename, join, sep } from 'node:path';
import type { Project } from '../model/core/config/setup.ts';
import type { ProjectFile } from '../model/core/machine.ts';
import { isEnvFile } from '../model/subjects/access/index.ts';
import { attempt } from './errors.ts';
import { askGit, holdsCheckout, host } from './host.ts';

const PASSED_OVER = new Set(['node_modules', '.git']);

/** The most folders searched in one checkout. The search is breadth-first, so only the deepest are missed. */
const MAX_SEARCHED = 10_000;

/**
 * Walks a tree breadth-first, entering each folder for which `visit` returns true. Links are not followed, since they
 * can loop or leave the tree. Returns whether `limit` left any folder out.
 */
function walk(top: string, visit: (folder: string, names: string[] | undefined) => boolean, limit = Infinity): boolean {
  const pending = [top];
  let isCutShort = false;
  for (const folder of pending) {
    const entries = attempt(() => readdirSync(folder, { withFileTypes: true }));
    const names = entries?.map(({ name }) => name);
    if (!visit(folder, names)) continue;
    for (const entry of entries ?? []) {
      if (!entry.isDirectory() || PASSED_OVER.has(entry.name)) continue;
      if (pending.length < limit) pending.push(join(folder, entry.name));
      else isCutShort = true;
    }
  }
  return isCutShort;
}

const isCheckout = (folder: string, names: string[] = []): boolean => names.includes('.git') && holdsCheckout(folder);

/** Every git checkout at or below `top`, and the folders that could not be listed. */
export function scanForCheckouts(top: string): { checkouts: string[]; unreadable: string[] } {
  const checkouts: string[] = [];
  const unreadable: string[] = [];
  walk(top, (folder, names) => {
    if (!names) unreadable.push(folder);
    if (isCheckout(folder, names)) checkouts.push(folder);
    return true;
  });
  return { checkouts: checkouts.sort(), unreadable };
}

/** The packages in `node_modules` that have a `.codex` at their top. Searching deeper would take too long. */
function packagesWithCodex(modules: string): string[] {
  const inside = (folder: string): string[] => host.namesIn(folder).map((name) => folder + sep + name);
  return inside(modules)
    .flatMap((folder) => (folder.startsWith(`${modules + sep}@`) ? inside(folder) : folder))
    .filter(
      (folder) => existsSync(`${folder + sep}.codex`) && host.realPath(folder) === folder && !holdsCheckout(folder),
    );
}

/** Lists the folders of one git checkout. Skips nested checkouts, since Codex trusts each checkout separately. */
function listCheckout(root: string, isEntered: (folder: string) => boolean = () => true) {
  const listings: [folder: string, names: string[]][] = [];
  const visit = (folder: string, names: string[] = []): boolean => {
    const belongs = folder === root || (!isCheckout(folder, names) && isEntered(folder));
    if (belongs) listings.push([folder, names]);
    return belongs;
  };
  return { listings, isCutShort: walk(root, visit, MAX_SEARCHED) };
}

/** The folders of one checkout that hold a `.codex`. Git is not asked, because it would miss untracked folders. */
export function foldersWithCodex(root: string): { folders: string[]; isCutShort: boolean } {
  const { listings, isCutShort } = listCheckout(root);
  const folders = listings.flatMap(([folder, names]) => [
    ...(names.includes('.codex') ? [folder] : []),
    ...(names.includes('node_modules') ? packagesWithCodex(join(folder, 'node_modules')) : []),
  ]);
  return { folders, isCutShort };
}

/** Build output folders. We skip them when looking for files to hide, since a build cannot delete a hidden file. */
const GENERATED = /^(\.(next|nuxt|output|svelte-kit|turbo|vercel|cache|venv|tox)|venv|dist|build|out|target|vendor)$/;

/** Finds the project's files for which `isWanted` is true, shallowest first. Skips dependencies and build output. */
export function findProjectFiles({ root }: Project, isWanted: (path: string) => boolean): ProjectFile[] {
  const { listings } = listCheckout(root, (folder) => !GENERATED.test(basename(folder)));
  const paths = listings
    .flatMap(([folder, names]) => names.map((name) => folder + sep + name))
    .filter((path) => isWanted(path) && host.kindOf(path) === 'file');
  const listed = paths.length > 0 ? askGit(root, ['ls-files', '-z']).split('\0') : [];
  const tracked = new Set(listed.map((name) => join(root, name)));
  return paths.map((path) => {
    const real = host.realPath(path) ?? path;
    return { path, target: real === path ? undefined : real, tracked: tracked.has(real) };
  });
}

export const findEnvFiles = (project: Project): ProjectFile[] => findProjectFiles(project, isEnvFile);
