import { namesAt } from '../../../toml/values.ts';
import { resolve } from '../../core/config/resolve.ts';
import type { Project, Setup } from '../../core/config/setup.ts';
import { type TrustEntry, trustAt, trustPath } from '../../core/config/trust.ts';
import { UsageFailure } from '../../core/failure.ts';
import { isHuge } from '../../core/forms/answers.ts';
import { askEntry, type FormFile, type FormItem, listItem } from '../../core/forms/items.ts';
import { type Ask, type Choice, goTo, type Move, type Question, textQuestion } from '../../core/forms/question.ts';
import { PROJECTS_KEY, TRUST_LEVEL } from '../../core/keys/trust.ts';
import { shortPath } from '../../core/machine.ts';
import { counted } from '../../core/words.ts';
import { canBePruned, nameProject, removeTrustEntries, trustEntries } from '../../subjects/trust/index.ts';
import { askTrust } from '../questions/trust.ts';

const entryCount = (count: number): string => counted(count, 'entry', 'entries');

/** The guided setup's trust question for a folder, with an extra option to remove the folder's entry. */
function askFolder(scope: FormFile, list: Ask, project: Project, key?: string): Question {
  const question = askTrust(scope.progress, project, list);
  if (key === undefined) return question;
  const remove: Choice = {
    id: 'remove',
    label: 'Remove the entry',
    details: () => [['Means', 'Codex asks you again when it next starts there.']],
    choose: () => scope.change(removeTrustEntries(scope.setup, [key]), list),
  };
  return { ...question, options: [...question.options, remove] };
}

/** Asks what to do with a trust entry that has no effect here, such as one for a deleted folder. */
function askStray(scope: FormFile, list: Ask, { key, level, reason }: TrustEntry): Question {
  const distrust = (): Move => scope.edit([{ op: 'set', path: trustPath(key), value: 'untrusted' }], list);
  return askEntry(list, {
    title: `${shortPath(scope.setup.machine, key)} is ${level ?? 'listed with no level'}`,
    intro: [`This entry does nothing here (${reason}).`],
    remove: () => scope.change(removeTrustEntries(scope.setup, [key]), list),
    more: level === 'untrusted' ? [] : [{ id: 'untrusted', label: 'Mark it untrusted', choose: distrust }],
  });
}

const STATE_WORDS = { ok: '', gone: ', deleted', elsewhere: ', no effect', 'never-matches': ', no effect' };

/** Checks that each trust entry's folder exists. With a huge config, this slow check waits until a row is chosen. */
function checkedEntries({ user, machine, computer }: Setup): TrustEntry[] {
  return computer ? trustEntries(user.doc.data, machine, computer.host) : [];
}

const prunable = (entries: TrustEntry[]): string[] => entries.filter(canBePruned).map(({ key }) => key);

function entryRow(scope: FormFile, list: Ask, key: string, checked: TrustEntry | undefined): Choice {
  const { setup } = scope;
  const { state = 'ok', reason } = checked ?? {};
  const ask: Ask = ({ context }) => {
    const stray = checkedEntries(setup).find((entry) => entry.key === key && entry.state !== 'ok');
    return stray ? askStray(scope, list, stray) : askFolder(scope, list, context.project(key), key);
  };
  return goTo(`entry ${key}`, shortPath(setup.machine, key), ask, {
    hint: (trustAt(setup.user.doc.data, key).level ?? 'no level') + STATE_WORDS[state],
    details: reason ? () => [['Why', reason]] : undefined,
  });
}

function rows(scope: FormFile, list: Ask): Choice[] {
  const { setup, progress } = scope;
  const here = resolve(setup).trust;
  const checked = isHuge(setup) ? [] : checkedEntries(setup);
  const keys = namesAt(setup.user.doc.data, [PROJECTS_KEY]);
  const named = (typed: string): Move => {
    if (typed === '') throw new UsageFailure('The path is empty.', 'Type one, or go back.');
    const project = progress.context.project(typed);
    return { next: () => askFolder(scope, list, project) };
  };
  const prune: Choice = {
    id: 'prune',
    label: `Remove ${isHuge(setup) ? 'any entries' : entryCount(prunable(checked).length)} for deleted folders`,
    choose: () => scope.change(removeTrustEntries(setup, prunable(checkedEntries(setup))), list),
  };
  const label = `This project, ${nameProject(setup.machine, setup.project)}`;
  return [
    goTo('here', label, () => askFolder(scope, list, setup.project, here?.key), { hint: here?.level ?? 'not decided' }),
    goTo('add', 'Add another folder…', () => textQuestion('Which folder?', '', named)),
    ...(isHuge(setup) || prunable(checked).length > 0 ? [prune] : []),
    ...keys.flatMap((key, index) => (key === here?.key ? [] : entryRow(scope, list, key, checked[index]))),
  ];
}

export const TRUST_ITEM: FormItem = listItem({
  key: PROJECTS_KEY,
  label: 'Trust',
  help: `The projects whose .codex folder Codex loads, by their ${TRUST_LEVEL}.`,
  value: ({ setup }) => {
    const here = resolve(setup).trust;
    const others = namesAt(setup.user.doc.data, [PROJECTS_KEY]).length - (here ? 1 : 0);
    const state = here?.level ? `This project is ${here.level}` : 'Not decided for this project';
    return others > 0 ? `${state}; ${entryCount(others)} for others` : state;
  },
  rows,
});
