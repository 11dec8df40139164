import { keyPart } from '../../../toml/keys.ts';
import type { TomlTable, TomlValue } from '../../../toml/values.ts';
import type { Catalog } from '../catalog.ts';
import type { Message } from '../checks/finding.ts';
import type { Selector, WindowsSandbox } from '../config/access.ts';
import type { Change, FileForm, KeyChange } from '../config/change.ts';
import type { Project, Setup } from '../config/setup.ts';
import type { TrustLevel } from '../config/trust.ts';
import type { DEFAULT_PERMISSIONS, SANDBOX_MODE } from '../keys/access.ts';
import { APPROVAL_POLICY } from '../keys/approval.ts';
import { MODEL_KEY, MODEL_REASONING_EFFORT } from '../keys/models.ts';
import { overlayPath, type ProjectFile } from '../machine.ts';
import type { SandboxMode } from '../sandbox/policy.ts';
import type { Unchecked } from '../verdict.ts';
import type { Progress } from './question.ts';

/** Finds the other folders that become trusted along with a project, such as its git worktrees. */
export type FindRelatedProjects = (project: Project) => { projects: Project[]; isCutShort: boolean };

export type StepId =
  'readOnly' | 'repair' | 'model' | 'approvals' | 'access' | 'profiles' | 'trust' | 'review' | 'home';

export interface RepairOffer {
  repaired: Setup;
  caveats: string[];
  /** The `question.key` of each problem whose fix the user has agreed to. */
  agreed: readonly string[];
  /** Plans the repair again at save time, since the files may have changed meanwhile. */
  changesTo(setup: Setup): Change[];
}

/** An error or a warning from `doctor`, with its secrets masked. */
export interface Problem extends Required<Message> {
  isRepairable: boolean;
  /** Set if the problem's best fix needs consent. `outcome` tells the user what agreeing would do. */
  question?: { key: string; outcome: string };
}

export interface Checkup {
  problems: Problem[];
  stopsCodex: boolean;
  /** The problems that remain after edits. Codex is not run again, so the problems that it reported are kept. */
  problemsIn(edited: Setup): Problem[];
  /** Plans the repair, including the fixes whose `question.key` is in `agreed`. */
  repair(agreed: readonly string[]): RepairOffer;
}

/** A row of the home screen that ends the wizard and runs one of our commands. */
export interface HomeCommand {
  label: string;
  /** The command's name and flags. */
  words: string[];
  /** Other words that people would type to search for the row. */
  keywords?: string;
  summary?: string;
  /** A question whose answer becomes the command's last argument. */
  asks?: string;
  /** Set if the home screen always lists the row. Otherwise only a search finds it. */
  isShown?: true;
  /** Set if unsaved answers must be discarded. If the wizard saved them before `undo`, it would undo that very save. */
  dropsChanges?: true;
}

/** What the wizard knows about the machine and its files, and the look-ups that its questions may make. */
export interface Context {
  setup: Setup;
  /** The config file that the wizard writes the model, approvals and access to. */
  file: string;
  /** The answers from command-line flags. The wizard skips their steps, but the review can still open them. */
  given?: Answers;
  /** Whether the wizard opens on the home screen, and not on the guided steps. */
  opensHome?: boolean;
  commands?: readonly HomeCommand[];
  /**
   * `doctor`'s findings. The home screen loads them in the background. The guided setup has them from the start, but
   * only if they include an error.
   */
  checkup?: Checkup;
  catalog: Catalog;
  /** The installed Codex's models and features, or why they could not be read. Undefined until Codex has answered. */
  codex?: Catalog | Unchecked;
  /** The real path of `file`, with links resolved. Set only if that file is read-only. */
  readOnly?: string;
  /** Converts a typed folder to the path to write in the config. Throws if the folder does not exist. */
  folder(typed: string, system: Selector): string;
  /** Finds the project's `.env` files. The search is slow, so call it only for an option that hides them. */
  envFiles(): readonly ProjectFile[];
  /** Asks the package managers for their registry hosts. This is slow, so call it only for a question about hosts. */
  registryHosts?(): string[];
  relatives: FindRelatedProjects;
  /** Applies the answers to a setup in memory. It is passed in because questions may not import `model/engine`. */
  apply(start: Setup, file: string, answers: Answers): { setup: Setup };
  /** Loads the project that contains a folder which the user typed. Throws if the folder does not exist. */
  project(typed: string): Project;
  formOf(path: string): FileForm;
}

export interface ProviderChoice {
  id: string;
  /** The keys to write in the provider's `[model_providers.ID]` table. An undefined value is not written. */
  table?: Partial<TomlTable>;
}

/** The `init` flags that correspond to the wizard's access checkboxes, such as `--allow commit`. */
export type TickFlag = 'allow' | 'hide' | 'host' | 'network' | 'writable' | 'deny';

/** The access options that are on, by `init` flag: `{ allow: ['commit'], host: ['example.com'] }`. */
export type TickWords = Record<TickFlag, string[]>;

/** The sandbox mode or permission profile to start from. Options such as `--allow commit` are added on top. */
export type AccessBase =
  | { system: 'default'; name?: undefined }
  | { system: typeof DEFAULT_PERMISSIONS; name: string }
  | { system: typeof SANDBOX_MODE; name: SandboxMode };

/** The access chosen for one file, in the same shape as the `init` flags that choose it. */
export interface AccessChoice extends Partial<TickWords> {
  /** The mode or profile to switch to. Switching clears all access options except hidden environment variables. */
  base?: AccessBase;
  /** The flags whose saved options are removed before new ones are added. `--allow none` gives `['allow']`. */
  clears?: TickFlag[];
  /** The project's `.env` files. Needed only by a choice that hides them. */
  envFiles?: readonly ProjectFile[];
}

