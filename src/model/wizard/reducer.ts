import { Failure } from '../core/failure.ts';
import type { Answers } from '../core/forms/answers.ts';
import { PastedSecret } from '../core/forms/input.ts';
import {
  type Choice,
  type ChoiceQuestion,
  type Dial,
  isPaste,
  type Move,
  optionsFor,
  type Question,
  type SwitchesQuestion,
} from '../core/forms/question.ts';
import type { Review } from '../engine/review.ts';
import { advance, complaintOf, type Flow, goBack, isBetweenEdits, type LateResults, withLateResults } from './flow.ts';
import { editLine, type Key, type LineInput } from './line-input.ts';

/** The state of the wizard's screen. One reducer owns all of it, so that no key press sees a stale cursor. */
export interface WizardState {
  flow: Flow;
  /** The id of the option under the cursor. */
  cursor: string;
  dialled?: string;
  ticked: string[];
  /** The text being typed: the answer to a text question, or a list's search. */
  input: LineInput;
  scroll: number;
  error?: string;
  /** The last cursor position in each searchable list, by question id. It is restored when the user comes back. */
  bookmarks: ReadonlyMap<string, Bookmark>;
  review?: { answers: Answers; result: Review };
}

interface Bookmark {
  cursor: string;
  /** The id of the next row, which gets the cursor if the bookmarked row has been removed. */
  following?: string;
}

/** How far the screen can scroll, in lines. The reducer cannot measure the screen, so each key event carries this. */
export interface Scrollable {
  page: number;
  limit: number;
}

type WizardEvent =
  | { type: 'key'; key: Key; scrollable: Scrollable }
  | { type: 'results'; results: LateResults }
  | { type: 'review'; answers: Answers; result: Review };

const NO_INPUT: LineInput = { text: '', caret: 0 };

function initialCursor(question: Question, bookmark?: Bookmark): string {
  if (question.kind === 'text' || question.kind === 'review') return '';
  const { options, initial } = question;
  const wanted =
    [bookmark?.cursor, bookmark?.following].find((left) => options.some(({ id }) => id === left)) ?? initial;
  const option = options.find(({ id }) => id === wanted) ?? options.find(({ unavailable }) => !unavailable);
  return (option ?? options[0])?.id ?? '';
}

export function stateFor(
  flow: Flow,
  { bookmarks, review }: Pick<WizardState, 'bookmarks' | 'review'> = { bookmarks: new Map() },
): WizardState {
  const { question } = flow;
  const text = question.kind === 'text' ? question.initial : '';
  return {
    flow,
    bookmarks,
    review,
    cursor: initialCursor(question, bookmarks.get(question.id)),
    ticked: question.kind === 'switches' ? question.initial : [],
    input: { text, caret: text.length },
    scroll: 0,
  };
}

/** The index of the chosen value in a left/right selector, such as reasoning effort. 0 if the value is not listed. */
export function dialPosition({ options, initial }: Dial, dialled = initial): number {
  const position = options.findIndex(({ id }) => id === dialled);
  return Math.max(0, position);
}

export function currentReview({ review, flow }: WizardState): Review | undefined {
  return review?.answers === flow.answers ? review.result : undefined;
}

function answer(state: WizardState, move: () => Move): WizardState {
  try {
    const flow = advance(state.flow, move());
    return flow.outcome ? { ...state, flow } : stateFor(flow, state);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const input = error instanceof PastedSecret ? NO_INPUT : state.input;
    return { ...state, input, error: complaintOf(error) };
  }
}

const clamp = (value: number, limit: number): number => Math.max(0, Math.min(value, limit));

type ByKey = Partial<Record<Key['name'], number>>;

const PAGE_OF_OPTIONS = 10;

function moveCursor(state: WizardState, options: readonly { id: string }[], { name }: Key): WizardState | undefined {
  const index = options.findIndex(({ id }) => id === state.cursor);
  const [pageUp, pageDown] = [-PAGE_OF_OPTIONS, PAGE_OF_OPTIONS].map((step) => clamp(index + step, options.length - 1));
  const moves: ByKey = { up: index - 1, down: index + 1, home: 0, end: -1, pageUp, pageDown };
  const target = moves[name];
  return target === undefined ? undefined : { ...state, cursor: options.at(target % options.length)?.id ?? '' };
}

function choiceKey(state: WizardState, question: ChoiceQuestion, key: Key): WizardState {
  const options = optionsFor(question, state.input.text);
  const option = options.find(({ id }) => id === state.cursor);
  const position = option?.dial ? dialPosition(option.dial, state.dialled) : 0;
  if (key.name === 'enter') {
    if (!option || option.unavailable) return state;
    const following = options === question.options ? options[options.indexOf(option) + 1]?.id : undefined;
    const bookmark = { cursor: option.id, following };
    const bookmarks = question.searchable ? new Map(state.bookmarks).set(question.id, bookmark) : state.bookmarks;
    return answer({ ...state, bookmarks }, () => option.choose(option.dial?.options[position]?.id ?? ''));
  }
  if (option?.dial && (key.name === 'left' || key.name === 'right')) {
    const { options: positions } = option.dial;
    return { ...state, dialled: positions[clamp(position + (key.name === 'left' ? -1 : 1), positions.length - 1)]?.id };
  }
  const moved = moveCursor(state, options, key);
  if (moved || !question.searchable) return moved ?? state;
  const input = editLine(state.input, key);
  if (input.text === state.input.text) return { ...state, input };
  const first = isPaste(question, input.text) ? undefined : optionsFor(question, input.text)[0];
  return { ...state, input, cursor: input.text.trim() === '' ? initialCursor(question) : (first?.id ?? '') };
}

