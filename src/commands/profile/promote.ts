import { launchCommand } from '../../model/config/resolve.ts';
import { looseningRisks, promoteChanges, promotionEffects } from '../../writers/profile.ts';
import type { Run } from '../session.ts';
import { write } from '../write/index.ts';

export const promote: Run = (session, [name = '']) =>
  write(session, {
    changes: (setup) => promoteChanges(setup, name),
    risks: (plan) =>
      [plan.after.user, ...plan.after.overlays.values()].flatMap(({ path }) => looseningRisks(plan, path)),
    notes: (plan) => promotionEffects(plan, name),
    summary: () => [`Plain \`codex\` has the settings of \`${launchCommand(name)}\`.`],
  });
