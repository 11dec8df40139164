import { readlinkSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { attempt, fileFailure } from './errors.ts';
import { allowsWriting, host } from './host.ts';

const MAX_LINKS = 40;

/** The file that a write to `path` should land in. Links are followed even when they dangle. */
export function realTarget(path: string, links = 0): string {
  if (links > MAX_LINKS) throw fileFailure({ code: 'ELOOP' }, 'write it', path);
  const real = host.realPath(path);
  if (real || dirname(path) === path) return real ?? path;
  const located = join(realTarget(dirname(path), links), basename(path));
  const link = attempt(() => readlinkSync(located));
  return link === undefined ? located : realTarget(resolve(dirname(located), link), links + 1);
}

/** An atomic save needs the folder as well as the file. */
export function isReadOnly(path: string): boolean {
  const target = realTarget(path);
  return !allowsWriting(target) || !allowsWriting(dirname(target));
}
