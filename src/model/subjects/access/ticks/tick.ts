import type { Edit } from '../../../../toml/edits.ts';
import { isTable, type KeyPath, stringAt, type TomlTable, valueAt } from '../../../../toml/values.ts';
import { onceTrusted, type Selector } from '../../../core/config/access.ts';
import { type Change, inFile, type KeyChange, previewChanges, setOrRemove } from '../../../core/config/change.ts';
import { isProjectFile } from '../../../core/config/files.ts';
import { type Resolution, resolveBelow, resolveUpTo } from '../../../core/config/resolve.ts';
import { fileAt, missingFile, type Setup, withFile } from '../../../core/config/setup.ts';
import type { Context, TickFlag, TickWords } from '../../../core/forms/answers.ts';
import { DEFAULT_PERMISSIONS, GLOB_SCAN_MAX_DEPTH, PERMISSIONS_KEY } from '../../../core/keys/access.ts';
import { isHomeRelative, type Machine, type ProjectFile } from '../../../core/machine.ts';
import { type Grant, isGlob, type PathRule, rulesIn, rulesNotIn } from '../../../core/sandbox/policy.ts';

/** The config file in which an access option (a "tick", such as `--allow caches`) is read and written. */
export interface TickSite {
  setup: Setup;
  file: string;
  data: TomlTable;
  /** The settings that result from this file and the layers below it, assuming that the project is trusted. */
  given: Resolution;
  /** The key path of the selected permission profile, as in `['permissions', 'dev']`. Unset if not defined here. */
  profile?: string[];
  /** The project's .env files. Set only if the chosen access hides them. */
  envFiles?: readonly ProjectFile[];
  /** The unsaved changes, to any file, that `siteAfter` has applied to `setup`. */
  changes: readonly Change[];
}

/** A reason to refuse an access option, with its remedy. The option is refused only if `applies` is true. */
export type Conflict = [applies: boolean, message: string, remedy: string];

/** A "tick" is one access option: a checkbox in the wizard, or a flag such as `--allow caches`. */
export interface Tick {
  flag: TickFlag;
  /** The flag's value, such as `caches` in `--allow caches`. Absent if the option takes a list, like `--host`. */
  id?: string;
  label: string;
  means: string;
  cost: string;
  /** `sandbox`: the option works with any sandbox. `profile`: it works only in a permission profile. */
  needs?: 'sandbox' | 'profile';
  /**
   * The option writes paths that exist only on this machine, so it is refused in a project's shared file. When a setup
   * moves to another machine, `codex-setup apply` computes the paths again.
   */
  isLocal?: true;
  /** The option needs our shell start-up script, which `startUpAfter` writes and removes. */
  usesStartUp?: true;
  /** Few projects need the option, so the wizard lists it only while it is on. */
  isRare?: true;
  /** The wizard's question for an option that takes a list, such as hosts. `example` is one sample item. */
  list?: {
    title: string;
    example: string;
    more: string;
    read(typed: string, context: Context, system: Selector): string[];
  };
  /** Other access options that this one needs. They are switched on together with it. */
  brings?(site: TickSite, wanted: TickWords): Partial<TickWords>;
  /** Returns `[id]` if the option is on in the file and `[]` if it is off. A list option returns its items. */
  read(site: TickSite): string[];
  /** The changes that make `read` return exactly `words`. If the option is already on, its settings are refreshed. */
  write(site: TickSite, words: string[]): Change[];
  conflicts?(site: TickSite, wanted: TickWords): Conflict[];
}

interface Switch extends Omit<Tick, 'read' | 'write'> {
  id: string;
  isOn(site: TickSite): boolean;
  /** The edits that switch the option on or off. An edit that names no file applies to `site.file`. */
  turn(site: TickSite, on: boolean): (Edit | Change)[];
}

/** Builds an access option that is simply on or off, such as `--allow caches`. */
export function switchTick({ isOn, turn, ...tick }: Switch): Tick {
  const write: Tick['write'] = (site, words) =>
    words.length > 0 || isOn(site) ? turn(site, words.length > 0).map((edit) => ({ file: site.file, ...edit })) : [];
  return { ...tick, read: (site) => (isOn(site) ? [tick.id] : []), write };
}

/** For a project's config `file`, returns the setup without the user's own config, which teammates do not have. */
export function asSeenBy(setup: Setup, file: string): Setup {
  return isProjectFile(setup, file) ? withFile(setup, missingFile(setup.user.path)) : setup;
}

