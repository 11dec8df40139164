import { resolve } from '../../model/core/config/resolve.ts';
import { launchCommand, type Machine, shortPath, shortPlace } from '../../model/core/machine.ts';
import { maskInside } from '../../model/core/secrets/mask.ts';
import { effectsOf } from '../../model/engine/effects.ts';
import { type Block, hasPassed, includesBlock, subjectsOf, type Trial, ticksFor } from '../../model/prove/search.ts';
import { COMMIT_TICK, siteOf } from '../../model/subjects/access/index.ts';
import { describePattern, type RuleOutcome } from '../../model/subjects/rules/index.ts';
import { dim, failLine, type Line, passLine } from '../../report/line.ts';
import { type BlockDiagnosis, describeEnd, diagnosisJson, diagnosisLines } from '../../report/prove.ts';
import { effectRisks } from '../../report/risks.ts';
import { judgeLine } from '../../system/codex/rules.ts';
import { loadSetup } from '../../system/load.ts';
import { makeFolders } from '../../system/prove/folders.ts';
import { makePlan } from '../../writers/plan.ts';
import { print, printAside } from '../shared/session.ts';
import { resolveLaunch } from '../shared/target.ts';
import { write } from '../write/index.ts';
import { report } from './index.ts';
import { type CommandJob, Trials } from './trials.ts';

const leavesSandbox = ({ decision, sandboxed }: RuleOutcome): boolean => decision === 'allow' && !sandboxed;

/** Whether the shell line only makes a git commit. The test is whether `--allow commit` alone would allow it. */
async function isCommit({ launch: { setup, profile }, codex, line }: CommandJob): Promise<boolean> {
  if (!/\bgit\b/.test(line)) return false;
  const bare = { ...setup, texts: new Map(), project: { ...setup.project, folders: [] } };
  const ticked = makePlan(bare, COMMIT_TICK.write(siteOf(bare, setup.user.path), ['commit'])).after;
  return (await judgeLine(line, resolve(ticked, profile), codex)).decision === 'allow';
}

/** Says what the command rules do with the command in a real session, since `codex sandbox` ignores those rules. */
export function ruleNotes(outcome: RuleOutcome, machine: Machine): string[] {
  const { rule, decision } = outcome;
  const by = rule ? `, by the rule for \`${describePattern(rule.pattern)}\` in ${shortPlace(machine, rule)}` : '';
  if (decision === 'forbidden') return [`A session refuses it${by}. \`codex-setup rules test\` says more.`];
  if (decision === 'prompt') return [`A session asks before it runs this${by}.`];
  return leavesSandbox(outcome) ? [`A session runs it outside the sandbox${by}. A trial never does.`] : [];
}

/**
 * Runs the command under the saved config, and shows its output. A real session runs an allowed git commit outside the
 * sandbox. To imitate that, such a commit gets a writable `.git` here.
 */
function runAsSaved(trials: Trials, outcome: RuleOutcome): Promise<Trial> {
  const { launch, line } = trials.job;
  const { machine } = launch.setup;
  const where = `the sandbox of \`${launchCommand(launch.profile)}\` in ${shortPath(machine, machine.cwd)}`;
  printAside([dim(`Running \`${maskInside(line)}\` in ${where}`)]);
  return trials.run(leavesSandbox(outcome) && trials.isCommit ? [{ kind: 'git' }] : [], true);
}

/** Returns the sandbox restrictions that `--fix` would lift, and adds a hint about `--fix` to `notes`. */
function fixableBlocks({ confirmed, isFixable, notes }: BlockDiagnosis, { session, launch }: CommandJob): Block[] {
  const { fix, yes } = session.flags;
  const trustsUnasked = yes && launch.access.system === 'default' && includesBlock(confirmed, { kind: 'project' });
  if (trustsUnasked) notes.push('--yes trusts no project. Run `codex-setup trust .` first.');
  else if (isFixable && !fix) notes.push('--fix makes the change, and runs the command again.');
  else if (!isFixable && fix)
    notes.push('Nothing was written: --fix makes only a change with which the command passed.');
  return isFixable && !trustsUnasked ? confirmed : [];
}

