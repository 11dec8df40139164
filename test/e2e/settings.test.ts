import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CURRENT, OLDEST } from '../support/codex.ts';
import { makeWorld } from '../support/world.ts';

const FIXTURES = join(import.meta.dirname, '../fixtures/awkward');

test.each(readdirSync(FIXTURES))('%s takes a setting and a trust entry, and loses no byte', (name) => {
  const config = readFileSync(join(FIXTURES, name), 'utf8');
  const world = makeWorld({ config });
  expect([world.run('set tui.theme dark').status, world.run('trust').status, world.loads()]).toEqual([0, 0, true]);
  const saved = world.read();
  let position = 0;
  const lost = config.split('').filter((unit) => {
    position = saved.indexOf(unit, position) + 1;
    return position === 0;
  });
  expect(lost).toEqual([]);
  expect(world.run('get tui.theme').stdout).toBe('dark\n');
});

test('set writes the type that the key needs, and get prints it bare', () => {
  const world = makeWorld({ config: '' });
  const settings = {
    project_doc_max_bytes: '65536',
    project_doc_fallback_filenames: '["A.md", "B.md"]',
    developer_instructions: 'Say "no"\n[x] \\ # twice',
    'shell_environment_policy.set.PORT': '8080',
    'mcp_servers."my.docs".command': 'docs',
  };
  for (const [key, text] of Object.entries(settings)) {
    expect([world.run(['set', key, text]).status, world.run(['get', key]).stdout]).toEqual([0, `${text}\n`]);
  }
  expect(world.toml()).toMatchObject({
    project_doc_max_bytes: 65536,
    shell_environment_policy: { set: { PORT: '8080' } },
  });
  expect(world.loads({ strict: true })).toBe(true);
  expect(world.run('get model')).toMatchObject({ status: 1, output: '' });
});

test('only the very key of a secret prints it', () => {
  const world = makeWorld({ config: '[mcp_servers.a]\ncommand = "a"\nenv.API_TOKEN = "hunter2"\n' });
  expect(world.run('get mcp_servers.a.env.API_TOKEN').stdout).toBe('hunter2\n');
  expect(world.run('get mcp_servers.a.env').stdout).toBe('API_TOKEN = "********"\n');
});

describe.each([CURRENT, OLDEST])('with Codex $version', (codex) => {
  test.each([
    ['history.persistence save', 'save-all'],
    ['project_doc_max_bytes lots', 'project_doc_max_bytes'],
    ['approval_policy untrusted', 'retired'],
    ['approval_policy on-failure', 'on-request'],
    ['profile fast', 'profile promote'],
    ['features.codex_hooks true', 'features.hooks'],
    ['modle gpt-5.5', 'Did you mean "model"?'],
    ['mcp_servers.a.comand x', 'mcp_servers.a.command'],
    ['permissions.p.filesytem.x deny', 'permissions.p.filesystem'],
    ['model_provider azure', 'azure'],
    ['notify ["x"] --project', "from a project's file"],
    ['model x --profile deep_reveiw', 'Did you mean "deep_review"?'],
    ['notify ["x"', 'not valid TOML'],
    ['mcp_servers.a.url example.com', 'not a web address'],
    ['old_key.x 1', 'not a table'],
    ['a..b 1', 'is not a key'],
  ])('set %s is refused', (args, reason) => {
    const config = '# ignored, and so the first thing that strict mode names\nold_key = 1\n';
    const world = makeWorld({ codex, config, files: { '.codex/deep_review.config.toml': '' } });
    expect(world.run(`set ${args}`)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(reason) });
    expect([world.read(), world.read('app/.codex/config.toml')]).toEqual([config, undefined]);
  });

  test('a relative path keeps its meaning in the check', () => {
    const world = makeWorld({ codex, files: { 'notes.md': 'Be brief.' } });
    expect(world.run('set model_instructions_file ../notes.md').stdout).toContain('loads it');
    expect(world.run('set model_instructions_file ../none.md').status).toBe(2);
  });
});

test('the installed Codex, not the snapshot, says which keys there are', () => {
  const [oldest, current] = [OLDEST, CURRENT].map((codex) => makeWorld({ codex }));
  expect([oldest, current].map((world) => world.run('set zsh_path /bin/sh').status)).toEqual([0, 2]);
  expect([oldest, current].map((world) => world.run('set include_environment_context_time true').status)).toEqual([
    2, 0,
  ]);
});

test('with no Codex an unknown key is a warning, and a bad value is still refused', () => {
  const world = makeWorld({ codex: null });
  const { status, stderr } = world.run('set a_future_key 3');
  expect([status, world.read()]).toEqual([0, 'a_future_key = 3\n']);
  expect(stderr).toMatch(/check did not run[\s\S]*warning.*a_future_key/);
  expect(world.run('set sandbox_mode readonly')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('read-only'),
  });
});

