import { valueAt } from '../../../../toml/values.ts';
import { givenBy } from '../../../config/resolve.ts';
import { type Target, targetOf } from '../../../wizard/answers.ts';
import { type Ask, type Choice, listFrom } from '../../../wizard/question.ts';
import { type AccessChoice, currentAccess } from '../choice.ts';
import { PROJECT_EDIT, type Refinements } from '../definitions.ts';
import { deniedPaths } from '../denied.ts';
import { READ_ONLY, WORKSPACE } from '../policy.ts';
import { previewAccess } from './preview.ts';

/** Whose access is being asked about, and what to ask once it is answered. */
export interface Onward {
  profile?: string;
  next?: Ask;
}

/** The profiles that are offered as they are, and as the start of a custom one. */
export const BASE_LABELS = {
  [PROJECT_EDIT]: 'Edit the project, keep .env files unreadable',
  [WORKSPACE]: 'Edit the project',
  [READ_ONLY]: 'Read only',
};

type Draft = Exclude<AccessChoice, { system: 'default' }>;

const refining = (draft: Draft, more: Refinements): Draft => ({ ...draft, refine: { ...draft.refine, ...more } });

/** What was answered before, or else what the file has, so that reopening the questions loses nothing. */
function earlier({ given, setup, file }: Target): Draft | undefined {
  const choice = given.access ?? currentAccess(setup, file);
  return choice.system === 'default' ? undefined : choice;
}

function askNetwork(draft: Draft, { profile, next }: Onward): Ask {
  return (progress) => {
    const target = targetOf(progress, profile);
    const stored =
      draft.system === 'sandbox_mode' &&
      valueAt(givenBy(target.setup, target.file).merged, ['sandbox_workspace_write', 'network_access']) === true;
    const row = (network: boolean, label: string): Choice => {
      // Off is what Codex does anyway, so it needs a key only to turn something off.
      const access = refining(draft, { network: network || stored ? network : undefined });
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

function askDenied(draft: Draft, onward: Onward): Ask {
  return (progress) => {
    const shown = earlier(targetOf(progress, onward.profile))?.refine?.denied ?? [];
    return {
      kind: 'text',
      id: 'denied',
      title: 'Which paths should commands be unable to read?',
      intro: ['Separate them with commas, or leave this empty. For example: secrets, **/*.pem, ~/.ssh'],
      initial: shown.join(', '),
      answer: (text) => ({
        next: askNetwork(
          refining(draft, {
            denied: listFrom(text, shown).flatMap((typed) => (shown.includes(typed) ? typed : deniedPaths(typed))),
          }),
          onward,
        ),
      }),
    };
  };
}

export function askWritable(draft: Draft, onward: Onward): Ask {
  return (progress) => {
    const shown = earlier(targetOf(progress, onward.profile))?.refine?.writable ?? [];
    return {
      kind: 'text',
      id: 'writable',
      title: 'Which other folders may commands write to?',
      intro: ['Separate them with commas, or leave this empty. For example: ~/.cache, ../library'],
      initial: shown.join(', '),
      answer: (text) => {
        const writable = listFrom(text, shown).map((typed) =>
          shown.includes(typed) ? typed : progress.context.folder(typed),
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
      title: 'What should your profile start from?',
      initial: earlier(target)?.name ?? PROJECT_EDIT,
      options: Object.entries(BASE_LABELS).map(([name, label]): Choice => {
        const draft = { system: 'default_permissions', name } as const;
        const { details, unavailable } = previewAccess(target, draft);
        return { id: name, label, details, unavailable, choose: () => ({ next: askWritable(draft, onward) }) };
      }),
    };
  };
}
