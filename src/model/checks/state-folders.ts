import { stringAt } from '../../toml/values.ts';
import { shortPath } from '../paths.ts';
import type { Finding } from './finding.ts';
import type { Check } from './input.ts';
import { at, topFile } from './parts.ts';

/** Codex loads any path for these, and then stops if it cannot make the folder. */
const FOLDER_KEYS = ['log_dir', 'sqlite_home'];

export const checkStateFolders: Check = ({ setup, resolutions, host }) =>
  resolutions.flatMap((resolution) =>
    FOLDER_KEYS.flatMap((key): Finding | [] => {
      const folder = stringAt(resolution.merged, [key]);
      if (folder === undefined || host.canWriteIn(folder)) return [];
      return {
        id: 'unwritable-folder',
        impact: 'fatal',
        ...at(topFile(resolution, [key]), [key]),
        message: `${key} names ${shortPath(setup.machine, folder)}, where it cannot write.`,
        remedy: 'Name a folder that you can write to, or remove the setting.',
        restsOn: 'machine',
      };
    }),
  );
