import { formatKey } from '../../toml/keys.ts';
import { entriesAt, isTable, type TomlTable } from '../../toml/values.ts';
import { isProfileName } from '../profiles.ts';
import type { ConfigFile, Setup } from '../setup.ts';
import type { Finding } from './finding.ts';
import { at, commentingOut, moving, shown } from './parts.ts';
import type { Check } from './subject.ts';

export interface LegacyProfile {
  name: string;
  table: TomlTable;
  /** The overlay to move it to. It differs from `name` when that cannot be a file's name, or is taken. */
  target: string;
}

export function legacyProfiles({ user, overlays }: Setup): LegacyProfile[] {
  const tables = entriesAt(user.doc.data, ['profiles']);
  // Lower case, since macOS and Windows take two names that differ in case for one file.
  const taken = new Set([...overlays.keys()].map((name) => name.toLowerCase()));
  const isSpokenFor = (target: string, name: string): boolean =>
    taken.has(target.toLowerCase()) || (target !== name && tables.some(([other]) => other === target));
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

function selector(file: ConfigFile, isBase: boolean): Finding[] {
  const path = ['profile'];
  const { profile } = file.doc.data;
  const found = { impact: 'fatal', ...at(file, path) } as const;
  if (isTable(profile) && isBase) {
    const remedy = 'Each profile is a file, NAME.config.toml.';
    const fixes = [moving(file, path, ['profiles'])];
    return [{ id: 'bad-value', ...found, message: 'profile cannot be a table.', remedy, fixes }];
  }
  if (typeof profile !== 'string') return [];
  const message = `profile = ${shown([], profile)} is no longer supported.`;
  const remedy = "There is no default profile now. Put that profile's settings in this file.";
  return [{ id: 'default-profile', ...found, message, remedy, fixes: isBase ? [] : [commentingOut(file, path)] }];
}

/** The fixes for the base file carry text from one file to another, so they are in writers/repair. */
export const checkLegacyProfiles: Check = ({ setup }) => [
  ...legacyProfiles(setup).map((profile) => unmovedTable(setup, profile)),
  ...selector(setup.user, true),
  ...[...setup.overlays.values()].flatMap((file) => [...selector(file, false), ...nestedTables(file)]),
];
