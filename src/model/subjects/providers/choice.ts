import { namesAt, stringAt, stringsAt, type TomlTable, valueAt } from '../../../toml/values.ts';
import { inFile, type KeyChange, setOrRemove } from '../../core/config/change.ts';
import { isProjectFile } from '../../core/config/files.ts';
import { launchesOf, outsideProjects, type Resolution, resolveBelow, resolveUpTo } from '../../core/config/resolve.ts';
import type { Setup } from '../../core/config/setup.ts';
import { UsageFailure } from '../../core/failure.ts';
import type { FileAnswers, ProviderChoice } from '../../core/forms/answers.ts';
import { MODEL_KEY } from '../../core/keys/models.ts';
import {
  BASE_URL,
  DEFAULT_PROVIDER,
  ENV_KEY,
  MODEL_PROVIDER,
  MODEL_PROVIDERS,
  WIRE_API,
} from '../../core/keys/providers.ts';
import { NO_KEY } from '../../core/keys/row.ts';
import { launchCommand, type Machine } from '../../core/machine.ts';
import { checkWebAddress } from '../../core/names.ts';
import { didYouMean, listOf, quotedChoices } from '../../core/words.ts';

/** The built-in providers that cannot be redefined: a `[model_providers]` table with such a name stops Codex. */
export const RESERVED_PROVIDERS = [DEFAULT_PROVIDER, 'ollama', 'lmstudio'];

/** All of Codex's built-in providers. A `[model_providers]` table may adjust those that are not reserved. */
export const BUILT_IN_PROVIDERS = [...RESERVED_PROVIDERS, 'amazon-bedrock', 'amazon-bedrock-runtime', 'gcp'];

export function selectedProvider(config: TomlTable): string {
  return stringAt(config, [MODEL_PROVIDER]) ?? DEFAULT_PROVIDER;
}

interface Preset {
  /** The word that selects this preset in `--provider`. */
  word: string;
  /** The value of `model_provider` that selects this provider. */
  id: string;
  name: string;
  about: string;
  /** The table to write under `[model_providers]`. A provider that is built into Codex needs none. */
  table?(machine: Machine): TomlTable;
  /** The model that `codex --oss` uses. It is set only for local providers, which lack OpenAI's hosted models. */
  localModel?: string;
  /** A sentence that tells the user how this provider names its models. */
  naming: string;
}

export const AZURE: Preset = {
  word: 'azure',
  id: 'azure',
  name: 'Azure OpenAI',
  about: 'your own Azure resource',
  table: () => ({ name: 'Azure OpenAI', [ENV_KEY]: 'AZURE_OPENAI_API_KEY', [WIRE_API]: 'responses' }),
  naming: 'The name of your deployment.',
};

export const PROVIDER_PRESETS: readonly Preset[] = [
  {
    word: 'ollama',
    id: 'ollama',
    name: 'Ollama',
    about: 'a local model, on this machine',
    localModel: 'gpt-oss:20b',
    naming: 'As `ollama list` shows it. Give Ollama a context length of 64000: its default is too small for Codex.',
  },
  {
    word: 'lmstudio',
    id: 'lmstudio',
    name: 'LM Studio',
    about: 'a local model, on this machine',
    localModel: 'openai/gpt-oss-20b',
    naming: 'As `lms ls` shows it.',
  },
  {
    word: 'openrouter',
    id: 'openrouter',
    name: 'OpenRouter',
    about: "many makers' models, with one key",
    // Supply the API key through an `auth` command, since Codex lists no models if `env_key` is used instead.
    table: ({ platform }) => ({
      name: 'OpenRouter',
      [BASE_URL]: 'https://openrouter.ai/api/v1',
      auth:
        platform === 'win32'
          ? { command: 'powershell', args: ['-NoProfile', '-Command', 'Write-Output $env:OPENROUTER_API_KEY'] }
          : { command: 'sh', args: ['-c', 'echo $OPENROUTER_API_KEY'] },
    }),
    naming: 'As MAKER/MODEL, such as ~openai/gpt-latest.',
  },
  AZURE,
  {
    word: 'bedrock',
    id: 'amazon-bedrock',
    name: 'Amazon Bedrock',
    about: 'with your AWS sign-in',
    naming: 'Its name at Bedrock, which starts with "openai.".',
  },
];

export const presetOf = (id: string): Preset | undefined => PROVIDER_PRESETS.find((preset) => preset.id === id);

export const providerName = (id: string): string => (id === DEFAULT_PROVIDER ? 'OpenAI' : (presetOf(id)?.name ?? id));

/** Appends `/openai/v1` to the address shown in Azure's portal, since Codex needs that path. */
export const azureBaseUrl = (address: string): string =>
  address.replace(/^(https?:\/\/[^/]+)(\/openai)?\/?$/i, '$1/openai/v1');

/** Whether Codex has a built-in list of the provider's models, including a default. */
const hasDefaultModel = (id: string): boolean => id === DEFAULT_PROVIDER || id === 'amazon-bedrock';

/** The environment variable from which Azure's own tools read the URL of an Azure OpenAI resource. */
export const AZURE_VARIABLE = 'AZURE_OPENAI_ENDPOINT';
export const AZURE_EXAMPLE = 'https://NAME.openai.azure.com';

/** The provider selected by `file`, or else by the lower-priority config files. */
export const savedProvider = (setup: Setup, file: string): string => selectedProvider(resolveUpTo(setup, file).merged);

