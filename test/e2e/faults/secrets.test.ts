import * as fs from 'node:fs';
import { expect, test } from 'vitest';
import { CURRENT, OLDEST } from '../../support/codex.ts';
import { harmlessForms, leaks, secretForms } from '../../support/secret-forms.ts';
import { inTerminal, KEY } from '../../support/terminal.ts';
import { makeWorld } from '../../support/world.ts';
import { exposedFiles, historyEntries, modeOf, SECRET } from './support.ts';

/** Each place where a config holds a secret, close enough to `model` or to each other to turn up in a diff. */
const SECRETS = `# old: OPENAI_API_KEY=${SECRET}-comment
model = "gpt-5.5"
notify = ["curl", "-H", "X-Team: ${SECRET}-notify", "https://example.com"]
shell_environment_policy.set.DB_PASSWORD = '${SECRET}-shell'

[mcp_servers.filesystem]
command = "server"
args = ["--api-key", "${SECRET}-argument", "--token=${SECRET}-flag", "postgres://me:${SECRET}-url@db/app"]
env = { ACCESS_TOKEN = "${SECRET}-variable" }

[mcp_servers.remote]
url = "https://example.com/mcp?api_key=${SECRET}-query"
http_headers = { X-Team = """
${SECRET}-header""" }

[model_providers.proxy]
name = "Proxy"
experimental_bearer_token = "${SECRET}-provider"

[[hooks.Stop]]
hooks = [{ type = "command", command = "API_TOKEN=${SECRET}-hook ./report" }]
`;

function privateWorld(files) {
  const world = makeWorld({ files });
  for (const name of Object.keys(files)) fs.chmodSync(world.path(name), 0o600);
  return world;
}

function expectNoSecret(world, commands) {
  const leaks = commands.flatMap((command) => {
    const { output, status } = world.run(command);
    expect([command, status, output]).toEqual([command, expect.toBeOneOf([0, 1, 2]), expect.stringMatching(/\S/)]);
    const lines = output.split('\n').filter((line) => line.includes(SECRET) || line.includes('unexpected went wrong'));
    return lines.map((line) => `${command}: ${line}`);
  });
  expect(leaks).toEqual([]);
  expect(exposedFiles(world)).toEqual([]);
  expect(fs.readdirSync(world.tmp)).toEqual([]);
}

const withJson = (commands) => commands.flatMap((command) => [command, `${command} --json`]);

test('no report shows one', () => {
  const files = { '.codex/config.toml': SECRETS, '.codex/work.config.toml': SECRETS };
  const world = privateWorld({ ...files, 'app/.codex/config.toml': SECRETS, 'team.toml': SECRETS });
  expectNoSecret(world, [
    ...withJson(['explain', 'doctor', 'profile show work', 'get mcp_servers', 'export', 'trust . --dry-run']),
    ...['explain --toml', 'explain notify', 'profile list', 'prove', 'agents', 'doctor --file ../team.toml'],
  ]);
});

test('no command shows a secret of any form, and their export loads', () => {
  const forms = secretForms(0);
  const config = forms.map(({ toml }) => toml).join('\n');
  const world = privateWorld({ '.codex/config.toml': config, '.codex/work.config.toml': config });
  const reports = withJson(['export', 'explain', 'get mcp_servers', 'doctor', 'profile show work']);
  for (const command of [...reports, 'explain --toml', 'profile remove work --dry-run']) {
    const { output } = world.run(command);
    expect(output, command).toMatch(/s\d+|env_key/);
    expect(
      forms.filter((form) => leaks(form, output)).map(({ form }) => form),
      command,
    ).toEqual([]);
  }
  const { stdout } = world.run('export');
  world.write('app/team.toml', stdout);
  expect(world.json('apply team.toml --check').drift).toBe(false);
  for (const codex of [CURRENT, OLDEST]) expect(makeWorld({ codex, config: stdout }).loads()).toBe(true);
});

test('harmless values of every form are exported and shown', () => {
  const config = harmlessForms(0)
    .map(({ toml }) => toml)
    .join('\n');
  const world = privateWorld({ '.codex/config.toml': config });
  const { leftOut, ...rest } = world.json('export');
  expect([leftOut.map(({ kind }) => kind), rest]).toMatchObject([['state'], { variables: [], maskedComments: 0 }]);
  expect(world.run('explain --toml').stdout).not.toContain('********');
});

test('no change shows one, and no copy of one can be read by others', () => {
  const world = privateWorld({ 'team.toml': SECRETS });
  expectNoSecret(world, [
    ...withJson(['apply ../team.toml --check', 'apply ../team.toml --dry-run']),
    'apply ../team.toml --yes',
    'set model gpt-6-sol',
    `set mcp_servers.filesystem.env.ACCESS_TOKEN ${SECRET}-new --json`,
    'unset mcp_servers.filesystem --yes',
    'profile add work --effort low',
    `set mcp_servers.remote.http_headers.X-Team ${SECRET}-new --profile work`,
    'profile add copy --from work',
    'profile rename copy moved',
    'profile promote moved --yes',
    'profile remove moved --yes',
    'undo',
    'undo --list',
  ]);
  expect(historyEntries(world).filter((entry) => world.read(entry).includes(SECRET)).length).toBeGreaterThan(5);
});

