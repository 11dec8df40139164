import { stringAt } from '../../../../toml/values.ts';
import type { Finding } from '../../../checks/finding.ts';
import type { Check } from '../../../checks/input.ts';
import { at, topFile } from '../../../checks/parts.ts';
import type { Resolution } from '../../../config/resolve.ts';
import { shortPath } from '../../../paths.ts';
import { hasPatternSigns } from '../patterns.ts';
import { deniedBy, isGlob } from '../policy.ts';

const SELECTOR = ['default_permissions'];
const WINDOWS_SANDBOXES_THAT_HIDE: readonly unknown[] = ['elevated', 'mxc'];

/** Neither shows when the config is loaded, or even when the sandbox is started. */
export function denialObstacle(
  { access, merged, setup }: Resolution,
  cwd: string,
): Pick<Finding, 'message' | 'remedy'> | undefined {
  const { machine } = setup;
  const denials = deniedBy(access);
  if (denials.length === 0 || access.system !== 'default_permissions') return undefined;
  if (machine.platform === 'win32' && !WINDOWS_SANDBOXES_THAT_HIDE.includes(stringAt(merged, ['windows', 'sandbox']))) {
    return {
      message: `"${access.name}" hides files, and on Windows only the elevated sandbox can do that.`,
      remedy: 'Choose --permissions workspace, or set windows.sandbox to "elevated" first.',
    };
  }
  if (!denials.some(({ path, inRoots }) => inRoots && isGlob(path)) || !hasPatternSigns(machine.platform, cwd)) {
    return undefined;
  }
  return {
    message: `"${access.name}" hides files by pattern, and Codex takes the brackets or other signs in ${shortPath(machine, cwd)} for part of the pattern.`,
    remedy: 'Choose --permissions workspace, deny exact paths, or rename the folder.',
  };
}

export const checkUnworkableDenials: Check = ({ setup, resolutions }) =>
  resolutions.flatMap((resolution): Finding | [] => {
    const words = denialObstacle(resolution, setup.project.cwd);
    const place = words && at(topFile(resolution, SELECTOR), SELECTOR);
    return place ? { id: 'unworkable-denial', impact: 'fatal', ...place, ...words, restsOn: 'machine' } : [];
  });
