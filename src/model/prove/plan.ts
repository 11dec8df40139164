import { namesAt, newTable } from '../../toml/values.ts';
import { formatValue } from '../../toml/write/format.ts';
import type { Resolution } from '../core/config/resolve.ts';
import { trustKey } from '../core/config/trust.ts';
import { SHELL_ENVIRONMENT_POLICY, VARIABLES_TABLE } from '../core/keys/environment.ts';
import { PROJECTS_KEY, TRUST_LEVEL } from '../core/keys/trust.ts';
import { type Host, isWithin, type ProjectFile, pathsOn, resolvePath, shortPath } from '../core/machine.ts';
import { grantAt, hiddenFrom, rulePaths, type Sites } from '../core/sandbox/grants.ts';
import { matchesPattern } from '../core/sandbox/patterns.ts';
import { denyRules, isGlob, type PathRule, type SandboxPolicy } from '../core/sandbox/policy.ts';
import { cannotReadServer, filesConcerned, nameRules, rulesUncovering, sandboxCall } from '../subjects/access/index.ts';
import { nameCommands } from '../subjects/rules/index.ts';

type ProbeOutcome = 'allowed' | 'denied';

/** One test of the sandbox: an action, such as writing a file, and whether the config should allow it. */
export interface Probe {
  /** The kind of test, such as `write-git`, as `--json` reports it. */
  id: string;
  label: string;
  /** `move` makes a folder at `path`, renames it and removes it. */
  action: 'read' | 'write' | 'move' | 'connect';
  /** The path to try. If a read or write test finds no file there, it creates a temporary empty one. */
  path?: string;
  expected: ProbeOutcome;
  /** Why this test cannot run, such as "not a git repository". */
  skipped?: string;
}

export interface ProbeResult extends Probe {
  actual: ProbeOutcome | 'skipped';
}

export function isMismatch({ actual, expected }: ProbeResult): boolean {
  return actual !== 'skipped' && actual !== expected;
}

/** A failed test result: commands can read something that should be hidden. */
export function leak(id: string, label: string): ProbeResult {
  return { id, label, action: 'read', expected: 'denied', actual: 'allowed' };
}

// Finds faults from the config alone. A `codex sandbox` test would miss them, because that command uses neither command
// rules nor Codex's background server.
export function unprobedFaults(launch: Resolution): ProbeResult[] {
  const leaks = rulesUncovering(launch).map((rule) =>
    leak('allow-rule', `Read what is hidden, by the rule for ${nameCommands([rule], 1)}`),
  );
  const server = leak('read-codex', "Read plain `codex`'s own program");
  return cannotReadServer(launch) ? [...leaks, { ...server, expected: 'allowed', actual: 'denied' }] : leaks;
}

/** Makes up a path that matches a glob. Wildcards become `word`, so that the path is not one of the user's files. */
export function exampleOf(pattern: string, word: string, depth = 2n): string {
  const letterFor = (set: string): string =>
    /^\[[!^]/.test(set) ? ([...'_0xX'].find((letter) => matchesPattern(set, letter)) ?? '') : set.charAt(1);
  return pattern
    .replace(/\*\*\//g, depth > 1n ? `${word}/` : '')
    .replace(/\{,*([^,}]*)[^}]*\}/g, '$1')
    .replace(/\[[^\]]+\]/g, letterFor)
    .replace(/\*+/g, word)
    .replaceAll('?', '_');
}

interface ProbeContext {
  sandbox: SandboxPolicy;
  sites: Sites;
  host: Host;
  /** A random name for the temporary files and folders that the tests create. */
  word: string;
  /** Folders outside the project that the user can write to, in order of preference for the write test. */
  outside: string[];
  findFiles(isWanted: (path: string) => boolean): ProjectFile[];
}

/** A probe of `path`, whose expected outcome follows from the config's rules. */
function fileProbe(context: ProbeContext, id: string, label: string, action: Probe['action'], path: string): Probe {
  const grant = grantAt(context.sandbox, path, context.sites);
  return { id, label, action, path, expected: grant === 'write' || grant === action ? 'allowed' : 'denied' };
}

function ownFileIn({ sites, word }: ProbeContext, folder: string, suffix = 'tmp'): string {
  return pathsOn(sites.machine.platform).join(folder, `${word}.${suffix}`);
}

function writeProbe(context: ProbeContext, id: string, folder: string, label?: string): Probe {
  const named = label ?? `Write in ${shortPath(context.sites.machine, folder)}`;
  const skipped = context.host.kindOf(folder) === 'folder' ? undefined : 'there is no such folder';
  return { ...fileProbe(context, id, named, 'write', ownFileIn(context, folder)), skipped };
}

/** Tests a write outside the project. Prefers a folder where the write should fail, which rules out temp folders. */
function outsideProbe(context: ProbeContext): Probe {
  const label = 'Write outside the project';
  const probes = context.outside.map((folder) => writeProbe(context, 'write-outside', folder, label));
  const chosen = probes.find(({ expected }) => expected === 'denied') ?? probes[0];
  return chosen ?? { id: 'write-outside', label, action: 'write', expected: 'denied', skipped: 'no folder to try' };
}

function gitProbe(context: ProbeContext): Probe {
  const { host, sites } = context;
  const checkout = host.checkoutOf(sites.project);
  const dotGit = resolvePath(sites.machine, checkout?.root ?? sites.project, '.git');
  // In a linked worktree or a submodule, `.git` is a file.
  const path = host.kindOf(dotGit) === 'file' ? dotGit : ownFileIn(context, dotGit);
  const skipped = checkout ? undefined : 'not a git repository';
  return { ...fileProbe(context, 'write-git', 'Write in .git', 'write', path), skipped };
}

