import { parseJson, textOf } from '../core/config/json-text.ts';
import { hooksFile } from '../core/config/setup.ts';
import { HOOKS_KEY } from '../core/keys/hooks.ts';
import { evidentSecrets, secretsInText } from '../core/secrets/free-text.ts';
import { isPlainWords, isReference } from '../core/secrets/harmless.ts';
import { isRealSecret } from '../core/secrets/mask.ts';
import type { SecretSpan } from '../core/secrets/spans.ts';
import { passwordLines } from '../core/secrets/written.ts';
import { parseRules } from '../subjects/rules/index.ts';

/** Matches code such as `get_token()` or `args.key`, so that `token = get_token()` is not mistaken for a secret. */
const CODE = /^[\w.]*[([]|^[A-Za-z_]+(\.[A-Za-z_]+)+$/;
/** Matches `$VAR`, `$(…)` and `{name}`, which a shell or a template replaces unless they are in single quotes. */
const FILLED_IN = /^\$\w+($|[/:])|\$[{(]|^\{\w+\}$/;

function isLiteral(text: string, [start, end]: SecretSpan, isEvident: boolean): boolean {
  const value = text.slice(start, end);
  // Not secrets: a placeholder, a hex colour, or text that starts with a space, as after `input('Password:`.
  if (isReference(value.replace(/[`.,)]+$/, '')) || /^(#[a-f\d]{6}\b| )/i.test(value)) return false;
  const before = text.slice(Math.max(0, start - 40), start);
  if ((!before.endsWith("'") && FILLED_IN.test(value)) || (!/["']$/.test(before) && CODE.test(value))) return false;
  // Not secrets: a count, as in `"output_tokens": 6144`, or plain words, as in "Secrets: never read these".
  if (/^[\d.]+($|[,}\]])/.test(value) && /tokens|limit|budget|count|max/i.test(before)) return false;
  if (isPlainWords(value) && /(secrets|credentials|tokens|keys|passwords): $/i.test(before)) return false;
  const looksReal = isRealSecret({ path: [], text: value });
  if (!isEvident) return looksReal && !/\[.*\]/.test(value);
  return looksReal || /\d|\n/.test(value) || /(["':]|\b[A-Z_]+=|Bearer )$/.test(before);
}

/** Matches random-looking text that is not secret: document links, UUIDs, `\u` escapes, hashes and public keys. */
const IDS_IN_TEXT =
  /https:\/\/(?:[\w-]+\.)*(?:(?:docs|drive|colab\.research)\.google\.com|notion\.(?:so|site)|figma\.com|sharepoint\.com|dropbox\.com|miro\.com|loom\.com|atlassian\.net|youtube\.com|youtu\.be)\/[^\s"'`)]*|\b[a-f\d]{8}(?:-[a-f\d]{4}){3}-[a-f\d]{12}\b(?<!:\/\/\S{36,236})|\\u[a-f\d]{4}|\b(?:sha\d+-|ssh-(?:rsa|ed25519) )[\w+/=]+/gi;

/** The numbers of the lines in a script or prose that contain a secret. `known` lists secrets found in other files. */
export function secretLines(text: string, known: readonly string[]): number[] {
  const withoutIds = text.replace(IDS_IN_TEXT, (id) => ' '.repeat(id.length));
  const spans = [
    ...evidentSecrets(text).filter((span) => isLiteral(text, span, true)),
    ...secretsInText(withoutIds).filter((span) => isLiteral(text, span, false)),
  ];
  const written = passwordLines(text);
  let start = 0;
  return text.split('\n').flatMap((line, index) => {
    const [from, to] = [start, start + line.length];
    start = to + 1;
    const isSecret = spans.some(([a, b]) => a < to && b > from) || known.some((secret) => line.includes(secret));
    return isSecret || written.includes(index + 1) ? index + 1 : [];
  });
}

/** The numbers of the lines that hold a secret. Skips the hooks in `hooks.json`, which are checked separately. */
export function secretLinesOf(name: string, text: string, known: readonly string[]): number[] {
  if (name === 'hooks.json') {
    const others = hooksFile(name, text).fault ? [] : parseJson(text).children.filter(({ key }) => key !== HOOKS_KEY);
    return others.flatMap((node) => (secretLines(node.label + textOf(node), known).length > 0 ? node.line : []));
  }
  if (!name.endsWith('.rules')) return secretLines(text, known);
  // Join each rule's words into one command, since a secret may be recognisable only by the flag before it.
  const rules = parseRules({ path: name, text }).rules;
  const commands = rules.filter(({ pattern }) => secretLines(pattern.flat().join(' '), []).length > 0);
  const joined = secretLines(text.replace(/["'], *["']/g, ' '), []);
  return [...new Set([...secretLines(text, known), ...joined, ...commands.map(({ line }) => line)])];
}
