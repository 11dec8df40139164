import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CURRENT, OLDEST } from '../support/codex.ts';
import { askOracle } from '../support/oracle.ts';
import { inTerminal } from '../support/terminal.ts';
import { makeWorld } from '../support/world.ts';

const faults = ({ findings }) => findings.filter(({ severity }) => severity !== 'note').map(({ id }) => id);
const selecting = (rest) => `default_permissions = "a"\n[permissions.a]\nextends = ":workspace"\n${rest}`;

describe('Codex refuses the fault, and loads strictly after the fix', () => {
  test.each([
    ['default-profile', 'profile = "a"\n[profiles.a]\nmodel_reasoning_effort = "low"'],
    ['retired-approval', 'approval_policy = "untrusted"'],
    ['bad-value', 'approval_policy = "granular"\nfile_opener = "zed"\n[shell_environment_policy]\ninherit = "clean"'],
    ['renamed-key', 'sandbox = "read-only"\n[env]\nA = "b"\n[updates]\nenabled = false'],
    ['unknown-key', 'made_up = 1\n[mcpServers.a]\ncommand = "true"\ntype = "stdio"'],
    ['misplaced-key', '[features]\r\nmodel = "gpt-6-sol"\r\n'],
    ['duplicate-key', '[tui]\nanimations = false\n[tui]\nnotifications = true'],
    ['syntax', '[mcp_servers.a]\ncommand = "C:\\Users\\alice\\a.exe"\nargs = [“b”]'],
    ['missing-key', 'approval_policy = { granular = { rules = true } }\n[model_providers.a]'],
    ['unselected-permissions', '[permissions.a]\nextends = ":workspace"'],
    ['unresolved-permissions', 'default_permissions = "a"\npermissions.a.extends = "a"'],
    ['permission-rule', selecting('filesystem = { "*.pem" = "deny", "/a/*.b" = "write" }')],
    ['reserved-provider', 'model_provider = "ollama"\n[model_providers.ollama]\nname = "O"\nwire_api = "chat"'],
    ['mcp-transport', '[mcp_servers.a]\ncommand = "a"\nurl = "http://127.0.0.1:9"\n[mcp_servers.b]'],
    ['mixed-filters', '[shell_environment_policy]\nexclude = ["A"]\nfilters = { B = "exclude" }'],
  ])('%s', (id, config) => {
    const world = makeWorld({ config });
    expect(world.loads({ strict: true })).not.toBe(true);
    const result = world.json('doctor --fix --yes');
    expect(result.fixed.map((finding) => finding.id)).toContain(id);
    expect(faults(result)).toEqual([]);
    expect(world.loads({ strict: true })).toBe(true);
  });
});

describe('Codex says nothing of the fault', () => {
  test('a misspelt deny table protects only after the fix', () => {
    const world = makeWorld({
      config: selecting('[permissions.a.filesytem]\n"~/key" = "deny"'),
      files: { key: 'hush' },
    });
    expect(world.sandbox('cat ~/key').stdout).toBe('hush');
    expect(world.run('doctor').status).toBe(1);
    world.run('doctor --fix --yes');
    expect(world.sandbox('cat ~/key').stdout).toBe('');
  });

  test("an overlay gets the base's deny rules back", () => {
    const files = { key: 'hush', '.codex/look.config.toml': 'default_permissions = ":read-only"\n' };
    const world = makeWorld({ config: selecting('filesystem."~/key" = "deny"\n'), files });
    const read = () => world.codex(['-p', 'look', 'sandbox', '--', '/bin/cat', world.path('key')]).stdout;
    expect(read()).toBe('hush');
    world.run('doctor --fix --yes');
    expect(read()).toBe('');
  });

  test('values come to mean what they say, and access stays as it was', async () => {
    const config = `log_dir = "~\\temp"\nmodel_reasoning_effort = "hihg"\nsandbox_mode = "read-only"\ndefault_permissions = ":workspace"\n[features]\nweb_search_request = true\n[tui]\nmodel = "gpt-6-sol"`;
    const world = makeWorld({ config });
    const before = await askOracle(world);
    expect(before.config).toMatchObject({ model: null, model_reasoning_effort: 'hihg' });
    expect(faults(world.json('doctor --fix --yes'))).toEqual([]);
    const after = await askOracle(world);
    expect(after.config).toMatchObject({ model: 'gpt-6-sol', model_reasoning_effort: 'high', web_search: 'live' });
    expect(after.sandbox).toEqual(before.sandbox);
  });
});

const FROM_GUIDES = `profile = "default"
approval_policy = "untrusted"
sandbox_mode = "workspace-write"
file_opener = "code"

[history]
persistence = "no-save"

[env]
EDITOR = "vim" # for commit messages

[telemetry]
enabled = false

[profiles.default]
model = "gpt-6-sol"

# For pipelines
[profiles.ci]
approval_policy = "never"
model_verbosity = "concise"
`;

