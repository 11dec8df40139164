import type { Answers, Context, StepId } from './answers.ts';

/** What every question is built from. */
export interface Progress {
  context: Context;
  answers: Answers;
}

export type Ask = (progress: Progress) => Question;

/** What an answer does. With no `next`, the step is done. */
export interface Move {
  answers?: Answers;
  /** A question that was passed on the way here is gone back to, not asked twice over. */
  next?: Ask | StepId | 'save' | 'quit';
}

/** A label and its text, shown for the option under the cursor. */
export type Detail = [label: string, text: string];

export interface Option {
  id: string;
  label: string;
  hint?: string;
  details?(): Detail[];
  /** Why it cannot be chosen. */
  unavailable?: string;
  /** It leads to further questions. */
  opens?: boolean;
}

export interface Choice extends Option {
  /** A second value, chosen on the same screen. */
  dial?: Dial;
  choose(dialled: string): Move;
}

export interface Dial {
  label: string;
  options: Option[];
  initial: string;
}

interface Asked {
  id: string;
  title: string;
  intro?: string[];
}

export interface ChoiceQuestion extends Asked {
  kind: 'choice';
  options: Choice[];
  initial: string;
  searchable?: boolean;
}

export interface SwitchesQuestion extends Asked {
  kind: 'switches';
  options: Option[];
  initial: string[];
  answer(ticked: string[]): Move;
}

export interface TextQuestion extends Asked {
  kind: 'text';
  initial: string;
  /** Throws a `Failure` that says what is wrong with the text. */
  answer(text: string): Move;
  /** Is given what was typed, when the question is left unanswered. */
  keep?(text: string): void;
}

/** The id of each option is the key that picks it on a screen. */
export interface ReviewQuestion extends Asked {
  kind: 'review';
  options: Choice[];
}

export type Question = ChoiceQuestion | SwitchesQuestion | TextQuestion | ReviewQuestion;

export function matching<Found extends Option>(options: readonly Found[], query: string): Found[] {
  const words = query.toLowerCase().split(/\s+/);
  return options.filter(({ id, label, hint = '' }) =>
    words.every((word) => `${id} ${label} ${hint}`.toLowerCase().includes(word)),
  );
}

/** A list that is typed on one line. */
export function listFrom(text: string, shown: readonly string[] = []): string[] {
  if (text === shown.join(', ')) return [...shown];
  return [...new Set(text.split(',').map((item) => item.trim()))].filter(Boolean);
}
