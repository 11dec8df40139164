import { entriesAt, stringAt } from '../../../../toml/values.ts';
import { inheritedBy } from '../../../config/resolve.ts';
import { fileAt } from '../../../config/setup.ts';
import { preselectedAccess, type Target, targetOf } from '../../../wizard/answers.ts';
import type { Ask, Choice, Move, Progress } from '../../../wizard/question.ts';
import { type AccessChoice, visibleDefinitions } from '../choice.ts';
import { hasMadeMark } from '../definitions.ts';
import { PROJECT_EDIT } from '../env-files.ts';
import { hiddenBy, hiding, keepingSecrets, recommendedAccess } from '../offers.ts';
import { FULL_ACCESS, READ_ONLY, type SandboxMode, WORKSPACE } from '../policy.ts';
import { madeAnswers } from '../saved-answers.ts';
import { tickConflict } from '../tick-conflicts.ts';
import { askCustomBase, askWritable, BASE_LABELS, type Onward, profileChoice } from './custom.ts';
import { previewAccess } from './preview.ts';
import { askTicks, ticksOf } from './ticks.ts';
import { targetWithSandbox, windowsSandboxRows } from './windows.ts';

interface AccessOption extends Choice {
  changesNothing?: boolean;
}

const HIDDEN_HOME = 'hidden home';
const MORE = 'more';

const idOf = (choice: AccessChoice): string =>
  choice.system === 'default' ? 'unset' : `${choice.system} ${choice.name}`;

function confirmNoSandbox(choice: AccessChoice, { profile, next }: Onward): Ask {
  return (progress) => ({
    kind: 'choice',
    id: 'no sandbox',
    title: 'Really run with no sandbox?',
    intro: [
      'Every command that Codex runs could then read, change and send anything that you can: keys, other projects, the whole disk. A web page or a file can talk the model into it.',
    ],
    initial: 'no',
    options: [
      { id: 'no', label: 'No, keep a sandbox', choose: () => ({ next: askAccess(profile, next) }) },
      {
        id: 'yes',
        label: 'Yes, no sandbox at all',
        choose: () => ({ answers: targetOf(progress, profile).with({ access: choice }), next }),
      },
    ],
  });
}

function row(target: Target, onward: Onward, label: string, choice: AccessChoice, hint?: string): AccessOption {
  const { changesNothing, sandboxed, unavailable, details } = previewAccess(target, choice);
  const choose = (): Move =>
    sandboxed || changesNothing || choice.system === 'default'
      ? { answers: target.with({ access: choice }), next: onward.next }
      : { next: confirmNoSandbox(choice, onward) };
  return {
    id: idOf(choice),
    label,
    hint: hint ?? (changesNothing && choice.system !== 'default' ? 'current' : undefined),
    changesNothing,
    unavailable,
    details,
    choose,
  };
}

function modeRows(target: Target, onward: Onward): AccessOption[] {
  const mode = (label: string, name: SandboxMode): AccessOption =>
    row(target, onward, label, { system: 'sandbox_mode', name }, name);
  const workspace = { system: 'sandbox_mode', name: 'workspace-write' } as const;
  return [
    {
      ...mode('Work in the project…', workspace.name),
      opens: true,
      choose: () => ({ next: askWritable(workspace, onward) }),
    },
    mode('Read only', 'read-only'),
    mode('Everything, with no sandbox', 'danger-full-access'),
  ];
}

function askSandboxMode(onward: Onward): Ask {
  return (progress) => {
    const target = targetOf(progress, onward.profile);
    const options = modeRows(target, onward);
    const { access } = target.given;
    return {
      kind: 'choice',
      id: 'sandbox mode',
      title: 'Which of the older sandbox modes?',
      intro: ['They cannot hide files from commands. The other choices can.'],
      initial: access ? idOf(access) : (options.find((option) => option.changesNothing)?.id ?? ''),
      options,
    };
  };
}

/** A row that leads to further questions. */
function opener(id: string, label: string, about: string, next: Ask): AccessOption {
  return { id, label, opens: true, details: () => [['Means', about]], choose: () => ({ next }) };
}

function unsetRow(target: Target, onward: Onward): AccessOption {
  const isBase = target.file === target.setup.user.path;
  return row(target, onward, isBase ? 'Codex default: read only until a project is trusted' : target.unsetLabel, {
    system: 'default',
  });
}

