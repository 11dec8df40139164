import { readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { attempt } from '../errors.ts';
import { host } from '../host.ts';

export interface Located {
  command: string;
  /** Known without running anything for a Codex from npm. */
  version?: string;
}

/** npm's `codex` is a script that starts a second Node only to start this binary, at twice the cost of the check. */
function behindLauncher(command: string): Located | undefined {
  const script = host.realPath(command);
  if (!script?.endsWith(`${sep}bin${sep}codex.js`)) return undefined;
  const name = `codex-${process.platform}-${process.arch}`;
  const root = dirname(dirname(script));
  const folders = [
    join(root, 'node_modules', '@openai', name),
    join(root, '..', name),
    join(root, '..', '@openai', name),
  ];
  for (const vendor of folders.map((folder) => join(folder, 'vendor'))) {
    const target = join(vendor, host.namesIn(vendor)[0] ?? '');
    const manifest = attempt(() => JSON.parse(readFileSync(join(target, 'codex-package.json'), 'utf8')));
    if (manifest?.entrypoint) return { command: join(target, manifest.entrypoint), version: manifest.version };
  }
  return undefined;
}

export function locateCodex(): Located | undefined {
  const command = host.findProgram('codex');
  return command === undefined ? undefined : (behindLauncher(command) ?? { command });
}
