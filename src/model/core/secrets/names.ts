import { memoizeByText } from '../../../toml/memoize.ts';
import { isAddress, isFilePath, isPath, isPlainWords, isReference, isShortNumber } from './harmless.ts';
import { matchesOf, type SecretSpan } from './spans.ts';

/** A name that contains any of these strings holds a secret, even if its value looks like an ordinary word. */
const SURE_PIECES = `token secret passw passphrase passcode mnemonic keypair mfa_code otp_code recovery_code otp_seed
  seed_phrase seed_words recovery_phrase recovery_words rediscli_auth snmp_community api_key access_key private_key
  license_key master_key signing_key encryption_key shared_key`.split(/\s+/);
/** These words also mark a secret, but only as whole words of the name: `DB_PASS` matches, and `BYPASS` does not. */
const SURE_WORDS = 'pass pw pwd psk pin pat jwt authorization bearer'.split(' ');
/** Matches a secret's name that is written without separators, such as `SSHPASS` and `OPENAIKEY`. */
const SURE_ENDING = /((?<!by|com|sur|multi)pass|(?<!mon|don|tur|turn|hoc|hot|pub|_)keys?)\d*$/;
/** Words that often mark a secret, but not always: `AUTH = "oauth"` and `JIRA_KEY = "ENG"` hold none. */
const LIKELY_WORDS = `key keys auth credential credentials cred creds login cookie cookies sig signature salt dsn
  webhook`.split(/\s+/);
