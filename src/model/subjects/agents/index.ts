import type { Edit } from '../../../toml/edits.ts';
import { formatKey } from '../../../toml/keys.ts';
import type { TomlDocument } from '../../../toml/parse.ts';
import { repairToml } from '../../../toml/repair/repair.ts';
import { entriesAt, isTable, stringAt, type TomlTable } from '../../../toml/values.ts';
import { editToml } from '../../../toml/write/editor.ts';
import {
  type Check,
  type CheckInput,
  type ConfigEntry,
  defineCheck,
  type Fault,
  whereMerged,
} from '../../core/checks/check.ts';
import type { Fix } from '../../core/checks/finding.ts';
import { atKey, atTop, shortValue } from '../../core/checks/fixes.ts';
import { meantValue } from '../../core/checks/meant-value.ts';
import { onceTrusted, SELECTORS } from '../../core/config/access.ts';
import { type Effect, topicOf } from '../../core/config/effect.ts';
import { findFileKind } from '../../core/config/files.ts';
import { loadedFolders, outsideProjects, type Resolution, resolve, resolveAll } from '../../core/config/resolve.ts';
import { type ConfigFile, configFile, missingFile, placeOf, type Setup, withFile } from '../../core/config/setup.ts';
import { realKey } from '../../core/keys/facts.ts';
import { AGENTS_KEY, CONFIG_FILE, DEVELOPER_INSTRUCTIONS, NICKNAME_CANDIDATES } from '../../core/keys/instructions.ts';
import { type Host, overlayPath, type Platform, pathsOn, resolvePath, shortPath } from '../../core/machine.ts';
import { nearestMode } from '../../core/sandbox/policy.ts';
import { fits, keysAt, walkConfig } from '../../core/schema.ts';
import type { Subject } from '../../core/subject.ts';
import { listOf, nearMissInLetters } from '../../core/words.ts';

/** The keys that a role file (a subagent's settings) must have, unless an `[agents.NAME]` table declares the role. */
const REQUIRED_ROLE_KEYS = ['name', 'description', DEVELOPER_INSTRUCTIONS];

const hasText = (table: TomlTable | undefined, key: string): boolean => Boolean(stringAt(table, [key])?.trim());

/** The config settings in a role's file, without the three keys that only describe the role. */
const settingsOf = ({ name, description, [NICKNAME_CANDIDATES]: nicknames, ...settings }: TomlTable) => settings;

const nameOf = ({ machine }: Setup, { path, doc }: ConfigFile): string =>
  stringAt(doc.data, ['name']) ?? pathsOn(machine.platform).basename(path, '.toml');

/** The settings that make Codex ignore a role: any bad value, and any unknown top-level key. */
function badSettings(role: TomlTable): Omit<ConfigEntry, 'file'>[] {
  const found: Omit<ConfigEntry, 'file'>[] = [];
  walkConfig(settingsOf(role), (path, value, shape) => {
    if (shape ? !fits(shape, value) : path.length === 1) found.push({ path, value, shape });
  });
  return found;
}

/** Guesses whether a TOML file defines a role. Its keys count as well as its path, since a role can be anywhere. */
export function looksLikeRole(platform: Platform, { path, doc: { data } }: ConfigFile): boolean {
  const { basename, dirname } = pathsOn(platform);
  if (/(^|\.)config\.toml$/.test(basename(path))) return false;
  const isInFolder = basename(dirname(path)) === 'agents' || /[\\/]\.codex[\\/]agents[\\/]/.test(path);
  return isInFolder || Boolean(data[DEVELOPER_INSTRUCTIONS] && (data.name ?? data.description));
}

/** The names that other coding agents use for the key `developer_instructions`. */
const PROMPT_KEYS = ['prompt', 'system_prompt', 'instructions'];

/** The edit that renames a role's first misnamed key, such as `prompt`. It never overwrites an existing key. */
function renaming(role: TomlTable, needed: readonly string[]): Edit | undefined {
  const known = [...REQUIRED_ROLE_KEYS, NICKNAME_CANDIDATES, ...keysAt([])];
  const meantBy = (key: string): string | undefined => {
    const isUnknown = !known.includes(key);
    if (PROMPT_KEYS.includes(key) && (isUnknown || needed.length > 0)) return DEVELOPER_INSTRUCTIONS;
    return isUnknown ? (nearMissInLetters(key, known) ?? realKey([key])?.join('.')) : undefined;
  };
  for (const key of Object.keys(role)) {
    const meant = meantBy(key) ?? '';
    if (known.includes(meant) && role[meant] === undefined) return { op: 'move', from: [key], to: [meant] };
  }
  return undefined;
}

