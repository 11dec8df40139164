import { once } from 'node:events';
import { chmodSync, existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startAppServer } from '../../support/app-server.ts';
import { inSession } from '../../support/session.ts';
import { makeWorld } from '../../support/world.ts';

/** An MCP server with one tool, `ping`. */
const SERVER = `#!/usr/bin/env node
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const results = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } },
    'tools/list': { tools: [{ name: 'ping', inputSchema: { type: 'object' } }] },
    'tools/call': { content: [{ type: 'text', text: 'pong' }] },
  };
  const answer = results[method] ? { result: results[method] } : { error: { code: -32601, message: 'no' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
});
`;

/** A model outside the catalog is sent every tool at once, and with them the roles. */
const ALL_TOOLS = 'model = "scripted"\n';

/** `@` in the config stands for the home folder. */
function worldWith(config, files) {
  const world = makeWorld({ files: { 'bin/srv': SERVER, ...files } });
  chmodSync(world.path('bin/srv'), 0o755);
  world.write('.codex/config.toml', config.replaceAll('@', world.home));
  return world;
}

const faultsOf = (world, options) =>
  world.json('doctor', options).findings.filter(({ severity }) => severity !== 'note');
const idsOf = (world) => faultsOf(world).map(({ id }) => id);

async function ask(world, method, params) {
  const { call, close } = await startAppServer(world, {});
  const { data } = await call(method, params);
  await close();
  return data;
}

const startedServers = async (world) =>
  (await ask(world, 'mcpServerStatus/list', {}))
    .flatMap(({ name, tools }) => (Object.keys(tools).length > 0 ? name : []))
    .sort();

test('the servers that are named are those that never start, and the plain ones start after the repair', async () => {
  const world = worldWith(`
[mcp_servers]
fine.command = "@/bin/srv"
line.command = "node @/bin/srv"
tilde.command = "~/bin/srv"
script = { command = "node", args = ["$HOME/bin/srv"] }
folder = { command = "./srv", cwd = "~/bin" }
"My Notes".command = "@/bin/srv"
absent.command = "no-such-program"
[mcp.servers.nested]
command = "@/bin/srv"
`);
  expect(await startedServers(world)).toEqual(['fine']);
  expect(faultsOf(world).map(({ key }) => key[1] ?? key[0])).toEqual([
    'line',
    'tilde',
    'script',
    'folder',
    'My Notes',
    'absent',
    'mcp',
  ]);
  expect(world.run('doctor --fix --yes').stdout).toContain('Repaired 6 findings.');
  expect(await startedServers(world)).toEqual(['My_Notes', 'fine', 'folder', 'line', 'nested', 'script', 'tilde']);
});

test('Codex ignores type = "sse": it connects to a streamable address, and to no other', async () => {
  const server = createServer(async (request, response) => {
    if (request.method === 'GET' && request.url === '/sse')
      return response.writeHead(200, { 'content-type': 'text/event-stream' }).write('event: endpoint\ndata: /mcp\n\n');
    if (request.method !== 'POST' || request.url !== '/mcp') return response.writeHead(404).end();
    const { id, params } = await json(request);
    if (id === undefined) return response.writeHead(202).end();
    const result = {
      protocolVersion: params?.protocolVersion,
      capabilities: {},
      serverInfo: { name: 's', version: '1' },
      tools: [],
    };
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ jsonrpc: '2.0', id, result }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close());
  const [old, streamable] = ['sse', 'mcp'].map((path) =>
    worldWith(
      `[mcp_servers.a]\nurl = "http://127.0.0.1:${server.address().port}/${path}"\ntype = "sse"\nrequired = true`,
    ),
  );
  await expect(inSession(old, {}, () => {})).rejects.toThrow('required MCP servers');
  await inSession(streamable, {}, () => {});
  expect([idsOf(old), idsOf(streamable)]).toEqual([['mcp-start'], ['unknown-key']]);
});

test('on Linux, a Unix socket that is on the list stays closed', async () => {
  const world = worldWith(`default_permissions = "p"\nfeatures.network_proxy = true
[permissions.p]\nextends = ":workspace"\nnetwork = { enabled = true, unix_sockets = { "@/s" = "allow" } }`);
  const server = createServer().listen(world.path('s'));
  onTestFinished(() => server.close());
  const { output } = await inSession(world, {}, ({ run }) =>
    run(`node -e "net.connect('${world.path('s')}').unref()"`),
  );
  expect([output, idsOf(world)]).toEqual([expect.stringContaining('EPERM'), ['idle-setting']]);
});

test('a required server that cannot start is an error, and no session starts', async () => {
  const world = worldWith('[mcp_servers.a]\ncommand = "no-such-program"\nrequired = true');
  expect(faultsOf(world)).toMatchObject([{ id: 'missing-program', severity: 'error' }]);
  await expect(inSession(world, {}, () => {})).rejects.toThrow('required MCP servers');
});

