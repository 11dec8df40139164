// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are other agents' references

import { createServer } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { inSession } from '../support/session.ts';
import { inTerminal, KEY } from '../support/terminal.ts';
import { makeWorld } from '../support/world.ts';

const SECRET = `ghp_${'a1B2c3D4e5'.repeat(3)}f6G7h8`;
const piped = (world, json, flags = '--yes') => world.run(`import - ${flags}`.trim(), { input: JSON.stringify(json) });

test('in a session, each server gets what its references stood for', async () => {
  const requests = [];
  const http = createServer(({ headers }, response) => {
    requests.push(headers);
    response.writeHead(404).end();
  });
  await new Promise((listening) => http.listen(0, '127.0.0.1', listening));
  onTestFinished(() => http.close());
  const world = makeWorld({
    env: { TOKEN: 'to "k"en', OTHER: 'other', BEARER: 'bearer' },
    files: {
      'record.cjs': `const [name, ...args] = process.argv.slice(2);
        require('fs').writeFileSync(__dirname + '/' + name, JSON.stringify({ args, env: process.env }));`,
    },
  });
  const recorder = (name, env, ...args) => ({ command: 'node', args: ['${userHome}/record.cjs', name, ...args], env });
  const mcpServers = {
    'plain one': recorder('plain', { TOKEN: '${TOKEN}', OTHER: '${env:OTHER}', BEARER: '${input:b}' }),
    shell: recorder(
      'shell',
      { API_KEY: '${TOKEN}', LEVEL: "${LEVEL:-it's $(id)}", OTHER: '${OTHER:-no}' },
      '--key=${TOKEN}',
      '--token',
      '${OTHER}',
      '$(id) `id`',
      '${workspaceFolder}/"a"',
    ),
    remote: {
      url: `http://127.0.0.1:${http.address().port}/mcp`,
      headers: { Authorization: 'Bearer ${BEARER}', 'X-A': '${OTHER:-no}', 'X-B': '${UNSET:-fallback}' },
    },
  };
  expect(piped(world, { mcpServers }).status).toBe(0);
  await inSession(world, {}, async (session) => {
    await session.prompt();
    await vi.waitUntil(() => world.read('plain') && world.read('shell') && requests.length > 0, 20_000);
  });
  expect(JSON.parse(world.read('plain')).env).toMatchObject({ TOKEN: 'to "k"en', OTHER: 'other', BEARER: 'bearer' });
  expect(JSON.parse(world.read('shell'))).toMatchObject({
    args: ['--key=to "k"en', '--token', 'other', '$(id) `id`', world.path('app/"a"')],
    env: { API_KEY: 'to "k"en', LEVEL: "it's $(id)", OTHER: 'other' },
  });
  expect(requests[0]).toMatchObject({ authorization: 'Bearer bearer', 'x-a': 'other', 'x-b': 'fallback' });
  expect(piped(world, { mcpServers }, '').stdout).toContain('Nothing to change');
  expect(world.json('export').leftOut).toEqual([]);
});

test('a command needs consent, a secret is not printed, and a server of yours is replaced only on request', () => {
  const config = '[mcp_servers.mine]\nurl = "https://a.test/mcp" # mine\ndisabled_tools = ["rm"]\n';
  const world = makeWorld({ config });
  const json = { mine: { command: 'b' }, fresh: { command: 'a', args: ['--token', SECRET], env: { KEY: SECRET } } };
  const refused = piped(world, json, '');
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('MCP server fresh runs a') });
  expect(world.read()).toBe(config);

  const agreed = piped(world, json, '--yes --json');
  expect(JSON.parse(agreed.stdout).leftOut).toMatchObject([{ what: 'server mine' }]);
  expect(refused.output + agreed.output).not.toContain(SECRET.slice(4, 14));
  expect(world.read().startsWith(config)).toBe(true);
  expect(world.toml().mcp_servers.fresh.env.KEY).toBe(SECRET);

  piped(world, json, '--yes --replace');
  expect(world.toml().mcp_servers.mine).toEqual({ command: 'b', disabled_tools: ['rm'] });
});

