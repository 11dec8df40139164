import { resolveUpTo } from '../model/core/config/resolve.ts';
import type { Setup } from '../model/core/config/setup.ts';
import { launchCommand } from '../model/core/machine.ts';
import { maskMentions, maskValue } from '../model/core/secrets/mask.ts';
import { listOf } from '../model/core/words.ts';
import { editsBetween } from '../toml/edits.ts';
import { formatKey } from '../toml/keys.ts';
import type { KeyPath, TomlValue } from '../toml/values.ts';
import { formatValue } from '../toml/write/format.ts';

function describeSetting(path: KeyPath, value: TomlValue): string {
  return typeof value === 'object'
    ? `its ${formatKey(path)}`
    : `${formatKey(path)} = ${formatValue(maskValue(path, value))}`;
}

/** Says which settings the other profiles inherit, now that the profile `promoted` is merged into the base config. */
export function promotionNotes(before: Setup, after: Setup, promoted: string): string[] {
  return [...after.overlays].flatMap(([profile, { path }]) => {
    if (profile === promoted) return [];
    const settings = editsBetween(resolveUpTo(before, path).merged, resolveUpTo(after, path).merged).flatMap((edit) =>
      edit.op === 'set' ? maskMentions(edit.path, describeSetting(edit.path, edit.value)) : [],
    );
    return `\`${launchCommand(profile)}\` ${settings.length > 0 ? `now also gets ${listOf(settings)}` : 'does not change'}.`;
  });
}
