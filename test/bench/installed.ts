import { rmSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** Where `install.ts` puts the packed package. */
export const PREFIX = join(import.meta.dirname, '../../node_modules/.cache/bench');
export const CLI = join(PREFIX, 'node_modules/.bin/codex-setup');

/** The Node that runs the package, the rival and `node -e 0`. The benchmark itself stays on the one that started it. */
export const NODE = resolve(process.env.BENCH_NODE || process.execPath);

/** `run`, as it goes for a user who has just installed the package. */
export const firstRun =
  ({ world }, run) =>
  () => {
    rmSync(world.path('.local/state/codex-setup/compiled'), { recursive: true, force: true });
    return run();
  };
