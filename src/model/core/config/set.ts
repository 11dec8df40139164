import { TomlError } from '../../../toml/errors.ts';
import { formatKey } from '../../../toml/keys.ts';
import { parseKey, parseValue } from '../../../toml/parse.ts';
import { isTable, type Leaf, leavesOf, TomlDate, type TomlValue, valueAt } from '../../../toml/values.ts';
import { SNAPSHOT_CATALOG } from '../catalog.ts';
import { UsageFailure } from '../failure.ts';
import { factsAt } from '../keys/facts.ts';
import { isRemovedFlag } from '../keys/features.ts';
import { TRUST_LEVEL } from '../keys/trust.ts';
import { fits, shapeAt } from '../schema.ts';
import { inFile, type KeyChange } from './change.ts';
import { isProjectFile } from './files.ts';
import { fileAt, type Setup } from './setup.ts';

/** The error message and remedy for a key or feature flag that Codex has retired. Undefined for any other key. */
export function retirementOf(path: string[]): [message: string, remedy: string] | undefined {
  const { instead } = factsAt(path);
  if (instead) return [`Codex has retired ${formatKey(path)}.`, instead];
  if (!isRemovedFlag(SNAPSHOT_CATALOG, path)) return undefined;
  return [`Codex has removed the feature flag ${path[1]}, so it does nothing.`, 'Nothing was written.'];
}

function refuseUnusable({ path, value }: Leaf, inProject: boolean): void {
  const { checkTyped, retiredValues, barred } = factsAt(path);
  if (typeof value === 'string') checkTyped?.(value);
  const instead = retiredValues?.get(value);
  if (instead) throw new UsageFailure(`${formatKey(path)} cannot be "${value}": Codex has retired it.`, instead);
  const retirement = retirementOf(path);
  if (retirement) throw new UsageFailure(...retirement);
  const remedy = 'Leave out --project to set it in your own config.';
  if (inProject && barred)
    throw new UsageFailure(`Codex does not take ${formatKey(path)} from a project's file.`, remedy);
}

export function setChanges(setup: Setup, file: string, path: string[], value: TomlValue): KeyChange[] {
  const { data } = fileAt(setup, file).doc;
  const holder = path.map((_, index) => path.slice(0, index)).find((start) => !isTable(valueAt(data, start) ?? {}));
  if (holder) {
    const key = formatKey(holder);
    throw new UsageFailure(`${key} is not a table, so it cannot hold ${formatKey(path)}.`, `Set ${key} as a whole.`);
  }
  for (const leaf of leavesOf(value, path)) refuseUnusable(leaf, isProjectFile(setup, file));
  return inFile(file, [{ op: 'set', path, value, inline: factsAt(path).inline }]);
}

export function typedKey(text: string): string[] {
  try {
    return parseKey(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new UsageFailure(
      `"${text}" is not a key.`,
      `Join the parts with dots, and quote any part that holds other signs, as in 'projects."/home/me/app".${TRUST_LEVEL}'.`,
    );
  }
}

function asToml(text: string): TomlValue | TomlError {
  try {
    return parseValue(text);
  } catch (error) {
    if (error instanceof TomlError) return error;
    throw error;
  }
}

/** Converts command-line text to the type that the key takes. A value of the wrong type is reported later. */
export function typedValue(path: readonly string[], text: string): TomlValue {
  const shape = shapeAt(path) ?? { type: 'any' };
  const parsed = asToml(text);
  if (!(parsed instanceof TomlError || parsed instanceof TomlDate)) {
    // Parsing a quoted Windows path as TOML would turn its backslashes into control characters.
    if (typeof parsed === 'string') return /^"[a-z]:\\[^\\]/i.test(text) ? text.slice(1, -1) : parsed;
    if (fits(shape, parsed) || !fits(shape, text)) return parsed;
  }
  if (!(parsed instanceof TomlError) || !/^\s*[[{]/.test(text) || (shape.type !== 'any' && fits(shape, text)))
    return text;
  throw new UsageFailure(
    `The value for ${formatKey(path)} is not valid TOML: ${parsed.message}.`,
    `Write it as in '["a", "b"]' or '{ key = "value" }', inside single quotes for the shell.`,
  );
}