/** The provider that `file` selects after this choice. With `null`, the file inherits one. */
export const providerAfter = (setup: Setup, file: string, choice: ProviderChoice | null): string =>
  choice?.id ?? selectedProvider(resolveBelow(setup, file).merged);

/** When config.toml changes provider, keeps the old provider for each profile that sets a model but no provider. */
export function keepingProviders(setup: Setup, next: string): KeyChange[] {
  const present = savedProvider(setup, setup.user.path);
  return [...setup.overlays.values()].flatMap(({ path, doc: { data } }) =>
    present !== next && data[MODEL_KEY] !== undefined && data[MODEL_PROVIDER] === undefined
      ? inFile(path, [setOrRemove([MODEL_PROVIDER], present)])
      : [],
  );
}

/** The changes that select a provider in `file` and define its table. With `null`, `model_provider` is removed. */
export function providerChanges(setup: Setup, file: string, choice: ProviderChoice | null): KeyChange[] {
  const definition = Object.entries(choice?.table ?? {}).flatMap(([key, value]) =>
    choice && value !== undefined ? setOrRemove([MODEL_PROVIDERS, choice.id, key], value) : [],
  );
  const pins = file === setup.user.path ? keepingProviders(setup, providerAfter(setup, file, choice)) : [];
  return [...inFile(file, [setOrRemove([MODEL_PROVIDER], choice?.id), ...definition]), ...pins];
}

/** The model to set when the user changes provider but names no model. `null` removes the key; undefined keeps it. */
export function modelAfterSwitch(present: string, next: string): string | null | undefined {
  if (present === next) return undefined;
  return presetOf(next)?.localModel ?? (presetOf(present)?.localModel || hasDefaultModel(next) ? null : undefined);
}

/** The provider that `--provider` names. One that the config defines wins over a preset of the same name. */
function namedProvider(setup: Setup, file: string, typed: string, azureAddress?: string): ProviderChoice {
  const defined = namesAt(resolveUpTo(setup, file).merged, [MODEL_PROVIDERS]);
  if ([...defined, ...BUILT_IN_PROVIDERS].includes(typed)) return { id: typed };
  const preset = PROVIDER_PRESETS.find(({ word }) => word === typed);
  if (!preset) {
    const words = [...new Set([DEFAULT_PROVIDER, ...PROVIDER_PRESETS.map(({ word }) => word), ...defined])];
    const remedy = `${didYouMean(typed, words)}Use ${quotedChoices(words)}.`;
    throw new UsageFailure(`--provider cannot be "${typed}".`, remedy);
  }
  const table = preset.table?.(setup.machine);
  if (preset !== AZURE) return { id: preset.id, table };
  if (azureAddress)
    return { id: preset.id, table: { ...table, [BASE_URL]: azureBaseUrl(checkWebAddress(azureAddress)) } };
  const remedy = `Set ${AZURE_VARIABLE} to it, as in ${AZURE_EXAMPLE}, or choose Azure in the wizard.`;
  throw new UsageFailure('--provider azure needs the address of your Azure resource.', remedy);
}

/** Turns the value of `--provider` into answers: the provider, and the model that goes with it. */
export function providerAnswers(setup: Setup, file: string, typed: string, azureAddress?: string): FileAnswers {
  if (isProjectFile(setup, file))
    throw new UsageFailure("Codex does not take a provider from a project's file.", 'Leave out --project.');
  const provider = typed === NO_KEY ? null : namedProvider(setup, file, typed, azureAddress);
  const model = modelAfterSwitch(savedProvider(setup, file), providerAfter(setup, file, provider));
  return model === undefined ? { provider } : { provider, model };
}

/** The variable that holds the selected provider's API key. Every turn fails while it is unset. */
export function keyVariable(config: TomlTable): string | undefined {
  const provider = valueAt(config, [MODEL_PROVIDERS, selectedProvider(config)]);
  const script = stringsAt(provider, ['auth', 'args']).at(-1) ?? '';
  return stringAt(provider, [ENV_KEY]) ?? /^(?:echo \$|Write-Output \$env:)(\w+)$/.exec(script)?.[1];
}

/** What the user should know before a change of provider is saved. */
export function providerNotes(before: Setup, after: Setup): string[] {
  const providerOf = ({ merged }: Resolution): string => selectedProvider(merged);
  const launches = launchesOf(outsideProjects(before), outsideProjects(after));
  const switched = launches.filter(([was, is]) => providerOf(was) !== providerOf(is));
  // Warn that `codex resume` will hide the old provider's threads. A new profile has no threads, so it is skipped.
  const [withThreads] = switched.find(([, { profile }]) => profile === undefined || before.overlays.has(profile)) ?? [];
  const earlier = withThreads && providerName(providerOf(withThreads));
  const hidden = `\`codex resume\` will not show those made with ${earlier}`;
  const notes = earlier ? [`Codex lists only the threads of the provider in use, so ${hidden}. None is deleted.`] : [];

  const sameModel = switched.flatMap(([was, is]) =>
    was.model === is.model && (is.model || !hasDefaultModel(providerOf(is))) ? is : [],
  );
  if (!sameModel[0]) return notes;
  const provider = providerOf(sameModel[0]);
  const commands = listOf(sameModel.map(({ profile }) => `\`${launchCommand(profile)}\``));
  const advice = `If it has another name there, give that. ${presetOf(provider)?.naming ?? ''}`.trimEnd();
  return [...notes, `${commands} will ask ${providerName(provider)} for the same model as before. ${advice}`];
}
