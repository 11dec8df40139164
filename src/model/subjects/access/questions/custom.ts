import { valueAt } from '../../../../toml/values.ts';
import { givenBy } from '../../../config/resolve.ts';
import { type Target, targetOf } from '../../../wizard/answers.ts';
import { type Ask, type Choice, listFrom, type Progress } from '../../../wizard/question.ts';
import { currentAccess } from '../choice.ts';
import type { Refinements } from '../definitions.ts';
import { deniedPaths } from '../denied.ts';
import { PROJECT_EDIT } from '../env-files.ts';
import { type AccessDraft, recommendedAccess } from '../offers.ts';
import { READ_ONLY, WORKSPACE } from '../policy.ts';
import { tickConflict } from '../tick-conflicts.ts';
import { previewAccess } from './preview.ts';

/** Whose access is being asked about, and what to ask once it is answered. */
export interface Onward {
  profile?: string;
  next?: Ask;
}

/** The profiles that are offered as they are, and as the start of a custom one. */
export const BASE_LABELS = {
  [WORKSPACE]: 'Work in the project',
  [READ_ONLY]: 'Read only',
  [PROJECT_EDIT]: 'Work in the project, with .env files hidden',
};

/** A permission profile as an answer. Only `project-edit` needs a look at the project's files. */
export function profileChoice({ context }: Progress, name: string): AccessDraft {
  return { system: 'default_permissions', name, ...(name === PROJECT_EDIT && { envFiles: context.envFiles() }) };
}

const refining = (draft: AccessDraft, more: Refinements): AccessDraft => ({
  ...draft,
  refine: { ...draft.refine, ...more },
});

/** What was answered before, or else what the file has, so that reopening the questions loses nothing. */
function earlier({ given, setup, file }: Target): AccessDraft | undefined {
  const choice = given.access ?? currentAccess(setup, file);
  return choice.system === 'default' ? undefined : choice;
}

/** Adding a folder or the network is no reason to lose the ticks. */
function keepingTicks(target: Target, draft: AccessDraft): AccessDraft {
  const last = earlier(target) ?? recommendedAccess(target.setup, target.file);
  const { allow, hide, hosts } = last.refine ?? {};
  const kept = refining(draft, { allow, hide, hosts });
  return last.name === draft.name && !tickConflict(target.setup, target.file, kept) ? kept : draft;
}

function askNetwork(draft: AccessDraft, { profile, next }: Onward): Ask {
  return (progress) => {
    const target = targetOf(progress, profile);
    const stored =
      draft.system === 'sandbox_mode' &&
      valueAt(givenBy(target.setup, target.file).merged, ['sandbox_workspace_write', 'network_access']) === true;
    const row = (network: boolean, label: string): Choice => {
      // Off is what Codex does anyway, so it needs a key only to turn something off.
      const access = refining(draft, {
        network: network || stored ? network : undefined,
        ...(network && { hosts: [] }),
      });
      const { details, unavailable } = previewAccess(target, access);
      return {
        id: String(network),
        label,
        details,
        unavailable,
        choose: () => ({ answers: target.with({ access }), next }),
      };
    };
    return {
      kind: 'choice',
      id: 'network',
      title: 'May commands use the network?',
      initial: String(earlier(target)?.refine?.network ?? stored),
      options: [row(false, 'No'), row(true, 'Yes: they can install packages, and send what they can read')],
    };
  };
}

function askDenied(draft: AccessDraft, onward: Onward): Ask {
  return (progress) => {
    const shown = earlier(targetOf(progress, onward.profile))?.refine?.denied ?? [];
    const { machine } = progress.context.setup;
    const pattern = machine.platform === 'darwin' ? 'certs/*.pem' : '**/*.pem';
    return {
      kind: 'text',
      id: 'denied',
      title: 'Which paths should commands be unable to read?',
      intro: [`Separate them with commas, or leave this empty. For example: secrets, ${pattern}, ~/.ssh`],
      initial: shown.join(', '),
      answer: (text) => ({
        next: askNetwork(
          refining(draft, {
            denied: listFrom(text, shown).flatMap((typed) =>
              shown.includes(typed) ? typed : deniedPaths(typed, machine),
            ),
          }),
          onward,
        ),
      }),
    };
  };
}

export function askWritable(draft: AccessDraft, onward: Onward): Ask {
  return (progress) => {
    const shown = earlier(targetOf(progress, onward.profile))?.refine?.writable ?? [];
    return {
      kind: 'text',
      id: 'writable',
      title: 'Which other folders may commands write to?',
      intro: ['Separate them with commas, or leave this empty. For example: ~/notes, ../library'],
      initial: shown.join(', '),
      answer: (text) => {
        const writable = listFrom(text, shown).map((typed) =>
          shown.includes(typed) ? typed : progress.context.folder(typed, draft.system),
        );
        const refined = refining(draft, { writable: writable.length + shown.length > 0 ? writable : undefined });
        return { next: (draft.system === 'sandbox_mode' ? askNetwork : askDenied)(refined, onward) };
      },
    };
  };
}

export function askCustomBase(onward: Onward): Ask {
  return (progress) => {
    const target = targetOf(progress, onward.profile);
    return {
      kind: 'choice',
      id: 'custom base',
      title: 'Which access do you want to add to?',
      initial: earlier(target)?.name ?? WORKSPACE,
      options: Object.entries(BASE_LABELS).map(([name, label]): Choice => {
        const draft = keepingTicks(target, profileChoice(progress, name));
        const { details, unavailable } = previewAccess(target, draft);
        return { id: name, label, details, unavailable, choose: () => ({ next: askWritable(draft, onward) }) };
      }),
    };
  };
}
