import { describeAsking } from '../../core/config/approval.ts';
import { resolveUpTo } from '../../core/config/resolve.ts';
import { type NewProfile, previewSetup, startingSetup } from '../../core/forms/answers.ts';
import { type Ask, type Detail, type Progress, textQuestion } from '../../core/forms/question.ts';
import { launchCommand, overlayPath, shortPath } from '../../core/machine.ts';
import { listOf } from '../../core/words.ts';
import { accessSummary, askAccess } from '../../subjects/access/index.ts';
import { askApprovals } from '../../subjects/approval/index.ts';
import { askProviderFirst, modelSummary } from '../../subjects/models/index.ts';
import { findTemplate, freeProfileName, freeTemplates } from '../../subjects/profiles/index.ts';

export const WHAT_PROFILES_ARE = 'A profile is a second set of settings, for `codex --profile NAME`.';

/** The id of the "Make your own…" option. It contains a space, so no profile's name can clash with it. */
const OWN = 'your own';

/** Asks for a new profile's name, and then for its provider and model. `next` is given the name. */
export function askNewProfile(next: (name: string) => Ask): Ask {
  const intro = 'Use letters, digits, "_" and "-". You will start it with `codex --profile NAME`.';
  return (progress) =>
    textQuestion('What is the profile called?', intro, (text) => {
      const name = freeProfileName(text, startingSetup(progress));
      return { next: askProviderFirst(name, next(name)) };
    });
}

export function profileDetails({ context, answers }: Progress, profile: NewProfile): Detail[] {
  const setup = previewSetup({ context, answers: { ...answers, profiles: [profile], trust: undefined } });
  const file = overlayPath(setup.machine, profile.name);
  const result = resolveUpTo(setup, file);
  return [
    ['Model', modelSummary(context.catalog, result)],
    ['Asks', describeAsking(result.approval)],
    ['Access', accessSummary(result)],
    ['Start', `${launchCommand(profile.name)}, from ${shortPath(setup.machine, file)}`],
  ];
}

export const askProfiles: Ask = (progress) => {
  const { answers } = progress;
  const existing = [...startingSetup(progress).overlays.keys()];
  const own = answers.profiles.filter((profile) => profile.answers);
  const templates = freeTemplates(startingSetup(progress)).filter(
    ({ name }) => !own.some((profile) => profile.name === name),
  );
  const profiles: NewProfile[] = [...templates.map(({ name }) => ({ name })), ...own];
  const row = (profile: NewProfile) => ({
    id: profile.name,
    label: profile.name,
    hint: profile.answers ? 'your own' : findTemplate(profile.name)?.summary,
    details: () => profileDetails(progress, profile),
  });
  return {
    kind: 'switches',
    id: 'profiles',
    title: 'Do you want any profiles?',
    intro: [
      WHAT_PROFILES_ARE,
      existing.length > 0 ? `You have ${listOf(existing)} already.` : 'You need none to start.',
    ],
    initial: answers.profiles.map(({ name }) => name),
    options: [...profiles.map(row), { id: OWN, label: 'Make your own…', opens: true }],
    answer: (ticked) => ({
      answers: { ...answers, profiles: profiles.filter(({ name }) => ticked.includes(name)) },
      next: ticked.includes(OWN)
        ? askNewProfile((name) => askApprovals(name, askAccess(name, askProfiles)))
        : undefined,
    }),
  };
};
