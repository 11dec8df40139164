import { formatKey } from '../../../toml/keys.ts';
import { entriesAt, isTable, stringAt, type TomlTable } from '../../../toml/values.ts';
import { type Check, type CheckInput, defineCheck, eachLaunch, type Fault } from '../../core/checks/check.ts';
import { atKey, atTop, shortValue } from '../../core/checks/fixes.ts';
import { onceTrusted, SELECTORS } from '../../core/config/access.ts';
import { findFileKind } from '../../core/config/files.ts';
import { loadedFolders, outsideProjects, type Resolution, resolve, resolveAll } from '../../core/config/resolve.ts';
import { type ConfigFile, configFile, missingFile, placeOf, type Setup } from '../../core/config/setup.ts';
import { AGENTS_KEY, CONFIG_FILE, DEVELOPER_INSTRUCTIONS } from '../../core/keys/instructions.ts';
import { type Host, pathsOn, resolvePath, shortPath } from '../../core/machine.ts';
import { nearestMode } from '../../core/sandbox/policy.ts';
import type { Subject } from '../../core/subject.ts';
import { listOf } from '../../core/words.ts';
import { badSettings, hasText, REQUIRED_ROLE_KEYS, repairRole } from './role-file.ts';

export { looksLikeRole } from './role-file.ts';

const MAX_DEPTH = 4;

function ignoredRole(place: Pick<Fault, 'file' | 'line' | 'path'>, cause: string, remedy: string): Fault {
  return { ...place, message: `Codex ignores this role: ${cause}.`, remedy };
}

function faultsIn(file: ConfigFile, needed: readonly string[]): Fault[] {
  const { path, text, fault, doc } = file;
  const place = { file: path, line: fault?.line, path: [] };
  if (fault && text === undefined) return [ignoredRole(place, 'its file cannot be read', fault.remedy)];
  if (fault) return [ignoredRole(place, 'its file is not valid TOML', 'Correct that line.')];
  const faults = badSettings(doc.data).map(({ path: key, value, shape }) => {
    const cause = `${formatKey(key)} ${shape ? `cannot be ${shortValue(key, value)}` : 'is not a setting'}`;
    return ignoredRole(atKey(file, key), cause, 'A role takes the settings of config.toml.');
  });
  const lacked = needed.filter((key) => !hasText(doc.data, key));
  if (lacked.length === 0) return faults;
  const cause = `it has no ${listOf(lacked, 'or')}`;
  return [ignoredRole({ file: path, path: lacked.slice(0, 1) }, cause, `Add ${listOf(lacked)}.`), ...faults];
}

/** The faults of a role's file. One fix mends them all, so it is attached only to the first. */
function roleFileFaults(input: CheckInput, file: ConfigFile, needed: readonly string[], freeName?: string): Fault[] {
  const [first, ...others] = faultsIn(file, needed);
  return first ? [{ ...first, fixes: repairRole(input, file, needed, freeName) }, ...others] : [];
}

/** Reads a role's file. Prefers the text in `setup` to the disk, since it includes a repair's unsaved fixes. */
function readRole({ setup, host }: CheckInput, path: string): ConfigFile {
  const source = setup.texts.get(path);
  return source?.fault ? missingFile(path, source.fault) : configFile(path, source?.text ?? host.textOf(path));
}

const nameOf = ({ machine }: Setup, { path, doc }: ConfigFile): string =>
  stringAt(doc.data, ['name']) ?? pathsOn(machine.platform).basename(path, '.toml');

/** The name to give a role that has none. Undefined if another file or one of the `[agents]` tables has that name. */
function freeNameOf(setup: Setup, file: ConfigFile, siblings: ConfigFile[], tables: string[]): string | undefined {
  const name = nameOf(setup, file);
  const isTaken = siblings.some((other) => other.path !== file.path && nameOf(setup, other) === name);
  return isTaken || tables.includes(name) ? undefined : name;
}

/** Checks one role's file by itself. A role that the nearby config.toml declares needs no `name` or other keys. */
function faultsAlone(input: CheckInput, path: string): Fault[] {
  const { setup, host } = input;
  const paths = pathsOn(setup.machine.platform);
  const home = paths.resolve(path, '../..');
  const base = paths.join(home, 'config.toml');
  const tables = entriesAt(configFile(base, host.textOf(base)).doc.data, [AGENTS_KEY]);
  const file = readRole(input, path);
  if (tables.some(([, role]) => resolvePath(setup.machine, home, stringAt(role, [CONFIG_FILE]) ?? '') === path))
    return roleFileFaults(input, file, []);
  const siblings = filesIn(input, paths.dirname(path), MAX_DEPTH).map((other) => readRole(input, other));
  const names = tables.map(([name]) => name);
  return roleFileFaults(input, file, REQUIRED_ROLE_KEYS, freeNameOf(setup, file, siblings, names));
}

const tablesOf = ({ merged }: Resolution): [string, TomlTable][] =>
  entriesAt(merged, [AGENTS_KEY]).filter((entry): entry is [string, TomlTable] => isTable(entry[1]));

