import type { Finding } from '../../../checks/finding.ts';
import type { Check } from '../../../checks/input.ts';
import { isProfileName } from '../names.ts';

export const checkOverlayNames: Check = ({ setup }) =>
  [...setup.overlays].flatMap(([name, { path }]): Finding | [] => {
    if (isProfileName(name)) return [];
    const message = `Codex refuses "${name}" as the name of a profile, so it never reads this file.`;
    const remedy = 'Rename it, using ASCII letters, digits, "_" and "-".';
    return { id: 'profile-name', impact: 'ignored', file: path, message, remedy };
  });
