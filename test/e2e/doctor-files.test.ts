import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { OLDEST } from '../support/codex.ts';
import { makeWorld } from '../support/world.ts';

const FILES = {
  '.codex/config.toml': 'modle = "gpt-6-sol"\n',
  '.codex/ci.config.toml': 'file_opener = "code"\n',
  '.codex/hooks.json': '{ "$schema": "a", "hooks": {} }',
  '.codex/rules/team.rules': 'prefix_rule(pattern=["rm"], decision="deny")\n',
  '.codex/agents/scout.toml': 'description = "a"\ndeveloper_instructions = "b"\n',
  'etc/codex/requirements.toml': 'allowed_sandbox_modes = ["workspace-write"]\n',
};
const repository = () =>
  makeWorld({ files: Object.fromEntries(Object.entries(FILES).map(([name, text]) => [`app/${name}`, text])) });

test('several files are each checked as what they are, and the pre-commit hook picks just those', () => {
  const world = repository();
  const { findings } = world.json(['doctor', ...Object.keys(FILES)]);
  expect(
    Object.keys(FILES).map((name) => findings.filter(({ file }) => file.endsWith(name)).map(({ id }) => id)),
  ).toEqual([['unknown-key'], ['bad-value'], ['dropped-hooks'], ['broken-rules'], ['ignored-role'], ['bad-policy']]);
  const [, pattern] = /^ {2}files: (.*)/m.exec(
    readFileSync(join(import.meta.dirname, '../../.pre-commit-hooks.yaml'), 'utf8'),
  );
  const others = ['.cargo/config.toml', 'hooks.json', 'udev/a.rules', 'requirements.toml'];
  expect([...Object.keys(FILES), ...others].filter((name) => new RegExp(pattern).test(name))).toEqual(
    Object.keys(FILES),
  );
});

test('Codex is not said to load a file that it was never given', () => {
  const world = makeWorld({ files: { 'app/requirements.toml': 'allowed_sandbox_modes = ["read-only"]' } });
  expect(world.run('doctor requirements.toml').stdout).toBe(
    "Checked ~/app/requirements.toml, as an administrator's policy.\n\n✔ No faults found.\n",
  );
});

test('--fix repairs each file, unless one of the paths is wrong', () => {
  const world = repository();
  const both = 'doctor --fix --yes .codex/config.toml .codex/ci.config.toml';
  expect([world.run(`${both} gone.toml`).status, world.read('app/.codex/config.toml')]).toEqual([
    1,
    FILES['.codex/config.toml'],
  ]);
  expect(world.run(both).status).toBe(0);
  expect([world.toml('app/.codex/config.toml').model, world.toml('app/.codex/ci.config.toml').file_opener]).toEqual([
    'gpt-6-sol',
    'vscode',
  ]);
});

test('notes are counted, and a risk is one line that fails nothing and is never fixed', () => {
  const servers = [...'abc'].map(
    (name) => `${name} = { command = "npx", args = ["-y", "${name}"], env.PATH = "/opt" }`,
  );
  const config = `model = "gpt-5.5"\nsandbox_mode = "danger-full-access"\napproval_policy = "never"\n[mcp_servers]\n${servers.join('\n')}\n`;
  const world = makeWorld({ config });
  const { status, stdout } = world.run('doctor --strict --fix --yes');
  expect([status, stdout.match(/^risk /gm).length, world.read()]).toEqual([0, 2, config]);
  expect(stdout).toContain('No faults found. 1 note, which --notes shows.');
  expect(stdout).not.toContain('successor');
  expect(world.run('doctor --notes').stdout).toContain('successor');
  expect(world.json('doctor').findings).toHaveLength(5);
});

