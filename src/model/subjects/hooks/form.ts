import type { Edit } from '../../../toml/edits.ts';
import { stringsAt, type TomlTable, valueAt } from '../../../toml/values.ts';
import { keysAt, shapeAt } from '../../config/schema.ts';
import { UsageFailure } from '../../failure.ts';
import { type Machine, shortPath } from '../../paths.ts';
import { maskString, maskValue } from '../../secrets/mask.ts';
import { askEntry, askList, DEFINED_BELOW, formRow } from '../../wizard/form/lists.ts';
import { askForm, editsFor, type Form, type FormStep, textStep, type Values } from '../../wizard/form/run.ts';
import { commandLine, commandWords, optional, positiveInteger, withoutSecret } from '../../wizard/more/input.ts';
import type { FormFile, Item } from '../../wizard/more/scope.ts';
import type { Ask, Choice } from '../../wizard/question.ts';
import { counted } from '../../words.ts';
import { type Hook, hooksIn } from './handlers.ts';
import { matcherFault } from './matcher.ts';
import { editAndOfferTrust } from './offer-trust.ts';
import { removingWithTrust } from './trust.ts';

function matcherFrom(text: string): string {
  const fault = matcherFault(text);
  if (fault) throw new UsageFailure(`That ${fault}.`, 'Correct it, or leave it empty.');
  return text;
}

function shellCommand(text: string): string {
  if (text === '') throw new UsageFailure('The command is empty.', 'Type one, or go back.');
  return withoutSecret(text);
}

function hookSteps(hook: Hook | undefined, isMatcherShared: boolean): FormStep[] {
  const events = keysAt(['hooks']).filter((key) => shapeAt(['hooks', key])?.type === 'array');
  const about = 'A regular expression for the name of the tool or the cause, such as ^Bash$. Leave this empty for all.';
  return [
    { ...textStep('event', 'When should the hook run?', '', String), options: events, when: () => !hook },
    textStep(
      'matcher',
      ({ event }) => `Which ${event} events should it run for?`,
      isMatcherShared ? `${about} The other hooks of its group share it.` : about,
      (text) => optional(text, matcherFrom),
    ),
    textStep(
      'command',
      'Which command should run?',
      'A shell runs it, with the event as JSON on its standard input.',
      shellCommand,
    ),
    textStep('timeout', 'How many seconds may it take?', "Leave this empty for Codex's default.", (text) =>
      optional(text, positiveInteger),
    ),
  ];
}

/** Without `hook`, it is a new one, in a group of its own at the end of its event. */
function hookForm(scope: FormFile, list: Ask, hook?: Hook): Form {
  const { own } = scope;
  const handlerPath = ({ event }: Values): Hook['path'] => hook?.path ?? ['hooks', String(event), 0, 'hooks', 0];
  const pathOf: Form['pathOf'] = (key, values) =>
    key === 'event' ? undefined : [...handlerPath(values).slice(0, key === 'matcher' ? 3 : undefined), key];
  const addition = ({ event, matcher, command = '', timeout }: Values): Edit => {
    const handler = { type: 'command', command, ...(timeout && { timeout }) };
    return { op: 'append', path: ['hooks', String(event)], value: { ...(matcher && { matcher }), hooks: [handler] } };
  };
  const { event = 'PreToolUse', matcher, command } = hook ?? {};
  return {
    steps: hookSteps(hook, hook !== undefined && !isAlone(own, hook, 4)),
    initial: { event, matcher, command, timeout: hook && valueAt(own, [...hook.path, 'timeout']) },
    exists: hook !== undefined,
    pathOf,
    finish: (values) => editAndOfferTrust(scope, hook ? editsFor(values, pathOf, own) : [addition(values)], list, hook),
  };
}

/** Whether the list that is `depth` steps along the hook's path has one item. */
const isAlone = (own: TomlTable, { path }: Hook, depth: number): boolean =>
  [valueAt(own, path.slice(0, depth))].flat().length === 1;

/** Takes the group and the event away with their last handler, so that no empty shell is left. */
function removal(own: TomlTable, hook: Hook): Edit {
  return { op: 'remove', path: hook.path.slice(0, !isAlone(own, hook, 4) ? 5 : !isAlone(own, hook, 2) ? 3 : 2) };
}

/** The hooks that run beside this file's own, each with the reason that it cannot be changed here. */
function hooksElsewhere({ setup, below }: FormFile): [Hook, string][] {
  const files = [setup.userHooks, ...setup.project.folders.map((folder) => folder.hooks)];
  return [
    ...hooksIn(below).map((hook): [Hook, string] => [hook, DEFINED_BELOW]),
    ...files.flatMap(({ path, data }) =>
      hooksIn(data).map((hook): [Hook, string] => [hook, `it is in ${shortPath(setup.machine, path)}; edit it there`]),
    ),
  ];
}

function hookRow(scope: FormFile, list: Ask, hook: Hook, unavailable?: string): Omit<Choice, 'id'> {
  const when = [hook.event, hook.matcher].filter(Boolean).join(' ');
  const what = maskString([...hook.path, 'command'], hook.command ?? 'not a command');
  const edit: FormFile['edit'] = (edits, next) => scope.change(removingWithTrust(scope.setup, scope.file, edits), next);
  const open: Ask = () =>
    askEntry({ ...scope, edit }, list, {
      title: `The hook for ${when}`,
      intro: [what],
      form: hook.command === undefined ? undefined : hookForm(scope, list, hook),
      removal: removal(scope.own, hook),
    });
  return { label: `${when}: ${what}`, unavailable, choose: () => ({ next: open }) };
}

const askHooks = askList(
  'Hooks',
  (scope, list) => [
    formRow('Add a command hook…', () => hookForm(scope, list)),
    ...[...hooksIn(scope.own).map((hook): [Hook, string?] => [hook]), ...hooksElsewhere(scope)].map(
      ([hook, unavailable], index) => ({ id: `hook ${index}`, ...hookRow(scope, list, hook, unavailable) }),
    ),
  ],
  ['Codex runs a hook only once you have trusted it, even your own.'],
);

export const HOOKS: Item = {
  key: 'hooks',
  group: 'Tools',
  label: 'Hooks',
  help: 'Commands that run at set points, such as before each tool call.',
  value: (scope) => counted(hooksIn(scope.own).length + hooksElsewhere(scope).length, 'hook'),
  ask: askHooks,
};

const notifyLine = ({ notify }: Values, machine: Machine): string => commandLine(stringsAt(notify, []), machine);

function notifyForm(scope: FormFile, back: Ask): Form {
  const { machine } = scope.setup;
  const step: FormStep = {
    title: NOTIFY.label,
    intro: `${NOTIFY.help} Leave this empty for none.`,
    show: (values) => notifyLine(values, machine),
    read: (text) => ({ notify: optional(text, (line) => commandWords(line, machine)) }),
  };
  const pathOf: Form['pathOf'] = (key) => [key];
  return {
    steps: [step],
    initial: { notify: scope.own.notify },
    exists: true,
    pathOf,
    finish: (values) => scope.edit(editsFor(values, pathOf, scope.own), back),
  };
}

export const NOTIFY: Item = {
  key: 'notify',
  group: 'Tools',
  label: 'Notify command',
  help: 'A program to run when a turn ends. It gets the event as JSON in its last argument.',
  value: ({ merged, setup }) =>
    notifyLine({ notify: maskValue(['notify'], merged.notify ?? []) }, setup.machine) || 'none',
  ask: (scope, back) => askForm(notifyForm(scope, back))(),
};
