import { findKind, isConfigKind } from '../../model/config/files.ts';
import type { Project } from '../../model/config/setup.ts';
import type { Review } from '../../model/review.ts';
import type { CodexOpinion, Verdict } from '../../model/verdict.ts';
import { waitLongerForCodex } from '../../system/codex/run.ts';
import { host } from '../../system/host.ts';
import { assess, asWarning } from '../../writers/assess.ts';
import { makePlan, type Plan } from '../../writers/plan.ts';
import { asJudged, judgePlan } from '../../writers/verify.ts';
import { loadEveryWay } from '../doctor/rejections.ts';
import { accessRemarks } from './access-remarks.ts';
import { askCodexAbout, inProject } from './ask-codex.ts';
import { isKnownGood, judgeAlone, newValues } from './judge-alone.ts';
import { needsCheck } from './policies.ts';
import type { WriteRequest } from './request.ts';
import { startCodexWith } from './start-codex.ts';

export type Verified = Omit<Review, 'updates'>;

/** What Codex says to loading the result, and to starting with it. With `mustPass`, no answer leaves a doubt. */
async function codexOpinion(plan: Plan, projects: readonly Project[], mustPass: boolean): Promise<CodexOpinion> {
  const values = mustPass ? newValues(plan) : [];
  const needsAnswer = values.some((value) => !isKnownGood(plan, value));
  if (needsAnswer) waitLongerForCodex();
  const [loaded, started] = await Promise.all([askCodexAbout(plan, projects), startCodexWith(plan)]);
  const { verdict } = loaded;
  if (loaded.introduced.length > 0) return loaded;
  const alone = values.length > 0 && verdict.state === 'rejects' ? await judgeAlone(plan) : undefined;
  const doubt = verdict.state === 'failed' ? verdict.reason : (alone?.doubt ?? started.doubt);
  return {
    verdict: verdict.state === 'loads' && started.sandboxStarts ? { ...verdict, sandbox: 'starts' } : verdict,
    introduced: [...started.introduced, ...(alone?.introduced ?? [])],
    existing: [...loaded.existing, ...started.existing].slice(0, 1),
    doubt: needsAnswer ? doubt : undefined,
  };
}

/** Puts a plan through our own checks and Codex's, here and in each other project that it switches on. */
export async function verify(plan: Plan, request: WriteRequest): Promise<Verified> {
  const settings = await verifySettings(plan, request);
  if (!plan.updates.some(({ path }) => findKind(plan.before, path) === 'rules')) return settings;
  const { verifyRules } = await import('./verify-rules.ts');
  return verifyRules(plan, request.policy, settings);
}

async function verifySettings(plan: Plan, { projects = [], policy }: WriteRequest): Promise<Verified> {
  const changesSettings = plan.updates.some(({ path }) => isConfigKind(findKind(plan.before, path)));
  if (!changesSettings) return { refusals: [], risks: [], remarks: [] };
  const judged = asJudged(plan);
  const isElsewhere = ({ folders, cwd }: Project): boolean => folders.length > 0 && cwd !== plan.after.project.cwd;
  const others = projects.filter(isElsewhere);
  const opinion = codexOpinion(judged, others, needsCheck(policy));
  // Codex starts in this pause, and then works beside our own checks.
  await new Promise(setImmediate);
  const { introduced, existing } = judgePlan(judged, host);
  const elsewhere = others.flatMap((project) => judgePlan(inProject(judged, project), host).introduced);
  const costs = await accessRemarks(judged);
  const assessed = assess(plan, { introduced: [...introduced, ...elsewhere], existing }, await opinion);
  return { ...assessed, remarks: [...costs, ...assessed.remarks] };
}

async function stopsAWorkingLaunch(plan: Plan): Promise<boolean> {
  const { before, after } = plan;
  const stopped = (verdict: Verdict): (string | undefined)[] =>
    verdict.state === 'rejects' ? verdict.rejections.map(({ profile }) => profile) : [];
  const [earlier, later] = [stopped(await loadEveryWay(before)), stopped(await loadEveryWay(after))];
  if (earlier.length === 0 && (await startCodexWith(plan)).introduced.length > 0) return true;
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
