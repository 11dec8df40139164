import { answerChanges } from '../model/answers.ts';
import { type Change, inFile } from '../model/config/change.ts';
import { profileAt } from '../model/config/files.ts';
import { givenBy, launchCommand } from '../model/config/resolve.ts';
import { assertParsed, fileAt, type Setup } from '../model/config/setup.ts';
import { UsageFailure } from '../model/failure.ts';
import { overlayPath } from '../model/paths.ts';
import { maskValue } from '../model/secrets/mask.ts';
import { loosenings } from '../model/subjects/access/compare.ts';
import { existingOverlay } from '../model/subjects/profiles/names.ts';
import { findTemplate, TEMPLATES } from '../model/subjects/profiles/templates.ts';
import { didYouMean, listOf, quotedChoices, withItems } from '../model/words.ts';
import { editsBetween } from '../toml/edits.ts';
import { formatValue } from '../toml/format.ts';
import { formatKey } from '../toml/keys.ts';
import type { KeyPath, TomlValue } from '../toml/values.ts';
import { mergeEdits } from './merge.ts';
import type { Plan } from './plan.ts';

/** Starts profile `name` from another profile, comments and all, or else from the template of that name. */
export function sourceChanges(setup: Setup, name: string, source: string): Change[] {
  const file = overlayPath(setup.machine, name);
  const overlay = source === name ? undefined : setup.overlays.get(source);
  const template = findTemplate(source);
  if (overlay && !setup.overlays.has(name)) return [{ op: 'write', file, text: assertParsed(overlay).text }];
  if (overlay) return inFile(file, mergeEdits(assertParsed(overlay).doc, fileAt(setup, file).doc.data));
  if (template) return answerChanges(setup, file, template.answers(setup, file));
  const sources = [...new Set([...TEMPLATES.map((known) => known.name), ...setup.overlays.keys()])].filter(
    (known) => known !== name,
  );
  throw new UsageFailure(
    `"${source}" is neither a template nor another profile.`,
    `${didYouMean(source, sources)}Use ${quotedChoices(sources)}.`,
  );
}

/** Makes plain `codex` do what `codex --profile NAME` does. */
export function promoteChanges(setup: Setup, name: string): Change[] {
  const { user } = setup;
  const edits = mergeEdits(assertParsed(existingOverlay(setup.overlays, name)).doc, assertParsed(user).doc.data);
  return inFile(user.path, edits);
}

function describeSetting(path: KeyPath, value: TomlValue): string {
  return typeof value === 'object'
    ? `its ${formatKey(path)}`
    : `${formatKey(path)} = ${formatValue(maskValue(path, value))}`;
}

/** Every overlay lies over the base file, so a promotion shows through wherever one is silent. */
export function promotionEffects({ before, after }: Plan, promoted: string): string[] {
  return [...after.overlays].flatMap(([profile, { path }]) => {
    if (profile === promoted) return [];
    const settings = editsBetween(givenBy(before, path).merged, givenBy(after, path).merged).flatMap((edit) =>
      edit.op === 'set' ? describeSetting(edit.path, edit.value) : [],
    );
    return `\`${launchCommand(profile)}\` ${settings.length > 0 ? `now also gets ${listOf(settings)}` : 'does not change'}.`;
  });
}

/** For a file whose new settings came from elsewhere, and so were not spelt out. */
export function looseningRisks({ before, after }: Plan, file: string): string[] {
  const looser = loosenings(givenBy(before, file), givenBy(after, file));
  return looser.length > 0 ? [withItems(`This loosens \`${launchCommand(profileAt(after, file))}\`:`, looser)] : [];
}
