import { applyToData, type Edit } from '../../../toml/edits.ts';
import { memoize } from '../../../toml/memoize.ts';
import type { TomlDocument } from '../../../toml/parse.ts';
import { isTable, type KeyPath, newTable, type TomlTable, type TomlValue, valueAt } from '../../../toml/values.ts';
import type { Place } from '../failure.ts';
import { barredKeys } from '../keys/facts.ts';
import { HOOKS_KEY } from '../keys/hooks.ts';
import { type Machine, pathsOn, resolvePath } from '../machine.ts';
import { walkConfig } from '../schema.ts';
import { type ConfigFile, fileExists, placeOf, type Setup } from './setup.ts';
import { defaultsTrust, folderTrust, type TrustMatch, withoutTrust } from './trust.ts';

type LayerKind = 'system' | 'cloud' | 'user' | 'profile' | 'project' | 'managed' | 'mdm';

export interface Layer {
  kind: LayerKind;
  file: ConfigFile;
  /** The settings that Codex takes from the file, with paths made absolute and without the `dropped` keys. */
  data: TomlTable;
  /** The keys that Codex ignores because a project's file may not set them. */
  dropped: string[][];
  /** Why Codex does not read the file at all. */
  skipped?: string;
}

/** The config files that exist, lowest priority first, and their merged settings. */
export interface Stack {
  layers: Layer[];
  merged: TomlTable;
  trust: TrustMatch | undefined;
}

export interface Origin extends Place {
  layer: LayerKind;
  value: TomlValue;
}

/** Whether Codex joins the arrays that several config files set at `path`. It does so only for hooks. */
export function addsUp(path: KeyPath): boolean {
  return path.length === 2 && path[0] === HOOKS_KEY && path[1] !== 'state';
}

export function mergeTables(lower: TomlTable, upper: TomlTable, path: KeyPath = []): TomlTable {
  const merged = newTable(Object.entries(lower));
  for (const [key, value] of Object.entries(upper)) {
    const below = merged[key];
    if (isTable(below) && isTable(value)) merged[key] = mergeTables(below, value, [...path, key]);
    else if (Array.isArray(below) && Array.isArray(value) && addsUp([...path, key])) merged[key] = [...below, ...value];
    else merged[key] = value;
  }
  return merged;
}

function mergeLayers(layers: readonly Layer[]): TomlTable {
  return layers.reduce((merged, layer) => (layer.skipped ? merged : mergeTables(merged, layer.data)), newTable());
}

/** Memoized, since one command resolves the same files many times. */
const withAbsolutePaths = memoize(
  (doc: TomlDocument, path: string, machine: Machine): TomlTable =>
    applyToData(doc.data, anchoringEdits(machine, { path, doc })),
);

function layerOf(setup: Setup, kind: LayerKind, file: ConfigFile | undefined): Layer[] {
  if (!file || !fileExists(file)) return [];
  const { data } = file.doc;
  const dropped = kind === 'project' ? barredKeys().filter((path) => valueAt(data, path) !== undefined) : [];
  const removals = dropped.map((path): Edit => ({ op: 'remove', path }));
  // Cloud and MDM settings have no folder of their own, so their relative paths start at Codex's home.
  const anchor = kind === 'cloud' || kind === 'mdm' ? setup.user : file;
  const anchored = withAbsolutePaths(file.doc, anchor.path, setup.machine);
  return [{ kind, file, dropped, data: applyToData(anchored, removals) }];
}

export function stackOf(setup: Setup, profile?: string): Stack {
  const { machine, project } = setup;
  const own = [
    ...layerOf(setup, 'system', setup.system),
    ...(setup.cloud ?? []).flatMap((file) => layerOf(setup, 'cloud', file)),
    ...layerOf(setup, 'user', setup.user),
    ...layerOf(setup, 'profile', profile === undefined ? undefined : setup.overlays.get(profile)),
  ];
  const managed = [...layerOf(setup, 'managed', setup.managed), ...layerOf(setup, 'mdm', setup.mdm)];
  // Read trust without the project's config files, so that a project cannot mark itself as trusted.
  const trustSource = mergeLayers([...own, ...managed]);
  const projects = project.folders.flatMap(({ dir, config }) => {
    const level = setup.assumeTrust ? 'trusted' : folderTrust(machine.platform, trustSource, project, dir)?.level;
    const skipped = level === 'untrusted' ? 'the project is marked untrusted' : 'the project is not trusted';
    return layerOf(setup, 'project', config).map((layer) => (level === 'trusted' ? layer : { ...layer, skipped }));
  });
  const layers = [...own, ...projects, ...managed];
  const trust = defaultsTrust(machine.platform, trustSource, project);
  return { layers, merged: mergeLayers(layers), trust };
}

/** Drops untrusted `.codex` folders, whose files could be huge and slow to check. Trust is read from `judged`. */
export function withoutSkipped(setup: Setup, judged = setup): Setup {
  if (setup.project.folders.length === 0) return setup;
  const skipped = stackOf(judged).layers.flatMap(({ file, skipped }) => (skipped ? file.path : []));
  const folders = setup.project.folders.filter(({ config }) => !skipped.includes(config.path));
  return { ...setup, project: { ...setup.project, folders } };
}

/** Each loaded layer that sets `path`, starting with the layer whose value wins. */
export function originsOf({ layers }: Stack, path: KeyPath): Origin[] {
  return layers.toReversed().flatMap(({ kind, file, data, skipped }) => {
    const value = skipped ? undefined : valueAt(data, path);
    return value === undefined ? [] : { ...placeOf(file, path), layer: kind, value };
  });
}

/**
 * The edits that make a file's paths absolute, so that a copy of the file works in another folder. `standInFor` can
 * redirect a path to another file.
 */
export function anchoringEdits(
  machine: Machine,
  file: Pick<ConfigFile, 'path' | 'doc'>,
  standInFor?: (path: string) => string | undefined,
): Edit[] {
  const { dirname, isAbsolute } = pathsOn(machine.platform);
  const edits: Edit[] = [];
  walkConfig(withoutTrust(file.doc.data), (path, value, shape) => {
    if (shape?.type !== 'path' || typeof value !== 'string') return;
    const absolute = isAbsolute(value) ? value : resolvePath(machine, dirname(file.path), value);
    const anchored = standInFor?.(absolute) ?? absolute;
    if (anchored !== value) edits.push({ op: 'set', path, value: anchored });
  });
  return edits;
}
