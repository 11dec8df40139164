import type { FileUpdate } from '../../model/config/change.ts';
import { fileAt } from '../../model/config/setup.ts';
import { secretsIn } from '../../model/secrets/mask.ts';
import { withoutTrust } from '../../model/subjects/trust/lookup.ts';
import { formOf } from '../../system/save.ts';
import { sameValue } from '../../toml/values.ts';
import type { Plan } from '../../writers/plan.ts';

const READABLE_BY_OTHERS = 0o044;

/** A save keeps a file's mode, unless that would let others read a secret that it adds. Windows has no such modes. */
export function keptPrivate({ before, after, updates }: Plan): FileUpdate[] {
  return updates.map((update) => {
    if (after.machine.platform === 'win32' || !((formOf(update.path).mode ?? 0) & READABLE_BY_OTHERS)) return update;
    const old = withoutTrust(fileAt(before, update.path).doc.data);
    // Searching for secrets is slow, and a key that has not changed holds no new one.
    const candidates = Object.entries(withoutTrust(fileAt(after, update.path).doc.data)).flatMap(([key, value]) =>
      sameValue(old[key], value) ? [] : secretsIn(value, [key]),
    );
    const known = candidates.length > 0 ? secretsIn(old).map(({ text }) => text) : [];
    return candidates.some(({ text }) => !known.includes(text)) ? { ...update, makesPrivate: true } : update;
  });
}
