import { applyToData, type Edit } from '../../../toml/edits.ts';
import { formatKey } from '../../../toml/keys.ts';
import { isTable, type KeyPath, type TomlTable, type TomlValue, valueAt } from '../../../toml/values.ts';
import { setOrRemove } from '../config/change.ts';
import { factsAt } from '../keys/facts.ts';
import { allowedWords, alternativesOf, fits, missingKeys, type Shape } from '../schema.ts';
import { listOf } from '../words.ts';
import { type ConfigEntry, eachValue, extendCheck, type Remark } from './check.ts';
import { BAD_VALUE, MISSING_KEY } from './common.ts';
import type { Fix } from './finding.ts';
import { displaceEdits, fixBy, giveUpFix, setFix, shortValue } from './fixes.ts';
import { aliasedValue, meantValue } from './meant-value.ts';

const KINDS = {
  string: 'text',
  path: 'a path',
  boolean: 'true or false',
  integer: 'a whole number',
  number: 'a number',
  array: 'a list',
  table: 'a table',
  either: 'one of several kinds',
  any: 'any TOML value',
};

/** Syntax hints for messages about a value in a TOML file, such as "in quotes". Forms do not show them. */
const IN_TOML: Record<string, string> = { string: ' in quotes', path: ' in quotes', array: ' in [brackets]' };

/** Says what the key at `path` accepts, as in `"cached", "live" or a table`. Retired values are left out. */
export function describeShape(path: KeyPath, shape: Shape, inToml = false): string {
  const kinds = alternativesOf(shape).flatMap((kind) => {
    if (kind.type === 'string' && kind.values)
      return kind.values.filter((word) => !factsAt(path).retiredValues?.has(word)).map((word) => `"${word}"`);
    if (kind.type === 'integer' && kind.min !== undefined) return `${KINDS.integer} from ${kind.min}`;
    if (inToml) return KINDS[kind.type] + (IN_TOML[kind.type] ?? '');
    const hasItems = kind.type === 'array' && kind.items.type !== 'any';
    return hasItems ? `a list, each item ${describeShape(path, kind.items)}` : KINDS[kind.type];
  });
  return listOf([...new Set(kinds)], 'or');
}

/** Replaces an invalid value with the strictest one, such as "deny". Without such a value, comments the setting out. */
function strictestChoice({ file, path, value }: ConfigEntry, shape: Shape): Fix[] {
  const strictest = allowedWords(shape).find((word) => ['deny', 'read-only', 'on-request', 'prompt'].includes(word));
  if (strictest === undefined) return typeof path.at(-1) === 'string' ? [giveUpFix(file, path)] : [];
  const caveat = `${formatKey(path)} becomes "${strictest}", the strictest choice, in place of ${shortValue(path, value)}.`;
  return [{ ...fixBy(file, ...displaceEdits(file, path, strictest)), caveat, discards: true }];
}

/** Reports a value that its key does not accept. In `known`, the caller can give the intended value and fixes. */
export function badValue(
  entry: ConfigEntry,
  known: { meant?: TomlValue; lastResorts?(): Fix[] } = {},
): Remark | undefined {
  const { file, path, value, shape } = entry;
  if (!shape || fits(shape, value)) return undefined;
  const meant = known.meant ?? meantValue(path, value, shape);
  const hint = meant === undefined || typeof meant === 'object' ? '' : `Did you mean ${shortValue(path, meant)}? `;
  // If the invalid value is a table or list, comment it out. Overwriting it would delete the comments inside.
  const write = (valid: TomlValue): Fix =>
    typeof value === 'object' ? fixBy(file, ...displaceEdits(file, path, valid)) : setFix(file, path, valid);
  return {
    message: `${formatKey(path)} cannot be ${shortValue(path, value)}.`,
    remedy: factsAt(path).retiredValues?.get(meant) ?? `${hint}Use ${describeShape(path, shape, true)}.`,
    fixes: [
      ...(meant === undefined ? [] : [write(meant)]),
      ...(known.lastResorts?.() ?? strictestChoice(entry, shape)),
    ],
    fromSnapshot: aliasedValue(path, value) === undefined,
  };
}

export const BAD_VALUES = extendCheck(BAD_VALUE, { find: eachValue((entry) => badValue(entry)) });

/** A fix that adds a table's missing required keys. There is no fix unless each key has an `ifMissing` value. */
function completions({ file, path }: ConfigEntry, table: TomlTable, shape: Shape): Fix[] {
  const added = missingKeys(table, shape).map((key) => [key, factsAt([...path, key]).ifMissing] as const);
  const editsIn = (parent: KeyPath): Edit[] => added.map(([key, value]) => setOrRemove([...parent, key], value));
  return missingKeys(applyToData(table, editsIn([])), shape).length > 0 ? [] : [fixBy(file, ...editsIn(path))];
}

export const MISSING_KEYS = extendCheck(MISSING_KEY, {
  find: eachValue((entry, { views }) => {
    const { file, path, value, shape } = entry;
    if (!shape || !isTable(value) || missingKeys(value, shape).length === 0) return [];
    const isItem = path.some((step) => typeof step === 'number');
    const merged = isItem ? value : valueAt(views.find((view) => view.file === file)?.given.merged, path);
    const lacked = isTable(merged) ? missingKeys(merged, shape) : [];
    if (!isTable(merged) || lacked.length === 0) return [];
    return {
      message: `${formatKey(path)} has no ${listOf(lacked, 'or')}.`,
      remedy: `Add ${listOf(lacked)}.`,
      fixes: completions(entry, merged, shape),
      fromSnapshot: true,
      restsOn: isItem ? undefined : 'other-layers',
    };
  }),
});
