import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { stringify } from 'smol-toml';
import { expect, onTestFinished, test, vi } from 'vitest';
import { CURRENT, OLDEST } from '../support/codex.ts';
import { makeWorld } from '../support/world.ts';

const SERVER = join(import.meta.dirname, '../support/mcp-server.cjs');
const local = (mode, more) => ({ command: 'node', args: [SERVER, mode], ...more });
/** A server that never answers, and whose helper ignores a request to stop. */
const HANGING = { command: 'sh', args: ['-c', '(trap "" TERM; exec sleep 60) & printf "$$\\n$!\\n" >> pids; wait'] };
const marking = (name) => ({ command: 'touch', args: [name] });

/** An MCP server on loopback. `/private` wants the token that `/token` hands out, and `/gone` is not there. */
async function serveHttp() {
  const server = createServer(async (request, response) => {
    const reply = (status, body, headers) =>
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
    const body = await text(request);
    if (request.url.includes('oauth-authorization-server'))
      return reply(200, {
        issuer: `${url}/private`,
        authorization_endpoint: `${url}/login`,
        token_endpoint: `${url}/token`,
      });
    if (request.url === '/token')
      return reply(200, { access_token: 'renewed', refresh_token: 'next', token_type: 'bearer', expires_in: 3600 });
    if (!/^\/(open|private)$/.test(request.url) || request.method !== 'POST') return reply(404, {});
    if (request.url === '/private' && request.headers.authorization !== 'Bearer renewed')
      return reply(401, {}, { 'www-authenticate': 'Bearer' });
    const { id, method } = JSON.parse(body);
    if (id === undefined) return response.writeHead(202).end();
    const hello = {
      protocolVersion: '2025-06-18',
      capabilities: { tools: {} },
      serverInfo: { name: 'web', version: '1' },
    };
    const tools = [{ name: 'search', inputSchema: { type: 'object' } }];
    reply(200, { jsonrpc: '2.0', id, result: method === 'initialize' ? hello : { tools } });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  onTestFinished(() => server.close());
  return url;
}

/** Runs the program without blocking this process, which serves HTTP meanwhile. */
async function mcpTest(world, args) {
  const child = world.start(['mcp', 'test', ...args], { stdio: ['ignore', 'pipe', 'pipe'] });
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  return { stdout, stderr, status };
}

function stillRunning(world) {
  const stateOf = (pid) => world.read(`/proc/${pid}/stat`)?.split(' ')[2] ?? 'Z';
  return world
    .read('app/pids')
    .trim()
    .split('\n')
    .filter((pid) => stateOf(pid) !== 'Z');
}

test.each([CURRENT, OLDEST])('Codex $version starts each server, and each fault is named', async (codex) => {
  const url = await serveHttp();
  const mcp_servers = {
    hang: { ...HANGING, startup_timeout_sec: 0.5 },
    works: local('works', { required: true }),
    crash: local('crash', { env_vars: ['LOGIN'], required: true }),
    needs: local('needs'),
    banner: local('banner'),
    legacy: local('legacy'),
    web: { url: `${url}/open` },
    stranger: { url: `${url}/private` },
    member: { url: `${url}/private` },
    off: { ...marking('ran-off'), enabled: false },
  };
  const others = {
    model_provider: 'own',
    model_providers: { own: { name: 'own', base_url: url, auth: marking('ran-provider') } },
    hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'touch ran-hook' }] }] },
  };
  const config = stringify({ ...others, mcp_oauth_credentials_store: 'file', mcp_servers });
  const signIn = {
    server_name: 'member',
    server_url: `${url}/private`,
    client_id: 'id',
    issuer: `${url}/private`,
    scopes: [],
  };
  const expired = { ...signIn, access_token: 'old', refresh_token: 'first', expires_at: 1000 };
  const files = {
    'app/.codex/config.toml': stringify({ mcp_servers: { theirs: marking('ran-theirs') } }),
    '.codex/.credentials.json': JSON.stringify({ member: expired }),
  };
  const world = makeWorld({ codex, config, files, env: { NOTES_TOKEN: 'notes-token', LOGIN: 'plain-words' } });

  const { stdout, stderr, status } = await mcpTest(world, ['--json']);
  const found = Object.fromEntries(JSON.parse(stdout).servers.map((server) => [server.name, server]));
  expect(status).toBe(1);
  expect(stderr).toContain(`MCP server works runs node ${SERVER} works`);
  expect(stderr).toContain(`MCP server web connects to ${url}/open`);
  expect(stderr).toContain('the project is not trusted');
  expect(Object.keys(found)).toEqual(Object.keys(mcp_servers).slice(0, -1));
  expect(found).toMatchObject({
    works: { ok: true, tools: ['look', 'save'], error: null },
    legacy: { ok: true, tools: ['look', 'save'] },
    web: { ok: true, tools: ['search'] },
    member: { ok: true, tools: ['search'] },
    stranger: { ok: false, error: expect.stringContaining('sign-in'), advice: 'Run `codex mcp login stranger`.' },
    crash: {
      ok: false,
      error: expect.stringContaining(`Cannot open the database in ${world.path('app')} as ********`),
    },
    hang: { ok: false, suggestion: 'codex-setup set mcp_servers.hang.startup_timeout_sec 60' },
    needs: { ok: false, suggestion: `codex-setup set mcp_servers.needs.env_vars '["NOTES_TOKEN"]'` },
    banner: codex === CURRENT ? { ok: true } : { ok: false, error: expect.stringContaining('banner') },
  });
  expect(world.read('.codex/.credentials.json')).toContain('"next"');
  expect(world.read('.codex/config.toml')).toBe(config);
  expect(readdirSync(world.path('.codex')).sort()).toEqual(['.credentials.json', 'config.toml']);
  expect(readdirSync(world.path('app')).sort()).toEqual(['.codex', '.git', 'pids']);
  expect(readdirSync(world.tmp)).toEqual([]);
  expect(stillRunning(world)).toEqual([]);
});

