import { namesOf } from '../../../toml/keys.ts';
import { memoizeByText } from '../../../toml/memoize.ts';
import { isTable, type KeyPath, newTable, type TomlTable, type TomlValue } from '../../../toml/values.ts';
import { formatValue } from '../../../toml/write/format.ts';
import { factsAt } from '../keys/facts.ts';
import { MCP_SERVERS } from '../keys/mcp.ts';
import { MODEL_PROVIDERS } from '../keys/providers.ts';
import type { KeyFacts, SecretPlace } from '../keys/row.ts';
import { PROJECTS_KEY } from '../keys/trust.ts';
import {
  evidentSecrets,
  isShortWords,
  secretsAfter,
  secretsInArgument,
  secretsInText,
  withArgument,
} from './free-text.ts';
import { looksRandom } from './generated.ts';
import { isPath, isPlainWords, isReference, isShortNumber } from './harmless.ts';
import { isSecretByName, isSecretName } from './names.ts';
import type { SecretSpan } from './spans.ts';

/** Decides how a key's value is masked. A `setting`, such as a model or an id, is no secret even if it looks random. */
type PlaceKind = SecretPlace | 'variable name' | 'setting';

const secretPlace = ({ namesVariable, secret }: KeyFacts): PlaceKind | undefined =>
  namesVariable ? 'variable name' : secret;

/** Guesses how to mask an unknown key's value. An unknown `x.url`, say, is masked like an MCP server's `url`. */
const likelyPlace = memoizeByText((lastTwoNames): PlaceKind | undefined => {
  const names = lastTwoNames.split('\0');
  if (names.includes('headers')) return 'header';
  const keys = [MCP_SERVERS, MODEL_PROVIDERS].flatMap((table) => [
    [table, '*', ...names],
    [table, '*', ...names.slice(-1)],
  ]);
  return keys.map((key) => secretPlace(factsAt(key))).find(Boolean);
});

/** How to mask the value at `path`. By default, it is masked like an environment variable's value. */
function placeAt(path: KeyPath): PlaceKind {
  const facts = factsAt(path);
  const isSetting = facts.harmless || facts.stricter || facts.combined || facts.publicId;
  return (
    secretPlace(facts) ?? (isSetting ? 'setting' : (likelyPlace(namesOf(path).slice(-2).join('\0')) ?? 'variable'))
  );
}

/**
 * Finds a secret that was pasted as a key's name. Apps and plugins have random-looking names, so looking random is
 * enough only for the name of a variable or a header. Other names must also match a known format, such as `ghp_…`.
 */
function secretsInName(table: KeyPath, name: string): readonly SecretSpan[] {
  if (table[0] === PROJECTS_KEY || !looksRandom(name)) return [];
  const { secret, namesVariable } = factsAt([...table, name]);
  return secret || namesVariable ? secretsInText(name) : evidentSecrets(name);
}

export const MASK = '********';

/** Masks each line of the text separately, so that a secret which spans lines does not shift line numbers. */
export const hideLines = (text: string): string => text.replace(/[^\r\n]+/g, MASK);

