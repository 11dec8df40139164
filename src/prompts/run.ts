import { setTimeout as pause } from 'node:timers/promises';
import { Failure } from '../model/core/failure.ts';
import {
  type Choice,
  type ChoiceQuestion,
  goTo,
  isPaste,
  type Move,
  type Option,
  optionsFor,
  type ReviewQuestion,
  type SwitchesQuestion,
  type TextQuestion,
} from '../model/core/forms/question.ts';
import {
  advance,
  type Flow,
  goBack,
  needsCheckup,
  type Services,
  stepCount,
  withLateResults,
} from '../model/wizard/flow.ts';
import { describeChanges } from '../model/wizard/home/changes.ts';
import { bold, dim, indented, type Line, table } from '../report/line.ts';
import { reviewLines, reviewStatus } from '../report/review.ts';
import { askLine, restOfPaste } from './ask.ts';

type Say = (lines: readonly Line[]) => void;
type Reply = Move | 'back';

const BACK = '<';
const CLEAR = '-';
/** The most options to print. The user finds the others by searching. */
const MAX_LISTED = 40;

function askOrBack<Value>(message: string, preset: string, read: (typed: string) => Value | Promise<Value>) {
  return askLine<Value | 'back'>(message, preset, (typed) => (typed.trim() === BACK ? 'back' : read(typed.trim())));
}

const detailLines = (option: Option): Line[] =>
  indented(table((option.details?.() ?? []).map(([label, text]) => [dim(label), text])), '      ');

function listLines(options: readonly Option[], explains: (option: Option) => boolean): Line[] {
  const rest = options.length > MAX_LISTED ? [`and ${options.length - MAX_LISTED} more: type a word to search`] : [];
  const rows = options.slice(0, MAX_LISTED).flatMap((option, index) => {
    const note = option.unavailable ? `unavailable: ${option.unavailable}` : !option.isHintPending && option.hint;
    return [
      [`${String(index + 1).padStart(3)}. ${option.label}`, dim(note ? ` - ${note}` : '')],
      ...(explains(option) ? detailLines(option) : []),
    ];
  });
  return [...rows, ...rest];
}

function numbered<Picked extends Option>(options: readonly Picked[], typed: string): Picked {
  const option = /^\d+$/.test(typed) ? options[Number(typed) - 1] : options.find(({ id }) => id === typed);
  if (!option) throw new Failure(`Type a number from 1 to ${options.length}.`);
  if (option.unavailable) throw new Failure(`That one is unavailable: ${option.unavailable}.`);
  return option;
}

/** Asks for an option by its number. Other text goes to `search`, which returns a shorter list or a single option. */
async function pick<Picked extends Option>(
  all: readonly Picked[],
  initial: string,
  say: Say,
  search?: (typed: string) => Promise<Picked | Picked[]>,
): Promise<Picked | 'back'> {
  let shown = all;
  for (;;) {
    const position = Math.max(0, shown === all ? all.findIndex(({ id }) => id === initial) : 0);
    // Print the details of every option only in a short list. In a long list they would bury the options.
    const explains = (option: Option): boolean => shown.length <= 4 || option === shown[position];
    say(listLines(shown, explains));
    const message = search ? 'Number, or a word to search for' : 'Number';
    const reply = await askOrBack<Picked | Picked[]>(message, String(position + 1), (typed) =>
      search && !/^\d+$/.test(typed) ? search(typed) : numbered(shown, typed),
    );
    if (reply === 'back' && shown !== all) shown = all;
    else if (Array.isArray(reply)) shown = reply;
    else {
      if (reply !== 'back' && !explains(reply)) say(detailLines(reply));
      return reply;
    }
  }
}

async function askChoice(question: ChoiceQuestion, say: Say): Promise<Reply> {
  const { options, initial, searchable, paste } = question;
  const search = async (typed: string): Promise<Choice | Choice[]> => {
    if (paste && isPaste(question, typed)) {
      const move = paste(await restOfPaste(typed));
      return { id: 'paste', label: 'Pasted JSON', choose: () => move };
    }
    const found = optionsFor(question, typed);
    if (found.length === 0) throw new Failure('Nothing matches that.');
    return found;
  };
  for (;;) {
    const choice = await pick(options, initial, say, searchable ? search : undefined);
    if (choice === 'back') return choice;
    if (!choice.dial) return choice.choose('');
    say([bold(`${choice.dial.label}?`)]);
    const dialled = await pick(choice.dial.options, choice.dial.initial, say);
    // Going back from a follow-up question, such as a model's effort, shows the first list again.
    if (dialled !== 'back') return choice.choose(dialled.id);
  }
}

