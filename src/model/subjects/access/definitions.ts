import { applyToData, type Edit } from '../../../toml/edits.ts';
import {
  isTable,
  type Leaf,
  leavesOf,
  stringAt,
  type TomlTable,
  type TomlValue,
  valueAt,
} from '../../../toml/values.ts';
import { denyRule, isProjectRelative } from './denied.ts';
import { type PathRule, rulesIn } from './policy.ts';
import { isStateGuard } from './state-guard.ts';
import type { AllowTick, HideTick } from './ticks.ts';

/** What is added to a base. Each list is whole: `currentAccess` gives what a file has, to add to. */
export interface Refinements {
  network?: boolean;
  /** A relative one counts from the folder that Codex starts in. */
  writable?: string[];
  denied?: string[];
  allow?: AllowTick[];
  hide?: HideTick[];
  /** The only hosts that commands may reach. */
  hosts?: string[];
}

/** Files below this depth stay readable, and Codex warns when it is not given. */
export const GLOB_DEPTH = 32n;

/** Tells the profile that we made, and may rewrite, from those of the user. */
const MADE_MARK = 'Made with codex-setup';

/** Codex's name for the system's own programs and libraries. */
export const MINIMAL = ':minimal';

/** Whether a profile grants reads one by one, and so leaves the home folder hidden. */
export function hidesHome(profile: TomlTable): boolean {
  return profile.extends === undefined && rulesIn(profile).some(({ path }) => path === MINIMAL);
}

/** The edits that add rules to the profile at `profile`, with a scan depth if a pattern needs one. */
export function ruleEdits(profile: string[], rules: readonly PathRule[]): Edit[] {
  const filesystem = [...profile, 'filesystem'];
  const needsDepth = rules.some(({ path }) => /\*\*./.test(path));
  return [
    ...(needsDepth ? [{ op: 'set', path: [...filesystem, 'glob_scan_max_depth'], value: GLOB_DEPTH } as const] : []),
    ...rules.map(({ path, inRoots, grant }): Edit => {
      return { op: 'set', path: [...filesystem, ...(inRoots ? [':workspace_roots'] : []), path], value: grant };
    }),
  ];
}

/** Whether the answers limit the network, which takes Codex's proxy. An open network has localhost anyway. */
export function needsProxy({ network, allow = [], hosts = [] }: Refinements): boolean {
  return network !== true && (hosts.length > 0 || allow.includes('localhost'));
}

function networkEdits(refine: Refinements): Edit[] {
  const { network, allow = [], hosts = [] } = refine;
  const set = (value: TomlValue, ...key: string[]): Edit => ({ op: 'set', path: ['network', ...key], value });
  if (!needsProxy(refine)) return network === undefined ? [] : [set(network, 'enabled')];
  return [
    set(true, 'enabled'),
    ...(allow.includes('localhost') ? [set(true, 'allow_local_binding')] : []),
    ...hosts.map((host) => set('allow', 'domains', host)),
  ];
}

/** As extra roots, folders get the project's own rules too, but only a profile that writes the project writes them. */
export function madeProfile(
  base: string | undefined,
  refine: Refinements,
  rules: PathRule[],
  asRoots: boolean,
): TomlTable {
  const { writable = [], denied = [] } = refine;
  return applyToData({ description: MADE_MARK, ...(base && { extends: base }) }, [
    ...ruleEdits([], [...rules, ...denied.map(denyRule)]),
    ...writable.map((folder): Edit => {
      if (isProjectRelative(folder))
        return { op: 'set', path: ['filesystem', ':workspace_roots', folder], value: 'write' };
      return { op: 'set', path: [asRoots ? 'workspace_roots' : 'filesystem', folder], value: asRoots || 'write' };
    }),
    ...networkEdits(refine),
  ]);
}

/** Whether our questions decide this value of a profile that we made. Any other was added by hand. */
function isAnswered({ path: [table, key], value }: Leaf, profile: TomlTable): boolean {
  if (table === 'filesystem')
    return value === 'deny' || value === 'write' || (isStateGuard(key, value) && !hidesHome(profile));
  if (table === 'network') return key === 'enabled' || key === 'allow_local_binding' || value === 'allow';
  return table === 'extends' || (table === 'workspace_roots' && value === true);
}

/** Whether a profile that we made holds something that no answer of ours gives. */
export function hasHandEdits(profile: TomlTable): boolean {
  const isOurs = ({ path, value }: Leaf): boolean =>
    path[0] === 'description' || path[1] === 'glob_scan_max_depth' || (value === 'read' && hidesHome(profile));
  return leavesOf(profile).some((leaf) => !isAnswered(leaf, profile) && !isOurs(leaf));
}

/** The edits that bring a profile that we made up to date, and keep what was added to it by hand. */
export function remakingEdits(at: string[], old: TomlValue | undefined, profile: TomlTable): Edit[] {
  if (!isTable(old)) return [{ op: 'set', path: at, value: profile }];
  // Once everything can be read, a grant to read would only take away a grant to write.
  const isSpareRead = ({ path, value }: Leaf): boolean =>
    value === 'read' && path.length === 2 && hidesHome(old) && !hidesHome(profile);
  const stale = leavesOf(old).filter(
    (leaf) => (isAnswered(leaf, old) || isSpareRead(leaf)) && valueAt(profile, leaf.path) === undefined,
  );
  return [
    ...stale.map(({ path }): Edit => ({ op: 'remove', path: [...at, ...path] })),
    ...leavesOf(profile, at).map((leaf): Edit => ({ op: 'set', ...leaf })),
  ];
}

export function hasMadeMark(profile: TomlValue | undefined): profile is TomlTable {
  return stringAt(profile, ['description']) === MADE_MARK;
}

/** The profile that a file selects, when it is one that we made. */
export function selectedMade(data: TomlTable): TomlTable | undefined {
  const profile = valueAt(data, ['permissions', stringAt(data, ['default_permissions']) ?? '']);
  return hasMadeMark(profile) ? profile : undefined;
}
