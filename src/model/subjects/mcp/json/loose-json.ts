import { getNodePath, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { MAX_NESTING } from '../../../../toml/limits.ts';
import { newTable, type TomlValue } from '../../../../toml/values.ts';
import { UsageFailure } from '../../../core/failure.ts';

/** The messages for common JSON syntax errors. They never quote the input, which may hold a secret. */
const CAUSES: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidSymbol: 'a word is not in double quotes',
  PropertyNameExpected: 'a name in double quotes is missing',
  ValueExpected: 'a value is missing',
  ColonExpected: 'a colon is missing',
  CommaExpected: 'a comma is missing before this',
  CloseBraceExpected: 'a { is never closed',
  CloseBracketExpected: 'a [ is never closed',
  EndOfFileExpected: 'there is more after its end',
  UnexpectedEndOfString: 'a quote is never closed',
  InvalidUnicode: 'a backslash has to be doubled',
  InvalidEscapeCharacter: 'a backslash has to be doubled',
  InvalidCharacter: 'a string holds a tab or another control character',
};

/** Matches a Markdown code block. If the closing fence was not copied, the block runs to the end of the text. */
const FENCED = /^[ \t>]*(```+|~~~+)[ \t]*([\w-]*)(?:="[^"\n]*"|[^\n`{"])*\n?([\s\S]*?)(?:\1[ \t]*$|(?![\s\S]))/dgm;
/** Matches text that starts with `"name":`, as when someone copies part of a larger object. */
const FRAGMENT = /^(?:\s|\/\/[^\n]*\n|\/\*(?:[^*]|\*(?!\/))*\*\/)*"[^"\n]*"\s*:/;

/** Matches what to blank out before parsing: a README's `...` lines, and indents made of no-break spaces. */
const FILLER = /^[ \t\u00a0]*(\.{3}|…),?[ \t]*$|^[ \u00a0]+/gm;

function blocksIn(text: string): { text: string; offset: number }[] {
  const fenced = [...text.matchAll(FENCED)].flatMap(({ 2: language = '', 3: body = '', indices }) =>
    /^json/i.test(language) || /^\s*[{"]/.test(body) ? { text: body, offset: indices?.[3]?.[0] ?? 0 } : [],
  );
  return fenced.length > 0 ? fenced : [{ text, offset: 0 }];
}

/** TOML has no null, so a null counts as left out. */
const hasValue = (node: Node | undefined): node is Node => node !== undefined && node.type !== 'null';

/** Converts parsed JSON to TOML values. */
function dataOf(text: string, node: Node, depth = 0): TomlValue {
  if (depth > MAX_NESTING) throw new RangeError();
  const { type, value, offset, length, children = [] } = node;
  const convert = (child: Node): TomlValue => dataOf(text, child, depth + 1);
  if (type === 'array') return children.filter(hasValue).map(convert);
  // A server gets its arguments, variables and headers as text, so a number there keeps every digit as written.
  if (type === 'number' && /^(args|env|headers)$/.test(String(getNodePath(node).at(-2))))
    return text.slice(offset, offset + length);
  if (type !== 'object') return Number.isSafeInteger(value) ? BigInt(value) : value;
  const pairs = children.map((property) => property.children ?? []);
  return newTable(pairs.flatMap(([name, inner]) => (hasValue(inner) ? [[name?.value, convert(inner)] as const] : [])));
}

/**
 * Reads JSON as people copy it: with comments and trailing commas, as a fragment, or in a README's code blocks. Each
 * code block gives one value. Invalid JSON throws a `UsageFailure`, which names `file` if one is given.
 */
export function readLooseJson(pasted: string, file?: string): TomlValue[] {
  const text = pasted.replace(/^\uFEFF/, '').replace(FILLER, (filler) => ' '.repeat(filler.length));
  const fail = (cause: string, offset: number): never => {
    const line = text.slice(0, Math.min(offset, text.trimEnd().length)).split('\n').length;
    const message = `Not valid JSON${file === undefined ? ` at line ${line}` : ''}: ${cause}.`;
    const place = file === undefined ? undefined : { file, line };
    throw new UsageFailure(message, 'Correct that line. Nothing was written.', place);
  };
  return blocksIn(text).flatMap((block) => {
    const isFragment = FRAGMENT.test(block.text);
    const whole = isFragment ? `{${block.text}\n}` : block.text.replace(/(?<=\}),(?=\s*$)/, '');
    const errors: ParseError[] = [];
    try {
      const tree = parseTree(whole, errors, { allowTrailingComma: true, allowEmptyContent: true });
      const [first] = errors;
      if (!first) return hasValue(tree) ? [dataOf(whole, tree)] : [];
      const at = Math.min(first.offset - Number(isFragment), block.text.trimEnd().length);
      const isCurly = /[“”]/.test(whole.charAt(first.offset));
      const cause = isCurly ? 'its quotes are curly' : CAUSES[printParseErrorCode(first.error)];
      return fail(cause ?? 'it cannot be read', block.offset + at);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      return fail(`it nests more than ${MAX_NESTING} levels deep`, block.offset);
    }
  });
}
