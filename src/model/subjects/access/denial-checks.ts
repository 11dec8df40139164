import { applyToData, type Edit } from '../../../toml/edits.ts';
import { valueAt } from '../../../toml/values.ts';
import {
  type Check,
  type CheckInput,
  defineCheck,
  eachFile,
  eachLaunch,
  extendCheck,
  type Fault,
  type FileView,
  type Remark,
} from '../../core/checks/check.ts';
import { HALF_MEASURE } from '../../core/checks/common.ts';
import { displaceEdits, fixBy } from '../../core/checks/fixes.ts';
import { onceTrusted, type WindowsObstacle, windowsObstacle } from '../../core/config/access.ts';
import { setOrRemove } from '../../core/config/change.ts';
import { isProjectFile, profileAt } from '../../core/config/files.ts';
import { type Resolution, resolveBelow } from '../../core/config/resolve.ts';
import { ownFiles } from '../../core/config/setup.ts';
import {
  DEFAULT_PERMISSIONS,
  GLOB_SCAN_MAX_DEPTH,
  PERMISSIONS_KEY,
  SANDBOX_MODE,
  WORKSPACE_ROOTS,
} from '../../core/keys/access.ts';
import { type ProjectFile, pathsOn, shortPath } from '../../core/machine.ts';
import { freeName } from '../../core/names.ts';
import { coveredBy, deniedByPattern, grantAt, hiddenFrom, rulePaths, type Sites } from '../../core/sandbox/grants.ts';
import { hasPatternSigns } from '../../core/sandbox/patterns.ts';
import {
  denyRules,
  isGlob,
  nearestMode,
  type PathRule,
  READ_ONLY,
  rulesNotIn,
  type SandboxPolicy,
  WORKSPACE,
} from '../../core/sandbox/policy.ts';
import { listOf, shortListOf } from '../../core/words.ts';
import { lostDenials } from './compare.ts';
import { isHomeHidden, nameRules } from './describe.ts';
import { profileSettings } from './sandbox-trial.ts';
import { LOCK_REMEDY, locksFolders } from './ticks/denied.ts';
import { DEEP_ENV_PATTERNS, isEnvFile } from './ticks/env-files.ts';
import { madeProfile } from './ticks/made-profile.ts';
import { depthFor, ruleKey } from './ticks/tick.ts';

/** The edits that make a file select a new permission profile, which extends `base` and has these deny rules. */
function selectDenying({ file, given }: FileView, base: string, denials: PathRule[]): Edit[] {
  const { setup, access } = given;
  const isTaken = (name: string): boolean =>
    ownFiles(setup).some(({ doc }) => valueAt(doc.data, [PERMISSIONS_KEY, name]) !== undefined);
  const name = freeName(`${profileAt(setup, file.path) ?? 'custom'}-guarded`, isTaken);
  const carriesOptions = base === WORKSPACE && access.system === SANDBOX_MODE;
  const profile = applyToData(madeProfile(base), [
    setOrRemove(['filesystem', GLOB_SCAN_MAX_DEPTH], depthFor(denials)),
    ...denials.map((rule) => setOrRemove(ruleKey([], rule), rule.grant)),
    ...(carriesOptions ? access.roots : []).map((root) => setOrRemove([WORKSPACE_ROOTS, root], true)),
    setOrRemove(['network', 'enabled'], (carriesOptions && access.network) || undefined),
  ]);
  return [
    { op: 'commentOut', path: [SANDBOX_MODE] },
    ...displaceEdits(file, [DEFAULT_PERMISSIONS], name),
    { op: 'set', path: [PERMISSIONS_KEY, name], value: profile },
  ];
}

/** The edits that make a config file select read-only access, without losing any deny rule. */
export function madeReadOnly({ resolutions }: CheckInput, view: FileView): Edit[] {
  const { file, given } = view;
  const { access, setup } = given;
  // A project's file can inherit different access under each `--profile`, so collect every profile's deny rules.
  const inherits = isProjectFile(setup, file.path) && access.selections[0]?.file !== file.path;
  if (!inherits && access.system !== 'default' && nearestMode(access) === 'read-only' && !access.network) return [];
  const stacks = inherits ? resolutions.filter(({ layers }) => layers.some((layer) => layer.file === file)) : [given];
  const denials = stacks.flatMap((one) => (one.access.system === DEFAULT_PERMISSIONS ? denyRules(one.access) : []));
  if (denials.length > 0) return selectDenying(view, READ_ONLY, denials);
  return access.system === DEFAULT_PERMISSIONS
    ? displaceEdits(file, [DEFAULT_PERMISSIONS], READ_ONLY)
    : displaceEdits(file, [SANDBOX_MODE], 'read-only');
}

