import { isProjectFile, profileAt } from '../../config/files.ts';
import { givenBy } from '../../config/resolve.ts';
import type { Setup } from '../../config/setup.ts';
import { shortPlace } from '../../paths.ts';
import type { AccessChoice } from './choice.ts';
import { allowsCommits, ruleForCommits } from './commit.ts';
import { PROJECT_EDIT } from './env-files.ts';
import { isLoopback } from './hosts.ts';
import { READ_ONLY, WORKSPACE } from './policy.ts';

interface TickConflict {
  message: string;
  remedy: string;
}

/** Why these ticks cannot be had together, or in this file. */
export function tickConflict(setup: Setup, file: string, choice: AccessChoice): TickConflict | undefined {
  if (choice.system === 'default') return undefined;
  const { allow = [], hide = [], hosts = [], denied = [], network } = choice.refine ?? {};
  const deniesFiles = hide.includes('env-files') || denied.length > 0 || choice.name === PROJECT_EDIT;
  const needsProfile =
    allow.includes('localhost') || hosts.length > 0 || hide.includes('home') || hide.includes('env-files');
  const asksToCommit = allow.includes('commit') && !allowsCommits(setup, file);
  const rule = asksToCommit ? ruleForCommits(givenBy(setup, file)) : undefined;
  const conflicts: [applies: boolean, message: string, remedy: string][] = [
    [
      choice.system === 'sandbox_mode' && needsProfile,
      'The older sandbox modes cannot hide files, or limit the network to localhost or named hosts.',
      'Add --permissions workspace.',
    ],
    [
      choice.name === 'read-only' && allow.includes('caches'),
      'In the read-only sandbox mode, Codex lets commands write no cache.',
      'Use --sandbox workspace-write.',
    ],
    [
      isProjectFile(setup, file) && (allow.includes('caches') || hide.includes('home')),
      "Caches and a hidden home folder need this machine's paths, and a project's file is shared.",
      'Leave out --project to have them in your own config.',
    ],
    [
      allow.includes('commit') && profileAt(setup, file) !== undefined,
      'Commits are allowed by a rule, and Codex has no rules for one profile alone.',
      'Run `codex-setup init --allow commit` to allow them with every profile.',
    ],
    [
      rule !== undefined && rule.decision !== 'allow',
      `Commits cannot go unasked: ${rule && shortPlace(setup.machine, rule)} has a stricter rule for them, which wins.`,
      'Remove that rule first. `codex-setup rules test -- git commit` shows it.',
    ],
    [
      allow.includes('commit') && deniesFiles,
      'Commits cannot go unasked while a file is denied, as .env files are when hidden: Codex then ignores allow rules.',
      'Give up one of the two. Hiding the home folder denies no file.',
    ],
    [
      hide.includes('home') && setup.machine.platform === 'darwin',
      'On macOS, git and Node fail when the home folder is hidden: they look at each folder on the way to the project.',
      'Hide single folders, as with --deny ~/.ssh --deny ~/.aws.',
    ],
    [
      hide.includes('home') && ![WORKSPACE, READ_ONLY].includes(choice.name),
      `The home folder cannot be hidden on top of "${choice.name}", which decides for itself what commands read.`,
      'Add --permissions workspace.',
    ],
    [
      hosts.length > 0 && network !== undefined,
      `Named hosts cannot be had with the network ${network ? 'open to every host' : 'off'}.`,
      'Give one of the two. `--host none` clears the hosts.',
    ],
    [
      allow.includes('localhost') && hosts.some(isLoopback) && setup.machine.platform !== 'darwin',
      'A command has either a localhost of its own, for its tests, or yours as a named host, and never both.',
      'Give up one of the two.',
    ],
  ];
  const [, message, remedy] = conflicts.find(([applies]) => applies) ?? [];
  return message && remedy ? { message, remedy } : undefined;
}