function askSwitches({ options, initial, answer }: SwitchesQuestion, say: Say): Promise<Reply> {
  say(listLines(options, () => true));
  const preset = options.flatMap(({ id }, index) => (initial.includes(id) ? index + 1 : [])).join(' ') || 'none';
  return askOrBack('Numbers, or "none"', preset, (typed) =>
    answer(typed === 'none' ? [] : typed.split(/[\s,]+/).map((word) => numbered(options, word).id)),
  );
}

function askText(question: TextQuestion): Promise<Reply> {
  const { initial, answer, paste } = question;
  return askOrBack(initial ? `Answer, or "${CLEAR}" for nothing` : 'Answer', initial, async (typed) => {
    if (paste && isPaste(question, typed)) return paste(await restOfPaste(typed));
    return answer(typed === CLEAR && initial !== CLEAR ? '' : typed);
  });
}

async function askReview(flow: Flow, question: ReviewQuestion, services: Services, say: Say): Promise<Reply> {
  // Discard keys typed while the changes are being checked, so that an early Enter cannot save them unseen.
  process.stdin.resume();
  const review = await services.review(flow.answers).finally(() => process.stdin.pause());
  if (process.stdin.readableEnded) return { next: 'quit' };
  say([...reviewLines(review, flow.context.setup.machine, describeChanges(flow)), '', reviewStatus(review), '']);
  const unavailable = review.refusals.length > 0 ? 'see the error above' : undefined;
  const save = goTo('save', review.updates.length > 0 ? 'Save' : 'Finish', 'save', { unavailable });
  const others = question.options.map((step) =>
    /\d/.test(step.id) ? { ...step, label: `Change: ${step.label}` } : step,
  );
  const options = [save, ...others, goTo('quit', 'Quit without saving', 'quit')];
  return askChoice({ ...question, kind: 'choice', options, initial: unavailable ? 'quit' : 'save' }, say);
}

function ask(flow: Flow, services: Services, say: Say): Promise<Reply> {
  const { question } = flow;
  const count = flow.trail.length === 1 && stepCount(flow);
  say(['', bold(count ? `Step ${count}. ${question.title}` : question.title), ...(question.intro ?? [])]);
  if (question.kind === 'choice') return askChoice(question, say);
  if (question.kind === 'switches') return askSwitches(question, say);
  return question.kind === 'review' ? askReview(flow, question, services, say) : askText(question);
}

/** How long to wait for the installed Codex to list its models. After that, our built-in list is printed. */
const CATALOG_WAIT_MS = 150;

/** Asks the wizard's questions line by line, and never redraws, for screen readers and simple terminals. */
export async function runPrompts(start: Flow, services: Services, say: Say): Promise<Flow> {
  let flow = start;
  const { opensHome } = start.context;
  const askCodex = async (): Promise<void> => {
    const codex = await services.catalog();
    flow = withLateResults(flow, { codex });
  };
  const askDoctor = async (): Promise<void> => {
    const checkup = needsCheckup(flow) && (await services.checkup());
    if (checkup) flow = withLateResults(flow, { checkup });
  };
  // The home screen needs no list of models, so print it first and ask Codex for the models afterwards.
  const results = opensHome ? pause(CATALOG_WAIT_MS).then(askCodex).then(askDoctor) : askCodex();
  if (!opensHome) await Promise.race([results, pause(CATALOG_WAIT_MS)]);
  say(['Enter takes the answer in [brackets]. "<" goes back, and Ctrl-C quits without saving.']);
  while (!flow.outcome) {
    if (flow.question.kind === 'choice' && flow.question.isWaiting) await results.then(askDoctor);
    const reply = await ask(flow, services, say);
    flow = reply === 'back' ? (goBack(flow) ?? flow) : advance(flow, reply);
  }
  return flow;
}