/** Reports a profile or project file that selects other access, and so loses the user's deny rules. */
function droppedDenials(view: FileView, { setup }: CheckInput): Remark<'unprotected' | 'advice'> | undefined {
  const { file, given } = view;
  const { access } = given;
  const [selection] = access.selections;
  if (file === setup.user || selection?.file !== file.path || access.unresolved) return;
  const below = resolveBelow(setup, file.path).access;
  const lost = lostDenials(below, access, setup.machine);
  const isProject = isProjectFile(setup, file.path);
  // Warn of an exposed home folder only in a project's file. In a profile, the user chose to expose it.
  const losesHome = isProject && isHomeHidden(below, setup.machine) && !isHomeHidden(access, setup.machine);
  const names = [...(losesHome ? ['your home folder'] : []), ...nameRules(lost, setup.machine)];
  if (names.length === 0) return;
  const missing = rulesNotIn(denyRules(access), lost);
  const builtIn = access.name === 'workspace-write' ? WORKSPACE : READ_ONLY;
  const base = access.system === DEFAULT_PERMISSIONS ? access.name : builtIn;
  return {
    // A user who starts their own profile with no sandbox expects no protection, so that is only a note.
    impact: access.sandboxed || isProject ? 'unprotected' : 'advice',
    path: [selection.key],
    message: `${isProject ? 'This project' : `Profile ${given.profile}`} drops your ${losesHome ? 'limits' : 'deny rules'}, so commands can read ${listOf(names)}.`,
    remedy: losesHome
      ? `Take ${selection.key} out of the project's file.`
      : 'Select a permission profile that has the same deny rules.',
    fixes: access.sandboxed && missing.length > 0 ? [fixBy(file, ...selectDenying(view, base, missing))] : [],
  };
}

/** Warns if `.env.local` is still readable because the config has only the `*.env` pattern that guides recommend. */
function weakEnvPattern(launch: Resolution): Remark | undefined {
  const rule = profileSettings(launch).find(({ path }) => path.at(-1) === '**/*.env');
  const denied = denyRules(launch.access).map(({ path }) => path);
  if (!rule || !denied.includes('**/*.env') || denied.some((path) => /\.env[.*]/.test(path))) return;
  const remedy = 'Deny "**/.env*.local" too, or use `codex-setup init --permissions project-edit`.';
  return { path: rule.path.slice(0, -1), message: '"**/*.env" leaves files such as .env.local readable.', remedy };
}

/** Finds why Codex cannot enforce the deny rules. Loading the config or starting the sandbox would not reveal it. */
export function denialObstacle({ access, setup }: Resolution, cwd: string): WindowsObstacle | undefined {
  const { machine } = setup;
  const hasPatterns = denyRules(access).some(({ path, inRoots }) => inRoots && isGlob(path));
  const onWindows = windowsObstacle(access);
  if (onWindows || !hasPatterns || !hasPatternSigns(machine.platform, cwd)) return onWindows;
  const message = `"${access.name}" hides files by pattern, and Codex takes the brackets or other signs in ${shortPath(machine, cwd)} for part of the pattern.`;
  return { message, remedy: 'Choose --permissions workspace, deny exact paths, or rename the folder.' };
}

export const UNWORKABLE_DENIAL = defineCheck('unworkable-denial', ['fatal', 'unusable'], {
  codexDoes:
    'Starts no session with a deny pattern in a path with brackets, or with access that [the Windows sandbox](platforms.md#the-windows-sandbox) cannot enforce',
  find: eachLaunch((launch, { setup }) => {
    const obstacle = denialObstacle(onceTrusted(launch), setup.project.cwd);
    if (!obstacle) return;
    const { starts, ...words } = obstacle;
    return { ...words, impact: starts ? 'unusable' : 'fatal', path: [DEFAULT_PERMISSIONS], restsOn: 'machine' };
  }),
});

type FindFiles = (isWanted: (path: string) => boolean) => ProjectFile[];

const MAX_NAMED = 8;

/** The findings of `checkRealFiles`, by the kind of file that each is about. */
const FILE_CHECKS = {
  links: defineCheck('readable-link', 'unprotected', {
    codexDoes: 'Lets commands read a link that a deny pattern matches',
  }),
  tracked: defineCheck('hidden-tracked-file', 'ignored', {
    codexDoes: 'Fails `git diff` in the sandbox when a tracked file is hidden',
  }),
  missed: defineCheck('readable-env-file', 'advice', {
    codexDoes: 'Lets commands read an environment file that the deny rules miss',
  }),
  absent: defineCheck('absent-hidden-file', 'advice', {
    codexDoes: 'Shows commands an empty file where a hidden one is missing',
  }),
};

