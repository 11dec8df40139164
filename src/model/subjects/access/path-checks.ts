import { type Leaf, startsWith } from '../../../toml/values.ts';
import {
  type Check,
  type CheckInput,
  defineCheck,
  eachFile,
  eachLaunch,
  eachValue,
  type Fault,
  type FileView,
  type Remark,
} from '../../core/checks/check.ts';
import type { Fix } from '../../core/checks/finding.ts';
import { atTop, commentOutFix, giveUpFix, moveFix, setFix, topFile } from '../../core/checks/fixes.ts';
import { isProjectFile } from '../../core/config/files.ts';
import { isRelative } from '../../core/config/requirements.ts';
import { type Resolution, resolveUpTo } from '../../core/config/resolve.ts';
import { type Setup, sourceAt } from '../../core/config/setup.ts';
import { GLOB_SCAN_MAX_DEPTH, PERMISSIONS_KEY } from '../../core/keys/access.ts';
import { VARIABLES_TABLE } from '../../core/keys/environment.ts';
import { inCodexHome, launchCommand, type Machine, shortPath, startUpPaths } from '../../core/machine.ts';
import { grantAt, inAnyProject } from '../../core/sandbox/grants.ts';
import { matchesPattern } from '../../core/sandbox/patterns.ts';
import { denyRules, isGlob, readsAll, rulesIn } from '../../core/sandbox/policy.ts';
import { OLDEST_SUPPORTED } from '../../core/versions.ts';
import { nearMiss } from '../../core/words.ts';
import { variableIn, withTilde } from '../environment/index.ts';
import { nameCommands, type Rule, unsandboxedRules } from '../rules/index.ts';
import { isStartUpPath, OWN_PREFIX, startUpVariables, usesStartUpFile } from '../toolchains/index.ts';
import { isAccessKey } from './compare.ts';
import { isHomeHidden } from './describe.ts';
import { profileSettings } from './sandbox-trial.ts';
import { isCommitRule } from './ticks/commit.ts';
import { SERVER_FOLDER } from './ticks/home-reads.ts';
import { startUpChanges } from './ticks/start-up.ts';
import { GLOB_DEPTH, siteOf } from './ticks/tick.ts';

const SPECIAL_PATHS = [':root', ':minimal', ':workspace_roots', ':project_roots', ':tmpdir', ':slash_tmp'];

/** What is wrong with a filesystem rule. `meant` is the rule's corrected key, relative to the `filesystem` table. */
type RuleFault = Remark<'unprotected' | 'ignored'> & { meant?: string[] };

/** Reports a file that is both writable and denied by a pattern. Every sandboxed command then fails. */
function clashOf({ access }: Resolution, [top = '', inner]: string[]): RuleFault | undefined {
  const [rule] = rulesIn({ filesystem: { [top]: inner === undefined ? 'write' : { [inner]: 'write' } } });
  const denial = denyRules(access).find(
    ({ path, inRoots }) => inRoots === rule?.inRoots && isGlob(path) && matchesPattern(path, rule.path),
  );
  const message = `"${inner ?? top}" is writable and denied by "${denial?.path}", so every command fails where that file exists.`;
  const remedy = 'Drop this rule, or narrow the pattern so that it leaves the file out.';
  return denial && { impact: 'unprotected', message, remedy };
}

/**
 * Checks how a filesystem rule is spelt. `steps` is its key below `filesystem`, such as `[":workspace_roots", "src"]`.
 * A fault with no `impact` is fatal.
 */
