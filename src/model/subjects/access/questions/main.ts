import { entriesAt, stringAt } from '../../../../toml/values.ts';
import { inheritedBy } from '../../../config/resolve.ts';
import { fileAt } from '../../../config/setup.ts';
import { preselectedAccess, type Target, targetOf } from '../../../wizard/answers.ts';
import type { Ask, Choice, Move } from '../../../wizard/question.ts';
import { type AccessChoice, visibleDefinitions } from '../choice.ts';
import { hasMadeMark, madeAnswers, PROJECT_EDIT } from '../definitions.ts';
import { FULL_ACCESS, READ_ONLY, type SandboxMode } from '../policy.ts';
import { askCustomBase, askWritable, BASE_LABELS, type Onward } from './custom.ts';
import { previewAccess } from './preview.ts';

interface Row extends Choice {
  changesNothing?: boolean;
}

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

function row(target: Target, onward: Onward, label: string, choice: AccessChoice, hint?: string): Row {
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

function modeRows(target: Target, onward: Onward): Row[] {
  const mode = (label: string, name: SandboxMode): Row =>
    row(target, onward, label, { system: 'sandbox_mode', name }, name);
  const workspace = { system: 'sandbox_mode', name: 'workspace-write' } as const;
  return [
    {
      ...mode('Edit the project…', workspace.name),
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
      intro: ['They cannot hide files from commands. Permission profiles can.'],
      initial: access ? idOf(access) : (options.find((option) => option.changesNothing)?.id ?? ''),
      options,
    };
  };
}

/** A row that leads to further questions. It is closed when even the mildest answer to them is ruled out. */
function opener(target: Target, row: Pick<Row, 'id' | 'label'>, about: string, mildest: AccessChoice, next: Ask): Row {
  const { unavailable } = previewAccess(target, mildest);
  return { ...row, opens: true, unavailable, details: () => [['Means', about]], choose: () => ({ next }) };
}

function profileRows(target: Target, onward: Onward, unset: Row): Row[] {
  const profile = (label: string, name: string, hint?: string): Row =>
    row(target, onward, label, { system: 'default_permissions', name }, hint);
  const own = entriesAt(visibleDefinitions(target.setup, target.file), ['permissions']).filter(
    ([name, definition]) => name !== PROJECT_EDIT && !hasMadeMark(definition),
  );
  const custom = opener(
    target,
    { id: 'custom', label: 'Custom…' },
    'Start from one of these, then add writable folders, denied paths or the network.',
    { system: 'default_permissions', name: READ_ONLY, refine: { denied: ['.env'] } },
    askCustomBase(onward),
  );
  const older = opener(
    target,
    { id: 'older', label: 'Older sandbox modes…' },
    'The sandbox_mode key, which most guides teach.',
    { system: 'sandbox_mode', name: 'read-only' },
    askSandboxMode(onward),
  );
  return [
    ...Object.entries(BASE_LABELS).map(([name, label]) =>
      profile(label, name, name === PROJECT_EDIT ? 'recommended' : undefined),
    ),
    ...own.map(([name, definition]) => profile(`Your profile "${name}"`, name, stringAt(definition, ['description']))),
    unset,
    custom,
    // An overlay in the other system would discard the base's whole profile, deny rules and all.
    ...(onward.profile === undefined ? [older] : []),
    profile('Everything, with no sandbox', FULL_ACCESS),
  ];
}

function rowFor(choice: AccessChoice, options: readonly Row[]): string {
  if (choice.system === 'default_permissions' && choice.refine) return 'custom';
  return options.some(({ id }) => id === idOf(choice)) ? idOf(choice) : 'older';
}

export function askAccess(profile?: string, next?: Ask): Ask {
  return (progress) => {
    const target = targetOf(progress, profile);
    const { setup, file, given } = target;
    const onward = { profile, next };
    const unsetLabel =
      file === setup.user.path ? 'Codex default: read only until a project is trusted' : target.unsetLabel;
    const unset = row(target, onward, unsetLabel, { system: 'default' });
    const followsOlder = profile !== undefined && inheritedBy(setup, file).access.system === 'sandbox_mode';
    const offered = followsOlder ? [unset, ...modeRows(target, onward)] : profileRows(target, onward, unset);
    const { data } = fileAt(setup, file).doc;
    const keep: Row = {
      id: 'keep',
      label: `Keep what you have: ${madeAnswers(data) ? 'a custom profile' : (data.default_permissions ?? data.sandbox_mode ?? 'no selection')}`,
      hint: 'current',
      details: previewAccess(target, undefined).details,
      choose: () => ({ answers: target.with({ access: undefined }), next }),
    };
    const present = offered.find((option) => option.changesNothing) ?? keep;
    const chosen = given.access ?? preselectedAccess(setup, file);
    return {
      kind: 'choice',
      id: 'access',
      title: 'What may Codex touch without asking?',
      initial: chosen ? rowFor(chosen, offered) : present.id,
      options: present === keep ? [keep, ...offered] : offered,
    };
  };
}