/** The files that the deny rules cover, and the .env files that a user would expect them to cover. */
export function filesConcerned(sandbox: SandboxPolicy, sites: Sites, find: FindFiles): ProjectFile[] {
  if (!sandbox.sandboxed || denyRules(sandbox).length === 0) return [];
  const isCovered = coveredBy(sandbox, sites);
  const expectsEnv = hidesEnvFiles(sandbox);
  return find((path) => (expectsEnv && isEnvFile(path)) || isCovered(path));
}

function fileFaults({ here: { access }, setup, host }: CheckInput, find: FindFiles): Fault[] {
  const { machine, project } = setup;
  const sites = { machine, project: project.cwd };
  const files = filesConcerned(access, sites, find);
  const [isHidden, isMatched] = [hiddenFrom(access, sites), deniedByPattern(access, sites)];
  const readable = new Set(files.filter(({ path, target = path }) => !isHidden(target)));
  const tracked = files.filter((file) => file.tracked && !readable.has(file));
  const links = [...readable].filter((file) => !file.tracked && isMatched(file.path));
  const missed = [...readable].filter((file) => !links.includes(file));
  const withoutDenials = { ...access, rules: access.rules.filter(({ grant }) => grant !== 'deny') };
  const absent = denyRules(access)
    .flatMap((rule) => (isGlob(rule.path) ? [] : rulePaths(rule, access, sites)))
    .filter((path) => host.kindOf(path) === 'missing' && grantAt(withoutDenials, path, sites) === 'write')
    .map((path) => ({ path }));
  const named = (some: { path: string }[]): string => {
    const names = some.map(({ path }) => pathsOn(machine.platform).relative(project.cwd, path));
    return shortListOf(names, MAX_NAMED);
  };
  const { file = setup.user.path, line } = access.selections[0] ?? {};
  const faults = [
    links.length > 0 && {
      check: FILE_CHECKS.links,
      message: `Commands can read ${named(links)}: a pattern does not hide a link.`,
      remedy: `Deny the real file, as with --deny ${shortPath(machine, links[0]?.target ?? '')}.`,
    },
    tracked.length > 0 && {
      check: FILE_CHECKS.tracked,
      message: `Hiding ${named(tracked)} breaks \`git diff\` in the sandbox, and \`git show\` still prints what is tracked.`,
      remedy: 'Narrow the rule so that it spares tracked files.',
    },
    missed.length > 0 && {
      check: FILE_CHECKS.missed,
      message: `Commands can read ${named(missed)}.`,
      remedy: missed.every((one) => one.tracked)
        ? 'What git tracks is no secret, and hiding it would break `git diff`.'
        : '`codex-setup init --permissions project-edit` hides those that git does not track, unless their path has brackets.',
    },
    absent.length > 0 && {
      check: FILE_CHECKS.absent,
      message: `Commands see an empty file in the place of ${named(absent)}, and cannot create it.`,
      remedy: 'Remove the rule if the file is gone for good.',
    },
  ];
  return faults.flatMap((fault) => (fault ? { ...fault, file, line, restsOn: 'machine' } : []));
}

/** Tests the deny rules against the project's real files. The caller passes `find`, which searches the disk. */
export const checkRealFiles = (find: FindFiles): Check =>
  extendCheck(FILE_CHECKS.links, { find: (input) => fileFaults(input, find) });

export const DENIAL_CHECKS: readonly Check[] = [
  UNWORKABLE_DENIAL,
  defineCheck('locked-folders', 'ignored', {
    codexDoes: 'On macOS, lets no folder that could hold a match of a deny pattern be removed or renamed',
    find: eachLaunch(({ access, setup: { machine } }) => {
      // The `old-project-edit` check reports the patterns that codex-setup 0.1.0 wrote.
      const rule = denyRules(access).find((one) => locksFolders(machine, one) && !DEEP_ENV_PATTERNS.includes(one.path));
      const message = `On macOS, "${rule?.path}" keeps commands from removing or renaming any folder that could hold a match.`;
      return rule && { path: [DEFAULT_PERMISSIONS], message, remedy: LOCK_REMEDY, restsOn: 'machine' };
    }),
  }),
  defineCheck('dropped-denials', ['unprotected', 'advice'], {
    codexDoes: "Loses the base's deny rules when a layer selects other access",
    fixDoes: 'Selects a profile that has them',
    find: eachFile(droppedDenials),
  }),
  extendCheck(HALF_MEASURE, { find: eachLaunch(weakEnvPattern) }),
  ...Object.values(FILE_CHECKS),
];

/** Whether any deny rule is aimed at `.env` files. If so, the `.env` files that stay readable are worth a warning. */
function hidesEnvFiles(sandbox: SandboxPolicy): boolean {
  return denyRules(sandbox).some(({ path }) => /\.\]?env\b/.test(path));
}
