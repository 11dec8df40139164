import { SNAPSHOT_CATALOG } from '../../model/core/catalog.ts';
import type { Message } from '../../model/core/checks/finding.ts';
import { type Change, inFile, previewChanges, setOrRemove } from '../../model/core/config/change.ts';
import { findFileKind, isConfigKind, profileAt } from '../../model/core/config/files.ts';
import { resolve, resolveUpTo } from '../../model/core/config/resolve.ts';
import { fileAt, type Project } from '../../model/core/config/setup.ts';
import { trustPath } from '../../model/core/config/trust.ts';
import { Failure } from '../../model/core/failure.ts';
import { type Answers, deferredChanges, keysTouched, roundsOf } from '../../model/core/forms/answers.ts';
import { DEFAULT_PROVIDER } from '../../model/core/keys/providers.ts';
import { PROJECTS_KEY } from '../../model/core/keys/trust.ts';
import { inCodexHome, launchCommand, type Machine } from '../../model/core/machine.ts';
import { INSTALL_COMMAND } from '../../model/core/versions.ts';
import { applyAnswers } from '../../model/engine/answers.ts';
import { distrustEffects, effectsOf } from '../../model/engine/effects.ts';
import { hasOwnSettings } from '../../model/engine/machine-state.ts';
import type { Risk } from '../../model/engine/review.ts';
import { accessRows, addedCosts, stillReadingHome } from '../../model/subjects/access/index.ts';
import { providerNotes, selectedProvider } from '../../model/subjects/providers/index.ts';
import { bold, dim, indented, table, verbatim } from '../../report/line.ts';
import { effectRisks } from '../../report/risks.ts';
import { ignoresKey } from '../../system/codex/loads.ts';
import { askCodex, mapConcurrently } from '../../system/codex/run.ts';
import { host } from '../../system/host.ts';
import { loadProject, loadSetup, withOwnRoles } from '../../system/load.ts';
import { formatKey } from '../../toml/keys.ts';
import { namesAt, stringAt, valueAt } from '../../toml/values.ts';
import { makePlan, type Plan } from '../../writers/plan.ts';
import { type NextStep, nextLines, outsideGitNotes, refusedToolNotes, startSteps } from '../shared/advice.ts';
import { relativesIn, trustRisks } from '../shared/projects.ts';
import { errorMessage } from '../shared/session.ts';
import { type PlanDescription, type PreparedWrite, prepare, type WriteRequest } from '../write/prepare.ts';
import { repeatCommand, unrepeatableNotes } from './repeat.ts';

function nextSteps(plan: Plan, answers: Answers): NextStep[] {
  const { after } = plan;
  const named = roundsOf(answers).flatMap(({ profiles }) => profiles.map(({ name }) => name));
  const profiles = [...new Set(named)].filter((name) => after.overlays.has(name));
  const edited = plan.updates.flatMap(({ path }) => profileAt(after, path) ?? []);
  const { merged, access, trust } = resolve(after);
  const usesOpenAI = selectedProvider(merged) === DEFAULT_PROVIDER;
  const needsTrust = access.system === 'default' && !trust?.level && after.project.repository !== undefined;
  const canFit = access.sandboxed && after.project.repository !== undefined && after.machine.platform !== 'win32';
  // Check only that auth.json exists: it holds the user's credentials, so codex-setup never reads it.
  const isLoggedIn = host.kindOf(inCodexHome(after.machine, 'auth.json')) === 'file';
  const steps: (NextStep | false)[] = [
    !host.findProgram('codex') && [INSTALL_COMMAND, 'install Codex'],
    usesOpenAI && !isLoggedIn && ['codex login', 'sign in, if you have not yet'],
    ...startSteps(plan, [undefined, ...new Set([...profiles, ...edited])]),
    needsTrust && ['codex-setup trust .', 'let Codex edit this project'],
    canFit && ['codex-setup fit', "make this project's builds and tests work in the sandbox"],
    ['codex', 'start it'],
    ...profiles.map((name): NextStep => [launchCommand(name), 'start it with that profile']),
  ];
  return steps.filter((step) => step !== false);
}

/** The risks of untrusting a folder or removing its trust entry. Codex then ignores the project's restrictions. */
function distrustRisks({ before, after }: Plan): Risk[] {
  const [was, is] = [before.user.doc.data, after.user.doc.data];
  const keys = new Set([was, is].flatMap((data) => namesAt(data, [PROJECTS_KEY])));
  return [...keys].flatMap((key) => {
    const [old, level] = [stringAt(was, trustPath(key)), stringAt(is, trustPath(key))];
    if (old === level || level === 'trusted' || host.kindOf(key) !== 'folder') return [];
    const unchanged = previewChanges(after, inFile(after.user.path, [setOrRemove(trustPath(key), old)]));
    const action = level ? 'untrust' : 'forget';
    return effectRisks(distrustEffects(unchanged, after, loadProject(after, key)), { action, folder: key });
  });
}

