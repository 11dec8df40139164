import { launchCommand } from '../../model/config/resolve.ts';
import { renameChanges } from '../../model/subjects/profiles/moves.ts';
import { checkProfileName, existingOverlay } from '../../model/subjects/profiles/names.ts';
import { loadSetup } from '../../system/load.ts';
import { formOf } from '../../system/save.ts';
import type { Run } from '../session.ts';
import { write } from '../write/index.ts';
import type { WriteRequest } from '../write/request.ts';

export const rename: Run = (session, [name = '', typed = '']) => {
  const loaded = loadSetup(session.machine);
  const newName = checkProfileName(typed, loaded);
  const request: WriteRequest = {
    policy: { name: 'move' },
    changes: (setup) => renameChanges(setup, name, newName, formOf(existingOverlay(setup.overlays, name).path)),
    describe: () => ({
      summary: [
        `Use it with: ${launchCommand(newName)}`,
        `Update your scripts: \`${launchCommand(name)}\` now runs with the base config, silently.`,
      ],
    }),
  };
  return write(session, request, loaded);
};
