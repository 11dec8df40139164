import { cpSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { CLI, makeWorld } from '../support/world.ts';

// The bundle's parser is patched for speed, so the unit tests of the editor do not speak for it.
test.each([
  ['a = "plain"# tight', 'plain'],
  ['a = "" # "empty"', ''],
  ['a = "say \\"hi\\" \\\\ # no"', 'say "hi" \\ # no'],
  ['# café 🎉 \tthen ASCII\r\na = "x é" #\r\n', 'x é'],
  ['a = """one\n"two""""', 'one\n"two"'],
  ['"a" = "x"#', 'x'],
])('the built program reads %j', (config, value) => {
  expect(makeWorld({ config, codex: null }).json('get a')).toBe(value);
});

test.each(['b = 1\na = "open\n', 'b = 1\na = "bell \x07"', 'b = 1\n# bell \x07\na = 1'])(
  'the built program refuses %j at its line',
  (config) => {
    expect(makeWorld({ config, codex: null }).run('get a').stderr).toContain('config.toml:2  Not valid TOML');
  },
);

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
