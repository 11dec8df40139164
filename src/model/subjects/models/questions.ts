import { stringAt } from '../../../toml/values.ts';
import { allEfforts, type Catalog, describeModel, findModel, type ModelInfo, successorOf } from '../../core/catalog.ts';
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

/** The id of the option that leaves the key unset. It has a space, so it cannot clash with a model or an effort. */
const UNSET = 'no key';

const saved = ({ setup, file }: Target, key: string) => stringAt(fileAt(setup, file).doc.data, [key]);

/** The answer that the user gave, or else the value in the file. */
function current(target: Target, answer: 'model' | 'effort'): string | undefined {
  const value = target.given[answer];
  return value === undefined ? saved(target, ANSWER_KEYS[answer]) : (value ?? undefined);
}

/** The reasoning efforts to offer for a model: those in its catalog entry, plus any that the user chose for it. */
function effortDial(models: ModelInfo[], model: ModelInfo | undefined, target: Target, name?: string): Dial {
  const effort = current(target, 'effort');
  const chosenFor = target.given.effort ? current(target, 'model') : saved(target, MODEL_KEY);
  const kept = effort !== undefined && name === chosenFor ? [effort] : [];
  const efforts = new Set([...(model?.efforts ?? allEfforts(models)), ...kept]);
  const options = [...efforts].map((id) => ({ id, label: id, hint: EFFORT_DESCRIPTIONS[id] }));
  const hint = `how hard it thinks is left to Codex${model ? `: ${model.defaultEffort}` : ''}`;
  return { label: 'Effort', initial: effort ?? UNSET, options: [{ id: UNSET, label: 'default', hint }, ...options] };
}

function modelRow(progress: Progress, target: Target, name: string | undefined, next: Ask | undefined): Choice {
  const { models } = progress.context.catalog;
  const inherited = name === undefined ? resolveBelow(target.setup, target.file).model : undefined;
  const model = findModel(models, name ?? inherited);
  const dial = effortDial(models, model, target, name);
  const answers = (effort: string) => target.with({ model: name ?? null, effort: effort === UNSET ? null : effort });
  const choose = (effort: string): Move => ({ answers: answers(effort), next });
  if (name === undefined) {
    const about = `Follows ${inherited ? 'that setting' : "Codex's own choice as new models come"}.`;
    const hint = inherited ?? model?.name;
    return { id: UNSET, label: target.unsetLabel, hint, details: () => [['About', about]], dial, choose };
  }
  const isOpenAI = chosenProvider(target) === DEFAULT_PROVIDER;
  const successor = isOpenAI && successorOf(models, name);
  const retirement = successor && `${model ? 'retiring' : 'retired'}: use ${successor}`;
  const state = retirement || (model?.description ?? (isOpenAI && "not in Codex's list"));
  const hint = [name === saved(target, MODEL_KEY) && 'current', state].filter(Boolean).join(' · ');
  const about = model?.description ?? 'Codex passes this name on as it is.';
  return { id: name, label: name, hint, details: () => [['About', about]], dial, choose };
}

/** Asks for the provider, and then for its model. */
export function askProviderFirst(profile?: string, next?: Ask): Ask {
  return (progress) => {
    const target = targetOf(progress, profile);
    const title = `Who serves the model${profile === undefined ? '' : ` of the profile ${profile}`}?`;
    const options = providerRows(target, askModel(profile, next), next);
    return { kind: 'choice', id: 'provider', title, initial: chosenProvider(target), options };
  };
}

export function askModel(profile?: string, next?: Ask): Ask {
  return function ask(progress) {
    const target = targetOf(progress, profile);
    const provider = chosenProvider(target);
    const isLocal = presetOf(provider)?.localModel !== undefined;
    const offered = progress.context.catalog.models.filter(({ listed, successor }) => listed && !successor && !isLocal);
    const present = current(target, 'model');
    // List the current model first, so that its row stays put when the installed Codex's model list finishes loading.
    const names = new Set([undefined, saved(target, MODEL_KEY), present, ...offered.map(({ name }) => name)]);
    const hint = 'choose another provider, or a local model';
    const label = `From ${providerName(provider)}…`;
    const providerRow = goTo('the provider', label, askProviderFirst(profile, next), { hint, opens: true });
    // After the user types a model's name, return to this list, where a new row shows its efforts and any successor.
    const typed = (text: string): Move => ({ answers: target.with({ model: checkModelName(text) }), next: ask });
    const askName = () => textQuestion('What is the model called?', 'Codex passes the name on as you type it.', typed);
    return {
      kind: 'choice',
      id: 'model',
      title: `Which model should ${profile === undefined ? 'Codex' : `the profile ${profile}`} use?`,
      initial: present ?? UNSET,
      options: [
        ...(isProjectFile(target.setup, target.file) ? [] : [providerRow]),
        ...[...names].map((name) => modelRow(progress, target, name, next)),
        goTo('another model', 'Type a name…', askName, { opens: true }),
      ],
    };
  };
}

export function modelSummary({ models }: Catalog, { model, effort, merged }: Resolution): string {
  const provider = selectedProvider(merged);
  if (provider === DEFAULT_PROVIDER) return describeModel(models, model, effort);
  return `${model ?? "Codex's default model"} from ${providerName(provider)}${effort ? `, ${effort} effort` : ''}`;
}
