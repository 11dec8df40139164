import { stringAt } from '../../../toml/values.ts';
import { allEfforts, type Catalog, defaultModel, describeModel, findModel, successorOf } from '../../core/catalog.ts';
import { isProjectFile } from '../../core/config/files.ts';
import { type Resolution, resolveBelow } from '../../core/config/resolve.ts';
import { fileAt } from '../../core/config/setup.ts';
import { ANSWER_KEYS, type Target, targetOf } from '../../core/forms/answers.ts';
import {
  type Ask,
  type Choice,
  type Dial,
  goTo,
  type Move,
  type Progress,
  textQuestion,
} from '../../core/forms/question.ts';
import { MODEL_KEY } from '../../core/keys/models.ts';
import { DEFAULT_PROVIDER } from '../../core/keys/providers.ts';
import { checkModelName } from '../../core/names.ts';
import { chosenProvider, presetOf, providerName, providerRows, selectedProvider } from '../providers/index.ts';

const EFFORT_DESCRIPTIONS: Readonly<Record<string, string>> = {
  none: 'no reasoning at all',
  minimal: 'next to no reasoning',
  low: 'quick answers, with little reasoning',
  medium: 'a balance of speed and depth',
  high: 'deeper reasoning, for hard problems',
  xhigh: 'deeper still, and slower',
  max: 'the deepest reasoning, and the slowest',
  ultra: 'as max, and it hands parts of the work to subagents',
  persistent: 'goes on working through a long task',
};

/** The id of the option that writes nothing. It has a space, so no model or effort can have the same name. */
const UNSET = 'no key';

const saved = ({ setup, file }: Target, key: string) => stringAt(fileAt(setup, file).doc.data, [key]);

/** The answer that the user gave, or else the value in the file. */
function current(target: Target, answer: 'model' | 'effort'): string | undefined {
  const value = target.given[answer];
  return value === undefined ? saved(target, ANSWER_KEYS[answer]) : (value ?? undefined);
}

/** The reasoning efforts to offer for a model. The current effort is included, even if Codex does not list it. */
function effortDial({ context }: Progress, target: Target, name: string | undefined, inherited?: string): Dial {
  const { models } = context.catalog;
  const model = findModel(models, name ?? inherited);
  const effort = current(target, 'effort');
  const kept = effort !== undefined && name === current(target, 'model') ? [effort] : [];
  const efforts = [...new Set([...(model?.efforts ?? allEfforts(models)), ...kept])];
  const hint = `how hard it thinks is left to Codex${model ? `: ${model.defaultEffort}` : ''}`;
  return {
    label: 'Effort',
    initial: effort ?? UNSET,
    options: [
      { id: UNSET, label: 'default', hint },
      ...efforts.map((id) => ({ id, label: id, hint: EFFORT_DESCRIPTIONS[id] })),
    ],
  };
}

const written = (id: string): string | null => (id === UNSET ? null : id);

function askEffort(name: string, profile?: string, next?: Ask): Ask {
  return (progress) => {
    const target = targetOf(progress, profile);
    const { options, initial } = effortDial(progress, target, name);
    const choose = (id: string): Move => ({ answers: target.with({ model: name, effort: written(id) }), next });
    const rows = options.map((option) => ({ ...option, choose: () => choose(option.id) }));
    return { kind: 'choice', id: 'effort', title: `How hard should ${name} think?`, initial, options: rows };
  };
}

function askName(profile?: string, next?: Ask): Ask {
  const answer = (text: string): Move => ({ next: askEffort(checkModelName(text), profile, next) });
  return () => textQuestion('What is the model called?', 'Codex passes the name on as you type it.', answer);
}

function modelRow(progress: Progress, target: Target, name: string | undefined, next: Ask | undefined): Choice {
  const { models } = progress.context.catalog;
  const inherited = name === undefined ? resolveBelow(target.setup, target.file).model : undefined;
  const model = findModel(models, name ?? inherited);
  const isOpenAI = chosenProvider(target) === DEFAULT_PROVIDER;
  const successor = name && isOpenAI && successorOf(models, name);
  const isCurrent = name === saved(target, MODEL_KEY);
  const state = successor
    ? `${model ? 'retiring' : 'retired'}: use ${successor}`
    : (model?.description ?? (isOpenAI && "not in Codex's list"));
  const about =
    name === undefined
      ? `Follows ${inherited ? 'that setting' : "Codex's own choice as new models come"}.`
      : (model?.description ?? 'Codex passes this name on as it is.');
  return {
    id: name ?? UNSET,
    label: name ?? target.unsetLabel,
    hint:
      name === undefined
        ? (inherited ?? defaultModel(models)?.name)
        : [isCurrent && 'current', state].filter(Boolean).join(' · '),
    details: () => [['About', about]],
    dial: effortDial(progress, target, name, inherited),
    choose: (effort) => ({ answers: target.with({ model: name ?? null, effort: written(effort) }), next }),
  };
}

/** Asks for the provider, and then for its model. */
export function askProviderFirst(profile?: string, next?: Ask): Ask {
  return (progress) => {
    const target = targetOf(progress, profile);
    const title = `Who serves the model${profile === undefined ? '' : ` of the profile ${profile}`}?`;
    const options = providerRows(target, { models: askModel(profile, next), next });
    return { kind: 'choice', id: 'provider', title, initial: chosenProvider(target), options };
  };
}

export function askModel(profile?: string, next?: Ask): Ask {
  return (progress) => {
    const target = targetOf(progress, profile);
    const provider = chosenProvider(target);
    const isLocal = presetOf(provider)?.localModel !== undefined;
    const offered = progress.context.catalog.models.filter(({ listed, successor }) => listed && !successor && !isLocal);
    const present = current(target, 'model');
    // The current model comes first, so its row does not move when Codex's own list of models arrives later.
    const names = new Set([undefined, saved(target, MODEL_KEY), present, ...offered.map(({ name }) => name)]);
    const hint = 'choose another provider, or a local model';
    const label = `From ${providerName(provider)}…`;
    const providerRow = goTo('the provider', label, askProviderFirst(profile, next), { hint, opens: true });
    return {
      kind: 'choice',
      id: 'model',
      title: `Which model should ${profile === undefined ? 'Codex' : `the profile ${profile}`} use?`,
      initial: present ?? UNSET,
      options: [
        ...(isProjectFile(target.setup, target.file) ? [] : [providerRow]),
        ...[...names].map((name) => modelRow(progress, target, name, next)),
        goTo('another model', 'Type a name…', askName(profile, next), { opens: true }),
      ],
    };
  };
}

export function modelSummary({ models }: Catalog, { model, effort, merged }: Resolution): string {
  const provider = selectedProvider(merged);
  if (provider === DEFAULT_PROVIDER) return describeModel(models, model, effort);
  return `${model ?? "Codex's default model"} from ${providerName(provider)}${effort ? `, ${effort} effort` : ''}`;
}
