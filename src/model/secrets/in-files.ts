import { isRealSecret } from './checks.ts';
import { evidentSecrets, secretsInText } from './free-text.ts';
import type { Span } from './spans.ts';

/** `token = get_token()` and `key = args.key` are code, where the same words in a config would be a value. */
const CODE = /^[\w.]*[([]|^\$|\$[{(]|^\{\w+\}|^[a-z_]+(\.[a-z_]+)+$|^[A-Za-z]+(\.\w+){2,}$/;

function isLiteral(text: string, [start, end]: Span, isEvident: boolean): boolean {
  const value = text.slice(start, end);
  if (CODE.test(value) && !/^eyJ/.test(value)) return false;
  if (!isEvident) return isRealSecret({ path: [], text: value });
  const before = text.slice(Math.max(0, start - 40), start);
  return /\d|\n/.test(value) || /(["':]|\b[A-Z_]+=|Bearer )$/.test(before) || isRealSecret({ path: [], text: value });
}

/** The lines of a script or of prose, counted from 1, that spell a secret out. `known` are secrets from elsewhere. */
export function secretLines(text: string, known: readonly string[]): number[] {
  const spans = [
    ...evidentSecrets(text).filter((span) => isLiteral(text, span, true)),
    ...secretsInText(text).filter((span) => isLiteral(text, span, false)),
  ];
  let start = 0;
  return text.split('\n').flatMap((line, index) => {
    const [from, to] = [start, start + line.length];
    start = to + 1;
    const isSecret = spans.some(([a, b]) => a < to && b > from) || known.some((secret) => line.includes(secret));
    return isSecret ? index + 1 : [];
  });
}
