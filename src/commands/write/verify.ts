import { SNAPSHOT_CATALOG } from '../../model/core/catalog.ts';
import { findingMessage, type Message } from '../../model/core/checks/finding.ts';
import { findFileKind, isConfigKind } from '../../model/core/config/files.ts';
import { resolve, resolveUpTo } from '../../model/core/config/resolve.ts';
import { fileAt, type Project, type Setup, sourceAt } from '../../model/core/config/setup.ts';
import { SHELL_ENVIRONMENT_POLICY } from '../../model/core/keys/environment.ts';
import { shortListOf } from '../../model/core/words.ts';
import { runChecks } from '../../model/engine/checks.ts';
import type { Review, Risk } from '../../model/engine/review.ts';
import { checkRealFiles, hidesSecretVariables } from '../../model/subjects/access/index.ts';
import { loadedRulesFiles, needsCodex } from '../../model/subjects/rules/index.ts';
import { loadEveryWay } from '../../system/codex/loads.ts';
import { parseWithCodex, type RulesFault } from '../../system/codex/rules.ts';
import { askCodex } from '../../system/codex/run.ts';
import { host } from '../../system/host.ts';
import { makePlan, type Plan } from '../../writers/plan.ts';
import { assess, asWarning, hidingCost, judgePlan, withProjectTrusted } from '../../writers/verify.ts';
import { codexOpinion, startCodexWith } from './ask-codex.ts';
import type { WritePolicy, WriteRequest } from './prepare.ts';

export interface CheckResult extends Omit<Review, 'updates'> {
  /** The entry in `remarks`, if any, that explains the drawbacks of hiding files from Codex. */
  cost?: Message;
}

const NO_FAULTS: CheckResult = { refusals: [], risks: [], remarks: [] };

/** Runs our own checks and Codex's on a plan: first on its config files, then on its rules files. */
export async function verify(plan: Plan, request: WriteRequest): Promise<CheckResult> {
  const kinds = plan.updates.map(({ path }) => findFileKind(plan.before, path));
  const settings = kinds.some(isConfigKind) ? await verifySettings(plan, request) : NO_FAULTS;
  return kinds.includes('rules') ? verifyRules(plan, request.policy, settings) : settings;
}

/** Checks the planned config in the working folder, and in each other project that the plan trusts. */
async function verifySettings(plan: Plan, { projects = [], policy }: WriteRequest): Promise<CheckResult> {
  const here = withProjectTrusted(plan);
  const elsewhere = projects
    .filter(({ folders, cwd }) => folders.length > 0 && cwd !== plan.after.project.cwd)
    .map((project): Plan => ({ ...here, before: { ...here.before, project }, after: { ...here.after, project } }));

  const opinion = codexOpinion(here, elsewhere, ['typed', 'answered', 'imported', 'repair'].includes(policy.name));
  // Yield once so that Codex's process starts now, and runs in parallel with our own checks.
  await new Promise(setImmediate);
  const { introduced, existing } = judgePlan(here, host);
  introduced.push(...elsewhere.flatMap((other) => judgePlan(other, host).introduced));
  const cost = hidingCost(here);
  const onHiding = cost ? [cost, ...(await realFileRemarks(here))] : [];

  const assessed = assess(plan, { introduced, existing }, await opinion);
  assessed.risks.push(...(await brokenRulesRisks(plan, projects)));
  return { ...assessed, cost, remarks: [...onHiding, ...(await visibleSecretRemarks(here)), ...assessed.remarks] };
}

/** Finds broken rules files in newly trusted projects. One broken file makes Codex drop all rules, the user's too. */
async function brokenRulesRisks({ before, after }: Plan, projects: readonly Project[]): Promise<Risk[]> {
  const files = projects.flatMap((project) => {
    if (project.folders.every(({ rules }) => rules.length === 0)) return [];
    const known = loadedRulesFiles(resolve({ ...before, project })).map(({ path }) => path);
    return loadedRulesFiles(resolve({ ...after, project })).filter(({ path }) => !known.includes(path));
  });
  const unsure = [...new Set(files)].filter((file) => needsCodex(file));
  const answer = unsure.length > 0 ? await parseWithCodex(unsure) : { faults: [] };
  return 'faults' in answer ? answer.faults.map(({ cause, ...place }) => ({ kind: 'broken-rules', place, cause })) : [];
}

