import { memoize } from '../../../../toml/memoize.ts';
import { namesAt, type TomlValue } from '../../../../toml/values.ts';
import type { Project, Setup } from '../../../core/config/setup.ts';
import { trustAt } from '../../../core/config/trust.ts';
import { PROJECTS_KEY } from '../../../core/keys/trust.ts';
import { ancestorsOf, isWithin, type Machine, pathsOn, START_UP_FOLDER, shortPath } from '../../../core/machine.ts';
import { hasOwnTemp, isGlob, type PathRule, TEMP_PATHS, writesProject } from '../../../core/sandbox/policy.ts';
import { findToolchains, tablePaths } from '../../toolchains/index.ts';
import { ruleFor, type TickSite } from './tick.ts';

/** Codex's name for the system's own programs and libraries. */
export const MINIMAL = ':minimal';

const IN_MINIMAL = ['/bin', '/sbin', '/usr', '/etc', '/lib', '/lib64'];

/** Software folders that Codex's `:minimal` omits. /nix is listed only in part, since it holds the daemon's socket. */
const SYSTEM_FOLDERS = ['/opt', '/snap', '/nix/store', '/nix/var/nix/profiles', '/sys', '/home/linuxbrew'];

/** More folders to keep readable on macOS, where `:minimal` omits part of /usr and the tools that git and Node load. */
const MAC_FOLDERS = [
  ...['/usr', '/Applications', '/System/Library', '/Library/Developer', '/Library/Frameworks', '/Library/Java'],
  ...['/private/etc', '/private/var/select', '/private/var/db/xcode_select_link'],
];

/** Paths that stay readable in a hidden home folder. The rest of `.config/git` is left out: it can hold credentials. */
const HOME_READS = [
  ...['.gitconfig', '.gitignore', '.gitignore_global', '.config/git/config', '.config/git/ignore'],
  ...['.config/git/attributes', '.agents/skills', '.tool-versions', '.asdf', '.local/share/mise'],
];

/** Matches registry credentials in a toolchain's settings: a URL with a password, or npm's `_auth` or `_password`. */
const LOGIN = /:\/\/[^\s/]+:[^\s/]+@|_auth|_password/;

const CODEX_READS = ['skills', 'plugins/cache'];

/** The folder in CODEX_HOME where Codex keeps the copy of itself that runs sandboxed commands. */
export const SERVER_FOLDER = 'packages';

/** The path of `name` in CODEX_HOME. If CODEX_HOME goes through a symlink, the resolved path is returned too. */
export function inEachCodexHome({ computer, machine }: Setup, name: string): string[] {
  const homes = new Set([machine.codexHome, computer?.host.realPath(machine.codexHome) ?? machine.codexHome]);
  return [...homes].map((home) => pathsOn(machine.platform).join(home, name));
}

/** Read rules for Codex's server binary and our shell start-up script. The folders need not exist yet. */
export function ownProgramReadRules(setup: Setup): PathRule[] {
  return [SERVER_FOLDER, START_UP_FOLDER]
    .flatMap((name) => inEachCodexHome(setup, name))
    .map((path) => ({ path: shortPath(setup.machine, path), inRoots: false, grant: 'read' }));
}

/** The parts of a tool's folder, such as `~/.cargo`, that stay readable. Other files there can hold credentials. */
const INSTALLED_PARTS = [
  ...['bin', 'lib', 'libexec', 'include', 'conf', 'release', 'pkg', 'go.env', 'VERSION'],
  ...['src', 'codex-path', 'codex-resources'],
];

/** The paths that a program needs in order to run, such as its installation's folder. */
function installationOf({ computer, machine }: Setup, program: string): string[] {
  const { basename, dirname, join } = pathsOn(machine.platform);
  const found = computer?.host.findProgram(program);
  const real = found && computer?.host.realPath(found);
  if (!real) return [];
  const packages = ancestorsOf(machine.platform, real).findLast((folder) => basename(folder) === 'node_modules');
  if (packages) return [packages];
  const prefix = dirname(dirname(real));
  if (basename(dirname(real)) !== 'bin' || prefix === machine.home) return [real];
  if (!isWithin(machine.platform, machine.home, prefix)) return [prefix];
  return INSTALLED_PARTS.map((part) => join(prefix, part));
}

