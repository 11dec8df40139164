import { memoize } from '../../../toml/memoize.ts';
import type { Answers, Context, StepId } from './answers.ts';

/** The wizard's context and the answers so far, from which every question is built. */
export interface Progress {
  context: Context;
  answers: Answers;
}

export interface Ask {
  (progress: Progress): Question;
  /** Set for the home screen and its lists. Opening such a screen moves the answers so far to `Answers.earlier`. */
  closesRound?: true;
}

/** The result of answering a question: the new answers, and where to go. Without `next`, the step is finished. */
export interface Move {
  answers?: Answers;
  /** Where to go next. Going to an earlier question rewinds the history, so Esc then skips the later questions. */
  next?: Ask | StepId | Outcome;
  /** The arguments of a codex-setup command, such as `['undo']`, to run after the wizard closes or saves. */
  command?: string[];
}

/** How the wizard ends. `close` leaves the home screen without a save, while `quit` cancels the run. */
export type Outcome = 'save' | 'quit' | 'close';

/** A label and its text, shown for the option under the cursor. */
export type Detail = [label: string, text: string];

export interface Option {
  id: string;
  label: string;
  hint?: string;
  /** Whether the hint is a placeholder such as "Checking…". Plain prompts omit it, since they never redraw. */
  isHintPending?: boolean;
  /** Extra words that the search matches, besides the label and the hint. */
  keywords?: string;
  /** Whether the label is a TOML key such as `tui.theme`. The search ranks these below labels in plain words. */
  isKey?: boolean;
  details?(): Detail[];
  /** Why the option cannot be chosen. */
  unavailable?: string;
  /** Whether choosing the option leads to further questions. */
  opens?: boolean;
}

export interface Choice extends Option {
  /** A second value that the left and right keys choose on the same row, such as a model's reasoning effort. */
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
  /** Handles JSON that is pasted instead of an answer. Throws a `Failure` if the JSON is unusable. */
  paste?(json: string): Move;
  /** Sends all input to `paste`, even if it does not start like JSON. A line of prose may come before the JSON. */
  isOnlyPaste?: true;
}

export interface ChoiceQuestion extends Asked {
  kind: 'choice';
  options: Choice[];
  initial: string;
  searchable?: boolean;
  /** Returns the rows that a search looks through, which may include rows that `options` does not show. */
  reachable?(query: string): Choice[];
  /** Whether the options are still missing because `doctor` has not finished. */
  isWaiting?: boolean;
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
  /** Takes the typed text. Throws a `Failure` that says what is wrong if the text is invalid. */
  answer(text: string): Move;
  /** Receives the typed text when the user goes back without answering, so that it can be shown again. */
  keep?(text: string): void;
}

/** The last screen before a save. Each option's id is the keyboard key that picks it. */
export interface ReviewQuestion extends Asked {
  kind: 'review';
  options: Choice[];
}

export type ListQuestion = ChoiceQuestion | SwitchesQuestion;
export type Question = ListQuestion | TextQuestion | ReviewQuestion;

/** An option that changes no answer, and only leads to `next`. */
export function goTo(id: string, label: string, next: Move['next'], more?: Partial<Option>): Choice {
  return { id, label, ...more, choose: () => ({ next }) };
}

/** A short choice, such as yes or no. The cursor starts on the first option. */
export function choiceQuestion(title: string, intro: string[], options: Choice[]): ChoiceQuestion {
  return { kind: 'choice', id: title, title, intro, initial: options[0]?.id ?? '', options };
}

export function textQuestion(title: string, intro: string, answer: (text: string) => Move, initial = ''): Question {
  return { kind: 'text', id: title, title, intro: intro ? [intro] : [], initial, answer };
}

const MAX_FOUND = 200;

/**
 * Ranks a match, best (0) first: whole label, start of label, inside label, elsewhere. A partial match ranks lower if
 * the label is a TOML key.
 */
function rankOf({ label, isKey }: Option, typed: string): number {
  const own = label.toLowerCase();
  const rank = [own === typed, own.startsWith(typed), own.includes(typed), true].indexOf(true);
  return isKey && rank > 0 ? rank + 3 : rank;
}

/** Returns a test of whether a text has every word of the query, in any case. */
export function hasWordsOf(query: string): (text: string) => boolean {
  const words = query.trim().toLowerCase().split(/\s+/);
  return (text) => {
    const lowered = text.toLowerCase();
    return words.every((word) => lowered.includes(word));
  };
}

/** The options that have every word of the query, the best first. */
function matching<Found extends Option>(options: readonly Found[], query: string): Found[] {
  const typed = query.trim().toLowerCase();
  const matches = hasWordsOf(query);
  const ranks: Found[][] = Array.from({ length: 7 }, () => []);
  for (const option of options) {
    const { label, hint = '', keywords = '' } = option;
    if (matches(`${label} ${hint} ${keywords}`)) ranks[rankOf(option, typed)]?.push(option);
  }
  return ranks.flat().slice(0, MAX_FOUND);
}

/** The options that match a search. Memoized, since the reducer and the screen both need them at each keystroke. */
export const optionsFor = memoize(({ options, reachable }: ChoiceQuestion, query: string): Choice[] =>
  query.trim() === '' ? options : matching(reachable?.(query) ?? options, query),
);

/** Whether typed text starts like pasted JSON: with a brace, a Markdown fence, a comment or a `"key":`. */
export function isPaste({ paste, isOnlyPaste }: Pick<Asked, 'paste' | 'isOnlyPaste'>, text: string): boolean {
  if (isOnlyPaste) return true;
  return paste !== undefined && /^\s*(\{|```|\/\/ |\/\*|"[^"]*"\s*:)/.test(text);
}

export const splitAtCommas = (text: string): string[] => text.split(',').flatMap((item) => item.trim() || []);

/** Splits text at commas. If the user left the list `shown` unedited, it is returned whole: items may hold commas. */
export function listFrom(text: string, shown: readonly string[] = []): string[] {
  return text === shown.join(', ') ? [...shown] : [...new Set(splitAtCommas(text))];
}