function switchesKey(state: WizardState, question: SwitchesQuestion, key: Key): WizardState {
  const { cursor, ticked } = state;
  const opens = question.options.find(({ id }) => id === cursor)?.opens;
  const isSpace = key.name === 'text' && key.text === ' ';
  if (key.name === 'enter' || (isSpace && opens))
    return answer(state, () => question.answer(opens ? [...ticked, cursor] : ticked));
  if (isSpace)
    return { ...state, ticked: ticked.includes(cursor) ? ticked.filter((id) => id !== cursor) : [...ticked, cursor] };
  return moveCursor(state, question.options, key) ?? state;
}

function reviewKey(state: WizardState, options: readonly Choice[], key: Key): WizardState {
  // Enter does nothing until the review is on screen, so that nothing is saved unseen.
  if (key.name === 'enter')
    return currentReview(state)?.refusals.length === 0 ? answer(state, () => ({ next: 'save' })) : state;
  const option = options.find(({ id }) => key.name === 'text' && id === key.text.toLowerCase());
  return option ? answer(state, () => option.choose('')) : state;
}

function scrolled(state: WizardState, { name }: Key, { page, limit }: Scrollable): WizardState | undefined {
  const byLine = state.flow.question.kind === 'review' && { up: -1, down: 1, home: -Infinity, end: Infinity };
  const steps: ByKey = { pageUp: -page, pageDown: page, ...byLine };
  const step = steps[name];
  if (step === undefined || limit === 0) return undefined;
  return { ...state, scroll: clamp(Math.min(state.scroll, limit) + step, limit) };
}

/** Handles a key press in a text input. Enter submits the text, unless it is a line break inside pasted JSON. */
function typingKey(state: WizardState, key: Key, submit: (text: string) => Move): WizardState {
  const { flow, input } = state;
  if (key.name !== 'enter') return { ...state, input: editLine(input, key) };
  const isLineBreak = key.isPasted && isPaste(flow.question, input.text);
  return isLineBreak ? typingKey(state, { name: 'text', text: '\n' }, submit) : answer(state, () => submit(input.text));
}

function press(state: WizardState, key: Key): WizardState {
  const { flow, input } = state;
  const { question } = flow;
  if (key.name === 'cancel') return { ...state, flow: advance(flow, { next: 'quit' }) };
  if (key.name === 'escape') {
    if (question.kind === 'text' && !isPaste(question, input.text)) question.keep?.(input.text);
    if (question.kind === 'choice' && input.text !== '') return stateFor(flow, state);
    const earlier = goBack(flow);
    return earlier ? stateFor(earlier, state) : state;
  }
  if (key.name === 'review') return isBetweenEdits(flow) ? answer(state, () => ({ next: 'review' })) : state;
  if (question.paste && isPaste(question, input.text)) return typingKey(state, key, question.paste);
  if (question.kind === 'choice') return choiceKey(state, question, key);
  if (question.kind === 'switches') return switchesKey(state, question, key);
  if (question.kind === 'review') return reviewKey(state, question.options, key);
  return typingKey(state, key, (text) => question.answer(text.trim()));
}

/** Updates the question when Codex's models or `doctor`'s findings arrive. Rows at or above the cursor do not move. */
function withResultsShown(state: WizardState, results: LateResults): WizardState {
  const shown = state.flow.question;
  const flow = withLateResults(state.flow, results);
  const { question } = flow;
  if (shown.kind !== 'choice' || question.kind !== 'choice' || shown.searchable) return { ...state, flow };
  if (shown.isWaiting) return stateFor(flow, state);
  const held = shown.options
    .slice(0, shown.options.findIndex(({ id }) => id === state.cursor) + 1)
    .map((old) => question.options.find(({ id }) => id === old.id) ?? { ...old, hint: "not in this Codex's list" });
  const rest = question.options.filter(({ id }) => !held.some((old) => old.id === id));
  return { ...state, flow: { ...flow, question: { ...question, options: [...held, ...rest] } } };
}

export function reduce(state: WizardState, event: WizardEvent): WizardState {
  if (state.flow.outcome) return state;
  if (event.type === 'results') return withResultsShown(state, event.results);
  if (event.type === 'key')
    return scrolled(state, event.key, event.scrollable) ?? press({ ...state, error: undefined }, event.key);
  return event.answers === state.flow.answers ? { ...state, review: event } : state;
}
