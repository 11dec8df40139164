import type { Change } from '../../model/core/config/change.ts';
import { isProjectFile } from '../../model/core/config/files.ts';
import { type Resolution, resolve } from '../../model/core/config/resolve.ts';
import { assertParsed, type Setup } from '../../model/core/config/setup.ts';
import { Cancelled, Failure } from '../../model/core/failure.ts';
import { shortPath } from '../../model/core/machine.ts';
import { listOf } from '../../model/core/words.ts';
import type { Risk } from '../../model/engine/review.ts';
import { seemsToFailByItself } from '../../model/prove/clues.ts';
import { type Block, hasPassed, includesBlock, joined, subjectsOf, without } from '../../model/prove/search.ts';
import { commandsToTry } from '../../model/subjects/instructions/index.ts';
import { projectToolchains } from '../../model/subjects/toolchains/index.ts';
import { nameProject, trustChanges } from '../../model/subjects/trust/index.ts';
import { bad, bold, dim, failLine, indented, type Line, passLine, section, verbatim } from '../../report/line.ts';
import { type BlockDiagnosis, briefReason, describeTrial, diagnosisJson, grantLines } from '../../report/prove.ts';
import { describeRisk, riskLines } from '../../report/risks.ts';
import { shellCommand } from '../../report/shell.ts';
import { judgeLine } from '../../system/codex/rules.ts';
import { repositoryAt } from '../../system/instructions.ts';
import { loadSetup } from '../../system/load.ts';
import { makeFolders } from '../../system/prove/folders.ts';
import { makePlan } from '../../writers/plan.ts';
import { trustRisks } from '../shared/projects.ts';
import { isInteractive, print, printAside, printJson, type Run, type Session } from '../shared/session.ts';
import { resolveLaunch } from '../shared/target.ts';
import { finishWrite } from '../write/index.ts';
import { type PreparedWrite, prepare } from '../write/prepare.ts';
import { ruleNotes } from './command.ts';
import type { SandboxFix } from './fix.ts';
import { assertCanRunCommand, secondsOf, withCodex } from './index.ts';
import { type CommandJob, canAskConsent, personAdvice, Trials } from './trials.ts';

/** One of the project's commands, such as `npm test`, and the results of running it in the sandbox. */
interface Tried {
  trials: Trials;
  before: boolean;
  /** Notes for the report if a command rule makes Codex refuse the command, ask first, or run it unsandboxed. */
  ruled: string[];
  diagnosis?: BlockDiagnosis;
}

/** Whether the command passes in the sandbox with no more than the extra permissions in `grants`. */
const passesWith = (grants: Block[], { before, diagnosis }: Tried): boolean =>
  before || (diagnosis?.passes === true && without(grants, diagnosis.confirmed).length === 0);

/**
 * Whether the command ran to its end with the extra permissions, even if a test failed. `fit` demands this proof before
 * it allows Unix sockets, because allowing them hides the home folder in every project. A vanished socket error is not
 * proof: with the home folder hidden, the program may simply fail to start.
 */
const runsToItsEnd = ({ passes, suspected, first, last }: BlockDiagnosis): boolean =>
  passes || (suspected.length === 0 && (first.exitCode === null || seemsToFailByItself(last.output)));

const SOCKETS_UNPROVEN =
  'It fails with Unix sockets too, so they are not offered. `codex-setup init --yes --allow sockets` allows them anyway.';

const isProvenLocalhost = ({ kind, isStep, isBlind }: Block): boolean => kind === 'localhost' && !isStep && !isBlind;

const say = ({ flags }: Session, lines: Line[]): void => (flags.json ? printAside : print)(lines);

/** Asks until the user types one of `words`, or the start of one. An empty answer selects the first word. */
async function askWord(question: string, words: string[]): Promise<string> {
  const hint = words[0] === 'yes' ? '(Y/n)' : '(y/N)';
  return (await import('../../prompts/ask.ts')).askLine(`${question} ${hint}`, '', (typed) => {
    const word = words.find((one) => one.startsWith(typed.trim().toLowerCase()));
    if (!word) throw new Failure(`Type ${listOf(words, 'or')}.`);
    return word;
  });
}

