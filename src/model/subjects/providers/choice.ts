import type { Edit } from '../../../toml/edits.ts';
import { namesAt, stringAt, stringsAt, type TomlTable, valueAt } from '../../../toml/values.ts';
import { inFile, type KeyChange, setOrRemove } from '../../core/config/change.ts';
import { isProjectFile } from '../../core/config/files.ts';
import { launchesOf, outsideProjects, type Resolution, resolveBelow, resolveUpTo } from '../../core/config/resolve.ts';
import type { Setup } from '../../core/config/setup.ts';
import { UsageFailure } from '../../core/failure.ts';
import type { FileAnswers, ProviderChoice } from '../../core/forms/answers.ts';
import { MODEL_KEY } from '../../core/keys/models.ts';
import { BASE_URL, DEFAULT_PROVIDER, ENV_KEY, MODEL_PROVIDER, MODEL_PROVIDERS } from '../../core/keys/providers.ts';
import { NO_KEY } from '../../core/keys/row.ts';
import { launchCommand } from '../../core/machine.ts';
import { checkWebAddress } from '../../core/names.ts';
import { didYouMean, listOf, quotedChoices } from '../../core/words.ts';
import {
  AZURE,
  azureBaseUrl,
  BUILT_IN_PROVIDERS,
  hasDefaultModel,
  PROVIDER_PRESETS,
  presetOf,
  providerName,
  selectedProvider,
  tableOf,
} from './presets.ts';

/** The variable in which Azure's own tools look for the address of a resource. */
export const AZURE_VARIABLE = 'AZURE_OPENAI_ENDPOINT';

/** Before config.toml changes provider, pins the old one in each profile that sets a model but no provider. */
export function keepingProviders(setup: Setup, next: string): KeyChange[] {
  const present = selectedProvider(resolveUpTo(setup, setup.user.path).merged);
  return [...setup.overlays.values()].flatMap(({ path, doc: { data } }) =>
    present !== next && data[MODEL_KEY] !== undefined && data[MODEL_PROVIDER] === undefined
      ? inFile(path, [setOrRemove([MODEL_PROVIDER], present)])
      : [],
  );
}

/** The changes that select a provider in `file` and define its table. With `null`, `model_provider` is removed. */
export function providerChanges(setup: Setup, file: string, choice: ProviderChoice | null): KeyChange[] {
  const definition = Object.entries(choice?.table ?? {}).map(
    ([key, value]): Edit => ({ op: 'set', path: [MODEL_PROVIDERS, choice?.id ?? '', key], value }),
  );
  const selected = choice?.id ?? selectedProvider(resolveBelow(setup, file).merged);
  return [
    ...inFile(file, [setOrRemove([MODEL_PROVIDER], choice?.id), ...definition]),
    ...(file === setup.user.path ? keepingProviders(setup, selected) : []),
  ];
}

/** The model to set on a change of provider, if the user names none. `null` removes the key, and undefined keeps it. */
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
  if (preset !== AZURE) return { id: preset.id, table: tableOf(preset, setup.machine) };
  if (azureAddress)
    return { id: preset.id, table: { ...preset.table, [BASE_URL]: azureBaseUrl(checkWebAddress(azureAddress)) } };
  throw new UsageFailure(
    '--provider azure needs the address of your Azure resource.',
    `Set ${AZURE_VARIABLE} to it, as in https://NAME.openai.azure.com, or choose Azure in the wizard.`,
  );
}

/** Turns the value of `--provider` into answers: the provider, and the model that goes with it. */
export function providerAnswers(setup: Setup, file: string, typed: string, azureAddress?: string): FileAnswers {
  if (isProjectFile(setup, file))
    throw new UsageFailure("Codex does not take a provider from a project's file.", 'Leave out --project.');
  const provider = typed === NO_KEY ? null : namedProvider(setup, file, typed, azureAddress);
  const next = provider?.id ?? selectedProvider(resolveBelow(setup, file).merged);
  const model = modelAfterSwitch(selectedProvider(resolveUpTo(setup, file).merged), next);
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
  // Warn that `codex resume` hides the old provider's threads, except for a new profile, which has none.
  const [withThreads] = switched.find(([, { profile }]) => profile === undefined || before.overlays.has(profile)) ?? [];
  const hidden =
    withThreads && `\`codex resume\` will not show those made with ${providerName(providerOf(withThreads))}`;
  const notes = hidden ? [`Codex lists only the threads of the provider in use, so ${hidden}. None is deleted.`] : [];

  const sameModel = switched.flatMap(([was, is]) =>
    was.model === is.model && (is.model || !hasDefaultModel(providerOf(is))) ? is : [],
  );
  if (!sameModel[0]) return notes;
  const provider = providerOf(sameModel[0]);
  const commands = listOf(sameModel.map(({ profile }) => `\`${launchCommand(profile)}\``));
  const warning = `${commands} will ask ${providerName(provider)} for the same model as before.`;
  return [
    ...notes,
    `${warning} If it has another name there, give that. ${presetOf(provider)?.naming ?? ''}`.trimEnd(),
  ];
}
