import { isRealSecret } from './checks.ts';
import { evidentSecrets, secretsInText } from './free-text.ts';
import type { SecretSpan } from './spans.ts';

/** `token = get_token()` and `key = args.key` are code, where the same words in a config would be a value. */
const CODE = /^[\w.]*[([]|^[A-Za-z_]+(\.[A-Za-z_]+)+$/;
/** A shell or a template fills these in, unless they stand in single quotes. */
const FILLED_IN = /^\$\w+($|[/:])|\$[{(]|^\{\w+\}$/;

function isLiteral(text: string, [start, end]: SecretSpan, isEvident: boolean): boolean {
  const value = text.slice(start, end);
  const before = text.slice(Math.max(0, start - 40), start);
  if ((!before.endsWith("'") && FILLED_IN.test(value)) || (!/["']$/.test(before) && CODE.test(value))) return false;
  const looksReal = isRealSecret({ path: [], text: value });
  if (!isEvident) return looksReal && !/\[.*\]/.test(value);
  return looksReal || /\d|\n/.test(value) || /(["':]|\b[A-Z_]+=|Bearer )$/.test(before);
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