test('a fault that was there already is reported, and blocks neither another edit nor its own repair', () => {
  const world = makeWorld({ config: 'file_opener = "code"\nmodel_verbosity = "concise"\n' });
  expect(world.run('set model gpt-6-sol')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('doctor --fix'),
  });
  expect(world.run('set web_search maybe').status).toBe(2);
  expect([
    world.run('set file_opener vscode').status,
    world.run('unset model_verbosity').status,
    world.loads(),
  ]).toEqual([0, 0, true]);
});

test('a change that would break a profile is refused', () => {
  const world = makeWorld({
    config: '[model_providers.p]\nname = "p"\n',
    files: { '.codex/x.config.toml': 'model_provider = "p"\n' },
  });
  expect([world.run('unset model_providers.p --yes').status, world.loads({ profile: 'x' })]).toEqual([1, true]);
});

test('a file that does not parse gets its line, and is left alone', () => {
  const world = makeWorld({ config: 'model = "a"\nmodel_verbosity = low\n' });
  for (const command of ['set model b', 'get model', 'unset model', 'trust', 'init --yes']) {
    expect(world.run(command), command).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^error {2}~\/.codex\/config.toml:2 .*\n.*doctor --fix`.\n$/),
    });
  }
});

describe('a write says when it will not take effect', () => {
  const PROJECT = { 'app/.codex/config.toml': '# team\nmodel = "gpt-6-luna"\n' };

  test('because a project file wins', () => {
    const world = makeWorld({ files: PROJECT });
    world.run('trust');
    for (const command of ['set model gpt-6-sol', 'set model gpt-6-sol', 'init --model gpt-6-astra']) {
      expect(world.run(command).stderr).toContain(
        'model will not take effect here: ~/app/.codex/config.toml:2 sets model too, and wins',
      );
    }
    expect(world.run('unset model').stderr).toContain('model will still be set here, by ~/app/.codex/config.toml:2');
  });

  test.each([
    ['set model gpt-6-sol --project', {}, 'the project is not trusted'],
    [
      'set sandbox_mode read-only',
      { config: 'default_permissions = ":workspace"' },
      'config.toml:1 sets default_permissions, which wins',
    ],
    ['set sandbox_workspace_write.network_access true', { config: 'sandbox_mode = "read-only"' }, 'selects read-only'],
    [
      'set approval_policy never',
      { etc: { 'requirements.toml': 'allowed_approval_policies = ["on-request"]' } },
      '/etc/codex/requirements.toml:1',
    ],
    [
      'set model gpt-6-sol',
      { etc: { 'managed_config.toml': 'model = "gpt-6-luna"' } },
      '/etc/codex/managed_config.toml:1',
    ],
  ])('%s over %j', (command, layout, remark) => {
    expect(makeWorld(layout).run([...command.split(' '), '--yes'])).toMatchObject({
      status: 0,
      stderr: expect.stringContaining(remark),
    });
  });
});

test('losing a deny rule, or a whole table, needs consent', () => {
  const world = makeWorld();
  world.run('init --yes --permissions project-edit');
  world.run(['set', 'mcp_servers.a', '{ command = "a", args = ["b"] }']);
  const config = world.read();
  expect(world.run('set default_permissions :read-only')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('reading .env'),
  });
  expect(world.run('unset mcp_servers.a')).toMatchObject({ status: 1, stderr: expect.stringContaining('2 settings') });
  expect(world.read()).toBe(config);
});

test('--dry-run shows the change, in JSON too, and writes nothing', () => {
  const world = makeWorld({ config: '' });
  expect(world.json('set model gpt-6-sol --dry-run')).toMatchObject({
    dryRun: true,
    codex: { state: 'loads' },
    files: [{ diff: '+ model = "gpt-6-sol"' }],
  });
  expect([world.read(), world.json('undo --list').history]).toEqual(['', []]);
});

test('-C stands for the working folder, before or after the command', () => {
  const world = makeWorld();
  world.run('-C app set model gpt-6-sol --project', { cwd: '' });
  expect(world.run('get model --project -C app', { cwd: '' }).stdout).toBe('gpt-6-sol\n');
  expect(world.run('set model x --project', { cwd: '' })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("Codex's own home"),
  });
});

test.each([
  ['trsut', 'Did you mean "trust"?'],
  ['set model', 'codex-setup set --help'],
  ['trust --lsit', '--list'],
  ['get model --profile a --project', 'cannot be used with'],
  ['profile', 'Usage'],
])('%s is wrong usage', (command, hint) => {
  expect(makeWorld().run(command)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(hint) });
});

test('models come from the installed Codex, or else from the snapshot', () => {
  const listed = [OLDEST, CURRENT, null].map((codex) => makeWorld({ codex }).json('models'));
  expect(listed.map(({ source, version }) => `${source} ${version}`)).toEqual([
    `codex ${OLDEST.version}`,
    `codex ${CURRENT.version}`,
    `snapshot ${CURRENT.version}`,
  ]);
  expect(listed[0].default).toBe('gpt-5.5');
  const bundled = JSON.parse(makeWorld().codex(['debug', 'models', '--bundled']).stdout).models;
  expect(listed[1].models.map(({ name }) => name).sort()).toEqual(
    bundled.flatMap(({ slug, visibility }) => (visibility === 'list' ? slug : [])).sort(),
  );
});