const trusting = (setup: Setup): Change[] => trustChanges(setup, setup.project, 'trusted');

/** Asks the user to trust the project, and returns the settings as if it were trusted. Nothing is saved yet. */
async function offerTrust(session: Session, { setup, profile, trust }: Resolution): Promise<Resolution> {
  const risks = trustRisks(setup, [setup.project]).map((risk) => describeRisk(risk, setup.machine));
  if (trust?.level) risks.push('You have marked this project as untrusted.');
  printAside(riskLines(risks));
  if (canAskConsent(session)) {
    printAside(['Codex edits a project, and reads its .codex folder, once you trust it.']);
    const question = `Trust ${nameProject(setup.machine, setup.project)}?`;
    if ((await askWord(question, risks.length > 0 ? ['no', 'yes'] : ['yes', 'no'])) === 'no') throw new Cancelled();
  } else if (risks.length > 0)
    throw new Failure('Only a person can agree to trust this project.', 'Run `codex-setup trust .` first.');
  const trusted = resolve(makePlan(setup, trusting(setup)).after, profile);
  for (const { file, skipped } of trusted.layers) if (!skipped) assertParsed(file);
  return trusted;
}

/** Whether `--yes` may save these permissions. It may save only `--allow caches` and edits to the project's config. */
function needNoPerson(trials: Trials, grants: Block[]): Promise<boolean> {
  const { setup } = trials.job.launch;
  return trials.withFix(grants, async ({ fileFor }) =>
    grants.every((one) => one.kind === 'caches' || (one.kind !== 'project' && isProjectFile(setup, fileFor(one)))),
  );
}

/** Runs each command in the sandbox, prints the result, and collects the extra permissions that may be saved. */
async function tryAll(session: Session, jobs: CommandJob[]): Promise<{ tried: Tried[]; grants: Block[] }> {
  const width = Math.max(...jobs.map(({ line }) => line.length));
  const tried: Tried[] = [];
  let grants: Block[] = [];
  for (const job of jobs) {
    const trials = new Trials(job);
    const outcome = await judgeLine(job.line, job.launch, job.codex);
    const first = outcome.decision === 'forbidden' ? undefined : await trials.run([]);
    const before = first !== undefined && hasPassed(first);
    const diagnosis = first && !before ? await trials.diagnose(first, grants) : undefined;
    const reason = diagnosis ? briefReason(diagnosis, session.machine) : 'a rule forbids it, so it was not run';
    say(session, indented([before ? passLine(job.line) : [bad('✖ '), job.line.padEnd(width + 3), dim(reason)]]));

    const confirmed = diagnosis?.confirmed ?? [];
    const mayAdd = async (more: Block[]): Promise<boolean> =>
      canAskConsent(session) || needNoPerson(trials, joined(grants, more));
    const addsSockets = includesBlock(without(grants, confirmed), { kind: 'sockets' });
    const isWorthIt = !diagnosis || !addsSockets || runsToItsEnd(diagnosis);
    const takesAll = isWorthIt && (await mayAdd(confirmed));
    if (!takesAll) diagnosis?.notes.push(isWorthIt ? personAdvice(session) : SOCKETS_UNPROVEN);
    // Keep localhost access even if the other permissions are refused, since most tests may pass with that alone.
    const taken = takesAll ? confirmed : confirmed.filter(isProvenLocalhost);
    if (takesAll || (await mayAdd(taken))) grants = joined(grants, taken);
    tried.push({ trials, before, diagnosis, ruled: ruleNotes(outcome, session.machine) });
  }
  return { tried, grants };
}

/**
 * Adds `--allow caches` if a build cache is read-only, even if all commands passed. For example, Go can build with a
 * read-only cache, but fails as soon as the code is edited.
 */
