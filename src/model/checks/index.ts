import type { Catalog } from '../catalog.ts';
import type { Host } from '../host.ts';
import { resolveAll } from '../resolve.ts';
import type { Setup } from '../setup.ts';
import type { Check, Finding } from './finding.ts';
import { checkSyntax } from './syntax.ts';

const CHECKS: readonly Check[] = [checkSyntax];

export function runChecks(setup: Setup, catalog: Catalog, host: Host): Finding[] {
  const subject = { setup, resolutions: resolveAll(setup), catalog, host };
  return CHECKS.flatMap((check) => check(subject));
}
