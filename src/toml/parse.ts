import { parse } from 'smol-toml';
import { errorAt, TomlError } from './errors.ts';
import { checkLimits, fitsInteger, MAX_NESTING, MAX_STRING_LENGTH, STRING } from './limits.ts';
import { type KeyOrigin, Scanner } from './scan.ts';
import { dataFromTree } from './syntax-tree.ts';
import { type KeyPath, leavesOf, type TomlTable, type TomlValue } from './values.ts';

export interface TomlDocument {
  text: string;
  data: TomlTable;
  /** The 1-based line of a key or an array item. For a table, the first header or dotted key that names it. */
  lineOf(path: KeyPath): number | undefined;
  originOf(path: KeyPath): KeyOrigin | undefined;
}

export function parseToml(text: string): TomlDocument {
  const loneReturn = text.search(/\r(?!\n)/);
  if (loneReturn >= 0) throw errorAt(text, loneReturn, 'a carriage return has no line feed after it');
  // Short text cannot exceed the size limits, and its nesting depth is checked after parsing.
  if (text.length > MAX_STRING_LENGTH) checkLimits(text);
  const scanner = new Scanner(text);
  const originOf = (path: KeyPath): KeyOrigin | undefined => scanner.originOf(path);
  return { text, data: ordinaryData(text) ?? dataFromTree(text), originOf, lineOf: (path) => originOf(path)?.line };
}

function isOrdinary(value: unknown, depth: number): boolean {
  if (typeof value !== 'object') return depth <= MAX_NESTING && (typeof value !== 'bigint' || fitsInteger(value));
  if (depth > MAX_NESTING || value instanceof Date) return false;
  return Object.values(value ?? {}).every((inner) => isOrdinary(inner, depth + 1));
}

/**
 * Parses with smol-toml, which is eight times as fast as building a syntax tree. Returns undefined if the text is
 * invalid or has dates, since only the syntax tree explains errors precisely and keeps a date's spelling.
 */
function ordinaryData(text: string): TomlTable | undefined {
  // Avoid a smol-toml bug: it loses the last quotes of a multi-line string if they follow a line-ending backslash.
  if (/\\\s+""""/.test(text)) return undefined;
  try {
    const data = parse(text.replaceAll('\r\n', '\n'), { integersAsBigInt: true, maxDepth: MAX_NESTING });
    return isOrdinary(data, 0) && text.isWellFormed() ? (data as TomlTable) : undefined;
  } catch {
    return undefined;
  }
}

/** Parses a dotted key as typed on a command line. */
export function parseKey(text: string): string[] {
  const [leaf] = leavesOf(parseToml(`${text} = 0`).data);
  if (leaf && !/[#\n]/.test(text.replace(new RegExp(STRING, 'g'), ''))) return leaf.path;
  throw new TomlError('this is not one dotted key', 1, 1);
}

/** Parses exactly one TOML value, with nothing but white space around it. */
export function parseValue(text: string): TomlValue {
  const { data, originOf } = parseToml(`value = ${text}`);
  if (data.value !== undefined && originOf(['value'])?.spelling === text.trim()) return data.value;
  throw new TomlError('this is not one value', 1, 1);
}
