import { type Catalog, defaultModel } from '../model/core/catalog.ts';
import type { Message } from '../model/core/checks/finding.ts';
import { type Resolution, resolve } from '../model/core/config/resolve.ts';
import { typedKey } from '../model/core/config/set.ts';
import { assertWithinLimits, fileExists } from '../model/core/config/setup.ts';
import type { Place } from '../model/core/failure.ts';
import { FEATURES_KEY } from '../model/core/keys/features.ts';
import { nearestMode } from '../model/core/sandbox/policy.ts';
import { keysAt, shapeAt } from '../model/core/schema.ts';
import { maskValue } from '../model/core/secrets/mask.ts';
import { didYouMean } from '../model/core/words.ts';
import {
  type ExplainedSetting,
  explainHooks,
  explainSettings,
  fatalSettings,
  requiredSettings,
} from '../model/engine/explain.ts';
import { describePolicy } from '../model/subjects/access/index.ts';
import { ownModels } from '../model/subjects/models/index.ts';
import { policyFaults } from '../model/subjects/policy/index.ts';
import { selectedProvider } from '../model/subjects/providers/index.ts';
import { describeRules, loadedRulesFiles, needsCodex } from '../model/subjects/rules/index.ts';
import { keyLines, MAX_NAMED_RULES, overviewLines } from '../report/explain.ts';
import { type Line, verbatim } from '../report/line.ts';
import { cachedCatalog } from '../system/codex/catalog.ts';
import { applyToData } from '../toml/edits.ts';
import { formatKey } from '../toml/keys.ts';
import { type TomlTable, valueAt } from '../toml/values.ts';
import { print, printJson, printMessages, type Run } from './shared/session.ts';
import { resolveLaunch } from './shared/target.ts';

/** Has Codex parse the rules files that our own parser cannot judge, and marks those that it rejects as broken. */
async function withRulesJudged(launch: Resolution): Promise<Resolution> {
  const unsure = loadedRulesFiles(launch).filter(needsCodex);
  if (unsure.length === 0) return launch;
  const answer = await (await import('../system/codex/rules.ts')).parseWithCodex(unsure);
  const texts = new Map(launch.setup.texts);
  for (const { file: path, line, cause } of 'faults' in answer ? answer.faults : [])
    texts.set(path, { path, text: '', fault: { message: cause, remedy: '', line } });
  return { ...launch, setup: { ...launch.setup, texts } };
}

function toJson(resolution: Resolution, settings: ExplainedSetting[]): object {
  const { layers, access, approval, model, effort, trust, profile, setup } = resolution;
  return {
    cwd: setup.machine.cwd,
    profile: profile ?? null,
    trust: trust?.level ?? null,
    model: model ?? null,
    effort: effort ?? null,
    layers: layers.map(({ kind, file, skipped, dropped }) => ({
      layer: kind,
      file: file.path,
      loaded: !skipped && !file.fault,
      skipped,
      dropped,
      fault: file.fault,
    })),
    access: {
      ...access,
      mode: nearestMode(access),
      approval: approval.policy,
      summary: describePolicy(access, setup.machine),
    },
    rules: describeRules(resolution, MAX_NAMED_RULES),
    provider: selectedProvider(resolution.effective),
    reviewer: approval.automatic ? 'auto_review' : 'user',
    required: requiredSettings(resolution),
    hooks: explainHooks(resolution),
    settings,
  };
}

async function mergedToml({ merged }: Resolution, path: string[]): Promise<Line[]> {
  const { formatDocument } = await import('../toml/write/format.ts');
  const value = valueAt(merged, path);
  if (value === undefined) return [];
  const masked = maskValue(path, value);
  const text = formatDocument(
    path.length === 0 ? (masked as TomlTable) : applyToData({}, [{ op: 'set', path, value: masked }]),
  );
  return text.split('\n').slice(0, -1).map(verbatim);
}

/** The faults that stop Codex from starting: broken files, bad values, and conflicts with an administrator's policy. */
function startErrors(resolution: Resolution): Message[] {
  const { layers, setup } = resolution;
  const errors: Message[] = [];
  const add = (message: string, remedy: string, { file, line }: Place): void => {
    errors.push({ severity: 'error', message, remedy, place: { file, line } });
  };
  for (const { path, fault } of [...layers.flatMap(({ file, skipped }) => (skipped ? [] : file)), setup.requirements]) {
    const lead = fault?.isOurLimit ? '' : 'Codex will not start. ';
    if (fault) add(lead + fault.message, fault.remedy, { file: path, line: fault.line });
  }
  for (const { key, ...place } of fatalSettings(resolution))
    add(`Codex will not start with this value of ${formatKey(key)}.`, '`codex-setup doctor` says why.', place);
  if (!fileExists(setup.requirements)) return errors;
  for (const fault of policyFaults(resolution))
    if (fault.impact === 'fatal') add(`Codex will not start: ${fault.message}`, fault.remedy, fault);
  return errors;
}

function unknownKeyWarning({ merged }: Resolution, path: string[], { features }: Catalog): Message[] {
  const isFlag = path[0] === FEATURES_KEY && features.some(({ name }) => name === path[1]);
  if (isFlag || shapeAt(path) || valueAt(merged, path) !== undefined) return [];
  const remedy = didYouMean(String(path.at(-1)), keysAt(path.slice(0, -1))).trim();
  return [{ severity: 'warning', message: `${formatKey(path)} is not a key that Codex is known to read.`, remedy }];
}

/** An administrator's policy can depend on the model, so resolving it needs the name of Codex's default model. */
const withDefaultModel = (launch: Resolution, { models }: Catalog): Resolution =>
  resolve({ ...launch.setup, defaultModel: defaultModel(ownModels(launch) ?? models)?.name }, launch.profile);

export const explain: Run<{ toml?: boolean }> = async (session, [key]) => {
  const { machine, flags } = session;
  const path = key === undefined ? [] : typedKey(key);
  // A broken file counts as empty, so that the other files are still explained.
  const loaded = resolveLaunch(session, assertWithinLimits);
  const launch = key === undefined ? await withRulesJudged(loaded) : loaded;
  const catalog = await cachedCatalog();
  const resolution = fileExists(launch.setup.requirements) ? withDefaultModel(launch, catalog) : launch;
  if (flags.json) printJson(toJson(resolution, explainSettings(resolution, path, catalog)));
  else if (flags.toml) print(await mergedToml(resolution, path));
  else if (key === undefined) print(overviewLines(resolution, catalog));
  else print(keyLines(path, explainSettings(resolution, path, catalog), resolution));
  const errors = startErrors(resolution);
  printMessages(machine, [...errors, ...unknownKeyWarning(resolution, path, catalog)]);
  return errors.length > 0 ? 1 : 0;
};