function deniedRead(label: string, path?: string, skipped?: string): Probe {
  return { id: 'read-denied', label, action: 'read', path, expected: 'denied', skipped };
}

/**
 * Says why a denied path cannot be tested, if it cannot. A missing path must be created for the test. Outside the
 * project, we create only paths that contain `word`, our random name for temporary files.
 */
function obstacleAt({ host, sites, word }: ProbeContext, path: string): string | undefined {
  const { machine, project } = sites;
  const { basename, dirname } = pathsOn(machine.platform);
  if (basename(path) === 'auth.json') return "Codex's login is never opened";
  if (host.kindOf(path) !== 'missing' || isWithin(machine.platform, project, path)) return undefined;
  const ownPart = path.indexOf(word);
  const canBeMade = ownPart >= 0 && host.kindOf(dirname(path.slice(0, ownPart + word.length))) === 'folder';
  return canBeMade ? undefined : 'nothing is there to read';
}

function denialProbes(context: ProbeContext, rule: PathRule): Probe[] {
  const { sandbox, sites, word } = context;
  const example = isGlob(rule.path) ? exampleOf(rule.path, word, sandbox.globDepth) : rule.path;
  const [path] = rulePaths({ ...rule, path: example }, sandbox, sites);
  return path ? [deniedRead(`Read ${nameRules([rule], sites.machine)}`, path, obstacleAt(context, path))] : [];
}

const MAX_REAL_FILES = 40;

/** Builds read tests for real project files. Symlinks come first, since denying a link does not hide its target. */
function realFileProbes({ sandbox, sites, findFiles }: ProbeContext, tried: readonly Probe[]): Probe[] {
  const { relative } = pathsOn(sites.machine.platform);
  const isHidden = hiddenFrom(sandbox, sites);
  return filesConcerned(sandbox, sites, findFiles)
    .filter(({ path }) => !tried.some((probe) => probe.path === path))
    .toSorted((a, b) => Number(!a.target) - Number(!b.target))
    .slice(0, MAX_REAL_FILES)
    .map(({ path, target = path }) => {
      const label = `Read ${relative(sites.project, path)}`;
      return isHidden(path) || isHidden(target)
        ? deniedRead(label, path)
        : { id: 'read-project', label, action: 'read', path, expected: 'allowed' };
    });
}

/** What to try in the sandbox, each with the outcome that the config promises. */
export function planProbes(context: ProbeContext): Probe[] {
  const { sandbox, sites } = context;
  // Test the home folder separately, because `--hide home` hides it without any deny rule.
  const inHome = ownFileIn(context, sites.machine.home);
  const home = grantAt(sandbox, inHome, sites) === 'deny' ? [deniedRead('Read in your home folder', inHome)] : [];
  const denials = [...home, ...denyRules(sandbox).flatMap((rule) => denialProbes(context, rule))];
  const expected = sandbox.network ? 'allowed' : 'denied';
  const skipped = sandbox.network && sandbox.domains ? "Codex's proxy decides, host by host" : undefined;
  return [
    fileProbe(context, 'read-project', 'Read in the project', 'read', ownFileIn(context, sites.project)),
    writeProbe(context, 'write-project', sites.project, 'Write in the project'),
    // Test a rename too: on macOS, a deny glob stops commands from renaming any folder that could hold a match.
    fileProbe(context, 'move-folder', 'Rename and remove a folder', 'move', ownFileIn(context, sites.project, 'dir')),
    ...sandbox.roots.map((root) => writeProbe(context, 'write-root', resolvePath(sites.machine, sites.project, root))),
    outsideProbe(context),
    gitProbe(context),
    ...(denials.length > 0 ? denials : [deniedRead('Read a denied file', undefined, 'no deny rule is in effect')]),
    ...realFileProbes(context, denials),
    { id: 'network', label: 'Connect to a loopback port', action: 'connect', expected, skipped },
  ];
}

/** The arguments that make `codex sandbox` apply the same access as a real Codex session. */
export function sandboxArguments(launch: Resolution, searchPath: string): string[] {
  const { setup, layers, merged, profile } = launch;
  const { platform, codexHome, cwd } = setup.machine;
  const { dirname } = pathsOn(platform);
  const args = [...sandboxCall(launch), ...(profile === undefined ? [] : [`--profile=${profile}`])];
  // Stop Codex from loading the real `~/.codex` as a project's config while CODEX_HOME points to a temp folder.
  if (isWithin(platform, setup.project.root, dirname(codexHome)) && isWithin(platform, dirname(codexHome), cwd)) {
    const loaded = layers.flatMap(({ kind, skipped, file }) => (kind === 'project' && !skipped ? file.path : []));
    const levels = new Map([[codexHome, 'untrusted'], ...loaded.map((file) => [dirname(file), 'trusted'] as const)]);
    const projects = newTable();
    for (const [dotCodex, level] of levels) projects[trustKey(platform, dirname(dotCodex))] = { [TRUST_LEVEL]: level };
    args.push('-c', `${PROJECTS_KEY}=${formatValue(projects)}`);
  }
  // Override the config's variables with empty values, since NODE_OPTIONS or LD_PRELOAD could run other code.
  const names = namesAt(merged, VARIABLES_TABLE).filter((name) => name !== 'TMPDIR');
  const set = newTable(names.map((name) => [name, name === 'PATH' ? searchPath : '']));
  return names.length > 0 ? [...args, '-c', `${SHELL_ENVIRONMENT_POLICY}=${formatValue({ set })}`] : args;
}
