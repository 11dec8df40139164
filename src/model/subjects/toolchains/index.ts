import { type KeyPath, leavesMatching, namesAt, stringsAt, type TomlTable, valueAt } from '../../../toml/values.ts';
import type { Setup } from '../../core/config/setup.ts';
import { PERMISSIONS_KEY, WRITABLE_ROOTS_KEY } from '../../core/keys/access.ts';
import { VARIABLES_TABLE } from '../../core/keys/environment.ts';
import { pathsOn } from '../../core/machine.ts';
import { variableIn } from '../environment/index.ts';
import { CACHES_NAME, CACHES_VARIABLE, isStartUpPath, OWN_PREFIX, usesStartUpFile } from './start-up.ts';
import { type CacheStage, findToolchains, TOOLCHAINS, type Toolchain, type Variables } from './table.ts';

export {
  CACHES_VARIABLE,
  COLOR_VARIABLE,
  HOSTS_VARIABLES,
  hasCaches,
  isStartUpPath,
  NETWORK_VARIABLE,
  OWN_PREFIX,
  startUpEdits,
  startUpTexts,
  startUpVariables,
  usesStartUpFile,
} from './start-up.ts';
export { findToolchains, namesOfProgram, projectToolchains, TOOLCHAINS, tablePaths } from './table.ts';

/** The name of the cache folder that codex-setup 0.2.0 used. */
const OLD_CACHES_NAME = 'codex-sandbox';

const partsOf = (path: string | undefined): string[] => path?.split(/[\\/]/) ?? [];

export const isOldCaches = (path: string): boolean => partsOf(path).at(-1) === OLD_CACHES_NAME;

/** The variables that redirect a toolchain's caches at `stage`, including those of the earlier stages. */
function movedBy({ builds, localhost, downloads }: Toolchain, stage: CacheStage): Variables {
  return { ...builds, ...(stage !== 'builds' && localhost), ...(stage === 'downloads' && downloads) };
}

/** On Windows, the variables that redirect each toolchain's caches to the temp folder. */
export function windowsVariables(setup: Setup, stage: CacheStage): Variables {
  const { machine, computer } = setup;
  const { join } = pathsOn(machine.platform);
  const caches = join(computer?.env.TEMP ?? join(machine.home, 'AppData/Local/Temp'), CACHES_NAME);
  const entries = findToolchains(setup).flatMap((toolchain) => {
    const spell = (value: string): string =>
      value
        .replaceAll('/', '\\')
        .replace(/\{(cache|home)\}/g, (_, name) => (name === 'home' ? machine.home : join(caches, toolchain.id)));
    return Object.entries(movedBy(toolchain, stage))
      .filter(([name]) => name !== toolchain.keeps || !computer?.env[name])
      .map(([name, value]) => [name, spell(value)]);
  });
  return Object.fromEntries(entries);
}

/** Finds the config's variables that point a toolchain at one of codex-setup's cache folders. */
export function cacheVariableKeys(data: TomlTable, folders = [CACHES_NAME, OLD_CACHES_NAME]): KeyPath[] {
  const moved = namesAt(data, VARIABLES_TABLE).filter((name) =>
    partsOf(variableIn(data, name))
      .slice(1, -1)
      .some((part) => folders.includes(part)),
  );
  // Include variables that we set along with a cache, such as UV_LINK_MODE, unless the user has changed them.
  const companions = TOOLCHAINS.map((toolchain) => Object.entries(movedBy(toolchain, 'downloads')))
    .filter((variables) => variables.some(([name]) => moved.includes(name)))
    .flat()
    .filter(([name, value]) => partsOf(variableIn(data, name)).join('/').endsWith(value.replace('{home}', '')));
  return [...moved, ...companions.map(([name]) => name)].map((name) => [...VARIABLES_TABLE, name]);
}

/** Finds the `~/.local` read rule from codex-setup 0.2.0. With the home folder hidden, it would expose credentials. */
export function oldStateGuards(data: TomlTable): KeyPath[] {
  return leavesMatching(data, [PERMISSIONS_KEY, '*']).flatMap(({ path, value: profile }) => {
    const key = ['filesystem', '~/.local'];
    const isOurs = namesAt(profile, ['filesystem']).some(isOldCaches) && valueAt(profile, ['extends']) !== undefined;
    return isOurs && valueAt(profile, key) === 'read' ? [[...path, ...key]] : [];
  });
}

/** Finds the filesystem rules and writable roots that codex-setup 0.2.0 wrote for its cache folder. */
export function oldCacheGrants(data: TomlTable): KeyPath[] {
  const listed = stringsAt(data, WRITABLE_ROOTS_KEY);
  const keyOf = (index: number): KeyPath => (listed.length > 1 ? [...WRITABLE_ROOTS_KEY, index] : WRITABLE_ROOTS_KEY);
  const inList = listed.flatMap((root, index) => (isOldCaches(root) ? [keyOf(index)] : []));
  const rules = leavesMatching(data, [PERMISSIONS_KEY, '*', 'filesystem', '*']).map(({ path }) => path);
  return [...rules.filter((key) => isOldCaches(String(key.at(-1)))), ...inList, ...oldStateGuards(data)];
}

/** Finds the config keys that redirect caches without our start-up script, as on Windows and in codex-setup 0.2.0. */
export function directCacheKeys(data: TomlTable, folders?: string[]): KeyPath[] {
  return [...oldCacheGrants(data), ...cacheVariableKeys(data, folders)];
}

export const oldCacheKeys = (data: TomlTable): KeyPath[] => directCacheKeys(data, [OLD_CACHES_NAME]);

/** Finds the cache and start-up script settings, which are specific to this machine and useless on another. */
export function cacheKeysIn(data: TomlTable): KeyPath[] {
  const isStartUp = (name: string): boolean =>
    name === CACHES_VARIABLE || name.startsWith(OWN_PREFIX) || isStartUpPath(variableIn(data, name));
  const startUp = usesStartUpFile(data) ? namesAt(data, VARIABLES_TABLE).filter(isStartUp) : [];
  return [...directCacheKeys(data), ...startUp.map((name) => [...VARIABLES_TABLE, name])];
}
