import { randomBytes } from 'node:crypto';
import { dirname } from 'node:path';
import type { Resolution } from '../../model/config/resolve.ts';
import { isWithin } from '../../model/paths.ts';
import { filesConcerned } from '../../model/subjects/access/checks/real-files.ts';
import { planProbes } from '../../model/subjects/access/prove/plan.ts';
import { isMismatch, type Probe } from '../../model/subjects/access/prove/probe.ts';
import { proofLines } from '../../report/proof.ts';
import type { Codex } from '../../system/codex/run.ts';
import { spareFolders } from '../../system/codex/sandbox.ts';
import { host } from '../../system/host.ts';
import { isReadOnly } from '../../system/links.ts';
import { findProjectFiles } from '../../system/project-files.ts';
import { runProbes } from '../../system/prove/run.ts';
import { sitesOf } from '../../system/prove/scene.ts';
import { printResult, type Session } from '../session.ts';
import { noSandbox } from './untested.ts';

function probesFor({ access, setup: { machine, project } }: Resolution): Probe[] {
  const sites = sitesOf(machine);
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

export async function proveProbes(session: Session, resolution: Resolution, codex: Codex): Promise<number> {
  const proof = await runProbes(codex, resolution, probesFor(resolution));
  if (proof.state === 'no-sandbox') throw noSandbox(proof.reason);
  const { results, version } = proof;
  const ok = !results.some(isMismatch);
  const { profile = null, access } = resolution;
  printResult(
    session,
    () => ({ ok, started: true, codex: version, profile, access: access.name, probes: results }),
    () => proofLines(proof, resolution),
  );
  return ok ? 0 : 1;
}