function askOther(onward: Onward): Ask {
  return (progress) => {
    const target = targetOf(progress, onward.profile);
    const profile = (label: string, name: string, hint?: string): AccessOption =>
      row(target, onward, label, profileChoice(progress, name), hint);
    const own = entriesAt(visibleDefinitions(target.setup, target.file), ['permissions']).filter(
      ([name, definition]) => name !== PROJECT_EDIT && !hasMadeMark(definition),
    );
    // Each is closed when even the mildest answer to its questions is ruled out.
    const custom = {
      ...opener('custom', 'Custom…', 'Add writable folders, hidden paths or the network.', askCustomBase(onward)),
      unavailable: previewAccess(target, { system: 'default_permissions', name: READ_ONLY, refine: { network: true } })
        .unavailable,
    };
    const older = {
      ...opener(
        'older',
        'Older sandbox modes…',
        'The sandbox_mode key, which most guides teach.',
        askSandboxMode(onward),
      ),
      unavailable: previewAccess(target, { system: 'sandbox_mode', name: 'read-only' }).unavailable,
    };
    const options = [
      profile(BASE_LABELS[PROJECT_EDIT], PROJECT_EDIT),
      ...own.map(([name, definition]) => profile(`Your own "${name}"`, name, stringAt(definition, ['description']))),
      unsetRow(target, onward),
      custom,
      // An overlay in the other system would discard the base's whole profile, deny rules and all.
      ...(onward.profile === undefined ? [older] : []),
      profile('Everything, with no sandbox', FULL_ACCESS),
    ];
    const { access } = target.given;
    const isRefined = access?.system === 'default_permissions' && access.refine;
    const chosen = access && (isRefined ? 'custom' : access.system === 'sandbox_mode' ? 'older' : idOf(access));
    return { kind: 'choice', id: 'other access', title: 'Which other access?', initial: chosen ?? '', options };
  };
}

function usualRows(progress: Progress, target: Target, onward: Onward): AccessOption[] {
  const { setup, file } = target;
  const recommended = recommendedAccess(setup, file);
  const hidden = hiding(recommended, ['home', ...hiddenBy(keepingSecrets(setup, file, recommended))]);
  const hiddenRow = row(target, onward, 'Work in the project, with my keys and logins hidden', hidden);
  return [
    row(target, onward, BASE_LABELS[WORKSPACE], recommended, 'recommended'),
    ...(tickConflict(setup, file, hidden) ? [] : [{ ...hiddenRow, id: HIDDEN_HOME }]),
    opener(
      MORE,
      'Work in the project, and choose more…',
      'Commits, localhost, named hosts and what to hide: one tick each, with its cost.',
      askTicks(onward),
    ),
    row(target, onward, BASE_LABELS[READ_ONLY], profileChoice(progress, READ_ONLY)),
    opener('other', 'Other…', 'Add folders or the network, or use access that you have defined.', askOther(onward)),
  ];
}

/** The row of the first screen that gives a choice, or leads to it. */
function rowIdOf(choice: AccessChoice): string {
  if (choice.system !== 'default_permissions' || !choice.refine) return idOf(choice);
  const { network, writable = [], denied = [] } = choice.refine;
  if (choice.name !== WORKSPACE || network !== undefined || writable.length + denied.length > 0) return 'other';
  const beyond = ticksOf(choice).filter((tick) => tick !== 'caches');
  return beyond.length === 0 ? idOf(choice) : beyond.join() === 'home' ? HIDDEN_HOME : MORE;
}

/** The row for what the file has now, when that is none of the usual ones. */
function presentRow(target: Target, onward: Onward): AccessOption {
  const unset = unsetRow(target, onward);
  if (unset.changesNothing) return unset;
  const { data } = fileAt(target.setup, target.file).doc;
  return {
    id: 'keep',
    label: `Keep what you have: ${madeAnswers(data) ? 'custom access' : (data.default_permissions ?? data.sandbox_mode ?? 'no selection')}`,
    hint: 'current',
    details: previewAccess(target, undefined).details,
    choose: () => ({ answers: target.with({ access: undefined }), next: onward.next }),
  };
}

export function askAccess(profile?: string, next?: Ask): Ask {
  return (progress) => {
    const target = targetWithSandbox(progress, profile);
    const { setup, file, given } = target;
    const onward = { profile, next };
    const followsOlder = profile !== undefined && inheritedBy(setup, file).access.system === 'sandbox_mode';
    const offered = followsOlder
      ? [unsetRow(target, onward), ...modeRows(target, onward)]
      : usualRows(progress, target, onward);
    const recommended = preselectedAccess(setup, file);
    const present = offered.find((option) => option.changesNothing) ?? presentRow(target, onward);
    // A newcomer has nothing to keep.
    const options = offered.includes(present) || recommended ? offered : [present, ...offered];
    const chosen = given.access ?? recommended;
    const chosenRow = options.find(({ id }) => chosen && id === rowIdOf(chosen))?.id ?? 'other';
    return {
      kind: 'choice',
      id: 'access',
      title: 'What may Codex do without asking?',
      initial: chosen ? chosenRow : present.id,
      options: [...options, ...windowsSandboxRows(target, askAccess(profile, next))],
    };
  };
}
