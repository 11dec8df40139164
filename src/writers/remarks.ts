import type { KeyChange } from '../model/config/change.ts';
import { profileAt } from '../model/config/files.ts';
import { originsOf } from '../model/config/layers.ts';
import { obstacle } from '../model/config/overruled.ts';
import { type Resolution, resolveAll } from '../model/config/resolve.ts';
import { fileAt } from '../model/config/setup.ts';
import { shortPlace } from '../model/paths.ts';
import type { Message } from '../model/review.ts';
import { listOf } from '../model/words.ts';
import { formatKey, keyPart } from '../toml/keys.ts';
import { leavesOf, valueAt } from '../toml/values.ts';
import type { Plan } from './plan.ts';

interface Hindrance {
  key: string;
  /** The rest of the sentence. */
  outcome: string;
}

function hindrances(plan: Plan, change: KeyChange, resolution: Resolution, where: string): Hindrance[] {
  const path = keyPart(change.op === 'move' ? change.from : change.path);
  if (change.op === 'set' || change.op === 'append') {
    return leavesOf(valueAt(fileAt(plan.after, change.file).doc.data, path) ?? {}, path).flatMap((leaf) => {
      const reason = obstacle(resolution, change.file, leaf.path);
      return reason ? { key: formatKey(path), outcome: `will not take effect ${where}: ${reason}.` } : [];
    });
  }
  if (valueAt(fileAt(plan.before, change.file).doc.data, path) === undefined) return [];
  const [other] = originsOf(resolution, path);
  if (!other || other.file === change.file) return [];
  return [
    { key: formatKey(path), outcome: `will still be set ${where}, by ${shortPlace(plan.after.machine, other)}.` },
  ];
}

/** Says, at the moment of writing, which changes will not take effect here and what wins instead. */
export function effectRemarks(plan: Plan): Message[] {
  const resolutions = resolveAll(plan.after);
  const found = plan.changes.flatMap((change) => {
    if (change.op === 'write') return [];
    const profile = profileAt(plan.after, change.file);
    const main = resolutions.filter((resolution) => resolution.profile === profile);
    const here = main.flatMap((resolution) => hindrances(plan, change, resolution, 'here'));
    if (here.length > 0 || change.file !== plan.after.user.path) return here;
    // An overlay that this plan writes is meant to differ from the base.
    const others = resolutions.filter(
      (other) =>
        other.profile !== undefined &&
        plan.before.overlays.get(other.profile) === plan.after.overlays.get(other.profile),
    );
    return others.flatMap((other) => hindrances(plan, change, other, `with --profile ${other.profile}`));
  });
  const keysByOutcome = new Map<string, Set<string>>();
  for (const { key, outcome } of found) keysByOutcome.set(outcome, (keysByOutcome.get(outcome) ?? new Set()).add(key));
  return [...keysByOutcome].map(([outcome, keys]) => ({
    // That a profile differs from the base is what profiles are for.
    severity: outcome.includes(' with --profile ') ? 'note' : 'warning',
    message: `${listOf([...keys])} ${outcome}`,
  }));
}
