import { applyToData, type Edit } from '../../../toml/edits.ts';
import { type KeyPath, sameValue, type TomlTable, valueAt } from '../../../toml/values.ts';
import { inFile, type KeyChange, setOrRemove } from '../../core/config/change.ts';
import { editJson } from '../../core/config/json-text.ts';
import { ownFiles, type Setup } from '../../core/config/setup.ts';
import { UsageFailure } from '../../core/failure.ts';
import type { DeferredChanges } from '../../core/forms/answers.ts';
import { ifAnswered, positiveInteger, withoutSecret } from '../../core/forms/input.ts';
import { askEntry, type FormFile, type FormItem, formRow, listItem } from '../../core/forms/items.ts';
import { type Ask, type Choice, choiceQuestion, goTo, type Move } from '../../core/forms/question.ts';
import { editsFor, type Form, type FormStep, textStep, type Values } from '../../core/forms/run.ts';
import { factsAt } from '../../core/keys/facts.ts';
import { HOOKS_KEY } from '../../core/keys/hooks.ts';
import { shortPath } from '../../core/machine.ts';
import { listOf } from '../../core/words.ts';
import { eventNamed, eventNames, HOOK_EVENTS, type Hook, hooksIn, matcherFault } from './handlers.ts';
import { hooksDataAt, hooksFiles } from './json-file.ts';
import { awaitsTrust, HOOK_STATES, hookName, hooksLoadedWith, type LoadedHook } from './loaded.ts';
import { hookHash, hookStatePath, removingWithTrust, trustHookChange, trustOf } from './trust.ts';

/** Finds a listed hook again in `setup`, since another program may have moved, changed or removed it meanwhile. */
function foundAgain(setup: Setup, hook: LoadedHook): LoadedHook | undefined {
  const isTwin = ({ event, matcher, handler }: Hook): boolean =>
    event === hook.event && matcher === hook.matcher && sameValue(handler, hook.handler);
  const twins = hooksIn(hooksDataAt(setup, hook.file)).filter(isTwin);
  const twin = twins.find(({ path }) => path.join() === hook.path.join()) ?? twins[0];
  return twin && { ...hook, ...twin };
}

type HookChange = (setup: Setup, hook: LoadedHook) => KeyChange[];

/** Queues a change to a hook. Its edits are computed again when saving, and a `hooks.json` is rewritten whole. */
function changeHook(scope: FormFile, listed: LoadedHook, next: Ask, plan: HookChange): Move {
  const { file } = listed;
  const deferred: DeferredChanges = (setup) => {
    const hook = foundAgain(setup, listed);
    const changes = hook ? plan(setup, hook) : [];
    const text = hooksFiles(setup).find(({ path }) => path === file)?.text;
    const edits = changes.filter((change) => change.file === file);
    if (text === undefined || edits.length === 0) return changes;
    return [...changes.filter((change) => change.file !== file), { op: 'write', file, text: editJson(text, edits) }];
  };
  const note = `Another program changed the hook ${hookName(listed)}, so your change to it was left out.`;
  deferred.lapsed = (setup) =>
    foundAgain(scope.progress.context.setup, listed) && !foundAgain(setup, listed) ? note : undefined;
  return scope.change([deferred], next);
}

const isTrusted = (setup: Setup, file: string, hook: Hook): boolean =>
  trustOf(setup, setup.user.doc.data, file, hook) === 'trusted';

/** The hooks that the user is asked to trust after `edits`. `edited` is the changed hook; undefined for a new one. */
function hooksToTrust(setup: Setup, file: string, edits: Edit[], edited?: Hook): Hook[] {
  const own = hooksDataAt(setup, file);
  const earlier = new Map(hooksIn(own).map((hook) => [hook.path.join(), hook]));
  // Editing a hook's matcher changes the hash of every hook in its group. Offer to trust those other hooks again only
  // if they were trusted before.
  return hooksIn(applyToData(own, edits)).filter((hook) => {
    const old = earlier.get(hook.path.join());
    if (old && hookHash(setup, old) === hookHash(setup, hook)) return false;
    return !old || old.path.join() === edited?.path.join() || isTrusted(setup, file, old);
  });
}

