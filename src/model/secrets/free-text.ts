import { looksRandom } from './generated.ts';
import { isPath, isPlainWords, isReference } from './harmless.ts';
import { knownForms } from './known-forms.ts';
import { namedValues } from './named-values.ts';
import { type Span, shifted, spansOf } from './spans.ts';

/** A word, without the brackets and stops around it. */
const WORD = /[^\s"'`“”‘’([{<>|,;][^\s"'`“”‘’]*[^\s"'`“”‘’)\]}>,;.:\\]/g;
/** The name in `NAME=value`, `--flag=value` and `a=1,b=2`. */
const LABEL = /(?:^|[,;&])-{0,2}(?:[A-Z]?[a-z_.-]{2,40}|[A-Z][A-Z\d_]{1,60}|(?:[A-Z]?[a-z]{3,12}){2,4})=(?!=|$)/g;
const ADDRESS = /^(.*?:\/\/)(?:([^/?#]*)@)?([^/?#]*)/;
const ADDRESS_PART = /(?<secret>[^/?#&=;]+)/dg;

/** A commit or a digest, and what comes before one that is used as such. */
const DIGEST = /(?<![A-Za-z\d])(?:[a-f\d]{64}|[a-f\d]{40})(?![A-Za-z\d])/g;
const BEFORE_DIGEST =
  /(\w[@#]|\w\/[\w.-]+:|(?<![a-z])(sha\d*(sums?)?|commits?|rev|revision|ref|digest|checksum|fingerprint|checkout|pin(ned)?|tag|version|trusted_\w*hash|hard)\W{1,4}((to|at|is) )?)$/i;
/** Generated, and public: an integrity hash, and the ids of Codex's apps and of a Supabase project. */
const PUBLIC_ID =
  /\bsha(256|384|512)-[\w+/]{43,86}|\b(connector|asdk_app|plugin)_[a-f\d]{32}|project[-_]ref[= ][a-z]{20}\b/g;
const PACKAGE = /^(@[a-z][a-z\d-]*\/)?[a-z][a-z\d.-]*(@|==)(latest|[\^~]?\d+(\.\d+)+)$|^@[a-z][a-z\d-]*\/[a-z\d.-]+$/;
/** Hosts whose paths hold commits and account ids, never a token. */
const PUBLIC_HOST =
  /(^|\.)(github(usercontent)?\.com|gitlab\.com|huggingface\.co|microsoftonline\.com|ai\.cloudflare\.com)$/;
const BEFORE_ID = /\/(accounts|projects|tenants|subscriptions|workspaces|orgs|organizations|spaces)\/$/;
/** A shorter generated part of a host's name is a deployment's id. */
const MIN_SECRET_LABEL = 28;
const CONTEXT = 40;

const before = (text: string, index: number): string => text.slice(Math.max(0, index - CONTEXT), index);

/** Puts zeros, which look like nothing, in the place of what is generated but public. */
function withoutPublicIds(text: string): string {
  const zeros = ({ length }: string): string => '0'.repeat(length);
  return text
    .replace(DIGEST, (digest, index: number) => (BEFORE_DIGEST.test(before(text, index)) ? zeros(digest) : digest))
    .replace(PUBLIC_ID, zeros);
}

/** Only the part that is generated is hidden, so that the reader still sees where the address leads. */
function inAddress(address: string, [origin, scheme = '', user = '', host = '']: RegExpExecArray): Span[] {
  const isToken = user !== '' && !user.includes(':') && !isPlainWords(user) && !isReference(user);
  const labels = spansOf(host, /(?<secret>\w+)/dg, (label) => label.length >= MIN_SECRET_LABEL && looksRandom(label));
  const rest = address.slice(origin.length);
  const pathEnd = PUBLIC_HOST.test(host) || scheme.endsWith('file://') ? rest.search(/\?|$/) : 0;
  const parts = spansOf(rest, ADDRESS_PART, looksRandom).filter(
    ([start]) => start >= pathEnd && !BEFORE_ID.test(before(rest, start)),
  );
  return [
    ...(isToken ? [[scheme.length, scheme.length + user.length] as const] : []),
    ...shifted(labels, origin.length - host.length),
    ...shifted(parts, origin.length),
  ];
}

function inValue(value: string): Span[] {
  const address = ADDRESS.exec(value);
  if (address) return [...inWord(address[1]?.slice(0, -3) ?? ''), ...inAddress(value, address)];
  return looksRandom(value) && !isPath(value) && !PACKAGE.test(value) ? [[0, value.length]] : [];
}

function inWord(word: string): Span[] {
  const addressStart = word.search(/:\/\/|$/);
  const labels = [...word.slice(0, addressStart).matchAll(LABEL)].filter(([label]) => !looksRandom(label));
  const starts = [0, ...labels.map((label) => label.index + label[0].length)];
  return starts.flatMap((start, index) => shifted(inValue(word.slice(start, labels[index]?.index)), start));
}

/** The secrets that a name or a form gives away, which holds in any place. */
export const evidentSecrets = (text: string): Span[] => [...knownForms(text), ...namedValues(text)];

/** The secrets in a URL, a command line, a comment or a message, where a generated word is one too. */
export function secretsInText(text: string): Span[] {
  const words = [...withoutPublicIds(text).matchAll(WORD)];
  return [...evidentSecrets(text), ...words.flatMap((word) => shifted(inWord(word[0]), word.index))];
}
