import { type Change, inFile } from '../model/config/change.ts';
import { machineStateIn, type Omission } from '../model/config/machine-state.ts';
import { assertParsed, type ConfigFile, placeOf } from '../model/config/setup.ts';
import { UsageFailure } from '../model/failure.ts';
import { MASK, secretsIn } from '../model/secrets/mask.ts';
import { holderOf } from '../model/secrets/omissions.ts';
import { withoutTrust } from '../model/subjects/trust/lookup.ts';
import { formatValue } from '../toml/format.ts';
import { formatKey, keyPart } from '../toml/keys.ts';
import { leavesOf, sameValue, type TomlTable, valueAt } from '../toml/values.ts';
import { mergeEdits } from './merge.ts';
import { without } from './portable.ts';

/** A file copied from a masked report would put asterisks in the place of a secret. */
export function refuseMasks(source: ConfigFile): void {
  const settings = withoutTrust(source.doc.data);
  const masked = leavesOf(settings).find(({ value }) => formatValue(value).match(/\*+/g)?.includes(MASK));
  if (!masked) return;
  throw new UsageFailure(
    `${formatKey(masked.path)} holds ${MASK}, the mask of a secret.`,
    'Remove it from the file, or make the file with `codex-setup export`. Nothing was written.',
    placeOf(source, masked.path),
  );
}

/** A shared file has at most a stand-in where this machine has the real secret. Only another secret replaces one. */
function overwrittenSecrets(source: TomlTable, target: TomlTable): Omission[] {
  const { projects: _, hooks: __, ...settings } = target;
  const holders = secretsIn(settings).flatMap(({ path }) => {
    const key = keyPart(path);
    const incoming = valueAt(source, key);
    const isLost = incoming !== undefined && !sameValue(incoming, valueAt(target, key));
    return isLost && secretsIn(incoming, key).length === 0 ? [holderOf(target, path)] : [];
  });
  const distinct = new Map(holders.map((path) => [formatKey(path), path]));
  return [...distinct.values()].map((path) => ({ path, kind: 'secret', reason: 'yours holds a secret, and stays' }));
}

/** The parts of `source` that are not applied to `target`. */
export function notApplied(source: ConfigFile, target: ConfigFile): Omission[] {
  return [...machineStateIn(source.doc.data), ...overwrittenSecrets(source.doc.data, target.doc.data)];
}

export function applyChanges(source: ConfigFile, target: ConfigFile): Change[] {
  const { text, doc } = assertParsed(target);
  const incoming = without(source.doc, notApplied(source, target));
  // With nothing to keep, the file arrives whole: its layout, and the comments that belong to no key.
  if (!text?.trim() && incoming.text.trim()) return [{ op: 'write', file: target.path, text: incoming.text }];
  return inFile(target.path, mergeEdits(incoming, doc.data));
}
