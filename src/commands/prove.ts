import { randomBytes } from 'node:crypto';
import { dirname } from 'node:path';
import type { Resolution } from '../model/config/resolve.ts';
import { Failure } from '../model/failure.ts';
import { isWithin } from '../model/paths.ts';
import { maskInside } from '../model/secrets/mask.ts';
import { sandboxRemedy } from '../model/start-faults.ts';
import { filesConcerned } from '../model/subjects/access/checks/real-files.ts';
import { denialObstacle } from '../model/subjects/access/checks/unworkable-denials.ts';
import { planProbes } from '../model/subjects/access/prove/plan.ts';
import { isMismatch, type Probe, type Proof } from '../model/subjects/access/prove/probe.ts';
import { describeRejection } from '../model/verdict.ts';
import { proofLines } from '../report/proof.ts';
import { checkLoads } from '../system/codex/loads.ts';
import { askCodex } from '../system/codex/run.ts';
import { spareFolders } from '../system/codex/sandbox.ts';
import { host } from '../system/host.ts';
import { isReadOnly } from '../system/links.ts';
import { findProjectFiles } from '../system/project-files.ts';
import { runProbes } from '../system/prove/run.ts';
import { resolveLaunch } from './launch.ts';
import { printResult, type Run } from './session.ts';

function probesFor({ access, setup: { machine, project } }: Resolution): Probe[] {
  const { TMPDIR } = process.env;
  // Codex's workspace is the folder that it starts in, not the root of the repository.
  const sites = { machine, project: machine.cwd, tmpdir: TMPDIR ? host.realPath(TMPDIR) : undefined };
  return planProbes({
    sandbox: access,
    sites,
    files: filesConcerned(access, sites, (isWanted) => findProjectFiles(project, isWanted)),
    host,
    word: `codex-setup-probe-${randomBytes(4).toString('hex')}`,
    outside: [dirname(project.root), ...spareFolders(machine)].filter(
      (folder) => !isReadOnly(folder) && !isWithin(machine.platform, project.root, folder),
    ),
  });
}

/** Asked first, because the settings that `codex sandbox` must be given could hide a fault in the files. */
async function refusal(resolution: Resolution): Promise<Failure | undefined> {
  const { setup, profile } = resolution;
  const obstacle = denialObstacle(resolution, setup.project.cwd);
  if (obstacle) return new Failure(`Nothing was tested: no session starts here. ${obstacle.message}`, obstacle.remedy);
  const verdict = await checkLoads(setup, [{ profile, inProject: true }]);
  const [rejection] = verdict.state === 'rejects' ? verdict.rejections : [];
  if (!rejection) return undefined;
  const message = `Nothing was tested: ${describeRejection(rejection)}`;
  return new Failure(message, '`codex-setup doctor --fix` can help.', rejection.place);
}

async function test(resolution: Resolution): Promise<Proof | Failure> {
  const trial = await askCodex((codex) => runProbes(codex, resolution, probesFor(resolution)));
  if (trial.state === 'ran') return trial;
  if (trial.state !== 'no-sandbox') return new Failure(`Nothing was tested: ${trial.reason}.`);
  return new Failure(
    `Nothing was tested: Codex's sandbox could not start. ${trial.reason}`,
    sandboxRemedy(trial.reason),
  );
}

export const prove: Run = async (session) => {
  const resolution = resolveLaunch(session);
  const proof = (await refusal(resolution)) ?? (await test(resolution));
  if (proof instanceof Failure) {
    printResult(
      session,
      () => ({ ok: false, started: false, reason: maskInside(proof.message), probes: [] }),
      () => [],
    );
    throw proof;
  }
  const { results, version } = proof;
  const ok = !results.some(isMismatch);
  const { profile = null, access } = resolution;
  printResult(
    session,
    () => ({ ok, started: true, codex: version, profile, access: access.name, probes: results }),
    () => proofLines(proof, resolution),
  );
  return ok ? 0 : 1;
};