test('no refusal shows one', () => {
  const world = privateWorld({ '.codex/config.toml': SECRETS });
  expectNoSecret(world, [
    ...withJson([`set mcp_servers.filesystem.env API_KEY=${SECRET}`, `set mcp_servers.remote.bearer_token ${SECRET}`]),
    `set mcp_servers.filesystem.env {API_KEY="${SECRET}`,
    `set mcp_servers.remote.http_headers ${SECRET}`,
    `set api_key ${SECRET}`,
    `--api-key=${SECRET}`,
  ]);
  fs.chmodSync(world.path('.codex/config.toml'), 0o400);
  expectNoSecret(world, [`set model_providers.proxy.experimental_bearer_token ${SECRET}-new`]);
});

test.each([
  ['a value of the wrong type', `[mcp_servers.docs]\ncommand = "x"\nenv = "API_KEY=${SECRET}"\n`],
  ['a string that is not closed', `[mcp_servers.docs.env]\nAPI_KEY = "${SECRET}\n`],
  ['curly quotes', `[mcp_servers.docs]\ncommand = "x"\nenv.API_KEY = “${SECRET}”\n`],
  [
    'a key given twice',
    `[mcp_servers.docs]\ncommand = "x"\nenv.API_KEY = "${SECRET}-1"\nenv.API_KEY = "${SECRET}-2"\n`,
  ],
  ['a string of several lines under an unknown key', `TOKEN = """\n${SECRET}\n\n${SECRET}\n"""\n`],
  ['a line of JSON', `[mcp_servers.docs]\ncommand = "x"\n"PASS": "${SECRET}",\n`],
  ['a misspelt table', `[mcpServers.filesystem]\ncommand = "x"\nenv.API_KEY = "${SECRET}"\n`],
])('no finding or repair shows one in a config with %s', (_, config) => {
  const world = privateWorld({ '.codex/config.toml': config });
  expectNoSecret(world, ['doctor --json', 'trust . --json', 'doctor --fix --yes']);
});

test("the wizard's review shows none", async () => {
  const terminal = inTerminal(privateWorld({ '.codex/config.toml': SECRETS }), ['init']);
  await terminal.see('Which model');
  expect(await terminal.press(KEY.down + KEY.enter.repeat(5), 'loads it')).toContain('OPENAI_API_KEY=********');
  expect(terminal.raw()).not.toContain(SECRET);
});

test('`get` of that very key prints it', () => {
  const world = privateWorld({ '.codex/config.toml': SECRETS });
  expect(world.run('get mcp_servers.filesystem.env.ACCESS_TOKEN').stdout).toBe(`${SECRET}-variable\n`);
});

test('putting one into a file that others can read makes the file private', () => {
  const world = privateWorld({ '.codex/config.toml': SECRETS });
  const setToken = (token) => world.run(`set mcp_servers.filesystem.env.ACCESS_TOKEN ${token}`).stderr;
  expect(setToken('first-token')).toBe('');
  fs.chmodSync(world.path('.codex/config.toml'), 0o644);
  expect(world.run('set model gpt-6-sol').stderr).toBe('');
  expect(modeOf(world.path('.codex/config.toml'))).toBe(0o644);
  expect(setToken('second-token')).toContain('only you will be able to read it');
  expect(modeOf(world.path('.codex/config.toml'))).toBe(0o600);
});

test('a secret that was pasted as the name of a key is not printed', () => {
  const [a, b] = ['q7Zx2LmV9tRb4KwP', 'Hs8dN3vYc6JfG1uE'];
  const config = [
    `"sk-${a}${b}" = true`,
    'apps.connector_76869538009648d5b282a4bb21c3d157.enabled = false',
    `[mcp_servers.ghp_${a}${b}]\ncommand = "true"`,
    `[mcp_servers.local]\ncommand = "true"\nenv = { "API_KEY=${a}" = "", ${b}${a} = "x" }`,
    `[mcp_servers.remote]\nurl = "https://example.com"\nhttp_headers = { "Bearer ${b}${a}" = "" }`,
  ].join('\n');
  const own = makeWorld({ config });
  const other = makeWorld({ files: { 'team.toml': config, 'app/.codex/config.toml': config } });
  const outputs = [
    ...['export', 'explain', 'explain --toml', 'doctor', 'get mcp_servers', 'unset mcp_servers --dry-run'].map(
      (command) => own.run(command),
    ),
    ...['trust .', 'apply ../team.toml'].map((command) => other.run(command)),
  ].map(({ output }) => output);
  expect(outputs.filter((output) => output.includes(a) || output.includes(b) || !output.includes('****'))).toEqual([]);
  expect(outputs[0]).toContain('connector_76869538009648d5b282a4bb21c3d157');
});
