import type { Finding } from '../../../checks/finding.ts';
import type { Check } from '../../../checks/input.ts';
import { at, topFile } from '../../../checks/parts.ts';
import type { Resolution } from '../../../config/resolve.ts';
import { shortPath } from '../../../paths.ts';
import { hasPatternSigns } from '../patterns.ts';
import { deniedBy, isGlob, PROFILE_KEY } from '../policy.ts';
import { type Obstacle, windowsObstacle } from '../windows.ts';

/** None of these shows when the config is loaded, or even when the sandbox is started. */
export function denialObstacle({ access, setup }: Resolution, cwd: string): Obstacle | undefined {
  const { machine } = setup;
  const hasPatterns = deniedBy(access).some(({ path, inRoots }) => inRoots && isGlob(path));
  const onWindows = windowsObstacle(access);
  if (onWindows || !hasPatterns || !hasPatternSigns(machine.platform, cwd)) return onWindows;
  return {
    message: `"${access.name}" hides files by pattern, and Codex takes the brackets or other signs in ${shortPath(machine, cwd)} for part of the pattern.`,
    remedy: 'Choose --permissions workspace, deny exact paths, or rename the folder.',
  };
}

export const checkUnworkableDenials: Check = ({ setup, resolutions }) =>
  resolutions.flatMap((resolution): Finding | [] => {
    const obstacle = denialObstacle(resolution, setup.project.cwd);
    if (!obstacle) return [];
    const { message, remedy, starts } = obstacle;
    const place = at(topFile(resolution, PROFILE_KEY), PROFILE_KEY);
    return {
      id: 'unworkable-denial',
      impact: starts ? 'unusable' : 'fatal',
      ...place,
      message,
      remedy,
      restsOn: 'machine',
    };
  });
