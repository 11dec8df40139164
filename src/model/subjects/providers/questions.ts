import { namesAt, stringAt, type TomlTable } from '../../../toml/values.ts';
import { resolveUpTo } from '../../core/config/resolve.ts';
import type { Target } from '../../core/forms/answers.ts';
import { entryName, ifAnswered, variableName, webAddress, withoutSecret } from '../../core/forms/input.ts';
import type { Ask, Choice, Move } from '../../core/forms/question.ts';
import { askForm, type Form, type FormStep, textStep, type Values } from '../../core/forms/run.ts';
import { BASE_URL, DEFAULT_PROVIDER, ENV_KEY, MODEL_PROVIDERS, WIRE_API } from '../../core/keys/providers.ts';
import { checkModelName } from '../../core/names.ts';
import { maskString } from '../../core/secrets/mask.ts';
import {
  AZURE,
  AZURE_EXAMPLE,
  azureBaseUrl,
  BUILT_IN_PROVIDERS,
  modelAfterSwitch,
  PROVIDER_PRESETS,
  presetOf,
  providerAfter,
  savedProvider,
} from './choice.ts';

const URL_INTRO = 'It must speak the Responses API; Codex no longer speaks Chat Completions.';
const KEY_TITLE = 'Which environment variable holds the key?';
const KEY_INTRO = 'Give its name, never the key itself.';

const KEY_STEP = textStep(ENV_KEY, KEY_TITLE, `${KEY_INTRO} Leave this empty if it needs none.`, (text) =>
  ifAnswered(text, variableName),
);

export const ENDPOINT_STEPS: FormStep[] = [
  textStep(BASE_URL, 'What is its base URL?', URL_INTRO, webAddress),
  // Do not ask for `env_key` if an `auth` command supplies the API key, since Codex refuses a provider with both.
  { ...KEY_STEP, when: ({ auth }) => auth === undefined },
];

const AZURE_STEPS: FormStep[] = [
  textStep(BASE_URL, 'What is the address of your Azure resource?', `For example: ${AZURE_EXAMPLE}`, (text) =>
    azureBaseUrl(webAddress(text)),
  ),
  textStep(ENV_KEY, KEY_TITLE, KEY_INTRO, variableName),
];

/** The provider that would be selected if the answers so far were saved. */
export function chosenProvider({ setup, file, given }: Target): string {
  return given.provider === undefined ? savedProvider(setup, file) : providerAfter(setup, file, given.provider);
}

/** Asks the questions in `steps` and then asks for a model. The answers define and select the provider. */
function selecting(target: Target, next: Ask | undefined, steps: FormStep[], initial: Values): Move {
  const usual = modelAfterSwitch(savedProvider(target.setup, target.file), String(initial.id));
  const empty = usual === undefined ? 'to keep the present one' : `for ${usual ?? "Codex's default"}`;
  // Explain how this provider names its models, since the names seldom match OpenAI's.
  const intro = `${presetOf(String(initial.id))?.naming ?? 'Its name at that provider.'} Leave this empty ${empty}.`;
  const askModel = textStep('model', 'Which model?', intro, (text) => ifAnswered(withoutSecret(text), checkModelName));
  const finish = ({ id, model, ...table }: Values): Move => {
    const provider = { id: String(id), table: Object.values(table).some(Boolean) ? table : undefined };
    return { answers: target.with({ provider, model: stringAt(model, []) ?? usual }), next };
  };
  const pathOf: Form['pathOf'] = (key, { id }) =>
    key === 'id' || key === 'model' ? undefined : [MODEL_PROVIDERS, String(id), key];
  return { next: askForm({ steps: [...steps, askModel], initial, exists: false, pathOf, finish }) };
}

function selectOpenAI(target: Target, next: Ask): Move {
  const { setup, file } = target;
  if (chosenProvider(target) === DEFAULT_PROVIDER) return { next };
  if (savedProvider(setup, file) === DEFAULT_PROVIDER)
    return { answers: target.with({ provider: undefined, model: undefined }), next };
  const provider = providerAfter(setup, file, null) === DEFAULT_PROVIDER ? null : { id: DEFAULT_PROVIDER };
  return { answers: target.with({ provider, model: null }), next };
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

/** A menu row for each provider. OpenAI's row opens `askModel`. The other rows ask for a model, then go to `next`. */
export function providerRows(target: Target, askModel: Ask, next?: Ask): Choice[] {
  const { merged } = resolveUpTo(target.setup, target.file);
  const defined = definedProviders(merged);
  const form = (steps: FormStep[], initial: Values) => () => selecting(target, next, steps, initial);
  // Listing `name` and `base_url` with no value makes them the first two keys of a new provider's table.
  const blank = { name: undefined, [BASE_URL]: undefined };
  const presets = PROVIDER_PRESETS.filter(({ id }) => !defined.includes(id)).map((preset) => {
    const { id, name, about } = preset;
    const initial = { id, ...blank, ...preset.table?.(target.setup.machine) };
    return { id, label: `${name}…`, hint: about, choose: form(preset === AZURE ? AZURE_STEPS : [], initial) };
  });
  const own = defined.map((id) => {
    const label = `Your provider "${id}"…`;
    return { id, label, hint: providerAddress(merged, id), choose: form([], { id }) };
  });
  const hint = 'with your ChatGPT plan or an API key';
  const endpoint = { ...blank, [ENV_KEY]: undefined, [WIRE_API]: 'responses' };
  const other = form([nameStep(defined), ...ENDPOINT_STEPS], endpoint);
  return [
    { id: DEFAULT_PROVIDER, label: 'OpenAI', hint, choose: () => selectOpenAI(target, askModel) },
    ...presets,
    ...own,
    { id: 'another endpoint', label: 'Another endpoint…', hint: "any with OpenAI's Responses API", choose: other },
  ];
}