async function withCachesForEdits(job: CommandJob, grants: Block[]): Promise<Block[]> {
  const caches: Block = { kind: 'caches' };
  const withCaches = joined(grants, [caches]);
  for (const line of projectToolchains(job.launch.setup).flatMap(({ readOnlyCache }) => readOnlyCache ?? [])) {
    const trials = new Trials({ ...job, line });
    if (!hasPassed(await trials.run(grants)) || !(await trials.mayLift(caches, withCaches))) continue;
    say(job.session, indented([[bad('✖ '), 'after any edit   ', dim("a toolchain's cache is read-only")]]));
    return withCaches;
  }
  return grants;
}

/**
 * Drops new permissions if they break a command that passed. Unix sockets are dropped first, since allowing them hides
 * the home folder. If the command still fails, all permissions are dropped.
 */
async function withoutHarm(session: Session, tried: Tried[], grants: Block[]): Promise<Block[]> {
  for (const { trials } of grants.length > 0 ? tried.filter((one) => passesWith(grants, one)) : []) {
    if (hasPassed(await trials.resultWith(grants))) continue;
    const hasSockets = includesBlock(grants, { kind: 'sockets' });
    const dropped = describeTrial(hasSockets ? [{ kind: 'sockets' }] : grants, session.machine);
    say(session, ['', `\`${trials.job.line}\` fails ${dropped}, so that is not saved.`]);
    const needs = tried.map(({ diagnosis }) => diagnosis?.confirmed ?? []);
    const others = needs.filter((blocks) => !includesBlock(blocks, { kind: 'sockets' })).flat();
    const kept = grants.filter(
      (block) => block.kind === 'localhost' || (block.kind !== 'tmp' && includesBlock(others, block)),
    );
    return withoutHarm(session, tried, hasSockets ? kept : []);
  }
  return grants;
}

/** Lists the new permissions and asks whether to save them. Returns `yes`, `no`, or `all` (save for every project). */
async function offerGrants(job: CommandJob, grants: Block[], { fileFor }: SandboxFix, risks: Risk[]): Promise<string> {
  const { session, launch } = job;
  const { machine, flags } = session;
  const shared = grants.filter((block) => isProjectFile(launch.setup, fileFor(block)));
  say(session, [...grantLines(grants, shared, machine), '']);
  if (!isInteractive(flags) || grants.length + risks.length === 0) return 'yes';
  printAside(riskLines(risks.map((risk) => describeRisk(risk, machine))));
  if (shared.length > 0)
    printAside([
      "You can commit the project's file. Each teammate then runs `codex-setup fit` once.",
      'To save for all projects instead, type a.',
    ]);
  const files = new Set(grants.map((block) => shortPath(machine, fileFor(block))));
  const question = files.size > 0 ? `Save to ${listOf([...files])}?` : 'Save?';
  return askWord(question, risks.length > 0 ? ['no', 'yes', 'all'] : ['yes', 'no', 'all']);
}

/** Saves the trust entry and the new permissions as one undo step. The returned `fix` is the `--json` result. */
async function save(trials: Trials, grants: Block[], needsTrust: boolean) {
  const result: { isSaved: boolean; fix?: object } = { isSaved: false };
  const { session, launch } = trials.job;
  const { flags, machine } = session;
  const prepareFor = ({ changesTo }: SandboxFix): Promise<PreparedWrite> =>
    // Read the config files again, since running the project's commands may have taken minutes.
    prepare(loadSetup(machine, launch.profile), {
      policy: { name: 'answered' },
      changes: (current) => [...(needsTrust ? trusting(current) : []), ...changesTo(current)],
      describe: () => ({ summary: needsTrust ? [`${nameProject(machine, launch.setup.project)} is trusted.`] : [] }),
      takeJson: (fix) => Object.assign(result, { fix }),
    });
  const offered = await trials.withFix(grants, prepareFor);
  const answer = await trials.withFix(grants, (fix) => offerGrants(trials.job, grants, fix, offered.risks));
  if (answer === 'no' && !(needsTrust && grants.length > 0)) return result;
  const prepared = answer === 'yes' ? offered : await trials.withFix(answer === 'no' ? [] : grants, prepareFor, false);
  const isPlain = prepared.risks.length === 0;
  const dryRun = flags.dryRun || !(canAskConsent(session) || (flags.yes && isPlain));
  const code = await finishWrite({ ...session, flags: { ...flags, dryRun } }, prepared, isPlain || answer === 'yes');
  const needsConsent = 'Saving needs your consent. Run this in a terminal, or with --yes.';
  if (dryRun && !flags.dryRun) printAside([flags.yes ? personAdvice(session) : needsConsent]);
  result.isSaved = code === 0 && !dryRun && answer !== 'no';
  if (result.isSaved) makeFolders(subjectsOf(grants, 'folder', 'missing'));
  return result;
}