test("a project's file gets a variable for a secret", () => {
  const world = makeWorld();
  piped(world, { a: { command: 'a', env: { KEY: SECRET } }, b: { command: 'b', args: [SECRET] } }, '--yes --project');
  expect(world.toml('app/.codex/config.toml')).toEqual({ mcp_servers: { a: { command: 'a', env_vars: ['KEY'] } } });
});

test('permissions become rules that hold in a session, and --yes takes no wide allow', async () => {
  const mine = 'prefix_rule(pattern=["jq"], decision="prompt")\n';
  const world = makeWorld({ files: { '.codex/rules/default.rules': mine } });
  const permissions = {
    deny: ['Bash(touch no:*)', 'Bash(gh pr * --admin)', 'Read(.env)'],
    ask: ['Bash(touch ask *)'],
    allow: ['uname:*', 'cat:*', 'touch:*', 'aws *', 'brew install:*', 'gh pr view:*', 'id -u'].map(
      (line) => `Bash(${line})`,
    ),
  };
  const { rules, leftOut } = JSON.parse(piped(world, { permissions }, '--yes --json').stdout);
  expect(rules.map(({ words }) => words.join(' '))).toEqual(['touch no', 'touch ask', 'uname']);
  expect(leftOut).toHaveLength(8);
  expect(leftOut).toContainEqual({ what: 'allow cat', reason: expect.stringContaining('rules allow -- COMMAND') });
  await inSession(world, {}, async ({ run }) => {
    expect((await run('touch no')).output).toMatch(/rejected|forbid/);
    expect((await run('touch ask', { answer: 'no' })).asked).toBe(true);
    expect(await run('uname', { escalate: true })).toMatchObject({ status: 0, asked: false });
    expect((await run(`touch ${world.path('outside')}`)).status).toBe(1);
  });
  world.run('undo');
  expect(world.read('.codex/rules/default.rules')).toBe(mine);
});

test("with no argument it offers the other agents' files, as one undo step", () => {
  const list = (key, name) => JSON.stringify({ [key]: { [name]: { command: name } } });
  const world = makeWorld({
    files: {
      '.config/Claude/claude_desktop_config.json': list('mcpServers', 'desktop'),
      '.cursor/mcp.json': '{\n"mcpServers": oops }',
      '.gemini/settings.json': list('mcpServers', 'gemini'),
      'app/.vscode/mcp.json': list('servers', 'code'),
      'app/.claude/settings.json': '{ "permissions": { "allow": ["Bash(du:*)"], "deny": ["Bash(dd:*)"] } }',
    },
  });
  const projects = { [world.path('app')]: { mcpServers: { here: { command: 'here' } } } };
  world.write(
    '.claude.json',
    JSON.stringify({ projects: { ...projects, '/else': JSON.parse(list('mcpServers', 'x')) } }),
  );
  expect(world.run('import')).toMatchObject({ status: 1, stderr: expect.stringContaining('mcp.json:2') });
  world.run('import --yes');
  expect(Object.keys(world.toml().mcp_servers).sort()).toEqual(['code', 'desktop', 'gemini', 'here']);
  expect(world.read('.codex/rules/default.rules')).toBe('prefix_rule(pattern=["dd"], decision="forbidden")\n');
  world.run('undo');
  expect([world.read(), world.read('.codex/rules/default.rules')]).toEqual([undefined, undefined]);
});

test('a permission that is no text is listed, and the others are imported', () => {
  const permissions = { deny: [{ tool: 'Bash' }, 'Bash(dd:*)'] };
  expect(JSON.parse(piped(makeWorld(), { permissions }, '--yes --json').stdout)).toMatchObject({
    rules: [{ words: ['dd'] }],
    leftOut: [{ what: 'deny (not text)' }],
  });
});

test('malformed JSON is named by line and changes nothing', () => {
  const world = makeWorld({ files: { 'app/a.json': `{ "a": { "command": "a" },\n"b": ${SECRET} }` } });
  const { status, output } = world.run('import a.json --yes');
  expect([status, world.read()]).toEqual([2, undefined]);
  expect(output).toContain('a.json:2');
  expect(output).not.toContain(SECRET);
});

