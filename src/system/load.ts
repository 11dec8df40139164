import { dirname, join, relative } from 'node:path';
import { sumOfRequirements } from '../model/core/config/delivered.ts';
import {
  type ConfigFile,
  hooksFile,
  missingFile,
  type Project,
  type ProjectFolder,
  type Setup,
  withSource,
} from '../model/core/config/setup.ts';
import { PROJECT_ROOT_MARKERS } from '../model/core/keys/trust.ts';
import {
  adminPaths,
  ancestorsOf,
  type Machine,
  overlayName,
  overlayPath,
  projectFilePath,
  startUpPaths,
  userFilePath,
} from '../model/core/machine.ts';
import { ownRoleFiles } from '../model/subjects/agents/index.ts';
import { stringsAt } from '../toml/values.ts';
import { readCloudPolicy, readMdmPolicy } from './delivered.ts';
import { holdsCheckout, host } from './host.ts';
import { readConfig, readHooks, readRulesFolder, readSource } from './read.ts';

export function loadOverlays(machine: Machine): Map<string, ConfigFile> {
  const names = host.namesIn(machine.codexHome).flatMap((entry) => overlayName(machine.platform, entry) || []);
  return new Map(names.map((name) => [name, readConfig(overlayPath(machine, name))]));
}

/** Reads the project's `.codex` folder in `dir`. Undefined if it is missing, or is really Codex's home folder. */
function loadFolder(machine: Machine, dir: string): ProjectFolder | undefined {
  const dotCodex = join(dir, '.codex');
  if (host.kindOf(dotCodex) !== 'folder' || host.realPath(dotCodex) === host.realPath(machine.codexHome))
    return undefined;
  const { root = dir, main = dir } = host.checkoutOf(dir) ?? {};
  const agents = host.namesIn(join(dotCodex, 'agents')).map((name) => join(dotCodex, 'agents', name));
  const inMain = (name: string): string => join(main, relative(root, dotCodex), name);
  return {
    dir,
    mainHooks: root === main ? undefined : [readConfig(inMain('config.toml')), readHooks(inMain('hooks.json'))],
    config: readConfig(projectFilePath(machine.platform, dir)),
    hooks: readHooks(join(dotCodex, 'hooks.json')),
    rules: readRulesFolder(join(dotCodex, 'rules')),
    roles: agents.filter((path) => path.endsWith('.toml') || host.kindOf(path) === 'folder'),
  };
}

/** The file names that mark a project's root. A project's own config cannot set them. */
export function rootMarkers(setup: Omit<Setup, 'project'>, profile?: string): string[] {
  const { system, cloud = [], user, overlays, managed, mdm } = setup;
  const source = [system, ...cloud, user, overlays.get(profile ?? ''), managed, mdm].findLast(
    (file) => file?.doc.data[PROJECT_ROOT_MARKERS] !== undefined,
  );
  return source ? stringsAt(source.doc.data, [PROJECT_ROOT_MARKERS]) : ['.git'];
}

export function loadProject(setup: Omit<Setup, 'project'>, cwd: string, profile?: string): Project {
  const { machine } = setup;
  const markers = rootMarkers(setup, profile);
  const isRoot = (folder: string): boolean =>
    markers.some((marker) =>
      marker === '.git' ? holdsCheckout(folder) : host.kindOf(join(folder, marker)) !== 'missing',
    );
  const ancestors = ancestorsOf(machine.platform, cwd);
  const root = ancestors.find(isRoot) ?? cwd;
  const chain = ancestors.slice(0, ancestors.indexOf(root) + 1).reverse();
  const folders = chain.flatMap((dir) => loadFolder(machine, dir) ?? []);
  const { platform, namedCwd = cwd } = machine;
  const named = cwd === machine.cwd && namedCwd !== cwd ? ancestorsOf(platform, namedCwd) : undefined;
  const aliases = named && new Map(named.map((dir) => [host.realPath(dir) ?? dir, dir]));
  return { cwd, root, repository: host.checkoutOf(cwd)?.main, aliases, folders };
}

export function loadSetup(machine: Machine, profile?: string): Setup {
  const admin = adminPaths(machine, process.env.ProgramData);
  const rules = [dirname(admin.system), machine.codexHome].flatMap((folder) => readRulesFolder(join(folder, 'rules')));
  const [system, user] = [readConfig(admin.system), readConfig(userFilePath(machine))];
  const [cloud, mdm] = [readCloudPolicy(machine, [system, user]), readMdmPolicy(machine)];
  const files = {
    machine,
    computer: { host, env: process.env },
    system,
    user,
    userHooks: readHooks(join(machine.codexHome, 'hooks.json')),
    overlays: loadOverlays(machine),
    managed: admin.managed ? readConfig(admin.managed) : missingFile(''),
    cloud: cloud.configs,
    mdm: mdm.configs[0],
    requirements: sumOfRequirements(readConfig(admin.requirements), [...cloud.requirements, ...mdm.requirements]),
    texts: new Map([...rules, ...startUpPaths(machine).map(readSource)].map((file) => [file.path, file])),
  };
  return { ...files, project: loadProject(files, machine.cwd, profile) };
}

export function withFilesReread(setup: Setup, paths: readonly string[]): Setup {
  return [...new Set(paths)].map(readSource).reduce(withSource, setup);
}

export function emptySetup(machine: Machine): Setup {
  const none = missingFile('');
  return {
    machine,
    system: none,
    managed: none,
    requirements: none,
    user: missingFile(userFilePath(machine)),
    userHooks: hooksFile('', undefined),
    overlays: new Map(),
    texts: new Map(),
    project: { cwd: '', root: '', folders: [] },
    assumeTrust: true,
  };
}

/** Loads only the config at `path` and the profile files beside it. System and project files are ignored. */
export function loadBase(machine: Machine, path: string): Setup {
  const home = { ...machine, codexHome: dirname(path) };
  return { ...emptySetup(home), user: readConfig(path), overlays: loadOverlays(home) };
}

/** Adds these files, such as agent roles, to the setup as plain text, so that a plan can change them. */
export function withTextFiles(setup: Setup, paths: readonly string[]): Setup {
  return { ...setup, texts: new Map([...setup.texts, ...paths.map((path) => [path, readSource(path)] as const)]) };
}

export const withOwnRoles = (setup: Setup): Setup => withTextFiles(setup, ownRoleFiles(setup, host));
