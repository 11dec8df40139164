import { isProfileName } from '../profiles.ts';
import type { Finding } from './finding.ts';
import type { Check } from './subject.ts';

export const checkOverlayNames: Check = ({ setup }) =>
  [...setup.overlays].flatMap(([name, { path }]): Finding | [] => {
    if (isProfileName(name)) return [];
    const message = `Codex refuses "${name}" as the name of a profile, so it never reads this file.`;
    const remedy = 'Rename it, using ASCII letters, digits, "_" and "-".';
    return { id: 'profile-name', impact: 'ignored', file: path, message, remedy };
  });
