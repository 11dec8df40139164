import type { Finding } from '../../../checks/finding.ts';
import type { Check } from '../../../checks/input.ts';
import { at, topFile } from '../../../checks/parts.ts';
import { LOCK_REMEDY, locksFolders } from '../denied.ts';
import { DEEP_ENV_PATTERNS } from '../env-files.ts';
import { deniedBy, PROFILE_KEY } from '../policy.ts';

/** The patterns of release 0.1.0 have a finding of their own. */
export const checkLockedFolders: Check = ({ setup, resolutions }) =>
  resolutions.flatMap((resolution): Finding | [] => {
    const rule = deniedBy(resolution.access).find(
      (denial) => locksFolders(setup.machine, denial) && !DEEP_ENV_PATTERNS.includes(denial.path),
    );
    if (!rule) return [];
    return {
      id: 'locked-folders',
      impact: 'ignored',
      ...at(topFile(resolution, PROFILE_KEY), PROFILE_KEY),
      message: `On macOS, "${rule.path}" keeps commands from removing or renaming any folder that could hold a match.`,
      remedy: LOCK_REMEDY,
      restsOn: 'machine',
    };
  });
