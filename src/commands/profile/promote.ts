import { launchCommand } from '../../model/config/resolve.ts';
import { loadSetup } from '../../system/load.ts';
import { looseningRisks, promoteChanges, promotionEffects } from '../../writers/profile.ts';
import type { Run } from '../session.ts';
import { write } from '../write/index.ts';
import type { WriteRequest } from '../write/request.ts';

export const promote: Run = (session, [name = '']) => {
  const request: WriteRequest = {
    policy: { name: 'built' },
    changes: (setup) => promoteChanges(setup, name),
    describe: (plan) => ({
      risks: [plan.after.user, ...plan.after.overlays.values()].flatMap(({ path }) => looseningRisks(plan, path)),
      notes: promotionEffects(plan, name),
      summary: [`Plain \`codex\` has the settings of \`${launchCommand(name)}\`.`],
    }),
  };
  return write(session, request, loadSetup(session.machine));
};
