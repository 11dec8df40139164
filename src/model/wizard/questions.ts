import { describeAsking } from '../core/config/approval.ts';
import { resolve, resolveUpTo } from '../core/config/resolve.ts';
import { fileAt, type Project, type Setup } from '../core/config/setup.ts';
import type { TrustLevel } from '../core/config/trust.ts';
import { UsageFailure } from '../core/failure.ts';
import { type Answers, type NewProfile, previewSetup, startingSetup } from '../core/forms/answers.ts';
import {
  type Ask,
  type Choice,
  type ChoiceQuestion,
  choiceQuestion,
  type Detail,
  goTo,
  type Option,
  type Progress,
  textQuestion,
} from '../core/forms/question.ts';
import { launchCommand, overlayPath, shortPath, shortPlace } from '../core/machine.ts';
import { counted, listOf } from '../core/words.ts';
import { describeEffect, trustEffects } from '../engine/effects.ts';
import { hasOwnSettings } from '../engine/machine-state.ts';
import { accessSummary, askAccess, describePolicy } from '../subjects/access/index.ts';
import { askApprovals } from '../subjects/approval/index.ts';
import { askProviderFirst, modelSummary } from '../subjects/models/index.ts';
import {
  checkNoLegacyTable,
  checkProfileName,
  findTemplate,
  hasLegacyTable,
  TEMPLATES,
  type Template,
} from '../subjects/profiles/index.ts';
import { nameProject, trustCaveats } from '../subjects/trust/index.ts';

// The guided setup's questions that belong to no one subject: a read-only or faulty config, profiles and trust.

const QUIT = goTo('quit', 'Quit', 'quit');

export const askAboutReadOnly: Ask = ({ context: { setup, file, readOnly = file } }) => {
  const intro = [
    ...(readOnly === file ? [] : [`It links to ${readOnly}.`]),
    'It will be left alone. Your answers can be printed as TOML, for you to add where the file comes from.',
  ];
  const goOn = goTo('print', 'Go on, and print the TOML at the end', undefined);
  return choiceQuestion(`${shortPath(setup.machine, file)} is read-only`, intro, [goOn, QUIT]);
};

export const askAboutRepair: Ask = ({ context: { setup, file, repair }, answers }) => {
  const { errors = [], left = [], repaired } = repair ?? {};
  const canRepair = repaired !== undefined;
  const stopsCodex = errors.some((error) => error.impact === 'fatal' && error.id !== 'legacy-profile');
  const remaining =
    left.length > 0
      ? `${counted(left.length, 'error')} will be left for you: see \`codex-setup doctor\`.`
      : 'That leaves no error.';
  const repairIt: Choice = {
    id: 'repair',
    label: 'Repair first',
    hint: 'recommended',
    details: () => [['Means', `You see the changes on the last screen, before anything is saved. ${remaining}`]],
    choose: () => ({ answers: { ...answers, repair } }),
  };
  const goOn: Choice = {
    id: 'skip',
    label: 'Go on without repairing',
    unavailable: fileAt(setup, file).fault && 'a file that does not parse cannot be edited',
    choose: () => ({ answers: { ...answers, repair: null } }),
  };
  return {
    kind: 'choice',
    id: 'repair',
    title: `Your config has ${counted(errors.length, 'error')}`,
    intro: errors.map(
      (error) => `• ${shortPlace(setup.machine, error)}  ${error.message}${canRepair ? '' : ` ${error.remedy}`}`,
    ),
    // Preselect the repair only if Codex cannot start. Otherwise, pressing Enter throughout must change nothing.
    initial: (answers.repair === undefined ? stopsCodex : answers.repair) && canRepair ? 'repair' : 'skip',
    options: [...(canRepair ? [repairIt] : []), goOn, QUIT],
  };
};

export const WHAT_PROFILES_ARE = 'A profile is a second set of settings, for `codex --profile NAME`.';

/** The id of the "Make your own…" option. It contains a space, so no profile's name can clash with it. */
const OWN = 'your own';

/** Checks that a typed name is valid for a profile and not taken, and returns it. */
export function freeProfileName(text: string, setup: Setup): string {
  const name = checkProfileName(text, setup);
  checkNoLegacyTable(setup, name);
  if (!setup.overlays.has(name)) return name;
  throw new UsageFailure(`You have a profile named "${name}" already.`, 'Choose another name.');
}

/** Asks for a new profile's name, and then for its provider and model. `next` is given the name. */
export function askNewProfile(next: (name: string) => Ask): Ask {
  const intro = 'Use letters, digits, "_" and "-". You will start it with `codex --profile NAME`.';
  return (progress) =>
    textQuestion('What is the profile called?', intro, (text) => {
      const name = freeProfileName(text, startingSetup(progress));
      return { next: askProviderFirst(name, next(name)) };
    });
}

/** The profile templates whose names no existing profile has taken. */
export function freeTemplates(setup: Setup): Template[] {
  return TEMPLATES.filter(({ name }) => !setup.overlays.has(name) && !hasLegacyTable(setup, name));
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
  const row = (profile: NewProfile): Option => ({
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

const MEANINGS = {
  trusted: "Codex works here with the access that you chose, and uses any settings in the project's .codex folder.",
  untrusted:
    "Codex skips the project's own settings (.codex) and instructions (AGENTS.md). That does not make it read-only.",
  none: "Codex skips the project's own settings, and asks you when it first starts there.",
};

/** Asks whether to trust the project `other`, or by default the project of the working folder. */
export function askTrust({ context, answers }: Progress, other?: Project, next?: Ask): ChoiceQuestion {
  const preview = (given: Answers): Setup => {
    const result = previewSetup({ context, answers: given });
    return { ...result, project: other ?? result.project };
  };
  const setup = preview({ ...answers, trust: undefined });
  const { project, machine } = setup;
  const present = resolve(setup).trust?.level;
  const row = (level: TrustLevel | undefined, label: string): Choice => {
    const answered = { ...answers, trust: level ? { level, projects: [project] } : null };
    return {
      id: level ?? 'leave',
      label,
      details: () => {
        const { access, approval } = resolve(preview(answered));
        return [
          ['Means', MEANINGS[level ?? present ?? 'none']],
          ['Write', describePolicy(access, machine).write],
          ['Asks', describeAsking(approval)],
        ];
      },
      choose: () => ({ answers: answered, next }),
    };
  };
  const powers = trustEffects(setup, project, context.relatives).map(describeEffect);
  const harmless =
    project.folders.length > 0
      ? 'Its .codex folder holds only harmless settings.'
      : 'It has no Codex settings of its own.';
  // Preselect trust only for a newcomer, as Codex does. For anyone else, pressing Enter must change nothing.
  const isNewcomer = !other && !present && !context.opensHome && !hasOwnSettings(context.setup);
  const preselected = isNewcomer && project.repository !== undefined && powers.length === 0 ? 'trusted' : 'leave';
  return {
    kind: 'choice',
    id: 'trust',
    title: `Do you trust ${nameProject(machine, project)}?`,
    intro: [
      ...(powers.length > 0 ? ['Trust switches this on:', ...powers.map((power) => `• ${power}`)] : [harmless]),
      ...trustCaveats(machine, project),
    ],
    initial: answers.trust === null ? 'leave' : (answers.trust?.level ?? preselected),
    options: [
      row(undefined, present ? `Leave it as it is: ${present}` : 'Decide later'),
      ...(present === 'trusted' ? [] : [row('trusted', 'Trust it')]),
      ...(present === 'untrusted' ? [] : [row('untrusted', 'Mark it untrusted')]),
    ],
  };
}
