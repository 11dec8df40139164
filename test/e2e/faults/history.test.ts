import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { expect, test } from 'vitest';
import { makeWorld } from '../../support/world.ts';
import { AFTER_SET, CONFIG, contentsOf, historyEntries, SET } from './support.ts';

/** Where released versions keep an entry. That is as much a part of the format as its fields are. */
function entryPath(world, number) {
  const home = createHash('sha256').update(world.path('.codex')).digest('hex').slice(0, 16);
  return `.local/state/codex-setup/history/${home}/${String(number).padStart(9, '0')}-1.json`;
}

const FORMAT_1 = fs.readFileSync(new URL('../../fixtures/history/format-1.json', import.meta.url), 'utf8');
const formatOne = (world) => FORMAT_1.replaceAll('$HOME', world.home);

test('an entry in format 1 can always be undone', () => {
  const files = { '.codex/fast.config.toml': 'model_reasoning_effort = "low"\n', 'linked.toml': 'model = "gpt-5.5"\n' };
  const world = makeWorld({ config: '# mine\n', files });
  world.write(entryPath(world, 1), formatOne(world));
  expect(world.run('undo')).toMatchObject({ status: 0, stdout: expect.stringContaining('Undid `doctor --fix`') });
  expect(contentsOf(world)).toEqual({
    'config.toml': '# mine\n[profiles.fast]\nmodel_reasoning_effort = "low"\n',
    'linked.config.toml': '-> ../linked.toml',
  });
});

test.each([
  ['is cut short', 'damaged', (text) => text.slice(0, 200)],
  ['is null', 'damaged', () => 'null'],
  ['has a field of the wrong type', 'damaged', (text) => text.replace('"form":{}', '"form":null')],
  ['names a relative path', 'damaged', (text) => text.replace('"path":"/', '"path":"')],
  ['is in a newer format', 'a newer codex-setup', (text) => text.replace('"version":1', '"version":2')],
])('an entry that %s changes nothing, and can be skipped', (_, words, damage) => {
  const world = makeWorld({ config: CONFIG, codex: null });
  world.run(SET);
  world.write(entryPath(world, 2), damage(formatOne(world)));
  expect(world.run('undo')).toMatchObject({ status: 1, stderr: expect.stringContaining(words) });
  expect(contentsOf(world)).toEqual({ 'config.toml': AFTER_SET });
  world.run('undo --skip');
  world.run('undo');
  expect(world.read()).toBe(CONFIG);
});

test('damaged entries are listed, block no save, and age out with the rest', () => {
  const world = makeWorld({ config: CONFIG, codex: null });
  for (let number = 1; number <= 60; number++) world.write(entryPath(world, number), '');
  expect(world.run(SET).status).toBe(0);
  const { history } = world.json('undo --list');
  expect(history).toEqual([expect.objectContaining({ command: 'set model' }), ...Array(49).fill({ damaged: true })]);
});

test('a relative XDG_STATE_HOME puts no copy of the config into the project', () => {
  const world = makeWorld({ config: CONFIG, codex: null, env: { XDG_STATE_HOME: 'state' } });
  world.run(SET);
  expect(fs.readdirSync(world.path('app'))).toEqual(['.git']);
  expect(historyEntries(world)).toHaveLength(1);
});