test('a config from the popular guides starts after one fix, which one undo reverses', async () => {
  const world = makeWorld({ config: FROM_GUIDES });
  expect(world.run('doctor --fix')).toMatchObject({ status: 1, stderr: expect.stringContaining('--yes') });
  expect(world.read()).toBe(FROM_GUIDES);

  expect(world.run('doctor --fix --yes --strict').status).toBe(0);
  for (const profile of [undefined, 'default', 'ci']) expect(world.loads({ profile, strict: true })).toBe(true);
  expect(await askOracle(world)).toMatchObject({
    approvalPolicy: 'on-request',
    sandbox: { type: 'readOnly' },
    config: { model: 'gpt-6-sol' },
  });
  expect(world.read('.codex/ci.config.toml')).toContain('# For pipelines');
  expect(world.json('doctor --fix --yes').changed).toBe(false);

  world.run('undo');
  expect([world.read(), world.read('.codex/ci.config.toml')]).toEqual([FROM_GUIDES, undefined]);
});

test('a finding has its place and a masked excerpt, and --strict fails on a warning', () => {
  const world = makeWorld({ config: '\napi_key = "sk-abcdefgh12345678"\n' });
  const { status, stdout } = world.run('doctor --json');
  expect(status).toBe(0);
  expect(JSON.parse(stdout).findings).toMatchObject([
    {
      id: 'unknown-key',
      severity: 'warning',
      file: world.path('.codex/config.toml'),
      line: 2,
      fixable: true,
      excerpt: 'api_key = "********"',
    },
  ]);
  expect(world.run('doctor --strict').status).toBe(1);
});

test('what can be mended is saved, though a fault that it uncovers cannot', () => {
  const world = makeWorld({ config: 'model_catalog_json = “models.json”\n' });
  const { status, stdout } = world.run('doctor --fix --yes');
  expect([status, world.read()]).toEqual([1, 'model_catalog_json = "models.json"\n']);
  expect(stdout).toContain('~/.codex/models.json, which does not exist');
});

describe('the installed Codex', () => {
  test('is quoted on a fault that no check knows, even behind another', () => {
    const world = makeWorld({
      config: 'file_opener = "code"\n[model_providers.a]\nname = "A"\nenv_key = "A"\nauth.command = "a"\n',
    });
    const { findings } = world.json('doctor');
    expect(findings.find(({ id }) => id === 'codex-rejects').message).toContain('cannot be combined with env_key');
  });

  test('of another release does not give up a key whose fix is a question', () => {
    const config = '[env]\nGH_TOKEN = "hunter2"\n';
    const world = makeWorld({ config, codex: OLDEST });
    expect(world.json('doctor --fix --yes').findings).toMatchObject([
      { id: 'renamed-key', question: expect.any(String) },
    ]);
  });

  test('names the keys that it is too old for, which are kept', () => {
    const world = makeWorld({ config: '\ndaybreak = false\n', codex: OLDEST });
    expect(world.json('doctor').findings).toMatchObject([{ id: 'unknown-key', line: 2, fixable: false }]);
  });

  test('overrules the snapshot on a key that it knows', () => {
    const world = makeWorld({ config: 'model_supports_reasoning_summaries = true\n', codex: OLDEST });
    expect(world.json('doctor').findings).toEqual([]);
  });

  test('does not overrule it from a table that its strict mode passes over', () => {
    const world = makeWorld({ config: '[tui]\nanimatons = false\n', codex: OLDEST });
    expect(faults(world.json('doctor'))).toEqual(['unknown-key']);
  });

  test('has a key that it has retired commented out', () => {
    const world = makeWorld({ config: 'daybreak = false\n', codex: OLDEST });
    rmSync(join(world.bin, 'codex'));
    const script = `#!/bin/sh\n[ "$1" = --version ] && echo codex-cli 9.0.0 && exit\n[ "$1" = app-server ] && set -- exec --strict-config --skip-git-repo-check --ephemeral\nexec ${OLDEST.binary} "$@"\n`;
    writeFileSync(join(world.bin, 'codex'), script, { mode: 0o755 });
    world.run('doctor --fix --yes');
    expect(world.read()).toBe('# daybreak = false\n');
  });

  test('is missed, when there is none, and an unfamiliar key then stays', () => {
    const world = makeWorld({ config: 'brand_new = 1\n', codex: null });
    expect(world.run('doctor --fix --yes').stdout).toContain(`judged as of Codex ${CURRENT.version}`);
    expect(world.read()).toBe('brand_new = 1\n');
  });
});

