import { randomBytes } from 'node:crypto';
import { dirname } from 'node:path';
import type { Resolution } from '../../model/core/config/resolve.ts';
import { Failure, UsageFailure } from '../../model/core/failure.ts';
import { isWithin } from '../../model/core/machine.ts';
import { maskInside } from '../../model/core/secrets/mask.ts';
import { rejectionError } from '../../model/core/verdict.ts';
import { describeStart } from '../../model/engine/start-faults.ts';
import { isMismatch, leak, type Probe, type ProbeResult, planProbes, unprobedFaults } from '../../model/prove/plan.ts';
import { denialObstacle, hidesSecretVariables } from '../../model/subjects/access/index.ts';
import { typedLine } from '../../model/subjects/rules/index.ts';
import type { Line } from '../../report/line.ts';
import { proofLines } from '../../report/prove.ts';
import { checkLoads } from '../../system/codex/loads.ts';
import { askCodex, type Codex, NoAnswer } from '../../system/codex/run.ts';
import { INSIDE_SANDBOX, isInsideSandbox, sandboxRemedy } from '../../system/codex/sandbox-faults.ts';
import { writableFolders } from '../../system/codex/scratch.ts';
import { visibleSecrets } from '../../system/codex/shell.ts';
import { startPart } from '../../system/codex/starts.ts';
import { host, isReadOnly } from '../../system/host.ts';
import { sitesOf } from '../../system/prove/inspect.ts';
import { runProbes } from '../../system/prove/probes.ts';
import { findProjectFiles } from '../../system/scan.ts';
import { print, printJson, type Run } from '../shared/session.ts';
import { resolveLaunch } from '../shared/target.ts';
import type { CommandJob } from './trials.ts';

/** A failure that stops `prove` before it can test anything. With `--json`, `prove` still prints a result. */
class Untested extends Failure {
  constructor(...[cause, remedy, place]: ConstructorParameters<typeof Failure>) {
    super(`Nothing was tested: ${cause}`, remedy, place);
  }
}

const noSandbox = (reason: string, remedy = sandboxRemedy(reason)): Untested =>
  new Untested(`Codex's sandbox could not start. ${reason}`, remedy);

function probesFor({ access, setup: { machine, project } }: Resolution): Probe[] {
  return planProbes({
    sandbox: access,
    sites: sitesOf(machine),
    findFiles: (isWanted) => findProjectFiles(project, isWanted),
    host,
    word: `codex-setup-probe-${randomBytes(4).toString('hex')}`,
    outside: [dirname(project.root), ...writableFolders(machine)].filter(
      (folder) => !isReadOnly(folder) && !isWithin(machine.platform, project.root, folder),
    ),
  });
}

async function variableResults(codex: Codex, launch: Resolution): Promise<ProbeResult[]> {
  if (!hidesSecretVariables(launch.merged)) return [];
  const visible = await visibleSecrets(codex, launch);
  const none: ProbeResult = { ...leak('read-variable', 'Read a secret variable'), actual: 'denied' };
  if (!visible) return [{ ...none, actual: 'skipped', skipped: 'no shell could be started' }];
  return visible.length > 0 ? visible.map((name) => leak('read-variable', `Read the variable ${name}`)) : [none];
}

type Job = Pick<CommandJob, 'session' | 'launch' | 'codex'>;

/** Prints a result as `lines`, or with `--json` as `fields`, and returns the exit code. */
export function report({ session, launch, codex }: Job, ok: boolean, fields: object, lines: Line[]): number {
  const about = { codex: codex.version, profile: launch.profile ?? null, access: launch.access.name };
  if (session.flags.json) printJson({ ok, started: true, ...about, ...fields });
  else print(lines);
  return ok ? 0 : 1;
}

async function proveProbes(job: Job): Promise<number> {
  const { launch, codex } = job;
  const tried = await runProbes(codex, launch, probesFor(launch)).catch((error) => {
    throw error instanceof NoAnswer ? noSandbox(error.message) : error;
  });
  const probes = [...tried, ...(await variableResults(codex, launch)), ...unprobedFaults(launch)];
  return report(job, !probes.some(isMismatch), { probes }, proofLines(probes, codex.version, launch));
}

export async function assertCanRunCommand(launch: Resolution, codex: Codex): Promise<void> {
  if (!launch.access.sandboxed)
    throw new Untested(
      'your config has no sandbox here, so nothing would block the command. It was not run.',
      'To have one: `codex-setup init --permissions default`.',
    );
  if (launch.setup.machine.platform === 'win32')
    throw new Untested(
      'a command of your own cannot be tried on Windows.',
      '`codex-setup prove` alone tests the sandbox, and `codex sandbox -- COMMAND` runs a command in it.',
    );
  const [start] = await startPart(codex, 'sandbox', [launch]);
  if (start?.fault) throw noSandbox(start.fault, describeStart(start).remedy);
}

const DEFAULT_SECONDS = 600;
const MAX_SECONDS = 86_400;

/** The time limit for each run of a command. */
export function secondsOf(timeout: string | undefined): number {
  const seconds = Number(timeout ?? DEFAULT_SECONDS);
  if (seconds > 0 && seconds <= MAX_SECONDS) return seconds;
  throw new UsageFailure(`--timeout cannot be "${timeout}".`, `Give a number of seconds, up to ${MAX_SECONDS}.`);
}

/** Checks that Codex loads the config, then calls `test` with the installed Codex. Resolves to the exit code. */
export async function withCodex(launch: Resolution, test: (codex: Codex) => Promise<number>): Promise<number> {
  if (isInsideSandbox()) throw new Untested(INSIDE_SANDBOX);
  const obstacle = denialObstacle(launch, launch.setup.project.cwd);
  if (obstacle)
    throw new Untested(`${obstacle.starts ? '' : 'no session starts here: '}${obstacle.message}`, obstacle.remedy);
  // Check the config as written, since the overrides that `prove` passes to `codex sandbox` could hide a fault.
  const verdict = await checkLoads(launch.setup, [{ profile: launch.profile, inProject: true }]);
  const [rejection] = verdict.state === 'rejects' ? verdict.rejections : [];
  if (rejection)
    throw new Untested(rejectionError(rejection).message, '`codex-setup doctor --fix` can help.', rejection.place);
  const result = await askCodex(test);
  if (typeof result === 'number') return result;
  throw new Untested(`${result.reason}.`);
}

export const prove: Run<{ fix?: boolean; timeout?: string }> = async (session, args) => {
  const { fix, timeout, json } = session.flags;
  if (args.length === 0 && (fix || timeout !== undefined))
    throw new UsageFailure('--fix and --timeout need a command to run.', 'Try `codex-setup prove --fix -- npm test`.');
  const seconds = secondsOf(timeout);
  const line = args.length > 0 ? typedLine(args, 'prove -- npm test') : undefined;
  const launch = resolveLaunch(session);
  try {
    return await withCodex(launch, async (codex) => {
      if (line === undefined) return proveProbes({ session, launch, codex });
      await assertCanRunCommand(launch, codex);
      return (await import('./command.ts')).proveCommand({ session, launch, codex, line, seconds });
    });
  } catch (error) {
    if (json && error instanceof Untested)
      printJson({ ok: false, started: false, reason: maskInside(error.message), probes: [] });
    throw error;
  }
};
