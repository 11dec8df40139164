import { editSettings, holderOf, withoutOmissions } from '../model/bundle/settings.ts';
import { type Change, inFile, setOrRemove } from '../model/core/config/change.ts';
import type { Omission } from '../model/core/config/codex-state.ts';
import { assertParsed, type ConfigFile } from '../model/core/config/setup.ts';
import { withoutTrust } from '../model/core/config/trust.ts';
import { UsageFailure } from '../model/core/failure.ts';
import { HOOKS_KEY } from '../model/core/keys/hooks.ts';
import { PROJECTS_KEY } from '../model/core/keys/trust.ts';
import { MASK, secretsIn } from '../model/core/secrets/mask.ts';
import { type StandIn, standInsFor } from '../model/core/secrets/stand-ins.ts';
import { type ExportForm, machineStateIn } from '../model/engine/machine-state.ts';
import { mergeEdits } from '../model/engine/merge.ts';
import { formatKey, keyPart } from '../toml/keys.ts';
import { leavesOf, newTable, sameValue, startsWith, stringsAt, type TomlTable, valueAt } from '../toml/values.ts';
import { formatValue } from '../toml/write/format.ts';

/** The error for a file that cannot be used. Its exit code is 2, since `apply --check` uses 1 for drift. */
export const refusal = (message: string, remedy: string, file: string, line?: number): UsageFailure =>
  new UsageFailure(message, `${remedy} Nothing was written.`, { file, line });

/** Throws if a file has asterisks in place of a secret, as it would if copied from codex-setup's masked output. */
export function refuseMasks({ path, doc }: ConfigFile): void {
  const masked = leavesOf(withoutTrust(doc.data)).find(({ value }) => formatValue(value).match(/\*+/g)?.includes(MASK));
  if (!masked) return;
  const remedy = 'Remove it from the file, or make the file with `codex-setup export`.';
  throw refusal(
    `${formatKey(masked.path)} holds ${MASK}, the mask of a secret.`,
    remedy,
    path,
    doc.lineOf(masked.path),
  );
}

/** The settings of `target` that `source` could replace. Only these are searched for secrets, which is slow. */
const exposedTo = (source: TomlTable, target: TomlTable): TomlTable =>
  newTable(Object.entries(target).filter(([key]) => key in source && key !== PROJECTS_KEY && key !== HOOKS_KEY));

/** Finds each secret that is plain text in `target` and is read from an environment variable in `source`. */
function needlessStandIns(source: TomlTable, target: TomlTable): StandIn[] {
  return standInsFor(exposedTo(source, target)).filter(({ namedAt, variable, inList }) => {
    const isNamedIn = (data: TomlTable): boolean =>
      inList ? stringsAt(data, namedAt).includes(variable) : valueAt(data, namedAt) !== undefined;
    return isNamedIn(source) && !isNamedIn(target);
  });
}

/** Removes from `source` each setting that reads a secret from a variable, if `target` stores that secret itself. */
function withoutStandIns(source: ConfigFile, target: TomlTable): ConfigFile {
  return needlessStandIns(source.doc.data, target).reduce((file, { namedAt, variable, inList }) => {
    const names = valueAt(file.doc.data, namedAt);
    const others = inList && Array.isArray(names) ? names.filter((name) => name !== variable) : [];
    return editSettings(file, [setOrRemove(namedAt, others.length > 0 ? others : undefined)]);
  }, source);
}

/** Finds the secrets in `target` that `source` would overwrite with a non-secret value. `apply` keeps them. */
function overwrittenSecrets(source: TomlTable, target: TomlTable): Omission[] {
  const holders = secretsIn(exposedTo(source, target)).flatMap(({ path }) => {
    const key = keyPart(path);
    const incoming = valueAt(source, key);
    const isLost = incoming !== undefined && !sameValue(incoming, valueAt(target, key));
    return isLost && secretsIn(incoming, key).length === 0 ? [holderOf(path)] : [];
  });
  const distinct = new Map(holders.map((path) => [formatKey(path), path]));
  return [...distinct.values()].map((path) => ({ path, kind: 'secret', reason: 'yours holds a secret, and stays' }));
}

export function leftOut(source: TomlTable, target: TomlTable, form?: ExportForm): Omission[] {
  return [...machineStateIn(source, form), ...overwrittenSecrets(source, target)];
}

/** The parts of `source` that are not applied to `target`. */
export function notApplied(from: ConfigFile, to: ConfigFile, form?: ExportForm): Omission[] {
  const [source, target] = [from.doc.data, to.doc.data];
  const whole = leftOut(source, target, form);
  const variables = needlessStandIns(source, target)
    .filter(({ namedAt }) => !whole.some(({ path }) => startsWith(namedAt, path)))
    .map(({ namedAt, variable, inList, path }): Omission => {
      const reason = `${formatKey(path)} holds the secret itself, and stays`;
      return { path: namedAt, kind: 'secret', reason: inList ? `${variable}: ${reason}` : reason };
    });
  return [...whole, ...variables];
}

/** Returns `source` without the settings that must not be applied, such as those specific to another machine. */
export function withoutLocalSettings(source: ConfigFile, target: TomlTable, form?: ExportForm): ConfigFile {
  return withoutStandIns(withoutOmissions(source, leftOut(source.doc.data, target, form)), target);
}

export function applyChanges(source: ConfigFile, target: ConfigFile): Change[] {
  const { text, doc } = assertParsed(target);
  const incoming = withoutLocalSettings(source, doc.data).doc;
  // An empty target gets the whole source text, so that its layout and free-standing comments are kept.
  if (!text?.trim() && incoming.text.trim()) return [{ op: 'write', file: target.path, text: incoming.text }];
  return inFile(target.path, mergeEdits(incoming, doc.data));
}
