import { Failure } from '../model/failure.ts';
import { complaintOf } from '../model/wizard/flow.ts';
import {
  type ChoiceQuestion,
  type Move,
  matching,
  type Option,
  type SwitchesQuestion,
  type TextQuestion,
} from '../model/wizard/question.ts';
import { dim, indented, type Line, table } from '../report/line.ts';
import { askLine } from './ask.ts';

export type Say = (lines: readonly Line[]) => void;
export type Reply = Move | 'back';

const BACK = '<';
const CLEAR = '-';
/** A longer list is there to be searched. */
const MAX_LISTED = 40;

/** Asks until `read` takes the answer without throwing a `Failure`. */
async function askUntil<Value>(
  message: string,
  preset: string,
  read: (typed: string) => Value,
): Promise<Value | 'back'> {
  let value: Value | 'back' = 'back';
  await askLine(message, preset, (typed) => {
    try {
      value = typed.trim() === BACK ? 'back' : read(typed.trim());
      return undefined;
    } catch (error) {
      if (error instanceof Failure) return complaintOf(error);
      throw error;
    }
  });
  return value;
}

const detailLines = (option: Option): Line[] =>
  indented(table((option.details?.() ?? []).map(([label, text]) => [dim(label), text])), '      ');

function listLines(options: readonly Option[], explains: (option: Option) => boolean): Line[] {
  const rest = options.length > MAX_LISTED ? [`and ${options.length - MAX_LISTED} more: type a word to search`] : [];
  const rows = options.slice(0, MAX_LISTED).flatMap((option, index) => {
    const note = option.unavailable ? `unavailable: ${option.unavailable}` : option.hint;
    return [
      [`${String(index + 1).padStart(3)}. ${option.label}`, dim(note ? ` (${note})` : '')],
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

async function pick<Picked extends Option>(
  all: readonly Picked[],
  initial: string,
  searchable: boolean,
  say: Say,
): Promise<Picked | 'back'> {
  let options = all;
  for (;;) {
    // A few options can each be explained in full; a long list would drown in it.
    say(listLines(options, ({ id }) => options.length <= 4 || id === initial));
    const preset = String(
      Math.max(
        0,
        options.findIndex(({ id }) => id === initial),
      ) + 1,
    );
    const shown = options;
    const reply = await askUntil(searchable ? 'Number, or a word to search for' : 'Number', preset, (typed) => {
      if (!searchable || /^\d+$/.test(typed)) return numbered(shown, typed);
      const found = matching(all, typed);
      if (found.length === 0) throw new Failure('Nothing matches that.');
      return found;
    });
    if (reply === 'back') return reply;
    if (Array.isArray(reply)) options = reply;
    else {
      if (shown.length > 4 && !searchable && reply.id !== initial) say(detailLines(reply));
      return reply;
    }
  }
}

export async function askChoice({ options, initial, searchable = false }: ChoiceQuestion, say: Say): Promise<Reply> {
  const choice = await pick(options, initial, searchable, say);
  if (choice === 'back') return choice;
  if (!choice.dial) return choice.choose('');
  say([{ text: `${choice.dial.label}?`, tone: 'bold' }]);
  const dialled = await pick(choice.dial.options, choice.dial.initial, false, say);
  return dialled === 'back' ? dialled : choice.choose(dialled.id);
}

export function askSwitches({ options, initial, answer }: SwitchesQuestion, say: Say): Promise<Reply> {
  say(listLines(options, () => false));
  const preset = options.flatMap(({ id }, index) => (initial.includes(id) ? index + 1 : [])).join(' ') || 'none';
  return askUntil('Numbers, or "none"', preset, (typed) =>
    answer(typed === 'none' ? [] : typed.split(/[\s,]+/).map((word) => numbered(options, word).id)),
  );
}

export function askText({ initial, answer }: TextQuestion): Promise<Reply> {
  return askUntil(initial ? `Answer, or "${CLEAR}" for nothing` : 'Answer', initial, (typed) =>
    answer(typed === CLEAR && initial !== CLEAR ? '' : typed),
  );
}
