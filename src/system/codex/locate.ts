import { readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { attempt } from '../errors.ts';
import { host } from '../host.ts';

export interface Located {
  command: string;
  /** Known without running anything when Codex came in one of its own packages. */
  version?: string;
}

/** Codex's own packages say which release they hold, and where its binary is. */
function packagedAt(folder: string): Located | undefined {
  const manifest = attempt(() => JSON.parse(readFileSync(join(folder, 'codex-package.json'), 'utf8')));
  return manifest?.entrypoint ? { command: join(folder, manifest.entrypoint), version: manifest.version } : undefined;
}

/** npm's `codex` is a script that starts a second Node only to start this binary, at twice the cost of the check. */
function behindLauncher(root: string): Located | undefined {
  const name = `codex-${process.platform}-${process.arch}`;
  const folders = [
    join(root, 'node_modules', '@openai', name),
    join(root, '..', name),
    join(root, '..', '@openai', name),
  ];
  return folders
    .map((folder) => join(folder, 'vendor'))
    .flatMap((vendor) => host.namesIn(vendor).flatMap((target) => packagedAt(join(vendor, target)) ?? []))[0];
}

export function locateCodex(): Located | undefined {
  const command = host.findProgram('codex');
  if (command === undefined) return undefined;
  const real = host.realPath(command) ?? command;
  const root = dirname(dirname(real));
  if (real.endsWith(`${sep}bin${sep}codex.js`)) return behindLauncher(root) ?? { command };
  const packaged = packagedAt(root);
  return packaged?.command === real ? packaged : { command };
}
