import { join } from 'shlex';
import type { Edit } from '../../../toml/edits.ts';
import { stringsAt, type TomlTable, valueAt } from '../../../toml/values.ts';
import { setOrRemove } from '../../config/change.ts';
import { keysAt, shapeAt } from '../../config/schema.ts';
import { UsageFailure } from '../../failure.ts';
import { shortPath } from '../../paths.ts';
import { maskInside, maskValue } from '../../secrets/mask.ts';
import { commandWords, optional, positiveInteger, withoutSecret } from '../../wizard/more/input.ts';
import { askText, type FormFile, type Item, scoped, tableOf, textQuestion } from '../../wizard/more/scope.ts';
import type { Ask, Choice, Move, Question } from '../../wizard/question.ts';
import { counted } from '../../words.ts';
import { type Hook, hooksIn } from './handlers.ts';

function matcherFrom(text: string): string {
  try {
    // Codex's dialect has flags and group names that JavaScript's lacks.
    if (text !== '*') new RegExp(text.replace(/\(\?[a-z-]+\)/g, '').replace(/\(\?([a-z-]+:|P<\w+>)/g, '('));
    return text;
  } catch {
    throw new UsageFailure('That is not a regular expression.', 'Check its brackets, or leave it empty.');
  }
}

function addHook(scope: FormFile, event: string, next: Ask): Move {
  const about = 'A regular expression for the name of the tool or the cause, such as ^Bash$. Leave this empty for all.';
  return askText(`Which ${event} events should it run for?`, about, (pattern) => {
    const matcher = optional(pattern, matcherFrom);
    return askText(
      'Which command should run?',
      'A shell runs it, with the event as JSON on its standard input.',
      (command) => {
        if (withoutSecret(command) === '') throw new UsageFailure('The command is empty.', 'Type one, or go back.');
        return askText('How many seconds may it take?', "Leave this empty for Codex's default.", (seconds) => {
          const handler = tableOf({
            type: 'command',
            command,
            timeout: optional(seconds, positiveInteger),
          });
          return scope.edit(
            [{ op: 'append', path: ['hooks', event], value: tableOf({ matcher, hooks: [handler] }) }],
            next,
          );
        });
      },
    );
  });
}

function askEvent(scope: FormFile, next: Ask): Question {
  const events = keysAt(['hooks']).filter((key) => shapeAt(['hooks', key])?.type === 'array');
  return {
    kind: 'choice',
    id: 'hook event',
    title: 'When should the hook run?',
    initial: 'PreToolUse',
    options: events.map((event) => ({ id: event, label: event, choose: () => addHook(scope, event, next) })),
  };
}

/** Takes the group and the event away with their last handler, so that no empty shell is left. */
function removal(own: TomlTable, { path }: Hook): Edit {
  const isAlone = (length: number): boolean => [valueAt(own, path.slice(0, length))].flat().length === 1;
  return { op: 'remove', path: path.slice(0, !isAlone(4) ? 5 : !isAlone(2) ? 3 : 2) };
}

/** The hooks that run beside this file's own, each with the reason that it cannot be removed here. */
function hooksElsewhere({ setup, below }: FormFile): [Hook, string][] {
  const files = [setup.userHooks, ...setup.project.folders.map((folder) => folder.hooks)];
  return [
    ...hooksIn(below).map((hook): [Hook, string] => [hook, 'it is defined in a file below this one']),
    ...files.flatMap(({ path, data }) =>
      hooksIn(data).map((hook): [Hook, string] => [hook, `it is in ${shortPath(setup.machine, path)}; edit it there`]),
    ),
  ];
}

function askHooks(scope: FormFile, back: Ask): Question {
  const again = scoped((later) => askHooks(later, back));
  const rows = [...hooksIn(scope.own).map((hook): [Hook, string?] => [hook]), ...hooksElsewhere(scope)];
  const hooks = rows.map(
    ([hook, unavailable], index): Choice => ({
      id: `hook ${index}`,
      label: `${unavailable ? '' : 'Remove '}${hook.event}${hook.matcher ? ` ${hook.matcher}` : ''}: ${maskInside(hook.command ?? 'not a command')}`,
      unavailable,
      choose: () => scope.edit([removal(scope.own, hook)], again),
    }),
  );
  return {
    kind: 'choice',
    id: 'hooks',
    title: 'Hooks',
    intro: ['Codex will ask you to trust a new hook, even your own, before it runs it.'],
    initial: 'done',
    options: [
      { id: 'done', label: 'Done', choose: () => ({ next: back }) },
      { id: 'add', label: 'Add a command hook…', choose: () => ({ next: scoped((later) => askEvent(later, again)) }) },
      ...hooks,
    ],
  };
}

export const HOOKS: Item = {
  key: 'hooks',
  group: 'Tools',
  label: 'Hooks',
  help: 'Commands that run at set points, such as before each tool call.',
  value: (scope) => counted(hooksIn(scope.own).length + hooksElsewhere(scope).length, 'hook'),
  ask: askHooks,
};

const shownNotify = (data: TomlTable): string =>
  join(stringsAt(maskValue([], { notify: data.notify ?? [] }), ['notify']));

export const NOTIFY: Item = {
  key: 'notify',
  group: 'Tools',
  label: 'Notify command',
  help: 'A program to run when a turn ends. It gets the event as JSON in its last argument.',
  value: ({ merged }) => shownNotify(merged) || 'none',
  ask: (scope, back) => {
    const { machine } = scope.setup;
    const shown = shownNotify(scope.own);
    const read = (text: string): string[] => commandWords(text, machine);
    const answer = (text: string): Move =>
      text === shown ? { next: back } : scope.edit([setOrRemove(['notify'], optional(text, read))], back);
    return textQuestion(NOTIFY.label, `${NOTIFY.help} Leave this empty for none.`, answer, shown);
  },
};