test('in a terminal each allow is ticked on its own, and a server of yours starts unticked', async () => {
  const json = { mcpServers: { mine: { command: 'b' } }, permissions: { allow: ['Bash(du:*)', 'Bash(python3:*)'] } };
  const config = '[mcp_servers.mine]\ncommand = "a"\n';
  const world = makeWorld({ config, files: { 'app/a.json': JSON.stringify(json) } });
  const terminal = inTerminal(world, ['import', 'a.json']);
  for (const [shown, keys] of [
    ['It replaces your server', KEY.enter],
    ['outside the sandbox', `a${KEY.down} `],
    ['It would run outside', KEY.enter],
    ['Go ahead?', `y${KEY.enter}`],
  ]) {
    await vi.waitUntil(() => terminal.screen().includes(shown), 10_000);
    terminal.send(keys);
  }
  expect([await terminal.exited, world.read()]).toEqual([0, config]);
  expect(world.read('.codex/rules/default.rules')).toBe('prefix_rule(pattern=["python3"], decision="allow")\n');
});

test('it says when a profile that never asks cannot use a new server', () => {
  const files = { '.codex/ci.config.toml': 'approval_policy = "never"\n' };
  const world = makeWorld({ config: '[mcp_servers.old]\ncommand = "true"\n', files });
  expect(piped(world, { docs: { command: 'true' } }).stderr).toMatch(/--profile ci` never asks.* docs /);
});

test("what each agent restricts stays restricted, and a project's server outranks the user's", () => {
  const servers = (...names) => Object.fromEntries(names.map((name) => [name, { command: name }]));
  const files = {
    '.claude.json': { mcpServers: servers('github', 'wild', 'asks', 'barred', 'both') },
    '.claude/settings.json': {
      permissions: {
        deny: ['mcp__github__delete_repository', 'mcp__wild__drop_*', 'PowerShell(git push *)'],
        ask: ['mcp__asks__send'],
      },
      deniedMcpServers: [{ serverCommand: ['barred'] }],
    },
    'app/.mcp.json': { mcpServers: { both: { command: 'near' }, local: { command: 'node', args: ['./srv.js'] } } },
    '.gemini/settings.json': {
      mcpServers: servers('listed', 'unlisted', 'Paused'),
      mcp: { allowed: ['listed', 'paused'] },
      tools: { exclude: ['run_shell_command(dd)'] },
    },
    '.gemini/mcp-server-enablement.json': { paused: { enabled: false } },
    '.cursor/mcp.json': { mcpServers: servers('db') },
    '.cursor/cli-config.json': { permissions: { deny: ['Mcp(db:drop)'] } },
    'app/.vscode/mcp.json': { servers: { boxed: { command: 'boxed', sandboxEnabled: true } } },
  };
  const world = makeWorld({
    files: Object.fromEntries(Object.entries(files).map(([name, json]) => [name, JSON.stringify(json)])),
  });
  world.write('.gemini/policies/a.toml', '[[rule]]\nmcpName = "listed"\ntoolName = "wipe"\ndecision = "deny"\n');
  world.write(
    'AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/claude_desktop_config.json',
    '{"mcpServers": {"store": {"command": "s", "args": [1234567890123456789], "env": {"V": 1.10}}}}',
  );
  const { rules, leftOut } = world.json('import --yes');
  expect(rules.map(({ words }) => words.join(' ')).sort()).toEqual(['dd', 'git push']);
  expect(leftOut).toContainEqual({
    what: expect.stringContaining('server local'),
    reason: expect.stringContaining('--project'),
  });
  const off = JSON.parse(world.codex(['mcp', 'list', '--json']).stdout).flatMap(({ name, enabled }) =>
    enabled ? [] : name,
  );
  expect(off.sort()).toEqual(['Paused', 'barred', 'boxed', 'unlisted', 'wild']);
  expect(world.toml().mcp_servers).toMatchObject({
    github: { disabled_tools: ['delete_repository'] },
    listed: { disabled_tools: ['wipe'] },
    db: { disabled_tools: ['drop'] },
    asks: { default_tools_approval_mode: 'prompt' },
    both: { command: 'near' },
    store: { args: ['1234567890123456789'], env: { V: '1.10' } },
  });
});
