import { ANSWER_KEYS, answerChanges, type FileAnswers } from '../answers.ts';
import type { Catalog } from '../catalog.ts';
import type { Finding } from '../checks/finding.ts';
import { type Change, type FileChange, type KeyChange, previewChanges } from '../config/change.ts';
import { givenBy } from '../config/resolve.ts';
import { fileAt, type Project, type Setup, withSource } from '../config/setup.ts';
import { overlayPath } from '../paths.ts';
import type { AccessChoice } from '../subjects/access/choice.ts';
import type { ProjectFile } from '../subjects/access/env-files.ts';
import { WORKSPACE } from '../subjects/access/policy.ts';
import type { Selector } from '../subjects/access/resolve.ts';

import { findTemplate } from '../subjects/profiles/templates.ts';
import { rulesFolderFor, setChanges } from '../subjects/rules/sets.ts';
import { trustChanges } from '../subjects/trust/changes.ts';
import type { TrustLevel } from '../subjects/trust/lookup.ts';
import type { Relatives } from '../subjects/trust/trust-effects.ts';
import type { Unchecked } from '../verdict.ts';
import type { Progress } from './question.ts';

export type StepId = 'readOnly' | 'repair' | 'model' | 'approvals' | 'access' | 'profiles' | 'trust' | 'review';

export interface RepairOffer {
  errors: Finding[];
  /** The errors that would be left. */
  left: Finding[];
  /** Undefined when no error can be repaired. */
  repaired: Setup | undefined;
  /** What the user should know of the result. */
  caveats: string[];
  /** The repair, worked out again on files that may have moved on. */
  changesTo(setup: Setup): Change[];
}

export interface Context {
  setup: Setup;
  /** The file that the model, approvals and access go into. */
  file: string;
  /** The steps that the flags have answered. They can still be opened from the review. */
  answered: StepId[];
  catalog: Catalog;
  /** Undefined until Codex has answered. */
  codex?: { version: string } | Unchecked;
  repair?: RepairOffer;
  /** The real file, when it cannot be written. */
  readOnly?: string;
  /** A typed folder as it goes into the config. Throws when there is no such folder. */
  folder(typed: string, system: Selector): string;
  /** Searches the project, so it is called only when `project-edit` is on the screen. */
  envFiles(): readonly ProjectFile[];
  relatives: Relatives;
}

/** Without answers of its own, it is the template of that name. */
export interface NewProfile {
  name: string;
  answers?: FileAnswers;
}

export interface Answers {
  /** The offer once it is taken, and `null` once it is turned down. */
  repair?: RepairOffer | null;
  base: FileAnswers;
  profiles: NewProfile[];
  /** The sets of command rules to have on. Undefined leaves them as they are. */
  ruleSets?: string[];
  trust?: { level: TrustLevel; projects: Project[] };
  /** From "More settings", in the order that they were made. */
  extras: KeyChange[];
  /** The profile that "More settings" is writing to. */
  extrasProfile?: string;
}

const RECOMMENDED_ACCESS: AccessChoice = { system: 'default_permissions', name: WORKSPACE };

const DECIDING_KEYS = [
  ...Object.values(ANSWER_KEYS),
  'default_permissions',
  'permissions',
  'sandbox_mode',
  'sandbox_workspace_write',
];

/** Codex makes the file itself at first launch, so a newcomer is known by what it lacks. */
export function preselectedAccess(setup: Setup, file: string): AccessChoice | undefined {
  const { data } = fileAt(setup, file).doc;
  if (file !== setup.user.path || DECIDING_KEYS.some((key) => data[key] !== undefined)) return undefined;
  const result = previewChanges(setup, answerChanges(setup, file, { access: RECOMMENDED_ACCESS }));
  return givenBy(result, file).access.cappedBy ? undefined : RECOMMENDED_ACCESS;
}

/** Each part is worked out on the result of those before it: a template follows the base's new access. */
export function applyAnswers(start: Setup, file: string, answers: Answers): { changes: KeyChange[]; setup: Setup } {
  let setup = start;
  const changes: KeyChange[] = [];
  const add = (more: KeyChange[]): void => {
    changes.push(...more);
    setup = previewChanges(setup, more);
  };
  add(answerChanges(setup, file, answers.base));
  for (const profile of answers.profiles) {
    const overlay = overlayPath(setup.machine, profile.name);
    add(answerChanges(setup, overlay, profile.answers ?? findTemplate(profile.name)?.answers(setup, overlay) ?? {}));
  }
  const { trust } = answers;
  if (trust) add(trust.projects.flatMap((project) => trustChanges(setup, project, trust.level)));
  add(answers.extras);
  return { changes, setup };
}

export function ruleSetChanges(setup: Setup, file: string, { ruleSets }: Answers): FileChange[] {
  return ruleSets ? setChanges(setup, rulesFolderFor(setup, file), ruleSets) : [];
}

/** The setup with the ticked sets of rules in it. */
function withRuleSets(setup: Setup, { context, answers }: Progress): Setup {
  return ruleSetChanges(setup, context.file, answers).reduce(
    (last, { file, text }) => withSource(last, { path: file, text }),
    setup,
  );
}

/** The files as they stand before the answers, the repair aside. */
export function startingSetup({ context, answers }: Progress): Setup {
  return answers.repair?.repaired ?? context.setup;
}

export function previewSetup(progress: Progress): Setup {
  return applyAnswers(withRuleSets(startingSetup(progress), progress), progress.context.file, progress.answers).setup;
}

/** The file that a question is about: the wizard's own, or that of a profile being made. */
export interface Target {
  file: string;
  /** With the answers that the file builds on, and without its own. */
  setup: Setup;
  given: FileAnswers;
  /** The words for writing no key. */
  unsetLabel: string;
  with(more: FileAnswers): Answers;
}

export function targetOf(progress: Progress, profile?: string): Target {
  const { context, answers } = progress;
  if (profile === undefined) {
    const setup = withRuleSets(startingSetup(progress), progress);
    return {
      file: context.file,
      setup,
      given: answers.base,
      unsetLabel: context.file === setup.user.path ? 'Codex default' : "Each person's own setting",
      with: (more) => ({ ...answers, base: { ...answers.base, ...more } }),
    };
  }
  const given = answers.profiles.find(({ name }) => name === profile)?.answers ?? {};
  return {
    file: overlayPath(context.setup.machine, profile),
    setup: previewSetup({ context, answers: { ...answers, profiles: [], extras: [] } }),
    given,
    unsetLabel: 'Same as your base config',
    with: (more) => ({
      ...answers,
      profiles: answers.profiles.map((other) =>
        other.name === profile ? { ...other, answers: { ...given, ...more } } : other,
      ),
    }),
  };
}
