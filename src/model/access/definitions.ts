import { applyToData, type Edit } from '../../toml/edits.ts';
import { entriesAt, stringAt, type TomlTable, type TomlValue, valueAt } from '../../toml/values.ts';
import { UsageFailure } from '../failure.ts';
import { isHomeRelative } from '../paths.ts';
import { ENV_FILE_PATTERNS } from './describe.ts';
import { isGlob, type PathRule, rulesIn, WORKSPACE } from './reach.ts';

/** What is left undefined stays as it is. */
export interface Refinements {
  network?: boolean;
  writable?: string[];
  denied?: string[];
}

export const PROJECT_EDIT = 'project-edit';

/** Files below this depth stay readable, and Codex warns when it is not given. */
const GLOB_DEPTH = 32n;

/** Tells the profile that we made, and may rewrite, from those of the user. */
const MADE_MARK = 'Made with codex-setup';

/** The edits that add deny rules to the profile at `profile`, given the scan depth that it already has. */
export function denialEdits(profile: string[], rules: readonly PathRule[], depth?: bigint): Edit[] {
  const filesystem = [...profile, 'filesystem'];
  const needsDepth = depth === undefined && rules.some(({ path }) => /\*\*./.test(path));
  return [
    ...(needsDepth ? [{ op: 'set', path: [...filesystem, 'glob_scan_max_depth'], value: GLOB_DEPTH } as const] : []),
    ...rules.map(({ path, inRoots }): Edit => {
      return { op: 'set', path: [...filesystem, ...(inRoots ? [':workspace_roots'] : []), path], value: 'deny' };
    }),
  ];
}

/** Reads a denied path or pattern as typed. Throws for those that load, and then break every command. */
export function denyRule(typed: string): PathRule {
  const inRoots = !isHomeRelative(typed) && !/^(\/|[a-z]:[\\/]|\\\\)/i.test(typed);
  const path = (inRoots ? typed.replace(/^(\.\/+)+/, '') : typed).replace(/(?<=.)\/+$/, '');
  if (['', '.', '/'].includes(path) || path.split(/[\\/]/).includes('..')) {
    throw new UsageFailure(
      `"${typed}" cannot be denied.`,
      'Give a path inside the project (secrets, **/*.pem), or an absolute one (~/.ssh), without "..".',
    );
  }
  if (!inRoots && isGlob(path.split('/')[1] ?? '') && path.startsWith('/')) {
    throw new UsageFailure(
      `"${typed}" would make Codex search the whole disk, and every command would fail.`,
      'Start the pattern inside the project (**/*.pem) or in a folder (~/keys/*.pem).',
    );
  }
  return { path, inRoots, grant: 'deny' };
}

export const PROJECT_EDIT_PROFILE: TomlTable = applyToData(
  { description: 'Edit the project, keep .env files unreadable', extends: WORKSPACE },
  denialEdits([], ENV_FILE_PATTERNS.map(denyRule)),
);

/** As extra roots, folders get the project's own rules too, but only a profile that writes the project writes them. */
export function madeProfile(base: string, refine: Refinements, kept: PathRule[], asRoots: boolean): TomlTable {
  const { network, writable = [], denied = [] } = refine;
  return applyToData({ description: MADE_MARK, extends: base }, [
    ...writable.map((folder): Edit => {
      return { op: 'set', path: [asRoots ? 'workspace_roots' : 'filesystem', folder], value: asRoots || 'write' };
    }),
    ...denialEdits([], [...kept, ...denied.map(denyRule)]),
    ...(network === undefined ? [] : [{ op: 'set', path: ['network', 'enabled'], value: network } as const]),
  ]);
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
