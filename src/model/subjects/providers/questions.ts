import { namesAt, newTable, stringAt, type TomlTable } from '../../../toml/values.ts';
import { resolveBelow, resolveUpTo } from '../../core/config/resolve.ts';
import type { Target } from '../../core/forms/answers.ts';
import { entryName, ifAnswered, variableName, webAddress, withoutSecret } from '../../core/forms/input.ts';
import type { Ask, Choice, Move } from '../../core/forms/question.ts';
import { askForm, type Form, type FormStep, textStep, type Values } from '../../core/forms/run.ts';
import { BASE_URL, DEFAULT_PROVIDER, ENV_KEY, MODEL_PROVIDERS, WIRE_API } from '../../core/keys/providers.ts';
import { checkModelName } from '../../core/names.ts';
import { maskString } from '../../core/secrets/mask.ts';
import { modelAfterSwitch } from './choice.ts';
import {
  AZURE,
  azureBaseUrl,
  BUILT_IN_PROVIDERS,
  PROVIDER_PRESETS,
  type Preset,
  presetOf,
  selectedProvider,
  tableOf,
} from './presets.ts';

/** What to ask after the provider: `models` for OpenAI, and `next` for the others (their form has the model). */
interface ProviderNextSteps {
  models: Ask;
  next: Ask | undefined;
}

const KEY_TITLE = 'Which environment variable holds the key?';
const KEY_INTRO = 'Give its name, never the key itself.';

export const ENDPOINT_STEPS: FormStep[] = [
  textStep(
    BASE_URL,
    'What is its base URL?',
    'It must speak the Responses API; Codex no longer speaks Chat Completions.',
    webAddress,
  ),
  {
    ...textStep(ENV_KEY, KEY_TITLE, `${KEY_INTRO} Leave this empty if it needs none.`, (text) =>
      ifAnswered(text, variableName),
    ),
    // Codex refuses a provider that has both a variable and a command for its key.
    when: ({ auth }) => auth === undefined,
  },
];

const AZURE_STEPS: FormStep[] = [
  textStep(
    BASE_URL,
    'What is the address of your Azure resource?',
    'For example: https://NAME.openai.azure.com',
    (text) => azureBaseUrl(webAddress(text)),
  ),
  textStep(ENV_KEY, KEY_TITLE, KEY_INTRO, variableName),
];

const mergedOf = ({ setup, file }: Target): TomlTable => resolveUpTo(setup, file).merged;

const inheritedProvider = ({ setup, file }: Target): string => selectedProvider(resolveBelow(setup, file).merged);

/** The provider that would be selected if the answers so far were saved. */
export function chosenProvider(target: Target): string {
  const { provider } = target.given;
  return provider === null ? inheritedProvider(target) : (provider?.id ?? selectedProvider(mergedOf(target)));
}

/** Asks for the model's name, since other providers seldom use the same model names as OpenAI. */
function modelStep(preset: Preset | undefined, usual: string | null | undefined): FormStep {
  const empty = usual === undefined ? 'to keep the present one' : `for ${usual ?? "Codex's default"}`;
  const intro = `${preset?.naming ?? 'Its name at that provider.'} Leave this empty ${empty}.`;
  return textStep('model', 'Which model?', intro, (text) => ifAnswered(withoutSecret(text), checkModelName));
}

/** Asks `steps` and then the model, and selects the provider. Values other than `id` and `model` go in its table. */
function selecting(target: Target, { next }: ProviderNextSteps, steps: FormStep[], initial: Values): Move {
  const usual = modelAfterSwitch(selectedProvider(mergedOf(target)), String(initial.id));
  const finish = ({ id, model, ...keys }: Values): Move => {
    const entries = Object.entries(keys).flatMap(([key, value]) =>
      value === undefined ? [] : [[key, value] as const],
    );
    const provider = { id: String(id), table: entries.length > 0 ? newTable(entries) : undefined };
    return { answers: target.with({ provider, model: stringAt(model, []) ?? usual }), next };
  };
  const pathOf: Form['pathOf'] = (key, { id }) =>
    key === 'id' || key === 'model' ? undefined : [MODEL_PROVIDERS, String(id), key];
  const lastStep = modelStep(presetOf(String(initial.id)), usual);
  return { next: askForm({ steps: [...steps, lastStep], initial, exists: false, pathOf, finish }) };
}

function selectOpenAI(target: Target, { models }: ProviderNextSteps): Move {
  if (chosenProvider(target) === DEFAULT_PROVIDER) return { next: models };
  if (selectedProvider(mergedOf(target)) === DEFAULT_PROVIDER)
    return { answers: target.with({ provider: undefined, model: undefined }), next: models };
  const provider = inheritedProvider(target) === DEFAULT_PROVIDER ? null : { id: DEFAULT_PROVIDER };
  return { answers: target.with({ provider, model: null }), next: models };
}

export function providerAddress(config: TomlTable, id: string): string {
  const path = [MODEL_PROVIDERS, id, BASE_URL];
  return maskString(path, stringAt(config, path) ?? '');
}

/** The providers that have a table, apart from OpenAI. */
export function definedProviders(config: TomlTable): string[] {
  return namesAt(config, [MODEL_PROVIDERS]).filter((id) => id !== DEFAULT_PROVIDER);
}

const nameStep = (taken: string[]): FormStep => ({
  title: 'What shall the provider be called?',
  intro: 'A short name, such as gateway.',
  show: () => '',
  read: (text) => ({ id: entryName(text, [...BUILT_IN_PROVIDERS, ...taken]), name: text }),
});

/** A row for OpenAI, each preset that the config does not define, each provider that it does, and any other endpoint. */
export function providerRows(target: Target, onward: ProviderNextSteps): Choice[] {
  const merged = mergedOf(target);
  const defined = definedProviders(merged);
  const form = (steps: FormStep[], initial: Values) => () => selecting(target, onward, steps, initial);
  // These keys come first in a new table, in this order.
  const blank = { name: undefined, [BASE_URL]: undefined };
  const presets = PROVIDER_PRESETS.filter(({ id }) => !defined.includes(id)).map((preset) => {
    const { id, name, about } = preset;
    const initial = { id, ...blank, ...tableOf(preset, target.setup.machine) };
    return { id, label: `${name}…`, hint: about, choose: form(preset === AZURE ? AZURE_STEPS : [], initial) };
  });
  const own = defined.map((id) => ({
    id,
    label: `Your provider "${id}"…`,
    hint: providerAddress(merged, id),
    choose: form([], { id }),
  }));
  const hint = 'with your ChatGPT plan or an API key';
  const other = form([nameStep(defined), ...ENDPOINT_STEPS], {
    ...blank,
    [ENV_KEY]: undefined,
    [WIRE_API]: 'responses',
  });
  return [
    { id: DEFAULT_PROVIDER, label: 'OpenAI', hint, choose: () => selectOpenAI(target, onward) },
    ...presets,
    ...own,
    { id: 'another endpoint', label: 'Another endpoint…', hint: "any with OpenAI's Responses API", choose: other },
  ];
}
