import { isTable, type KeyPath, newTable, type TomlValue } from '../../toml/values.ts';
import { isOrdinary, isPlainHeader, isSecretName, looksRandom } from './names.ts';

export const MASK = '********';

/** Tables whose keys are paths, patterns or names of the user's, and whose values are plain words. */
const PLAIN_TABLES: ReadonlySet<unknown> = new Set([
  'env_http_headers',
  'filesystem',
  'filters',
  'domains',
  'keymap',
  'tls',
]);
const holdsHeaders = (key: string): boolean => key === 'http_headers' || key === 'headers';
const HEADER_FLAG = /^(-H|--headers?)$/;

const KNOWN_TOKEN =
  /(?<![\w-])(?:(?:sk|pk|rk)[-_](?=[\w-]*\d|[\w-]*[A-Z])[\w-]{12,}|(?:gh[pousr]|github_pat|hf|npm|ntn|sbp)_\w{16,}|(?:xox[a-z]|glpat|ctx7sk|tvly|pplx)-[\w-]{10,}|secret_(?=[a-z]*[A-Z\d])[A-Za-z\d]{10,}|fc-[\da-f]{32}|AKIA[A-Z0-9]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+)/g;
const PRIVATE_KEY = /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----)([\s\S]*?)(?=-----END|$)/g;
/** A password may hold `/` or `#`, so it is told from a port and a path. `git@` is every git host's SSH account. */
const URL_CREDENTIALS = /(:\/\/)(?!git@)([^\s/?#"':@[]*:(?!\d+[/?#])[^\s"']{1,200}(?<!\/)|[^\s/?#"']+)(?=@)/g;
/** MySQL's tools take the password joined to `-p`. Digits alone are the ports of a container. */
const MYSQL_PASSWORD = /(\b(?:mysql|mariadb)[^\n|;&]{0,200}? -p["']?)(?![\d:.]+(?:\s|$))([^\s"']+)/g;
/** Webhook addresses carry their secret as one long random step of the path. */
const URL_RANDOM_STEP = /(https?:\/\/[^\s"']{1,300}?\/)((?=[\w-]*\d)(?=[\w-]*[a-z])(?=[\w-]*[A-Z])\w{24,}[\w=-]*)/g;
const AUTH_SCHEME = /\b((?:Bearer|Basic) +)((?![a-z]+\b(?![-_.]))[^\s"'\\]+)/g;
/** `NAME=value`, `name = "value"`, `Name: value`, `"name": "value"` and `--name value`. */
const NAMED_VALUE = /(?<![\w-])(-*[A-Za-z][\w-]{0,63})(\\?["']?(?:=|: ?| = (?=\\?["']))|(?<=(?<![\w-])-[\w-]{1,65}) )/g;
/** Read only after a secret's name: looking ahead from every name would be quadratic in `a=a=a=…`. */
const VALUE_AFTER_NAME = /^(\\?["']?(?:(?:Bearer|Basic|[Tt]oken) +)?)(?!-)([^\s"'&;,\\]+)/;
/** A shorter number is a count or a port, whatever its name. */
const MIN_SECRET_DIGITS = 6;

export const isShortNumber = (text: string): boolean => text.length < MIN_SECRET_DIGITS && /^[\d_.+-]+$/.test(text);

/** `$TOKEN` and `${TOKEN}` name a secret without giving it away. */
function isReference(text: string): boolean {
  return /^((Bearer|Basic) )?(\$[A-Z_][A-Z0-9_]*|\$\{[\w:.-]+\}|%\w+%)$/.test(text);
}

const hide = (text: string): string => (text === '' || isReference(text) ? text : MASK);

/** Line numbers must survive, even for a secret that spans lines. */
export const hideLines = (text: string): string => text.replace(/[^\r\n]+/g, MASK);

/** After `name: `, a word that a sentence goes on from. A password can be a word too, though hardly a tiny one. */
function isProse(name: string, rest: string): boolean {
  const [, word] = /^([A-Za-z][a-z]{0,11})(?:,? [A-Za-z(|]|\.(?:\s|$))/.exec(rest) ?? [];
  return word !== undefined && (word.length <= 3 || !/pass|pw|secret/i.test(name));
}

function maskNamedValues(text: string): string {
  let masked = '';
  let from = 0;
  for (const match of text.matchAll(NAMED_VALUE)) {
    const [lead, name = ''] = match;
    if (match.index < from || !isSecretName(name)) continue;
    const rest = text.slice(match.index + lead.length);
    const [, scheme = '', value = ''] = VALUE_AFTER_NAME.exec(rest) ?? [];
    const isSentence = !scheme && lead.endsWith(': ') && isProse(name, rest);
    const start = match.index + lead.length + scheme.length;
    masked += text.slice(from, start) + (isSentence || isOrdinary(name, value) ? value : hide(value));
    from = start + value.length;
  }
  return masked + text.slice(from);
}

/** Masks the credentials inside free text: a URL, a command line, a comment, a message. */
export function maskInside(text: string): string {
  const keepLead = (_: string, lead: string, secret: string): string => lead + hide(secret);
  return maskNamedValues(text.replace(PRIVATE_KEY, (_, lead: string, key: string) => lead + hideLines(key)))
    .replace(MYSQL_PASSWORD, keepLead)
    .replace(URL_CREDENTIALS, keepLead)
    .replace(URL_RANDOM_STEP, keepLead)
    .replace(AUTH_SCHEME, keepLead)
    .replace(KNOWN_TOKEN, MASK);
}

/** An argument is judged without its command, so `-p…` takes a hint of MySQL nearby, or a password's mix of characters. */
function isJoinedPassword(text: string, nearby: readonly string[]): boolean {
  if (!/^-p(?![\d:.]+$)\S+$/.test(text)) return false;
  const isMixed = [/\d/, /[a-z]/, /[A-Z]/].every((kind) => kind.test(text.slice(2))) && !/[=/]/.test(text);
  return isMixed || nearby.some((word) => /^(mysql|mariadb)/i.test(word));
}

/** Masks one string of a config. `previous` is the item before it in an array, which may be a flag that names it. */
export function maskString(path: KeyPath, text: string, previous = ''): string {
  const keys = path.filter((step) => typeof step === 'string');
  // A server that is named "filesystem", as a popular one is, has secrets like any other.
  const isPlain = (key: string, index: number): boolean =>
    PLAIN_TABLES.has(key) && !/^(mcp_?servers?|servers|model_?providers?|providers)$/i.test(keys[index - 1] ?? '');
  if (keys.some(isPlain)) return text.replace(KNOWN_TOKEN, MASK);
  const isFlagValue = /^-[\w-]+$/.test(previous) && !text.startsWith('--');
  const names = [keys.at(-1) ?? '', isFlagValue ? previous : ''];
  if (keys.slice(-2).some(holdsHeaders) || names.some((name) => isSecretName(name) && !isOrdinary(name, text))) {
    return hide(text);
  }
  if (HEADER_FLAG.test(previous) || /^(-u|--user)$/.test(previous)) {
    const hideValue = (_: string, colon: string, value: string): string =>
      colon + (isReference(value) ? value : hideLines(value));
    return maskInside(text.replace(/(: *)(.+)/s, hideValue));
  }
  return isJoinedPassword(text, [...keys, previous]) ? `-p${hide(text.slice(2))}` : maskInside(text);
}

export function maskValue(path: KeyPath, value: TomlValue, previous?: TomlValue): TomlValue {
  if (typeof value === 'string') return maskString(path, value, typeof previous === 'string' ? previous : '');
  if (typeof value === 'bigint') {
    return !isShortNumber(String(value)) && maskValue(path, String(value), previous) === MASK ? MASK : value;
  }
  if (Array.isArray(value)) return value.map((item, index) => maskValue([...path, index], item, value[index - 1]));
  if (!isTable(value)) return value;
  return newTable(Object.entries(value).map(([key, inner]) => [key, maskValue([...path, key], inner)]));
}

/** Every header is masked on screen, which costs nothing. To call one a secret drops it from an export. */
function isHarmlessHeader(path: KeyPath, text: string, previous?: TomlValue): boolean {
  const isArgument = typeof previous === 'string' && HEADER_FLAG.test(previous);
  const name = isArgument ? text.split(':')[0] : holdsHeaders(String(path.at(-2))) && path.at(-1);
  return typeof name === 'string' && isPlainHeader(name) && !looksRandom(text) && maskInside(text) === text;
}

/** Each value under `value` that is, or holds, a secret. */
export function secretsIn(
  value: TomlValue,
  path: KeyPath = [],
  previous?: TomlValue,
): { path: KeyPath; text: string }[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => secretsIn(item, [...path, index], value[index - 1]));
  if (isTable(value)) return Object.entries(value).flatMap(([key, inner]) => secretsIn(inner, [...path, key]));
  const text = String(value);
  return Object.is(maskValue(path, value, previous), value) || isHarmlessHeader(path, text, previous)
    ? []
    : [{ path, text }];
}
