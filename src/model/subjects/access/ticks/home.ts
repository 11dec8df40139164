import type { Edit } from '../../../../toml/edits.ts';
import { memoize } from '../../../../toml/memoize.ts';
import {
  isTable,
  namesAt,
  stringAt,
  stringsAt,
  type TomlTable,
  type TomlValue,
  valueAt,
} from '../../../../toml/values.ts';
import { type Change, inFile, type KeyChange, setOrRemove } from '../../../core/config/change.ts';
import { resolveUpTo } from '../../../core/config/resolve.ts';
import type { Project, Setup } from '../../../core/config/setup.ts';
import { trustAt } from '../../../core/config/trust.ts';
import { DEFAULT_PERMISSIONS, PERMISSIONS_KEY } from '../../../core/keys/access.ts';
import { PROJECT_ROOT_MARKERS, PROJECTS_KEY } from '../../../core/keys/trust.ts';
import {
  ancestorsOf,
  type Computer,
  isWithin,
  launchCommand,
  type Machine,
  pathsOn,
  resolvePath,
  START_UP_FOLDER,
  shortPath,
} from '../../../core/machine.ts';
import { grantAt, inAnyProject } from '../../../core/sandbox/grants.ts';
import {
  exactGrant,
  hasOwnTemp,
  isGlob,
  type PathRule,
  READ_ONLY,
  readsAll,
  rulesIn,
  type SandboxPolicy,
  TEMP_PATHS,
  WORKSPACE,
  writesProject,
} from '../../../core/sandbox/policy.ts';
import { findToolchains, oldStateGuards, tablePaths } from '../../toolchains/index.ts';
import { isMadeProfile } from './made-profile.ts';
import { profileIn, removalsOf, ruleChanges, rulesNotIn, switchTick, type TickSite } from './tick.ts';

/** Codex's name for the system's own programs and libraries. */
export const MINIMAL = ':minimal';

const IN_MINIMAL = ['/bin', '/sbin', '/usr', '/etc', '/lib', '/lib64'];

/** Software folders that Codex's `:minimal` omits. Not all of /nix, which holds the Nix daemon's socket. */
const SYSTEM_FOLDERS = ['/opt', '/snap', '/nix/store', '/nix/var/nix/profiles', '/sys', '/home/linuxbrew'];

/** On macOS, `:minimal` has only part of /usr, and none of the developer tools that git and Node load. */
const MAC_FOLDERS = [
  ...['/usr', '/Applications', '/System/Library', '/Library/Developer', '/Library/Frameworks', '/Library/Java'],
  ...['/private/etc', '/private/var/select', '/private/var/db/xcode_select_link'],
];

/** Paths that stay readable in a hidden home folder. Not all of `.config/git`, which can hold credentials. */
const HOME_READS = [
  ...['.gitconfig', '.gitignore', '.gitignore_global', '.config/git/config', '.config/git/ignore'],
  ...['.config/git/attributes', '.agents/skills', '.tool-versions', '.asdf', '.local/share/mise'],
];

/** Matches a registry's login in a toolchain's settings: an address with its password, or one of npm's keys. */
const LOGIN = /:\/\/[^\s/]+:[^\s/]+@|_auth|_password/;

const CODEX_READS = ['skills', 'plugins/cache'];

/** The folder in CODEX_HOME where Codex keeps the copy of itself that runs sandboxed commands. */
export const SERVER_FOLDER = 'packages';

/** Whether a permission profile grants reads one by one, and so leaves the home folder hidden. */
export function hidesHome(profile: TomlValue | undefined): boolean {
  return isTable(profile) && profile.extends === undefined && rulesIn(profile).some(({ path }) => path === MINIMAL);
}

/** Whether the access that results from all layers keeps commands from reading the home folder. */
export const isHomeHidden = (sandbox: SandboxPolicy, machine: Machine): boolean =>
  exactGrant(sandbox, MINIMAL) === 'read' && grantAt(sandbox, machine.home, inAnyProject(machine)) === 'deny';

/** When a save hides the home folder in config.toml, warns of each profile that can still read it. */
export function stillReadingHome(before: Setup, after: Setup): string[] {
  const hides = (setup: Setup): boolean => isHomeHidden(resolveUpTo(setup, setup.user.path).access, setup.machine);
  if (hides(before) || !hides(after)) return [];
  return [...after.overlays]
    .filter(([, { path }]) => readsAll(resolveUpTo(after, path).access))
    .map(([name]) => `\`${launchCommand(name)}\` has access of its own, and can still read your keys and logins.`);
}

