import { dirname } from 'node:path';
import type { Message } from '../../model/core/checks/finding.ts';
import type { Change, FileUpdate } from '../../model/core/config/change.ts';
import { assertWithinLimits, type ConfigFile, type Project, type Setup } from '../../model/core/config/setup.ts';
import { isWithin, shortPath } from '../../model/core/machine.ts';
import { asCaveat, type Review, type Risk } from '../../model/engine/review.ts';
import type { Line } from '../../report/line.ts';
import { host, realTarget } from '../../system/host.ts';
import { fileFormOf } from '../../system/save/save.ts';
import { makePlan, type Plan } from '../../writers/plan.ts';
import { asWarning, atSource, gainsSecret, judgePlan, noEffectRemarks, oldErrors } from '../../writers/verify.ts';
import { noteMessage } from '../shared/session.ts';
import { type CheckResult, verify, verifyRepair } from './verify.ts';

/** Where the values of a change come from, which decides how strictly they are checked before saving. */
export type WritePolicy =
  /** codex-setup generated the values, such as a trust entry. They are saved even if Codex cannot check them. */
  | { name: 'built' }
  /** The user typed the values on the command line. Codex must accept each, or the command exits with code 2. */
  | { name: 'typed' }
  /** The values are the wizard's answers. Codex must accept each, or the command exits with code 1. */
  | { name: 'answered' }
  /** The values come from `apply` or `import`. `sources` maps each target path to its source file, for errors. */
  | { name: 'imported'; sources: ReadonlyMap<string, ConfigFile> }
  /** The changes from `repairs` are refused only if they break Codex. Other changes follow the `answered` policy. */
  | { name: 'repair'; repairs(setup: Setup): Change[] }
  /** Existing text moves unchanged to another file, as in `profile rename`, so faults in that text are allowed. */
  | { name: 'move' }
  /** Reverses the history entry in `file`. That entry is then deleted, and no new entry is recorded. */
  | { name: 'undo'; file: string; saved: readonly FileUpdate[] };

/** What a command wants the user to be told about its planned change. */
export interface PlanDescription {
  risks?: Risk[];
  /** Side effects to point out. They are printed in a dry run too. */
  notes?: string[];
  /** Lines that say what was done, or that there was nothing to do. */
  summary?: Line[];
  /** True if `summary` already explains the drawbacks of hiding files from Codex, so no separate note is needed. */
  summaryHasCost?: boolean;
  /** Fields to add to the `--json` result. */
  json?: object;
}

/** A change that a command asks `write` to check, confirm and save. */
export interface WriteRequest {
  policy: WritePolicy;
  /** Builds the changes. It is called again if another program edits a file before the save. */
  changes(setup: Setup): Change[];
  describe?(plan: Plan): PlanDescription;
  /** The projects that the change trusts. Their `.codex` folders are checked too. */
  projects?: Project[];
  /** Receives the `--json` result instead of printing it, for a command that nests it in a larger result. */
  takeJson?(result: object): void;
}

/** A request that has been planned and checked, and can now be shown to the user and saved. */
export interface PreparedWrite extends Review, Pick<PlanDescription, 'summary' | 'json'> {
  request: WriteRequest;
  plan: Plan;
  /** A remark that `summary` already covers. It is skipped whenever the summary is printed. */
  inSummary?: Message;
}

const READABLE_BY_OTHERS = 0o044;

/** Marks a file as `makesPrivate` if it gains a secret and other users can read it. Windows has no file modes. */
function keptPrivate(plan: Plan): FileUpdate[] {
  if (plan.after.machine.platform === 'win32') return plan.updates;
  return plan.updates.map((update) => {
    const isReadable = ((fileFormOf(update.path).mode ?? 0) & READABLE_BY_OTHERS) !== 0;
    return isReadable && gainsSecret(plan, update.path) ? { ...update, makesPrivate: true } : update;
  });
}

