import { split } from 'shlex';
import type { SourceFile } from '../../config/setup.ts';
import { type Literal, wordsOf } from './calls.ts';
import { argumentsOf, type PlainRule, parseRules } from './parse.ts';
import { matching } from './rule.ts';

function fits(rule: PlainRule, example: Literal): boolean | undefined {
  try {
    return matching([rule], example.text === undefined ? wordsOf(example) : split(example.text)).length > 0;
  } catch {
    return undefined;
  }
}

/** The first rule that fails its own `match` or `not_match`. Codex rejects such a file, and names no line. */
export function ruleWithWrongExample(file: SourceFile): PlainRule | undefined {
  return parseRules(file).rules.find((rule) => {
    const args = argumentsOf(file.text ?? '', rule);
    const hasWrong = (name: string, expected: boolean): boolean =>
      args.get(name)?.items?.some((example) => fits(rule, example) !== expected) ?? false;
    return hasWrong('match', true) || hasWrong('not_match', false);
  });
}
