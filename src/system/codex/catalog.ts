import { type Catalog, parseFeatures, parseModels, SNAPSHOT_CATALOG } from '../../model/catalog.ts';
import type { Unchecked } from '../../model/verdict.ts';
import { attempt } from '../errors.ts';
import { askCodex, NONSENSE, NoAnswer, runCodex } from './run.ts';
import { withScratch } from './scratch.ts';

/** Without `--bundled`, Codex would go to the network and run a provider's `auth.command`. */
const MODELS_CALL = ['debug', 'models', '--bundled'];

/** What the installed Codex offers. The snapshot is that already when both are the same release. */
export function installedCatalog(): Promise<Catalog | Unchecked> {
  return askCodex(async ({ command, version }) => {
    if (version === SNAPSHOT_CATALOG.version) return SNAPSHOT_CATALOG;
    const [listedModels, listedFeatures] = await withScratch((scratch) =>
      Promise.all([runCodex(command, MODELS_CALL, scratch), runCodex(command, ['features', 'list'], scratch)]),
    );
    const models = attempt(() => parseModels(listedModels.stdout));
    if (!models?.length) throw new NoAnswer(NONSENSE);
    return { version, models, features: parseFeatures(listedFeatures.stdout) };
  });
}
