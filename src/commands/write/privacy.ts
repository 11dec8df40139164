import type { FileUpdate } from '../../model/config/change.ts';
import { fileAt } from '../../model/config/setup.ts';
import { secretsIn } from '../../model/secrets/mask.ts';
import { withoutTrust } from '../../model/subjects/trust/lookup.ts';
import { formOf } from '../../system/save.ts';
import type { Plan } from '../../writers/plan.ts';

const READABLE_BY_OTHERS = 0o044;

/** A save keeps a file's mode, unless that would let others read a secret that it adds. Windows has no such modes. */
export function keptPrivate({ before, after, updates }: Plan): FileUpdate[] {
  return updates.map((update) => {
    if (after.machine.platform === 'win32' || !((formOf(update.path).mode ?? 0) & READABLE_BY_OTHERS)) return update;
    const [old = [], now = []] = [before, after].map((setup) =>
      secretsIn(withoutTrust(fileAt(setup, update.path).doc.data)),
    );
    return now.some(({ text }) => !old.some((known) => known.text === text))
      ? { ...update, makesPrivate: true }
      : update;
  });
}