/** A path in Codex's home, and the same path with the home's links resolved if that differs. */
export function inEachCodexHome({ computer, machine }: Setup, name: string): string[] {
  const homes = new Set([machine.codexHome, computer?.host.realPath(machine.codexHome) ?? machine.codexHome]);
  return [...homes].map((home) => pathsOn(machine.platform).join(home, name));
}

/** Read rules for Codex's server binary and our shell start-up script. The folders need not exist yet. */
export function laterFolderRules(setup: Setup): PathRule[] {
  return [SERVER_FOLDER, START_UP_FOLDER]
    .flatMap((name) => inEachCodexHome(setup, name))
    .map((path) => ({ path: shortPath(setup.machine, path), inRoots: false, grant: 'read' }));
}

/** The readable parts of a tool installed in the home folder. The rest, as in `~/.cargo`, can hold logins. */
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

/** A project's checkouts. A linked worktree needs the main one too, which holds its history. */
function checkoutsOf(computer: Computer | undefined, { repository }: Project): string[] {
  return repository ? [repository, ...(computer?.host.worktreesOf(repository) ?? [])] : [];
}

/** Each readable repository adds a mount to every command. `codex-setup trust` can still add more. */
const MAX_REPOSITORIES = 200;

/** Read rules for this project and the latest trusted repositories. They are cached, since every preview needs them. */
const repositoryRules = memoize(
  (project: Project, projects: TomlValue | undefined, machine: Machine, computer: Computer | undefined): PathRule[] => {
    const trusted = namesAt(projects, [])
      .filter((folder) => projects && trustAt({ projects }, folder).level === 'trusted')
      .slice(-MAX_REPOSITORIES)
      .filter((folder) => computer?.host.checkoutOf(folder)?.root === folder);
    return readRules({ machine, computer }, [...checkoutsOf(computer, project), ...trusted]);
  },
);

/** Read rules for `paths`. Skips a path that is missing, lies inside another, or contains the home folder. */
function readRules({ computer, machine }: Pick<Setup, 'computer' | 'machine'>, paths: readonly string[]): PathRule[] {
  const { platform, home, codexHome } = machine;
  const { resolve } = pathsOn(platform);
  const holdingHome = new Set([home, codexHome].flatMap((own) => ancestorsOf(platform, resolve(own))));
  // A link is of no use unless what it leads to can be read as well.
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
function hiddenHomeRules(setup: Setup, access: SandboxPolicy): PathRule[] {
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
    { path: MINIMAL, inRoots: false, grant: 'read' },
    ...temp.map((path): PathRule => ({ path, inRoots: false, grant: 'write' })),
    ...readRules(setup, paths),
    ...laterFolderRules(setup),
    ...repositoryRules(setup.project, setup.user.doc.data[PROJECTS_KEY], machine, computer),
    { path: '.', inRoots: true, grant: canWrite ? 'write' : 'read' },
  ];
}

/** The key of the `filesystem` table in the selected profile, if `--hide home` made that profile. */
export function readableTable(data: TomlTable): string[] | undefined {
  const name = stringAt(data, [DEFAULT_PERMISSIONS]) ?? '';
  const profile = valueAt(data, [PERMISSIONS_KEY, name]);
  return hidesHome(profile) && isMadeProfile(name, profile) ? [PERMISSIONS_KEY, name, 'filesystem'] : undefined;
}

/** Adds or removes a project's read rules in each config file that hides the home folder. */
export function readableChanges(setup: Setup, project: Project, isReadable: boolean): KeyChange[] {
  return [setup.user, ...setup.overlays.values()].flatMap(({ path: file, doc: { data } }) => {
    const table = readableTable(data);
    if (!table) return [];
    const edits = readRules(setup, checkoutsOf(setup.computer, project))
      .filter(({ path }) => valueAt(data, [...table, path]) === (isReadable ? undefined : 'read'))
      .map(({ path }) => setOrRemove([...table, path], isReadable ? 'read' : undefined));
    const marks = isReadable && file === setup.user.path ? rootMarkerEdits(setup, data, project) : [];
    return inFile(file, [...edits, ...marks]);
  });
}

const MARKERS = [PROJECT_ROOT_MARKERS];
const CLONE_MARKER = '.git/HEAD';
const isWorktreeMarker = (marker: string): boolean => /^\.\.\/[^/]+\/\.git$/.test(marker);

