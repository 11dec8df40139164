import type { Edit } from '../../../toml/edits.ts';
import type { FileAnswers } from '../../answers.ts';
import { givenBy } from '../../config/resolve.ts';
import type { Setup } from '../../config/setup.ts';
import { WINDOWS_SANDBOX_KEY, type WindowsSandbox } from './windows.ts';

/** The one to select where none is. It suits one machine, so it goes in neither a project's file nor a profile's. */
export function preselectedWindowsSandbox(setup: Setup, file: string): WindowsSandbox | undefined {
  if (setup.machine.platform !== 'win32' || file !== setup.user.path) return undefined;
  return givenBy(setup, file).access.windowsSandbox === 'none' ? 'unelevated' : undefined;
}

/** Any answer about access brings a sandbox with it, since it would not hold without one. */
export function windowsSandboxEdits(setup: Setup, file: string, { windowsSandbox, access }: FileAnswers): Edit[] {
  const value = windowsSandbox ?? (access && preselectedWindowsSandbox(setup, file));
  return value ? [{ op: 'set', path: WINDOWS_SANDBOX_KEY, value }] : [];
}
