import { mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { bundle } from '../../scripts/build/bundle.ts';
import { PATCHES } from '../../scripts/build/patches.ts';
import { inTerminal } from '../support/terminal.ts';
import { makeWorld } from '../support/world.ts';

const SECRET = ['ghp', 'x7Kq9ZpL2mVb8RtY4wNc6HsD1fGj3AeU5oXi'].join('_');
const WIZARD = 'test/e2e/faulty-wizard.tsx';
const folder = mkdtempSync(join(tmpdir(), 'codex-setup-faulty-'));

// The whole program as it is built, with a wizard that is written in ordinary Ink and fails on request.
beforeAll(async () => {
  symlinkSync(resolve('node_modules'), join(folder, 'node_modules'));
  const swap = { file: /\/screens\/Wizard\.tsx$/, change: () => `export * from ${JSON.stringify(resolve(WIZARD))};` };
  await bundle('src/cli.ts', join(folder, 'dist'), [...PATCHES, swap]);
});
afterAll(() => rmSync(folder, { recursive: true }));

async function open(env) {
  const options = { command: process.execPath, cols: 200, env: { ...env, SECRET } };
  const terminal = inTerminal(makeWorld({ codex: null }), [join(folder, 'dist/cli.js')], options);
  await terminal.see('│Ready│');
  return terminal;
}

async function failure(key, env) {
  const terminal = await open(env);
  terminal.send(key);
  expect(await terminal.exited).toBe(1);
  expect(terminal.emulator.buffer.active.type).toBe('normal');
  expect(terminal.raw()).not.toContain(SECRET.slice(4));
  return terminal.scrollback();
}

test.each([
  [{}, true],
  [{ CI: 'true' }, true],
  [{ NO_COLOR: '1' }, false],
])('ordinary Ink draws in the built wizard, under %j', async (env, coloured) => {
  const cell = (await open(env)).emulator.buffer.active.getLine(1).getCell(1);
  expect([Boolean(cell.isBold()), !cell.isFgDefault()]).toEqual([coloured, coloured]);
});

const FAULTS = [
  ['a component', 'c'],
  ['a listener', 'l'],
];

test.each(FAULTS)('an error in %s is told in two lines that name the switch', async (_, key) => {
  expect((await failure(key)).split('\n')).toEqual([
    expect.stringContaining('Something unexpected went wrong: Error: Failed with *'),
    expect.stringContaining('CODEX_SETUP_DEBUG=1'),
  ]);
});

test.each(FAULTS)('CODEX_SETUP_DEBUG=1 traces an error in %s to its line, and to its cause', async (_, key) => {
  const output = await failure(key, { CODEX_SETUP_DEBUG: '1' });
  const [, file, line] = /^ +at (\S+):(\d+)$/m.exec(output);
  expect([file, readFileSync(file, 'utf8').split('\n')[line - 1]]).toEqual([WIZARD, expect.stringContaining('throw')]);
  expect(output).toMatch(/at (ink|react-reconciler)\/[\s\S]*Caused by RangeError: Refused \*/);
});
