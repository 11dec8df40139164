import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from './errors.ts';
import { holdsCheckout } from './host.ts';

const PASSED_OVER = new Set(['node_modules', '.git']);

export interface Scan {
  checkouts: string[];
  unreadable: string[];
}

/** Every git checkout at or below `top`. Links are not followed: they can loop, or lead out of the folder. */
export function scanForCheckouts(top: string): Scan {
  const scan: Scan = { checkouts: [], unreadable: [] };
  const pending = [top];
  for (const folder of pending) {
    const entries = attempt(() => readdirSync(folder, { withFileTypes: true }));
    if (!entries) scan.unreadable.push(folder);
    for (const entry of entries ?? []) {
      if (entry.name === '.git' && holdsCheckout(folder)) scan.checkouts.push(folder);
      if (entry.isDirectory() && !PASSED_OVER.has(entry.name)) pending.push(join(folder, entry.name));
    }
  }
  scan.checkouts.sort();
  return scan;
}