/** A repository's main checkout and linked worktrees. Git in a worktree needs the main checkout for its history. */
export function checkoutsOf(computer: Setup['computer'], { repository }: Project): string[] {
  return repository ? [repository, ...(computer?.host.worktreesOf(repository) ?? [])] : [];
}

// `--hide home` keeps at most this many repositories readable, since the sandbox mounts each one for every command.
// `codex-setup trust` can add more later.
const MAX_REPOSITORIES = 200;

/** Read rules for this project and the latest trusted repositories. They are cached, since every preview needs them. */
const repositoryRules = memoize(
  (project: Project, projects: TomlValue | undefined, machine: Machine, computer: Setup['computer']): PathRule[] => {
    const trusted = namesAt(projects, [])
      .filter((folder) => projects && trustAt({ projects }, folder).level === 'trusted')
      .slice(-MAX_REPOSITORIES)
      .filter((folder) => computer?.host.checkoutOf(folder)?.root === folder);
    return readRules({ machine, computer }, [...checkoutsOf(computer, project), ...trusted]);
  },
);

/** Read rules for `paths`. Skips a path that is missing, lies inside another, or contains the home folder. */
export function readRules(
  { computer, machine }: Pick<Setup, 'computer' | 'machine'>,
  paths: readonly string[],
): PathRule[] {
  const { platform, home, codexHome } = machine;
  const { resolve } = pathsOn(platform);
  const holdingHome = new Set([home, codexHome].flatMap((own) => ancestorsOf(platform, resolve(own))));
  // A symlink can be read only if its target is readable too.
  const withTargets = paths.flatMap((path) => {
    const real = computer?.host.realPath(path);
    const opensHome = [path, real ?? path].some((one) => holdingHome.has(resolve(one)));
    return real && !opensHome ? [resolve(path), real] : [];
  });
  const unique = [...new Set(withTargets)].filter((path) => !isGlob(path));
  const minimal = platform === 'darwin' ? [] : IN_MINIMAL;
  const covering = new Set([...unique, ...minimal]);
  return unique
    .filter((path) => !minimal.includes(path))
    .filter((path) => !ancestorsOf(platform, path).some((folder) => folder !== path && covering.has(folder)))
    .map((path) => ({ path: shortPath(machine, path), inRoots: false, grant: 'read' }));
}

/** The filesystem rules that let commands work on this machine while the home folder is hidden. */
export function hiddenHomeRules({ setup, given: { access } }: TickSite): PathRule[] {
  const { machine, computer } = setup;
  const [canWrite, isMac] = [writesProject(access), machine.platform === 'darwin'];
  // With `--allow sockets` on Linux, /tmp stays hidden, because it holds the user's own sockets.
  const temp = canWrite && (isMac || !hasOwnTemp(access)) ? TEMP_PATHS : [];
  const { join, delimiter, isAbsolute, basename } = pathsOn(machine.platform);
  const toolchains = findToolchains(setup);
  const programs = ['codex', 'git', 'java', ...toolchains.flatMap((toolchain) => toolchain.programs)];
  const holdsNoLogin = (path: string): boolean => !LOGIN.test(computer?.host.textOf(path) ?? '');
  const programFolders = (computer?.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && /^(\.?bin|sbin|shims)$/.test(basename(folder)));
  const paths = [
    ...SYSTEM_FOLDERS,
    ...(isMac ? MAC_FOLDERS : []),
    ...programFolders,
    ...programs.flatMap((program) => installationOf(setup, program)),
    ...HOME_READS.flatMap((path) => tablePaths(setup, path)),
    ...toolchains.flatMap(({ reads }) => reads.flatMap((path) => tablePaths(setup, path))).filter(holdsNoLogin),
    ...CODEX_READS.map((path) => join(machine.codexHome, path)),
  ];
  return [
    ruleFor(MINIMAL, 'read'),
    ...temp.map((path) => ruleFor(path, 'write')),
    ...readRules(setup, paths),
    ...ownProgramReadRules(setup),
    ...repositoryRules(setup.project, setup.user.doc.data[PROJECTS_KEY], machine, computer),
    ruleFor('.', canWrite ? 'write' : 'read'),
  ];
}
