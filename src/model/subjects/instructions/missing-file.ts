import { stringAt } from '../../../toml/values.ts';
import type { Finding } from '../../checks/finding.ts';
import type { Check } from '../../checks/input.ts';
import { at, topFile } from '../../checks/parts.ts';
import { shortPath } from '../../paths.ts';

/** Codex reads these as it starts. */
const FILE_KEYS = ['model_catalog_json', 'model_instructions_file', 'experimental_compact_prompt_file'];

export const checkMissingFiles: Check = ({ setup, resolutions, host }) =>
  resolutions.flatMap((resolution) =>
    FILE_KEYS.flatMap((key): Finding | [] => {
      const target = stringAt(resolution.merged, [key]);
      const kind = target === undefined ? undefined : host.kindOf(target);
      if (target === undefined || (kind !== 'missing' && kind !== 'folder')) return [];
      return {
        id: 'missing-file',
        impact: 'fatal',
        ...at(topFile(resolution, [key]), [key]),
        message: `${key} names ${shortPath(setup.machine, target)}, which ${kind === 'folder' ? 'is a folder' : 'does not exist'}.`,
        remedy: "Put the file there, or remove the setting. A relative path starts at this file's folder.",
        restsOn: 'machine',
      };
    }),
  );
