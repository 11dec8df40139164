import { formatKey, keyPart } from '../../toml/keys.ts';
import { type KeyPath, startsWith, stringAt, type TomlTable } from '../../toml/values.ts';
import type { Omission } from '../core/config/codex-state.ts';
import { hooksFile } from '../core/config/setup.ts';
import { factsAt } from '../core/keys/facts.ts';
import { HOOKS_KEY } from '../core/keys/hooks.ts';
import { CONFIG_FILE } from '../core/keys/instructions.ts';
import { MODEL_PROVIDER, MODEL_PROVIDERS } from '../core/keys/providers.ts';
import { evidentSecrets, secretsInText } from '../core/secrets/free-text.ts';
import { isPlainWords, isReference } from '../core/secrets/harmless.ts';
import { isRealSecret, maskKey, secretsIn } from '../core/secrets/mask.ts';
import type { SecretSpan } from '../core/secrets/spans.ts';
import { passwordLines } from '../core/secrets/written.ts';
import { hooksIn } from '../subjects/hooks/index.ts';
import { parseRules } from '../subjects/rules/index.ts';

/** The key to remove if the value at `path` cannot be exported. It is the whole table if that needs the value. */
export const holderOf = (path: KeyPath): KeyPath =>
  factsAt(path).vital || path.at(-1) === CONFIG_FILE ? path.slice(0, 2) : keyPart(path);

/** The keys to delete in order to remove the hooks at `paths`. A group of hooks is deleted if it would be empty. */
export function hookRemovals(data: TomlTable, paths: readonly KeyPath[]): KeyPath[] {
  const hooks = hooksIn(data).map(({ path }) => path);
  const goes = (hook: KeyPath): boolean => paths.some((path) => startsWith(path, hook) || startsWith(hook, path));
  return hooks.filter(goes).flatMap((path) => {
    const group = hooks.filter((other) => startsWith(other, path.slice(0, 3)));
    return group.every(goes) ? (path === group[0] ? [path.slice(0, 3)] : []) : [path];
  });
}

/** A value of a config that cannot be exported. */
export interface Unfit {
  path: KeyPath;
  reason(holder: KeyPath): string;
}

/** The keys to leave out of an export because of the `unfit` values. A key inside another such key is not listed. */
export function omissionsFor(data: TomlTable, unfit: readonly Unfit[]): Omission[] {
  const hooks = hookRemovals(
    data,
    unfit.map(({ path }) => path),
  );
  const holders = new Map<string, Omission>();
  for (const { path: value, reason } of unfit) {
    const isInGroup = value[0] === HOOKS_KEY && typeof value[2] === 'number';
    const path = isInGroup ? (hooks.find((hook) => startsWith(value, hook)) ?? value.slice(0, 3)) : holderOf(value);
    holders.set(formatKey(path), { path, kind: 'secret', reason: reason(path) });
  }
  const isInner = ({ path }: Omission): boolean =>
    path.some((_, depth) => holders.has(formatKey(path.slice(0, depth))));
  const omissions = [...holders.values()].filter((omission) => !isInner(omission));
  const provider = [MODEL_PROVIDERS, stringAt(data, [MODEL_PROVIDER]) ?? ''];
  return omissions.some(({ path }) => startsWith(provider, path))
    ? [...omissions, { path: [MODEL_PROVIDER], kind: 'secret', reason: 'names a provider that was left out' }]
    : omissions;
}

/** The parts of a config to leave out since they hold secrets, in the file's order. */
export function secretOmissions(data: TomlTable): Omission[] {
  const reasonAt = (path: KeyPath) => (holder: KeyPath) => {
    const inner = maskKey(path)
      .slice(holder.length)
      .findLast((step) => typeof step === 'string');
    return inner === undefined ? 'holds a secret' : `a secret in its ${inner}`;
  };
  return omissionsFor(
    data,
    secretsIn(data).map(({ path }) => ({ path, reason: reasonAt(path) })),
  );
}

/** Matches code such as `get_token()` or `args.key`, which after `token =` would otherwise pass for a secret. */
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
  const spans = [
    ...evidentSecrets(text).filter((span) => isLiteral(text, span, true)),
    ...secretsInText(text.replace(IDS_IN_TEXT, (id) => ' '.repeat(id.length))).filter((span) =>
      isLiteral(text, span, false),
    ),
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

/** The numbers of the lines that hold a secret. The hooks in `hooks.json` are skipped, as they are checked apart. */
export function secretLinesOf(name: string, text: string, known: readonly string[]): number[] {
  if (name === 'hooks.json') {
    const { hooks: _, ...rest } = hooksFile(name, text).fault ? { hooks: {} } : Object(JSON.parse(text));
    return secretLines(JSON.stringify(rest), known).map(
      () =>
        text
          .split(/"description"/, 1)
          .join()
          .split('\n').length,
    );
  }
  // A rule's words are read as one command, since a flag can show that the next word is a secret.
  const rules = name.endsWith('.rules') ? parseRules({ path: name, text }).rules : [];
  const commands = rules.filter(({ pattern }) => secretLines(pattern.flat().join(' '), []).length > 0);
  const joined = name.endsWith('.rules') ? secretLines(text.replace(/["'], *["']/g, ' '), []) : [];
  return [...new Set([...secretLines(text, known), ...joined, ...commands.map(({ line }) => line)])];
}
