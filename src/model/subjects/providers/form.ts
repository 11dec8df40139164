import type { Edit } from '../../../toml/edits.ts';
import { entriesAt, newTable, stringAt, valueAt } from '../../../toml/values.ts';
import { setOrRemove } from '../../config/change.ts';
import { checkModelName } from '../../names.ts';
import { maskString } from '../../secrets/mask.ts';
import { DEFINED_BELOW, formRow } from '../../wizard/form/lists.ts';
import { askForm, editsFor, type Form, type FormStep, textStep, type Values } from '../../wizard/form/run.ts';
import { entryName, optional, variableName, webAddress, withoutSecret } from '../../wizard/more/input.ts';
import type { FormFile, Item } from '../../wizard/more/scope.ts';
import type { Ask, Choice, Move, Question } from '../../wizard/question.ts';
import { BUILT_IN_PROVIDERS, DEFAULT_PROVIDER, selectedProvider } from './fields.ts';

const PROVIDERS = ['model_providers'];
const LOCAL = { ollama: 'Ollama', lmstudio: 'LM Studio' };

const select = (id: string): Edit => ({ op: 'set', path: ['model_provider'], value: id });

/** The wizard's own file has a Model step, whose answer this must be, or that step could no longer change it. */
function withModel(scope: FormFile, edits: Edit[], model: string | null | undefined, back: Ask): Move {
  if (model === undefined) return scope.edit(edits, back);
  if (scope.file !== scope.progress.context.file)
    return scope.edit([...edits, setOrRemove(['model'], model ?? undefined)], back);
  const { answers = scope.progress.answers } = scope.edit(edits, back);
  return { answers: { ...answers, base: { ...answers.base, model } }, next: back };
}

/** Another provider seldom has a model of the name that Codex would ask for. */
const modelStep = (intro = 'Its name at that provider.'): FormStep =>
  textStep('model', 'Which model?', `${intro} Leave this empty to keep the present one.`, (text) =>
    optional(withoutSecret(text), checkModelName),
  );

const KEY_TITLE = 'Which environment variable holds the key?';
const KEY_INTRO = 'Give its name, never the key itself.';

const ENDPOINT_STEPS: FormStep[] = [
  textStep(
    'base_url',
    'What is its base URL?',
    'It must speak the Responses API; Codex no longer speaks Chat Completions.',
    webAddress,
  ),
  textStep('env_key', KEY_TITLE, `${KEY_INTRO} Leave this empty if it needs none.`, (text) =>
    optional(text, variableName),
  ),
];

const AZURE_STEPS: FormStep[] = [
  textStep(
    'base_url',
    'What is the address of your Azure resource?',
    'For example: https://NAME.openai.azure.com',
    (text) => webAddress(text).replace(/^(https?:\/\/[^/]+)(\/openai)?\/?$/i, '$1/openai/v1'),
  ),
  textStep('env_key', KEY_TITLE, KEY_INTRO, variableName),
  modelStep('The name of your deployment.'),
];

const pathOf: Form['pathOf'] = (key, { id }) =>
  key === 'id' || key === 'model' ? undefined : [...PROVIDERS, String(id), key];

/** Defines the provider as far as the steps go, and selects it. */
function selectingForm(scope: FormFile, back: Ask, steps: FormStep[], initial: Values): Form {
  const finish = (values: Values): Move => {
    const edits = [select(String(values.id)), ...editsFor(values, pathOf, scope.own)];
    return withModel(scope, edits, stringAt(values.model, []), back);
  };
  return { steps, initial, exists: initial.base_url !== undefined, pathOf, finish };
}

function endpointForm(scope: FormFile, back: Ask): Form {
  const taken = [...BUILT_IN_PROVIDERS, ...entriesAt(scope.merged, PROVIDERS).map(([id]) => id)];
  const askName: FormStep = {
    title: 'What shall the provider be called?',
    intro: 'A short name, such as gateway.',
    show: () => '',
    read: (text) => ({ id: entryName(text, taken), name: text }),
  };
  const initial = { name: undefined, base_url: undefined, env_key: undefined, wire_api: 'responses' };
  return selectingForm(scope, back, [askName, ...ENDPOINT_STEPS, modelStep()], initial);
}

function azureForm(scope: FormFile, back: Ask): Form {
  const known = (key: string): string | undefined => stringAt(scope.merged, [...PROVIDERS, 'azure', key]);
  const base_url = known('base_url');
  return selectingForm(scope, back, AZURE_STEPS, {
    id: 'azure',
    name: known('name') ?? 'Azure OpenAI',
    base_url,
    env_key: known('env_key') ?? (base_url ? undefined : 'AZURE_OPENAI_API_KEY'),
    wire_api: base_url ? known('wire_api') : 'responses',
  });
}

function editingForm(scope: FormFile, back: Ask, id: string): Form {
  return {
    steps: ENDPOINT_STEPS,
    initial: { ...newTable(entriesAt(scope.own, [...PROVIDERS, id])), id },
    exists: true,
    pathOf,
    finish: (values) => scope.edit(editsFor(values, pathOf, scope.own), back),
  };
}

function askProvider(scope: FormFile, back: Ask): Question {
  const present = selectedProvider(scope.merged);
  const defined = entriesAt(scope.merged, PROVIDERS).map(([id]) => id);
  const toDefault = setOrRemove(
    ['model_provider'],
    scope.below.model_provider === undefined ? undefined : DEFAULT_PROVIDER,
  );
  const selecting = (id: string, label: string, hint?: string): Choice => ({
    id,
    label,
    hint,
    choose: () => ({ next: id === present ? back : askForm(selectingForm(scope, back, [modelStep()], { id })) }),
  });
  const editing = (id: string): Choice => ({
    ...formRow(`Edit your provider "${id}"…`, () => editingForm(scope, back, id)),
    unavailable: valueAt(scope.below, [...PROVIDERS, id]) ? DEFINED_BELOW : undefined,
  });
  const address = (path: string[]): string => maskString(path, stringAt(scope.merged, path) ?? '');
  return {
    kind: 'choice',
    id: 'provider',
    title: 'Who serves the model?',
    initial: present,
    options: [
      {
        id: DEFAULT_PROVIDER,
        label: 'OpenAI',
        hint: 'Codex default',
        choose: () => (present === DEFAULT_PROVIDER ? { next: back } : withModel(scope, [toDefault], null, back)),
      },
      ...defined.map((id) => selecting(id, `Your provider "${id}"`, address([...PROVIDERS, id, 'base_url']))),
      formRow('Azure OpenAI…', () => azureForm(scope, back)),
      ...Object.entries(LOCAL).map(([id, name]) => selecting(id, `${name}, on this machine…`)),
      formRow('Another Responses-compatible endpoint…', () => endpointForm(scope, back)),
      ...defined.filter((id) => !BUILT_IN_PROVIDERS.includes(id)).map(editing),
    ],
  };
}

export const PROVIDER: Item = {
  key: 'model_provider',
  group: 'Model',
  label: 'Provider',
  help: 'OpenAI, Azure, Ollama, LM Studio or another endpoint.',
  value: ({ merged }) => stringAt(merged, ['model_provider']) ?? 'default: OpenAI',
  ask: askProvider,
};
