const SECRET_WORD =
  /token(?!iz)|secret|passw|passphrase|credential|apikey|(?<!mon|don|tur|turn|hoc|hot|pub)keys?(_|\d|$)|(^|_)(pass|pwd?|pat|jwt|auth|authorization|bearer|cookie|sig|signature|dsn|webhook)(_|\d|$)/;
/** Names that point at a secret, or describe one, without holding it. */
const POINTER_NAME =
  /^(env_key|auth)$|(^|_)(sort|group|partition|foreign)_keys?$|(^|_)max_\w*tokens$|_(env_vars?|env|var|path|file|dir|store|method|mode|type|limit|scope|instructions|header|sock|ms|sec)$/;
/** Names that look like a secret's, each with the values that show it to be something else. */
const ORDINARY: readonly [name: RegExp, value: RegExp][] = [
  [/^/, /^(true|false|none|value)$/i],
  [/tokens|(max|min|num).*token|token.*(max|budget|count)/i, /^[\d_]+k?$/i],
  [/auth$/i, /^(oauth2?|oidc|sso|basic|bearer|token|api-?key|auto|on|off)$/i],
  [/key$/i, /^[/~.][\w./-]*\.(pem|key|json)$/],
  [/^pwd$/i, /^([/~.]|[a-z]:\\)/i],
];
/** Headers that say what is sent or wanted, not who is asking. */
const PLAIN_HEADER =
  /^(accept|content)(-|$)|(^|-)(agent|region|version|beta|locale|language|referer|origin|title|toolsets|readonly|cache-control)$/i;
/** A key's name is judged once for each value under it, so a long one is judged by its end. */
const MAX_NAME_LENGTH = 100;

export function isSecretName(name: string): boolean {
  if (name.startsWith('--no-')) return false;
  const words = name
    .slice(-MAX_NAME_LENGTH)
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/^-+/, '')
    .replace(/[-.]/g, '_')
    .toLowerCase();
  return /^\w+$/.test(words) && SECRET_WORD.test(words) && (!POINTER_NAME.test(words) || /^(AUTH|--auth)$/.test(name));
}

/** Whether `value` is harmless although its name is a secret's, as in `MAX_TOKEN=4096` or `--auth oauth`. */
export function isOrdinary(name: string, value: string): boolean {
  return ORDINARY.some(([names, values]) => values.test(value) && names.test(name.slice(-MAX_NAME_LENGTH)));
}

export const isPlainHeader = (name: string): boolean => PLAIN_HEADER.test(name) && !isSecretName(name);

/** A key such as Azure's has no prefix to know it by, only a long run that mixes letters and digits. */
export function looksRandom(text: string): boolean {
  return text.split(/[\W_]/).some((run) => run.length >= 20 && /\d/.test(run) && /[a-z]/i.test(run));
}
