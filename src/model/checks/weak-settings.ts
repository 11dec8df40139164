import type { KeyPath } from '../../toml/values.ts';
import type { Resolution } from '../config/resolve.ts';
import type { Finding } from './finding.ts';
import type { Check } from './input.ts';
import { at, topFile } from './parts.ts';

/** A setting that works, and does less than guides say. */
interface WeakSetting {
  applies: boolean;
  path: KeyPath;
  message: string;
  remedy: string;
}

/** Makes a check of a subject's weak settings. */
export function checkWeakSettings(weakSettingsIn: (resolution: Resolution) => WeakSetting[]): Check {
  return ({ resolutions }) =>
    resolutions.flatMap((resolution) =>
      weakSettingsIn(resolution).flatMap(({ applies, path, message, remedy }): Finding | [] =>
        applies
          ? { id: 'half-measure', impact: 'advice', ...at(topFile(resolution, path), path), message, remedy }
          : [],
      ),
    );
}
