import { stringAt } from '../../../toml/values.ts';
import {
  allEfforts,
  type Catalog,
  effortWords,
  findModel,
  type ModelInfo,
  OTHER_EFFORTS,
  parseModels,
  SNAPSHOT_CATALOG,
  successorOf,
} from '../../core/catalog.ts';
import { defineCheck, extendCheck, whereWritten } from '../../core/checks/check.ts';
import { IDLE_SETTING } from '../../core/checks/common.ts';
import { displaceEdits, fixBy, giveUpFix, setFix, shortValue } from '../../core/checks/fixes.ts';
import type { Resolution } from '../../core/config/resolve.ts';
import { MODEL_CATALOG_JSON } from '../../core/keys/instructions.ts';
import {
  MODEL_AUTO_COMPACT_TOKEN_LIMIT,
  MODEL_CONTEXT_WINDOW,
  MODEL_KEY,
  MODEL_REASONING_EFFORT,
  PLAN_MODE_REASONING_EFFORT,
  REVIEW_MODEL,
  SERVICE_TIER,
} from '../../core/keys/models.ts';
import { DEFAULT_PROVIDER, OPENAI_BASE_URL } from '../../core/keys/providers.ts';
import type { Subject } from '../../core/subject.ts';
import { behaviourOf, SINCE } from '../../core/versions.ts';
import { didYouMean, nearMiss, nearMissInLetters, quotedChoices } from '../../core/words.ts';
import { selectedProvider } from '../providers/index.ts';

export { askModel, askProviderFirst, modelSummary } from './questions.ts';

/** The models in the `model_catalog_json` file, which replace Codex's own. Empty if that file is unreadable. */
export function customCatalogModels({ effective, setup }: Resolution): ModelInfo[] | undefined {
  const file = stringAt(effective, [MODEL_CATALOG_JSON]);
  try {
    return file === undefined ? undefined : parseModels(setup.computer?.host.textOf(file) ?? '');
  } catch {
    return [];
  }
}

/** The models that the config can select. Undefined if we cannot know them, as with another provider or base URL. */
function modelsFor(given: Resolution, { models }: Catalog): ModelInfo[] | undefined {
  const own = customCatalogModels(given);
  if (own) return own.length > 0 ? own : undefined;
  return selectedProvider(given.merged) === DEFAULT_PROVIDER && !given.merged[OPENAI_BASE_URL] ? models : undefined;
}

const UNKNOWN_MODEL = defineCheck('unknown-model', ['ignored', 'advice'], {
  codexDoes: 'Uses fallback settings',
  find: whereWritten([MODEL_KEY, REVIEW_MODEL], ({ given, value: name }, { catalog }) => {
    const models = modelsFor(given, catalog);
    if (typeof name !== 'string' || !models || findModel(models, name)) return;
    const names = models.map((model) => model.name);
    // Suggest `gpt-6…` for a typed `gpt6`, since every real name has a dash after `gpt`.
    const dashed = /^gpt\d/i.test(name) ? names.find((real) => real.startsWith(`gpt-${name.slice(3)}`)) : undefined;
    const near = nearMissInLetters(name, names) ?? dashed;
    const isOwn = models !== catalog.models;
    const successor = !isOwn && successorOf(models, name);
    const message = `${shortValue([], name)} is not among Codex's models, so it runs on fallback settings, if at all.`;
    const guess = near ? `Did you mean "${near}"?` : successor && `It is retired. Use "${successor}", Codex's default.`;
    const usual = isOwn ? `Add it to your ${MODEL_CATALOG_JSON}.` : 'That is fine for a model newer than your Codex.';
    const impact = guess ? 'ignored' : 'advice';
    return { impact, message, remedy: guess || usual, restsOn: 'other-layers', cause: name };
  }),
});

const OLDER_MODEL = defineCheck('older-model', 'advice', {
  codexDoes: 'Offers a successor',
  find: whereWritten([MODEL_KEY, REVIEW_MODEL], ({ given, value }, { catalog }) => {
    const { name, successor } = modelsFor(given, catalog)?.find((model) => model.name === value) ?? {};
    if (!successor) return;
    const message = `Codex offers ${successor} as the successor of ${name}.`;
    return { message, remedy: '`codex-setup models` lists the choices.', restsOn: 'other-layers', cause: name };
  }),
});

/** An older Codex refuses to start unless the reasoning effort is one of these. */
const CLOSED_EFFORTS = [...OTHER_EFFORTS, 'low', 'medium', 'high', 'xhigh'];

