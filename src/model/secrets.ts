import { isTable, type KeyPath, newTable, type TomlValue } from '../toml/values.ts';

export const MASK = '********';

const SECRET_WORD =
  /token(?!s|iz)|secret|passw|passphrase|apikey|credential|(^|_)(keys?|pass|pwd|pat|auth|authorization|bearer|cookie|sig|signature|dsn|webhook)(_|\d|$)/;
/** Names that point at a secret, or describe one, without holding it. */
const POINTER_NAME =
  /^(env_key|auth|pwd)$|_(env_vars?|env|var|path|file|dir|store|method|mode|type|limit|instructions|header|sock|ms|sec)$/;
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

const KNOWN_TOKEN =
  /(?<![\w-])(?:(?:sk|pk|rk)[-_](?=[\w-]*\d|[\w-]*[A-Z])[\w-]{12,}|(?:gh[pousr]|github_pat|hf|npm|ntn|sbp)_\w{16,}|(?:xox[a-z]|glpat|ctx7sk|tvly|pplx)-[\w-]{10,}|AKIA[A-Z0-9]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+)/g;
/** `git@` is the account that every git host uses for SSH. */
const URL_CREDENTIALS = /(:\/\/)(?!git@)([^\s/?#"']+)(?=@)/g;
/** Webhook addresses carry their secret as one long random step of the path. */
const URL_RANDOM_STEP = /(https?:\/\/[^\s"']{1,300}?\/)((?=[\w-]*\d)(?=[\w-]*[a-z])(?=[\w-]*[A-Z])\w{24,}[\w=-]*)/g;
const AUTH_SCHEME = /\b((?:Bearer|Basic) +)((?![a-z]+\b(?![-_.]))[^\s"'\\]+)/g;
/** `NAME=value`, `Name: value`, `"name": "value"` and `--name value`. */
const NAMED_VALUE = /(?<![\w-])(-*[A-Za-z][\w-]{0,63})(\\?["']?(?:=|: ?)|(?<=(?<![\w-])-[\w-]{1,65}) )/g;
/** Read only after a secret's name: looking ahead from every name would be quadratic in `a=a=a=…`. */
const VALUE_AFTER_NAME = /^(\\?["']?(?:(?:Bearer|Basic|[Tt]oken) +)?)(?!-)([^\s"'&;,\\]+)/;
/** A key's name is judged once for each value under it, so a long one is judged by its end. */
const MAX_NAME_LENGTH = 100;

export function isSecretName(name: string): boolean {
  const words = name
    .slice(-MAX_NAME_LENGTH)
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/^-+/, '')
    .replace(/[-.]/g, '_')
    .toLowerCase();
  return /^\w+$/.test(words) && SECRET_WORD.test(words) && (!POINTER_NAME.test(words) || /^(AUTH|--auth)$/.test(name));
}

/** `$TOKEN` and `${TOKEN}` name a secret without giving it away. */
function isReference(text: string): boolean {
  return /^((Bearer|Basic) )?(\$[A-Z_][A-Z0-9_]*|\$\{[\w:.-]+\}|%\w+%)$/.test(text);
}

const hide = (text: string): string => (text === '' || isReference(text) ? text : MASK);

function maskNamedValues(text: string): string {
  let masked = '';
  let from = 0;
  for (const match of text.matchAll(NAMED_VALUE)) {
    const [lead, name = ''] = match;
    if (match.index < from || !isSecretName(name)) continue;
    const [, scheme = '', value = ''] = VALUE_AFTER_NAME.exec(text.slice(match.index + lead.length)) ?? [];
    const start = match.index + lead.length + scheme.length;
    masked += text.slice(from, start) + hide(value);
    from = start + value.length;
  }
  return masked + text.slice(from);
}

/** Masks the credentials inside free text: a URL, a command line, a comment, a message. */
export function maskInside(text: string): string {
  const keepLead = (_: string, lead: string, secret: string): string => lead + hide(secret);
  return maskNamedValues(text)
    .replace(URL_CREDENTIALS, keepLead)
    .replace(URL_RANDOM_STEP, keepLead)
    .replace(AUTH_SCHEME, keepLead)
    .replace(KNOWN_TOKEN, MASK);
}

/** Masks one string of a config. `previous` is the item before it in an array, which may be a flag that names it. */
export function maskString(path: KeyPath, text: string, previous = ''): string {
  const keys = path.filter((step) => typeof step === 'string');
  // A server that is named "filesystem", as a popular one is, has secrets like any other.
  const isPlain = (key: string, index: number): boolean =>
    PLAIN_TABLES.has(key) && !/^(mcp_?servers?|servers|model_?providers?|providers)$/i.test(keys[index - 1] ?? '');
  if (keys.some(isPlain)) return text.replace(KNOWN_TOKEN, MASK);
  const afterSecretFlag = /^-[\w-]+$/.test(previous) && isSecretName(previous) && !text.startsWith('--');
  if (afterSecretFlag || keys.slice(-2).some(holdsHeaders) || isSecretName(keys.at(-1) ?? '')) return hide(text);
  if (/^(-H|--headers?|-u|--user)$/.test(previous)) {
    return maskInside(text.replace(/(: *)(.+)/s, (_, colon: string, value: string) => colon + hide(value)));
  }
  return maskInside(text);
}

export function maskValue(path: KeyPath, value: TomlValue, previous?: TomlValue): TomlValue {
  if (typeof value === 'string') return maskString(path, value, typeof previous === 'string' ? previous : '');
  if (Array.isArray(value)) return value.map((item, index) => maskValue([...path, index], item, value[index - 1]));
  if (!isTable(value)) return value;
  return newTable(Object.entries(value).map(([key, inner]) => [key, maskValue([...path, key], inner)]));
}

/** Each string under `value` that is, or holds, a secret. */
export function secretsIn(
  value: TomlValue,
  path: KeyPath = [],
  previous?: TomlValue,
): { path: KeyPath; text: string }[] {
  if (typeof value === 'string') return maskValue(path, value, previous) === value ? [] : [{ path, text: value }];
  if (Array.isArray(value)) return value.flatMap((item, index) => secretsIn(item, [...path, index], value[index - 1]));
  return isTable(value) ? Object.entries(value).flatMap(([key, inner]) => secretsIn(inner, [...path, key])) : [];
}