function readable({ text = '', fault, doc }: ConfigFile): TomlDocument | undefined {
  if (!fault) return doc;
  const repair = repairToml(text, { prefer: () => undefined });
  return repair.faults.length > 0 && repair.faults.every(({ repaired }) => repaired) ? repair.doc : undefined;
}

const SANDBOX_EFFECTS = ['no-sandbox', 'read', 'write', 'network'];

/**
 * Lists what a role permits beyond the user's own settings. Codex applies a role like a profile, so it is resolved as a
 * profile here. Sandbox effects are left out, since a role cannot change the sandbox.
 */
function allowedByRole({ setup, effectsOf }: CheckInput, doc: TomlDocument): Effect[] {
  const base = outsideProjects(setup);
  const overlay = { path: overlayPath(setup.machine, 'role'), text: '', doc: { ...doc, data: settingsOf(doc.data) } };
  return effectsOf([[resolve(base), resolve(withFile(base, overlay), 'role')]]).flatMap((effect) =>
    ['instructions', 'others'].includes(topicOf(effect)) || SANDBOX_EFFECTS.includes(effect.kind)
      ? []
      : { ...effect, profile: undefined },
  );
}

/**
 * A single fix that mends all the faults in a role's file, or no fix if a fault would remain. An unknown key such as
 * `tools` is never dropped, since it may be meant to restrict the role. `names` lists the name of every role.
 */
function repairRole(input: CheckInput, file: ConfigFile, needed: string[], names: string[]): Fix[] {
  const { setup } = input;
  let doc = setup.texts.get(file.path)?.text === undefined ? undefined : readable(file);
  if (!doc) return [];
  for (let edit = renaming(doc.data, needed); edit; edit = renaming(doc.data, needed)) doc = editToml(doc, [edit]);
  const edits = badSettings(doc.data).flatMap(({ path, value, shape }): Edit | [] => {
    // Tables and lists are not corrected, since rewriting one would lose its comments.
    const meant = shape && typeof value !== 'object' ? meantValue(path, value, shape) : undefined;
    return meant === undefined ? [] : { op: 'set', path, value: meant };
  });
  const name = nameOf(setup, file);
  const isUnique = names.filter((other) => other === name).length === 1;
  if (doc.data.name === undefined && isUnique) edits.push({ op: 'set', path: ['name'], value: name });
  doc = editToml(doc, edits);
  const { data, text } = doc;
  if (badSettings(data).length > 0 || !needed.every((key) => hasText(data, key))) return [];
  const caveat = `Codex now reads the role in ${shortPath(setup.machine, file.path)}.`;
  return [{ changes: [{ op: 'write', file: file.path, text }], costs: allowedByRole(input, doc), caveat }];
}

function ignoredRole(place: Pick<Fault, 'file' | 'line' | 'path'>, cause: string, remedy: string): Fault {
  return { ...place, message: `Codex ignores this role: ${cause}.`, remedy };
}

