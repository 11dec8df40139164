import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from './errors.ts';
import { holdsCheckout } from './host.ts';

const PASSED_OVER = new Set(['node_modules', '.git']);

/** The shallowest folders come first, so a huge tree costs a bounded time and loses only its depths. */
const MAX_SEARCHED = 10_000;

export interface Scan {
  checkouts: string[];
  unreadable: string[];
}

/** `visit` says whether to go on below a folder. Links are not followed: they can loop, or lead out of the tree. */
function walk(top: string, visit: (folder: string, names: string[] | undefined) => boolean, limit = Infinity): void {
  const pending = [top];
  for (const folder of pending) {
    const entries = attempt(() => readdirSync(folder, { withFileTypes: true }));
    if (
      !visit(
        folder,
        entries?.map(({ name }) => name),
      )
    )
      continue;
    for (const entry of entries ?? []) {
      if (entry.isDirectory() && !PASSED_OVER.has(entry.name) && pending.length < limit)
        pending.push(join(folder, entry.name));
    }
  }
}

const isCheckout = (folder: string, names: string[] = []): boolean => names.includes('.git') && holdsCheckout(folder);

/** Every git checkout at or below `top`. */
export function scanForCheckouts(top: string): Scan {
  const scan: Scan = { checkouts: [], unreadable: [] };
  walk(top, (folder, names) => {
    if (!names) scan.unreadable.push(folder);
    if (isCheckout(folder, names)) scan.checkouts.push(folder);
    return true;
  });
  scan.checkouts.sort();
  return scan;
}

/** The folders of one checkout that hold a `.codex`. A checkout inside it has trust of its own. */
export function foldersWithCodex(root: string): string[] {
  const found: string[] = [];
  const visit = (folder: string, names: string[] = []): boolean => {
    const belongs = folder === root || !isCheckout(folder, names);
    if (belongs && names.includes('.codex')) found.push(folder);
    return belongs;
  };
  walk(root, visit, MAX_SEARCHED);
  return found;
}
