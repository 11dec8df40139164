import type { Edit } from '../../../../toml/edits.ts';
import { formatKey } from '../../../../toml/keys.ts';
import { entriesAt, isTable, type TomlTable, valueAt } from '../../../../toml/values.ts';
import type { Finding } from '../../../checks/finding.ts';
import type { Check } from '../../../checks/input.ts';
import { at, commentingOut, fixBy, givingUp, moving, shown } from '../../../checks/parts.ts';
import type { ConfigFile, Setup } from '../../../config/setup.ts';
import { didYouMean } from '../../../words.ts';
import { isDeviceName, isProfileName } from '../names.ts';

const OWN_FILES = 'Each profile is a file, NAME.config.toml.';

export interface LegacyProfile {
  name: string;
  table: TomlTable;
  /** The overlay to move it to. It differs from `name` when that cannot be a file's name, or is taken. */
  target: string;
}

export function legacyProfiles({ machine, user, overlays }: Setup): LegacyProfile[] {
  const tables = entriesAt(user.doc.data, ['profiles']);
  // Lower case, since macOS and Windows take two names that differ in case for one file.
  const taken = new Set([...overlays.keys()].map((name) => name.toLowerCase()));
  const isSpokenFor = (target: string, name: string): boolean =>
    taken.has(target.toLowerCase()) ||
    isDeviceName(machine, target) ||
    (target !== name && tables.some(([other]) => other === target));
  return tables.flatMap(([name, table]) => {
    if (!isTable(table)) return [];
    const stem = (isProfileName(name) ? name : name.replace(/[^\w-]+/g, '-')).replace(/^-+/, '').slice(0, 90);
    let target = stem || 'profile';
    for (let count = 2; isSpokenFor(target, name); count++) target = `${stem || 'profile'}-${count}`;
    taken.add(target.toLowerCase());
    return { name, table, target };
  });
}

function unmovedTable({ user }: Setup, { name, target }: LegacyProfile): Finding {
  const path = ['profiles', name];
  return {
    id: 'legacy-profile',
    impact: 'fatal',
    ...at(user, path),
    message: `[${formatKey(path)}] is no longer read, so this profile cannot be selected.`,
    remedy: `Move its settings to ${target}.config.toml.`,
  };
}

function nestedTables(file: ConfigFile): Finding[] {
  if (file.doc.data.profiles === undefined) return [];
  const message = "Codex does not read [profiles] tables inside a profile's file.";
  const remedy = 'Put the settings at the top of a NAME.config.toml.';
  return [{ id: 'legacy-profile', impact: 'ignored', ...at(file, ['profiles']), message, remedy }];
}

/** `[[profiles]]` with a name in each item becomes the tables that it stands for, which then move like any other. */
function malformedTables(file: ConfigFile): Finding[] {
  const { profiles = {} } = file.doc.data;
  const paths = isTable(profiles)
    ? Object.keys(profiles).flatMap((name) => (isTable(profiles[name]) ? [] : [['profiles', name]]))
    : [['profiles']];
  const named = (Array.isArray(profiles) ? profiles.filter(isTable) : []).flatMap(({ name, ...value }): Edit | [] =>
    typeof name === 'string' ? { op: 'set', path: ['profiles', name], value } : [],
  );
  return paths.map((path) => ({
    id: 'bad-value',
    impact: 'fatal',
    ...at(file, path),
    message: `${formatKey(path)} cannot be ${shown(path, valueAt(file.doc.data, path) ?? '')}.`,
    remedy: OWN_FILES,
    fixes: [...(named.length > 0 ? [fixBy(file, { op: 'commentOut', path }, ...named)] : []), givingUp(file, path)],
  }));
}

function selector(setup: Setup, file: ConfigFile): Finding[] {
  const isBase = file === setup.user;
  const path = ['profile'];
  const { profile } = file.doc.data;
  const found = { impact: 'fatal', ...at(file, path) } as const;
  if (isTable(profile) && isBase) {
    const fixes = [moving(file, path, ['profiles'])];
    return [{ id: 'bad-value', ...found, message: 'profile cannot be a table.', remedy: OWN_FILES, fixes }];
  }
  if (typeof profile !== 'string') return [];
  const names = [...legacyProfiles(setup).map(({ name }) => name), ...setup.overlays.keys()];
  const isUndefined = isBase && !names.includes(profile);
  const message = `profile = ${shown([], profile)} is no longer supported${isUndefined ? ', and that profile is not defined' : ''}.`;
  const remedy = `${isUndefined ? didYouMean(profile, names) : ''}There is no default profile now. Put that profile's settings in this file.`;
  return [{ id: 'default-profile', ...found, message, remedy, fixes: isBase ? [] : [commentingOut(file, path)] }];
}

/** The fixes for the base file carry text from one file to another, so they are in writers/repair. */
export const checkLegacyProfiles: Check = ({ setup }) => [
  ...legacyProfiles(setup).map((profile) => unmovedTable(setup, profile)),
  ...[setup.user, ...setup.overlays.values()].flatMap((file) => [...selector(setup, file), ...malformedTables(file)]),
  ...[...setup.overlays.values()].flatMap(nestedTables),
];
