import { describeAsking } from '../core/config/approval.ts';
import { type Resolution, resolveUpTo } from '../core/config/resolve.ts';
import { type Answers, type Context, previewSetup, type StepId } from '../core/forms/answers.ts';
import { type Ask, type Choice, type Detail, goTo, type Progress } from '../core/forms/question.ts';
import { listOf } from '../core/words.ts';
import { accessSummary, askAccess } from '../subjects/access/index.ts';
import { askApprovals } from '../subjects/approval/index.ts';
import { askModel, modelSummary } from '../subjects/models/index.ts';
import { describeRuleSets } from '../subjects/rules/index.ts';
import { askHome } from './home/index.ts';
import { askAboutReadOnly, askAboutRepair } from './questions/opening.ts';
import { askProfiles } from './questions/profiles.ts';
import { askTrust } from './questions/trust.ts';

interface Step {
  id: StepId;
  /** The step's name on screen. Only steps with a label are numbered, and the unlabelled steps come first. */
  label?: string;
  /** Returns the step's first question. It is a function, so that a step's code loads only when the step opens. */
  open(): Ask;
  applies?(context: Context): boolean;
  /** Whether command-line flags have already answered this step, so that the wizard skips it. */
  isGiven?(given: Answers): boolean;
  /** Sums up the step's answer, to show above later steps. `result` is the config with the answers so far applied. */
  summary?(progress: Progress, result: Resolution): string;
}

const isUserFile = ({ file, setup }: Context): boolean => file === setup.user.path;

const askReview: Ask = ({ context }) => {
  const reopen = numberedSteps(context).flatMap(({ id, label = id }, index): Choice | [] =>
    id === 'review' ? [] : goTo(String(index + 1), label, id),
  );
  const home = goTo('m', context.opensHome ? 'Home' : 'More settings', 'home');
  return { kind: 'review', id: 'review', title: 'Save these changes?', options: [...reopen, home] };
};

const STEPS: readonly Step[] = [
  { id: 'readOnly', open: () => askAboutReadOnly, applies: ({ readOnly }) => readOnly !== undefined },
  { id: 'repair', open: () => askAboutRepair, applies: ({ checkup, opensHome }) => Boolean(checkup) && !opensHome },
  { id: 'home', open: () => askHome },
  {
    id: 'model',
    label: 'Model',
    open: () => askModel(),
    isGiven: ({ base }) => [base.provider, base.model, base.effort].some((answer) => answer !== undefined),
    summary: ({ context }, result) => modelSummary(context.catalog, result),
  },
  {
    id: 'approvals',
    label: 'Approvals',
    open: () => askApprovals(),
    isGiven: ({ base }) => base.approval !== undefined,
    summary: (progress, { approval }) =>
      [`Codex asks ${describeAsking(approval)}`, describeRuleSets(progress)].filter(Boolean).join('; '),
  },
  {
    id: 'access',
    label: 'Access',
    open: () => askAccess(),
    isGiven: ({ base }) => base.access !== undefined,
    summary: (_, result) => accessSummary(result),
  },
  {
    id: 'profiles',
    label: 'Profiles',
    open: () => askProfiles,
    applies: isUserFile,
    summary: ({ answers }) => listOf(answers.profiles.map(({ name }) => name)) || 'None added',
  },
  { id: 'trust', label: 'Trust', open: () => askTrust, applies: isUserFile, isGiven: ({ trust }) => Boolean(trust) },
  { id: 'review', label: 'Review', open: () => askReview },
];

export function stepsOf(context: Context): Step[] {
  return STEPS.filter((step) => step.applies?.(context) ?? true);
}

export function numberedSteps(context: Context): Step[] {
  return stepsOf(context).filter(({ label }) => label !== undefined);
}

/** A label and a summary for each numbered step before `step`. */
export function transcriptOf(progress: Progress, step: StepId): Detail[] {
  const steps = numberedSteps(progress.context);
  const position = steps.findIndex(({ id }) => id === step);
  if (position < 1) return [];
  const setup = previewSetup({ ...progress, answers: { ...progress.answers, trust: undefined } });
  const result = resolveUpTo(setup, progress.context.file);
  return steps.slice(0, position).map(({ label = '', summary }) => [label, summary?.(progress, result) ?? '']);
}
