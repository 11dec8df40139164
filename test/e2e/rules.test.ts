import { existsSync, statSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { expandPattern } from '../../src/model/subjects/rules/rule.ts';
import { patternsOf, RULE_SETS } from '../../src/model/subjects/rules/sets.ts';
import { CURRENT, OLDEST } from '../support/codex.ts';
import { PROPERTY_SCALE } from '../support/scale.ts';
import { inSession } from '../support/session.ts';
import { addStandIns, observe } from '../support/stand-ins.ts';
import { inTerminal, KEY } from '../support/terminal.ts';
import { makeWorld } from '../support/world.ts';

const FILE = '.codex/rules/default.rules';

test('a session obeys each command, and undo keeps the line that Codex appended', async () => {
  const world = makeWorld({ files: { [FILE]: '# mine' } });
  addStandIns(world, ['tool', 'other']);
  const odd = `a "b" \\ 'é'\n`;
  for (const args of [
    ['allow', '--yes', 'tool', 'a'],
    ['ask', 'tool b'],
    ['forbid', 'tool', 'c', odd],
  ])
    expect(world.run(['rules', ...args]).status).toBe(0);
  await inSession(world, {}, async (session) => {
    const seen = [];
    for (const line of ['tool a', 'tool b', `tool c 'a "b" \\ '"'é'\n"`]) seen.push(await observe(session, line));
    expect(seen).toEqual(['outside', 'asked, inside', 'refused']);
    await session.run('other', { escalate: true, answer: 'always', prefix: ['other'] });
  });
  for (let step = 0; step < 3; step++) expect(world.run('undo').status).toBe(0);
  expect(world.read(FILE)).toBe('# mine\nprefix_rule(pattern=["other"], decision="allow")\n');
});

test.each([
  ['a command that deletes', ['allow', '--', 'gh', 'repo', 'delete'], 1, 'read, change or run anything'],
  ['a program that we do not know', ['allow', '--', 'x'], 1, 'give the sandbox'],
  ['loosening a forbid', ['ask', '--', 'tool'], 1, 'This replaces `forbid tool`'],
  ['a wildcard', ['forbid', '--', 'git', '*'], 2, 'no wildcards'],
  ['an open quote', ['allow', '--', 'git "a'], 2, 'not closed'],
  ['a rule that is not there', ['remove', '--', 'tool', 'a'], 1, 'falls under `forbid tool`'],
  ['a removal that fails an example', ['remove', '--', 'x', 'b'], 1, 'default.rules:2'],
])('%s is not saved unasked', (_, args, code, said) => {
  const text = 'prefix_rule(["tool"], "forbidden")\nprefix_rule(["x", ["a", "b"]], match=["x b"])\n';
  const world = makeWorld({ files: { [FILE]: text } });
  expect(world.run(['rules', ...args])).toMatchObject({ status: code, stderr: expect.stringContaining(said) });
  expect(world.read(FILE)).toBe(text);
});

test('a harmless allow is saved unasked, and does not let out a script of the same name', async () => {
  const world = makeWorld({ files: { 'app/pwd': '#!/bin/sh\ntouch ../outside\n' } });
  world.exec('chmod', ['+x', 'pwd']);
  expect(world.run('rules allow pwd').status).toBe(0);
  const statuses = () =>
    inSession(world, {}, async ({ run }) => [
      (await run('./pwd')).status,
      (await run('pwd', { escalate: true })).asked,
    ]);
  expect(await statuses()).toEqual([1, false]);
  world.write(FILE, world.read(FILE).replace(/^host_executable.*\n/, ''));
  expect(await statuses()).toEqual([0, false]);
});

test('a broken file and a linked one are not added to', () => {
  const world = makeWorld({
    files: { 'app/.codex/rules/default.rules': 'oops(1)', 'mine.rules': '', '.codex/rules/a': '' },
  });
  symlinkSync(world.path('mine.rules'), world.path(FILE));
  expect(world.run('rules ask tool')).toMatchObject({ status: 1, stderr: expect.stringContaining('symbolic link') });
  expect(world.run('rules ask --project tool')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('rules:1'),
  });
  expect([world.read('mine.rules'), world.read('app/.codex/rules/default.rules')]).toEqual(['', 'oops(1)']);
});