test("a project's fault is a warning until the project is trusted", () => {
  const world = makeWorld({
    files: { 'app/.codex/config.toml': 'file_opener = "code"\n', 'app/AGENTS.md': 'word\n'.repeat(7000) },
  });
  expect(world.run('doctor').status).toBe(0);
  world.write('.codex/config.toml', world.trustEntry());
  expect(world.loads()).not.toBe(true);
  expect(faults(world.json('doctor --fix --yes'))).toEqual(['instructions-cut']);
  expect(world.loads()).toBe(true);
});

test('a file of NUL bytes comes back from the history, and UTF-16 is named', () => {
  const world = makeWorld();
  world.run('set model gpt-6-sol');
  world.write('.codex/config.toml', Buffer.alloc(64));
  world.run('doctor --fix --yes');
  expect(world.toml()).toEqual({ model: 'gpt-6-sol' });
  world.write('.codex/config.toml', Buffer.from('\uFEFFmodel = "a"\n', 'utf16le'));
  expect(world.run('doctor --fix --yes')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('Save it as UTF-8'),
  });
});

describe('--file', () => {
  test('passes what depends on the machine', () => {
    const text = 'notify = ["/nowhere/ding"]\nmodel_catalog_json = "/nowhere/m.json"\n[projects."/var/tmp/gone/a"]\n';
    const files = { 'app/codex.toml': text, 'app/off.config.toml': '[mcp_servers.a]\nenabled = false\n' };
    const world = makeWorld({ config: 'broken = [', files });
    for (const file of ['codex.toml', 'off.config.toml'])
      expect(world.run(`doctor --strict --file ${file}`).status).toBe(0);
    expect(world.run('doctor --file absent.toml').status).toBe(1);
  });

  test("knows a project's file by its place", () => {
    const world = makeWorld({ files: { 'app/.codex/config.toml': 'notify = ["a"]\n' } });
    expect(faults(world.json('doctor --file .codex/config.toml'))).toEqual(['barred-key']);
  });

  test('repairs beside the file, and can be undone', () => {
    const world = makeWorld({ files: { 'app/codex/base.toml': FROM_GUIDES } });
    expect(world.run('doctor --file codex/base.toml --fix --yes').status).toBe(0);
    symlinkSync(world.path('app/codex/base.toml'), world.path('app/codex/config.toml'));
    expect(world.loads({ profile: 'ci', env: { CODEX_HOME: world.path('app/codex') } })).toBe(true);
    world.run('undo');
    expect([world.read('app/codex/base.toml'), world.read('app/codex/ci.config.toml')]).toEqual([
      FROM_GUIDES,
      undefined,
    ]);
  });
});

test('in a terminal, each loosening is a question of its own', async () => {
  const world = makeWorld({ config: 'network_access = true\n[tui]\nsandbox_mode = "danger-full-access"\n' });
  const terminal = inTerminal(world, ['doctor', '--fix']);
  await terminal.see(/no sandbox\.\n> Make this fix/);
  await terminal.press('\r', /reach the network.*\n> Make this fix/);
  await terminal.press('y\r', 'Go ahead?');
  terminal.send('y\r');
  expect(await terminal.exited).toBe(0);
  expect(world.toml()).toEqual({
    tui: { sandbox_mode: 'danger-full-access' },
    sandbox_workspace_write: { network_access: true },
  });
});

test.each([
  [
    'requirements.toml',
    'allowed_sandbox_modes = ["read-only"]\n[rules]\nprefix_rules = []\n',
    "an administrator's policy",
  ],
  ['corp-policy.toml', 'allowed_approval_policies = ["on-request"]\n', "an administrator's policy"],
  ['hooks.json', '{ "hooks": {} }\n', 'a list of hooks'],
  ['AGENTS.md', 'Run the tests first.\n', 'instructions for the model'],
])('--file %s --fix does not take it for a config', (name, text, kind) => {
  const world = makeWorld({ files: { [`app/${name}`]: text } });
  const { status, stdout } = world.run(`doctor --file ${name} --fix --yes`);
  expect([status, world.read(`app/${name}`)]).toEqual([0, text]);
  expect(stdout).toContain(`as ${kind}`);
});

test.each([
  ['pyproject.toml', '[project]\nname = "a"\n\n[tool.ruff]\nfix = true\n'],
  ['Cargo.toml', '[package]\nname = "a"\n\n[features]\nfast = []\n'],
  ['rustfmt.toml', 'edition = "2021"\nmax_width = 100\n'],
])("--fix leaves another tool's %s alone", (name, text) => {
  const world = makeWorld({ files: { [`app/${name}`]: text } });
  const { status, output } = world.run(`doctor ${name} --fix --yes`);
  expect([status, output, world.read(`app/${name}`)]).toEqual([1, expect.stringContaining('no config of Codex'), text]);
});
