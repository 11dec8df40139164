import type { Edit } from '../../../toml/edits.ts';
import { formatKey } from '../../../toml/keys.ts';
import { entriesAt, isTable, type TomlTable, type TomlValue, valueAt } from '../../../toml/values.ts';
import { defineCheck, eachFile, extendCheck, type Remark, whereWritten } from '../../core/checks/check.ts';
import { BAD_VALUE } from '../../core/checks/common.ts';
import { commentOutFix, fixBy, giveUpFix, moveFix, shortValue } from '../../core/checks/fixes.ts';
import { isProjectFile, profileAt } from '../../core/config/files.ts';
import type { ConfigFile, Setup } from '../../core/config/setup.ts';
import { LEGACY_PROFILE_KEY, LEGACY_PROFILES_KEY } from '../../core/keys/profiles.ts';
import { freeName } from '../../core/names.ts';
import type { Subject } from '../../core/subject.ts';
import { didYouMean } from '../../core/words.ts';
import { isDeviceName, isProfileName } from './names.ts';

export {
  checkNoLegacyTable,
  checkProfileName,
  existingOverlay,
  freeProfileName,
  isProfileName,
  renameChanges,
} from './names.ts';
export { findTemplate, freeTemplates, TEMPLATES, type Template } from './templates.ts';

const OWN_FILES = 'Each profile is a file, NAME.config.toml.';

export interface LegacyProfile {
  name: string;
  table: TomlTable;
  /** The name of the profile's new file. It equals `name`, unless `name` is taken or is not a valid file name. */
  target: string;
}

export function legacyProfiles({ machine, user, overlays }: Setup): LegacyProfile[] {
  const tables = entriesAt(user.doc.data, [LEGACY_PROFILES_KEY]);
  // Names are compared in lower case, since macOS and Windows ignore the case of file names.
  const taken = new Set([...overlays.keys()].map((name) => name.toLowerCase()));
  const isSpokenFor = (target: string, name: string): boolean =>
    taken.has(target.toLowerCase()) ||
    isDeviceName(machine, target) ||
    (target !== name && tables.some(([other]) => other === target));
  return tables.flatMap(([name, table]) => {
    if (!isTable(table)) return [];
    const stem = name.replace(/[^\w-]+/g, '-').replace(/^-+/, '');
    const target = freeName(stem.slice(0, 90) || 'profile', (candidate) => isSpokenFor(candidate, name));
    taken.add(target.toLowerCase());
    return { name, table, target };
  });
}

/** Reports old `[profiles.NAME]` tables. The fix moves text between files, so it lives in writers/repair. */
const LEGACY_PROFILE = defineCheck('legacy-profile', ['fatal', 'ignored'], {
  stage: 'early',
  codexDoes: "Refuses `--profile NAME` while `[profiles.NAME]` exists. Ignores such a table in a profile's file",
  fixDoes: "Moves your config's table to `NAME.config.toml`, or to a free name",
  find: whereWritten(LEGACY_PROFILES_KEY, ({ file }, { setup }): Remark<'ignored'> | Remark[] => {
    if (file === setup.user)
      return legacyProfiles(setup).map(({ name, target }) => ({
        path: [LEGACY_PROFILES_KEY, name],
        message: `[${formatKey([LEGACY_PROFILES_KEY, name])}] is no longer read, so this profile cannot be selected.`,
        remedy: `Move its settings to ${target}.config.toml.`,
      }));
    if (isProjectFile(setup, file.path)) return [];
    const message = "Codex does not read [profiles] tables inside a profile's file.";
    return { impact: 'ignored', message, remedy: 'Put the settings at the top of a NAME.config.toml.' };
  }),
});

/** Reports a `profiles` value of the wrong shape. The fix turns `[[profiles]]` into `[profiles.NAME]` tables. */
function malformedTables(file: ConfigFile, profiles: TomlValue): Remark[] {
  const paths = isTable(profiles)
    ? Object.keys(profiles).flatMap((name) => (isTable(profiles[name]) ? [] : [[LEGACY_PROFILES_KEY, name]]))
    : [[LEGACY_PROFILES_KEY]];
  const named = (Array.isArray(profiles) ? profiles.filter(isTable) : []).flatMap(({ name, ...value }): Edit | [] =>
    typeof name === 'string' ? { op: 'set', path: [LEGACY_PROFILES_KEY, name], value } : [],
  );
  return paths.map((path) => ({
    path,
    message: `${formatKey(path)} cannot be ${shortValue(path, valueAt(file.doc.data, path) ?? '')}.`,
    remedy: OWN_FILES,
    fixes: [...(named.length > 0 ? [fixBy(file, { op: 'commentOut', path }, ...named)] : []), giveUpFix(file, path)],
  }));
}

const MALFORMED_PROFILES = extendCheck(BAD_VALUE, {
  stage: 'early',
  find: whereWritten([LEGACY_PROFILE_KEY, LEGACY_PROFILES_KEY], ({ file, path, value }, { setup }) => {
    if (path[0] === LEGACY_PROFILES_KEY) return isProjectFile(setup, file.path) ? [] : malformedTables(file, value);
    if (file !== setup.user || !isTable(value)) return;
    const fixes = [moveFix(file, path, [LEGACY_PROFILES_KEY])];
    return { message: 'profile cannot be a table.', remedy: OWN_FILES, fixes };
  }),
});

const DEFAULT_PROFILE = defineCheck('default-profile', 'fatal', {
  stage: 'early',
  codexDoes: 'Stops at `profile = "NAME"`',
  fixDoes: "[Copies that profile into your config](#old-configs). In a profile's file, comments the line out",
  find: whereWritten(LEGACY_PROFILE_KEY, ({ file, path, value: profile }, { setup }) => {
    if (typeof profile !== 'string' || isProjectFile(setup, file.path)) return;
    const isBase = file === setup.user;
    const names = [...legacyProfiles(setup).map(({ name }) => name), ...setup.overlays.keys()];
    const isUndefined = isBase && !names.includes(profile);
    const message = `profile = ${shortValue([], profile)} is no longer supported${isUndefined ? ', and that profile is not defined' : ''}.`;
    const remedy = `${isUndefined ? didYouMean(profile, names) : ''}There is no default profile now. Put that profile's settings in this file.`;
    return { message, remedy, fixes: isBase ? [] : [commentOutFix(file, path)] };
  }),
});

const PROFILE_NAME = defineCheck('profile-name', 'ignored', {
  stage: 'doctor',
  codexDoes: 'Cannot select a file whose name has a dot or a space',
  find: eachFile(({ file }, { setup }) => {
    const name = profileAt(setup, file.path);
    if (name === undefined || isProfileName(name)) return;
    const message = `Codex refuses "${name}" as the name of a profile, so it never reads this file.`;
    return { message, remedy: 'Rename it, using ASCII letters, digits, "_" and "-".' };
  }),
});

export const PROFILES: Subject = { checks: [MALFORMED_PROFILES, LEGACY_PROFILE, DEFAULT_PROFILE, PROFILE_NAME] };
