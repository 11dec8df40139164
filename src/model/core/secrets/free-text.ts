import { memoizeByText } from '../../../toml/memoize.ts';
import { looksRandom } from './generated.ts';
import { isPackage, isPath, isPlainWords, isReference, withoutPublicIds } from './harmless.ts';
import { hasCue, knownForms } from './known-forms.ts';
import { isSecretByName, isSecretName, namedValues } from './names.ts';
import { matchesOf, type SecretSpan, secretSpans, shifted } from './spans.ts';

const PARTS = /^(?:([^/?#]*)@)?([^/?#]*)([^?#]*)(.*)$/s;

/** Hosts whose URLs contain commit hashes and account ids, which look random but are public. */
const PUBLIC_HOST =
  /(^|\.)(github(usercontent)?\.com|gitlab\.com|huggingface\.co|microsoftonline\.com|ai\.cloudflare\.com)$/;
/** Path segments of a REST API that are followed by an id, as in `/accounts/ID`. */
const COLLECTION = /^(accounts|projects|tenants|subscriptions|workspaces|orgs|organizations|spaces)$/;
/** Matches a public id in a URL: lower-case text, or any text under 20 characters. Other text may be a token. */
const ID = /^([a-z\d._-]+|.{1,19})$/;
/** A random-looking part of a host name counts as a secret if it is this long. Shorter ones are deployment ids. */
const MIN_SECRET_LABEL = 28;

function inHost(host: string): SecretSpan[] {
  const labels = secretSpans(
    host,
    /(?<secret>\w+)/dg,
    (label) => label.length >= MIN_SECRET_LABEL && looksRandom(label),
  );
  // Also check the text after `name:`, since some notification services put a token where the port would be.
  return [...labels, ...secretSpans(host, /^\w+:(?<secret>.+)/dg, looksRandom)];
}

function inPath(host: string, path: string): SecretSpan[] {
  // A URL with no host is a file's path, which holds no token.
  if (host === '') return [];
  const steps = [...path.matchAll(/[^/;=]+/g)].map(({ 0: text, index }) => ({ text, index }));
  const isPublic = PUBLIC_HOST.test(host);
  const isSecret = steps.map(({ text }, position) => {
    const previous = steps[position - 1]?.text ?? '';
    if ((isPublic || COLLECTION.test(previous)) && ID.test(text)) return false;
    return looksRandom(text) || (/^(?=.*\d)\w{8,}$/.test(text) && isSecretName(previous));
  });
  // A base64 token can contain slashes, so segments beside a secret are hidden too unless they look like words.
  const isPiece = (text: string): boolean => /^(?![A-Z]?[a-z\d]+$)[A-Za-z\d+]+$/.test(text);
  const hasSecret = isSecret.includes(true);
  return steps
    .filter(({ text }, position) => isSecret[position] || (hasSecret && isPiece(text)))
    .map(({ text, index }) => [index, index + text.length]);
}

/** The random-looking parts of a URL after its `://`. The rest stays visible, so the reader sees where it leads. */
export function secretsInAddress(address: string): SecretSpan[] {
  const [, user, host = '', path = '', query = ''] = PARTS.exec(address) ?? [];
  const hostStart = user === undefined ? 0 : user.length + 1;
  const isToken = user && !user.includes(':') && !isPlainWords(user) && !isReference(user);
  return [
    ...(isToken ? [[0, user.length] as const] : []),
    ...shifted(inHost(host), hostStart),
    ...shifted(inPath(host, path), hostStart + host.length),
    ...shifted(secretSpans(query, /(?<secret>[^?#&=;]+)/dg, looksRandom), address.length - query.length),
  ];
}

/** Matches a word of seven or more characters. A shorter word is too short to recognise as a secret by itself. */
const WORD = /[^\s"'`“”‘’]{7,}/g;
/** The brackets and punctuation before and after a word, which are no part of a secret. */
const OPENING = /^[([{<>|,;]*/;
const CLOSING = /(?<![)\]}>,;.:\\])[)\]}>,;.:\\]*$/;
/** The name in `NAME=value`, `--flag=value` and `a=1,b=2`. */
const LABEL =
  /(?:^|[,;&])-{0,2}(?:[A-Z]?[a-z_.-]{2,40}|[A-Z][A-Z\d_]{1,60}|[a-z]{0,12}(?:[A-Z][a-z]{2,12}){1,4})=(?!=|$)/g;

/** Matches a path segment long enough to be a webhook's token. */
const LONG_STEP = /\/(?<secret>[A-Za-z\d]{20,})(?=\/|$)/dg;
/** Requires both upper and lower case, since generated folder names of this length use only one. */
const isMixedToken = (step: string): boolean => /[a-z]/.test(step) && /[A-Z]/.test(step) && looksRandom(step);

/** Matches a word with upper and lower case, a digit and a symbol, such as `S3cret!x`. Ordinary names lack a symbol. */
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
  if (!word.includes('=')) return inValue(word);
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

/** Matches up to ten words, each too short to look random. A flag or a header's name does not match. */
const SHORT_WORDS = /^(?:(?!-|X-)[\w.-]{0,9}(?: |$)){1,10}$/;

/** Whether the text is only short words that cannot hold a secret. Such text is common and skips the slow patterns. */
export const isShortWords = (text: string): boolean => SHORT_WORDS.test(text) && !(text.includes(' ') && hasCue(text));

/** Finds only definite secrets: a value after a name such as `TOKEN=`, or a known format such as `ghp_…`. */
export function evidentSecrets(text: string): SecretSpan[] {
  return isShortWords(text) ? [] : [...knownForms(text), ...namedValues(text)];
}

/**
 * The secrets in a URL, a command line, a comment or a message. Any random-looking word counts as a secret. Memoized,
 * since one save scans the same values for the checks, the consent prompt and both sides of the diff.
 */
export const secretsInText = memoizeByText((text): readonly SecretSpan[] =>
  isShortWords(text) ? [] : [...evidentSecrets(text), ...generatedWords(text)],
);

/** How many characters before an argument are read to tell whether the argument is a secret. */
const MAX_CONTEXT = 100;
const FLAG = /^(--|-[a-z]{1,2}$)/i;
/** Matches an argument whose value is the next argument: a flag, or a header as in `--headers X-Api-Key VALUE`. */
const NAMES_NEXT = /^(-[\w-]+|X-[\w-]+|Authorization|password)$/;
const PAIR = /^(([\w-]+)(?:=|: ?(?!\/\/|\d+$)))(.*)$/s;
/** `-p` often gives a port or a package, so its value is a password only if it has digits, upper and lower case. */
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

/** Finds secrets in the argument `text`, which follows `line`. After `--token`, say, the whole argument is secret. */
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
