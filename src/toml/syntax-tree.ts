import { type AST, ParseError, parseTOML } from 'toml-eslint-parser';
import { errorAt } from './errors.ts';
import { checkLimits, fitsInteger, MAX_NESTING, TOO_DEEP } from './limits.ts';
import { type KeyPath, newTable, TomlDate, type TomlTable, type TomlValue } from './values.ts';

export const DEFINED_TWICE = 'a key or table is defined twice';
export const UNCLOSED_STRING = 'a string has no closing quote';

/** Plain words for the error messages of toml-eslint-parser. They are matched by text, as they have no codes. */
const CAUSES: [RegExp, string][] = [
  [/^Unterminated string/, UNCLOSED_STRING],
  [/^Unterminated table-key/, 'a table header has no closing bracket, or a name in it needs quotes'],
  [/^Unterminated array/, 'an array has no closing bracket'],
  [/^Unterminated inline/, 'an inline table has no closing brace'],
  [/^Empty bare keys/, 'a table header has no name'],
  [/^Must be a newline/, 'there is more text after the end of the setting'],
  [/^Expected equal/, 'a key is not followed by ='],
  [/^Unspecified values/, 'a value is missing'],
  [/^Expected comma/, 'a comma or a closing bracket is missing'],
  [/^Defining a key/, DEFINED_TWICE],
  [/^Control characters|within comments$/, 'there is a control character in the text'],
  [/^The key, equals sign/, 'a key, its = and its value must be on one line'],
  [/^Underscores|^Leading zeros/, 'a number is not written the way TOML allows'],
  [/^Unexpected spaces/, 'double brackets have a space between them'],
  [/^Three or more quotes/, 'a string ends in too many quotes'],
  [/^Unexpected invalid/, 'a date or time does not exist'],
  [/escape sequence$|^Invalid code point/, 'a backslash in double quotes does not start a valid escape'],
  [/dots?\b/, 'a dotted key has an empty part'],
];

/** Parses TOML into a syntax tree, whose ranges are offsets into `text`. */
export function syntaxTree(text: string): AST.TOMLProgram {
  try {
    // The parser refuses a BOM, so swap it for a space, which keeps every offset. Also append a line break, since the
    // parser gives a wrong range for a `0` at the very end of the text.
    return parseTOML(`${text.replace(/^\uFEFF/, ' ')}\n`, { tomlVersion: '1.1' });
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    const cause = CAUSES.find(([pattern]) => pattern.test(error.message))?.[1];
    throw errorAt(text, error.index, cause ?? 'there is a character that TOML does not allow here');
  }
}

export function nameOf(key: AST.TOMLBare | AST.TOMLQuoted): string {
  return key.type === 'TOMLBare' ? key.name : key.value;
}

/** The table at `path`, made if missing. The parser has already refused paths that run into a plain value. */
function reach(start: TomlTable, path: KeyPath): TomlTable {
  return path.reduce<TomlTable>((parent, step, index) => {
    parent[step] ??= typeof path[index + 1] === 'number' ? [] : newTable();
    return parent[step] as TomlTable;
  }, start);
}

/** Parses TOML by way of the syntax tree. The library's own converter would let `__proto__` pollute objects. */
export function dataFromTree(text: string): TomlTable {
  const checkDepth = (depth: number, node: AST.TOMLNode): void => {
    if (depth > MAX_NESTING) throw errorAt(text, node.range[0], TOO_DEEP);
  };

  function withPairs(table: TomlTable, pairs: readonly AST.TOMLKeyValue[], depth: number): TomlTable {
    for (const pair of pairs) {
      const names = pair.key.keys.map(nameOf);
      checkDepth(depth + names.length, pair);
      reach(table, names.slice(0, -1))[names.at(-1) ?? ''] = valueIn(pair.value, depth + names.length);
    }
    return table;
  }

  function valueIn(node: AST.TOMLContentNode, depth: number): TomlValue {
    if (node.type !== 'TOMLValue') checkDepth(depth, node);
    if (node.type === 'TOMLInlineTable') return withPairs(newTable(), node.body, depth);
    if (node.type === 'TOMLArray') return node.elements.map((item) => valueIn(item, depth + 1));
    if ('datetime' in node) return new TomlDate(node.datetime);
    if (node.kind !== 'integer') return node.value;
    if (fitsInteger(node.bigint)) return node.bigint;
    throw errorAt(text, node.range[0], 'an integer does not fit in 64 bits');
  }

  checkLimits(text);
  const root = newTable();
  for (const node of syntaxTree(text).body[0].body) {
    if (node.type === 'TOMLKeyValue') withPairs(root, [node], 0);
    else {
      checkDepth(node.resolvedKey.length, node);
      withPairs(reach(root, node.resolvedKey), node.body, node.resolvedKey.length);
    }
  }
  return root;
}
