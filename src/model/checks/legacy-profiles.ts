import { formatKey } from '../../toml/keys.ts';
import { entriesAt, isTable, type TomlTable } from '../../toml/values.ts';
import { isProfileName } from '../profiles.ts';
import { isProjectFile, type Setup } from '../setup.ts';
import type { Finding } from './finding.ts';
import { at, commentingOut, shown } from './parts.ts';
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

/** Both fixes cut text out of one file into others, so they are in writers/repair. */
export const checkLegacyProfiles: Check = ({ setup, views }) => {
  const tables = legacyProfiles(setup).map(({ name, target }): Finding => {
    const path = ['profiles', name];
    return {
      id: 'legacy-profile',
      impact: 'fatal',
      ...at(setup.user, path),
      message: `[${formatKey(path)}] is no longer read, so this profile cannot be selected.`,
      remedy: `Move its settings to ${target}.config.toml.`,
    };
  });
  const others = views.flatMap(({ file }): Finding[] => {
    const { profile, profiles } = file.doc.data;
    if (isProjectFile(setup, file.path)) return [];
    const isOverlay = file !== setup.user;
    const nested: Finding = {
      id: 'legacy-profile',
      impact: 'ignored',
      ...at(file, ['profiles']),
      message: "Codex does not read [profiles] tables inside a profile's file.",
      remedy: 'Put the settings at the top of a NAME.config.toml.',
    };
    const selector = (): Finding => ({
      id: 'default-profile',
      impact: 'fatal',
      ...at(file, ['profile']),
      message: `profile = ${shown([], profile ?? '')} is no longer supported.`,
      remedy: "There is no default profile now. Put that profile's settings in this file.",
      fixes: isOverlay ? [commentingOut(file, ['profile'])] : undefined,
    });
    return [...(typeof profile === 'string' ? [selector()] : []), ...(isOverlay && profiles ? [nested] : [])];
  });
  return [...tables, ...others];
};
