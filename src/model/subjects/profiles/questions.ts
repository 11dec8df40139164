import { describeModel } from '../../catalog.ts';
import { givenBy, launchCommand } from '../../config/resolve.ts';
import { UsageFailure } from '../../failure.ts';
import { overlayPath, shortPath } from '../../paths.ts';
import { type NewProfile, previewSetup, startingSetup } from '../../wizard/answers.ts';
import type { Ask, Detail, Option, Progress } from '../../wizard/question.ts';
import { listOf } from '../../words.ts';
import { describePolicy } from '../access/describe.ts';
import { askAccess } from '../access/questions/main.ts';
import { describeApproval } from '../approval/policy.ts';
import { askApprovals } from '../approval/questions.ts';
import { askModel } from '../models/questions.ts';
import { checkNoLegacyTable, checkProfileName, hasLegacyTable } from './names.ts';
import { findTemplate, TEMPLATES } from './templates.ts';

/** No profile can have this name. */
const OWN = 'your own';

const askName: Ask = (progress) => ({
  kind: 'text',
  id: 'profile name',
  title: 'What is the profile called?',
  intro: ['Use letters, digits, "_" and "-". You will start it with `codex --profile NAME`.'],
  initial: '',
  answer: (text) => {
    const name = checkProfileName(text, startingSetup(progress));
    checkNoLegacyTable(startingSetup(progress), name);
    if (startingSetup(progress).overlays.has(name)) {
      throw new UsageFailure(`You have a profile named "${name}" already.`, 'Choose another name.');
    }
    const { answers } = progress;
    const others = answers.profiles.filter((profile) => profile.name !== name);
    return {
      answers: { ...answers, profiles: [...others, { name, answers: {} }] },
      next: askModel(name, askApprovals(name, askAccess(name, askProfiles))),
    };
  },
});

function detailsOf({ context, answers }: Progress, profile: NewProfile): Detail[] {
  const setup = previewSetup({ context, answers: { ...answers, profiles: [profile], trust: undefined } });
  const file = overlayPath(setup.machine, profile.name);
  const { model, effort, approval, access } = givenBy(setup, file);
  const { read, write } = describePolicy(access, setup.machine);
  return [
    ['Model', describeModel(context.catalog.models, model, effort)],
    ['Asks', describeApproval(approval.policy)],
    ['Read', read],
    ['Write', write],
    ['Start', `${launchCommand(profile.name)}, from ${shortPath(setup.machine, file)}`],
  ];
}

export const askProfiles: Ask = (progress) => {
  const { answers } = progress;
  const existing = [...startingSetup(progress).overlays.keys()];
  const own = answers.profiles.filter((profile) => profile.answers);
  const templates = TEMPLATES.filter(
    ({ name }) =>
      !existing.includes(name) &&
      !hasLegacyTable(startingSetup(progress), name) &&
      !own.some((profile) => profile.name === name),
  );
  const profiles: NewProfile[] = [...templates.map(({ name }) => ({ name })), ...own];
  const row = (profile: NewProfile): Option => ({
    id: profile.name,
    label: profile.name,
    hint: profile.answers ? 'your own' : findTemplate(profile.name)?.summary,
    details: () => detailsOf(progress, profile),
  });
  return {
    kind: 'switches',
    id: 'profiles',
    title: 'Any profiles to switch to for one run?',
    intro: existing.length > 0 ? [`You have ${listOf(existing)} already.`] : [],
    initial: answers.profiles.map(({ name }) => name),
    options: [...profiles.map(row), { id: OWN, label: 'Make your own…', opens: true }],
    answer: (ticked) => ({
      answers: { ...answers, profiles: profiles.filter(({ name }) => ticked.includes(name)) },
      next: ticked.includes(OWN) ? askName : undefined,
    }),
  };
};