function faultsIn(file: ConfigFile, needed: string[]): Fault[] {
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

/** The faults of a role's file. A single fix repairs the whole file, so only the first fault carries that fix. */
function roleFileFaults(input: CheckInput, file: ConfigFile, needed: string[] = [], names: string[] = []): Fault[] {
  const [first, ...others] = faultsIn(file, needed);
  return first ? [{ ...first, fixes: repairRole(input, file, needed, names) }, ...others] : [];
}

/** Reads a role's file. The copy in `setup` is preferred to the disk, since it includes fixes not yet saved. */
function readRole({ setup, host }: CheckInput, path: string): ConfigFile {
  const source = setup.texts.get(path);
  return source?.fault ? missingFile(path, source.fault) : configFile(path, source?.text ?? host.textOf(path));
}

const MAX_DEPTH = 4;

function filesIn(input: Pick<CheckInput, 'setup' | 'host'>, folder: string, depth = 0): string[] {
  return input.host.namesIn(folder).flatMap((name) => {
    const path = pathsOn(input.setup.machine.platform).join(folder, name);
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

const roleTables = (config: TomlTable) => entriesAt(config, [AGENTS_KEY]).filter(([, role]) => isTable(role));

/** The role files that `[agents.NAME]` tables declare. */
const declaredRoles = ({ merged }: Pick<Resolution, 'merged'>): string[] =>
  roleTables(merged).flatMap(([, role]) => stringAt(role, [CONFIG_FILE]) ?? []);

/** The role files that a repair may edit. Paths named in a project's config are skipped, as they could be any file. */
export function ownRoleFiles(setup: Setup, host: Host): string[] {
  const declared = resolveAll(outsideProjects(setup)).flatMap(declaredRoles);
  const found = foundRoles(resolve(setup), host).flat();
  return [...found, ...declared.filter((path) => findFileKind(setup, path) === 'named')];
}

const IGNORED_ROLE = defineCheck('ignored-role', 'ignored', {
  codexDoes: `Ignores a role whose file is missing or has a fault, that lacks \`name\`, \`description\` or \`${DEVELOPER_INSTRUCTIONS}\`, or whose name is taken`,
  fixDoes: `Names it after its file, turns \`prompt\` into \`${DEVELOPER_INSTRUCTIONS}\`, and corrects syntax, misspelt keys and values`,
  find: whereMerged(`${AGENTS_KEY}.*`, ({ given, path, value: role }, input): Fault | Fault[] => {
    if (!isTable(role)) return [];
    const target = stringAt(role, [CONFIG_FILE]);
    if (target !== undefined && input.host.kindOf(target) !== 'file') {
      const cause = `${shortPath(input.setup.machine, target)} does not exist`;
      const remedy = "Put the file there. A relative path starts at this file's folder.";
      const fault = ignoredRole(atTop(given, [...path, CONFIG_FILE]), cause, remedy);
      return { ...fault, restsOn: 'machine', cause: 'no file' };
    }
    const file = target === undefined ? undefined : readRole(input, target);
    const faults = file ? roleFileFaults(input, file) : [];
    if (faults.length > 0 || hasText(role, 'description') || hasText(file?.doc.data, 'description')) return faults;
    return { ...ignoredRole(atTop(given, path), 'it has no description', 'Add description.'), restsOn: 'other-layers' };
  }),
});

/** The faults of the roles that Codex discovers by itself, and that no table declares. */
function folderFaults(input: CheckInput): Fault[] {
  const { setup, here, resolutions, host } = input;
  const declared = resolutions.flatMap(declaredRoles);
  const folders = foundRoles(here, host).map((paths) =>
    paths.filter((path) => !declared.includes(path)).map((path) => readRole(input, path)),
  );
  const tables = resolutions.flatMap(({ merged }) => roleTables(merged));
  const names = [...tables.map(([name]) => name), ...folders.flat().map((file) => nameOf(setup, file))];
  return folders.flatMap((files) => {
    const loaded = new Set<string>();
    return files.flatMap((file) => {
      const name = nameOf(setup, file);
      const faults = roleFileFaults(input, file, REQUIRED_ROLE_KEYS, names);
      const cause = `another file has the name ${shortValue([], name)} too`;
      if (faults.length === 0 && loaded.has(name)) return ignoredRole(placeOf(file, ['name']), cause, 'Rename one.');
      if (faults.length === 0) loaded.add(name);
      return faults;
    });
  });
}

/** Checks one role's file in isolation. If the nearby config.toml declares the role, the file has no required keys. */
function faultsAlone(input: CheckInput, path: string): Fault[] {
  const { setup, host } = input;
  const { dirname, join } = pathsOn(setup.machine.platform);
  const home = dirname(dirname(path));
  const base = join(home, 'config.toml');
  const merged = configFile(base, host.textOf(base)).doc.data;
  const file = readRole(input, path);
  if (declaredRoles({ merged }).some((target) => resolvePath(setup.machine, home, target) === path))
    return roleFileFaults(input, file);
  const siblings = filesIn(input, dirname(path), MAX_DEPTH).map((other) => nameOf(setup, readRole(input, other)));
  return roleFileFaults(input, file, REQUIRED_ROLE_KEYS, [...siblings, ...roleTables(merged).map(([name]) => name)]);
}

export const checkRoleAlone = (path: string): Check => ({ ...IGNORED_ROLE, find: (input) => faultsAlone(input, path) });

const ROLE_ACCESS = defineCheck('role-access', 'unprotected', {
  stage: 'doctor',
  codexDoes: "Gives a role the access of the session that starts it, even if the role's file says read-only",
  find(input) {
    const { here, host } = input;
    if (nearestMode(onceTrusted(here).access) === 'read-only') return [];
    return [...declaredRoles(here), ...foundRoles(here, host).flat()].flatMap((path): Fault | [] => {
      const file = readRole(input, path);
      const key = SELECTORS.find((selector) => /^:?read-only$/.test(stringAt(file.doc.data, [selector]) ?? ''));
      const message = 'This role can write: Codex gives it the access of the session that starts it.';
      const remedy = 'Remove the line. For work that must not write, start `codex --sandbox read-only`.';
      return key ? { ...atKey(file, [key]), message, remedy, cause: 'read-only' } : [];
    });
  },
});

export const AGENTS: Subject = {
  checks: [IGNORED_ROLE, { ...IGNORED_ROLE, stage: 'doctor', find: folderFaults }, ROLE_ACCESS],
};