/** The main settings of one file. An answer that is left out keeps the file's value, and `null` removes the key. */
export interface FileAnswers {
  provider?: ProviderChoice | null;
  model?: string | null;
  effort?: string | null;
  approval?: TomlValue | null;
  access?: AccessChoice;
  windowsSandbox?: WindowsSandbox;
}

export const ANSWER_KEYS = {
  model: MODEL_KEY,
  effort: MODEL_REASONING_EFFORT,
  approval: APPROVAL_POLICY,
} as const;

/** A profile to create. Without `answers`, it is made from the template called `name`. */
export interface NewProfile {
  name: string;
  answers?: FileAnswers;
}

/** A function that computes changes to whole files. It runs again on save, in case Codex has edited a file. */
export interface DeferredChanges {
  (setup: Setup): Change[];
  /** Set if the changes rename a profile, which would otherwise look like one removal and one addition. */
  renames?: [from: string, to: string];
  /** Returns the reason to skip the changes, if the files have been edited so that the changes no longer apply. */
  lapsed?(setup: Setup): string | undefined;
}

export interface Answers {
  /** The answers given before the user last opened the home screen or one of its lists. They are applied first. */
  earlier?: Answers;
  /** The repair that the user accepted, or `null` if they declined it. */
  repair?: RepairOffer | null;
  base: FileAnswers;
  profiles: NewProfile[];
  /** The ids of the ready-made sets of command rules to switch on. Undefined leaves all sets as they are. */
  ruleSets?: string[];
  /** `null` once the user has chosen to leave trust as it is. */
  trust?: { level: TrustLevel; projects: Project[] } | null;
  /** The changes made in the home screen's forms, oldest first. */
  extras: (KeyChange | DeferredChanges)[];
}

/**
 * Moves the answers so far into `earlier` and starts an empty set. Later questions see those answers as already saved.
 * So if the user changes the same key on two different screens, the last change wins.
 */
export function closeRound(answers: Answers): Answers {
  const { base, profiles, ruleSets, trust, extras, repair } = answers;
  const isEmpty = Object.keys(base).length + profiles.length + extras.length === 0 && !ruleSets && !trust;
  return isEmpty ? answers : { earlier: answers, repair, base: {}, profiles: [], extras: [] };
}

/** Flattens the chain of `earlier` answers into a list, oldest first. */
export function roundsOf(answers: Answers): Answers[] {
  return answers.earlier ? [...roundsOf(answers.earlier), answers] : [answers];
}

/** The keys that the home screen's forms have set or removed. */
export function keysTouched(answers: Answers): { file: string; path: string[] }[] {
  const extras = roundsOf(answers).flatMap((round) => round.extras);
  return extras.flatMap((extra) => ('path' in extra ? { file: extra.file, path: keyPart(extra.path) } : []));
}

export function deferredChanges(answers: Answers): DeferredChanges[] {
  return roundsOf(answers).flatMap(({ extras }) => extras.filter((extra) => typeof extra === 'function'));
}

export const renamingsOf = (answers: Answers) =>
  deferredChanges(answers).flatMap(({ renames }) => (renames ? [renames] : []));

/** Whether the user's config is so large that the wizard should put off slow work, to keep typing responsive. */
export const isHuge = ({ user }: Setup): boolean => (user.text ?? '').length > 100_000;

/** The config files after the repair that the user accepted, if any, and before the wizard's other answers. */
export function repairedSetup({ context, answers }: Progress): Setup {
  return answers.repair?.repaired ?? context.setup;
}

/** The config files that the current questions start from: repaired, and with `answers.earlier` applied. */
export function startingSetup(progress: Progress): Setup {
  const { earlier } = progress.answers;
  return earlier ? previewSetup({ ...progress, answers: earlier }, repairedSetup(progress)) : repairedSetup(progress);
}

/** The files as they would be if the answers were saved. */
export function previewSetup(progress: Progress, start = repairedSetup(progress)): Setup {
  return progress.context.apply(start, progress.context.file, progress.answers).setup;
}

/** The file that a question is about: the file that the wizard edits, or a profile's file. */
export interface Target {
  file: string;
  /** The config files with the answers for lower-priority files applied, but not the answers for this file. */
  setup: Setup;
  given: FileAnswers;
  /** The label of the option that leaves a key unset in this file. */
  unsetLabel: string;
  with(more: FileAnswers): Answers;
}

export function targetOf(progress: Progress, profile?: string): Target {
  const { context, answers } = progress;
  if (profile === undefined) {
    const base = { windowsSandbox: answers.base.windowsSandbox };
    const setup = previewSetup({ context, answers: { ...answers, base, profiles: [], trust: undefined, extras: [] } });
    return {
      file: context.file,
      setup,
      given: answers.base,
      unsetLabel: context.file === setup.user.path ? 'Codex default' : "Each person's own setting",
      with: (more) => ({ ...answers, base: { ...answers.base, ...more } }),
    };
  }
  const given = answers.profiles.find(({ name }) => name === profile)?.answers ?? {};
  const others = answers.profiles.filter(({ name }) => name !== profile);
  return {
    file: overlayPath(context.setup.machine, profile),
    setup: previewSetup({ context, answers: { ...answers, profiles: [], extras: [] } }),
    given,
    unsetLabel: 'Same as your base config',
    with: (more) => ({ ...answers, profiles: [...others, { name: profile, answers: { ...given, ...more } }] }),
  };
}