test('one missing script is one warning, and --json lists each place', () => {
  const hooks = ['Stop', 'PreToolUse', 'PostToolUse'].map((event) => [
    event,
    [{ hooks: [{ type: 'command', command: 'sh ~/a.sh' }] }],
  ]);
  const world = makeWorld({
    files: { '.codex/hooks.json': JSON.stringify({ hooks: Object.fromEntries(hooks) }, null, 1) },
  });
  expect(world.run('doctor').stdout.match(/not on this machine/g)).toHaveLength(1);
  expect(world.json('doctor').findings.flatMap(({ id, line }) => (id === 'missing-program' ? line : []))).toEqual([
    8, 18, 28,
  ]);
});

test("explain takes the installed Codex's word on models and flags, from a private cache that can be damaged", () => {
  const world = makeWorld({ codex: OLDEST, env: { CODEX_SETUP_CACHE: '' } });
  const listed = world.codex(['features', 'list']).stdout;
  expect([/^multi_agent +stable/m.test(listed), /^pets /m.test(listed)]).toEqual([true, false]);
  world.write('.codex/config.toml', '[features]\nmulti_agent = true\npets = true\n');
  const { stdout } = world.run('explain');
  expect(stdout).toContain('Codex default (gpt-5.5,');
  expect(stdout.match(/no effect.*/g)).toEqual([`no effect: Codex ${OLDEST.version} has no such flag`]);
  const cache = world.path('.local/state/codex-setup/compiled/catalog.json');
  expect(statSync(cache).mode & 0o777).toBe(0o600);
  const saved = world.read(cache);
  world.write(cache, saved.replace('"gpt-5.5"', '"from-the-cache"'));
  expect(world.run('explain').stdout).toContain('from-the-cache');
  for (const damaged of [saved.slice(0, 99), JSON.stringify({ ...JSON.parse(saved), models: [null] })]) {
    world.write(cache, damaged);
    expect([world.run('explain').stdout, world.read(cache)]).toEqual([stdout, saved]);
  }
  expect(world.run('explain', { env: { XDG_STATE_HOME: world.tmp } }).stdout).toBe(stdout);
  expect(readdirSync(world.tmp)).toEqual([]);
});

test('explain --json has plain values for what JSON lacks', () => {
  const { settings } = makeWorld({ config: '[desktop]\na = 1979-05-27\nb = -inf\nc = nan' }).json('explain');
  expect(settings.map(({ value }) => value)).toEqual(['1979-05-27', '-inf', 'nan']);
});

test.each([
  ['app/my-hooks.json', '{ "$schema": "a", "hooks": {} }', '{ "hooks": {} }'],
  ['app/scout.toml', 'description = "d"\ndeveloper_instructions = "i"\n', 'name = "scout"'],
])('%s is repaired where it is, and undo brings it back', (name, text, mended) => {
  const world = makeWorld({ files: { [name]: text } });
  expect(world.run(['doctor', world.path(name), '--fix', '--yes']).status).toBe(0);
  expect(world.read(name)).toContain(mended);
  expect([world.run('undo').stderr, world.read(name)]).toEqual(['', text]);
});

test('a broken file beside the one that is named is left alone', () => {
  const config = 'model = “a”\n';
  const world = makeWorld({ config, files: { '.codex/p.config.toml': 'notify = "ding"\n' } });
  world.run(['doctor', world.path('.codex/p.config.toml'), '--fix', '--yes']);
  expect([world.read(), world.read('.codex/p.config.toml')]).toEqual([config, 'notify = ["ding"]\n']);
});

test.each([
  '[{ "command": "first", "command": "second" }]',
  '{ "hooks": [{ "command": "first" }], "hooks": [{ "command": "second" }] }',
  '[{ "hooks": [{ "command": "first", "command": "second" }] }]',
])('the repair of a hooks.json drops no command behind a repeated key: %s', (groups) => {
  const world = makeWorld({ files: { '.codex/hooks.json': `{ "hooks": { "Stop": ${groups} } }` } });
  world.run('doctor --fix --yes');
  expect(world.read('.codex/hooks.json')).toMatch(/first.*second/);
});
