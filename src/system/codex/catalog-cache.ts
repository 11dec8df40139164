import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Catalog, SNAPSHOT_CATALOG } from '../../model/catalog.ts';
import { cacheFolder } from '../../start/cache-folder.ts';
import { attempt } from '../errors.ts';
import { type Located, locateCodex } from './locate.ts';

const DAY_MS = 24 * 60 * 60 * 1000;

/** A wrapper script stays the same when Codex is upgraded behind it, so its answer is kept for a day at most. */
function stampOf({ command, version }: Located): string {
  const { size, mtimeMs } = attempt(() => statSync(command)) ?? {};
  return JSON.stringify([command, size, mtimeMs, version ?? Math.floor(Date.now() / DAY_MS)]);
}

const areTexts = (...values: unknown[]): boolean => values.every((value) => typeof value === 'string');

/** Throws on most kinds of damage. */
function readCache(file: string, stamp: string): Catalog | undefined {
  const saved: Catalog & { stamp: string } = JSON.parse(readFileSync(file, 'utf8'));
  const isSound =
    areTexts(saved.version) &&
    saved.models.length > 0 &&
    saved.models.every(({ name, defaultEffort, efforts }) => areTexts(name, defaultEffort, ...efforts)) &&
    saved.features.every(({ name, stage }) => areTexts(name, stage));
  return saved.stamp === stamp && isSound ? saved : undefined;
}

/** What the installed Codex offers, for a command that cannot wait for it on every run. Else the snapshot. */
export async function cachedCatalog(): Promise<Catalog> {
  const located = locateCodex();
  if (!located || located.version === SNAPSHOT_CATALOG.version) return SNAPSHOT_CATALOG;
  const folder = attempt(cacheFolder);
  const file = folder && join(folder, 'catalog.json');
  const stamp = stampOf(located);
  const saved = file && attempt(() => readCache(file, stamp));
  if (saved) return saved;
  const catalog = await (await import('./catalog.ts')).installedCatalog();
  if ('state' in catalog) return SNAPSHOT_CATALOG;
  if (file) {
    attempt(() => {
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      writeFileSync(file, JSON.stringify({ ...catalog, stamp }), { mode: 0o600 });
    });
  }
  return catalog;
}
