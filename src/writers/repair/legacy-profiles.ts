import { type Catalog, findModel } from '../../model/core/catalog.ts';
import type { Fix } from '../../model/core/checks/finding.ts';
import { shortValue } from '../../model/core/checks/fixes.ts';
import { SELECTORS } from '../../model/core/config/access.ts';
import { type Change, inFile, type KeyChange, previewChanges } from '../../model/core/config/change.ts';
import { profileAt } from '../../model/core/config/files.ts';
import { addsUp } from '../../model/core/config/layers.ts';
import { resolveBelow } from '../../model/core/config/resolve.ts';
import type { ConfigFile, Setup } from '../../model/core/config/setup.ts';
import { PERMISSIONS_KEY, SANDBOX_MODE } from '../../model/core/keys/access.ts';
import { APPROVAL_POLICY } from '../../model/core/keys/approval.ts';
import { factsAt } from '../../model/core/keys/facts.ts';
import { FEATURES_KEY } from '../../model/core/keys/features.ts';
import { MODEL_KEY, MODEL_REASONING_EFFORT } from '../../model/core/keys/models.ts';
import { LEGACY_PROFILE_KEY, LEGACY_PROFILES_KEY } from '../../model/core/keys/profiles.ts';
import { MODEL_PROVIDERS } from '../../model/core/keys/providers.ts';
import { overlayPath } from '../../model/core/machine.ts';
import { listOf, nearMiss, withItems } from '../../model/core/words.ts';
import { mergeEdits } from '../../model/engine/merge.ts';
import { legacyProfiles } from '../../model/subjects/profiles/index.ts';
import { applyToData, type Edit } from '../../toml/edits.ts';
import { formatKey } from '../../toml/keys.ts';
import { type Leaf, leavesOf, newTable, sameValue, stringAt, type TomlValue, valueAt } from '../../toml/values.ts';
import { extractTable } from '../../toml/write/extract.ts';
import { loosenedBy, NEVER_READ_IN_TABLES } from './guard.ts';

/**
 * Two fixes that move a `[profiles.NAME]` table to its own file. The first moves it whole. The second also comments out
 * the keys that Codex ignored in the table and would obey in a file.
 */
export function moveProfile(setup: Setup, name: unknown): Fix[] {
  const { user, machine } = setup;
  const profile = legacyProfiles(setup).find((known) => known.name === name);
  if (!profile) return [];
  const { target, table } = profile;
  const title = `[${formatKey([LEGACY_PROFILES_KEY, profile.name])}]`;
  const file = overlayPath(machine, target);
  const { extracted, rest } = extractTable(user.doc, [LEGACY_PROFILES_KEY, profile.name]);
  const reselection: Edit[] =
    user.doc.data[LEGACY_PROFILE_KEY] === name ? [{ op: 'set', path: [LEGACY_PROFILE_KEY], value: target }] : [];
  const changes: Change[] = [
    { op: 'write', file, text: extracted },
    { op: 'write', file: user.path, text: rest.text },
    ...inFile(user.path, reselection),
  ];
  const why = setup.overlays.has(profile.name) ? `${name}.config.toml exists, and stays` : 'its name cannot be kept';
  const renamed = target === name ? [] : [`${title} becomes \`codex --profile ${target}\`: ${why}.`];
  const idle = NEVER_READ_IN_TABLES.filter((key) => table[key] !== undefined);
  const silencing = idle.map((key): Change => ({ op: 'commentOut', file, path: [key] }));
  const silenced = `Codex never read ${listOf(idle)} in ${title}, so that is commented out in ${target}.config.toml.`;
  return [
    { changes, caveat: renamed[0] },
    { changes: [...changes, ...silencing], caveat: [...renamed, silenced].join(' ') },
  ];
}

/** A provider or permission set does nothing until selected, so it is harmless for other profiles to inherit one. */
const DEFINITIONS = [MODEL_PROVIDERS, PERMISSIONS_KEY];

/** A value written to a profile so that it behaves as before when another profile is copied into the base config. */
interface KeptValue {
  file: ConfigFile;
  folded: Leaf;
  path: string[];
  /** Undefined when the key was unset and Codex's default for it is not known. */
  value: TomlValue | undefined;
  wasUnset: boolean;
}

const isSelector = ([key]: string[]): boolean => SELECTORS.some((selector) => selector === key);

/** Returns Codex's default for a key. A profile cannot unset an inherited key, so it must set the default instead. */
function defaultAt(path: string[], model: string | undefined, catalog: Catalog): TomlValue | undefined {
  const [key, flag] = path;
  if (key === MODEL_KEY) return findModel(catalog.models, undefined)?.name;
  if (key === MODEL_REASONING_EFFORT) return findModel(catalog.models, model)?.defaultEffort ?? 'medium';
  if (key === FEATURES_KEY) return catalog.features.find(({ name }) => name === flag)?.enabled;
  return factsAt(path).unset;
}

function keptValuesOf(setup: Setup, file: ConfigFile, leaves: Leaf[], catalog: Catalog): KeptValue[] {
  const { data } = file.doc;
  const { merged, access } = resolveBelow(setup, file.path);
  const [selection] = access.selections;
  return leaves.flatMap((folded): KeptValue | [] => {
    const { path } = folded;
    if (isSelector(path)) {
      if (SELECTORS.some((key) => data[key] !== undefined)) return [];
      const { key = SANDBOX_MODE, value = 'read-only' } = selection ?? {};
      return { file, folded, path: [key], value, wasUnset: !selection };
    }
    const old = valueAt(merged, path);
    if (valueAt(data, path) !== undefined || (old === undefined && DEFINITIONS.includes(path[0] ?? ''))) return [];
    const value = old ?? defaultAt(path, stringAt(data, [MODEL_KEY]) ?? stringAt(merged, [MODEL_KEY]), catalog);
    return { file, folded, path, value, wasUnset: old === undefined };
  });
}

