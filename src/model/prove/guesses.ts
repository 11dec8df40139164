import type { Access } from '../core/config/access.ts';
import { ancestorsOf, type Host, isWithin, pathsOn, resolvePath } from '../core/machine.ts';
import { coveredBy, deniedByPattern, grantAt, rulePaths, type Sites } from '../core/sandbox/grants.ts';
import { hidesSlashTmp } from '../core/sandbox/policy.ts';
import { isLoopback } from '../subjects/access/index.ts';
import { type Clues, ENDS_PATH } from './clues.ts';
import { type Limits, OFF_LIMITS, whyHostOffLimits, whyOffLimits } from './off-limits.ts';
import { type Attempt, type Block, includesBlock, LOCAL_STEPS, type Trial } from './search.ts';

/** What is needed to guess why a command failed: the sandbox's current permissions, and facts about this machine. */
export interface GuessContext {
  access: Access;
  sites: Sites;
  host: Host;
  limits: Limits;
  /** Follows links, also for a path that does not exist yet. */
  realTarget(path: string): string | undefined;
  /** Folders in which each tool keeps its own subfolder, such as the home folder and `~/.cache`. */
  shared: string[];
  gitFolders: string[];
  /** The `--allow` values, such as `caches`, that are still off. Includes `shell` if commands run in a login shell. */
  switchedOff: string[];
  /** Whether any project file mentions a Unix socket in /tmp. We search because socket errors seldom give the path. */
  namesSocketInTmp(): boolean;
}

const MAX_PATHS = 20;
const MAX_HOSTS = 4;

// `prove` and `fit` never run the user's command on Windows, so every path here is a POSIX path.
const { basename, dirname } = pathsOn('linux');
const within = (folder: string, path: string): boolean => isWithin('linux', folder, path);

/** The missing cache folder that `path` lies in, such as `~/.cache/tool`. Undefined if that folder already exists. */
function newCacheAt({ limits, host }: GuessContext, path: string): string | undefined {
  const inCache = ancestorsOf(limits.platform, path).filter((folder) => limits.cacheFolders.includes(dirname(folder)));
  return inCache.find((folder) => host.kindOf(folder) === 'missing');
}

/** Picks the folder to make writable after a command failed to write `path`, and says if it is off limits. */
function folderBlock(context: GuessContext, path: string, isMeantAsFile: boolean): Block {
  const { host, limits, shared } = context;
  const kind = host.kindOf(path);
  if (shared.includes(path) && kind === 'missing') return { kind: 'missing', subject: path, isStep: true };
  const ofPath = whyOffLimits(limits, path);
  if (ofPath) return { kind: 'folder', subject: path, offLimits: ofPath };
  const isFile = kind === 'file' || (kind === 'missing' && (isMeantAsFile || /\w\.\w{1,6}$/.test(path)));
  const written = isFile ? dirname(path) : path;
  const subject = newCacheAt(context, written) ?? written;
  const offLimits =
    whyOffLimits(limits, subject) ??
    (shared.includes(subject) ? 'many tools share it' : undefined) ??
    (limits.reachesOtherProject(subject) ? 'it reaches another project' : undefined);
  return { kind: 'folder', subject, offLimits };
}

/** Whether we probably parsed only part of a path from the output, such as `notes` from `notes (old)`. */
function isCutShort({ host }: GuessContext, path: string): boolean {
  const start = basename(path);
  const continues = (name: string): boolean => name.startsWith(start) && ENDS_PATH.test(name.charAt(start.length));
  return host.kindOf(path) === 'missing' && host.namesIn(dirname(path)).some(continues);
}

function writeBlock(context: GuessContext, path: string, isFile: boolean): Block | Block[] {
  const { access, sites, host, gitFolders, limits } = context;
  // Skip a path that is unwritable even outside the sandbox, and text such as `/api/users` that is no real path.
  const top = ancestorsOf(sites.machine.platform, path).at(-2) ?? path;
  const folder = host.kindOf(path) === 'file' ? dirname(path) : path;
  if (top === '/dev' || top === '/proc' || host.kindOf(top) === 'missing' || !host.canWriteIn(folder)) return [];
  if (isCutShort(context, path)) return [];
  if (grantAt(access, path, sites) === 'write') {
    // The config allows this write. It can still fail if the folder that the config makes writable does not exist.
    const granted = access.rules.flatMap((rule) => (rule.grant === 'write' ? rulePaths(rule, access, sites) : []));
    const [absent, ...others] = granted.filter((folder) => within(folder, path));
    const isVoid = absent && others.length === 0 && host.kindOf(absent) === 'missing';
    return isVoid ? { kind: 'missing', subject: absent, offLimits: whyOffLimits(context.limits, absent) } : [];
  }
  if (gitFolders.some((folder) => within(folder, path))) return { kind: 'git' };
  if (hidesSlashTmp(access) && within('/tmp', path) && grantAt(access, path, sites) === 'deny') return { kind: 'tmp' };
  const isWorkspace = [sites.project, '/tmp', sites.tmpdir ?? '/tmp'].some((folder) => within(folder, path));
  if (isWorkspace && grantAt(access, sites.project, sites) === 'read') return { kind: 'project' };
  const isToolchains = limits.places.some((place) => place.reason === 'code' && within(place.path, path));
  const block = folderBlock(context, path, isFile);
  return isToolchains && !within(limits.project, path) ? [{ kind: 'caches' }, block] : block;
}

