import type { Edit } from '../../../toml/edits.ts';
import { entriesAt, type KeyPath, namesAt, stringsAt, type TomlTable, valueAt } from '../../../toml/values.ts';
import { givenBy } from '../../config/resolve.ts';
import { fileAt, type Setup } from '../../config/setup.ts';
import { hasMadeMark } from '../access/definitions.ts';
import { isStateGuard } from '../access/state-guard.ts';
import { VARIABLES_TABLE } from '../environment/fields.ts';
import { cacheVariables, isCachesFolder, movedBy, type NetworkUse, pointsIntoCaches } from './caches.ts';
import { findToolchains } from './find.ts';
import { TOOLCHAINS, type Toolchain, type Variables } from './table.ts';

const variableIn = (data: TomlTable, name: string): unknown => valueAt(data, [...VARIABLES_TABLE, name]);

/** The toolchains that these settings send to Codex's caches. */
export function cachedIn(data: TomlTable): Toolchain[] {
  return TOOLCHAINS.filter((toolchain) =>
    Object.keys(movedBy(toolchain, 'downloads')).some((name) => pointsIntoCaches(variableIn(data, name))),
  );
}

/** The names of the variables that we set to move caches. One that the user set to something else is theirs. */
export function cacheNamesIn(data: TomlTable): string[] {
  const isOurs = ([name, template]: [string, string]): boolean => {
    const value = variableIn(data, name);
    if (template.includes('{cache}')) return pointsIntoCaches(value);
    return typeof value === 'string' && value.replaceAll('\\', '/').endsWith(template.replace('{home}', ''));
  };
  return cachedIn(data).flatMap((toolchain) =>
    Object.entries(movedBy(toolchain, 'downloads'))
      .filter(isOurs)
      .map(([name]) => name),
  );
}

/** The keys that come with this machine's caches, and are of no use on another. */
export function cachePathsIn(data: TomlTable): KeyPath[] {
  const roots = ['sandbox_workspace_write', 'writable_roots'];
  const grants = entriesAt(data, ['permissions']).flatMap(([name, profile]) =>
    entriesAt(profile, ['filesystem']).flatMap(([path, grant]) =>
      isCachesFolder(path) || (isStateGuard(path, grant) && hasMadeMark(profile))
        ? [['permissions', name, 'filesystem', path]]
        : [],
    ),
  );
  return [
    ...grants,
    ...stringsAt(data, roots).flatMap((root, index) => (isCachesFolder(root) ? [[...roots, index]] : [])),
    ...cacheNamesIn(data).map((name) => [...VARIABLES_TABLE, name]),
  ];
}

function quietNamesIn(data: TomlTable): string[] {
  return TOOLCHAINS.flatMap(({ quiet = {} }) =>
    Object.keys(quiet).filter((name) => variableIn(data, name) === quiet[name]),
  );
}

interface WantedVariables {
  /** The folder to move the caches to. */
  caches?: string;
  use: NetworkUse;
  /** Whether commands go through Codex's proxy, and whether they did before. */
  proxied: boolean;
  wasProxied: boolean;
}

/** The edits that bring the toolchains' variables in `file` up to date. A value of the user's own stays. */
export function variableEdits(setup: Setup, file: string, wanted: WantedVariables): Edit[] {
  const { caches, use, proxied, wasProxied } = wanted;
  const { data } = fileAt(setup, file).doc;
  const ours = [...cacheNamesIn(data), ...(wasProxied ? quietNamesIn(data) : [])];
  // A toolchain that only another project uses was found there, and keeps its cache.
  const toolchains = caches || proxied ? new Set([...cachedIn(data), ...findToolchains(setup)]) : [];
  const variables: Variables = {};
  for (const toolchain of toolchains) {
    Object.assign(variables, caches && cacheVariables(setup, toolchain, caches, use), proxied && toolchain.quiet);
  }
  const inShell = TOOLCHAINS.flatMap(({ keeps = [] }) => keeps).filter((name) => setup.computer?.env[name]);
  const inFiles = namesAt(givenBy(setup, file).merged, VARIABLES_TABLE);
  const taken = [...inShell, ...inFiles].map((name) => name.toLowerCase());
  return [
    ...Object.entries(variables)
      .filter(([name]) => ours.includes(name) || !taken.includes(name.toLowerCase()))
      .map(([name, value]): Edit => ({ op: 'set', path: [...VARIABLES_TABLE, name], value })),
    ...[...new Set(ours)]
      .filter((name) => variables[name] === undefined)
      .map((name): Edit => ({ op: 'remove', path: [...VARIABLES_TABLE, name] })),
  ];
}
