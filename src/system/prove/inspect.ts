import { readdirSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import type { Resolution } from '../../model/core/config/resolve.ts';
import { ownFiles } from '../../model/core/config/setup.ts';
import { ALLOW_LOGIN_SHELL, VARIABLES_TABLE } from '../../model/core/keys/environment.ts';
import { isWithin, type Machine } from '../../model/core/machine.ts';
import { rulePaths, type Sites } from '../../model/core/sandbox/grants.ts';
import { denyRules, GUARDED_FOLDERS } from '../../model/core/sandbox/policy.ts';
import type { GuessContext } from '../../model/prove/guesses.ts';
import { HOME_PLACES, type Limits, type Reason } from '../../model/prove/off-limits.ts';
import { isLoopback, tickIds, wordsAt } from '../../model/subjects/access/index.ts';
import { TOOLCHAINS, usesStartUpFile } from '../../model/subjects/toolchains/index.ts';
import { stringAt } from '../../toml/values.ts';
import type { Codex } from '../codex/run.ts';
import { attempt } from '../errors.ts';
import { askGit, gitFoldersOf, host, realTarget } from '../host.ts';
import { scanForCheckouts } from '../scan.ts';
import { stateFolder } from '../state-folder.ts';

/** Environment variables that relocate a folder such as `~/.cargo`, each with a pattern for the default path. */
const MOVED_BY: Record<string, RegExp> = {
  XDG_CONFIG_HOME: /^\.config\//,
  XDG_CACHE_HOME: /^\.cache\//,
  XDG_DATA_HOME: /^\.local\/share\//,
  XDG_STATE_HOME: /^\.local\/state\//,
  CARGO_HOME: /^\.cargo\/?/,
  GRADLE_USER_HOME: /^\.gradle\/?/,
  GNUPGHOME: /^\.gnupg$/,
  DOCKER_CONFIG: /^\.docker$/,
  KUBECONFIG: /^\.kube$/,
  AWS_SHARED_CREDENTIALS_FILE: /^\.aws$/,
  GOOGLE_APPLICATION_CREDENTIALS: /^\.config\/gcloud$/,
};

/** The possible paths of a folder such as `.cache/x`: in the home, in macOS's Library, or under XDG_CACHE_HOME. */
function spellings(home: string, name: string): string[] {
  const moved = Object.entries(MOVED_BY).flatMap(([variable, start]) => {
    const base = process.env[variable] ?? '';
    return isAbsolute(base) && start.test(name) ? join(base, name.replace(start, '')) : [];
  });
  return [join(home, name), join(home, name.replace(/^\.cache\//, 'Library/Caches/')), ...moved];
}

const realFolders = (home: string, ...names: string[]): string[] =>
  names.flatMap((name) => spellings(home, name)).map((folder) => realTarget(resolve(folder)));

/** Lists the symlinks in a folder. Dotfile managers keep the real files at their targets, so we protect those too. */
function linksIn(folder: string): string[] {
  const entries = attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.flatMap((entry) => (entry.isSymbolicLink() ? join(folder, entry.name) : []));
}

const START_UP_FILES = ['.profile', '.bashrc', '.bash_profile', '.zshenv', '.zprofile', '.zshrc', '.gitconfig'];

/** Whether the repository at `root` holds the user's dotfiles, or is named in a shell start-up file or `.gitconfig`. */
function holdsDotfiles(root: string, machine: Machine): boolean {
  const home = realTarget(machine.home);
  const inside = (folder: string): string[] => host.namesIn(folder).map((name) => join(folder, name));
  const dotfiles = host.namesIn(home).flatMap((name) => (name.startsWith('.') ? join(home, name) : []));
  const settings = spellings(home, '.config/').flatMap(inside);
  const moved = ['ZDOTDIR', 'BASH_ENV', 'ENV'].map((name) => process.env[name] ?? '').filter(isAbsolute);
  const paths = [...[...dotfiles, ...settings].flatMap((path) => [path, ...linksIn(path)]), ...moved];
  const within = (folder: string, path: string): boolean => isWithin(machine.platform, folder, path);
  const name = within(home, root) ? `/${relative(home, root)}` : root;
  const namesRoot = (text = ''): boolean =>
    text.split(name).some((after, index) => index > 0 && !/^[\w.-]/.test(after));
  return (
    within(root, home) ||
    paths.flatMap((path) => host.realPath(path) ?? []).some((path) => within(root, path) || within(path, root)) ||
    START_UP_FILES.some((file) => namesRoot(host.textOf(join(home, file))))
  );
}

/** Finds the sensitive paths, such as Codex's home, that `prove` must never open to a sandboxed command. */
function findOffLimits({ setup, merged, access }: Resolution, codex: Codex): Limits {
  const { machine, project, system } = setup;
  const { platform, home, codexHome, cwd } = machine;
  const program = process.argv[1] && dirname(realTarget(process.argv[1]));
  const searchPaths = [process.env.PATH, stringAt(merged, [...VARIABLES_TABLE, 'PATH'])];
  // Git is asked where its hooks are, since `core.hooksPath` can be set in any of its config files.
  const gitHooks = askGit(cwd, ['rev-parse', '--git-path', 'hooks']) || [];
  const inHome = (names: string[]): string[] => names.flatMap((name) => spellings(home, name));
  const named: [Reason, string[]][] = [
    ['codex', [codexHome, join(home, '.codex'), dirname(system.path), dirname(codex.command)]],
    ['ours', [stateFolder(home), process.env.CODEX_SETUP_CACHE, program].flatMap((path) => path || [])],
    ['programs', searchPaths.flatMap((list) => list?.split(delimiter).filter(Boolean) ?? [])],
    ['credential', inHome(HOME_PLACES.credential)],
    ['code', inHome([...HOME_PLACES.code, ...TOOLCHAINS.flatMap(({ reads }) => reads)])],
    ['denied', denyRules(access).flatMap((rule) => rulePaths(rule, access, sitesOf(machine)))],
    ['code', GUARDED_FOLDERS.map((name) => join(project.root, name)).concat(gitHooks)],
  ];
  const places = named.flatMap(([reason, paths]) =>
    paths
      .map((path) => resolve(cwd, path))
      .flatMap((path) => [path, ...[path, ...linksIn(path)].flatMap((one) => attempt(() => realTarget(one)) ?? [])])
      .map((path) => ({ path, reason })),
  );
  const root = holdsDotfiles(project.root, machine) ? cwd : project.root;
  return {
    platform,
    home: realTarget(home),
    project: root,
    cacheFolders: realFolders(home, '.cache/'),
    reachesOtherProject: (folder) =>
      isWithin(platform, root, folder) &&
      (host.checkoutOf(folder)?.root !== host.checkoutOf(cwd)?.root || scanForCheckouts(folder).checkouts.length > 0),
    places,
  };
}

/** The folders that placeholders such as `:tmpdir` mean in sandbox rules. `project` is the cwd, not the git root. */
export function sitesOf(machine: Machine): Sites {
  const { TMPDIR } = process.env;
  return { machine, project: machine.cwd, tmpdir: TMPDIR ? host.realPath(TMPDIR) : undefined };
}

/** Folders, relative to the home folder, in which each tool keeps its own subfolder. */
const SHARED = ['', '.cache/', '.config/', '.local', '.local/share/', '.local/state/'];
const SHARED_ON_MACOS = ['Library', 'Library/Application Support', 'Library/Logs'];

function switchedOff({ setup, layers, access, merged, effective }: Resolution): string[] {
  const isLoaded = (path: string): boolean => layers.some(({ file, skipped }) => file.path === path && !skipped);
  const ticked = ownFiles(setup).flatMap(({ path }) => (isLoaded(path) ? wordsAt(setup, path).allow : []));
  // A project's config may list an `--allow` option that cannot work for this user, so count it as off. Every option
  // needs our shell start-up script, and `localhost` also needs network access.
  const works = (id: string): boolean => usesStartUpFile(merged) && (id !== 'localhost' || access.network);
  const off = tickIds('allow').filter((id) => !ticked.includes(id) || !works(id));
  // `--allow localhost` gives commands a private loopback. Do not suggest it if they can already reach the real one.
  const open = off.filter((id) => id !== 'localhost' || !access.domains?.allowed.some(isLoopback));
  return effective[ALLOW_LOGIN_SHELL] === false ? open : [...open, 'shell'];
}

const FIND_SOCKET_IN_TMP = ['grep', '--no-index', '--exclude-standard', '-lIiE', '/tmp/[^ ]*sock|sock.*/tmp/'];

export function inspectMachine(launch: Resolution, codex: Codex): GuessContext {
  const { machine } = launch.setup;
  const checkout = host.checkoutOf(machine.cwd);
  return {
    access: launch.access,
    sites: sitesOf(machine),
    host,
    limits: findOffLimits(launch, codex),
    realTarget: (path) => attempt(() => realTarget(path)),
    shared: realFolders(machine.home, ...SHARED, ...SHARED_ON_MACOS),
    gitFolders: checkout ? gitFoldersOf(checkout.root) : [],
    switchedOff: switchedOff(launch),
    namesSocketInTmp: () => askGit(machine.cwd, FIND_SOCKET_IN_TMP) !== '',
  };
}
