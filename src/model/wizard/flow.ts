import type { Catalog } from '../catalog.ts';
import type { Failure } from '../failure.ts';
import type { Unchecked } from '../verdict.ts';
import type { Answers, Context, StepId } from './answers.ts';
import type { Ask, Move, Progress, Question } from './question.ts';
import { stepsOf } from './steps.ts';

/** Where a person is in the wizard. Screens and plain prompts both move through it with `advance` and `goBack`. */
export interface Flow extends Progress {
  step: StepId;
  /** The questions of this step that led here, the present one last. */
  trail: { ask: Ask; id: string }[];
  question: Question;
  /** Once the review has been seen, each step leads straight back to it. */
  reviewed: boolean;
  outcome?: 'save' | 'quit';
}

type Position = Progress & Pick<Flow, 'step' | 'reviewed'>;

function asking(position: Position, trail: Flow['trail'], ask: Ask): Flow {
  const question = ask(position);
  const passed = trail.findIndex(({ id }) => id === question.id);
  return {
    ...position,
    question,
    trail: [...trail.slice(0, passed === -1 ? undefined : passed), { ask, id: question.id }],
  };
}

function openStep(position: Omit<Position, 'step'>, id: StepId): Flow {
  const step = stepsOf(position.context).find((known) => known.id === id);
  if (!step) throw new Error(`The wizard has no step ${id}`);
  return asking({ ...position, step: id, reviewed: position.reviewed || id === 'review' }, [], step.ask);
}

function unanswered(context: Context): StepId[] {
  return stepsOf(context).flatMap(({ id }) => (context.answered.includes(id) ? [] : id));
}

export function startFlow(context: Context, answers: Answers): Flow {
  return openStep({ context, answers, reviewed: false }, unanswered(context)[0] ?? 'review');
}

export function advance(flow: Flow, { answers = flow.answers, next }: Move): Flow {
  const moved = { ...flow, answers };
  if (next === 'save' || next === 'quit') return { ...moved, outcome: next };
  if (typeof next === 'function') return asking(moved, flow.trail, next);
  const steps = unanswered(flow.context);
  return openStep(moved, next ?? ((!flow.reviewed && steps[steps.indexOf(flow.step) + 1]) || 'review'));
}

/** Undefined on the very first question. Answers are kept. */
export function goBack(flow: Flow): Flow | undefined {
  const earlier = flow.trail.at(-2);
  if (earlier) return asking(flow, flow.trail, earlier.ask);
  if (flow.reviewed && flow.step !== 'review') return openStep(flow, 'review');
  const steps = unanswered(flow.context);
  const previous = steps[steps.indexOf(flow.step) - 1];
  return previous && openStep({ ...flow, reviewed: false }, previous);
}

/** The same question, asked again with what Codex has said since. */
export function withCatalog(flow: Flow, codex: Catalog | Unchecked): Flow {
  const context = { ...flow.context, codex, catalog: 'models' in codex ? codex : flow.context.catalog };
  const present = flow.trail.at(-1);
  return present ? asking({ ...flow, context }, flow.trail, present.ask) : flow;
}

/** What to tell a person whose answer was refused. */
export function complaintOf({ message, remedy, place }: Failure): string {
  return place ? `${place.file}: ${message}` : `${message} ${remedy ?? ''}`.trimEnd();
}
