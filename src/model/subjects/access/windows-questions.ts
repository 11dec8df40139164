import type { Edit } from '../../../toml/edits.ts';
import {
  ALLOWED_WINDOWS_SANDBOXES,
  allowedWindowsSandboxes,
  WINDOWS_SANDBOX_KEY,
  WINDOWS_SANDBOXES,
  type WindowsSandbox,
} from '../../core/config/access.ts';
import { ruledOutBy } from '../../core/config/requirements.ts';
import { resolveUpTo } from '../../core/config/resolve.ts';
import { placeOf, type Setup } from '../../core/config/setup.ts';
import { type FileAnswers, type Target, targetOf } from '../../core/forms/answers.ts';
import type { Ask, Choice, Detail, Progress } from '../../core/forms/question.ts';

/** The default Windows sandbox, if none is set. Only config.toml gets it, since it depends on the machine. */
export function preselectedWindowsSandbox(setup: Setup, file: string): WindowsSandbox | undefined {
  if (setup.machine.platform !== 'win32' || file !== setup.user.path) return undefined;
  return resolveUpTo(setup, file).access.windowsSandbox === 'none' ? 'unelevated' : undefined;
}

/** Any answer about access also selects a Windows sandbox, since the access would not hold without one. */
export function windowsSandboxEdits(setup: Setup, file: string, { windowsSandbox, access }: FileAnswers): Edit[] {
  const value = windowsSandbox ?? (access && preselectedWindowsSandbox(setup, file));
  return value ? [{ op: 'set', path: WINDOWS_SANDBOX_KEY, value }] : [];
}

const WORDS: Record<WindowsSandbox, { label: string; means: string; cost: string }> = {
  unelevated: {
    label: 'Basic: needs no administrator',
    means: 'Commands run as you, with the right to write taken away outside the project.',
    cost: 'It cannot hide files or limit hosts, and a program can get round its ban on the network.',
  },
  elevated: {
    label: 'Stronger: an administrator sets it up once',
    means: 'Commands run as a separate Windows user, behind the firewall. It can hide files and limit hosts.',
    cost: 'Codex asks for an administrator when it next starts, and no command runs until one agrees.',
  },
  mxc: {
    label: "Windows' own containers",
    means: 'Commands run in a container that Windows provides.',
    cost: 'Only the newest builds of Windows have them. On any other, no command runs.',
  },
};

const detailsOf = (name: WindowsSandbox): Detail[] => [
  ['Means', WORDS[name].means],
  ['Cost', WORDS[name].cost],
];

/** Like `targetOf`, but preselects a Windows sandbox, so that any answer about access also saves one. */
export function targetWithSandbox(progress: Progress, profile: string | undefined): Target {
  const target = targetOf(progress, profile);
  const windowsSandbox = preselectedWindowsSandbox(target.setup, target.file);
  return windowsSandbox ? targetOf({ ...progress, answers: target.with({ windowsSandbox }) }) : target;
}

/** The Windows sandbox that is selected, or will be once access is chosen. */
function standing({ setup, file }: Target): WindowsSandbox {
  const { windowsSandbox = 'none' } = resolveUpTo(setup, file).access;
  return windowsSandbox === 'none' ? 'unelevated' : windowsSandbox;
}

function askWindowsSandbox(back: Ask): Ask {
  return (progress) => {
    const target = targetOf(progress);
    const { machine, requirements } = target.setup;
    const allowed = allowedWindowsSandboxes(target.setup);
    const ban = ruledOutBy(machine, placeOf(requirements, ALLOWED_WINDOWS_SANDBOXES));
    return {
      kind: 'choice',
      id: 'windows sandbox',
      title: 'How should Windows keep commands in their sandbox?',
      initial: standing(target),
      options: WINDOWS_SANDBOXES.map((name) => ({
        id: name,
        label: WORDS[name].label,
        hint: name,
        unavailable: allowed.length > 0 && !allowed.includes(name) ? ban : undefined,
        details: () => detailsOf(name),
        choose: () => ({ answers: target.with({ windowsSandbox: name }), next: back }),
      })),
    };
  };
}

/** On Windows, the access screen's row for choosing a sandbox. A step of its own would lengthen the wizard. */
export function windowsSandboxRows(target: Target, back: Ask): Choice[] {
  if (target.setup.machine.platform !== 'win32' || target.file !== target.setup.user.path) return [];
  const name = standing(target);
  return [
    {
      id: 'windows sandbox',
      label: 'Choose the Windows sandbox…',
      hint: name,
      opens: true,
      details: () => [['Sandbox', WORDS[name].label], ...detailsOf(name)],
      choose: () => ({ next: askWindowsSandbox(back) }),
    },
  ];
}
