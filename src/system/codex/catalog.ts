import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Catalog, parseFeatures, parseModels, SNAPSHOT_CATALOG } from '../../model/core/catalog.ts';
import type { Unchecked } from '../../model/core/verdict.ts';
import { cacheFolder } from '../../start/cache-folder.ts';
import { attempt } from '../errors.ts';
import { type CodexLocation, locateCodex } from '../locate-codex.ts';
import { askCodex, NoAnswer, runCodex, UNEXPECTED_ANSWER } from './run.ts';
import { putFile, withScratch } from './scratch.ts';

/** Lists Codex's models. Without `--bundled`, Codex would go online and run a provider's `auth.command`. */
const MODELS_CALL = ['debug', 'models', '--bundled'];

/** Asks the installed Codex for its models and feature flags. Skips that if our built-in list matches its version. */
export function installedCatalog(): Promise<Catalog | Unchecked> {
  return askCodex(async ({ command, version }) => {
    if (version === SNAPSHOT_CATALOG.version) return SNAPSHOT_CATALOG;
    const [listedModels, listedFeatures] = await withScratch((scratch) =>
      Promise.all([runCodex(command, MODELS_CALL, scratch), runCodex(command, ['features', 'list'], scratch)]),
    );
    const models = attempt(() => parseModels(listedModels.stdout));
    if (!models?.length) throw new NoAnswer(UNEXPECTED_ANSWER);
    return { version, models, features: parseFeatures(listedFeatures.stdout) };
  });
}

const DAY_MS = 24 * 60 * 60 * 1000;

/** A cache key for the installed Codex. If its version is unknown, the key changes daily to catch upgrades. */
function stampOf({ command, version }: CodexLocation): string {
  const { size, mtimeMs } = attempt(() => statSync(command)) ?? {};
  return JSON.stringify([command, size, mtimeMs, version ?? Math.floor(Date.now() / DAY_MS)]);
}

const areTexts = (...values: unknown[]): boolean => values.every((value) => typeof value === 'string');

/** Reads the cached models and features, if they were saved under `stamp`. Throws on a missing or garbled file. */
function readCache(file: string, stamp: string): Catalog | undefined {
  const saved: Catalog & { stamp: string } = JSON.parse(readFileSync(file, 'utf8'));
  const isSound =
    areTexts(saved.version) &&
    saved.models.length > 0 &&
    saved.models.every(({ name, defaultEffort, efforts }) => areTexts(name, defaultEffort, ...efforts)) &&
    saved.features.every(({ name, stage }) => areTexts(name, stage));
  return saved.stamp === stamp && isSound ? saved : undefined;
}

/** `installedCatalog` with a disk cache. If Codex does not answer, returns our built-in models and features. */
export async function cachedCatalog(): Promise<Catalog> {
  const located = locateCodex();
  if (!located || located.version === SNAPSHOT_CATALOG.version) return SNAPSHOT_CATALOG;
  const folder = attempt(cacheFolder);
  const file = folder && join(folder, 'catalog.json');
  const stamp = stampOf(located);
  const saved = file && attempt(() => readCache(file, stamp));
  if (saved) return saved;
  const catalog = await installedCatalog();
  if ('state' in catalog) return SNAPSHOT_CATALOG;
  if (file) attempt(() => putFile(file, JSON.stringify({ ...catalog, stamp })));
  return catalog;
}