function tableFaults(input: CheckInput, resolution: Resolution, name: string, role: TomlTable): Fault[] {
  const path = [AGENTS_KEY, name];
  const target = stringAt(role, [CONFIG_FILE]);
  if (target !== undefined && input.host.kindOf(target) !== 'file') {
    const key = [...path, CONFIG_FILE];
    const cause = `${shortPath(input.setup.machine, target)} does not exist`;
    const remedy = "Put the file there. A relative path starts at this file's folder.";
    return [{ ...ignoredRole(atTop(resolution, key), cause, remedy), restsOn: 'machine', cause: 'no file' }];
  }
  const file = target === undefined ? undefined : readRole(input, target);
  const faults = file ? roleFileFaults(input, file, []) : [];
  if (faults.length > 0 || hasText(role, 'description') || (file && hasText(file.doc.data, 'description')))
    return faults;
  const fault = ignoredRole(atTop(resolution, path), 'it has no description', 'Add description.');
  return [{ ...fault, restsOn: 'other-layers' }];
}

const IGNORED_ROLE = defineCheck('ignored-role', 'ignored', {
  codexDoes: `Ignores a role whose file is missing or has a fault, that lacks \`name\`, \`description\` or \`${DEVELOPER_INSTRUCTIONS}\`, or whose name is taken`,
  fixDoes: `Names it after its file, turns \`prompt\` into \`${DEVELOPER_INSTRUCTIONS}\`, and corrects syntax, misspelt keys and values`,
  find: eachLaunch((resolution, input) =>
    tablesOf(resolution).flatMap(([name, role]) => tableFaults(input, resolution, name, role)),
  ),
});

function filesIn(input: Pick<CheckInput, 'setup' | 'host'>, folder: string, depth = 0): string[] {
  const { join } = pathsOn(input.setup.machine.platform);
  return input.host.namesIn(folder).flatMap((name) => {
    const path = join(folder, name);
    if (input.host.kindOf(path) === 'folder') return depth < MAX_DEPTH ? filesIn(input, path, depth + 1) : [];
    return name.endsWith('.toml') ? path : [];
  });
}

/** The role files that Codex discovers, one list per `agents` folder: the user's, and each trusted project's. */
function foundRoles(here: Resolution, host: Host): string[][] {
  const { setup } = here;
  const { join } = pathsOn(setup.machine.platform);
  const homes = [setup.machine.codexHome, ...loadedFolders(here).map(({ dir }) => join(dir, '.codex'))];
  return homes.map((home) => filesIn({ setup, host }, join(home, 'agents')));
}

/** The role files that a repair may edit. Skips paths named by a project's config, which could be any file. */
export function ownRoleFiles(setup: Setup, host: Host): string[] {
  const named = resolveAll(outsideProjects(setup))
    .flatMap(tablesOf)
    .flatMap(([, role]) => stringAt(role, [CONFIG_FILE]) ?? [])
    .filter((path) => findFileKind(setup, path) === 'named');
  return [...foundRoles(resolve(setup), host).flat(), ...named];
}

function folderFaults(input: CheckInput): Fault[] {
  const { setup, here, resolutions, host } = input;
  const tables = resolutions.flatMap(tablesOf);
  const tableNames = tables.map(([name]) => name);
  const named = new Set(tables.map(([, role]) => role[CONFIG_FILE]));
  const folders = foundRoles(here, host).map((paths) =>
    paths.filter((path) => !named.has(path)).map((path) => readRole(input, path)),
  );
  return folders.flatMap((files) => {
    const names = new Set<string>();
    return files.flatMap((file) => {
      const name = nameOf(setup, file);
      const freeName = file.doc.data.name ? undefined : freeNameOf(setup, file, folders.flat(), tableNames);
      const faults = roleFileFaults(input, file, REQUIRED_ROLE_KEYS, freeName);
      if (faults.length > 0) return faults;
      const isRepeat = names.has(name);
      const cause = `another file has the name ${shortValue([], name)} too`;
      names.add(name);
      return isRepeat ? ignoredRole(placeOf(file, ['name']), cause, 'Rename one.') : [];
    });
  });
}

const ROLE_ACCESS = defineCheck('role-access', 'unprotected', {
  stage: 'doctor',
  codexDoes: "Gives a role the access of the session that starts it, even if the role's file says read-only",
  find(input) {
    const { here, host } = input;
    if (nearestMode(onceTrusted(here).access) === 'read-only') return [];
    const named = tablesOf(here).flatMap(([, role]) => stringAt(role, [CONFIG_FILE]) ?? []);
    return [...named, ...foundRoles(here, host).flat()].flatMap((path): Fault | [] => {
      const file = readRole(input, path);
      const key = SELECTORS.find((selector) => /^:?read-only$/.test(stringAt(file.doc.data, [selector]) ?? ''));
      const message = 'This role can write: Codex gives it the access of the session that starts it.';
      const remedy = 'Remove the line. For work that must not write, start `codex --sandbox read-only`.';
      return key ? { ...atKey(file, [key]), message, remedy, cause: 'read-only' } : [];
    });
  },
});

export const checkRoleAlone = (path: string): Check => ({ ...IGNORED_ROLE, find: (input) => faultsAlone(input, path) });

export const AGENTS: Subject = {
  checks: [IGNORED_ROLE, { ...IGNORED_ROLE, stage: 'doctor', find: folderFaults }, ROLE_ACCESS],
};
