import { defaultModel, SNAPSHOT_CATALOG } from '../model/core/catalog.ts';
import { resolve } from '../model/core/config/resolve.ts';
import { MODEL_CATALOG_JSON } from '../model/core/keys/instructions.ts';
import { customCatalogModels } from '../model/subjects/models/index.ts';
import { bold, dim, table } from '../report/line.ts';
import { installedCatalog } from '../system/codex/catalog.ts';
import { loadSetup } from '../system/load.ts';
import { print, printJson, printNotes, type Run } from './shared/session.ts';

export const models: Run = async ({ machine, flags }) => {
  const installed = await installedCatalog();
  const isSnapshot = 'reason' in installed;
  const { version, models: bundled } = isSnapshot ? SNAPSHOT_CATALOG : installed;
  const own = customCatalogModels(resolve(loadSetup(machine)));
  const all = own ?? bundled;
  const listed = all.flatMap(({ listed, ...model }) => (listed ? model : []));
  const rows = listed.map(({ name, efforts, defaultEffort, successor }, index) => [
    name,
    dim(index === 0 ? 'default' : successor ? `→ ${successor}` : ''),
    efforts.map((effort) => (effort === defaultEffort ? `${effort}*` : effort)).join(' '),
  ]);
  const legend = `From ${own ? `your ${MODEL_CATALOG_JSON}` : `Codex ${version}`}. * is the default effort, → the successor of a retiring model.`;
  const source = own ? 'config' : isSnapshot ? 'snapshot' : 'codex';
  if (flags.json) printJson({ version, source, default: defaultModel(all)?.name, models: listed });
  else print([...table([[bold('Model'), '', bold('Reasoning efforts')], ...rows]), '', dim(legend)]);
  if (isSnapshot && !own) printNotes([`This list is a snapshot: ${installed.reason}.`]);
  return 0;
};