const UNKNOWN_EFFORT = defineCheck('unknown-effort', ['fatal', 'ignored', 'advice'], {
  codexDoes: 'Sends it unchecked. Stops at an empty one, and before 0.138.0 at any unknown one',
  fixDoes: 'Corrects a near miss. Before 0.138.0, writes `xhigh` for a higher one and comments out the rest',
  find: whereWritten([MODEL_REASONING_EFFORT, PLAN_MODE_REASONING_EFFORT], (setting, { catalog }) => {
    const { file, given, path, value: effort } = setting;
    if (typeof effort !== 'string') return;
    if (!behaviourOf(catalog.version).takesAnyEffort && !CLOSED_EFFORTS.includes(effort)) {
      const isHigher = allEfforts(SNAPSHOT_CATALOG.models).includes(effort);
      const meant = isHigher ? 'xhigh' : nearMiss(effort, CLOSED_EFFORTS);
      const hint = isHigher ? `It needs Codex ${SINCE.takesAnyEffort} or later. ` : didYouMean(effort, CLOSED_EFFORTS);
      const message = `${path} cannot be ${shortValue([], effort)} in Codex ${catalog.version}.`;
      const fixes = [meant ? fixBy(file, ...displaceEdits(file, path, meant)) : giveUpFix(file, path)];
      return { message, remedy: `${hint}Use ${quotedChoices(CLOSED_EFFORTS)}.`, fixes };
    }
    const model = findModel(modelsFor(given, catalog) ?? [], given.model);
    const words = effortWords(catalog.models);
    // If the model is unknown or lists no efforts, as in some users' own catalogs, accept any known effort.
    const efforts = model?.efforts.length ? model.efforts : words;
    if (efforts.includes(effort) || (path[0] === PLAN_MODE_REASONING_EFFORT && effort === 'none')) return;
    const near = words.includes(effort) ? undefined : nearMiss(effort, words);
    const remedy = near ? `Did you mean "${near}"?` : `Use ${quotedChoices(efforts)}.`;
    if (effort === '') return { message: `${path} is empty.`, remedy, fixes: [giveUpFix(file, path)] };
    const message = `${model?.name ?? 'Codex'} lists no effort ${shortValue([], effort)}, and it is sent unchecked.`;
    const fixes = near ? [setFix(file, path, near)] : [];
    return { impact: near || model ? 'ignored' : 'advice', message, remedy, fixes };
  }),
});

/** The service tiers that Codex accepts for any model, besides those in the model's catalog entry. */
const COMMON_TIERS = ['fast', 'flex', 'default'];

/** The catalog entry that sets the model's limits. Codex looks it up by the model's name, whatever the provider is. */
function limitingModel(given: Resolution, { models }: Catalog): ModelInfo | undefined {
  const isUnknown = given.model === undefined && selectedProvider(given.merged) !== DEFAULT_PROVIDER;
  return isUnknown ? undefined : findModel(customCatalogModels(given) ?? models, given.model);
}

const CAPPED_WINDOW = extendCheck(IDLE_SETTING, {
  find: whereWritten(MODEL_CONTEXT_WINDOW, ({ given, value }, { catalog }) => {
    const { name, maxContext = Infinity } = limitingModel(given, catalog) ?? {};
    if (typeof value !== 'bigint' || value <= maxContext) return;
    const remedy = `Use that, or a model with a larger window. Keep ${MODEL_AUTO_COMPACT_TOKEN_LIMIT} below it.`;
    return { message: `Codex caps the context window of ${name} at ${maxContext}.`, remedy, restsOn: 'other-layers' };
  }),
});

const UNKNOWN_TIER = extendCheck(IDLE_SETTING, {
  find: whereWritten(SERVICE_TIER, ({ file, given, path, value: tier }, { catalog }) => {
    const tiers = [...COMMON_TIERS, ...(limitingModel(given, catalog)?.tiers ?? ['priority'])];
    if (typeof tier !== 'string' || tiers.includes(tier) || customCatalogModels(given)?.length === 0) return;
    const near = nearMiss(tier, tiers);
    return {
      // Unless it looks like a typo, this is only advice: an account can have tiers that the installed catalog lacks.
      impact: near ? 'ignored' : 'advice',
      message: `Codex knows no service tier ${shortValue(path, tier)}, and leaves it out of its requests.`,
      remedy: near ? `Did you mean "${near}"?` : `Use ${quotedChoices(tiers)}, unless your account has this one.`,
      fixes: near ? [{ ...setFix(file, path, near), activates: path }] : [],
    };
  }),
});

export const MODELS: Subject = { checks: [UNKNOWN_MODEL, OLDER_MODEL, UNKNOWN_EFFORT, CAPPED_WINDOW, UNKNOWN_TIER] };
