import { type Resolution, resolve } from '../model/config/resolve.ts';
import { assertParsed, assertWithinLimits } from '../model/config/setup.ts';
import { existingOverlay } from '../model/subjects/profiles/names.ts';
import { loadSetup } from '../system/load.ts';
import type { Session } from './session.ts';

/** What Codex does here with `--profile`. A file that Codex cannot read counts as empty, and keeps its fault. */
export function loadLaunch({ machine, flags: { profile } }: Session): Resolution {
  const setup = loadSetup(machine, profile);
  if (profile !== undefined) existingOverlay(setup.overlays, profile);
  const resolution = resolve(setup, profile);
  for (const { file, skipped } of resolution.layers) if (!skipped) assertWithinLimits(file);
  return resolution;
}

/** The same, but fails when a file that Codex would load cannot be read. */
export function resolveLaunch(session: Session): Resolution {
  const resolution = loadLaunch(session);
  for (const { file, skipped } of resolution.layers) if (!skipped) assertParsed(file);
  return resolution;
}
