import path, { type PlatformPath } from 'node:path';
import type { Place } from './failure.ts';

/** Read-only access to the file system. Code in `src/model` does no I/O itself, so callers pass it a `Host`. */
export interface Host {
  /** What is at the path, following links. `unknown` means that a folder above it cannot be read. */
  kindOf(path: string): 'file' | 'folder' | 'missing' | 'unknown';
  realPath(path: string): string | undefined;
  /** The names of a folder's entries. Empty when the folder cannot be read. */
  namesIn(folder: string): string[];
  /** Whether files can be written in the folder, which may have to be created first. */
  canWriteIn(folder: string): boolean;
  /** Undefined for a file that is missing or cannot be read. */
  textOf(path: string): string | undefined;
  /** Whether the variable has a value in codex-setup's own environment. */
  hasVariable(name: string): boolean;
  findProgram(name: string): string | undefined;
  /** The git checkout that holds a folder. `main` differs from `root` in a linked worktree. */
  checkoutOf(folder: string): Checkout | undefined;
  worktreesOf(main: string): string[];
}

export interface Computer {
  host: Host;
  env: Readonly<Record<string, string | undefined>>;
}

export interface Checkout {
  root: string;
  main: string;
}

export interface ProjectFile {
  path: string;
  /** Where the file points, if it is a symbolic link. */
  target?: string;
  /** Whether git tracks the file. A tracked file is not secret, and hiding it in the sandbox would break `git diff`. */
  tracked: boolean;
}

export type Platform = 'linux' | 'wsl' | 'darwin' | 'win32';

export interface Machine {
  platform: Platform;
  home: string;
  codexHome: string;
  /** `codexHome` with its links resolved. Undefined without CODEX_HOME, since Codex does not resolve `~/.codex`. */
  realCodexHome?: string;
  /** The working folder with its links resolved, as Codex sees it. */
  cwd: string;
  /** The working folder as the user named it, with its links unresolved. */
  namedCwd?: string;
  /** This machine's name. `requirements.toml` can allow different sandbox modes for each hostname. */
  hostname?: string;
  /** The installed Codex's version, if it can be found without running Codex. Looked up only when needed. */
  codexVersion?(): string | undefined;
}

export function pathsOn(platform: Platform): PlatformPath {
  return platform === 'win32' ? path.win32 : path.posix;
}

export function isHomeRelative(text: string): boolean {
  return /^~([\\/]|$)/.test(text);
}

/** Resolves a path from a config file as Codex does: `~` expands, and variables do not. */
export function resolvePath(machine: Machine, base: string, text: string): string {
  const { resolve } = pathsOn(machine.platform);
  return isHomeRelative(text) ? resolve(machine.home, `.${text.slice(1)}`) : resolve(base, text);
}

export function isWithin(platform: Platform, folder: string, inner: string): boolean {
  const { relative, isAbsolute, sep } = pathsOn(platform);
  const route = relative(folder, inner);
  return route !== '..' && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

/** `folder` and every folder above it, nearest first. */
export function ancestorsOf(platform: Platform, folder: string): string[] {
  const parent = pathsOn(platform).dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestorsOf(platform, parent)];
}

export function shortPath({ home, platform }: Machine, file: string): string {
  if (platform === 'win32' || home === '/') return file;
  return file === home || file.startsWith(`${home}/`) ? `~${file.slice(home.length)}` : file;
}

export function shortPlace(machine: Machine, { file, line }: Place): string {
  return shortPath(machine, file) + (line === undefined ? '' : `:${line}`);
}

export function inCodexHome({ platform, codexHome }: Machine, ...names: string[]): string {
  return pathsOn(platform).join(codexHome, ...names);
}

const OVERLAY_SUFFIX = '.config.toml';

export function userFilePath(machine: Machine): string {
  return inCodexHome(machine, 'config.toml');
}

/** The folder, inside Codex's home, where codex-setup writes the start-up scripts of sandboxed commands. */
export const START_UP_FOLDER = 'sandbox-caches';

/** The paths of our shell start-up script and of a script that Node preloads. zsh requires the name `.zshenv`. */
export function startUpPaths(machine: Machine): [shell: string, node: string] {
  return [inCodexHome(machine, START_UP_FOLDER, '.zshenv'), inCodexHome(machine, START_UP_FOLDER, 'interfaces.cjs')];
}

export function overlayPath(machine: Machine, name: string): string {
  return inCodexHome(machine, name + OVERLAY_SUFFIX);
}

/** The NAME in a file called `NAME.config.toml`. Undefined for any other file. */
export function overlayName(platform: Platform, file: string): string | undefined {
  const name = pathsOn(platform).basename(file);
  return name.endsWith(OVERLAY_SUFFIX) ? name.slice(0, -OVERLAY_SUFFIX.length) : undefined;
}

export function projectFilePath(platform: Platform, folder: string): string {
  return pathsOn(platform).join(folder, '.codex', 'config.toml');
}

export const MANAGED_FILE = 'managed_config.toml';

/** The paths of an administrator's config files. `managed` is undefined on Windows, where Codex does not read it. */
export function adminPaths({ platform }: Machine, programData = 'C:\\ProgramData') {
  const { join } = pathsOn(platform);
  const folder = platform === 'win32' ? join(programData, 'OpenAI', 'Codex') : '/etc/codex';
  return {
    system: join(folder, 'config.toml'),
    managed: platform === 'win32' ? undefined : join(folder, MANAGED_FILE),
    requirements: join(folder, 'requirements.toml'),
  };
}

export function launchCommand(profile: string | undefined): string {
  return profile === undefined ? 'codex' : `codex --profile ${profile}`;
}
