import type { Edit } from '../../../toml/edits.ts';
import { formatKey } from '../../../toml/keys.ts';
import { isTable, type KeyPath, sameValue, type TomlValue, valueAt } from '../../../toml/values.ts';
import { inFile, type KeyChange } from '../config/change.ts';
import type { Resolution } from '../config/resolve.ts';
import { type ConfigFile, placeOf } from '../config/setup.ts';
import type { Place } from '../failure.ts';
import { factsAt } from '../keys/facts.ts';
import { maskString, maskValue } from '../secrets/mask.ts';
import type { Fix } from './finding.ts';

const MAX_SHOWN = 160;

export function atKey(file: ConfigFile, path: KeyPath): Place & { path: KeyPath } {
  return { ...placeOf(file, path), path };
}

/** The highest-priority file that sets `path`. A fault in the merged value is reported in that file. */
export function topFile({ layers, setup }: Resolution, path: KeyPath): ConfigFile {
  return layers.findLast(({ data, skipped }) => !skipped && valueAt(data, path) !== undefined)?.file ?? setup.user;
}

export function atTop(resolution: Resolution, path: KeyPath = []): Place & { path: KeyPath } {
  return atKey(topFile(resolution, path), path);
}

/** A value as it is quoted in a message: shortened, and with its secrets masked. */
export function shortValue(path: KeyPath, value: TomlValue): string {
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : isTable(value) ? 'a table' : 'a date';
  if (typeof value !== 'string') return String(maskValue(path, value));
  const masked = maskString(path, value);
  return `"${masked.length > MAX_SHOWN ? `${masked.slice(0, MAX_SHOWN)}…` : masked}"`;
}

/** A fix that edits single keys and never replaces a whole file, so it can be previewed or joined to another fix. */
type KeyFix = Omit<Fix, 'changes'> & { changes: KeyChange[] };

export function fixBy(file: ConfigFile, ...edits: Edit[]): KeyFix {
  return { changes: inFile(file.path, edits) };
}

export function setFix(file: ConfigFile, path: KeyPath, value: TomlValue): KeyFix {
  return fixBy(file, { op: 'set', path, value, inline: factsAt(path).inline });
}

export function commentOutFix(file: ConfigFile, path: KeyPath): KeyFix {
  return { ...fixBy(file, { op: 'commentOut', path }), discards: true };
}

/** Comments a setting out so that Codex starts. Checks list this fix last, in case no better fix can be applied. */
export function giveUpFix(file: ConfigFile, path: KeyPath): KeyFix {
  return { ...commentOutFix(file, path), caveat: `${formatKey(path)} is commented out, so that Codex starts.` };
}

/** Tells the user that the keys `from` and `to` have different values, and that Codex uses the value of `to`. */
export function describeConflict(file: ConfigFile, from: KeyPath, to: KeyPath): string {
  const value = valueAt(file.doc.data, to) ?? '';
  const effect = typeof value === 'string' && value.endsWith('danger-full-access') ? ', so full access stays' : '';
  return `${formatKey(from)} conflicts with ${formatKey(to)}, which is ${shortValue(to, value)} and wins${effect}.`;
}

/** Moves the value at `from` to `to`. If `to` already has a different value, `from` is commented out instead. */
export function moveFix(file: ConfigFile, from: KeyPath, to: KeyPath): KeyFix {
  const clashes = (steps: string[]): string[][] => {
    const [value, there] = [from, to].map((path) => valueAt(file.doc.data, [...path, ...steps]));
    if (isTable(value) && isTable(there)) return Object.keys(value).flatMap((key) => clashes([...steps, key]));
    return there === undefined || sameValue(value, there) ? [] : [steps];
  };
  const lost = clashes([]);
  const losers = lost.map((steps): Edit => ({ op: 'commentOut', path: [...from, ...steps] }));
  const caveat = lost.map((steps) => describeConflict(file, [...from, ...steps], [...to, ...steps])).join('\n');
  const rest: Edit[] = lost[0]?.length === 0 ? [] : [{ op: 'move', from, to }];
  return { ...fixBy(file, ...losers, ...rest), ...(lost.length > 0 && { discards: true, caveat }) };
}

/** Sets a value, and keeps the key's old value as a comment. */
export function displaceEdits(file: ConfigFile, path: KeyPath, value: TomlValue): Edit[] {
  if (sameValue(valueAt(file.doc.data, path), value)) return [];
  return [
    { op: 'commentOut', path },
    { op: 'set', path, value },
  ];
}