/** The report's notes on one command: how command rules affect it, and what to try if it still fails. */
function adviceLines({ trials: { job }, ruled, diagnosis }: Tried, isCured: boolean): Line[] {
  if (isCured || !diagnosis) return section(bold(job.line), indented(ruled));
  const { change, notes } = diagnosis;
  const cure = change && notes.includes(personAdvice(job.session)) ? verbatim(change) : [];
  const more = dim(`\`${shellCommand(['codex-setup', 'prove', '--', job.line])}\` shows its output.`);
  return section(bold(job.line), indented([cure, ruled, [...new Set(notes)], more].flat()));
}

async function fitCommands(session: Session, jobs: CommandJob[], needsTrust: boolean): Promise<number> {
  say(session, [bold("Trying this project's commands in Codex's sandbox")]);
  const { tried, grants: wanted } = await tryAll(session, jobs);
  const grants = await withoutHarm(session, tried, jobs[0] ? await withCachesForEdits(jobs[0], wanted) : wanted);

  const saver = needsTrust || grants.length > 0 ? tried[0]?.trials : undefined;
  const { isSaved = false, fix = null } = saver ? await save(saver, grants, needsTrust) : {};
  const isTrusted = resolveLaunch(session).trust?.level === 'trusted';
  const commands = tried.map((one) => ({
    command: one.trials.job.line,
    before: one.before,
    after: isSaved ? passesWith(grants, one) : one.before && isTrusted,
    ...(one.diagnosis ? diagnosisJson(one.diagnosis) : { blocks: [], notes: one.ruled }),
  }));
  const passing = commands.filter(({ after }) => after).length;
  const count = `${passing} of ${commands.length} pass`;
  const unasked = tried.every(({ ruled }) => ruled.length === 0) ? ', with no question asked' : '';
  const verdict = passing === commands.length ? passLine(`${count}${unasked}.`) : failLine(`${count} as things stand.`);
  if (session.flags.json) printJson({ commands, fix });
  else print([...tried.flatMap((one) => adviceLines(one, passesWith(grants, one))), '', verdict]);
  return passing === commands.length ? 0 : 1;
}

export const fit: Run<{ timeout?: string }> = async (typed) => {
  const seconds = secondsOf(typed.flags.timeout);
  const [here, root] = [typed.machine.cwd, resolveLaunch(typed).setup.project.root];
  const cwd = commandsToTry(repositoryAt(here)).length > 0 ? here : root;
  const commands = commandsToTry(repositoryAt(cwd));
  if (commands.length === 0)
    throw new Failure(
      'No build, test or lint command was found here that ends by itself and publishes nothing.',
      'Name one with `codex-setup prove --fix -- COMMAND`.',
    );
  if (!commands.some(({ job }) => job === 'Test'))
    printAside(['No test command was found that ends by itself. `codex-setup prove -- COMMAND` tries any.']);

  const session = { ...typed, machine: { ...typed.machine, cwd } };
  const present = resolveLaunch(session);
  const launch = present.trust?.level === 'trusted' ? present : await offerTrust(session, present);
  return withCodex(launch, async (codex) => {
    await assertCanRunCommand(launch, codex);
    const jobs = commands.map(({ command: line }) => ({ session, launch, codex, line, seconds, isFit: true }));
    return fitCommands(session, jobs, launch !== present);
  });
};