function misspelling(machine: Machine, steps: string[], denies: boolean): RuleFault | undefined {
  const [top = '', inner] = steps;
  const target = inner ?? top;
  const plain = target.replace(/^(\.\/+)+/, '');
  const staysInside = isRelative(machine, plain) && !/(^|\/)\.\.?(\/|$)/.test(plain);
  if (top.startsWith(':') && !SPECIAL_PATHS.includes(top)) {
    const near = nearMiss(top, SPECIAL_PATHS);
    const meant = near === undefined ? undefined : steps.with(0, near);
    const remedy = near ? `Did you mean "${near}"?` : 'Use a path, ~/…, or a place such as ":workspace_roots".';
    if (isGlob(target)) return { message: `there is no place "${top}" to find this pattern in.`, remedy, meant };
    const message = `Codex does not know the place "${top}", and ignores this rule.`;
    return { impact: denies ? 'unprotected' : 'ignored', message, remedy, meant };
  }
  if (!top.startsWith(':') && isRelative(machine, top)) {
    const remedy = 'Use an absolute path or ~/…, or put it under ":workspace_roots".';
    const isInProject = inner === undefined && staysInside && !/^([a-z]:|[$%\\])/i.test(top);
    const inProject = isInProject ? [':workspace_roots', plain] : undefined;
    const meant = withTilde(top) === top ? inProject : steps.with(0, withTilde(top));
    return { message: `the rule for "${top}" has no absolute path.`, remedy, meant };
  }
  if (inner !== undefined && inner !== '.' && (plain !== inner || !staysInside)) {
    const message = `"${inner}" must be a path inside ${top}.`;
    const meant = staysInside ? [top, plain || '.'] : undefined;
    return { message, remedy: 'Write it without "./", ".." or a leading "/".', meant };
  }
  if (!denies && isGlob(target.replace(/\/\*\*$/, ''))) {
    const message = `the pattern "${target}" can only be denied.`;
    return { message, remedy: 'Name an exact file or folder to read or write.' };
  }
  if (denies && isGlob(target) && target.endsWith('/')) {
    const message = `A pattern matches only files, so "${target}" protects nothing in those folders.`;
    return { impact: 'unprotected', message, remedy: `Use "${target}**".`, meant: steps.with(-1, `${target}**`) };
  }
  if (!top.startsWith('/**/')) return undefined;
  const message = `"${top}" makes Codex search the whole disk, and every command fails.`;
  return { impact: 'unprotected', message, remedy: 'Start the pattern in a folder, or under ":workspace_roots".' };
}

function ruleFault(launch: Resolution, { path, value }: Leaf): RuleFault | [] {
  const [table, steps] = [path.slice(0, 3), path.slice(3)];
  const file = topFile(launch, path);
  if (steps[0] === GLOB_SCAN_MAX_DEPTH) {
    const message = `${GLOB_SCAN_MAX_DEPTH} must be at least 1.`;
    const remedy = `Use ${GLOB_DEPTH}, which reaches nearly every file.`;
    return value === 0n ? { path, message, remedy, fixes: [setFix(file, path, GLOB_DEPTH)] } : [];
  }
  const denies = value !== 'read' && value !== 'write';
  const clash = value === 'write' ? clashOf(launch, steps) : undefined;
  const fault = misspelling(launch.setup.machine, steps, denies) ?? clash;
  if (!fault) return [];
  const { meant, ...words } = fault;
  const fixes: Fix[] = [
    ...(meant ? [{ ...moveFix(file, path, [...table, ...meant]), ...(denies && { isHarmless: true as const }) }] : []),
    // Offer to comment out a write rule, but never a deny rule: Codex would start with less protection than intended.
    ...(!fault.impact && value === 'write' ? [giveUpFix(file, path)] : []),
    ...(fault === clash ? [commentOutFix(file, path)] : []),
  ];
  return { path, ...words, fixes };
}

function missingStartUp({ file }: FileView, { setup, host }: CheckInput): Remark | undefined {
  const { data } = file.doc;
  if (!usesStartUpFile(data) || isProjectFile(setup, file.path)) return;
  const [path] = startUpPaths(setup.machine);
  const wanted = startUpVariables(setup.machine.platform, path);
  const skipped = Object.keys(wanted).find((name) => {
    const own = setup.computer?.env[name];
    return own && !isStartUpPath(own) && variableIn(data, OWN_PREFIX + name) === undefined;
  });
  const isThere = sourceAt(setup, path).text !== undefined || host.kindOf(path) === 'file';
  if (isThere && variableIn(data, 'ZDOTDIR') === wanted.ZDOTDIR && !skipped) return;
  return {
    path: [...VARIABLES_TABLE, 'ZDOTDIR'],
    message: skipped
      ? `Commands skip your own ${skipped}, which you set after allowing caches or localhost.`
      : "This names no start-up file in Codex's home, so builds get no caches and zsh skips your own files.",
    remedy: 'Run `codex-setup doctor --fix`.',
    fixes: [{ changes: startUpChanges(siteOf(setup, file.path), true) }],
    restsOn: 'machine',
  };
}

/** Whether hiding the home folder also hides Codex's own server binary. Plain `codex` then runs no command. */
export function cannotReadServer({ access, profile, setup: { machine } }: Resolution): boolean {
  // With `--profile`, or in the oldest supported release, Codex runs no server, so hiding the binary is harmless.
  if (profile || !isHomeHidden(access, machine) || machine.codexVersion?.() === OLDEST_SUPPORTED) return false;
  return grantAt(access, inCodexHome(machine, SERVER_FOLDER), inAnyProject(machine)) === 'deny';
}

