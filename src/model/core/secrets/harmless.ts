import { looksRandom } from './generated.ts';

/** Matches a reference to a secret: `$TOKEN`, `%TOKEN%`, `$(gh auth token)`, `{{template}}` or `op://…`. */
const REFERENCE =
  /^(\$(\d|[A-Z_][A-Z\d_]*|[a-z_]{0,30}(token|key|secret|pass|password))|\$\{(\w+:)?[\w.][\w.-]*(:\?.*|:-(\$\w+)?)?\}|%\w+%|\$env:\w+|\$\(.*\)|`.*`|\$?\{\{.*\}\}|op:\/\/.*)$/;
/** A placeholder for the reader to fill in, such as `<token>`, `YOUR_API_KEY`, `sk-...` or `xxxx`. */
const BLANK_TO_FILL =
  /^(<[\w .-]+>|([a-z]{2,4}[-_])?(\.{3}|…|x{3,}|(your|insert|replace|paste)([-_ ][a-z]+)+)|redacted)$/i;
const SCHEME = /^(Bearer|Basic|[Tt]oken) +/;

const ROOTED = /^(~|\.\.?|\$\w+|\$\{\w+\}|%\w+%|[A-Z]:|\\+[.?]|\/(Users|[a-z][a-z\d_-]{2,20}))[\\/]/;
const STARTS_WITH_FOLDER = /^(\/|\\{2,})?[.@]?[A-Za-z][a-z]*([-_][a-z]+)*[\\/]/;
const BASE64 = /^(?!\/(home|Users|opt|tmp|usr|var)\/)[A-Za-z\d+/]{16,}=*$/;

const WORD = /^([A-Za-z]+|v?\d{1,4})$/;
/** A phrase of more words than this may be a passphrase. */
const MAX_WORDS = 3;

/** Whether the value only refers to a secret or is a placeholder for one, and so need not be hidden. */
export function isReference(value: string): boolean {
  const text = value.replace(SCHEME, '');
  return REFERENCE.test(text) || BLANK_TO_FILL.test(text);
}

export function isPath(text: string): boolean {
  // Base64 contains slashes as a path does, but far more capital letters.
  const isBase64 = BASE64.test(text) && text.replace(/[^A-Z]/g, '').length > text.length / 6;
  return !isBase64 && (ROOTED.test(text) || STARTS_WITH_FOLDER.test(text));
}

/** Whether the text is surely a path and not a password: it starts at a root, or ends in a known extension. */
export function isFilePath(text: string): boolean {
  const hasExtension = /^[\w.\\/-]+\.(json|pem|key|p8|p12|pfx|crt|txt|ya?ml|toml|env|db|sock)$/.test(text);
  return hasExtension || (isPath(text) && !/^\w\w/.test(text) && !/[!#&*?^]/.test(text));
}

/** Whether the text is a package name with a scope or a version, such as `@acme/tool` or `tool@1.2.3`. */
export const isPackage = (text: string): boolean =>
  /^(@[a-z][a-z\d-]*\/)?[a-z][a-z\d.-]*(@|==)(latest|[\^~]?\d+(\.\d+){1,2})$|^@[a-z][a-z\d-]*\/[a-z\d.-]+$/.test(text);

export const isAddress = (text: string): boolean => /^[a-z][a-z\d+:.-]{1,30}:\/\/\S*$/.test(text);

/** Whether the text is a number of at most five characters, such as a port or a timeout. */
export const isShortNumber = (text: string): boolean => /^[\d_.+-]{1,5}$/.test(text);

/** Whether the text is ordinary words, such as `ENG`, `us-east-1`, `repos,issues` or `me@example.com`. */
export function isPlainWords(text: string): boolean {
  const phrases = text.split(/, ?/).map((phrase) => phrase.split(' '));
  const isWord = (word: string): boolean =>
    word.split(/[-_./@]/).every((part) => WORD.test(part)) && !looksRandom(word);
  return phrases.every((words) => words.length <= MAX_WORDS && words.every(isWord));
}

/** A commit hash or a SHA-256 digest, alone or in a comma-separated list. */
const DIGESTS = /(?<![A-Za-z\d])(?:(?:[a-f\d]{64}|[a-f\d]{40})(?![A-Za-z\d]),?)+/g;
/** Matches a word that marks the hex after it as a public hash: `--rev`, `sha256:`, `IMAGE_DIGEST=`, `pinned to`. */
const DIGEST_NAME =
  /(?<![a-z])(sha\d*(s|sums?)?|commits?|rev|revision|ref|digest|checksum|fingerprint|checkout|pin(ned)?|tag|version|trusted_\w*hash|hard)\W{1,4}((to|at|is) )?$/i;
/** Matches text that marks the hex after it as a version, such as `owner/repo@`, `repo#` or `registry/image:`. */
const VERSION_MARK = /(\w[@#]|\w\/[\w.-]+:|nixpkgs\/)$/;
const MAX_CONTEXT = 120;

const PUBLIC_IDS = [
  // A package's integrity hash, as in a lock file.
  /\bsha(?:256|384|512)-[\w+/]{43,86}/g,
  // The ids of Codex's apps, of a Supabase project, and of Slack's teams, channels and users.
  /\b(?:connector|asdk_app|plugin)_[a-f\d]{32}|project[-_]ref[= ][a-z]{20}\b|\b[TCU]0[A-Z\d]{7,9}\b/g,
  // A reference to an item in 1Password.
  /\bop:\/\/\S+/g,
  // A strftime format, such as `%Y-%m-%dT%H`.
  /(?:%[A-Za-z][-:_TZ]?){3,}/g,
];

function isPin(before: string): boolean {
  const word = before.slice(before.lastIndexOf(' ') + 1);
  const isWebPage = /https?:\/\//.test(word) && !word.includes('git');
  return DIGEST_NAME.test(before) || (VERSION_MARK.test(word) && !isWebPage);
}

const zeros = ({ length }: string): string => '0'.repeat(length);

/** Overwrites public ids and hashes with zeros of the same length, so that they are not mistaken for secrets. */
export function withoutPublicIds(text: string): string {
  const unpinned = text.replace(DIGESTS, (digests, index: number) =>
    isPin(text.slice(Math.max(0, index - MAX_CONTEXT), index)) ? zeros(digests) : digests,
  );
  return PUBLIC_IDS.reduce((rest, id) => rest.replace(id, zeros), unpinned);
}
