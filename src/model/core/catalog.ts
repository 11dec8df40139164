import snapshot from '../snapshot/catalog.json' with { type: 'json' };

export interface ModelInfo {
  name: string;
  description: string;
  efforts: string[];
  defaultEffort: string;
  /** Whether Codex shows the model in its own picker. */
  listed: boolean;
  successor?: string;
  /** The most tokens that `model_context_window` can ask for. */
  maxContext?: number;
  tiers?: string[];
}

export interface FeatureInfo {
  name: string;
  /** In Codex's words: `stable`, `experimental`, `under development`, `deprecated` or `removed`. */
  stage: string;
  enabled: boolean;
}

/** The models and feature flags of one Codex release. The default model is the first that has `listed` set. */
export interface Catalog {
  version: string;
  models: ModelInfo[];
  features: FeatureInfo[];
}

export const SNAPSHOT_CATALOG: Catalog = snapshot;

interface BundledModel {
  slug: string;
  description: string | null;
  default_reasoning_level?: string | null;
  supported_reasoning_levels: { effort: string }[];
  visibility: string;
  priority: number;
  max_context_window?: number | null;
  service_tiers?: { id: string }[];
  upgrade: { model: string } | null;
}

/** Reads the output of `codex debug models --bundled`, and throws on anything else. */
export function parseModels(output: string): ModelInfo[] {
  const { models }: { models: BundledModel[] } = JSON.parse(output);
  return models
    .toSorted((a, b) => a.priority - b.priority)
    .map((model) => ({
      name: model.slug.trim(),
      description: model.description ?? '',
      efforts: model.supported_reasoning_levels.map((level) => level.effort),
      defaultEffort: model.default_reasoning_level ?? '',
      listed: model.visibility === 'list',
      successor: model.upgrade?.model,
      maxContext: model.max_context_window ?? undefined,
      tiers: model.service_tiers?.map(({ id }) => id),
    }));
}

/** Parses the output of `codex features list`. */
export function parseFeatures(output: string): FeatureInfo[] {
  return [...output.matchAll(/^(\S+) +(\S.*?) +(true|false)\r?$/gm)].map(([, name = '', stage = '', enabled]) => ({
    name,
    stage,
    enabled: enabled === 'true',
  }));
}

export function defaultModel(models: readonly ModelInfo[]): ModelInfo | undefined {
  return models.find((model) => model.listed) ?? models[0];
}

/** The model of that name, or Codex's default model when no name is configured. */
export function findModel(models: readonly ModelInfo[], name: string | undefined): ModelInfo | undefined {
  return name === undefined ? defaultModel(models) : models.find((model) => model.name === name);
}

/** Matches the names of retired OpenAI models, such as `gpt-4o` and `o3`. */
const RETIRED_NAME = /^(gpt-[34]|gpt-5(\.[1-4])?(-|$)|o[134](-|$)|codex-mini)/;

/** The model that replaces `name`, if Codex has retired `name` or is about to retire it. */
export function successorOf(models: readonly ModelInfo[], name: string): string | undefined {
  const model = findModel(models, name);
  if (model) return model.successor;
  return RETIRED_NAME.test(name) ? defaultModel(models)?.name : undefined;
}

export function allEfforts(models: readonly ModelInfo[]): string[] {
  return [...new Set(models.flatMap((model) => model.efforts))];
}

export function describeModel(
  models: readonly ModelInfo[],
  name: string | undefined,
  effort: string | undefined,
): string {
  const model = findModel(models, name);
  if (name === undefined && effort === undefined && model?.defaultEffort)
    return `Codex default (${model.name}, ${model.defaultEffort} effort)`;
  const usual = model?.defaultEffort ? `its default effort (${model.defaultEffort})` : 'its default effort';
  return `${name ?? `Codex default (${model?.name ?? 'unknown'})`}, ${effort === undefined ? usual : `${effort} effort`}`;
}

/** Reasoning efforts that only the models of other providers accept. Codex's built-in models do not. */
export const OTHER_EFFORTS = ['minimal', 'none'];

/** Every known reasoning effort. Codex sends any word to the model, so a typo only shows as a failed request. */
export function effortWords(models: readonly ModelInfo[]): string[] {
  return [...allEfforts(models), ...OTHER_EFFORTS];
}
