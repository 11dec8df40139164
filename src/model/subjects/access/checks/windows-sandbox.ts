import type { Finding } from '../../../checks/finding.ts';
import type { Check } from '../../../checks/input.ts';
import { at, setting } from '../../../checks/parts.ts';
import { WINDOWS_SANDBOX_KEY } from '../windows.ts';

export const checkWindowsSandbox: Check = ({ setup, here, resolutions }): Finding[] =>
  [here, ...resolutions].some(({ access }) => access.needsWindowsSandbox)
    ? [
        {
          id: 'windows-sandbox',
          impact: 'ignored',
          ...at(setup.user, WINDOWS_SANDBOX_KEY),
          message: 'No Windows sandbox is selected, so Codex edits nothing without asking.',
          remedy: '`codex-setup set windows.sandbox unelevated` selects the one that needs no administrator.',
          fixes: [setting(setup.user, WINDOWS_SANDBOX_KEY, 'unelevated')],
          restsOn: 'machine',
        },
      ]
    : [];