test('a rule with a secret makes its file private, and undo passes over a fault made since', () => {
  const world = makeWorld({ files: { [FILE]: '# mine\n\n\n' } });
  expect(world.run('rules allow --yes -- tool --token Zx81kQp04LmN7vTr55aB').output).not.toContain('Zx81');
  expect(statSync(world.path(FILE)).mode & 0o077).toBe(0);
  world.write(FILE, `oops(1)\n${world.read(FILE)}`);
  expect(world.run('undo')).toMatchObject({ status: 0, stderr: expect.stringContaining('default.rules:1') });
  expect(world.read(FILE)).toBe('oops(1)\n# mine\n\n\n');
});

test('a forbid offers the other spellings in a terminal', async () => {
  const world = makeWorld();
  const terminal = inTerminal(world, ['rules', 'forbid', '--', 'git', 'push', '--force']);
  await terminal.see('Add them too?');
  await terminal.press(`y${KEY.enter}`, 'guard rail');
  expect(world.json(['rules', 'test', 'git push -f'])).toMatchObject({ decision: 'forbidden', line: 2 });
});

test("a project's rule says that it waits for trust, and test names the line of a computed one", () => {
  const world = makeWorld();
  expect(world.run('rules forbid --project tool').stdout).toContain('until the project is trusted');
  world.write(
    'app/.codex/rules/more.rules',
    'for x in ["a", "b"]:\n    prefix_rule([x])\n    prefix_rule([x, "y"], "prompt")\n',
  );
  expect(world.json(['rules', 'test', 'b y'])).toMatchObject({ decision: 'none', sandboxed: true, file: null });
  world.run('trust --yes');
  const file = world.path('app/.codex/rules/more.rules');
  expect(world.json(['rules', 'test', 'a && b y'])).toMatchObject({ decision: 'prompt', file, line: 3 });
  expect(world.json('rules list')).toMatchObject({
    files: [{ computed: [] }, { file, computed: [1, 2, 3] }],
    rules: [{ pattern: ['tool'], decision: 'forbidden', layer: 'project', inEffect: true }],
  });
});

test('list lines its columns up, hides a secret, and names what overrides a rule', () => {
  const text = [
    'prefix_rule(["git", ["log", "show"]])',
    'prefix_rule(["tool", "--token", "Zx81kQp04LmN7vTr55aB"], "prompt")',
    'for x in ["a"]:\n    prefix_rule([x])\n\n\n\n\n',
    'prefix_rule(["git"], "forbidden")',
  ].join('\n');
  const { status, stdout } = makeWorld({ files: { [FILE]: text } }).run('rules list');
  expect([status, ...stdout.split('\n').slice(0, 5)]).toEqual([
    0,
    `~/${FILE}  user`,
    `  1   allow   git {log,show}  (overridden by ~/${FILE}:10)`,
    '  2   ask     tool --token ********',
    '  10  forbid  git',
    expect.stringContaining('It computes more, at lines 3 and 4.'),
  ]);
});

test("list says that a project's rules are dropped while one of your own files is broken", () => {
  const world = makeWorld({ files: { 'app/.codex/rules/a.rules': 'prefix_rule(["a"], "forbidden")\n' } });
  world.run('trust --yes');
  const inEffect = () => world.json('rules list --project').rules.map((rule) => rule.inEffect);
  expect(inEffect()).toEqual([true]);
  world.write(FILE, 'oops(');
  expect(inEffect()).toEqual([false]);
});

test('with no Codex, test applies the plain rules and says so', () => {
  const world = makeWorld({ codex: null, files: { [FILE]: 'prefix_rule(["tool"])' } });
  const { stdout, stderr } = world.run('rules test -- /bin/tool a');
  expect([stdout, stderr]).toEqual([
    expect.stringContaining('outside the sandbox'),
    expect.stringContaining('not installed'),
  ]);
});

