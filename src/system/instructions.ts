import { existsSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Resolution } from '../model/core/config/resolve.ts';
import { ancestorsOf } from '../model/core/machine.ts';
import {
  type FileStart,
  type Instructions,
  instructionsOf,
  type Repository,
} from '../model/subjects/instructions/index.ts';
import { attempt } from './errors.ts';
import { host } from './host.ts';
import { rootMarkers } from './load.ts';
import { withOpenFile } from './read.ts';

export function readStart(path: string, count: number): FileStart | undefined {
  const stats = attempt(() => statSync(path));
  if (!stats?.isFile()) return undefined;
  const buffer = new Uint8Array(Math.min(count, stats.size));
  const start = attempt(() => withOpenFile(path, 'r', (file) => buffer.subarray(0, readSync(file, buffer))));
  return { bytes: stats.size, start };
}

/** Reads each AGENTS.md from the project root down. Even an empty `.git` marks the root here, as it does in Codex. */
export function loadInstructions(resolution: Resolution): Instructions {
  const { setup, profile } = resolution;
  const markers = rootMarkers(setup, profile);
  const ancestors = ancestorsOf(setup.machine.platform, setup.project.cwd);
  const root = ancestors.findIndex((folder) => markers.some((marker) => existsSync(join(folder, marker))));
  return instructionsOf(resolution, ancestors.slice(0, Math.max(root, 0) + 1).reverse(), readStart);
}

export function repositoryAt(top: string): Repository {
  return {
    namesIn: (folder) => host.namesIn(join(top, folder)),
    read: (path) => host.textOf(join(top, path)) ?? '',
    hasProgram: (name) => host.findProgram(name) !== undefined,
  };
}
