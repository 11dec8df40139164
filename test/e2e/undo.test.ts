import { expect, test } from 'vitest';
import { CURRENT, OLDEST } from '../support/codex.ts';
import { makeWorld } from '../support/world.ts';

const CONFIG = "\uFEFF# mine\r\nmodel = 'gpt-6-sol'   # daily\r\n\r\n[tui]\r\nanimations = false";

test('goes back one command at a time, byte for byte', () => {
  const world = makeWorld({ config: CONFIG });
  const state = () => [world.read(), world.read('.codex/quick.config.toml'), world.read('app/.codex/config.toml')];
  const states = ['unset model', 'profile add quick', 'set model gpt-6-luna --project', 'init --yes --trust .'].map(
    (command) => {
      const before = state();
      expect(world.run(command).status).toBe(0);
      return before;
    },
  );
  expect(world.json('undo --list').history.map(({ command }) => command)).toEqual([
    'init',
    'set model --project',
    'profile add quick',
    'unset model',
  ]);
  for (const before of states.reverse()) expect([world.run('undo', { cwd: '' }).status, state()]).toEqual([0, before]);
  expect(world.run('undo')).toMatchObject({ status: 0, stdout: 'Nothing to undo.\n' });
});

test.each([
  [
    'a line elsewhere',
    'unset model',
    (text) => `${text}\r\ntheme = "dark" # later\r\n`,
    `${CONFIG}\r\ntheme = "dark" # later\r\n`,
  ],
  [
    'the line beside it',
    'set model gpt-6-luna',
    (text) => text.replace('# mine', '# ours'),
    CONFIG.replace('# mine', '# ours'),
  ],
])('keeps a later edit to %s', (_, command, edit, expected) => {
  const world = makeWorld({ config: CONFIG });
  world.run(command);
  world.write('.codex/config.toml', edit(world.read()));
  expect([world.run('undo').status, world.read()]).toEqual([0, expected]);
});

test('keeps what Codex added to a file that we created', () => {
  const world = makeWorld();
  world.run('init --yes');
  world.codex(['features', 'enable', 'memories']);
  expect([world.run('undo').status, world.toml()]).toEqual([0, { features: { memories: true } }]);
});

test.each([CURRENT, OLDEST])('brings a table back as it was written, after Codex $version added another', (codex) => {
  const table = "# about a\n[mcp_servers.a] # mine\n# pinned\ncommand = 'a'   # v1\nargs = [\n  'x', # why\n]\n";
  const world = makeWorld({ codex, config: `\uFEFF${`model = 'gpt-5.5'\n\n${table}`.replaceAll('\n', '\r\n')}` });
  world.run('unset mcp_servers.a --yes');
  world.codex(['mcp', 'add', 'b', '--', 'b']);
  expect([world.run('undo').status, world.read()]).toEqual([
    0,
    `model = 'gpt-5.5'\n\n${table}\n[mcp_servers.b]\ncommand = "b"\n`,
  ]);
});

test.each([
  ['[profiles.a]', '# old\n[profiles.a]\nmodel = "gpt-5.5" # mine\n'],
  ['broken syntax', 'model = gpt-5.5\n'],
])('undoes the repair of %s after Codex switched a feature on', (_, config) => {
  const world = makeWorld({ config });
  expect(world.run('doctor --fix --yes').status).toBe(0);
  world.codex(['features', 'enable', 'memories']);
  expect(world.run('undo')).toMatchObject({ status: 0, stderr: expect.stringContaining('how it was before') });
  expect([world.read(), world.read('.codex/a.config.toml')]).toEqual([
    `${config}\n[features]\nmemories = true\n`,
    undefined,
  ]);
});

test('takes our lines out of an AGENTS.md that we drafted, and keeps those added since', () => {
  const world = makeWorld();
  world.run('agents --init');
  world.write('app/AGENTS.md', `${world.read('app/AGENTS.md')}Use tabs.\n`);
  expect([world.run('undo').status, world.read('app/AGENTS.md')]).toEqual([0, 'Use tabs.\n']);
});

test('names the conflict when the same key was changed again, and --skip gets past it', () => {
  const world = makeWorld({ config: 'model = "a"\n' });
  world.run('set web_search live');
  world.run('set model b');
  const edited = world.read().replace('"b"', '"c"');
  world.write('.codex/config.toml', edited);
  expect(world.run('undo')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('config.toml:1  Cannot undo: model was changed again'),
  });
  expect(world.read()).toBe(edited);
  world.run('undo --skip');
  world.run('undo');
  expect(world.read()).toBe('model = "c"\n');
});

test('refuses when what is left would stop Codex', () => {
  const world = makeWorld({ config: '' });
  world.run(['set', 'model_providers.p', '{ name = "p" }']);
  world.write('.codex/config.toml', `model_provider = "p"\n\n${world.read()}`);
  expect([world.run('undo').status, world.loads()]).toEqual([1, true]);
});

test('each Codex home has its own history, kept outside it', () => {
  const world = makeWorld();
  world.run('trust');
  expect(world.run('undo', { env: { CODEX_HOME: world.path('other') } }).stdout).toBe('Nothing to undo.\n');
  expect(world.exec('ls', ['-A', world.path('.codex')]).stdout).toBe('config.toml\n');
});

test('asks before it takes away what a later profile relies on', () => {
  const world = makeWorld();
  world.run('init --yes --permissions project-edit');
  world.write('.codex/p.config.toml', 'default_permissions = "project-edit"');
  expect([world.run('undo').status, world.loads({ profile: 'p' })]).toEqual([1, true]);
});
