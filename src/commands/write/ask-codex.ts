import { isProjectFile } from '../../model/config/files.ts';
import { hasProjectFile } from '../../model/config/setup.ts';
import type { Message } from '../../model/review.ts';
import { isProfileName } from '../../model/subjects/profiles/names.ts';
import { withoutTrust } from '../../model/subjects/trust/lookup.ts';
import { type CodexOpinion, describeRejection, distinctRejections, type Rejection } from '../../model/verdict.ts';
import { checkLoads, inTurns, type Launch } from '../../system/codex/loads.ts';
import { leavesOf, sameValue } from '../../toml/values.ts';
import type { Plan } from '../../writers/plan.ts';

/** Has the installed Codex load the result. `elsewhere` is the same plan in each other project that it switches on. */
export async function askCodexAbout(plan: Plan, elsewhere: readonly Plan[]): Promise<CodexOpinion> {
  const here = await opinionOn(plan, launchesFor(plan));
  const withConfig = elsewhere.filter(({ after }) => hasProjectFile(after.project));
  const others = await inTurns(withConfig, (other) => opinionOn(other, [{ inProject: true }]));
  return others.find(({ introduced }) => introduced.length > 0) ?? here;
}

/** Each way of starting Codex that the plan can affect. A trust entry cannot break an overlay. */
function launchesFor({ before, after, updates }: Plan): Launch[] {
  const settingsChanged = !sameValue(withoutTrust(before.user.doc.data), withoutTrust(after.user.doc.data));
  const userChanged = before.user !== after.user;
  const profiles = [...after.overlays]
    .filter(([name, file]) => isProfileName(name) && (file !== before.overlays.get(name) || settingsChanged))
    .map(([profile]) => ({ profile }));
  const inProject =
    hasProjectFile(after.project) && (userChanged || updates.some(({ path }) => isProjectFile(after, path)));
  return [...(userChanged || profiles.length === 0 ? [{}] : []), ...profiles, ...(inProject ? [{ inProject }] : [])];
}

async function opinionOn(plan: Plan, launches: Launch[]): Promise<CodexOpinion> {
  const verdict = await checkLoads(plan.after, launches);
  if (verdict.state !== 'rejects') return { verdict, introduced: [], existing: [] };
  const earlier = await checkLoads(plan.before, launches);
  const old = earlier.state === 'rejects' ? earlier.rejections : [];
  // Codex names one fault a run, so a new message may be an old fault that the mended one had hidden.
  const isOld = (rejection: Rejection): boolean =>
    old.some(
      ({ message, profile }) =>
        message === rejection.message || (profile === rejection.profile && !blamesChange(rejection, plan)),
    );
  return {
    verdict,
    introduced: toMessages(verdict.rejections.filter((rejection) => !isOld(rejection))),
    existing: toMessages(
      verdict.rejections.filter(isOld),
      'That was so before this change. `codex-setup doctor --fix` can help.',
    ),
  };
}

function blamesChange({ key }: Rejection, { changes }: Plan): boolean {
  const written = changes.flatMap((change) =>
    change.op === 'set' ? leavesOf(change.value, change.path.map(String)) : [],
  );
  return written.some(({ path }) => path.join('.') === key);
}

function toMessages(rejections: readonly Rejection[], remedy?: string): Message[] {
  return distinctRejections(rejections).map((rejection) => ({
    severity: 'error',
    message: describeRejection(rejection),
    place: rejection.place,
    remedy,
  }));
}