/** Names that refer to a secret but do not hold one, such as `TOKEN_FILE` or `AUTH_METHOD`. */
const POINTERS = [
  /_(env|vars?|name|id|path|file|dir|sock|store|vault|backend|provider|command|cmd|stdin)$/,
  /_(method|mode|type|scopes?|instructions|prefix|user|username|region|domain|host)$/,
  /_(limit|length|ms|sec|seconds|ttl)$/,
  /(^|_)(sort|group|partition|foreign|primary|cache|project|space|issue)_keys?$/,
  /^env_key$|(^|_)max_\w*tokens$|^no_/,
];
/** Pairs of a name and a value that together are no secret, although the name suggests one. */
const ORDINARY: readonly [name: RegExp, value: RegExp][] = [
  [/^/, /^(true|false|yes|no|on|off|none|null|auto|value|dummy|empty|unused|not-needed|ollama|\W{1,3})?$/i],
  // The value is the name of the variable that holds the secret, such as `GITHUB_TOKEN`.
  [/^/, /^([A-Z]+_)+(KEY|TOKEN|SECRET|PASSWORD)$/],
  [/tokens|(max|min|num).*token|token.*(max|budget|count)/, /^[\d_]+k?$/i],
  [/header$/, /^[A-Z][a-z]*(-[A-Za-z]+)*$/],
  [/^key$/, /^[a-z]+([_.][a-z]+)+$/],
  [/^pwd$/, /^\//],
  [/auth/, /^oauth2$/i],
];
/** HTTP headers that describe the request, and never carry credentials. */
const PLAIN_HEADER =
  /^(accept|content)(-|$)|(^|-)(agent|name|env|environment|timeout|region|version|beta|locale|language|referer|origin|title|toolsets|readonly|cache-control)$/i;
/** Only this many characters at the end of a name are examined, so that a huge name cannot slow masking down. */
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

/** Whether a name has one of the `wanted` words. A number may follow the word, as in `pin2`. */
const hasWord = (words: string, wanted: string[]): boolean =>
  words.split(/_|\d[^_]*/).some((word) => wanted.includes(word));

function isSure(words: string): boolean {
  const text = words.replaceAll('tokeniz', ' iz');
  return SURE_PIECES.some((piece) => text.includes(piece)) || hasWord(words, SURE_WORDS) || SURE_ENDING.test(words);
}

export const isSecretName = memoizeByText((name): boolean => {
  const words = wordsOf(name);
  const isSuspect = isSure(words) || hasWord(words, LIKELY_WORDS);
  return isSuspect && /^\w+$/.test(words) && !POINTERS.some((pointer) => pointer.test(words));
});

/** Whether `name` marks its whole value as a secret. Any HTTP header's name does, unless it matches `PLAIN_HEADER`. */
export function isSecretByName(name: string, value: string, isHeader = false): boolean {
  if (!isSecretName(name) && (!isHeader || PLAIN_HEADER.test(name.slice(-MAX_NAME_LENGTH)))) return false;
  const words = wordsOf(name);
  if (ORDINARY.some(([names, values]) => values.test(value) && names.test(words))) return false;
  if (isReference(value) || isFilePath(value) || (isAddress(value) && !/webhook/.test(words))) return false;
  if (isShortNumber(value)) return /pass|pin/.test(words) && /^\d{4}/.test(value);
  return isSure(words) || !(isPlainWords(value) || isPath(value));
}

/** Matches the name that introduces a value: `NAME=`, `Name: `, `"name": ` or `--name `, and any leading `-H` flag. */
const NAME =
  /(?<![\w-])((?:-H|--headers?)[ =]\\?["']?(?=[\w-]{1,64}:))?(-{0,2}[A-Za-z][\w-]{0,63})(\\{0,3}["']?(?: ?= ?|:(?!\/\/) ?)|(?<=(?<![\w-])(?:-|X-)[\w-]{1,65}) )/g;
/** Matches a value's opening quote and a scheme such as `Bearer`. This prefix stays visible when a value is masked. */
const LEAD = /(\\{0,3}["'])?(?:(?:Bearer|Basic|[Tt]oken) +)?/y;

/** Patterns that find where a secret value ends, by context. They are greedy, since a password can hold any symbol. */
const VALUE = {
  reference: /\$\{[^{}\n]{1,200}\}(?!\w)|\$\([^)\n]{0,200}\)|`[^`\n]{0,200}`|\$?\{\{[^}\n]{0,200}\}\}|<[\w .-]{1,60}>/y,
  '"': /[^"\n]*[^"\n\\]/y,
  "'": /[^'\n]+/y,
  inQuotes: /(?!-)[^\s"'`]*[^\s"'`\\;]/y,
  inQuery: /(?:[^\s"'&]|&(?![\w.-]{1,40}=))+/y,
  inConnectionString: /(?:[^\n"';]|;(?![\s"']|[\w ]{1,40}=|$))+/y,
  bare: /(?!-)\S*[^\s"'\\;,)\]}]/y,
};

/** Matches a chained command, such as `;curl` in `TOKEN=x;curl`. The command stays visible, to show what will run. */
const NEXT_COMMAND = /(?<=.)(?:\$\(|&&|[`;|]) ?[a-z./~][a-z./~_-]{1,99}(?:[\s)`;|]|$)/;

function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** Picks the `VALUE` pattern by the value's opening quote, or else by the character before the name, such as `?`. */
function valuePattern(before: string, name: string, quote: string | undefined, separator: string): RegExp {
  const mark = quote?.at(-1) ?? before.at(-1);
  if (mark === '"' || mark === "'") return quote || separator.includes(':') ? VALUE[mark] : VALUE.inQuotes;
  if (mark === '`') return VALUE.inQuotes;
  if (mark === '?' || mark === '&') return VALUE.inQuery;
  // `;Password=` is part of a connection string, but `;TOKEN=` in capitals sets a shell variable.
  return /; ?$/.test(before) && /^([A-Z][a-z]|PWD$|password$)/.test(name) ? VALUE.inConnectionString : VALUE.bare;
}

/** Whether the text after `name:` is a sentence and not a secret, as in "Password: ask the team". */
function isProse(name: string, rest: string): boolean {
  const [, word] = /^([A-Za-z][a-z]{0,11})(?:,? [A-Za-z(|]|\.(?:\s|$))/.exec(rest) ?? [];
  return word !== undefined && (word.length <= 3 || !/pass|pw|secret/i.test(name));
}

/** The values in free text that follow a secret's name, as in `TOKEN=…`. */
export function namedValues(text: string): SecretSpan[] {
  if (!/[=: ]/.test(text)) return [];
  const spans: SecretSpan[] = [];
  let read = 0;
  for (const match of matchesOf(text, NAME)) {
    const [whole, headerFlag = '', name = '', separator = ''] = match;
    if (match.index < read || !(headerFlag || isSecretName(name))) continue;
    const [lead = '', quote] = matchAt(LEAD, text, match.index + whole.length) ?? [];
    const start = match.index + whole.length + lead.length;
    const nameStart = match.index + headerFlag.length;
    const pattern = valuePattern(text.slice(Math.max(0, nameStart - 2), nameStart), name, quote, separator);
    const value =
      matchAt(VALUE.reference, text, start)?.[0] ?? matchAt(pattern, text, start)?.[0].split(NEXT_COMMAND)[0] ?? '';
    read = start + value.length;
    const isSentence =
      !lead && !headerFlag && /^(:| =) $/.test(separator) && isProse(name, text.slice(start, start + 20));
    // In `-H host:8080`, the flag gives a host and a port, not a header.
    const isHeader = headerFlag !== '' && !/^[\d/]+$/.test(value);
    if (!isSentence && isSecretByName(name, value, isHeader)) spans.push([start, read]);
  }
  return spans;
}
