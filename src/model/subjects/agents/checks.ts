import { formatKey } from '../../../toml/keys.ts';
import { entriesAt, isTable, type KeyPath, stringAt, type TomlTable } from '../../../toml/values.ts';
import type { Finding } from '../../checks/finding.ts';
import type { Check, CheckInput } from '../../checks/input.ts';
import { at, shown, topFile } from '../../checks/parts.ts';
import type { Resolution } from '../../config/resolve.ts';
import { fits, walkConfig } from '../../config/schema.ts';
import { type ConfigFile, configFile, placeOf, type Setup } from '../../config/setup.ts';
import type { Host } from '../../host.ts';
import { pathsOn, resolvePath, shortPath } from '../../paths.ts';
import { listOf } from '../../words.ts';
import { loadedFolders } from '../trust/compare.ts';

/** A file in `agents/` that no table names has to say all this itself. */
const NEEDED = ['name', 'description', 'developer_instructions'];
const MAX_DEPTH = 4;

const hasText = (table: TomlTable, key: string): boolean => Boolean(stringAt(table, [key])?.trim());

function ignoredRole(place: Pick<Finding, 'file' | 'line' | 'path'>, cause: string, remedy: string): Finding {
  return { id: 'ignored-role', impact: 'ignored', ...place, message: `Codex ignores this role: ${cause}.`, remedy };
}

/** A role's file is a config with three more keys. One fault in it, or one unknown key at its top, and it is ignored. */
function roleFileFaults(file: ConfigFile, needed = NEEDED): Finding[] {
  const { fault, doc } = file;
  if (fault)
    return [ignoredRole({ file: file.path, line: fault.line }, 'its file is not valid TOML', 'Correct that line.')];
  const { name: _, description: __, nickname_candidates: ___, ...settings } = doc.data;
  const faults: Finding[] = [];
  const add = (path: KeyPath, cause: string): number =>
    faults.push(
      ignoredRole(at(file, path), `${formatKey(path)} ${cause}`, 'A role takes the settings of config.toml.'),
    );
  walkConfig(settings, (path, value, shape) => {
    if (shape && !fits(shape, value)) add(path, `cannot be ${shown(path, value)}`);
    if (!shape && path.length === 1) add(path, 'is not a setting');
  });
  const lacked = needed.filter((key) => !hasText(doc.data, key));
  if (lacked.length === 0) return faults;
  return [
    ignoredRole(
      { file: file.path, path: lacked.slice(0, 1) },
      `it has no ${listOf(lacked, 'or')}`,
      `Add ${listOf(lacked)}.`,
    ),
    ...faults,
  ];
}

/** For a file that is checked by itself. The config beside its folder may name it, and then supplies the rest. */
export function roleAloneFaults({ machine }: Setup, file: ConfigFile, host: Host): Finding[] {
  const home = pathsOn(machine.platform).resolve(file.path, '../..');
  const base = pathsOn(machine.platform).join(home, 'config.toml');
  const isNamed = entriesAt(configFile(base, host.textOf(base)).doc.data, ['agents']).some(
    ([, role]) => resolvePath(machine, home, stringAt(role, ['config_file']) ?? '') === file.path,
  );
  return roleFileFaults(file, isNamed ? [] : NEEDED);
}

const readRole = ({ host }: CheckInput, path: string): ConfigFile => configFile(path, host.textOf(path));

const tablesOf = ({ merged }: Resolution): [string, TomlTable][] =>
  entriesAt(merged, ['agents']).flatMap(([name, role]): [string, TomlTable][] => (isTable(role) ? [[name, role]] : []));

function tableFaults(input: CheckInput, resolution: Resolution, name: string, role: TomlTable): Finding[] {
  const path = ['agents', name];
  const target = stringAt(role, ['config_file']);
  if (target !== undefined && input.host.kindOf(target) !== 'file') {
    const key = [...path, 'config_file'];
    const cause = `${shortPath(input.setup.machine, target)} does not exist`;
    const remedy = "Put the file there. A relative path starts at this file's folder.";
    return [{ ...ignoredRole(at(topFile(resolution, key), key), cause, remedy), restsOn: 'machine', cause: 'no file' }];
  }
  const file = target === undefined ? undefined : readRole(input, target);
  const faults = file ? roleFileFaults(file, []) : [];
  if (faults.length > 0 || hasText(role, 'description') || (file && hasText(file.doc.data, 'description')))
    return faults;
  return [
    {
      ...ignoredRole(at(topFile(resolution, path), path), 'it has no description', 'Add description.'),
      restsOn: 'other-layers',
    },
  ];
}

export const checkRoleTables: Check = (input) =>
  input.resolutions.flatMap((resolution) =>
    tablesOf(resolution).flatMap(([name, role]) => tableFaults(input, resolution, name, role)),
  );

function filesIn(input: CheckInput, folder: string, depth = 0): string[] {
  const { join } = pathsOn(input.setup.machine.platform);
  return input.host.namesIn(folder).flatMap((name) => {
    const path = join(folder, name);
    if (input.host.kindOf(path) === 'folder') return depth < MAX_DEPTH ? filesIn(input, path, depth + 1) : [];
    return name.endsWith('.toml') ? path : [];
  });
}

/** The roles that Codex finds by itself, in `agents/` of its home and of each trusted `.codex`. */
export const checkRoleFolders: Check = (input) => {
  const { setup, here, resolutions } = input;
  const { join } = pathsOn(setup.machine.platform);
  const named = new Set(resolutions.flatMap(tablesOf).map(([, role]) => role.config_file));
  const homes = [setup.machine.codexHome, ...loadedFolders(here).map(({ dir }) => join(dir, '.codex'))];
  return homes.flatMap((home) => {
    const names = new Set<string>();
    return filesIn(input, join(home, 'agents')).flatMap((path) => {
      if (named.has(path)) return [];
      const file = readRole(input, path);
      const faults = roleFileFaults(file);
      const name = stringAt(file.doc.data, ['name']) ?? '';
      if (faults.length > 0) return faults;
      const isTaken = names.has(name);
      names.add(name);
      return isTaken
        ? ignoredRole(placeOf(file, ['name']), `another file has the name ${shown([], name)} too`, 'Rename one.')
        : [];
    });
  });
};