const trustedBy = (answers: Answers): Project[] =>
  roundsOf(answers).flatMap(({ trust }) => (trust?.level === 'trusted' ? trust.projects : []));

function describeSave(plan: Plan, file: string, answers: Answers, wasAsked: boolean): PlanDescription {
  const trusted = trustedBy(answers);
  const { before, after, updates } = plan;
  // The user picked each setting in the wizard, so ask for further consent only if the sandbox is turned off.
  const configs = updates.filter(({ path }) => isConfigKind(findFileKind(before, path)));
  const unsandboxed = effectsOf(
    configs.map(({ path }) => [resolveUpTo(before, path), resolveUpTo(after, path)]),
  ).filter(({ kind }) => kind === 'no-sandbox');
  const next = nextSteps(plan, answers);
  const repeat = repeatCommand(answers, file, before, after);
  const repeated = ['', bold('To repeat this run'), verbatim(`  ${repeat}`), ...unrepeatableNotes(answers)];
  const accessTable = () => table(accessRows(resolveUpTo(after, file)).map(([label, text]) => [dim(label), text]));
  const access = roundsOf(answers).findLast(({ base }) => base.access)?.base.access;
  const showsAccess = access || updates.length === 0 || !hasOwnSettings(before);
  return {
    risks: [
      ...effectRisks(answers.repair ? [] : unsandboxed),
      ...distrustRisks(plan),
      ...trustRisks({ ...after, user: before.user }, trusted, relativesIn(before)),
    ],
    notes: [
      ...(answers.repair?.caveats ?? []),
      ...providerNotes(before, after),
      ...refusedToolNotes(plan),
      ...outsideGitNotes(trusted),
      ...deferredChanges(answers).flatMap(({ lapsed }) => lapsed?.(before) ?? []),
      ...(access && updates.length > 0 ? addedCosts(before, after, file) : []),
      ...stillReadingHome(before, after),
    ],
    summary: [
      ...(updates.length === 0 ? ['Nothing to change.'] : []),
      ...(showsAccess ? ['', bold('Access'), ...indented(accessTable())] : []),
      ...nextLines(next),
      ...(wasAsked && updates.length > 0 && repeat !== '' ? repeated : []),
    ],
    summaryHasCost: access !== undefined,
    json: { next: next.map(([command]) => command), repeat },
  };
}

/** Builds the request that saves the answers. With `wasAsked`, its summary shows a command that repeats the run. */
export function requestFor(file: string, answers: Answers, wasAsked: boolean): WriteRequest {
  // Save the base config first, because the profiles may refer to it.
  const baseFirst = (a: Change, b: Change): number => Number(b.file === file) - Number(a.file === file);
  return {
    policy: answers.repair ? { name: 'repair', repairs: answers.repair.changesTo } : { name: 'answered' },
    projects: trustedBy(answers),
    changes: (current) => applyAnswers(current, file, answers).changes.toSorted(baseFirst),
    describe: (plan) => describeSave(plan, file, answers, wasAsked),
  };
}

/** Checks the answers for the review screen. The files are read again, since Codex may have edited them meanwhile. */
export async function reviewAnswers(machine: Machine, file: string, answers: Answers): Promise<PreparedWrite> {
  const setup = withOwnRoles(loadSetup(machine));
  const request = requestFor(file, answers, true);
  try {
    const prepared = await prepare(setup, request);
    return { ...prepared, remarks: [...prepared.remarks, ...(await ignoredKeys(prepared.plan, answers))] };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    // Show the error on the review screen, so that the wizard stays open and the answers are not lost.
    return { request, plan: makePlan(setup, []), updates: [], refusals: [errorMessage(error)], risks: [], remarks: [] };
  }
}

/** The most settings that `ignoredKeys` tests, since each test starts Codex. */
const MAX_KEYS = 20;

/** Warns of each new setting that the installed Codex ignores. Our own checks know only one Codex version's keys. */
async function ignoredKeys({ before, after }: Plan, answers: Answers): Promise<Message[]> {
  const typed = keysTouched(answers).flatMap(({ file, path }) => {
    const [was, value] = [before, after].map((setup) => valueAt(fileAt(setup, file).doc.data, path));
    return was === undefined && value !== undefined ? { path, value } : [];
  });
  if (typed.length === 0) return [];
  const messages = await askCodex(async (codex) => {
    const tested = codex.version === SNAPSHOT_CATALOG.version ? [] : typed.slice(0, MAX_KEYS);
    const ignored = await mapConcurrently(tested, async ({ path, value }) =>
      (await ignoresKey(codex, path, value))
        ? `Codex ${codex.version} does not have ${formatKey(path)}, and ignores it.`
        : [],
    );
    return [...new Set(ignored.flat())].map((message): Message => ({ severity: 'warning', message }));
  });
  return Array.isArray(messages) ? messages : [];
}