function unreadableServer({ setup }: CheckInput): Fault[] {
  const launch = resolveUpTo(setup, setup.user.path);
  if (!cannotReadServer(launch)) return [];
  const folder = shortPath(setup.machine, inCodexHome(setup.machine, SERVER_FOLDER));
  const table = [PERMISSIONS_KEY, launch.access.name, 'filesystem'];
  const message = `Plain \`codex\` can run no command, since it runs from ${folder} and commands cannot read that.`;
  const fix: Fix = { ...setFix(setup.user, [...table, folder], 'read'), isHarmless: true };
  return [{ ...atTop(launch, table), message, remedy: `Add "${folder}" = "read".`, fixes: [fix], restsOn: 'machine' }];
}

/** The rules that let a command read the hidden home folder. Omits `--allow commit`, which has a warning of its own. */
export function rulesUncovering(launch: Resolution): Rule[] {
  if (!isHomeHidden(launch.access, launch.setup.machine)) return [];
  return unsandboxedRules(launch).filter((rule) => !isCommitRule(rule));
}

/** A path in someone's home folder, on any platform. */
const IN_A_HOME = /^(\/home|\/Users|[a-z]:[\\/]Users)[\\/][^\\/]+[\\/]|^\/root\//i;

export const PATH_CHECKS: readonly Check[] = [
  defineCheck('permission-rule', ['fatal', 'unprotected', 'ignored'], {
    codexDoes:
      'Stops at a relative path or a writable pattern; ignores an unknown `:place` and a pattern that ends in `/`; fails every command when a denied file is also writable',
    fixDoes: 'Moves it under `:workspace_roots`, writes `~` for `$HOME`, adds `**`, or comments out a grant to write',
    find: eachLaunch((launch) =>
      profileSettings(launch)
        .filter(({ path }) => path[2] === 'filesystem' && path.length > 3)
        .flatMap((rule) => ruleFault(launch, rule)),
    ),
  }),
  defineCheck('missing-caches', 'ignored', {
    stage: 'doctor',
    codexDoes:
      'Gives builds no caches when their start-up file is missing, or skips a `BASH_ENV` or `ZDOTDIR` that you set later',
    fixDoes: 'Writes the file and the variables again',
    find: eachFile(missingStartUp),
  }),
  defineCheck('unreadable-server', 'unusable', {
    stage: 'doctor',
    codexDoes: 'In plain `codex`, runs no command unless the sandbox can read `packages` in its home',
    fixDoes: 'Grants that read',
    find: unreadableServer,
  }),
  defineCheck('uncovering-rule', 'unprotected', {
    stage: 'doctor',
    codexDoes: 'Runs an allowed command outside the sandbox, where it can read your hidden home folder',
    find: ({ here }) =>
      rulesUncovering(here).map((rule) => ({
        file: rule.file,
        line: rule.line,
        message: `This rule lets ${nameCommands([rule], 1)} run outside the sandbox, where it can read your hidden keys and logins.`,
        remedy: 'Remove the rule, as with `codex-setup rules remove`.',
      })),
  }),
  defineCheck('machine-path', 'ignored', {
    stage: 'doctor',
    codexDoes: "Takes one person's folders in a project's access or variables for everyone's",
    find: eachValue(({ file, path, value }, { setup }) => {
      if (!isProjectFile(setup, file.path) || !(isAccessKey(path) || startsWith(path, VARIABLES_TABLE))) return;
      const isPersonal = (text: unknown): boolean =>
        typeof text === 'string' && (IN_A_HOME.test(text) || text.startsWith(`${setup.machine.home}/`));
      const message = "This names a folder in one person's home, and a project's file is shared.";
      return [path.at(-1), value].some(isPersonal) ? { message, remedy: 'Move it to your own config.' } : [];
    }),
  }),
];

/** When a save hides the home folder in config.toml, warns of each profile that can still read it. */
export function stillReadingHome(before: Setup, after: Setup): string[] {
  const hides = (setup: Setup): boolean => isHomeHidden(resolveUpTo(setup, setup.user.path).access, setup.machine);
  if (hides(before) || !hides(after)) return [];
  return [...after.overlays]
    .filter(([, { path }]) => readsAll(resolveUpTo(after, path).access))
    .map(([name]) => `\`${launchCommand(name)}\` has access of its own, and can still read your keys and logins.`);
}
