import type { KeyPath } from '../../toml/values.ts';
import type { Catalog } from '../catalog.ts';
import type { Change } from '../change.ts';
import type { Place } from '../failure.ts';
import type { Host } from '../host.ts';
import type { Resolution } from '../resolve.ts';
import type { Setup } from '../setup.ts';

/**
 * What Codex does about a fault. `fatal`: it will not start, or a profile cannot be selected.
 * `unprotected`: a protection does not hold. `ignored`: a setting does nothing. `advice`: it works as written.
 */
export type Impact = 'fatal' | 'unprotected' | 'ignored' | 'advice';

export type Severity = 'error' | 'warning' | 'note';

export const SEVERITY: Record<Impact, Severity> = {
  fatal: 'error',
  unprotected: 'error',
  ignored: 'warning',
  advice: 'note',
};

export interface Finding extends Place {
  id: string;
  impact: Impact;
  path?: KeyPath;
  message: string;
  remedy: string;
  fix?: Change[];
  /** It rests on the snapshot alone, so an installed Codex that loads the file overrules it. */
  fromSnapshot?: boolean;
}

export interface Subject {
  setup: Setup;
  /** Plain `codex` first, then each profile. */
  resolutions: Resolution[];
  catalog: Catalog;
  host: Host;
}

export type Check = (subject: Subject) => Finding[];
