import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { makeWorld } from '../../support/world.ts';
import { AFTER_SET, CONFIG, SET } from './support.ts';

/** A world whose `codex` is a shell script. */
function withStandIn(script, shell = '/bin/sh') {
  const world = makeWorld({ config: CONFIG, codex: null });
  fs.writeFileSync(join(world.bin, 'codex'), `#!${shell}\nPATH=/usr/bin:/bin\n${script}\n`, { mode: 0o755 });
  return world;
}

const afterVersion = (script) => `[ "$1" = --version ] && echo codex-cli 0.999.0 && exit\n${script}`;

/** A wrapper whose child hangs, and holds its pipes. */
const HANGS = 'sleep 600 & echo $! >> ~/sleepers; wait';

function isRunning(pid) {
  try {
    return !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

const sleepers = (world) => (world.read('sleepers') ?? '').split('\n').filter(Boolean);
const eventually = (check) => vi.waitFor(check, { timeout: 20_000 });

function expectSavedUnchecked(world, reason) {
  const { status, stdout, stderr } = world.run(SET);
  expect([status, stderr]).toEqual([0, expect.stringMatching(`Codex's check did not run: .*${reason}`)]);
  expect(stdout).not.toContain('loads it');
  expect(world.read()).toBe(AFTER_SET);
  expect(fs.readdirSync(world.tmp)).toEqual([]);
}

test('with no Codex, a change is saved and the way to install it is named', () => {
  const world = makeWorld({ config: CONFIG, codex: null });
  expectSavedUnchecked(world, 'not installed.*npm');
  expect(world.json('trust .').codex.state).toBe('missing');
});

test.each([
  ['is too old', 'echo codex-cli 0.50.0', 'older than 0.134.0'],
  ['crashes', 'kill -SEGV $$', 'crashed .SIGSEGV'],
  ['crashes on the config', afterVersion('kill -KILL $$'), 'crashed .SIGKILL'],
  ['panics', afterVersion('echo "thread main panicked" >&2; exit 101'), 'makes no sense'],
  ['is another program of that name', 'echo Usage: codex FILE', 'did not print a version'],
  ['says nothing', afterVersion('true'), 'makes no sense'],
  ['prints rubbish', afterVersion(String.raw`printf '\377\376\033[2J\0' | tee /dev/fd/2`), 'makes no sense'],
  ['waits for input', afterVersion('cat'), 'makes no sense'],
  ['never stops printing', 'yes', '(makes no sense|did not answer)'],
  ['cannot be started', '', 'could not be started', '/no/such/shell'],
])('a Codex that %s does not stop a save', (_, script, reason, shell) => {
  expectSavedUnchecked(withStandIn(script, shell), reason);
});

test('a Codex that hangs is waited for once, and nothing of it is left running', async () => {
  const world = withStandIn(HANGS);
  expectSavedUnchecked(world, 'did not answer');
  expect(sleepers(world)).toHaveLength(1);
  await eventually(() => expect(sleepers(world).filter(isRunning)).toEqual([]));
});

test('a typed value that only Codex can judge needs consent when it gives no answer', () => {
  const world = withStandIn(afterVersion('kill -KILL $$'));
  const { status, stderr } = world.run('set agents.max_threads 0');
  expect([status, stderr, world.read()]).toEqual([1, expect.stringContaining('could not be checked'), CONFIG]);
});

test('Ctrl-C while Codex hangs ends both, and writes nothing', async () => {
  const world = withStandIn(afterVersion(`${HANGS} & kill -INT $PPID; wait`));
  const [status] = await once(world.start(['trust', '.']), 'exit');
  expect(status).toBe(130);
  expect(world.read()).toBe(CONFIG);
  expect(fs.readdirSync(world.tmp)).toEqual([]);
  await eventually(() => expect(sleepers(world).filter(isRunning)).toEqual([]));
});

test('a Codex that rejects every config blocks no edit, and its escape codes are not passed on', () => {
  const world = withStandIn(afterVersion(String.raw`printf 'Error: bad config \033[2J\n' >&2; exit 1`));
  const { status, output } = world.run(SET);
  expect([status, output]).toEqual([0, expect.stringContaining('That was so before this change')]);
  expect(output).not.toContain('\x1b');
});

test("without Codex's word, our own checks still refuse a bad value", () => {
  const world = withStandIn('exit 1');
  expect(world.run('set history.persistence no-save').status).toBe(2);
  expect(world.read()).toBe(CONFIG);
});

test('the commands that only read fall back on the snapshot', () => {
  const world = withStandIn(afterVersion('echo \'{"models": [null, 7]}\''));
  expect(world.run('models')).toMatchObject({ status: 0, stdout: expect.stringContaining('gpt-5.5') });
  expect(world.run('doctor').output).toContain('did not run');
});

test('a `codex` in the project is not run through a relative entry of PATH', () => {
  const world = makeWorld({ config: CONFIG, codex: null, env: { PATH: '.:' } });
  fs.writeFileSync(world.path('app/codex'), '#!/bin/sh\necho > ~/ran\n', { mode: 0o755 });
  expectSavedUnchecked(world, 'not installed');
  expect(world.read('ran')).toBeUndefined();
});
