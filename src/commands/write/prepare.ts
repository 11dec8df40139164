import { dirname } from 'node:path';
import { isProjectFile, type Project, type Setup } from '../../model/config/setup.ts';
import { isWithin, shortPath } from '../../model/paths.ts';
import type { Message, Review } from '../../model/review.ts';
import { host } from '../../system/host.ts';
import { realTarget } from '../../system/links.ts';
import { assess, asWarning, oldErrors } from '../../writers/assess.ts';
import { makePlan, type Plan } from '../../writers/plan.ts';
import { effectRemarks } from '../../writers/remarks.ts';
import { asJudged, judgePlan } from '../../writers/verify.ts';
import { askCodexAbout, inProject } from './ask-codex.ts';
import { keptPrivate } from './privacy.ts';
import type { Prepared, WriteRequest } from './request.ts';

/** A cloned project could link its config to any file of the user's. */
function escapingLinks({ after, updates }: Plan): string[] {
  const { machine, project } = after;
  return updates.flatMap(({ path }) => {
    const target = realTarget(path);
    const isOwn =
      isWithin(machine.platform, project.root, target) || !isWithin(machine.platform, project.root, dirname(path));
    return isProjectFile(after, path) && !isOwn
      ? `The project's file is a link to ${shortPath(machine, target)}, which would be changed.`
      : [];
  });
}

async function verify(plan: Plan, projects: readonly Project[]): Promise<Omit<Review, 'updates'>> {
  const judged = asJudged(plan);
  const others = projects.filter(({ folders, cwd }) => folders.length > 0 && cwd !== plan.after.project.cwd);
  const opinion = askCodexAbout(judged, others);
  // Codex starts in this pause, and then works beside our own checks.
  await new Promise(setImmediate);
  const { introduced, existing } = judgePlan(judged, host);
  const elsewhere = others.flatMap((project) => judgePlan(inProject(judged, project), host).introduced);
  return assess(plan, { introduced: [...introduced, ...elsewhere], existing }, await opinion);
}

/** Plans a request and puts it through every check, without touching the user's files. */
export async function prepare(request: WriteRequest, setup: Setup): Promise<Prepared> {
  const plan = makePlan(setup, request.changes(setup));
  const updates = keptPrivate(plan);
  if (updates.length === 0) {
    const remarks = [...effectRemarks(plan), ...oldErrors(judgePlan(plan, host).existing)];
    return { plan, updates, refusals: [], risks: [], remarks };
  }

  const { verdict, refusals, risks, remarks } = await verify(plan, request.projects ?? []);
  if (request.restores?.(plan)) {
    // A fault in another file was not there before: that file has come to rely on what is taken back.
    const isRestored = ({ place }: Message): boolean => !place || updates.some(({ path }) => path === place.file);
    const regained = refusals
      .filter(isRestored)
      .map((fault) => asWarning({ ...fault, remedy: 'That is how it was before.' }));
    const broken = refusals.flatMap((fault) => (isRestored(fault) ? [] : fault.message));
    return { plan, updates, verdict, refusals: [], risks: broken, remarks: regained };
  }
  const narrowed = updates.flatMap(({ path, makesPrivate }) =>
    makesPrivate ? `${shortPath(setup.machine, path)} gains a secret, so only you will be able to read it.` : [],
  );
  const notes = [...(request.notes?.(plan) ?? []), ...narrowed].map(
    (message): Message => ({ severity: 'note', message }),
  );
  return {
    plan,
    updates,
    verdict,
    refusals,
    // Going back is what an undo is for, so the protection that goes with it needs no further consent.
    risks: request.undoes === undefined ? [...(request.risks?.(plan) ?? []), ...escapingLinks(plan), ...risks] : [],
    remarks: [...notes, ...effectRemarks(plan), ...remarks],
  };
}
