import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { notRepeated, repeatCommand } from '../../src/commands/init/repeat.ts';
import { drive, planOf, TO_REVIEW } from '../support/drive.ts';
import { flowOver, setupOf } from '../support/setup.ts';
import { CLI, makeWorld } from '../support/world.ts';

const hook = (command) => `[[hooks.Stop]]\nhooks = [{ type = "command", command = "${command}" }]\n`;
const USER = `model = "gpt-5.5"\n[mcp_servers.docs]\ncommand = "docs"\nargs = ["--password", "hunter2"]\n${hook('old')}`;
const ADD_HOOK = ['Hooks', 'Add', 'Stop', `echo "it's $HOME"`, '5', 'Yes'];

function repeatOf(replies) {
  const flow = drive(flowOver(setupOf({ user: USER })), [...TO_REVIEW, 'More', ...replies]);
  const { before, after } = planOf(flow);
  return {
    line: repeatCommand(flow.answers, flow.context.file, before, after),
    leftOut: notRepeated(flow.answers, flow.context.file, before, after),
  };
}

test.each([
  ['a hook', ['Hooks', 'Add', 'PreToolUse', '', 'true', '', 'Yes', 'PreToolUse', 'Remove', 'Done']],
  ['a server', ['MCP', 'runs a command', 'new', 'new', '', '', '', 'new', 'Remove', 'Done']],
  ['a variable', ['Set variables', 'Add', 'PORT', '80', 'PORT', 'Remove', 'Done']],
])('%s that was added and removed again is not repeated', (_, replies) => {
  expect(repeatOf([...replies, 'size limit', '100'])).toEqual({
    line: `${repeatOf([]).line} && codex-setup set project_doc_max_bytes 100`,
    leftOut: [],
  });
});

test('an edited server is repeated key by key, and never with a secret or its mask', () => {
  expect(repeatOf(['MCP', 'docs', 'Edit', 'docs -v --password ********', '', '9', ''])).toEqual({
    line: `${repeatOf([]).line} && codex-setup set mcp_servers.docs.startup_timeout_sec 9`,
    leftOut: ['It leaves out mcp_servers.docs.args, which holds a secret.'],
  });
});

test("a new hook joins the other machine's own, once, and none of those is removed", () => {
  const { line, leftOut } = repeatOf([...ADD_HOOK, 'Stop: old', 'Remove']);
  const world = makeWorld({ config: `model = "gpt-5.5"\n${hook('theirs')}${hook('old')}` });
  const { status, output } = world.exec('sh', [
    '-c',
    `${line} && ${line}`.replaceAll('codex-setup ', `node "${CLI}" `),
  ]);
  expect(status, output).toBe(0);
  expect(world.toml().hooks.Stop.map(({ hooks }) => hooks[0].command)).toEqual(['theirs', 'old', `echo "it's $HOME"`]);
  expect([world.loads({ strict: true }), leftOut]).toEqual([true, ['It leaves out the removal of a Stop hook.']]);
  expect(readdirSync(world.tmp).filter((name) => name.startsWith('tmp.'))).toEqual([]);
});

test('a run that asked nothing is not told how to repeat itself, but for its JSON', () => {
  const world = makeWorld({ codex: null });
  expect(world.json('init --effort high --dry-run').repeat).toBe('codex-setup init --yes --effort high');
  const { stdout } = world.run('init --effort high');
  expect([stdout.includes('Created'), stdout.includes('To repeat')]).toEqual([true, false]);
});