/** Whether lifting a sandbox restriction needs a config edit. The kind `missing` needs only a new folder. */
const needsEdit = ({ kind }: Block): boolean => kind !== 'missing';

/** Saves the change that stops the sandbox from blocking the command, and resolves to whether it was saved. */
async function saveFix(trials: Trials, blocks: Block[], takeJson: (result: object) => void): Promise<boolean> {
  const { session, launch, line } = trials.job;
  const { profile } = launch;
  const code = await trials.withFix(blocks, ({ changesTo }) =>
    // Read the config files again, since running the user's command may have taken minutes.
    write({ ...session, words: ['prove', '--fix', '--', line] }, loadSetup(session.machine, profile), {
      policy: { name: 'answered' },
      changes: changesTo,
      takeJson,
      describe: ({ before, after }) => ({
        summary: blocks.some(needsEdit) ? [] : ['The config needs no change, only the folder.'],
        // The user did not choose these settings, so ask for consent to all that they allow, and to their drawbacks.
        risks: [
          ...effectRisks(effectsOf([[resolve(before, profile), resolve(after, profile)]])),
          ...ticksFor(blocks).map(({ means, cost }) => ({ kind: 'caveat', text: `${means} ${cost}` }) as const),
        ],
      }),
    }),
  );
  const isSaved = code === 0 && !session.flags.dryRun;
  if (isSaved) makeFolders(subjectsOf(blocks, 'folder', 'missing'));
  return isSaved;
}

export async function proveCommand(job: CommandJob): Promise<number> {
  const { session, launch, codex, line } = job;
  const { flags, machine } = session;
  const trials = new Trials(job, await isCommit(job));
  const finish = (ok: boolean, fields: object, lines: Line[]): number =>
    report(job, ok, { runs: trials.history.length, exitCode: null, blocks: [], change: null, ...fields }, lines);

  const outcome = await judgeLine(line, launch, codex);
  const notes = ruleNotes(outcome, machine);
  if (outcome.decision === 'forbidden')
    return finish(false, { cause: 'rule', notes }, [failLine('It was not run.'), ...notes]);
  const first = await runAsSaved(trials, outcome);
  const { exitCode } = first;
  if (hasPassed(first))
    return finish(true, { cause: null, exitCode, notes }, ['', passLine('It passes in the sandbox.'), ...notes]);
  if (leavesSandbox(outcome)) {
    const failed = failLine(`It ${describeEnd(first)} here, but no sandbox blocks it in a session.`);
    return finish(false, { cause: 'unknown', exitCode, notes }, ['', failed, ...notes]);
  }

  for (const note of notes) trials.advice.add(note);
  const diagnosis = await trials.diagnose(first);
  const fixable = fixableBlocks(diagnosis, job);
  const found = diagnosisJson(diagnosis);
  if (!flags.fix || fixable.length === 0) return finish(false, found, diagnosisLines(diagnosis, machine));
  if (!flags.json) print([...diagnosisLines(diagnosis, machine), '']);
  if (!(await saveFix(trials, fixable, (fix) => Object.assign(found, { fix })))) return finish(false, found, []);
  const undoLines = fixable.some(needsEdit) ? [dim('`codex-setup undo` takes the change back.')] : [];
  if (includesBlock(fixable, { kind: 'git' })) {
    const passed = passLine('It passed in the trial, and what git did there stands, so it is not run again.');
    return finish(true, { ...found, exitCode: 0 }, ['', passed, ...undoLines]);
  }

  const saved = new Trials({ ...job, launch: resolveLaunch(session) }, trials.isCommit);
  const again = await runAsSaved(saved, await judgeLine(line, saved.job.launch, codex));
  trials.history.push(again);
  const lines = hasPassed(again)
    ? [passLine(`It passes now. It was run ${trials.history.length} times in all.`)]
    : [
        failLine(`It passed with this change a moment ago, and now it ${describeEnd(again)}.`),
        'Some commands work only once. The change stays saved.',
      ];
  return finish(hasPassed(again), { ...found, exitCode: again.exitCode }, ['', ...lines, ...undoLines]);
}
