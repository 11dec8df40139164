import type { Edit } from '../../../toml/edits.ts';
import { stringAt, type TomlTable, valueAt } from '../../../toml/values.ts';
import { isProjectFile } from '../../config/files.ts';
import { fileAt, type Setup } from '../../config/setup.ts';
import { isWithin, pathsOn, resolvePath, shortPath } from '../../paths.ts';
import { ruleEdits } from './definitions.ts';
import { denyRule } from './denied.ts';
import { hasPatternSigns, matchesPattern } from './patterns.ts';
import { deniedBy, isGlob, type PathRule, profilePolicy, rulesIn, sameTarget, WORKSPACE } from './policy.ts';

export const PROJECT_EDIT = 'project-edit';
const DESCRIPTION = 'Edit the project, keep .env files unreadable';

/**
 * For every project: the names that are next to never committed, in the folder that Codex starts in. `[.]env` is a
 * pattern, since for an exact path that does not exist the sandbox would put an empty file in the project.
 */
const ENV_PATTERNS = ['[.]env', '.env*.local'];

/** What release 0.1.0 wrote. They search the whole tree for each command, and match tracked files. */
export const DEEP_ENV_PATTERNS = ['**/*.env', '**/.env*.local', '**/.env.dev*', '**/.env.prod*', '**/.env.stag*'];

/** Each hidden file is a mount for every command. */
const MAX_HIDDEN_FILES = 100;

/** A real file of the project. */
export interface ProjectFile {
  path: string;
  /** The real file, when this is a link. */
  target?: string;
  /** Git has its contents, so it is no secret, and hiding it would break `git diff`. */
  tracked: boolean;
}

export function isEnvFile(path: string): boolean {
  const name = path.split(/[\\/]/).at(-1) ?? '';
  return /^\.env(rc)?([._-].*)?$|\.env$/.test(name) && !/example|sample|template|schema|\bdist\b|\btpl\b/i.test(name);
}

export function hasDeepEnvPatterns(profile: TomlTable): boolean {
  const paths = rulesIn(profile).map(({ path }) => path);
  return DEEP_ENV_PATTERNS.every((pattern) => paths.includes(pattern));
}

const isOurProjectEdit = (data: TomlTable): boolean =>
  stringAt(data, ['permissions', PROJECT_EDIT, 'description']) === DESCRIPTION;

/** The patterns that spare this project's tracked files, and a rule for each of its own environment files. */
function wantedRules(setup: Setup, file: string, envFiles: readonly ProjectFile[]): PathRule[] {
  const { machine, project } = setup;
  const { dirname, basename, relative, sep } = pathsOn(machine.platform);
  const isAtTop = (path: string): boolean => [project.cwd, project.root].includes(dirname(path));
  // On macOS a pattern hides a folder too, and Python's virtual environment is often called `.env`.
  const hasEnvFolder = machine.platform === 'darwin' && setup.computer?.host.kindOf(`${project.cwd}/.env`) === 'folder';
  const patterns = ENV_PATTERNS.filter(
    (pattern) =>
      !(hasEnvFolder && matchesPattern(pattern, '.env')) &&
      !envFiles.some(({ path, tracked }) => tracked && isAtTop(path) && matchesPattern(pattern, basename(path))),
  );
  const untracked = envFiles.filter(({ tracked }) => !tracked).slice(0, MAX_HIDDEN_FILES);
  // Codex hides a link's target only when a rule names that.
  const files = untracked
    .map(({ path, target }) => target ?? path)
    .filter((path) => !hasPatternSigns(machine.platform, path));
  if (!isProjectFile(setup, file)) return [...patterns, ...files.map((path) => shortPath(machine, path))].map(denyRule);

  // A shared file names no machine's path, and its files are missing from a fresh clone.
  const top = dirname(dirname(file));
  const shared = files
    .filter((path) => isWithin(machine.platform, top, path))
    .map((path) => relative(top, path).replaceAll(sep, '/'))
    .filter((path) => !patterns.some((pattern) => matchesPattern(pattern, path)))
    .map((path) => path.replace(/\.(?=env[^/]*$)/, '[.]'));
  return [...patterns, ...shared].map(denyRule);
}