function baseEdits({ doc }: ConfigFile, source: ConfigFile, leaves: Leaf[]): Edit[] {
  const selectors = leaves.some(({ path }) => isSelector(path)) ? SELECTORS.map((key) => [key]) : [];
  const displaced = [[LEGACY_PROFILE_KEY], ...selectors, ...leaves.map(({ path }) => path)];
  const retiring = displaced.map((path): Edit => ({ op: 'commentOut', path }));
  const sets = leaves.map((leaf): Edit => ({ op: 'set', ...leaf }));
  const data = applyToData(newTable(), sets);
  return [...retiring, ...mergeEdits({ ...source.doc, data }, applyToData(doc.data, retiring))];
}

function caveatOf(setup: Setup, name: string, withheld: Leaf[], kept: KeptValue[]): string | undefined {
  const keys = (some: { path: string[] }[]): string => listOf([...new Set(some.map(({ path }) => formatKey(path)))]);
  const names = (some: KeptValue[]): string =>
    listOf([...new Set(some.map(({ file }) => profileAt(setup, file.path) ?? ''))]);
  const stated = kept.filter(({ wasUnset, value }) => wasUnset && value !== undefined);
  const leaked = kept.filter(({ value }) => value === undefined);
  const outcomes = [
    withheld.length > 0 &&
      `Plain \`codex\` goes without ${keys(withheld)} of ${name}; \`codex --profile ${name}\` has it all.`,
    stated.length > 0 &&
      `Codex's default for ${keys(stated)}, or a stricter value, is written out in ${names(stated)}.`,
    leaked.length > 0 && `The stricter ${keys(leaked)} of ${name} now holds for ${names(leaked)} too.`,
  ].filter((outcome) => outcome !== false);
  return outcomes.length > 0 ? withItems('A profile cannot unset what the base file sets:', outcomes) : undefined;
}

/** Lists the settings of profile `source` that differ from the base config. `approval_policy` counts as one value. */
function settingsToFold({ doc: { data: base } }: ConfigFile, source: ConfigFile): Leaf[] {
  const leaves = Object.entries(source.doc.data).flatMap(([key, value]) => {
    if (key === LEGACY_PROFILE_KEY || key === LEGACY_PROFILES_KEY) return [];
    return key === APPROVAL_POLICY ? { path: [key], value } : leavesOf(value, [key]);
  });
  // If the base config sets both `sandbox_mode` and `default_permissions`, Codex obeys only one of them. So copy
  // the profile's choice even if the base config has the same value.
  const hasBothSelectors = SELECTORS.every((key) => base[key]);
  return leaves.filter(
    ({ path, value }) => !sameValue(valueAt(base, path), value) || (isSelector(path) && hasBothSelectors),
  );
}

function folding(setup: Setup, catalog: Catalog, name: string): Fix[] {
  const { user, overlays } = setup;
  const source = overlays.get(name);
  if (!source) return [];
  const leaves = settingsToFold(user, source);
  const kept = [...overlays.values()].flatMap((file) =>
    file === source ? [] : keptValuesOf(setup, file, leaves, catalog),
  );
  const foldingAllBut = (withheld: Leaf[]): Fix & { changes: KeyChange[] } => {
    const needed = kept.filter(({ folded }) => !withheld.includes(folded));
    const keeping = needed.flatMap(({ file, path, value }) =>
      value === undefined ? [] : inFile(file.path, [{ op: 'set', path, value }]),
    );
    const folded = leaves.filter((leaf) => !withheld.includes(leaf));
    const changes = [...keeping, ...inFile(user.path, baseEdits(user, source, folded))];
    return { changes, caveat: caveatOf(setup, name, withheld, needed) };
  };
  // Never copy hooks to the base config. They would run in every profile, and twice in the profile they came from.
  const hooks = leaves.filter(({ path }) => addsUp(path));
  const unkeepable = leaves.filter((leaf) => kept.some(({ folded, value }) => folded === leaf && value === undefined));
  const approval = leaves.filter(({ path }) => path[0] === APPROVAL_POLICY);
  // Try four choices of which settings to leave out of the base config. Use the first that loosens no safeguard.
  const ways = [unkeepable, [...unkeepable, ...approval], [], approval].map((withheld) =>
    foldingAllBut([...hooks, ...withheld]),
  );
  const safe = ways.find(({ changes }) => loosenedBy(changes, setup, previewChanges(setup, changes)).length === 0);
  return safe ? [safe] : ways.slice(0, 1);
}

/** Returns fixes that replace `profile = "NAME"` by copying that profile's settings into the base config. */
export function foldProfile(setup: Setup, catalog: Catalog): Fix[] {
  const name = stringAt(setup.user.doc.data, [LEGACY_PROFILE_KEY]) ?? '';
  if (setup.overlays.has(name)) return folding(setup, catalog, name);
  // If the name is misspelt, try the closest profile first. Dropping the key could lose stricter settings.
  const near = nearMiss(name, setup.overlays.keys());
  const missing = `No profile is named ${shortValue([], name)}`;
  const guesses = (near === undefined ? [] : folding(setup, catalog, near)).map(({ changes, caveat }) => ({
    changes,
    caveat: [`${missing}, so plain \`codex\` gets the settings of ${near}.`, caveat ?? []].flat().join('\n'),
  }));
  const changes = inFile(setup.user.path, [{ op: 'commentOut', path: [LEGACY_PROFILE_KEY] }]);
  return [...guesses, { changes, caveat: `${missing}, so plain \`codex\` has only the base file's settings.` }];
}
