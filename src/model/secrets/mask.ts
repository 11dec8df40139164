import { isTable, type KeyPath, newTable, type TomlValue } from '../../toml/values.ts';
import { evidentSecrets, secretsInText } from './free-text.ts';
import { looksRandom } from './generated.ts';
import { isPath, isPlainWords, isReference, isShortNumber } from './harmless.ts';
import { isSecretByName } from './names.ts';
import { placeAt } from './places.ts';
import { replaceSpans, shifted } from './spans.ts';

export const MASK = '********';

/** How much of what comes before a value is read with it. */
const MAX_CONTEXT = 100;
/** `-p` is a port or a package as often, so it takes a password's mix of characters. */
const PASSWORD_OPTION = /^-p(?=.*\d)(?=.*[a-z])(?=.*[A-Z])[^\s=/]+$/;

/** The command line so far, with one more argument. */
export const withItem = (earlier: string, item: string): string => `${earlier} ${item}`.slice(-MAX_CONTEXT);

/** Line numbers must survive, even for a secret that spans lines. */
export const hideLines = (text: string): string => text.replace(/[^\r\n]+/g, MASK);

/** Masks the secrets inside free text: a URL, a command line, a comment, a message. */
export const maskInside = (text: string): string => replaceSpans(text, secretsInText(text), hideLines);

/** Masks `text` as the end of a longer text, whose start can say what it is. */
function maskAfter(start: string, text: string): string {
  const spans = shifted(secretsInText(`${start} ${text}`), -start.length - 1).filter(([, end]) => end > 0);
  const inside = spans.map(([from, end]) => [Math.max(0, from), end] as const);
  return replaceSpans(text, inside, hideLines);
}

/** An argument is read as a part of its command line, but a flag or a name takes all of it, spaces included. */
function maskArgument(earlier: string, text: string): string {
  const previous = earlier.slice(earlier.lastIndexOf(' ') + 1);
  const isNamed = /^(-[\w-]+|X-[\w-]+|Authorization)$/.test(previous) && !text.startsWith('--');
  if (isNamed && isSecretByName(previous, text)) return MASK;
  if (PASSWORD_OPTION.test(text)) return `-p${MASK}`;
  if (PASSWORD_OPTION.test(previous + text) && previous === '-p') return MASK;
  const isHeader = /^(-H|--headers?)$/.test(previous);
  const [, lead, name = '', value = ''] = /^(([\w-]+)(?:=|: ?(?!\/\/|\d+$)))(.*)$/s.exec(text) ?? [];
  const isOneValue = isHeader || /^(-e|--env)$/.test(previous) || name.startsWith('--');
  const isSecret = lead && isOneValue && isSecretByName(name, value, isHeader);
  return isSecret ? lead + hideLines(value) : maskAfter(earlier, text);
}

/** Masks one string of a config. In an array, `earlier` is what `withItem` made of the items before it. */
export function maskString(path: KeyPath, text: string, earlier = ''): string {
  const place = placeAt(path);
  const name = path.findLast((step) => typeof step === 'string') ?? '';
  if (place === 'setting')
    return text.includes(' ') ? maskInside(text) : replaceSpans(text, evidentSecrets(text), hideLines);
  if (place === 'variable name') {
    const isName = /^\w*$/.test(text) && !looksRandom(text);
    return isName || isPlainWords(text) || isReference(text) ? maskInside(text) : MASK;
  }
  if (isSecretByName(place === 'whole' ? 'secret' : name, text, place === 'header')) return MASK;
  // A server is often named after its program, which says what a short flag means.
  if (typeof path.at(-1) === 'number') return maskArgument(withItem('', `${path.at(-3) ?? ''}`) + earlier, text);
  const masked = maskInside(text);
  // The name may show a digest to be a commit's.
  if (masked === MASK && /^\w+$/.test(text) && maskAfter(withItem('', name), text) === text) return text;
  // In a value that stands alone, a quote is one more mark of a password.
  return /^[^\s"'`]*["'`][^\s:]*$/.test(text) && looksRandom(text) && !isPath(text) ? MASK : masked;
}

function mapItems<Result>(
  items: TomlValue[],
  map: (item: TomlValue, index: number, earlier: string) => Result,
): Result[] {
  let earlier = '';
  return items.map((item, index) => {
    const result = map(item, index, earlier);
    if (typeof item !== 'object') earlier = withItem(earlier, String(item));
    return result;
  });
}

export function maskValue(path: KeyPath, value: TomlValue, earlier = ''): TomlValue {
  if (typeof value === 'string') return maskString(path, value, earlier);
  if (typeof value === 'bigint') {
    return !isShortNumber(String(value)) && maskString(path, String(value), earlier) === MASK ? MASK : value;
  }
  if (Array.isArray(value)) return mapItems(value, (item, index, words) => maskValue([...path, index], item, words));
  if (!isTable(value)) return value;
  return newTable(Object.entries(value).map(([key, inner]) => [key, maskValue([...path, key], inner)]));
}

export interface Secret {
  path: KeyPath;
  text: string;
}

/** Each value under `value` that is, or holds, a secret. */
export function secretsIn(value: TomlValue, path: KeyPath = [], earlier = ''): Secret[] {
  if (Array.isArray(value))
    return mapItems(value, (item, index, words) => secretsIn(item, [...path, index], words)).flat();
  if (isTable(value)) return Object.entries(value).flatMap(([key, inner]) => secretsIn(inner, [...path, key]));
  return Object.is(maskValue(path, value, earlier), value) ? [] : [{ path, text: String(value) }];
}