/** The edits that save the hook form's `values`. `hook` is the hook being edited, or undefined for a new hook. */
function editsOf(values: Values, data: TomlTable, hook?: Hook): Edit[] {
  if (hook) return editsFor(values, (key) => pathOfValue(key, hook.path), data);
  const { event, matcher, command = '', timeout } = values;
  const handler = { type: 'command', command, ...(timeout && { timeout }) };
  return [{ op: 'append', path: [HOOKS_KEY, String(event)], value: { ...(matcher && { matcher }), hooks: [handler] } }];
}

/** The key path at which a form field is saved, for the hook at `path`. `matcher` is saved on the hook's group. */
const pathOfValue = (key: string, path: KeyPath): KeyPath | undefined =>
  key === 'event' ? undefined : [...path.slice(0, key === 'matcher' ? 3 : undefined), key];

/** Records the edits of the hook form, and asks whether to trust the result. `edited` is undefined for a new hook. */
function editAndOfferTrust(scope: FormFile, values: Values, list: Ask, edited?: LoadedHook): Move {
  const { file } = edited ?? scope;
  const save = (trusts: boolean): Move => {
    const plan = (setup: Setup, hook?: Hook): KeyChange[] => {
      const edits = editsOf(values, hooksDataAt(setup, file), hook);
      const trusted = trusts ? hooksToTrust(setup, file, edits, hook) : [];
      return [...inFile(file, edits), ...trusted.map((one) => trustHookChange(setup, file, one))];
    };
    return edited ? changeHook(scope, edited, list, plan) : scope.change(plan(scope.setup), list);
  };
  const changed = hooksToTrust(scope.setup, file, editsOf(values, hooksDataAt(scope.setup, file), edited), edited);
  if (changed.length === 0) return save(false);

  const warning = 'A hook runs outside the sandbox. Codex skips a new or changed one until you trust it.';
  const options: Choice[] = [
    { id: 'yes', label: 'Yes, trust it', choose: () => save(true) },
    { id: 'no', label: 'No, I will review it in Codex', choose: () => save(false) },
  ];
  const question = choiceQuestion('Trust this hook, so that it runs?', [...changed.map(hookName), warning], options);
  const initial = !edited || isTrusted(scope.setup, file, edited) ? 'yes' : 'no';
  return { next: () => ({ ...question, id: 'trust hook', initial }) };
}

function matcherFrom(text: string): string | undefined {
  const fault = matcherFault(text);
  if (fault) throw new UsageFailure(`That ${fault}.`, 'Correct it, or leave it empty.');
  return text || undefined;
}

function shellCommand(text: string): string {
  if (text === '') throw new UsageFailure('The command is empty.', 'Type one, or go back.');
  return withoutSecret(text);
}

function hookSteps(hook: Hook | undefined, isMatcherShared: boolean): FormStep[] {
  const events = [...new Set([...HOOK_EVENTS.keys(), ...eventNames()])];
  const about = 'A regular expression for the name of the tool or the cause, such as ^Bash$. Leave this empty for all.';
  const shared = isMatcherShared ? ' The other hooks of its group share it.' : '';
  return [
    {
      ...textStep('event', 'When should the hook run?', '', String),
      options: events.map((id) => ({ id, label: id, hint: eventNamed(id).description })),
      when: () => !hook,
    },
    {
      ...textStep('matcher', ({ event }) => `Which ${event} events should it run for?`, about + shared, matcherFrom),
      when: ({ event }) => !eventNamed(String(event)).ignoresMatcher,
    },
    textStep('command', 'Which command should run?', 'A shell runs it, with the event as JSON on stdin.', shellCommand),
    textStep('timeout', 'How many seconds may it take?', "Leave this empty for Codex's default.", (text) =>
      ifAnswered(text, positiveInteger),
    ),
  ];
}

/** The form that edits `hook`. Without `hook`, the form adds a hook in a new group, after the event's other groups. */
function hookForm(scope: FormFile, list: Ask, hook?: LoadedHook): Form {
  const own = hooksDataAt(scope.setup, (hook ?? scope).file);
  const { event = 'PreToolUse', matcher, command, handler } = hook ?? {};
  return {
    steps: hookSteps(hook, hook !== undefined && !isAlone(own, hook, 4)),
    initial: { event, matcher, command, timeout: handler?.timeout },
    exists: hook !== undefined,
    pathOf: (key, values) => pathOfValue(key, hook?.path ?? [HOOKS_KEY, String(values.event), 0, 'hooks', 0]),
    finish: (values) => editAndOfferTrust(scope, values, list, hook),
  };
}

