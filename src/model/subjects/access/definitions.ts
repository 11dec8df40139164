import { applyToData, type Edit } from '../../../toml/edits.ts';
import {
  entriesAt,
  type Leaf,
  leavesOf,
  stringAt,
  type TomlTable,
  type TomlValue,
  valueAt,
} from '../../../toml/values.ts';
import { denyRule, isProjectRelative } from './denied.ts';
import { type PathRule, rulesIn } from './policy.ts';

/** What is left undefined stays as it is. */
export interface Refinements {
  network?: boolean;
  /** A relative one counts from the folder that Codex starts in. */
  writable?: string[];
  denied?: string[];
}

/** Files below this depth stay readable, and Codex warns when it is not given. */
export const GLOB_DEPTH = 32n;

/** Tells the profile that we made, and may rewrite, from those of the user. */
const MADE_MARK = 'Made with codex-setup';

/** The edits that add rules to the profile at `profile`, given the scan depth that it already has. */
export function ruleEdits(profile: string[], rules: readonly PathRule[], depth?: bigint): Edit[] {
  const filesystem = [...profile, 'filesystem'];
  const needsDepth = depth === undefined && rules.some(({ path }) => /\*\*./.test(path));
  return [
    ...(needsDepth ? [{ op: 'set', path: [...filesystem, 'glob_scan_max_depth'], value: GLOB_DEPTH } as const] : []),
    ...rules.map(({ path, inRoots, grant }): Edit => {
      return { op: 'set', path: [...filesystem, ...(inRoots ? [':workspace_roots'] : []), path], value: grant };
    }),
  ];
}

/** As extra roots, folders get the project's own rules too, but only a profile that writes the project writes them. */
export function madeProfile(
  base: string | undefined,
  refine: Refinements,
  kept: PathRule[],
  asRoots: boolean,
): TomlTable {
  const { network, writable = [], denied = [] } = refine;
  return applyToData({ description: MADE_MARK, ...(base && { extends: base }) }, [
    ...writable.map((folder): Edit => {
      if (isProjectRelative(folder))
        return { op: 'set', path: ['filesystem', ':workspace_roots', folder], value: 'write' };
      return { op: 'set', path: [asRoots ? 'workspace_roots' : 'filesystem', folder], value: asRoots || 'write' };
    }),
    ...ruleEdits([], [...kept, ...denied.map(denyRule)]),
    ...(network === undefined ? [] : [{ op: 'set', path: ['network', 'enabled'], value: network } as const]),
  ]);
}

/** Whether our questions decide this value of a profile that we made. Any other was added by hand. */
function isAnswered({ path: [table, key], value }: Leaf): boolean {
  if (table === 'filesystem') return value === 'deny' || value === 'write';
  return (
    table === 'extends' || (table === 'workspace_roots' && value === true) || (table === 'network' && key === 'enabled')
  );
}

/** The edits that bring a profile that we made up to date, and keep what was added to it by hand. */
export function remakingEdits(at: string[], old: TomlValue | undefined, profile: TomlTable): Edit[] {
  if (old === undefined) return [{ op: 'set', path: at, value: profile }];
  const stale = leavesOf(old).filter((leaf) => isAnswered(leaf) && valueAt(profile, leaf.path) === undefined);
  return [
    ...stale.map(({ path }): Edit => ({ op: 'remove', path: [...at, ...path] })),
    ...leavesOf(profile, at).map((leaf): Edit => ({ op: 'set', ...leaf })),
  ];
}

export function hasMadeMark(profile: TomlValue | undefined): profile is TomlTable {
  return stringAt(profile, ['description']) === MADE_MARK;
}

/** The answers behind the profile that a file selects, when it is one that we made. */
export function madeAnswers(data: TomlTable): { name: string; refine: Refinements } | undefined {
  const profile = valueAt(data, ['permissions', stringAt(data, ['default_permissions']) ?? '']);
  const name = stringAt(profile, ['extends']);
  if (!hasMadeMark(profile) || name === undefined) return undefined;
  const granted = (grant: string): string[] =>
    rulesIn(profile).flatMap((rule) => (rule.grant === grant ? rule.path : []));
  const roots = entriesAt(profile, ['workspace_roots']).flatMap(([folder, on]) => (on === true ? folder : []));
  const network = valueAt(profile, ['network', 'enabled']);
  return {
    name,
    refine: {
      network: typeof network === 'boolean' ? network : undefined,
      writable: [...roots, ...granted('write')],
      denied: granted('deny'),
    },
  };
}
