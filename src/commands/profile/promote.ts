import { launchCommand } from '../../model/resolve.ts';
import { promoteChanges, promotionEffects } from '../../writers/profile.ts';
import type { Run } from '../session.ts';
import { write } from '../write/index.ts';

export const promote: Run = (session, [name = '']) =>
  write(session, {
    changes: (setup) => promoteChanges(setup, name),
    risks: (plan) => promotionEffects(plan, name).loosened,
    notes: (plan) => promotionEffects(plan, name).changes,
    summary: () => [`Plain \`codex\` has the settings of \`${launchCommand(name)}\`.`],
  });
