import { accessSync, constants, lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { userInfo } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { execaSync } from 'execa';
import type { Checkout, Host } from '../model/core/machine.ts';
import { attempt, errorCode, fileFailure } from './errors.ts';
import { readSource } from './read.ts';

function kindOf(path: string): ReturnType<Host['kindOf']> {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return !stats ? 'missing' : stats.isDirectory() ? 'folder' : 'file';
  } catch (error) {
    return errorCode(error) === 'ENOTDIR' ? 'missing' : 'unknown';
  }
}

const realPath = (path: string): string | undefined => attempt(() => realpathSync.native(path));

const permits = (path: string, mode: number): boolean => attempt(() => accessSync(path, mode) ?? true) ?? false;

/** Finds a program by absolute path or on the PATH. Skips relative PATH entries, which could lead into a project. */
function findProgram(name: string): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute);
  const endings = process.platform === 'win32' ? [...(process.env.PATHEXT ?? '.EXE;.CMD').split(';'), ''] : [''];
  return folders
    .flatMap((folder) => endings.map((ending) => resolve(folder, name + ending)))
    .find((path) => kindOf(path) === 'file' && permits(path, constants.X_OK));
}

/** What a program prints. Empty if the program is not installed, or prints nothing within the time limit. */
export function outputOf(name: string, args: string[], cwd: string, timeout: number, env = {}): string {
  const program = findProgram(name);
  return (program && execaSync(program, args, { cwd, timeout, env, maxBuffer: 2 ** 28, reject: false }).stdout) ?? '';
}

/** Git options that stop an untrusted repository from running an `fsmonitor` program or making git fetch. */
const INERT_GIT = ['-c', 'core.fsmonitor=false', '-c', 'protocol.allow=never'];

export const askGit = (cwd: string, args: string[]): string => outputOf('git', [...INERT_GIT, ...args], cwd, 10_000);

/** The path that a git pointer file holds, such as the `.git` file of a worktree or its `commondir`. */
function pointerIn(file: string): string | undefined {
  const target = readSource(file).text?.replace(/^gitdir:/, '');
  return target ? realPath(resolve(dirname(file), target.trim())) : undefined;
}

/** Finds the main checkout of a git worktree. As in Codex, the worktree and the checkout must point at each other. */
function mainCheckout(root: string): string | undefined {
  const dotGit = join(root, '.git');
  const record = kindOf(dotGit) === 'file' ? pointerIn(dotGit) : undefined;
  if (!record || basename(dirname(record)) !== 'worktrees' || pointerIn(join(record, 'gitdir')) !== dotGit)
    return undefined;
  const common = resolve(record, '../..');
  const mainGit = join(dirname(common), '.git');
  return (pointerIn(mainGit) ?? realPath(mainGit)) === common ? dirname(common) : undefined;
}

/** The folders in which git keeps the state of the checkout at `root`. A linked worktree has two. */
export function gitFoldersOf(root: string): string[] {
  const dotGit = join(root, '.git');
  const own = kindOf(dotGit) === 'file' ? pointerIn(dotGit) : realPath(dotGit);
  return own ? [own, ...[pointerIn(join(own, 'commondir')) ?? []].flat()] : [];
}

/** Whether a folder is a git checkout. Like Codex, we ignore an empty `.git`, since Codex's sandbox can create one. */
export function holdsCheckout(folder: string): boolean {
  return kindOf(join(folder, '.git', 'HEAD')) === 'file' || kindOf(join(folder, '.git')) === 'file';
}

function checkoutOf(folder: string): Checkout | undefined {
  if (holdsCheckout(folder)) return { root: folder, main: mainCheckout(folder) ?? folder };
  return dirname(folder) === folder ? undefined : checkoutOf(dirname(folder));
}

function worktreesOf(main: string): string[] {
  const records = join(main, '.git', 'worktrees');
  const roots = host.namesIn(records).map((name) => dirname(pointerIn(join(records, name, 'gitdir')) ?? main));
  return roots.filter((root) => mainCheckout(root) === main);
}

/** Whether a path may be written or created. A read-only mode is respected even when we run as root. */
function allowsWriting(path: string): boolean {
  const stats = attempt(() => statSync(path));
  if (!stats) return dirname(path) !== path && allowsWriting(dirname(path));
  return (stats.mode & 0o222) !== 0 && permits(path, constants.W_OK);
}

function nearestKind(path: string): ReturnType<Host['kindOf']> {
  const kind = kindOf(path);
  return kind === 'missing' && dirname(path) !== path ? nearestKind(dirname(path)) : kind;
}

export const host: Host = {
  kindOf,
  realPath,
  namesIn: (folder) => attempt(() => readdirSync(folder).sort()) ?? [],
  canWriteIn: (folder) => nearestKind(folder) === 'folder' && allowsWriting(folder),
  textOf: (path) => readSource(path).text,
  hasVariable: (name) => Boolean(process.env[name]?.trim()),
  findProgram,
  checkoutOf,
  worktreesOf,
};

/** The shell in which Codex runs commands: the user's login shell if that is sh, bash or zsh, and otherwise bash. */
export function loginShell(): string {
  const shell = attempt(() => userInfo().shell) ?? '';
  return /\/(ba|z)?sh$/.test(shell) ? shell : '/bin/bash';
}

const MAX_LINKS = 40;

/** The file that a write to `path` would change. Links are followed even when their target is missing. */
export function realTarget(path: string, links = 0): string {
  if (links > MAX_LINKS) throw fileFailure({ code: 'ELOOP' }, 'write it', path);
  const real = host.realPath(path);
  if (real || dirname(path) === path) return real ?? path;
  const located = join(realTarget(dirname(path), links), basename(path));
  const link = attempt(() => readlinkSync(located));
  return link === undefined ? located : realTarget(resolve(dirname(located), link), links + 1);
}

/** Whether a save to `path` would be refused. An atomic save must write to the folder as well as the file. */
export function isReadOnly(path: string): boolean {
  const target = realTarget(path);
  return !allowsWriting(target) || !allowsWriting(dirname(target));
}

/** Whether anything exists at `path`, counting a broken link. */
export const isNameTaken = (path: string): boolean => attempt(() => lstatSync(path)) !== undefined;
