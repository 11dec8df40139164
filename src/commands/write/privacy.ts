import type { FileUpdate } from '../../model/config/change.ts';
import { findKind } from '../../model/config/files.ts';
import { fileAt, sourceAt } from '../../model/config/setup.ts';
import { secretsIn } from '../../model/secrets/mask.ts';
import { parseRules } from '../../model/subjects/rules/parse.ts';
import { secretsInCommand } from '../../model/subjects/rules/secrets.ts';
import { withoutTrust } from '../../model/subjects/trust/lookup.ts';
import { formOf } from '../../system/save.ts';
import { sameValue } from '../../toml/values.ts';
import type { Plan } from '../../writers/plan.ts';

const READABLE_BY_OTHERS = 0o044;

function settingsGainSecret({ before, after }: Plan, path: string): boolean {
  const old = withoutTrust(fileAt(before, path).doc.data);
  // Searching for secrets is slow, and a key that has not changed holds no new one.
  const candidates = Object.entries(withoutTrust(fileAt(after, path).doc.data)).flatMap(([key, value]) =>
    sameValue(old[key], value) ? [] : secretsIn(value, [key]),
  );
  const known = candidates.length > 0 ? secretsIn(old).map(({ text }) => text) : [];
  return candidates.some(({ text }) => !known.includes(text));
}

function rulesGainSecret({ before, after }: Plan, path: string): boolean {
  const { text: old = '' } = sourceAt(before, path);
  const secrets = parseRules(sourceAt(after, path)).rules.flatMap(({ pattern }) => secretsInCommand(pattern.flat()));
  return secrets.some(({ text }) => !old.includes(text));
}

/** A save keeps a file's mode, unless that would let others read a secret that it adds. Windows has no such modes. */
export function keptPrivate(plan: Plan): FileUpdate[] {
  const { after, updates } = plan;
  return updates.map((update) => {
    if (after.machine.platform === 'win32' || !((formOf(update.path).mode ?? 0) & READABLE_BY_OTHERS)) return update;
    const gainsSecret = findKind(after, update.path) === 'rules' ? rulesGainSecret : settingsGainSecret;
    return gainsSecret(plan, update.path) ? { ...update, makesPrivate: true } : update;
  });
}
