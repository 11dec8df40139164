import { expect, test } from 'vitest';
import { repeatCommand, unrepeatableNotes } from '../../src/commands/init/repeat.ts';
import { drive, planOf, TO_REVIEW } from '../support/drive.ts';
import { flowOver, setupOf } from '../support/setup.ts';
import { makeWorld } from '../support/world.ts';

const hook = (command) => `[[hooks.Stop]]\nhooks = [{ type = "command", command = "${command}" }]\n`;
const USER = `model = "gpt-5.5"\n[mcp_servers.docs]\ncommand = "docs"\nargs = ["--password", "hunter2"]\n${hook('old')}`;
const ADD_HOOK = ['Hooks', 'Add', 'Stop', `echo "it's $HOME"`, '5', 'Yes'];

function repeatOf(replies) {
  const flow = drive(flowOver(setupOf({ user: USER })), [...TO_REVIEW, 'More', ...replies]);
  const { before, after } = planOf(flow);
  return {
    line: repeatCommand(flow.answers, flow.context.file, before, after),
    leftOut: unrepeatableNotes(flow.answers),
  };
}

test.each([
  ['a hook', ['Hooks', 'Add', 'PreToolUse', '', 'true', '', 'Yes', 'PreToolUse', 'Remove', 'Done']],
  ['a server', ['MCP', 'runs a command', 'new', 'new', '', '', '', 'new', 'Remove', 'Done']],
  ['a variable', ['Set variables', 'Add', 'PORT', '80', 'PORT', 'Remove', 'Done']],
])('%s that was added and removed again is not repeated', (_, replies) => {
  expect(repeatOf([])).toEqual({ line: repeatOf(replies).line, leftOut: [] });
});

test.each([
  ['a setting', ['size limit', '100']],
  ['a server with a secret', ['MCP', 'docs', 'Edit', 'docs -v --password ********', '', '9', '']],
  ['a hook', ADD_HOOK],
])('%s has no flag, so the line leaves it to `export --all`', (_, replies) => {
  expect(repeatOf(replies)).toEqual({ line: repeatOf([]).line, leftOut: [expect.stringContaining('export --all')] });
});

test('a run that asked nothing is not told how to repeat itself, but for its JSON', () => {
  const world = makeWorld({ codex: null });
  expect(world.json('init --effort high --dry-run').repeat).toBe('codex-setup init --yes --effort high');
  const { stdout } = world.run('init --effort high');
  expect([stdout.includes('Created'), stdout.includes('To repeat')]).toEqual([true, false]);
});
