import type { Setup } from '../../config/setup.ts';
import { pathsOn, resolvePath } from '../../paths.ts';
import type { SandboxPolicy } from '../access/policy.ts';
import { findToolchains } from './find.ts';
import type { Toolchain, Variables } from './table.ts';

/** Beside our own cache and never around it, since that holds compiled code which no sandbox may write. */
export const CACHES_NAME = 'codex-sandbox';

export const isCachesFolder = (path: string): boolean => path.split(/[\\/]/).at(-1) === CACHES_NAME;

/** Whether a variable's value names something among Codex's caches. */
export const pointsIntoCaches = (value: unknown): boolean =>
  typeof value === 'string' && value.split(/[\\/]/).slice(1, -1).includes(CACHES_NAME);

/** Where Codex's caches belong on this machine. Undefined when no folder can be made there. */
export function cachesFolder({ computer, machine: { platform, home } }: Setup): string | undefined {
  if (!computer) return undefined;
  const { host, env } = computer;
  const { join, isAbsolute } = pathsOn(platform);
  const named = platform === 'win32' ? env.LOCALAPPDATA : env.XDG_CACHE_HOME;
  const usual = join(home, { win32: 'AppData/Local', darwin: 'Library/Caches' }[platform as string] ?? '.cache');
  const parent = named && isAbsolute(named) ? named : usual;
  // The sandbox does not start when a link in a writable folder leads to another such folder.
  const folder = join(host.realPath(parent) ?? parent, CACHES_NAME);
  return host.canWriteIn(folder) ? folder : undefined;
}

/** The caches' folder that commands can write, as an absolute path. */
export function grantedCaches({ machine }: Setup, { rules, roots }: SandboxPolicy): string | undefined {
  const written = rules.flatMap(({ path, grant, inRoots }) => (grant === 'write' && !inRoots ? path : []));
  const folder = [...written, ...roots].find(isCachesFolder);
  return folder && resolvePath(machine, machine.home, folder);
}

/** How far commands get on the network, which decides how much a toolchain has to write. */
export type NetworkUse = 'none' | 'sockets' | 'downloads';

export function networkUseOf({ network, domains }: SandboxPolicy): NetworkUse {
  if (!network) return 'none';
  return domains?.allowed.length === 0 ? 'sockets' : 'downloads';
}

export function movedBy({ builds, sockets, downloads }: Toolchain, use: NetworkUse): Variables {
  return { ...builds, ...(use !== 'none' && sockets), ...(use === 'downloads' && downloads) };
}

/** The variables that send a toolchain to its own folder in `caches`. */
export function cacheVariables({ machine }: Setup, toolchain: Toolchain, caches: string, use: NetworkUse): Variables {
  const { join, sep } = pathsOn(machine.platform);
  const spell = (value: string): string =>
    value
      .replaceAll('/', sep)
      .replace(/\{(cache|home)\}/g, (_, name) => (name === 'home' ? machine.home : join(caches, toolchain.id)));
  return Object.fromEntries(Object.entries(movedBy(toolchain, use)).map(([name, value]) => [name, spell(value)]));
}

/** The toolchains here that need a cache of their own. */
export function needingCaches(setup: Setup, use: NetworkUse): Toolchain[] {
  return findToolchains(setup).filter((toolchain) => Object.keys(movedBy(toolchain, use)).length > 0);
}

export const NPM_CONTENT = '_cacache/content-v2';

/** The cache that npm uses outside Codex. */
export function npmCacheOf({ computer, machine }: Setup): string {
  const { env = {}, host } = computer ?? {};
  const { join } = pathsOn(machine.platform);
  const inFile = /^\s*cache\s*=\s*"?(.*?)"?\s*$/m.exec(host?.textOf(join(machine.home, '.npmrc')) ?? '')?.[1];
  const named = [env.npm_config_cache, env.NPM_CONFIG_CACHE, inFile].find((path) => path && !pointsIntoCaches(path));
  const usual = machine.platform === 'win32' && env.LOCALAPPDATA ? join(env.LOCALAPPDATA, 'npm-cache') : '~/.npm';
  return resolvePath(machine, machine.home, named ?? usual);
}
