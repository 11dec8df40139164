import { split } from 'shlex';
import type { SourceFile } from '../../core/config/setup.ts';
import type { Place } from '../../core/failure.ts';
import { applySplices } from './changes.ts';
import { argumentOf, type Literal, type PlainRule, parseRules, stringsOfLiteral, tokensOf } from './parse.ts';
import { matchingRules } from './rule.ts';

/**
 * Codex reports which rules match a command, but not where they are defined. In these copies of the rules files, each
 * `prefix_rule` has its file and line as its justification, which Codex does report.
 */
export function tracedCopies(files: readonly SourceFile[]): SourceFile[] {
  return files.map(({ path, text = '' }, index) => {
    const tokens = tokensOf(text).filter(({ type }) => type !== 'gap');
    const splices = tokens.flatMap(({ text: name, offset, line }, at) => {
      if (name !== 'prefix_rule' || tokens[at - 1]?.text === 'def' || tokens[at + 1]?.text === '=') return [];
      const traced = `(lambda pattern, decision="allow", *a, **k: prefix_rule(pattern, decision, justification="${index}:${line}"))`;
      return { start: offset, end: offset + name.length, text: traced };
    });
    return { path, text: applySplices(text, splices) };
  });
}

export function tracedPlace(files: readonly SourceFile[], justification = ''): Place | undefined {
  const [index = -1, line] = justification.split(':').map(Number);
  const file = files[index];
  return file && line ? { file: file.path, line } : undefined;
}

/** The first rule that fails its own `match` or `not_match`. Codex rejects such a file, and names no line. */
export function ruleWithWrongExample(file: SourceFile): PlainRule | undefined {
  const wordsOf = (example: Literal) => (example.text === undefined ? stringsOfLiteral(example) : split(example.text));
  return parseRules(file).rules.find((rule) => {
    const examples = (name: string) => argumentOf(file.text ?? '', rule, name)?.items?.map(wordsOf) ?? [];
    const fits = (words: string[]): boolean => matchingRules([rule], words).length > 0;
    try {
      return !examples('match').every(fits) || examples('not_match').some(fits);
    } catch {
      // An example has a quote that is never closed.
      return true;
    }
  });
}
