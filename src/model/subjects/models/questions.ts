import { stringAt } from '../../../toml/values.ts';
import { ANSWER_KEYS } from '../../answers.ts';
import { allEfforts, defaultModel, findModel, successorOf } from '../../catalog.ts';
import { inheritedBy } from '../../config/resolve.ts';
import { fileAt } from '../../config/setup.ts';
import { checkModelName } from '../../names.ts';
import { type Target, targetOf } from '../../wizard/answers.ts';
import type { Ask, Choice, Detail, Dial, Progress } from '../../wizard/question.ts';

/** No model or effort can have these names, since neither holds a space. */
const UNSET = 'no key';
const TYPED = 'another model';

function current({ given, setup, file }: Target, answer: 'model' | 'effort'): string | undefined {
  const value = given[answer];
  return value === undefined ? stringAt(fileAt(setup, file).doc.data, [ANSWER_KEYS[answer]]) : (value ?? undefined);
}

/** The efforts of one model. The present one is always among them for the present model, however unfamiliar. */
function effortDial({ context }: Progress, target: Target, name: string | undefined, inherited?: string): Dial {
  const { models } = context.catalog;
  const model = findModel(models, name ?? inherited);
  const effort = current(target, 'effort');
  const kept = effort !== undefined && name === current(target, 'model') ? [effort] : [];
  const efforts = [...new Set([...(model?.efforts ?? allEfforts(models)), ...kept])];
  return {
    label: 'Effort',
    initial: effort ?? UNSET,
    options: [{ id: UNSET, label: 'default' }, ...efforts.map((id) => ({ id, label: id }))],
  };
}

const written = (id: string): string | null => (id === UNSET ? null : id);

function askEffort(name: string, profile?: string, next?: Ask): Ask {
  return (progress) => {
    const target = targetOf(progress, profile);
    const { options, initial } = effortDial(progress, target, name);
    const choose = (id: string): ReturnType<Choice['choose']> => ({
      answers: target.with({ model: name, effort: written(id) }),
      next,
    });
    return {
      kind: 'choice',
      id: 'effort',
      title: `How hard should ${name} think?`,
      initial,
      options: options.map((option) => ({ ...option, choose: () => choose(option.id) })),
    };
  };
}

function askName(profile?: string, next?: Ask): Ask {
  return () => ({
    kind: 'text',
    id: 'model name',
    title: 'What is the model called?',
    intro: ['Codex passes the name on as you type it.'],
    initial: '',
    answer: (text) => ({ next: askEffort(checkModelName(text), profile, next) }),
  });
}

export function askModel(profile?: string, next?: Ask): Ask {
  return (progress) => {
    const { models } = progress.context.catalog;
    const target = targetOf(progress, profile);
    const inherited = inheritedBy(target.setup, target.file).model;
    const present = current(target, 'model');
    const inFile = stringAt(fileAt(target.setup, target.file).doc.data, ['model']);
    const row = (name: string | undefined): Choice => {
      const model = findModel(models, name ?? inherited);
      const successor = name && successorOf(models, name);
      const state = successor
        ? `${model ? 'retiring' : 'retired'}: use ${successor}`
        : model
          ? ''
          : "not in Codex's list";
      const about = model
        ? `${model.description} Its default effort is ${model.defaultEffort}.`
        : 'Codex passes this name on as it is.';
      const details: Detail[] = [
        [
          'About',
          name === undefined
            ? `Writes no key, so it follows ${inherited ? 'that setting' : "Codex's choice as new models come"}.`
            : about,
        ],
      ];
      return {
        id: name ?? UNSET,
        label: name ?? target.unsetLabel,
        hint:
          name === undefined
            ? (inherited ?? defaultModel(models)?.name)
            : [name === inFile && 'current', state].filter(Boolean).join(', '),
        details: () => details,
        dial: effortDial(progress, target, name, inherited),
        choose: (effort) => ({ answers: target.with({ model: name ?? null, effort: written(effort) }), next }),
      };
    };
    // The present model stands near the top, where a late list from Codex has nothing to put above it.
    const names = new Set([undefined, inFile, present, ...models.flatMap((model) => (model.listed ? model.name : []))]);
    return {
      kind: 'choice',
      id: 'model',
      title: `Which model should ${profile === undefined ? 'Codex' : `the profile ${profile}`} use?`,
      initial: present ?? UNSET,
      options: [
        ...[...names].map(row),
        { id: TYPED, label: 'Type a name…', opens: true, choose: () => ({ next: askName(profile, next) }) },
      ],
    };
  };
}
