import { execFileSync, spawnSync } from 'node:child_process';
import { WINE_VARIABLES } from '../../scripts/windows/places.ts';

const options = { env: WINE_VARIABLES, stdio: 'ignore' };

/** Keeps Wine up between commands, and keeps its services from inheriting a test's pipes. */
export default function startWine() {
  execFileSync('wineserver', ['--persistent'], options);
  execFileSync('wine', ['wineboot'], options);
  return () => spawnSync('wineserver', ['--kill'], options);
}
