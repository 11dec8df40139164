import type { SyntaxCode } from './errors.ts';

export const DEFINED_TWICE = 'a key or table is defined twice';

/** Plain words for the parser's messages, which it gives no codes for. */
const CAUSES: [RegExp, string, SyntaxCode?][] = [
  [/^Unterminated string/, 'a string has no closing quote', 'unclosed-string'],
  [/^Unterminated table-key/, 'a table header has no closing bracket, or a name in it needs quotes'],
  [/^Unterminated array/, 'an array has no closing bracket'],
  [/^Unterminated inline/, 'an inline table has no closing brace'],
  [/^Empty bare keys/, 'a table header has no name'],
  [/^Must be a newline/, 'there is more text after the end of the setting'],
  [/^Expected equal/, 'a key is not followed by ='],
  [/^Unspecified values/, 'a value is missing'],
  [/^Expected comma/, 'a comma or a closing bracket is missing'],
  [/^Defining a key/, DEFINED_TWICE, 'defined-twice'],
  [/^Control characters|within comments$/, 'there is a control character in the text'],
  [/^The key, equals sign/, 'a key, its = and its value must be on one line'],
  [/^Underscores|^Leading zeros/, 'a number is not written the way TOML allows'],
  [/^Unexpected spaces/, 'double brackets have a space between them'],
  [/^Three or more quotes/, 'a string ends in too many quotes'],
  [/^Unexpected invalid/, 'a date or time does not exist'],
  [/escape sequence$|^Invalid code point/, 'a backslash in double quotes does not start a valid escape'],
  [/dots?\b/, 'a dotted key has an empty part'],
];

export function plainCause(parserMessage: string): [message: string, code: SyntaxCode | undefined] {
  const [, message, code] = CAUSES.find(([pattern]) => pattern.test(parserMessage)) ?? [];
  return [message ?? 'there is a character that TOML does not allow here', code];
}
