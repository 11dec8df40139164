import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startAppServer } from '../support/app-server.ts';
import { askOracle } from '../support/oracle.ts';
import { inSession } from '../support/session.ts';
import { makeWorld } from '../support/world.ts';

const POLICY = '/etc/codex/requirements.toml';
const under = (policy, config = '') => makeWorld({ config, etc: policy && { 'requirements.toml': policy } });
const FULL = 'sandbox_mode = "danger-full-access"\n';
const CORP = '[permissions.corp]\nextends = ":workspace"';

test.each([
  ['allowed_approval_policies = []'],
  ['allowed_approval_policies = ["sometimes"]'],
  ['allowed_sandbox_modes = ["workspace-write"]'],
  ['default_permissions = ":read-only"'],
  ['allowed_permission_profiles.":workspace" = true'],
  ['default_permissions = "x"\nallowed_permission_profiles.x = true'],
  ['model_provider = "corp"'],
  ['allow_local = false'],
  [CORP],
  [CORP, `default_permissions = "corp"\n${CORP}`],
  ['allowed_model_providers = ["openai"]', 'model_provider = "ollama"'],
  ['allowed_login_methods = ["chatgpt"]', 'forced_login_method = "api"'],
  ['allowed_sandbox_modes = ["read-only"]', `${FULL}approval_policy = "never"`],
])('under %j, with %j, no session starts, and both commands name the line', async (policy, config) => {
  const world = under(policy, config);
  if (world.loads() === true) await expect(askOracle(world)).rejects.toThrow('not allowed');
  const file = config ? world.path('.codex/config.toml') : POLICY;
  const errors = world.json('doctor').findings.filter(({ severity }) => severity === 'error');
  expect(errors).toMatchObject([{ id: expect.stringContaining('policy'), file, line: expect.any(Number) }]);
  expect(world.run('explain')).toMatchObject({ status: 1, stderr: expect.stringContaining(POLICY) });
});

test('what a policy pins, and the servers that it switches off, are as Codex has them', async () => {
  const policy = `model_provider = "corp"\nallow_login_shell = false\nfeedback.enabled = false\nfeature_requirements.apps = false
model_providers.corp = { name = "Corp", base_url = "http://127.0.0.1:9" }
[mcp_servers]
a.identity.command = "true"
b.identity.url = { match = "regex", expression = "http://127.*" }
c.identity.command = { executable = "true", args = [{ match = "prefix", value = "x" }] }`;
  const config = `model_provider = "ollama"\nallow_login_shell = true\nfeedback.enabled = false\nfeatures.apps = true
[mcp_servers]\na.command = "true"\nb.url = "http://127.0.0.1:9/"\nc.command = "true"\nd.command = "true"`;
  const world = under(policy, config);
  const { settings, provider } = world.json('explain');
  const { modelProvider, config: loaded } = await askOracle(world);
  const stopped = [...'abcd'].filter((name) =>
    world.codex(['mcp', 'get', name]).stdout.includes('disabled: requirements'),
  );
  expect([provider, loaded.allow_login_shell, stopped]).toEqual([modelProvider, false, ['c', 'd']]);
  expect(world.codex(['features', 'list']).stdout).toMatch(/^apps .* false$/m);
  const overruled = ['model_provider', 'allow_login_shell', 'features.apps', 'mcp_servers.c', 'mcp_servers.d'];
  expect(settings.flatMap(({ key, ignored }) => (ignored ? key.slice(0, 2).join('.') : []))).toEqual(overruled);
  expect(world.json('doctor').findings.map(({ id, key }) => `${id} ${key.join('.')}`)).toEqual(
    overruled.map((key) => `ruled-out ${key}`),
  );
});

const HOST = '"127.0.0.1"';
const OLDER = 'sandbox_mode = "workspace-write"\nsandbox_workspace_write.network_access = true\n';
const profile = (word) =>
  `default_permissions = "p"\npermissions.p = { extends = ":workspace", network = { enabled = true, domains = { ${HOST} = "${word}" } } }\n`;
const proxy = (domains) => `features.network_proxy = { enabled = true, domains = { ${domains} } }`;
const required = (rest) => `[experimental_network]\nenabled = true\n${rest}`;

test.each([
  [OLDER + proxy(''), undefined, false],
  [profile('deny') + proxy(`${HOST} = "allow"`), undefined, true],
  ['', required(`domains.${HOST} = "allow"`), true],
  [profile('allow'), required('domains."a.test" = "allow"'), true],
  [profile('allow'), required('managed_allowed_domains_only = true'), false],
])('with %j under %j, a command reaches the host: %s', async (config, policy, reaches) => {
  const world = under(policy, config);
  const { network, domains } = world.json('explain').access;
  const { output } = await inSession(world, {}, ({ run, url }) => run(`curl -s ${url}`, { answer: 'no' }));
  expect([output === 'reached', network && domains.allowed.includes('127.0.0.1')]).toEqual([reaches, reaches]);
});

test('a trust key through a link counts when that path is passed, and only then', async () => {
  const world = makeWorld({ files: { 'app/sub/file': '', 'app/.codex/config.toml': 'model = "theirs"' } });
  symlinkSync(world.path('app'), world.path('link'));
  world.write('.codex/config.toml', `model = "mine"\n${world.trustEntry('link')}`);
  const { call, close } = await startAppServer(world, { cwd: '.' });
  const folders = ['app/sub', 'link/sub'].map(world.path);
  const ours = folders.map((folder) => world.json(['explain', '-C', folder]).model);
  for (const [index, cwd] of folders.entries())
    expect((await call('thread/start', { ephemeral: true, cwd })).model).toBe(ours[index]);
  await close();
  expect(ours).toEqual(['mine', 'theirs']);
});

test('a relative pattern in deny_read hides nothing in the project, and both commands say so', async () => {
  const world = under('permissions.filesystem.deny_read = ["**/*.pem"]');
  world.write('app/a.pem', 'key');
  expect(await inSession(world, {}, ({ run }) => run('cat a.pem'))).toMatchObject({ output: 'key' });
  expect(world.run('explain').stdout).toContain('/etc/codex/**/*.pem');
  expect(world.json('doctor').findings).toMatchObject([{ id: 'bad-policy', severity: 'error', file: POLICY }]);
});
