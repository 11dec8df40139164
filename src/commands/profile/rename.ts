import { launchCommand } from '../../model/config/resolve.ts';
import { assertParsed } from '../../model/config/setup.ts';
import { Failure } from '../../model/failure.ts';
import { overlayPath } from '../../model/paths.ts';
import { renameChanges } from '../../model/subjects/profiles/moves.ts';
import { checkNoLegacyTable, checkProfileName, existingOverlay } from '../../model/subjects/profiles/names.ts';
import { host } from '../../system/host.ts';
import { loadSetup } from '../../system/load.ts';
import { formOf } from '../../system/save.ts';
import type { Run } from '../session.ts';
import { write } from '../write/index.ts';
import type { WriteRequest } from '../write/request.ts';

export const rename: Run = (session, [name = '', typed = '']) => {
  const loaded = loadSetup(session.machine);
  const newName = checkProfileName(typed, loaded);
  const file = overlayPath(session.machine, newName);
  const request: WriteRequest = {
    policy: { name: 'move' },
    changes: (setup) => {
      const { overlays } = setup;
      checkNoLegacyTable(setup, newName);
      const { path } = assertParsed(existingOverlay(overlays, name));
      // The disk is asked too: where it ignores case, a name that differs only in case is this same file.
      if (overlays.has(newName) || host.kindOf(file) !== 'missing') {
        throw new Failure(
          `There is a profile named "${newName}" already.`,
          'Choose another name, or remove that one first.',
          { file },
        );
      }
      return renameChanges(setup, name, newName, formOf(path));
    },
    describe: () => ({
      summary: [
        `Use it with: ${launchCommand(newName)}`,
        `Update your scripts: \`${launchCommand(name)}\` now runs with the base config, silently.`,
      ],
    }),
  };
  return write(session, request, loaded);
};
