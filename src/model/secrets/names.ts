import { isAddress, isFilePath, isPath, isPlainWords, isReference, isShortNumber } from './harmless.ts';

/** Under these names even a plain word is a secret. */
const SURE =
  /token(?!iz)|secret|passw|passphrase|mnemonic|(seed|recovery)_(phrase|words)|(api|access|private|license|master|signing|encryption)_key|(?<!mon|don|tur|turn|hoc|hot|pub|_)keys?(_|\d|$)|(^|_)(pass|pwd?|pat|jwt|authorization|bearer)(_|\d|$)/;
/** These also name things that are no secret, as in `AUTH = "oauth"` and `JIRA_KEY = "ENG"`. */
const LIKELY = /credential|(^|_)(keys?|auth|creds?|cookies?|sig|signature|salt|dsn|webhook)(_|\d|$)/;
/** Names that point at a secret, or describe one, without holding it. */
const POINTER =
  /^env_key$|(^|_)(sort|group|partition|foreign|primary|cache|project|space|issue)_keys?$|(^|_)max_\w*tokens$|_(env_vars?|env|var|name|path|file|dir|store|method|mode|type|limit|scopes?|instructions|sock|ms|sec|seconds|ttl|user|username|command|cmd|provider|region)$/;
/** Names that look like a secret's, each with the values that show it to be something else. */
const ORDINARY: readonly [name: RegExp, value: RegExp][] = [
  [/^/, /^(true|false|yes|no|on|off|none|null|auto|value|dummy|empty|unused|not-needed)?$/i],
  // The name of the variable that holds it.
  [/^/, /^([A-Z]+_)+(KEY|TOKEN|SECRET|PASSWORD)$/],
  [/tokens|(max|min|num).*token|token.*(max|budget|count)/, /^[\d_]+k?$/i],
  [/^pwd$/, /^\//],
  [/auth/, /^oauth2$/i],
];
/** Headers that say what is sent or wanted, not who is asking. */
const PLAIN_HEADER =
  /^(accept|content)(-|$)|(^|-)(agent|region|version|beta|locale|language|referer|origin|title|toolsets|readonly|cache-control)$/i;
/** A key's name is judged once for each value under it, so a long one is judged by its end. */
const MAX_NAME_LENGTH = 100;

/** `--api-key`, `apiKey` and `API_KEY` all become `api_key`. */
function wordsOf(name: string): string {
  return name
    .slice(-MAX_NAME_LENGTH)
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/^-+/, '')
    .replace(/[-.]/g, '_')
    .toLowerCase();
}

export function isSecretName(name: string): boolean {
  const words = wordsOf(name);
  return (SURE.test(words) || LIKELY.test(words)) && /^(?!no_)\w+$/.test(words) && !POINTER.test(words);
}

/**
 * Whether the name makes all of the value a secret, however it looks. Any header is likely to be one, unless it is a
 * descriptive one.
 */
export function isSecretByName(name: string, value: string, isHeader = false): boolean {
  if (!isSecretName(name) && (!isHeader || PLAIN_HEADER.test(name))) return false;
  const words = wordsOf(name);
  if (ORDINARY.some(([names, values]) => values.test(value) && names.test(words))) return false;
  if (isReference(value) || isFilePath(value) || (isAddress(value) && !/webhook/.test(words))) return false;
  if (isShortNumber(value)) return /pass/.test(words) && value.length > 3;
  return SURE.test(words) || !(isPlainWords(value) || isPath(value));
}