/** Makes Codex parse each rules file that the plan changes, and adds the outcome to the earlier result `settings`. */
async function verifyRules(plan: Plan, policy: WritePolicy, settings: CheckResult): Promise<CheckResult> {
  const { before, after, updates } = plan;
  const paths = updates.flatMap(({ path }) => (findFileKind(before, path) === 'rules' ? path : []));
  const parse = (setup: Setup) => parseWithCodex(paths.map((path) => sourceAt(setup, path)));
  const later = await parse(after);
  if ('state' in later) return { ...settings, verdict: later };
  const { version, faults } = later;
  if (faults.length === 0) return { ...settings, verdict: settings.verdict ?? { state: 'loads', version } };

  const earlier = await parse(before);
  const wasBroken = (file: string): boolean => 'faults' in earlier && earlier.faults.some((old) => old.file === file);
  const refusal = ({ file, line, cause }: RulesFault): Message => ({
    severity: 'error',
    place: { file, line },
    message: `Codex ${wasBroken(file) ? 'rejects this file as it is, and so drops' : 'would reject this file, and drop'} every rule: ${cause}`,
    remedy: wasBroken(file) ? 'Mend that first. `codex-setup doctor --fix` can help.' : 'Make this change by hand.',
  });
  const rejections = faults.map(({ file, line, cause }) => ({ message: cause, place: { file, line } }));
  // A rule added to a broken file would never apply, so only a repair or an undo may leave a file broken.
  const isExcused = ({ file }: RulesFault): boolean => ['repair', 'undo'].includes(policy.name) && wasBroken(file);
  return {
    ...settings,
    refusals: [...settings.refusals, ...faults.filter((fault) => !isExcused(fault)).map(refusal)],
    remarks: [...settings.remarks, ...faults.filter(isExcused).map(refusal).map(asWarning)],
    verdict: { state: 'rejects', version, rejections },
  };
}

/**
 * Checks a plan that starts with the changes in `repair`. Fixing one error can reveal an older one that it was hiding,
 * and such an error does not stop the save.
 */
export async function verifyRepair(plan: Plan, repair: Plan, request: WriteRequest): Promise<CheckResult> {
  const whole = await verify(plan, request);
  const rest = makePlan(repair.after, plan.changes.slice(repair.changes.length));
  const onlyRepairs = rest.updates.length === 0;
  // A plan with nothing but repairs needs no remarks, because `doctor --fix` lists the faults that remain.
  const remarks = onlyRepairs ? [] : whole.remarks;
  if (whole.refusals.length === 0 || (await stopsAWorkingLaunch(repair))) return { ...whole, remarks };
  if (onlyRepairs) return { ...whole, refusals: [], remarks };

  const { refusals } = await verify(rest, request);
  const uncovered = refusals.length > 0 ? [] : whole.refusals.map(asWarning);
  return { ...whole, refusals, remarks: [...uncovered, ...remarks] };
}

async function stopsAWorkingLaunch(plan: Plan): Promise<boolean> {
  const { before, after } = plan;
  const [earlier, later] = [await rejectedLaunches(before), await rejectedLaunches(after)];
  if (earlier.length === 0 && (await startCodexWith(plan)).introduced.length > 0) return true;
  return later.some((profile) => !earlier.includes(profile) && (profile === undefined || before.overlays.has(profile)));
}

/** The profiles with which Codex refuses to load the setup. `undefined` stands for plain `codex`. */
async function rejectedLaunches(setup: Setup): Promise<(string | undefined)[]> {
  const verdict = await loadEveryWay(setup);
  return verdict.state === 'rejects' ? verdict.rejections.map(({ profile }) => profile) : [];
}

/** Returns remarks about how the deny rules affect the files that exist in this project. */
async function realFileRemarks({ after }: Plan): Promise<Message[]> {
  if (after.project.cwd === '') return [];
  const { findProjectFiles } = await import('../../system/scan.ts');
  const check = checkRealFiles((isWanted) => findProjectFiles(after.project, isWanted));
  const remarks = runChecks(after, SNAPSHOT_CATALOG, host, [check]).map(findingMessage);
  return remarks.map((remark) => (remark.severity === 'error' ? asWarning(remark) : remark));
}

/** If the plan hides secret environment variables from commands, warns of any secrets that stay visible. */
async function visibleSecretRemarks({ before, after, updates }: Plan): Promise<Message[]> {
  const hides = (setup: Setup, path: string): boolean => hidesSecretVariables(fileAt(setup, path).doc.data);
  const file = updates.find(({ path }) => hides(after, path) && !hides(before, path))?.path;
  if (file === undefined) return [];
  const { visibleSecrets } = await import('../../system/codex/shell.ts');
  const names = await askCodex((codex) => visibleSecrets(codex, resolveUpTo(after, file)));
  if (!Array.isArray(names) || names.length === 0) return [];
  const remedy = `Add each name to ${SHELL_ENVIRONMENT_POLICY}.exclude. One that ~/.zshenv exports has to move to ~/.zshrc.`;
  return [{ severity: 'warning', message: `Commands still get ${shortListOf(names, 12)}.`, remedy }];
}
