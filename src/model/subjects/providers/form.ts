import type { Edit } from '../../../toml/edits.ts';
import { entriesAt, stringAt } from '../../../toml/values.ts';
import { setOrRemove } from '../../config/change.ts';
import { checkModelName } from '../../names.ts';
import { maskInside } from '../../secrets/mask.ts';
import { entryName, optional, variableName, webAddress, withoutSecret } from '../../wizard/more/input.ts';
import { askText, type FormFile, type Item, tableOf } from '../../wizard/more/scope.ts';
import type { Ask, Choice, Move, Question } from '../../wizard/question.ts';

const LOCAL = { ollama: 'Ollama', lmstudio: 'LM Studio' };
/** Codex will not start when one of these is defined again. */
const BUILT_IN = ['openai', 'amazon-bedrock', ...Object.keys(LOCAL)];

const KEY_TITLE = 'Which environment variable holds the key?';
const KEY_INTRO = 'Give its name, never the key itself.';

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
function askModelThen(scope: FormFile, edits: Edit[], back: Ask, intro = 'Its name at that provider.'): Move {
  const read = (text: string): string => checkModelName(withoutSecret(text));
  return askText('Which model?', `${intro} Leave this empty to keep the present one.`, (text) =>
    withModel(scope, edits, optional(text, read), back),
  );
}

/** Key by key, so that an entry's other settings stay. */
function define(id: string, name: string, url: string, variable: string | undefined): Edit[] {
  const fields = tableOf({ name, base_url: url, env_key: variable, wire_api: 'responses' });
  return [
    select(id),
    ...Object.entries(fields).map(([key, value]) => setOrRemove(['model_providers', id, key], value)),
  ];
}

function azure(scope: FormFile, back: Ask): Move {
  const known = (key: string): string | undefined => stringAt(scope.merged, ['model_providers', 'azure', key]);
  return askText(
    'What is the address of your Azure resource?',
    'For example: https://NAME.openai.azure.com',
    (text) => {
      const url = webAddress(text).replace(/^(https?:\/\/[^/]+)(\/openai)?\/?$/i, '$1/openai/v1');
      const answer = (variable: string): Move =>
        askModelThen(
          scope,
          define('azure', known('name') ?? 'Azure OpenAI', url, variableName(variable)),
          back,
          'The name of your deployment.',
        );
      return askText(KEY_TITLE, KEY_INTRO, answer, known('env_key') ?? 'AZURE_OPENAI_API_KEY');
    },
  );
}

function endpoint(scope: FormFile, taken: string[], back: Ask): Move {
  return askText('What shall the provider be called?', 'A short name, such as gateway.', (typed) => {
    const id = entryName(typed, taken);
    return askText(
      'What is its base URL?',
      'It must speak the Responses API; Codex no longer speaks Chat Completions.',
      (text) => {
        const url = webAddress(text);
        return askText(KEY_TITLE, `${KEY_INTRO} Leave this empty if it needs none.`, (variable) =>
          askModelThen(scope, define(id, id, url, optional(variable, variableName)), back),
        );
      },
    );
  });
}

function askProvider(scope: FormFile, back: Ask): Question {
  const present = stringAt(scope.merged, ['model_provider']) ?? 'openai';
  const defined = entriesAt(scope.merged, ['model_providers']);
  const toOpenAI =
    scope.below.model_provider === undefined ? setOrRemove(['model_provider'], undefined) : select('openai');
  const existing = (id: string, label: string, hint?: string): Choice => ({
    id,
    label,
    hint,
    choose: () => (id === present ? { next: back } : askModelThen(scope, [select(id)], back)),
  });
  return {
    kind: 'choice',
    id: 'provider',
    title: 'Who serves the model?',
    initial: present,
    options: [
      {
        id: 'openai',
        label: 'OpenAI',
        hint: 'Codex default',
        choose: () => (present === 'openai' ? { next: back } : withModel(scope, [toOpenAI], null, back)),
      },
      ...defined.map(([id, provider]) =>
        existing(id, `Your provider "${id}"`, maskInside(stringAt(provider, ['base_url']) ?? '')),
      ),
      { id: 'new azure', label: 'Azure OpenAI…', choose: () => azure(scope, back) },
      ...Object.entries(LOCAL).map(([id, name]) => existing(id, `${name}, on this machine…`)),
      {
        id: 'new endpoint',
        label: 'Another Responses-compatible endpoint…',
        choose: () => endpoint(scope, [...BUILT_IN, ...defined.map(([id]) => id)], back),
      },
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