test.each([
  ['', '', false],
  ['', 'default_tools_approval_mode = "approve"', true],
  ['sandbox_mode = "danger-full-access"', '', true],
])('under "never", with %j and %j, a tool runs: %s', async (top, own, runs) => {
  const world = worldWith(
    `model = "gpt-5.5"\napproval_policy = "never"\n${top}\n[mcp_servers.a]\ncommand = "@/bin/srv"\nrequired = true\n${own}`,
  );
  const { output } = await inSession(world, {}, ({ run }) => run('', { tool: { namespace: 'mcp__a', name: 'ping' } }));
  expect(JSON.stringify(output)).toContain(runs ? 'pong' : 'approval');
  expect(idsOf(world)).toEqual(runs ? [] : ['mcp-approval']);
});

test("a provider's first request goes to the right address with its key, once it is repaired", async () => {
  const requests = [];
  const server = createServer(({ url, headers }, response) => {
    if (url.endsWith('/responses')) requests.push([url, headers.authorization]);
    response.writeHead(400).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close());
  const address = `http://127.0.0.1:${server.address().port}/v1/responses`;
  const world = worldWith(
    `model_provider = "p"\n[model_providers.p]\nname = "P"\nbase_url = "${address}"\napi_key = "\${MY_KEY}"`,
  );
  const turn = (env) => inSession(world, { args: ['-c', 'model_provider="p"'], env }, ({ prompt }) => prompt());
  await turn({ MY_KEY: 'k' });
  expect(idsOf(world)).toEqual(['provider-address', 'renamed-key']);
  world.run('doctor --fix --yes');
  expect(idsOf(world)).toEqual(['unset-variable']);
  await turn({});
  world.write('.codex/.env', 'MY_KEY=k\n');
  expect(idsOf(world)).toEqual([]);
  await turn({});
  expect(requests).toEqual([
    ['/v1/responses/responses', undefined],
    ['/v1/responses', 'Bearer k'],
  ]);
});

const stop = (handler) => ({
  Stop: [
    {
      hooks: [
        { type: 'command', command: 'true' },
        { type: 'command', command: 'true', ...handler },
      ],
    },
  ],
});

test.each([
  [{ description: 'a', hooks: stop({ timeout: 5, note: 1 }) }, false],
  [{ $schema: 'a', hooks: stop() }, true],
  [{ '//': 'a', hooks: stop() }, true],
  [stop(), true],
  [{ hooks: stop({ timeout: '5' }) }, true],
  [{ hooks: stop({ type: 'http' }) }, true],
  [{ description: null, hooks: stop({ timeout: null, statusMessage: null }) }, false],
  [{ hooks: stop({ async: null }) }, true],
  [JSON.stringify({ hooks: stop() }).replace('{"Stop"', '{"Stop":[],"Stop"'), true],
])('the hooks.json %j is dropped: %s', async (data, isDropped) => {
  const world = worldWith('', { '.codex/hooks.json': data.length ? data : JSON.stringify(data) });
  const [{ hooks }] = await ask(world, 'hooks/list', { cwds: [world.path('app')] });
  expect([hooks.length === 0, idsOf(world)[0]]).toEqual([isDropped, isDropped ? 'dropped-hooks' : 'untrusted-hook']);
});

test('hooks, notify and roles in the shapes of other tools are converted, and then work', async () => {
  const world = worldWith(
    `${ALL_TOOLS}notify = "sh $HOME/done.sh"\ncli_auth_credentials_store = "keychain"
[[hooks]]\n# mine\nevent = "pre_tool_use"\nmatcher = "Bash"\ncommand = "true"
[[agents]]\nname = "scout"\ndescription = "Finds the way"\n`,
    { 'done.sh': 'touch "$HOME/done"' },
  );
  const { stdout } = world.run('doctor --fix --yes');
  expect(stdout).toContain('✔ Repaired 4 findings. `');
  expect(world.read()).toContain('# mine');
  expect(world.toml().cli_auth_credentials_store).toBe('keyring');
  const args = ['-c', 'cli_auth_credentials_store="file"'];
  const { call, close } = await startAppServer(world, { args });
  const { data } = await call('hooks/list', { cwds: [world.path('app')] });
  await close();
  expect(data[0].hooks).toMatchObject([{ eventName: 'preToolUse', matcher: 'Bash', trustStatus: 'untrusted' }]);
  expect(world.json('explain').hooks).toMatchObject([{ event: 'PreToolUse', state: 'untrusted' }]);
  await inSession(world, { args }, async ({ prompt }) => {
    expect(await prompt()).toContain('Finds the way');
    await vi.waitUntil(() => existsSync(world.path('done')), 10_000);
  });
});

test('the roles that are named are those that the model is never told of', async () => {
  const role = (name, rest = '') =>
    `name = "${name}"\ndescription = "role-${name}"\ndeveloper_instructions = "x"\n${rest}`;
  const world = worldWith(`${ALL_TOOLS}[agents.gone]\ndescription = "role-gone"\nconfig_file = "gone.toml"`, {
    '.codex/agents/deep/fine.toml': role('fine', 'model = "gpt-5.5"'),
    '.codex/agents/nameless.toml': role('nameless').replace(/^name.*/, ''),
    '.codex/agents/stray.toml': role('stray', 'colour = "red"'),
  });
  expect([
    ...new Set((await inSession(world, {}, ({ prompt }) => prompt())).match(/role-(fine|gone|nameless|stray)/g)),
  ]).toEqual(['role-fine']);
  expect(faultsOf(world).map(({ id, file }) => `${id} ${file.split('/').at(-1)}`)).toEqual(
    ['config', 'nameless', 'stray'].map((name) => `ignored-role ${name}.toml`),
  );
});

test('Codex reads a hooks.json and the roles once they are repaired, and undo brings back each byte', async () => {
  const role = (name) => `description = "role-${name}"\nprompt = "x"\n`;
  const files = {
    '.codex/hooks.json': JSON.stringify({ $schema: 'a', '//': 'b', stop: stop({ timeout: '5' }).Stop }, null, 4),
    '.codex/agents/mine.toml': role('mine'),
    'app/.codex/agents/ours.toml': role('ours'),
  };
  const world = worldWith(`${ALL_TOOLS}[projects."@/app"]\ntrust_level = "trusted"`, files);
  expect(world.run('doctor --fix --yes').status).toBe(0);
  const [{ hooks }] = await ask(world, 'hooks/list', { cwds: [world.path('app')] });
  expect(hooks).toMatchObject([{ trustStatus: 'untrusted' }, { trustStatus: 'untrusted', timeoutSec: 5 }]);
  const prompt = await inSession(world, {}, (session) => session.prompt());
  expect(['role-mine', 'role-ours'].filter((text) => !prompt.includes(text))).toEqual([]);
  expect(world.run('undo', { cwd: '' })).toMatchObject({ status: 0, stderr: '' });
  for (const [name, text] of Object.entries(files)) expect(world.read(name)).toBe(text);
});

test('no command runs without PATH, and one does after the repair', async () => {
  const world = worldWith('[shell_environment_policy]\ninclude_only = ["HOME"]');
  const status = async () => (await inSession(world, {}, ({ run }) => run('ls'))).status;
  expect([await status(), faultsOf(world)]).toMatchObject([
    127,
    [{ id: 'no-path', severity: 'error', question: expect.any(String) }],
  ]);
  world.run(['set', 'shell_environment_policy.include_only', '["HOME", "PATH"]']);
  expect([await status(), idsOf(world)]).toEqual([0, []]);
});

test('a profile that cannot read the system gets one error', async () => {
  const world = worldWith('default_permissions = "p"\n[permissions.p.filesystem]\n":workspace_roots" = "write"');
  expect(idsOf(world)).toEqual(['no-commands']);
  expect(await inSession(world, {}, ({ run }) => run('true')).catch(() => ({}))).not.toMatchObject({ status: 0 });
});

test('a fix says what it switches on and off, and Codex then does that', async () => {
  const world = worldWith(`model = "gpt-5.5"\napproval_policy = "untrusted"\nsandbox_mode = "workspace-write"\nbogus = 1
[sandbox_workspace_write]\nwritable_roots = ["@/bin"]\nservice_tier = "fsat"\n[tools]\nweb_search = false`);
  const { stdout, stderr } = world.run('doctor --fix --yes');
  expect(stdout).toContain('Repaired 3 findings. Commented out 1 setting.');
  expect(stderr).toMatch(/switches on[\s\S]*service_tier = "fast"[\s\S]*switches off[\s\S]*can write to .*~\/bin/);
  await inSession(world, {}, async ({ run, prompt }) => {
    const { service_tier, tools } = JSON.parse(await prompt());
    expect([service_tier, tools.some(({ type }) => type === 'web_search')]).toEqual(['priority', false]);
    expect([(await run('ls')).status, (await run('touch ~/bin/x')).status]).toEqual([0, 1]);
  });
});

const BARE = '[permissions.mine.filesystem]\n":workspace_roots" = "write"';

test.each([
  `default_permissions = "mien"\n${BARE}`,
  `sandbox_mode = "read-only"\ndefault_permission = "mine"\n${BARE}`,
  '[shell_environment_policy]\ninclude_onyl = ["HOME"]',
])('a command still runs after the repair of %j', async (config) => {
  const world = worldWith(config);
  world.run('doctor --fix --yes');
  expect(await inSession(world, {}, ({ run }) => run('ls'))).toMatchObject({ status: 0 });
});
