import { checkbox } from '@inquirer/prompts';
import { Cancelled, Failure } from '../model/core/failure.ts';
import { printable } from '../report/line.ts';
import { askLine } from './ask.ts';

interface TickOption<Value> {
  value: Value;
  label: string;
  /** A warning shown with the checkbox. It says what the option would allow or replace. */
  cost?: string;
  isTicked?: boolean;
}

async function oneByOne<Value>(title: string, ticks: readonly TickOption<Value>[]): Promise<Value[]> {
  process.stderr.write(`${title}\n`);
  const ticked: Value[] = [];
  for (const [index, { value, label, cost, isTicked }] of ticks.entries()) {
    const question = `${index + 1} of ${ticks.length}: ${label}${cost ? `. ${cost}` : ''} (y, n, or q for no more)`;
    const answer = await askLine(question, isTicked ? 'y' : 'n', (typed) => {
      if (!/^\s*(y|yes|n|no|q)\s*$/i.test(typed)) throw new Failure('Type y, n or q.');
      return typed;
    });
    if (/q/i.test(answer)) break;
    if (/y/i.test(answer)) ticked.push(value);
  }
  return ticked;
}

/** Shows a checkbox list with no "select all" key. If the terminal cannot redraw, asks y/n for each option. */
export async function askTicks<Value>(
  title: string,
  ticks: readonly TickOption<Value>[],
  redraws: boolean,
): Promise<Value[]> {
  if (ticks.length === 0) return [];
  if (!redraws) return oneByOne(title, ticks);
  const choices = ticks.map(({ value, label, cost, isTicked }) => ({
    value,
    name: printable(`${cost ? '!' : ' '} ${label}`),
    description: cost && printable(cost),
    checked: isTicked,
  }));
  const theme = {
    prefix: '>',
    style: {
      keysHelpTip: () => 'space tick · ↑↓ move · enter go on',
      renderSelectedChoices: (ticked: readonly unknown[]) => `${ticked.length} ticked`,
    },
  };
  try {
    return await checkbox(
      { message: title, choices, theme, pageSize: 14, loop: false, shortcuts: { all: null, invert: null } },
      { output: process.stderr },
    );
  } catch (error) {
    throw error instanceof Error && error.name === 'ExitPromptError' ? new Cancelled() : error;
  }
}
