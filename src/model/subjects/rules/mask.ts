import { withArgument } from '../../core/secrets/free-text.ts';
import { isRealSecret, maskInside, maskString, type Secret, secretsIn } from '../../core/secrets/mask.ts';
import { tokensOf } from './parse.ts';

const QUOTED = /^(r?(?:"""|'''|.))([\s\S]*?)("""|'''|.)$/;

/** Masks the secrets in a rules file. For speed, the lines above index `from` may come back empty. */
export function maskRules(text: string, from = 0): string {
  const lines = text.split('\n');
  const start = Math.max(
    0,
    lines.findLastIndex((line, index) => index <= from && line.startsWith('prefix_rule(')),
  );
  let masked = '\n'.repeat(start);
  /** The earlier words of the current pattern. A word such as `--token` marks the next word as a secret. */
  let earlier = '';
  /** The text since the last string. In a broken file, it may include a string that was never closed. */
  let between = '';
  for (const token of tokensOf(lines.slice(start).join('\n'))) {
    if (token.type !== 'string' && token.type !== 'curlyString') {
      between += token.text;
      if (token.text === '(' || token.text === '=') earlier = '';
      continue;
    }
    const [, opening = '', word = '', closing = ''] = QUOTED.exec(token.text) ?? [];
    masked += maskBetween(between) + opening + maskString(['command', 0], word, earlier) + closing;
    [earlier, between] = [withArgument(earlier, word), ''];
  }
  return masked + maskBetween(between);
}

/** Masks the text between strings. A comment is masked like a rule, since it is often a commented-out rule. */
function maskBetween(text: string): string {
  if (/^[\s,()[\]]*((prefix_rule\(\s*)?[a-z_]+ ?= ?\[*)?$/.test(text)) return text;
  return maskInside(text.replace(/(?<=#)[^#\n]*["'][^#\n]*/g, (comment) => maskRules(comment)));
}

export function secretsInCommand(words: string[]): Secret[] {
  // Most commands have no word long enough to be a secret, and checking that first is much faster.
  const mayHoldOne = words.some((text) => isRealSecret({ path: [], text }));
  return mayHoldOne ? secretsIn(words, ['command']).filter(isRealSecret) : [];
}
