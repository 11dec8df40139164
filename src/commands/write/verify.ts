import { findKind, isConfigKind } from '../../model/config/files.ts';
import type { Project } from '../../model/config/setup.ts';
import type { Review } from '../../model/review.ts';
import type { Verdict } from '../../model/verdict.ts';
import { host } from '../../system/host.ts';
import { assess, asWarning } from '../../writers/assess.ts';
import { makePlan, type Plan } from '../../writers/plan.ts';
import { asJudged, judgePlan } from '../../writers/verify.ts';
import { loadEveryWay } from '../doctor/rejections.ts';
import { askCodexAbout, inProject } from './ask-codex.ts';
import type { WriteRequest } from './request.ts';

export type Verified = Omit<Review, 'updates'>;

/** Puts a plan through our own checks and Codex's, here and in each other project that it switches on. */
export async function verify(plan: Plan, request: WriteRequest): Promise<Verified> {
  const settings = await verifySettings(plan, request);
  if (!plan.updates.some(({ path }) => findKind(plan.before, path) === 'rules')) return settings;
  const { verifyRules } = await import('./verify-rules.ts');
  return verifyRules(plan, request.policy, settings);
}

async function verifySettings(plan: Plan, { projects = [] }: WriteRequest): Promise<Verified> {
  const changesSettings = plan.updates.some(({ path }) => isConfigKind(findKind(plan.before, path)));
  if (!changesSettings) return { refusals: [], risks: [], remarks: [] };
  const judged = asJudged(plan);
  const isElsewhere = ({ folders, cwd }: Project): boolean => folders.length > 0 && cwd !== plan.after.project.cwd;
  const others = projects.filter(isElsewhere);
  const opinion = askCodexAbout(judged, others);
  // Codex starts in this pause, and then works beside our own checks.
  await new Promise(setImmediate);
  const { introduced, existing } = judgePlan(judged, host);
  const elsewhere = others.flatMap((project) => judgePlan(inProject(judged, project), host).introduced);
  return assess(plan, { introduced: [...introduced, ...elsewhere], existing }, await opinion);
}

async function stopsAWorkingLaunch({ before, after }: Plan): Promise<boolean> {
  const stopped = (verdict: Verdict): (string | undefined)[] =>
    verdict.state === 'rejects' ? verdict.rejections.map(({ profile }) => profile) : [];
  const [earlier, later] = [stopped(await loadEveryWay(before)), stopped(await loadEveryWay(after))];
  return later.some((profile) => !earlier.includes(profile) && (profile === undefined || before.overlays.has(profile)));
}

/** A fault that comes to light as another is mended is no reason to keep both. `repair` is the first part of `plan`. */
export async function verifyRepair(plan: Plan, repair: Plan, request: WriteRequest): Promise<Verified> {
  const whole = await verify(plan, request);
  const further = makePlan(repair.after, plan.changes.slice(repair.changes.length));
  // A repair by itself lists the faults that it leaves.
  const remarks = further.updates.length > 0 ? whole.remarks : [];
  if (whole.refusals.length === 0 || (await stopsAWorkingLaunch(repair))) return { ...whole, remarks };
  if (further.updates.length === 0) return { ...whole, refusals: [], remarks };
  const { refusals } = await verify(further, request);
  return { ...whole, refusals, remarks: [...(refusals.length > 0 ? [] : whole.refusals.map(asWarning)), ...remarks] };
}
