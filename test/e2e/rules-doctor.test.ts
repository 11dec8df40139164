import { symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { CURRENT, OLDEST } from '../support/codex.ts';
import { inSession } from '../support/session.ts';
import { makeWorld } from '../support/world.ts';

const FILE = '.codex/rules/default.rules';
const places = ({ findings }) => findings.map(({ id, severity, line }) => [id, severity, line]);

describe.each([CURRENT, OLDEST])('a rules file that Codex $version rejects', (codex) => {
  test.each([
    ['an unknown argument', '# mine\nprefix_rule(pattern=["x"], why="y")\n', 2],
    ['a failing example', 'prefix_rule(["a"])\n\nprefix_rule(["x"], match=["y z"])\n', 3],
    ['a fault in computed rules', 'def add(x):\n    prefix_rule([x], "nope")\nadd("a")\n', 2],
  ])('is an error with its line: %s', (_, text, line) => {
    const world = makeWorld({ codex, files: { '.codex/rules/a.rules': 'oops(', [FILE]: text } });
    const report = world.json('doctor');
    expect(places(report)).toEqual([
      ['broken-rules', 'error', 1],
      ['broken-rules', 'error', line],
    ]);
    expect(report.codex.state).toBe('rejects');
  });
});

test('what has one meaning is repaired, Codex then starts, and undo brings every byte back', () => {
  const text =
    '\uFEFF# mine\r\nprefix_rule(pattern=["x"], decision="deny") # why\r\nprefix_rule(\r\n\t[“git push”], "ask")';
  const world = makeWorld({ files: { [FILE]: text } });
  expect(world.loads({ strict: true })).toContain('default.rules');
  expect(world.run('doctor')).toMatchObject({ status: 1, stdout: expect.stringContaining('default.rules:2') });
  expect(world.run('doctor --fix --yes').status).toBe(0);
  expect(world.read(FILE)).toBe(
    '# mine\r\nprefix_rule(pattern=["x"], decision="forbidden") # why\r\nprefix_rule(\r\n    ["git", "push"], "prompt")',
  );
  expect(world.loads({ strict: true })).toBe(true);
  expect([world.run('undo').status, world.read(FILE)]).toEqual([0, text]);
});

test('`rules` as a plain file is an error, as it stops every session', async () => {
  const world = makeWorld({ files: { '.codex/rules': 'prefix_rule(["x"])' } });
  await expect(inSession(world, {}, () => {})).rejects.toThrow('failed to load rules');
  expect(world.json('doctor').findings).toMatchObject([{ severity: 'error', file: world.path('.codex/rules') }]);
});

test('a linked file is an error, as its forbid does not hold', async () => {
  const world = makeWorld({ files: { 'dotfiles/mine.rules': 'prefix_rule(["true"], "forbidden")', [FILE]: '' } });
  symlinkSync(world.path('dotfiles/mine.rules'), world.path('.codex/rules/mine.rules'));
  expect((await inSession(world, {}, (session) => session.run('true'))).status).toBe(0);
  expect(places(world.json('doctor'))).toEqual([['linked-rules', 'error', null]]);
});

test('--file checks and repairs a rules file anywhere, and nothing else', () => {
  const world = makeWorld({ config: 'oops', files: { 'app/team.rules': 'prefix_rule(["x"], "deny")\n', [FILE]: '(' } });
  const { status, stdout } = world.run('doctor --file team.rules');
  expect([status, stdout]).toEqual([1, expect.stringContaining('as a list of command rules')]);
  expect(world.run('doctor --file team.rules --fix --yes').status).toBe(0);
  expect(world.read('app/team.rules')).toBe('prefix_rule(["x"], "forbidden")\n');
  expect(world.json('doctor --file team.rules').findings).toEqual([]);
});

test('a secret in a rule reaches the model, and is reported without being shown', async () => {
  const secret = 'Zx81kQp04LmN7vTr55aB';
  const text = `prefix_rule(\n  ["tool", "--token", "${secret}"])\n# prefix_rule(["tool", "--token", "${secret}"])\nprefix_rule(["a"], "deny")\n`;
  const world = makeWorld({ files: { [FILE]: text } });
  const outputs = ['doctor', 'doctor --json', 'doctor --fix --yes', 'undo --dry-run'].map(
    (args) => world.run(args).output,
  );
  expect(outputs[0]).toContain('secret-in-rule');
  expect(outputs.join()).not.toContain(secret);
  expect(await inSession(world, {}, (session) => session.prompt())).toContain(secret);
});