function readBlocks(context: GuessContext, path: string): Block[] {
  const { access, sites, host, limits } = context;
  // Outside the home folder, blame only paths that a rule covers. Others may be readable through Codex's `:minimal`.
  const isHidden =
    (within(limits.home, path) || coveredBy(access, sites)(path)) && grantAt(access, path, sites) === 'deny';
  const byPattern = deniedByPattern(access, sites)(path);
  if (host.kindOf(path) === 'missing' || !(isHidden || byPattern)) return [];
  // Toolchain folders such as `~/.cargo` are off limits only for writing, so they may be made readable.
  const places = limits.places.filter(({ reason }) => reason !== 'code');
  const offLimits = whyOffLimits({ ...limits, places }, path) ?? (byPattern ? `it is ${OFF_LIMITS.denied}` : undefined);
  return [{ kind: 'hidden', subject: path, offLimits }];
}

function pathBlocks(context: GuessContext, { refused, files, absent }: Clues): Block[] {
  const { sites, host, access } = context;
  const realOf = (path: string) => context.realTarget(resolvePath(sites.machine, sites.project, path)) ?? [];
  const real = (spelt: readonly string[]): string[] => spelt.slice(0, MAX_PATHS).flatMap(realOf);
  const programs = absent
    .slice(0, MAX_PATHS)
    .flatMap((name) => (/^[\w.-]+$/.test(name) && host.findProgram(name)) || []);
  const realFiles = real(files);
  // A write to a hidden folder fails with "no such file", so a missing path may mean a blocked write.
  const unmade = real(absent).filter((path) => host.kindOf(path) === 'missing');
  return [
    ...real(refused).flatMap((path) => {
      const hidden = readBlocks(context, path);
      return hidden[0]?.offLimits ? hidden : hidden.concat(writeBlock(context, path, realFiles.includes(path)));
    }),
    ...real([...absent, ...programs]).flatMap((path) => readBlocks(context, path)),
    ...unmade
      .filter((path) => host.kindOf(dirname(path)) === 'folder' && grantAt(access, path, sites) === 'deny')
      .flatMap((path) => writeBlock(context, path, true))
      .filter(({ offLimits }) => !offLimits),
  ];
}

function hostBlocks({ access }: GuessContext, { network, unanswered, hosts }: Clues): Block[] {
  const named = hosts.length === 0 && unanswered ? ['127.0.0.1'] : hosts.slice(0, MAX_HOSTS);
  return [
    ...named
      .filter((name) => !(access.network && access.domains?.allowed.includes(name)))
      .map((name): Block => ({ kind: 'host', subject: name, offLimits: whyHostOffLimits(name) })),
    // The whole network is the last guess, for a program that ignores the proxy.
    ...(network && !named.some(whyHostOffLimits) ? [{ kind: 'network' } as const] : []),
  ];
}

/** Guesses from the output whether the command needs a private localhost or Unix sockets. */
function socketBlocks({ switchedOff }: GuessContext, clues: Clues, { lifted, lostOutput }: Trial): Block[] {
  const { local, unixSocket, hosts } = clues;
  // If localhost is already allowed, a socket that is still refused must be a Unix socket.
  if (!switchedOff.includes('localhost') || includesBlock(lifted, { kind: 'localhost' }))
    return local ? [{ kind: 'sockets' }] : [];
  if (unixSocket) return [{ kind: 'localhost', isStep: true }, { kind: 'sockets' }];
  if (local || lostOutput) return [{ kind: 'localhost' }];
  // The command failed to reach localhost. It may have started that server itself, so try a private localhost.
  return clues.network && hosts.some(isLoopback) ? [{ kind: 'localhost', isStep: true }] : [];
}

/**
 * Whether the user must confirm at a terminal before we lift a restriction. A malicious command could print any path to
 * gain access to it, so `--yes` covers only paths in the repository and new cache folders.
 */
export function needsPerson(context: GuessContext, { kind, subject = '' }: Block): boolean {
  const isInRepository = within(context.limits.project, subject);
  if (kind === 'tmp') return true;
  if (kind === 'hidden') return !isInRepository;
  // If a folder inside the working folder is read-only, the user chose that, so `--yes` must not make it writable.
  const isBesideWorkspace = isInRepository && !within(context.sites.project, subject);
  return kind === 'folder' && !isBesideWorkspace && newCacheAt(context, subject) !== subject;
}