/**
 * Edits `project_root_markers`. With reads limited, Codex mistakes an empty `.git` that its sandbox creates for the
 * project's root, and misses AGENTS.md. The new markers match only a real clone or worktree.
 */
function rootMarkerEdits(setup: Setup, data: TomlTable, project: Project | undefined): Edit[] {
  const old = valueAt(data, MARKERS) === undefined ? ['.git'] : stringsAt(data, MARKERS);
  if (!old.includes('.git') && !old.includes(CLONE_MARKER)) return [];
  if (!project) {
    const plain = old.filter((one) => !isWorktreeMarker(one)).map((one) => (one === CLONE_MARKER ? '.git' : one));
    return [setOrRemove(MARKERS, plain.length > 1 ? plain : undefined)];
  }
  const { basename, join } = pathsOn(setup.machine.platform);
  const worktrees = checkoutsOf(setup.computer, project)
    .filter((root) => setup.computer?.host.kindOf(join(root, '.git')) === 'file')
    .map((root) => `../${basename(root)}/.git`);
  const others = old.map((one) => (one === '.git' ? CLONE_MARKER : one));
  // Worktree markers come first: an older Codex stops searching when it tries `.git/HEAD` and `.git` is a file.
  return [setOrRemove(MARKERS, [...new Set([...old.filter(isWorktreeMarker), ...worktrees, ...others])])];
}

/** Whether a rule's path is outside the project, and inside a folder that the profile denies or makes writable. */
function isInOtherGrant(site: TickSite, { path, inRoots }: PathRule): boolean {
  const { machine } = site.setup;
  const absolute = (spelt: string): string => resolvePath(machine, machine.home, spelt);
  const folders = rulesIn(profileIn(site)).filter((rule) => !rule.inRoots && rule.grant !== 'read');
  return !inRoots && folders.some((rule) => isWithin(machine.platform, absolute(rule.path), absolute(path)));
}

function hide(site: TickSite): Change[] {
  const { setup, file, data, given, profile = [] } = site;
  const missing = rulesNotIn(rulesIn(profileIn(site)), hiddenHomeRules(setup, given.access));
  // Add no read rule inside a denied or writable folder: the more specific rule would override that folder's.
  const added = missing.filter((rule) => !isInOtherGrant(site, rule));
  const removals = removalsOf([[...profile, 'extends'], ...oldStateGuards(data)]);
  return [...ruleChanges(site, added), ...inFile(file, [...removals, ...rootMarkerEdits(setup, data, setup.project)])];
}

function uncover(site: TickSite): Change[] {
  const { setup, file, data, given, profile = [] } = site;
  // Once everything can be read, a rule to read matters only inside a folder that is denied or writable.
  const isSpareRead = (rule: PathRule): boolean => rule.grant === 'read' && !isInOtherGrant(site, rule);
  const isSpare = (rule: PathRule): boolean =>
    rule.inRoots ? rule.path === '.' : TEMP_PATHS.includes(rule.path) || isSpareRead(rule);
  return [
    ...inFile(file, [
      setOrRemove([...profile, 'extends'], writesProject(given.access) ? WORKSPACE : READ_ONLY),
      ...rootMarkerEdits(setup, data, undefined),
    ]),
    ...ruleChanges(site, [], rulesIn(profileIn(site)).filter(isSpare)),
  ];
}

export const HOME_TICK = switchTick({
  flag: 'hide',
  id: 'home',
  label: 'Hide my keys and logins',
  means: 'Commands read nothing in your home folder but toolchains and the projects that you trust.',
  cost: "A private registry's settings are hidden too. An approved command sees everything, as does Codex when started in your home folder.",
  needs: 'profile',
  isLocal: true,
  isOn: (site) => hidesHome(profileIn(site)),
  turn: (site, on) => (on ? hide(site) : uncover(site)),
  conflicts: (site) => {
    const { platform, codexVersion } = site.setup.machine;
    const parent = stringAt(profileIn(site), ['extends']) ?? WORKSPACE;
    return [
      [
        platform === 'darwin' && codexVersion?.() === undefined,
        'On macOS the home folder is hidden only once git and Node have run in the sandbox, and Codex was not found.',
        'Install Codex, or hide single folders, as with --deny ~/.ssh --deny ~/.aws.',
      ],
      [
        ![WORKSPACE, READ_ONLY].includes(parent),
        `The home folder cannot be hidden on top of "${parent}", which decides for itself what commands read.`,
        'Add --permissions workspace.',
      ],
    ];
  },
});
