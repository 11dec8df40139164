import { type Catalog, defaultModel } from '../model/core/catalog.ts';
import { type Resolution, resolve } from '../model/core/config/resolve.ts';
import { typedKey } from '../model/core/config/set.ts';
import { assertWithinLimits, fileExists } from '../model/core/config/setup.ts';
import { maskValue } from '../model/core/secrets/mask.ts';
import { explainSettings } from '../model/engine/explain.ts';
import { customCatalogModels } from '../model/subjects/models/index.ts';
import { loadedRulesFiles, needsCodex } from '../model/subjects/rules/index.ts';
import { explanationJson, keyLines, overviewLines, startErrors, unknownKeyWarning } from '../report/explain.ts';
import { type Line, verbatim } from '../report/line.ts';
import { cachedCatalog } from '../system/codex/catalog.ts';
import { applyToData } from '../toml/edits.ts';
import { isTable, valueAt } from '../toml/values.ts';
import { print, printJson, printMessages, type Run } from './shared/session.ts';
import { resolveLaunch } from './shared/target.ts';

/** Asks Codex to parse the rules files that our parser cannot judge, and marks each file that it rejects as broken. */
async function withRulesJudged(launch: Resolution): Promise<Resolution> {
  const unsure = loadedRulesFiles(launch).filter(needsCodex);
  if (unsure.length === 0) return launch;
  const answer = await (await import('../system/codex/rules.ts')).parseWithCodex(unsure);
  const texts = new Map(launch.setup.texts);
  for (const { file: path, line, cause } of 'faults' in answer ? answer.faults : [])
    texts.set(path, { path, text: '', fault: { message: cause, remedy: '', line } });
  return { ...launch, setup: { ...launch.setup, texts } };
}

async function mergedToml({ merged }: Resolution, path: string[]): Promise<Line[]> {
  const { formatDocument } = await import('../toml/write/format.ts');
  const value = valueAt(merged, path);
  if (value === undefined) return [];
  const masked = maskValue(path, value);
  const config = path.length === 0 && isTable(masked) ? masked : applyToData({}, [{ op: 'set', path, value: masked }]);
  return formatDocument(config).split('\n').slice(0, -1).map(verbatim);
}

/** Resolves the config again with Codex's default model filled in, since requirements.toml can depend on the model. */
const withDefaultModel = (launch: Resolution, { models }: Catalog): Resolution =>
  resolve({ ...launch.setup, defaultModel: defaultModel(customCatalogModels(launch) ?? models)?.name }, launch.profile);

export const explain: Run<{ toml?: boolean }> = async (session, [key]) => {
  const { machine, flags } = session;
  const path = key === undefined ? [] : typedKey(key);
  // Do not throw on a syntax error. The broken file counts as empty, so that the other files are still explained.
  const loaded = resolveLaunch(session, assertWithinLimits);
  const launch = key === undefined ? await withRulesJudged(loaded) : loaded;
  const catalog = await cachedCatalog();
  const resolution = fileExists(launch.setup.requirements) ? withDefaultModel(launch, catalog) : launch;
  if (flags.json) printJson(explanationJson(resolution, explainSettings(resolution, path, catalog)));
  else if (flags.toml) print(await mergedToml(resolution, path));
  else if (key === undefined) print(overviewLines(resolution, catalog));
  else print(keyLines(path, explainSettings(resolution, path, catalog), resolution));
  const errors = startErrors(resolution);
  printMessages(machine, [...errors, ...unknownKeyWarning(resolution, path, catalog)]);
  return errors.length > 0 ? 1 : 0;
};
