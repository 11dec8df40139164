import { existingOverlay } from '../model/profiles.ts';
import { type Resolution, resolve } from '../model/resolve.ts';
import { intact } from '../model/setup.ts';
import { loadSetup } from '../system/load.ts';
import type { Session } from './session.ts';

/** What Codex does here with `--profile`. Fails when a file that it would load cannot be read. */
export function resolveLaunch({ machine, flags: { profile } }: Session): Resolution {
  const setup = loadSetup(machine, profile);
  if (profile !== undefined) existingOverlay(setup.overlays, profile);
  const resolution = resolve(setup, profile);
  for (const { file, skipped } of resolution.layers) if (!skipped) intact(file);
  return resolution;
}
