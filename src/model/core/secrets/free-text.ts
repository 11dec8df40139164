import { memoizeByText } from '../../../toml/memoize.ts';
import { secretsInAddress } from './addresses.ts';
import { looksRandom } from './generated.ts';
import { isPackage, isPath, withoutPublicIds } from './harmless.ts';
import { knownForms } from './known-forms.ts';
import { isSecretByName, namedValues } from './names.ts';
import { matchesOf, type SecretSpan, secretSpans, shifted } from './spans.ts';

/** A word of seven or more characters. A shorter one cannot be told to be a secret by its looks. */
const WORD = /[^\s"'`“”‘’]{7,}/g;
/** The brackets and punctuation before and after a word, which are no part of a secret. */
const OPENING = /^[([{<>|,;]*/;
const CLOSING = /(?<![)\]}>,;.:\\])[)\]}>,;.:\\]*$/;
/** The name in `NAME=value`, `--flag=value` and `a=1,b=2`. */
const LABEL =
  /(?:^|[,;&])-{0,2}(?:[A-Z]?[a-z_.-]{2,40}|[A-Z][A-Z\d_]{1,60}|[a-z]{0,12}(?:[A-Z][a-z]{2,12}){1,4})=(?!=|$)/g;

/** A long path segment, such as a webhook's token. Generated folder names are shorter, or not in mixed case. */
const LONG_STEP = /\/(?<secret>[A-Za-z\d]{20,})(?=\/|$)/dg;
const isMixedToken = (step: string): boolean => /[a-z]/.test(step) && /[A-Z]/.test(step) && looksRandom(step);

/** A word with both cases, a digit and a sign, as password rules demand: `S3cret!x`. Names lack the sign. */
const STRONG_PASSWORD = /^(\w+:)?(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?=.*[!@#$&*])[A-Za-z\d][A-Za-z\d!@#$&*]{6,}$/;

function inValue(value: string): SecretSpan[] {
  const scheme = value.indexOf('://');
  if (scheme !== -1) {
    return [...inValue(value.slice(0, scheme)), ...shifted(secretsInAddress(value.slice(scheme + 3)), scheme + 3)];
  }
  if (STRONG_PASSWORD.test(value)) return [[0, value.length]];
  if (!isPath(value)) return looksRandom(value) && !isPackage(value) ? [[0, value.length]] : [];
  // Text after a path can still be a secret, as in `cert.p12:password`.
  const following = secretSpans(
    value,
    /(?<!^\w)[:,;|](?<secret>[^:,;|]+)/dg,
    (part) => !/^[\\/]/.test(part) && !isPath(part) && looksRandom(part),
  );
  return [...secretSpans(value, LONG_STEP, isMixedToken), ...following];
}

/** The secrets in a word. If the word holds `name=value` pairs, each value is judged separately. */
function inPairs(word: string): SecretSpan[] {
  const labels = matchesOf(word.slice(0, word.search(/:\/\/|$/)), LABEL).filter(([label]) => !looksRandom(label));
  const starts = [0, ...labels.map((label) => label.index + label[0].length)];
  return starts.flatMap((start, index) => shifted(inValue(word.slice(start, labels[index]?.index)), start));
}

function generatedWords(text: string): SecretSpan[] {
  return matchesOf(withoutPublicIds(text), WORD).flatMap(({ 0: word, index }) => {
    const start = OPENING.exec(word)?.[0].length ?? 0;
    return shifted(inPairs(word.slice(start, word.search(CLOSING))), index + start);
  });
}

/** Matches a single word too short to hold a secret. Most values are such words, and skip the slower patterns. */
const SHORT_WORD = /^[\w.-]{0,9}$/;

/** Finds only definite secrets: a value after a name such as `TOKEN=`, or a known format such as `ghp_…`. */
export function evidentSecrets(text: string): SecretSpan[] {
  return SHORT_WORD.test(text) ? [] : [...knownForms(text), ...namedValues(text)];
}

/** Memoized, since one save scans the same values for its checks, its consent and both sides of its diff. */
const judged = memoizeByText((text) => [...evidentSecrets(text), ...generatedWords(text)]);

/** The secrets in a URL, a command line, a comment or a message. Any random-looking word counts as a secret. */
export function secretsInText(text: string): readonly SecretSpan[] {
  return SHORT_WORD.test(text) ? [] : judged(text);
}

/** How many characters before an argument are read to tell whether the argument is a secret. */
const MAX_CONTEXT = 100;
const FLAG = /^(--|-[a-z]{1,2}$)/i;
/** Words that name the next argument: a flag, or a header's name as in `--headers X-Api-Key VALUE`. */
const NAMES_NEXT = /^(-[\w-]+|X-[\w-]+|Authorization|password)$/;
const PAIR = /^(([\w-]+)(?:=|: ?(?!\/\/|\d+$)))(.*)$/s;
/** `-p` often gives a port or a package, so its value is a password only if it mixes digits and both cases. */
const MIXED = /^(?=.*\d)(?=.*[a-z])(?=.*[A-Z])[^\s=/]+$/;

/** Appends an argument to a command line, and keeps only the last `MAX_CONTEXT` characters. */
export const withArgument = (line: string, argument: string): string =>
  `${line} ${argument.slice(-MAX_CONTEXT)}`.slice(-MAX_CONTEXT);

/** Finds the secrets in `text`. `start` is the text before it, since a word such as `--token` can mark a secret. */
export function secretsAfter(start: string, text: string): SecretSpan[] {
  const line = `${start} `.trimStart() + text;
  const spans = shifted(secretsInText(line), text.length - line.length);
  return spans.filter(([, end]) => end > 0).map(([from, end]) => [Math.max(0, from), end]);
}

/** Finds the secrets in the argument `text`, which follows `line`. After a flag such as `--token`, it is all secret. */
export function secretsInArgument(line: string, text: string): SecretSpan[] {
  const from = (start: number): SecretSpan[] => [[start, text.length]];
  const previous = line.slice(line.lastIndexOf(' ') + 1);
  if (NAMES_NEXT.test(previous) && !FLAG.test(text) && isSecretByName(previous, text)) return from(0);
  if (previous === '-p' && MIXED.test(text)) return from(0);
  if (text.startsWith('-p') && MIXED.test(text.slice(2))) return from(2);
  const [, lead, name = '', value = ''] = PAIR.exec(text) ?? [];
  const isHeader = /^(-H|--headers?)$/.test(previous);
  const isPair = isHeader || /^(-e|--env)$/.test(previous) || name.startsWith('--');
  return lead && isPair && isSecretByName(name, value, isHeader) ? from(lead.length) : secretsAfter(line, text);
}
