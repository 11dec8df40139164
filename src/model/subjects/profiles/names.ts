import { valueAt } from '../../../toml/values.ts';
import type { Change, FileForm } from '../../core/config/change.ts';
import { assertParsed, type ConfigFile, placeOf, type Setup } from '../../core/config/setup.ts';
import { Failure, UsageFailure } from '../../core/failure.ts';
import { LEGACY_PROFILES_KEY } from '../../core/keys/profiles.ts';
import { type Machine, overlayPath } from '../../core/machine.ts';
import { didYouMean, listOf } from '../../core/words.ts';
import { renamingWithTrust } from '../hooks/index.ts';

const MAX_NAME_LENGTH = 100;

export function isProfileName(name: string): boolean {
  return /^[\w-]+$/.test(name);
}

/** Windows treats a file named `con`, `nul` and the like as a device, whatever its extension. */
export function isDeviceName({ platform }: Machine, name: string): boolean {
  return platform === 'win32' && /^(con|prn|aux|nul|com\d|lpt\d)$/i.test(name);
}

/** Checks the name of a new profile. A leading dash is refused, since `codex --profile -x` would read it as a flag. */
export function checkProfileName(name: string, setup: Setup): string {
  const refusal = (remedy: string): Failure => new UsageFailure(`"${name}" cannot be the name of a profile.`, remedy);
  if (!isProfileName(name) || name.startsWith('-') || name.length > MAX_NAME_LENGTH) {
    throw refusal(`Use up to ${MAX_NAME_LENGTH} ASCII letters, digits, "_" and "-", as in deep_review.`);
  }
  if (isDeviceName(setup.machine, name)) throw refusal('Windows keeps that name for a device. Choose another.');
  const ignoresCase = ['win32', 'darwin'].includes(setup.machine.platform) && !setup.overlays.has(name);
  const namesake = ignoresCase && [...setup.overlays.keys()].find((one) => one.toLowerCase() === name.toLowerCase());
  if (namesake) throw refusal(`File names ignore case here, and you have "${namesake}". Use that, or another name.`);
  return name;
}

/** Whether config.toml has `[profiles.NAME]`. Codex then refuses `--profile NAME`, even if its file exists. */
export function hasLegacyTable(setup: Setup, name: string): boolean {
  return valueAt(setup.user.doc.data, [LEGACY_PROFILES_KEY, name]) !== undefined;
}

export function checkNoLegacyTable(setup: Setup, name: string): void {
  if (!hasLegacyTable(setup, name)) return;
  throw new Failure(
    `Codex will not select the profile "${name}" while this [profiles] table has its name.`,
    '`codex-setup doctor --fix` moves the table into a file of its own.',
    placeOf(setup.user, [LEGACY_PROFILES_KEY, name]),
  );
}

/** Checks that a typed name is valid for a profile and not taken, and returns it. */
export function freeProfileName(text: string, setup: Setup): string {
  const name = checkProfileName(text, setup);
  checkNoLegacyTable(setup, name);
  if (!setup.overlays.has(name)) return name;
  throw new UsageFailure(`You have a profile named "${name}" already.`, 'Choose another name.');
}

/** The profile's file. Throws if it is missing, whereas Codex would silently run with the base config. */
export function existingOverlay(overlays: Setup['overlays'], name: string): ConfigFile {
  const overlay = overlays.get(name);
  if (overlay) return overlay;
  const names = [...overlays.keys()];
  const known = names.length > 0 ? `Your profiles: ${listOf(names)}.` : '`codex-setup profile add` makes one.';
  throw new UsageFailure(`There is no profile named "${name}".`, didYouMean(name, names).trim() || known);
}

export function renameChanges(setup: Setup, name: string, newName: string, form: FileForm): Change[] {
  checkNoLegacyTable(setup, newName);
  const overlay = assertParsed(existingOverlay(setup.overlays, name));
  const file = overlayPath(setup.machine, newName);
  // Check the disk too: on a disk that ignores case, a name that differs only in case is the same file.
  if (setup.overlays.has(newName) || (setup.computer && setup.computer.host.kindOf(file) !== 'missing')) {
    const remedy = 'Choose another name, or remove that one first.';
    throw new Failure(`There is a profile named "${newName}" already.`, remedy, { file });
  }
  return [
    { op: 'write', file, text: overlay.text, form },
    ...renamingWithTrust(setup, overlay, file),
    { op: 'write', file: overlay.path, text: undefined },
  ];
}
