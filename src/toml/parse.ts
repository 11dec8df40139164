import { type AST, ParseError, parseTOML } from 'toml-eslint-parser';
import { plainCause } from './causes.ts';
import { errorAt, TomlError } from './errors.ts';
import { checkLimits } from './limits.ts';
import { DataTree, nameOf, type OriginNode } from './tree.ts';
import type { KeyPath, TomlTable, TomlValue } from './values.ts';

export { MAX_NESTING, MAX_STRING_LENGTH } from './limits.ts';
export { TomlError };

export interface TomlDocument {
  text: string;
  data: TomlTable;
  /** The 1-based line of a key or an array item. For a table, the first header or dotted key that names it. */
  lineOf(path: KeyPath): number | undefined;
  /** The parser's tree, for the editor. Its ranges are offsets into `text`. */
  syntax: AST.TOMLProgram;
  originOf(path: KeyPath): OriginNode | undefined;
}

export function parseToml(text: string): TomlDocument {
  const syntax = parseSyntax(text);
  const tree = new DataTree(text, syntax);
  return {
    text,
    syntax,
    data: tree.root,
    lineOf: (path) => tree.originOf(path)?.loc.start.line,
    originOf: (path) => tree.originOf(path),
  };
}

function parseSyntax(text: string): AST.TOMLProgram {
  const loneReturn = text.search(/\r(?!\n)/);
  if (loneReturn >= 0) throw errorAt(text, loneReturn, 'a carriage return has no line feed after it');
  checkLimits(text);
  try {
    // The parser refuses a BOM. A space in its place keeps every offset.
    // It also gives a wrong range for a `0` that ends the text, hence the added line break.
    return parseTOML(`${text.replace(/^\uFEFF/, ' ')}\n`, { tomlVersion: '1.1' });
  } catch (error) {
    throw error instanceof ParseError ? errorAt(text, error.index, ...plainCause(error.message)) : error;
  }
}

/** A value as the file spells it. A table made of headers or dotted keys has no one spelling. */
export function rawValueAt(doc: TomlDocument, path: KeyPath): string | undefined {
  const origin = doc.originOf(path);
  if (!origin || origin.type === 'TOMLTable') return undefined;
  if (origin.type !== 'TOMLKeyValue') return doc.text.slice(...origin.range);
  const goesOn = origin.key.keys.some((key) => doc.originOf([...path, nameOf(key)]) === origin);
  return goesOn ? undefined : doc.text.slice(...origin.value.range);
}

/** A dotted key as typed on a command line. */
export function parseKey(text: string): string[] {
  const { pair } = parsePair(`${text} = 0`, 0);
  if (pair?.value.range[0] !== text.length + ' = '.length) throw new TomlError('this is not one dotted key', 1, 1);
  return pair.key.keys.map(nameOf);
}

/** Exactly one value, with nothing but white space around it. */
export function parseValue(text: string): TomlValue {
  const prefix = 'value = ';
  const { pair, data } = parsePair(prefix + text, prefix.length);
  if (data.value === undefined || pair?.range[1] !== prefix.length + text.trimEnd().length) {
    throw new TomlError('this is not one value', 1, 1);
  }
  return data.value;
}

/** The first statement of `text`, of which the first `added` characters are not the user's. */
function parsePair(text: string, added: number): { pair?: AST.TOMLKeyValue; data: TomlTable } {
  try {
    const { syntax, data } = parseToml(text);
    const [first] = syntax.body[0].body;
    return { pair: first?.type === 'TOMLKeyValue' && first.loc.start.line === 1 ? first : undefined, data };
  } catch (error) {
    if (!(error instanceof TomlError) || error.line > 1) throw error;
    throw new TomlError(error.message, 1, Math.max(1, error.column - added), error.code);
  }
}