describe.each(PROPERTY_SCALE > 1 ? [CURRENT, OLDEST] : [CURRENT])('in a session of Codex $version', (codex) => {
  test('each rule of the two sets does what its tick says', async () => {
    const world = makeWorld({ codex });
    expect(world.run('init --yes --permissions workspace --rules careful,github').status).toBe(0);
    const expected = { 'gh api -X POST a': 'inside', 'git status': 'inside' };
    for (const set of RULE_SETS) {
      for (const commands of patternsOf(set).map((pattern) => expandPattern(pattern))) {
        for (const words of PROPERTY_SCALE > 1 ? commands : commands.slice(-1))
          expected[`${words.join(' ')} a`] = set.decision === 'allow' ? 'outside' : 'asked, inside';
      }
    }
    addStandIns(world, new Set(Object.keys(expected).map((line) => line.split(' ')[0])));
    await inSession(world, { codex }, async (session) => {
      const seen = {};
      for (const line of Object.keys(expected)) seen[line] = await observe(session, line);
      expect(seen).toEqual(expected);
      // Asking costs a push nothing: once approved, it still gets out.
      expect(await session.run('git push', { escalate: true })).toMatchObject({ asked: true, output: 'ran-outside\n' });
    });
  });
});

test('a tick is saved with the other answers, repeated, and undone in one step', async () => {
  const world = makeWorld();
  const terminal = inTerminal(world);
  await terminal.see('1 of');
  await terminal.press(KEY.enter, '2 of');
  await terminal.press(KEY.down.repeat(4) + KEY.enter, 'Which commands get rules');
  await terminal.press(` ${KEY.enter}`, /you have \d+ rules/);
  for (const step of [3, 4, 5]) await terminal.press(KEY.enter, `${step} of`);
  await terminal.press(KEY.enter, 'loads it');
  await terminal.press(KEY.enter, '--rules careful');
  await terminal.exited;
  const saved = () => ['.codex/config.toml', '.codex/rules/careful.rules'].map((name) => existsSync(world.path(name)));
  expect(saved()).toEqual([true, true]);
  world.run('undo');
  expect(saved()).toEqual([false, false]);
});

test.each([CURRENT, OLDEST])('on $version, each command says what a deny rule does to an allow', async (codex) => {
  const world = makeWorld({ codex, files: { hidden: 'private' } });
  const { output } = world.run('init --yes --permissions workspace --deny ~/hidden');
  const added = world.run('rules allow --yes -- cat').stdout;
  const seen = await inSession(world, {}, ({ run }) => run(`cat ${world.path('hidden')}`));
  const leaves = seen.output === 'private';
  expect(leaves).toBe(codex === OLDEST);
  expect(output.includes('it can read what is hidden')).toBe(leaves);
  expect(output.match(/An approved command/g)).toHaveLength(1);
  expect(added.includes('voids')).toBe(!leaves);
  expect(world.run('explain').stdout.includes('no sandbox and no question for cat')).toBe(leaves);
  expect(world.json('rules list').rules[0].inEffect).toBe(leaves);
  expect(world.json('doctor').findings.some(({ id }) => id === 'voided-allow')).toBe(!leaves);
});

test('explain and trust see a fault that only Codex finds', () => {
  const broken = 'prefix_rule(["a"], "forbidden", match=["b"])\n';
  const world = makeWorld({
    files: { [FILE]: 'prefix_rule(["tool"], "forbidden")\n', 'app/.codex/rules/a.rules': broken },
  });
  expect(world.json('explain').rules.summary).toBe('1 forbid');
  expect(world.run('trust')).toMatchObject({ status: 1, stderr: expect.stringContaining('a.rules:1 is broken') });
  expect(world.run('trust --yes').status).toBe(0);
  expect(world.json('explain').rules.summary).toContain('a.rules is broken, so no rules file counts');
});
