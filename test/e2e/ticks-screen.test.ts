import { expect, test } from 'vitest';
import { TICKS } from '../../src/model/subjects/access/ticks/index.ts';
import { inTerminal, KEY } from '../support/terminal.ts';
import { makeWorld } from '../support/world.ts';

const ANSWERED = ['init', '--model', 'default', '--approval', 'default'];

test("the ticks show their cost, and the hosts come from the user's package managers and not the project's", async () => {
  const files = { '.npmrc': 'registry=https://mine.test/\n', 'app/.npmrc': 'registry=https://theirs.test/\n' };
  const terminal = inTerminal(makeWorld({ files }), ANSWERED);
  await terminal.see('What may Codex do');
  await terminal.press(KEY.down + KEY.enter, 'What else may Codex do');
  expect(await terminal.press(KEY.down, "Git's hooks then run outside")).toContain('Hide secret variables');
  const screen = await terminal.press(`${KEY.down.repeat(3)} ${KEY.enter}`, 'Which hosts');
  expect(screen).toContain('mine.test');
  expect(screen).not.toContain('theirs');
});

test('plain prompts list the cost of every tick', async () => {
  const terminal = inTerminal(makeWorld(), [...ANSWERED, '--plain']);
  await terminal.see('> Number');
  await terminal.press(`2${KEY.enter}`, '> Numbers');
  expect(
    terminal
      .scrollback()
      .split('What else')[1]
      .match(/^ +Cost /gm),
  ).toHaveLength(11);
});

test.each([
  [80, 24],
  [60, 20],
])('every tick is shown with its whole meaning and cost at %ix%i', async (cols, rows) => {
  const terminal = inTerminal(makeWorld(), ANSWERED, { cols, rows });
  await terminal.see('What may Codex do');
  await terminal.press(KEY.down + KEY.enter, 'What else may Codex do');
  const flat = (text) => text.replace(/[^\w]/g, '');
  // The wizard lists a rare tick only while that tick is on.
  for (const { label, means, cost } of TICKS.filter(({ isRare }) => !isRare)) {
    await expect.poll(() => flat(terminal.screen()), { timeout: 10_000 }).toContain(flat(`${means}Cost${cost}`));
    expect(terminal.screen()).toContain(label);
    terminal.send(KEY.down);
  }
});
