import { valueAt } from '../../../toml/values.ts';
import { type ConfigFile, placeOf, type Setup } from '../../config/setup.ts';
import { Failure, UsageFailure } from '../../failure.ts';
import { didYouMean, listOf } from '../../words.ts';

const MAX_NAME_LENGTH = 100;

export function isProfileName(name: string): boolean {
  return /^[\w-]+$/.test(name);
}

/** For a name that is about to be created. `codex --profile -x` would read a leading dash as a flag. */
export function checkProfileName(name: string): string {
  if (isProfileName(name) && !name.startsWith('-') && name.length <= MAX_NAME_LENGTH) return name;
  throw new UsageFailure(
    `"${name}" cannot be the name of a profile.`,
    `Use up to ${MAX_NAME_LENGTH} ASCII letters, digits, "_" and "-", as in deep_review.`,
  );
}

/** While a `[profiles.NAME]` table is left, Codex refuses `--profile NAME` even with the overlay in place. */
export function hasLegacyTable(setup: Setup, name: string): boolean {
  return valueAt(setup.user.doc.data, ['profiles', name]) !== undefined;
}

export function checkNoLegacyTable(setup: Setup, name: string): void {
  if (!hasLegacyTable(setup, name)) return;
  throw new Failure(
    `Codex will not select the profile "${name}" while this [profiles] table has its name.`,
    '`codex-setup doctor --fix` moves the table into a file of its own.',
    placeOf(setup.user, ['profiles', name]),
  );
}

/** Codex silently runs with the base config when a profile does not exist, so we never let that pass. */
export function existingOverlay(overlays: Setup['overlays'], name: string): ConfigFile {
  const overlay = overlays.get(name);
  if (overlay) return overlay;
  const names = [...overlays.keys()];
  const known = names.length > 0 ? `Your profiles: ${listOf(names)}. ` : '';
  throw new UsageFailure(
    `There is no profile named "${name}".`,
    `${didYouMean(name, names) || known}\`codex-setup profile add ${isProfileName(name) ? name : 'NAME'}\` makes one.`,
  );
}