/** With `depth` 4: whether the hook is alone in its group. With `depth` 2: whether its event has only one group. */
const isAlone = (own: TomlTable, { path }: Hook, depth: number): boolean =>
  [valueAt(own, path.slice(0, depth))].flat().length === 1;

/** Removes a hook, and also its group and its event if they would be left empty. */
function removal(setup: Setup, hook: LoadedHook): KeyChange[] {
  const own = hooksDataAt(setup, hook.file);
  const depth = !isAlone(own, hook, 4) ? 5 : !isAlone(own, hook, 2) ? 3 : 2;
  return removingWithTrust(setup, hook.file, [{ op: 'remove', path: hook.path.slice(0, depth) }]);
}

/**
 * The menu rows to trust a hook and to switch it on or off. Both states are saved in the user's own files, so the rows
 * work even when the hook's file cannot be edited.
 */
function stateRows(scope: FormFile, list: Ask, hook: LoadedHook): Choice[] {
  const { setup, file, profile, own } = scope;
  const pathOf = (found: Hook): string[] => [...hookStatePath(setup, hook.file, found), 'enabled'];
  const record = profile === undefined ? setup.user.path : file;
  const isOff = hook.state === 'disabled';
  const isOffInBase = profile !== undefined && valueAt(own, pathOf(hook)) === undefined;
  const enabled = !isOff ? false : isOffInBase ? true : undefined;
  const trust: Choice = {
    id: 'trust',
    label: 'Trust it, so that it runs',
    details: () => [['Means', 'It runs outside the sandbox, without a question.']],
    choose: () => changeHook(scope, hook, list, (now, found) => [trustHookChange(now, hook.file, found)]),
  };
  const toggle: Choice = {
    id: 'switch',
    label: `Switch it ${isOff ? 'on' : 'off'}`,
    choose: () => changeHook(scope, hook, list, (_, found) => inFile(record, [setOrRemove(pathOf(found), enabled)])),
  };
  if (awaitsTrust(hook)) return [trust, toggle];
  return isOff || hook.state === 'trusted' ? [toggle] : [];
}

function hookRow(scope: FormFile, list: Ask, hook: LoadedHook): Choice {
  const { setup } = scope;
  const isOwn = [...ownFiles(setup), ...hooksFiles(setup)].some(({ path }) => path === hook.file);
  // On a profile's screen, only the hooks in that profile's own file can be edited.
  const isEditable = scope.profile === undefined ? isOwn : hook.file === scope.file;
  const where = shortPath(setup.machine, hook.file);
  const open: Ask = () =>
    askEntry(list, {
      title: `This hook is ${HOOK_STATES[hook.state]}`,
      intro: [hookName(hook), `From ${where}`],
      form: hook.command === undefined ? undefined : hookForm(scope, list, hook),
      remove: () => changeHook(scope, hook, list, removal),
      unavailable: isEditable ? undefined : `it is in ${where}`,
      more: stateRows(scope, list, hook),
    });
  return goTo(`hook ${hook.file} ${hook.path}`, hookName(hook), open, { hint: HOOK_STATES[hook.state] });
}

/** How many hooks are in each state, as in "2 on and 1 switched off". */
function tally(hooks: readonly LoadedHook[]): string {
  const counts = Object.entries({ ...HOOK_STATES, trusted: 'on' }).flatMap(([state, words]) => {
    const { length } = hooks.filter((hook) => hook.state === state);
    return length > 0 ? `${length} ${words}` : [];
  });
  return listOf(counts) || 'None';
}

function whyNotRead({ setup, inProject }: FormFile): string | undefined {
  const { root, main } = setup.computer?.host.checkoutOf(setup.project.root) ?? {};
  return inProject && main !== root ? "Codex reads a linked worktree's hooks from the main checkout" : undefined;
}

export const HOOKS_ITEM: FormItem = listItem({
  key: HOOKS_KEY,
  label: 'Hooks',
  help: factsAt([HOOKS_KEY]).description ?? '',
  intro: ['Codex runs a hook only once you have trusted it, even your own.'],
  value: ({ setup, file }) => tally(hooksLoadedWith(setup, file)),
  rows: (scope, list) => [
    { ...formRow('Add a command hook…', () => hookForm(scope, list)), unavailable: whyNotRead(scope) },
    ...hooksLoadedWith(scope.setup, scope.file).map((hook) => hookRow(scope, list, hook)),
  ],
});