/** Masks each span of the text. Spans that touch or overlap get one mask. */
function hide(text: string, spans: readonly SecretSpan[]): string {
  if (spans.length === 0) return text;
  const merged: [number, number][] = [];
  for (const [start, end] of spans.toSorted(([a], [b]) => a - b)) {
    const last = merged.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  const parts = merged.map((span, at) => text.slice(merged[at - 1]?.[1], span[0]) + hideLines(text.slice(...span)));
  return parts.join('') + text.slice(merged.at(-1)?.[1]);
}

/** Masks the secrets inside free text: a URL, a command line, a comment, a message. */
export const maskInside = (text: string): string => hide(text, secretsInText(text));

function maskSetting(name: string, text: string): string {
  // A sentence, or a setting with a secret-sounding name, may hold an API key. Mask random-looking words there too.
  const mayHoldKey = text.includes(' ') || isSecretName(name);
  return mayHoldKey ? maskInside(text) : hide(text, evidentSecrets(text));
}

function maskVariableName(text: string): string {
  const isName = /^\w*$/.test(text) && !looksRandom(text);
  return isName || isPlainWords(text) || isReference(text) ? maskInside(text) : MASK;
}

/** Matches a password that contains a quote, or that is written in groups of four, as in `abcd efgh ijkl mnop`. */
const BROKEN_WORD = /^[^\s"'`]*["'`][^\s:]*$|^(\w{4} ){3,}\w{4}$/;

function maskLoneValue(name: string, text: string): string {
  if (BROKEN_WORD.test(text) && looksRandom(text.replaceAll(' ', '')) && !isPath(text)) return MASK;
  if (/(tenant|client|subscription)[-_]?id$/i.test(name) && /^[a-f\d]{8}-[a-f\d-]{27}$/i.test(text)) return text;
  const masked = maskInside(text);
  const isNamedDigest =
    masked === MASK && /^[\w,]+$/.test(text) && secretsAfter(withArgument('', name), text).length === 0;
  return isNamedDigest ? text : masked;
}

/** Masks one string of a config. For an item of an array, `earlier` is the items before it, as a command line. */
export function maskString(path: KeyPath, text: string, earlier = ''): string {
  const place = placeAt(path);
  const name = path.findLast((step) => typeof step === 'string') ?? '';
  if (place === 'setting') return maskSetting(name, text);
  if (place === 'variable name') return maskVariableName(text);
  if (isSecretByName(place === 'whole' ? 'secret' : name, text, place === 'header')) return MASK;
  if (typeof path.at(-1) !== 'number') return maskLoneValue(name, text);
  // Use the server's name as a guess at the program, since flags vary by program: for `mysql`, `-p` is the password.
  const program = withArgument('', String(path.at(-3) ?? ''));
  return hide(text, secretsInArgument(program + earlier, text));
}

export const maskName = (table: KeyPath, name: string): string => hide(name, secretsInName(table, name));

/** The key's path, with any secret that was pasted as one of its names masked. */
export function maskKey<Path extends KeyPath>(path: Path): Path[number][] {
  return path.map((step, depth) => (typeof step === 'string' ? maskName(path.slice(0, depth), step) : step));
}

/** A key name in `path` may itself be a pasted secret. This masks each copy of such a secret in the message `text`. */
export function maskMentions(path: KeyPath, text: string): string {
  const secrets = path.flatMap((step, depth) =>
    typeof step === 'string' ? secretsInName(path.slice(0, depth), step).map((span) => step.slice(...span)) : [],
  );
  return secrets.reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
}

export interface Secret {
  path: KeyPath;
  text: string;
}

function maskTable(path: KeyPath, table: TomlTable, found: Secret[]): TomlTable {
  const masked = newTable();
  for (const [index, [key, inner]] of Object.entries(table).entries()) {
    const name = maskName(path, key);
    if (name !== key) found.push({ path: [...path, key], text: key });
    // Two secret key names can both become `********`, so a number is appended to keep the keys distinct.
    masked[name !== key && name in masked ? name + index : name] = maskValue([...path, key], inner, found);
  }
  return masked;
}

/** Whether a list of arguments is only short words. One test of the whole list is far faster than one for each item. */
function isPlainCommand(path: KeyPath, items: TomlValue[]): boolean {
  const isCommand = ['command', 'arguments'].includes(placeAt(path)) && !isSecretName(namesOf(path).at(-1) ?? '');
  if (!isCommand || items.some((item) => typeof item !== 'string')) return false;
  return isShortWords(`${path.at(-2) ?? ''} ${items.join(' ')}`);
}

function maskItems(path: KeyPath, items: TomlValue[], found: Secret[]): TomlValue[] {
  let earlier = '';
  return items.map((item, index) => {
    const masked = maskValue([...path, index], item, found, earlier);
    if (typeof item !== 'object') earlier = withArgument(earlier, String(item));
    return masked;
  });
}

/** Masks every secret inside `value`, and adds each one to `found`. */
export function maskValue(path: KeyPath, value: TomlValue, found: Secret[] = [], earlier = ''): TomlValue {
  if (Array.isArray(value)) return isPlainCommand(path, value) ? value : maskItems(path, value, found);
  if (isTable(value)) return maskTable(path, value, found);
  const text = String(value);
  const isText = typeof value === 'string';
  const masked = isText || (typeof value === 'bigint' && !isShortNumber(text)) ? maskString(path, text, earlier) : text;
  // A number is masked whole or not at all.
  if (masked === text || (!isText && masked !== MASK)) return value;
  found.push({ path, text });
  return masked;
}

/** Finds every value and key name inside `value` that contains a secret. */
export function secretsIn(value: TomlValue, path: KeyPath = []): Secret[] {
  const found: Secret[] = [];
  maskValue(path, value, found);
  return found;
}

/** Matches placeholders such as `<token>` or `changeme`. They may be masked, but are not reported as real secrets. */
const PLACEHOLDER = /\$\{|\{\{|<.*>|your[-_ ]|redacted|placeholder|change[-_]?me|x{6}|\*{3}|\.{3}/i;

export const isRealSecret = ({ text }: Secret): boolean =>
  !PLACEHOLDER.test(text) && text.length >= 12 && /\d|[a-z].*[A-Z]/.test(text);

export const maskedText = (key: KeyPath, value: TomlValue): string => formatValue(maskValue(key, value));