/** Whether a rule of ours would be written now if it still applied. Those for other projects, or by hand, stay. */
function isDecidedHere({ machine, project }: Setup, { path, inRoots }: PathRule): boolean {
  if (inRoots) return [...ENV_PATTERNS, ...DEEP_ENV_PATTERNS].includes(path);
  return (
    project.repository !== undefined &&
    isEnvFile(path) &&
    isWithin(machine.platform, project.root, resolvePath(machine, '/', path))
  );
}

/** The rules that the tick for environment files has put in a profile. It is known by its patterns. */
export function envRulesIn(profile: TomlTable | undefined): PathRule[] {
  const denials = rulesIn(profile ?? {}).filter(({ grant }) => grant === 'deny');
  const isPattern = ({ path, inRoots }: PathRule): boolean => inRoots && ENV_PATTERNS.includes(path);
  const isFile = ({ path, inRoots }: PathRule): boolean =>
    inRoots ? path.includes('[.]env') : isEnvFile(path) && !isGlob(path);
  return denials.some(isPattern) ? denials.filter((rule) => isPattern(rule) || isFile(rule)) : [];
}

/** The rules for that tick, given the `old` ones. Those for other projects stay, and without `envFiles` all do. */
export function envRules(setup: Setup, file: string, old: PathRule[], envFiles?: readonly ProjectFile[]): PathRule[] {
  if (!envFiles && old.length > 0) return old;
  return [...wantedRules(setup, file, envFiles ?? []), ...old.filter((rule) => !isDecidedHere(setup, rule))];
}

/** Without a depth, Codex walks the whole tree even for a pattern that can match only at the top. */
export const searchesDeep = (rules: readonly PathRule[]): boolean =>
  rules.some(({ path }) => isGlob(path.replace(/\/[^/]*$|^[^/]*$/, '')));

/** The edits that define `project-edit` in `file`, or bring it up to date. A profile of the user's own only gains rules. */
export function projectEditEdits(
  setup: Setup,
  file: string,
  visible: TomlTable,
  envFiles: readonly ProjectFile[],
): Edit[] {
  const at = ['permissions', PROJECT_EDIT];
  const { data } = fileAt(setup, file).doc;
  const existing = profilePolicy(PROJECT_EDIT, visible);
  const wanted = wantedRules(setup, file, envFiles);
  const own = isOurProjectEdit(data) ? rulesIn(valueAt(data, at) as TomlTable) : [];
  const stale = own.filter((rule) => isDecidedHere(setup, rule) && !wanted.some((one) => sameTarget(one, rule)));
  const kept = (existing ? deniedBy(existing) : []).filter((rule) => !stale.some((one) => sameTarget(one, rule)));
  const missing = wanted.filter((rule) => !kept.some((one) => sameTarget(one, rule)));
  const depth: Edit[] =
    searchesDeep(kept) || existing?.globDepth === 1n
      ? []
      : [{ op: 'set', path: [...at, 'filesystem', 'glob_scan_max_depth'], value: 1n }];
  return [
    ...(existing ? [] : [{ op: 'set', path: at, value: { description: DESCRIPTION, extends: WORKSPACE } } as const]),
    ...depth,
    ...ruleEdits(at, missing),
    ...stale.map(
      ({ path, inRoots }): Edit => ({
        op: 'remove',
        path: [...at, 'filesystem', ...(inRoots ? [':workspace_roots'] : []), path],
      }),
    ),
  ];
}

/** Whether the file's `project-edit` holds nothing but what we write. */
export function isPlainProjectEdit(data: TomlTable): boolean {
  if (!isOurProjectEdit(data)) return false;
  const profile = valueAt(data, ['permissions', PROJECT_EDIT]) as TomlTable;
  const isOurs = ({ path, grant }: PathRule): boolean => grant === 'deny' && /\.\]?env/.test(path);
  return Object.keys(profile).length === 3 && profile.extends === WORKSPACE && rulesIn(profile).every(isOurs);
}
