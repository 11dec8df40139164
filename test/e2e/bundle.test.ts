import { cpSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { CLI, makeWorld } from '../support/world.ts';

test('it runs without its compiled code, as under another Node', () => {
  const world = makeWorld();
  const copy = join(world.root, 'dist');
  cpSync(dirname(CLI), copy, { recursive: true });
  symlinkSync(join(import.meta.dirname, '../../node_modules'), join(world.root, 'node_modules'));
  const compiled = readdirSync(copy).filter((name) => name.startsWith('compiled-'));
  expect(compiled).toHaveLength(1);
  rmSync(join(copy, compiled[0]));
  expect(world.exec(process.execPath, [join(copy, 'cli.js'), 'init', '--yes']).stdout).toContain('loads it');
});