/** Whether a run failed with "command not found" (exit code 127), either directly or inside `make`. */
export const lacksProgram = ({ exitCode, output }: Attempt): boolean =>
  exitCode === 127 || /\] Error 127\s*$/.test(output);

/** Permissions that keep the sandbox secure, and so may be tried without evidence. The likeliest fix is first. */
const HARMLESS: Block['kind'][] = ['localhost', 'caches', 'shell', 'color', 'sockets'];

function signsOf(context: GuessContext, clues: Clues, trial: Trial, isNetworkOpen: boolean): Block[] {
  const { host, access, gitFolders, switchedOff } = context;
  // Allowing Unix sockets hides the home folder, so judge missing files by this run's access, not the config's.
  const hasSockets = includesBlock(trial.lifted, { kind: 'sockets' });
  const signs = pathBlocks(hasSockets ? { ...context, access: trial.access } : context, clues);
  // Do not blame the login shell if Unix sockets are allowed: our start-up script then restores the PATH.
  const missesProgram = clues.lacksModule || clues.programs.slice(0, MAX_PATHS).some(host.findProgram);
  if (missesProgram && !hidesSlashTmp(trial.access)) signs.push({ kind: 'shell' });
  if (hidesSlashTmp(trial.access) && clues.lacksFile && context.namesSocketInTmp()) signs.push({ kind: 'tmp' });
  if (clues.silentGit && gitFolders.length > 0) signs.push({ kind: 'git' });
  // A tool that could not write its cache will fail to download next, so suggest its download hosts in this run too.
  const downloads = includesBlock(signs, { kind: 'caches' }) && !access.network ? clues.downloads : [];
  const hosts = [...clues.hosts, ...downloads.filter((name) => !whyHostOffLimits(name))];
  if (!isNetworkOpen) signs.push(...socketBlocks(context, clues, trial), ...hostBlocks(context, { ...clues, hosts }));
  return signs
    .filter(({ kind }) => !HARMLESS.includes(kind) || switchedOff.includes(kind))
    .filter((block, index, all) => !includesBlock(all.slice(0, index), block));
}

/**
 * Lists the sandbox restrictions to try lifting after a failed run, in order. Each inner list is one run. Harmless
 * permissions share a run. Each other permission gets its own run, since it may need the user's consent.
 */
export function guessBlocks(context: GuessContext, clues: Clues, trial: Trial): Block[][] {
  const { access, sites, switchedOff } = context;
  const { lifted } = trial;
  const hangs = trial.exitCode === null;
  const isNetworkOpen = (access.network && !access.domains) || includesBlock(lifted, { kind: 'network' });
  const signs = signsOf(context, clues, trial, isNetworkOpen);
  const isReadOnly = grantAt(access, sites.project, sites) === 'read';
  const isUntrusted = isReadOnly && access.system === 'default' && !includesBlock(lifted, { kind: 'project' });
  if (isUntrusted && (signs.length > 0 || !lacksProgram(trial)))
    return [[{ kind: 'project', isBlind: signs.length === 0 }]];

  const blind = (lacksProgram(trial) ? [] : HARMLESS)
    .filter((kind) => !hangs || LOCAL_STEPS.includes(kind))
    .filter((kind) => switchedOff.includes(kind) && !(isReadOnly && kind === 'caches'))
    .filter((kind) => !isNetworkOpen || (kind !== 'localhost' && kind !== 'sockets'))
    .map((kind): Block => ({ kind, isBlind: true }));
  const isHarmless = (block: Block): boolean =>
    HARMLESS.includes(block.kind) || (block.kind === 'folder' && !block.offLimits && !needsPerson(context, block));
  // Try the user's own servers and the whole network last: the command may only need a server that it starts itself.
  const isLastResort = ({ kind, subject = '' }: Block): boolean =>
    kind === 'network' || (clues.network && isLoopback(subject));
  const wantsTmp = hangs && !isNetworkOpen && sites.machine.platform !== 'darwin' && context.namesSocketInTmp();
  const others = signs.filter((block) => !isHarmless(block));
  return [
    signs.filter(isHarmless),
    ...others.filter((block) => !isLastResort(block)).map((block) => [block]),
    blind.filter(({ kind }) => kind === 'color' && clues.mentionsColor),
    // Try localhost alone first. It is the usual fix, and then no runs are needed to rule out the other guesses.
    blind.filter(({ kind }) => kind === 'localhost'),
    blind,
    wantsTmp ? [...blind, { kind: 'tmp' }] : [],
    ...others.filter(isLastResort).map((block) => [block]),
  ];
}
