import type { Catalog } from '../core/catalog.ts';
import type { Failure } from '../core/failure.ts';
import { type Answers, type Checkup, type Context, closeRound, isHuge, type StepId } from '../core/forms/answers.ts';
import type { Ask, Move, Outcome, Progress, Question } from '../core/forms/question.ts';
import type { Unchecked } from '../core/verdict.ts';
import type { Review } from '../engine/review.ts';
import { askToLeave } from './home/index.ts';
import { numberedSteps, stepsOf } from './steps.ts';

/** The user's position in the wizard. Screens and plain prompts both change it with `advance` and `goBack`. */
export interface Flow extends Progress {
  step: StepId;
  /** The questions asked so far in this step, ending with the current one. `goBack` walks back through them. */
  trail: { ask: Ask; id: string }[];
  question: Question;
  /** Whether the review has been shown. From then on, finishing any step leads straight back to the review. */
  reviewed: boolean;
  from?: StepId;
  outcome?: Outcome;
  /** The `codex-setup` command to run after the wizard. It is cleared if the user goes back from the review. */
  command?: string[];
}

type FlowPosition = Progress & Pick<Flow, 'step' | 'reviewed' | 'from' | 'command'>;

function asking(reached: FlowPosition, trail: Flow['trail'], ask: Ask): Flow {
  const position = ask.closesRound ? { ...reached, answers: closeRound(reached.answers) } : reached;
  const question = ask(position);
  const passed = trail.findIndex(({ id }) => id === question.id);
  const before = passed === -1 ? trail : trail.slice(0, passed);
  return { ...position, question, trail: [...before, { ask, id: question.id }] };
}

function openStep(position: Omit<FlowPosition, 'step'> & { step?: StepId }, id: StepId): Flow {
  const step = stepsOf(position.context).find((known) => known.id === id);
  if (!step) throw new Error(`The wizard has no step ${id}`);
  // Opening the home screen resets `reviewed`, so that a guided setup started from there visits every step.
  const reviewed = id === 'review' || (position.reviewed && id !== 'home');
  const command = id === 'review' ? position.command : undefined;
  return asking({ ...position, from: position.step, step: id, reviewed, command }, [], step.open());
}

/** The steps that no command-line flag has answered, in order. Includes `home` only if the wizard opens there. */
function unanswered(context: Context): StepId[] {
  const { given, opensHome } = context;
  const open = stepsOf(context).filter(({ isGiven }) => !(given && isGiven?.(given)));
  return open.map(({ id }) => id).filter((id) => id !== 'home' || opensHome);
}

export function startFlow(context: Context, answers: Answers): Flow {
  return openStep({ context, answers, reviewed: false }, unanswered(context)[0] ?? 'review');
}

export function advance(flow: Flow, { answers = flow.answers, command = flow.command, next }: Move): Flow {
  const moved = { ...flow, answers, command };
  if (next === 'save' || next === 'quit' || next === 'close') return { ...moved, outcome: next };
  if (typeof next === 'function') return asking(moved, flow.trail, next);
  const steps = unanswered(flow.context);
  return openStep(moved, next ?? ((!flow.reviewed && steps[steps.indexOf(flow.step) + 1]) || 'review'));
}

/** Returns to the previous question, and keeps the answers. Undefined if this is the very first question. */
export function goBack(flow: Flow): Flow | undefined {
  const earlier = flow.trail.at(-2);
  if (earlier) return asking(flow, flow.trail, earlier.ask);
  if (flow.step === 'home' && flow.context.opensHome) return advance(flow, askToLeave(flow));
  if (flow.step === 'home' || (flow.reviewed && flow.step !== 'review')) return openStep(flow, 'review');
  if (flow.step === 'review' && flow.from === 'home' && flow.context.opensHome) return openStep(flow, 'home');
  const steps = unanswered(flow.context);
  const previous = steps[steps.indexOf(flow.step) - 1];
  return previous && openStep({ ...flow, reviewed: false }, previous);
}

/** The results that arrive in the background: Codex's list of models, and `doctor`'s findings. */
export type LateResults = Pick<Context, 'codex' | 'checkup'>;

export function withLateResults(flow: Flow, results: LateResults): Flow {
  const { codex } = results;
  const catalog = codex && 'models' in codex ? codex : flow.context.catalog;
  const context = { ...flow.context, ...results, catalog };
  const present = flow.trail.at(-1);
  return present ? asking({ ...flow, context }, flow.trail, present.ask) : flow;
}

/** Whether the user is on the home screen or one of its lists, and so can jump to the review without losing input. */
export function isBetweenEdits({ step, question }: Flow): boolean {
  return step === 'home' && question.kind === 'choice' && question.searchable === true;
}

/** The step's position, as in "2 of 6". Empty on the home screen, and on a review opened from the home screen. */
export function stepCount({ context, step, from }: Flow): string {
  const steps = numberedSteps(context);
  const position = steps.findIndex(({ id }) => id === step) + 1;
  const endsHome = context.opensHome && from === 'home' && step === 'review';
  return position > 0 && !endsHome ? `${position} of ${steps.length}` : '';
}

/** Whether to run `doctor` now. It runs after Codex's models have loaded, or when the user opens "Problems". */
export function needsCheckup({ context, question }: Flow): boolean {
  const isDue = context.opensHome && context.codex && !isHuge(context.setup);
  return !context.checkup && Boolean(isDue || (question.kind === 'choice' && question.isWaiting));
}

/** The message to show when an answer is refused. */
export function complaintOf({ message, remedy, place }: Failure): string {
  return place ? `${place.file}: ${message}` : `${message} ${remedy ?? ''}`.trimEnd();
}

/** The slow operations that the wizard needs. The `init` command supplies them, so that the wizard stays pure. */
export interface Services {
  catalog(): Promise<Catalog | Unchecked>;
  /** Runs `doctor`, and awaits `pause` between its slow steps. */
  checkup(pause?: () => Promise<void>): Promise<Checkup>;
  review(answers: Answers): Promise<Review>;
}
