import { isTable, valueAt } from '../../../../toml/values.ts';
import type { Finding } from '../../../checks/finding.ts';
import type { Check } from '../../../checks/input.ts';
import { at, topFile } from '../../../checks/parts.ts';
import { isProjectFile, profileAt } from '../../../config/files.ts';
import type { Setup } from '../../../config/setup.ts';
import { denialCost } from '../describe.ts';
import { hasDeepEnvPatterns, PROJECT_EDIT } from '../env-files.ts';
import { modeOf, selectedChain } from '../policy.ts';

function commandFor(setup: Setup, file: string): string {
  const profile = profileAt(setup, file);
  if (profile !== undefined) return `codex-setup profile add ${profile}`;
  return `codex-setup init${isProjectFile(setup, file) ? ' --project' : ''} --yes`;
}

/** There is no fix, since either way on hides less, and that is the user's choice. */
export const checkDeepEnvPatterns: Check = ({ setup, resolutions }) =>
  resolutions.flatMap((resolution) =>
    selectedChain(resolution).flatMap((name): Finding | [] => {
      const path = ['permissions', name];
      const profile = valueAt(resolution.merged, path);
      if (!isTable(profile) || !hasDeepEnvPatterns(profile)) return [];
      const file = topFile(resolution, path);
      const command = `${commandFor(setup, file.path)} --permissions`;
      const isCopy = name !== PROJECT_EDIT && modeOf(resolution.access) === 'read-only';
      return {
        id: 'old-project-edit',
        impact: 'ignored',
        ...at(file, path),
        message: `The rules that codex-setup 0.1.0 wrote get in the way of a session. ${denialCost(resolution.access, setup.machine)}`,
        remedy: isCopy
          ? `They were copied from your base config. Change that, and then run \`${command} read-only\`.`
          : [
              `To hide nothing, and have none of these costs: \`${command} workspace\``,
              `To go on hiding .env files, with lighter rules: \`${command} ${PROJECT_EDIT}\``,
            ].join('\n'),
      };
    }),
  );
