import type { Resolution } from '../model/config/resolve.ts';
import { UsageFailure } from '../model/failure.ts';
import { maskInside } from '../model/secrets/mask.ts';
import { denialObstacle } from '../model/subjects/access/checks/unworkable-denials.ts';
import { describeRejection } from '../model/verdict.ts';
import { checkLoads } from '../system/codex/loads.ts';
import { askCodex, type Codex } from '../system/codex/run.ts';
import { resolveLaunch } from './launch.ts';
import type { ProveFlags } from './prove/trials.ts';
import { Untested } from './prove/untested.ts';
import { printResult, type Run } from './session.ts';

/** Asked first, because the settings that `codex sandbox` must be given could hide a fault in the files. */
async function assertLoads(resolution: Resolution): Promise<void> {
  const { setup, profile } = resolution;
  const obstacle = denialObstacle(resolution, setup.project.cwd);
  if (obstacle)
    throw new Untested(`${obstacle.starts ? '' : 'no session starts here: '}${obstacle.message}`, obstacle.remedy);
  const verdict = await checkLoads(setup, [{ profile, inProject: true }]);
  const [rejection] = verdict.state === 'rejects' ? verdict.rejections : [];
  if (rejection)
    throw new Untested(describeRejection(rejection), '`codex-setup doctor --fix` can help.', rejection.place);
}

export const prove: Run<ProveFlags> = async (session, args) => {
  const { fix, timeout } = session.flags;
  if (args.length === 0 && (fix || timeout !== undefined))
    throw new UsageFailure('--fix and --timeout need a command to run.', 'Try `codex-setup prove --fix -- npm test`.');
  const resolution = resolveLaunch(session);
  const test = async (codex: Codex): Promise<number> =>
    args.length > 0
      ? (await import('./prove/command.ts')).proveCommand(session, resolution, codex, args)
      : (await import('./prove/probes.ts')).proveProbes(session, resolution, codex);
  try {
    await assertLoads(resolution);
    const result = await askCodex(test);
    if (typeof result === 'number') return result;
    throw new Untested(`${result.reason}.`);
  } catch (error) {
    if (error instanceof Untested)
      printResult(
        session,
        () => ({ ok: false, started: false, reason: maskInside(error.message), probes: [] }),
        () => [],
      );
    throw error;
  }
};
