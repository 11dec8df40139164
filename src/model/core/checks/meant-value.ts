import { split } from 'shlex';
import { isTable, type KeyPath, newTable, stringsAt, type TomlTable, type TomlValue } from '../../../toml/values.ts';
import { factsAt } from '../keys/facts.ts';
import { PROJECTS_KEY, TRUST_LEVEL } from '../keys/trust.ts';
import { allowedWords, alternativesOf, fits, keysAt, type Shape, shapeAt } from '../schema.ts';
import { nearMiss } from '../words.ts';

const SHELL_SYNTAX = /[|&;<>`\\\n]|\$\(|^\w+=/;

/**
 * Splits a command line such as `npx -y server` into words. Returns undefined if the line needs a shell, or if it may
 * be a single path with a space in it.
 */
export function plainWords(line: string): string[] | undefined {
  if (SHELL_SYNTAX.test(line) || !/^([^'"]|'[^']*'|"[^"]*")*$/.test(line)) return undefined;
  const words = split(line);
  const [first = '', second = '-'] = words;
  const isPlain = /^\s*['"]/.test(line) || !first.includes('/') || /^([-/~$]|\.\/)/.test(second);
  return isPlain && words.length > 0 && !words.some((word) => word.includes('\\')) ? words : undefined;
}

/** Whether a value is one of the ways that people write "on". Codex itself accepts only `true`. */
export const meansOn = (value: TomlValue): boolean => matches(/^(true|yes|on|enabled?|1)$/i, value);
const meansOff = (value: TomlValue): boolean => matches(/^(false|no|off|disabled?|never|none|0)$/i, value);

const matches = (words: RegExp, value: TomlValue): boolean => typeof value !== 'object' && words.test(String(value));

/** Reads a list of names. A string such as "a, b", written in place of a list, is split into its names. */
export function listedNames(value: TomlValue | undefined): string[] {
  return typeof value === 'string' ? value.split(/[\s,]+/).filter(Boolean) : stringsAt(value, []);
}

/** Converts a list of named entries, such as `[[agents]]`, to the table keyed by name that Codex takes. */
function tableByName(path: KeyPath, value: TomlValue, shape: Shape): TomlTable | undefined {
  if (shape.type !== 'table' || shape.rest?.type !== 'table' || !Array.isArray(value) || value.length === 0)
    return undefined;
  const table = newTable();
  for (const entry of value) {
    if (!isTable(entry) || typeof entry.name !== 'string' || Object.hasOwn(table, entry.name)) return undefined;
    const { name, ...rest } = entry;
    table[name] = keysAt([...path, name]).includes('name') ? entry : rest;
  }
  return table;
}

export function aliasedValue(path: KeyPath, value: TomlValue): TomlValue | undefined {
  const words = factsAt(path).valueAliases;
  return words && typeof value !== 'object' && Object.hasOwn(words, String(value)) ? words[String(value)] : undefined;
}

/** Converts a value to the other types that the user may have meant, such as "30" to 30 or "yes" to true. */
function retyped(value: TomlValue, shape: Shape): TomlValue[] {
  if (typeof value === 'object') return [];
  const text = String(value);
  const isListed = alternativesOf(shape).some((option) => option.type === 'array' && fits(option.items, value));
  return [
    ...(meansOn(value) ? [true] : []),
    ...(meansOff(value) ? [false] : []),
    ...(/^\d{1,18}$/.test(text) ? [BigInt(text)] : []),
    // Wrap "a" as ["a"], but not "a b", which could be either one path or several arguments.
    ...(isListed && !/\s/.test(text) ? [[value]] : []),
    text,
  ];
}

function meantWord(value: TomlValue, words: string[]): string | undefined {
  const off = meansOff(value) ? words.find((word) => word === 'none' || word === 'disabled') : undefined;
  if (off !== undefined || typeof value !== 'string') return off;
  const [completed, ...others] = value.length < 4 ? [] : words.filter((word) => word.startsWith(value));
  return nearMiss(value, words) ?? (others.length === 0 ? completed : undefined);
}

/** Expands a plain value where Codex expects a table: `analytics = false` becomes `analytics.enabled = false`. */
function meantTable(path: KeyPath, value: TomlValue): TomlValue | undefined {
  const keys = path[0] === PROJECTS_KEY ? [TRUST_LEVEL] : meansOff(value) ? ['enabled', 'persistence'] : [];
  const key = keys.find((name) => keysAt(path).includes(name));
  const shape = key && shapeAt([...path, key]);
  const inner = shape && (fits(shape, value) ? value : meantValue([...path, key], value, shape));
  return key && inner !== undefined ? { [key]: inner } : undefined;
}

/** Corrects an invalid value, such as "yes" to `true`. Returns undefined if the user's intent is unclear. */
export function meantValue(path: KeyPath, value: TomlValue, shape: Shape): TomlValue | undefined {
  const { listsNames, secret } = factsAt(path);
  const isTextForList = typeof value === 'string' && shape.type === 'array';
  if (isTextForList && listsNames) return listedNames(value);
  const reshaped = isTextForList && secret === 'arguments' ? plainWords(value) : tableByName(path, value, shape);
  if (reshaped !== undefined) return reshaped;
  const near = meantWord(value, allowedWords(shape));
  // Do not quote a top-level boolean: `model = true` does not mean a model named "true".
  const spellings = typeof value === 'boolean' && path.length === 1 ? [] : retyped(value, shape);
  return (
    aliasedValue(path, value) ?? near ?? spellings.find((spelling) => fits(shape, spelling)) ?? meantTable(path, value)
  );
}