export function siteOf(setup: Setup, file: string, envFiles?: readonly ProjectFile[]): TickSite {
  const { data } = fileAt(setup, file).doc;
  const key = [PERMISSIONS_KEY, stringAt(data, [DEFAULT_PERMISSIONS]) ?? ''];
  const given = onceTrusted(resolveUpTo(asSeenBy(setup, file), file));
  return { setup, file, data, given, envFiles, changes: [], profile: isTable(valueAt(data, key)) ? key : undefined };
}

export function siteAfter(site: TickSite, changes: readonly Change[]): TickSite {
  if (changes.length === 0) return site;
  const after = siteOf(previewChanges(site.setup, changes), site.file, site.envFiles);
  return { ...after, changes: [...site.changes, ...changes] };
}

/** The settings that result from the layers below `file`, assuming that the project is trusted. */
export function belowSite({ setup, file }: TickSite): Resolution {
  return onceTrusted(resolveBelow(asSeenBy(setup, file), file));
}

export const usesProfile = ({ given }: TickSite): boolean => given.access.system === DEFAULT_PERMISSIONS;

/** The permission profile that the file both selects and defines, or an empty table if there is none. */
export function profileIn({ data, profile }: TickSite): TomlTable {
  return profile ? (valueAt(data, profile) as TomlTable) : {};
}

export const rulesAt = (site: TickSite): PathRule[] => rulesIn(profileIn(site));

export const isProjectRelative = (path: string): boolean =>
  !isHomeRelative(path) && !/^([/:]|[a-z]:[\\/]|\\\\)/i.test(path);

export const ruleFor = (path: string, grant: Grant): PathRule => ({ path, inRoots: isProjectRelative(path), grant });

export const denyRule = (path: string): PathRule => ruleFor(path, 'deny');

export function ruleKey(profile: readonly string[], { path, inRoots }: PathRule): string[] {
  return [...profile, 'filesystem', ...(inRoots ? [':workspace_roots'] : []), path];
}

/** How many folders deep a `**` deny pattern hides files. We set a depth because Codex warns if there is none. */
export const GLOB_DEPTH = 32n;

/** The `glob_scan_max_depth` that the rules need. If it is unset, Codex scans the whole tree even for `*.pem`. */
export function depthFor(rules: readonly PathRule[]): bigint | undefined {
  if (rules.some(({ path }) => isGlob(path.replace(/\/[^/]*$|^[^/]*$/, '')))) return GLOB_DEPTH;
  return rules.some(({ path }) => isGlob(path)) ? 1n : undefined;
}

/** Adds and removes a permission profile's filesystem rules. Updates the glob depth unless the user chose it. */
export function ruleChanges(site: TickSite, added: PathRule[], removed: PathRule[] = []): KeyChange[] {
  const { file, data, given, profile = [] } = site;
  const { rules, globDepth } = given.access;
  const changed = [...added, ...removed];
  const depth = depthFor([...rulesNotIn(removed, rules), ...added]);
  const setsDepth =
    changed.some(({ path }) => isGlob(path)) && depth !== globDepth && [undefined, 1n, GLOB_DEPTH].includes(globDepth);
  // Expand the shorthand `":workspace_roots" = "write"` to a table, so that more rules can be added to it.
  const roots = [...profile, 'filesystem', ':workspace_roots'];
  const short = changed.some(({ inRoots }) => inRoots) ? stringAt(data, roots) : undefined;
  return inFile(file, [
    ...(short ? [setOrRemove(roots, { '.': short })] : []),
    ...(setsDepth ? [setOrRemove([...profile, 'filesystem', GLOB_SCAN_MAX_DEPTH], depth)] : []),
    ...added.map((rule) => setOrRemove(ruleKey(profile, rule), rule.grant)),
    ...removed.map((rule) => setOrRemove(ruleKey(profile, rule), undefined)),
  ]);
}

/** Removes the keys, last first, so that removing an item of a list does not shift the items still to be removed. */
export const removalsOf = (keys: readonly KeyPath[]): Edit[] =>
  keys.toReversed().map((key) => setOrRemove(key, undefined));

export const isLinux = ({ platform }: Machine): boolean => platform === 'linux' || platform === 'wsl';

export const missingFrom = <Item>(others: readonly Item[], list: readonly Item[]): Item[] =>
  list.filter((item) => !others.includes(item));