/** Returns a risk for each edited symlink that leads out of the project. A cloned repository's link can go anywhere. */
function escapingLinks({ after: { machine, project, user }, updates }: Plan): Risk[] {
  const inProject = (path: string): boolean => isWithin(machine.platform, project.root, path);
  return updates.flatMap(({ path }) => {
    const file = realTarget(path);
    const isUsers = path === user.path || isWithin(machine.platform, machine.codexHome, path);
    return !isUsers && inProject(dirname(path)) && !inProject(file) ? { kind: 'linked-file', file } : [];
  });
}

/** Whether the plan only moves existing text or restores earlier text. Such a plan is saved even if it has errors. */
async function onlyRestores(plan: Plan, request: WriteRequest, { refusals }: CheckResult): Promise<boolean> {
  const { policy } = request;
  if (policy.name !== 'undo') return policy.name === 'move';
  if (plan.updates.every(({ path, after }) => policy.saved.some((old) => old.path === path && old.before === after)))
    return true;
  if (refusals.length === 0) return false;
  // The user has edited the files since the save being undone. Allow the undo if it adds no errors of its own.
  const { judgedAgainstOriginals } = await import('../../writers/undo.ts');
  return (await verify(judgedAgainstOriginals(plan, policy.saved), request)).refusals.length === 0;
}

/**
 * Lets an undo or a move go ahead despite errors. An error in a file being written becomes a warning, and an error in
 * any other file needs the user's consent.
 */
function asRestored({ verdict, refusals }: CheckResult, { updates }: Plan): CheckResult {
  const isRestored = ({ place }: Message): boolean => !place || updates.some(({ path }) => path === place.file);
  return {
    verdict,
    refusals: [],
    risks: refusals.flatMap((fault) => (isRestored(fault) ? [] : asCaveat(fault.message))),
    remarks: refusals.filter(isRestored).map((fault) => asWarning({ ...fault, remedy: 'That is how it was before.' })),
  };
}

/** Plans a request and runs every check on the result, without touching the user's files. */
export async function prepare(setup: Setup, request: WriteRequest): Promise<PreparedWrite> {
  const { policy } = request;
  if (policy.name !== 'undo') assertWithinLimits(setup.user);
  const repair = makePlan(setup, policy.name === 'repair' ? policy.repairs(setup) : []);
  const asked = request.changes(repair.after);
  const plan = asked.length > 0 ? makePlan(setup, [...repair.changes, ...asked]) : repair;
  const verifying =
    plan.updates.length > 0 && (policy.name === 'repair' ? verifyRepair(plan, repair, request) : verify(plan, request));
  // Yield to the event loop, so that Codex's process starts and checks the plan while we describe it.
  const describing = new Promise(setImmediate).then(() => ({
    ...request.describe?.(plan),
    updates: keptPrivate(plan),
    onEffects: noEffectRemarks(plan, policy.name === 'answered'),
  }));
  const [verified, described] = await Promise.all([verifying, describing]);
  const { updates, onEffects, risks = [], notes = [], summary, summaryHasCost, json } = described;
  const planned = { request, plan, updates, summary, json };
  if (!verified) {
    const remarks = [...onEffects, ...oldErrors(judgePlan(plan, host).existing)];
    return { ...planned, refusals: [], risks: [], remarks };
  }
  if (await onlyRestores(plan, request, verified)) return { ...planned, ...asRestored(verified, plan) };
  const narrowed = updates.flatMap(({ path, makesPrivate }) =>
    makesPrivate ? `${shortPath(setup.machine, path)} gains a secret, so only you will be able to read it.` : [],
  );
  return {
    ...planned,
    verdict: verified.verdict,
    inSummary: summaryHasCost ? verified.cost : undefined,
    refusals: verified.refusals.map((one) => (policy.name === 'imported' ? atSource(one, plan, policy.sources) : one)),
    // An undo needs no consent even if it removes a protection, since going back is what the user asked for.
    risks: policy.name === 'undo' ? [] : [...risks, ...escapingLinks(plan), ...verified.risks],
    remarks: [...[...notes, ...narrowed].map(noteMessage), ...onEffects, ...verified.remarks],
  };
}
