import type { TomlTable } from '../../../../toml/values.ts';
import { isProjectFile } from '../../../core/config/files.ts';
import type { Setup } from '../../../core/config/setup.ts';
import { isWithin, type ProjectFile, pathsOn, resolvePath, shortPath } from '../../../core/machine.ts';
import { hasPatternSigns, matchesPattern } from '../../../core/sandbox/patterns.ts';
import { denyRules, isGlob, type PathRule, rulesIn, rulesNotIn } from '../../../core/sandbox/policy.ts';
import { denyRule, profileIn, ruleChanges, rulesAt, switchTick, type TickSite } from './tick.ts';

/**
 * The patterns that hide .env files in any project. We write the glob `[.]env` rather than `.env`, because the sandbox
 * creates an empty file for an exact path that does not exist.
 */
const ENV_PATTERNS = ['[.]env', '.env*.local'];

/** The patterns that codex-setup 0.1.0 wrote. They slow every command, and hide tracked files too. */
export const DEEP_ENV_PATTERNS = ['**/*.env', '**/.env*.local', '**/.env.dev*', '**/.env.prod*', '**/.env.stag*'];

/** The sandbox makes one mount per hidden file for every command, so we limit the number of files. */
const MAX_HIDDEN_FILES = 100;

export function isEnvFile(path: string): boolean {
  const name = path.split(/[\\/]/).at(-1) ?? '';
  return /^\.env(rc)?([._-].*)?$|\.env$/.test(name) && !/example|sample|template|schema|\bdist\b|\btpl\b/i.test(name);
}

export function hasDeepEnvPatterns(profile: TomlTable): boolean {
  const paths = rulesIn(profile).map(({ path }) => path);
  return DEEP_ENV_PATTERNS.every((pattern) => paths.includes(pattern));
}

/** Builds deny rules for the untracked .env files, plus each of `ENV_PATTERNS` that hides no tracked file. */
function wantedRules(setup: Setup, file: string, envFiles: readonly ProjectFile[]): PathRule[] {
  const { machine, project } = setup;
  const { dirname, basename, relative, sep } = pathsOn(machine.platform);
  const isAtTop = (path: string): boolean => [project.cwd, project.root].includes(dirname(path));
  // On macOS a pattern also hides folders, so skip `[.]env` if `.env` is a folder, such as a Python environment.
  const hasEnvFolder = machine.platform === 'darwin' && setup.computer?.host.kindOf(`${project.cwd}/.env`) === 'folder';
  const patterns = ENV_PATTERNS.filter(
    (pattern) =>
      !(hasEnvFolder && matchesPattern(pattern, '.env')) &&
      !envFiles.some(({ path, tracked }) => tracked && isAtTop(path) && matchesPattern(pattern, basename(path))),
  );
  const untracked = envFiles.filter(({ tracked }) => !tracked).slice(0, MAX_HIDDEN_FILES);
  // For a symlink, deny its target: a rule for the link alone leaves the target readable.
  const files = untracked
    .map(({ path, target }) => target ?? path)
    .filter((path) => !hasPatternSigns(machine.platform, path));
  if (!isProjectFile(setup, file)) return [...patterns, ...files.map((path) => shortPath(machine, path))].map(denyRule);

  // A project's file is shared, so it gets relative patterns, which also work in a clone that lacks the files.
  const top = dirname(dirname(file));
  const shared = files
    .filter((path) => isWithin(machine.platform, top, path))
    .map((path) => relative(top, path).replaceAll(sep, '/'))
    .filter((path) => !patterns.some((pattern) => matchesPattern(pattern, path)))
    .map((path) => path.replace(/\.(?=env[^/]*$)/, '[.]'));
  return [...patterns, ...shared].map(denyRule);
}

/** Whether a .env deny rule belongs to the current project. Only such rules may be removed as stale. */
function isDecidedHere({ machine, project }: Setup, { path, inRoots }: PathRule): boolean {
  if (inRoots) return [...ENV_PATTERNS, ...DEEP_ENV_PATTERNS].includes(path);
  return (
    project.repository !== undefined &&
    isEnvFile(path) &&
    isWithin(machine.platform, project.root, resolvePath(machine, '/', path))
  );
}

/** The deny rules that `--hide env-files` wrote in a permission profile, recognised by their patterns. */
export function envRulesIn(site: TickSite): PathRule[] {
  const denials = rulesAt(site).filter(({ grant }) => grant === 'deny');
  const patterns = hasDeepEnvPatterns(profileIn(site)) ? [...ENV_PATTERNS, ...DEEP_ENV_PATTERNS] : ENV_PATTERNS;
  const isPattern = ({ path, inRoots }: PathRule): boolean => inRoots && patterns.includes(path);
  const isFile = ({ path, inRoots }: PathRule): boolean =>
    inRoots ? path.includes('[.]env') : isEnvFile(path) && !isGlob(path);
  return denials.some(isPattern) ? denials.filter((rule) => isPattern(rule) || isFile(rule)) : [];
}

export const ENV_FILES_TICK = switchTick({
  flag: 'hide',
  id: 'env-files',
  label: 'Hide .env files',
  means: "Commands cannot read this project's untracked .env files, or .env in the folder that Codex starts in.",
  cost: `An approved command still has no network, and "don't ask again" stops working. From a subfolder, the root's AGENTS.md is dropped.`,
  needs: 'profile',
  isOn: (site) => envRulesIn(site).length > 0,
  turn: (site, on) => {
    const { setup, file, given, envFiles = [] } = site;
    const present = envRulesIn(site);
    if (!on) return ruleChanges(site, [], present);
    const wanted = wantedRules(setup, file, envFiles);
    const stale = rulesNotIn(wanted, present).filter((rule) => isDecidedHere(setup, rule));
    return ruleChanges(site, rulesNotIn(denyRules(given.access), wanted), stale);
  },
});