test("the cure for a missing variable works, and neither the system's nor an untrusted server starts", async () => {
  const world = makeWorld({
    config: stringify({ mcp_servers: { needs: local('needs', { env_vars: ['NOTES_TOKEN'] }) } }),
    etc: { 'config.toml': stringify({ mcp_servers: { admins: marking('ran-admins') } }) },
    files: { 'app/.codex/config.toml': stringify({ mcp_servers: { theirs: marking('ran-theirs') } }) },
    env: { NOTES_TOKEN: 'notes-token' },
  });
  const { stdout, status } = world.run('mcp test needs theirs');
  expect(stdout).toMatch(
    /runs node [\s\S]*✔ needs {2}Started in [\d.]+ s of the 30 s allowed, with 2 tools.\n {2}look and save/,
  );
  expect(stdout).toContain('✖ theirs  It was not started, since the project is not trusted.');
  expect(status).toBe(1);
  expect(readdirSync(world.path('app')).sort()).toEqual(['.codex', '.git']);
  expect(world.run('mcp test neds')).toMatchObject({ status: 2, stderr: expect.stringContaining('"needs"?') });
});

test("a server gets to clean up, and the test ends without sitting out Codex's 2 seconds of grace", async () => {
  const world = makeWorld({ config: stringify({ mcp_servers: { tidy: local('tidy') } }) });
  expect((await mcpTest(world, [])).status).toBe(0);
  expect(Date.now() - Number(world.read('app/stopped'))).toBeLessThan(1700);
  expect(stillRunning(world)).toEqual([]);
});

test('Ctrl-C leaves no process and no file', async () => {
  const world = makeWorld({ config: stringify({ mcp_servers: { hang: HANGING } }) });
  const child = world.start(['mcp', 'test']);
  await vi.waitFor(() => expect(stillRunning(world)).toHaveLength(2), { timeout: 20_000 });
  child.kill('SIGINT');
  expect((await once(child, 'exit'))[0]).toBe(130);
  await vi.waitFor(() => expect(stillRunning(world)).toEqual([]));
  expect(readdirSync(world.tmp)).toEqual([]);
});
