import { describe, expect, it } from 'vitest';
import { makeWorld } from '../support/world.ts';

const worldWith = (config, incoming, files = {}) =>
  makeWorld({ config, files: { 'app/team.toml': incoming, ...files } });

const hook = (command, more = '') => `[[hooks.Stop]]\nhooks = [{ type = "command", command = "${command}"${more} }]\n`;
const DOCS = '[mcp_servers.docs]\ncommand = "docs"\n';
const STRANGERS_TRUST = '[projects."/theirs"]\ntrust_level = "trusted"\n';

describe('apply', () => {
  it('merges, keeps comments and state, and has nothing to do the second time', () => {
    const local = '# Mine\nmodel = "gpt-5.5" # why\n\n[projects."/mine"]\ntrust_level = "untrusted"\n';
    const world = worldWith(local, `model = "gpt-6-sol"\n\n# Calm\n[tui]\nanimations = false\n${STRANGERS_TRUST}`);
    expect(world.run('apply team.toml --check').status).toBe(1);
    expect(world.read()).toBe(local);
    expect(world.run('apply team.toml').stderr).toMatch(/Not applied:\n +projects/);
    expect(world.read()).toMatch(/^# Mine\nmodel = "gpt-6-sol" # why\n.*# Calm\n\[tui\]/s);
    expect(world.toml().projects).toEqual({ '/mine': { trust_level: 'untrusted' } });
    expect(world.loads({ strict: true })).toBe(true);
    expect(world.json('apply team.toml').changed).toBe(false);
    expect(world.json('apply team.toml --check').drift).toBe(false);
  });

  it('creates a profile with the whole text', () => {
    const text = '# For CI\n\n# More\nmodel = "gpt-5.5"\n';
    const world = worldWith(undefined, `${text}\n${STRANGERS_TRUST}`);
    expect(world.run('apply team.toml -p ci').status).toBe(0);
    expect([world.read('.codex/ci.config.toml'), world.read()]).toEqual([text, undefined]);
  });

  it('adds hooks beside local ones, and updates one in place', () => {
    const world = worldWith(hook('mine') + hook('lint'), hook('lint', ', timeout = 9') + hook('new'));
    expect(world.run('apply team.toml --yes').stderr).toMatch(
      /runs:\n.*Stop hook runs lint \(timeout = 9\)\n.*Stop hook runs new\n.*not trusted yet/,
    );
    const handlers = world.toml().hooks.Stop.flatMap(({ hooks }) => hooks);
    expect(handlers.map(({ command, timeout }) => command + (timeout ?? ''))).toEqual(['mine', 'lint9', 'new']);
    expect(world.run('apply team.toml --check').status).toBe(0);
  });

  it('never replaces a secret with a stand-in', () => {
    const servers = (key) =>
      `${DOCS}env = { TOKEN = "${key}" }\n[mcp_servers.b]\ncommand = "b"\nargs = ["--key=${key}"]\n`;
    const world = worldWith(servers('hush'), servers('${KEY}'));
    expect(world.run('apply team.toml --yes').output).not.toContain('hush');
    expect(world.read()).toBe(servers('hush'));
  });

  it('moves a server from a command to a URL', () => {
    const world = worldWith(`${DOCS}env = { TOKEN = "hush" }\n`, '[mcp_servers.docs]\nurl = "http://127.0.0.1:9"\n');
    expect(world.run('apply team.toml --yes').status).toBe(0);
    expect(world.read()).toContain('# env = { TOKEN = "hush" }');
    expect(world.loads({ strict: true })).toBe(true);
  });

  it('moves a server that signs in from a URL to a command', () => {
    const local = '[mcp_servers.docs]\nurl = "http://127.0.0.1:9"\nauth = "oauth"\nhttp_headers_helper = "true"\n';
    const world = worldWith(local, DOCS);
    expect(world.run('apply team.toml --yes').status).toBe(0);
    expect(world.toml().mcp_servers).toEqual({ docs: { command: 'docs' } });
    expect(world.loads({ strict: true })).toBe(true);
  });

  it.each([
    ['', DOCS, 'MCP server docs runs docs'],
    [`${DOCS}env.NODE_OPTIONS = "a"\n`, 'mcp_servers.docs.env.NODE_OPTIONS = "b"', 'NODE_OPTIONS = "b"'],
    [`${DOCS}enabled = false\n`, 'mcp_servers.docs.enabled = true', 'docs is switched on and runs docs'],
    ['notify = ["a"]\n', 'notify = ["b"]', 'notify runs b'],
    [hook('a --token one'), hook('a --token two'), 'Stop hook runs a'],
    ['', 'openai_base_url = "http://127.0.0.1:9"', 'openai_base_url'],
    ['', 'model_provider = "ollama"', 'model_provider'],
    ['', 'approval_policy = "never"', 'Codex asks nothing'],
    ['', 'sandbox_workspace_write.network_access = true', 'reach the network'],
    ['sandbox_mode = "read-only"\n', 'default_permissions = ":danger-full-access"', 'no sandbox'],
    [DOCS, 'mcp_servers.docs.default_tools_approval_mode = "approve"', 'approval_mode'],
    ['shell_environment_policy.inherit = "none"\n', 'shell_environment_policy.inherit = "all"', 'your environment'],
    ['apps._default.destructive_enabled = false\n', 'apps._default.destructive_enabled = true', 'destructive_enabled'],
    ['apps._default.open_world_enabled = false\n', 'apps.mail.open_world_enabled = true', 'mail.open_world_enabled'],
    ['allow_login_shell = false\n', 'allow_login_shell = true', 'allow_login_shell'],
    ['', 'browser_use.default_origin_policy.uploads = "allow"', 'uploads'],
    ['forced_login_method = "chatgpt"\n', 'forced_login_method = "api"', 'forced_login_method'],
    [`${DOCS}disabled_tools = ["rm"]\n`, 'mcp_servers.docs.disabled_tools = []', 'docs'],
  ])('over %j, needs consent for %j', (local, incoming, named) => {
    const world = worldWith(local, incoming);
    const { status, stderr } = world.run('apply team.toml');
    expect([status, world.read()]).toEqual([1, local]);
    expect(stderr.slice(stderr.indexOf('\n! '))).toContain(named);
    expect(stderr).toContain('--yes');
  });

  it('needs consent for access that only a profile gains', () => {
    const local = 'default_permissions = ":read-only"\n[permissions.dev]\nextends = ":workspace"\n';
    const files = { '.codex/dev.config.toml': 'default_permissions = "dev"\n' };
    const { stderr } = worldWith(local, 'permissions.dev.network.enabled = true', files).run('apply team.toml');
    expect(stderr).toContain('reach the network (with --profile dev)');
  });

  it('warns of an empty file', () => {
    expect(worldWith(DOCS, '').run('apply team.toml --check').stderr).toContain('holds no settings');
  });

  it('needs none for a timeout, or for less access', () => {
    const incoming = `sandbox_mode = "read-only"\napps._default.destructive_enabled = false\n${DOCS}tool_timeout_sec = 9\n`;
    expect(worldWith(DOCS, incoming).run('apply team.toml').status).toBe(0);
  });

  it.each([
    ['.', '', 2, 'holds no setup'],
    ['absent.toml', '', 2, 'There is no such file'],
    ['team.toml', 'a = 1\nmodel = "x', 2, 'team.toml:2'],
    ['team.toml', `${DOCS}env.TOKEN = "********"`, 2, 'mask of a secret'],
    ['team.toml', '\n\n\n[history]\npersistence = "save"', 1, 'team.toml:5'],
  ])('refuses %s holding %j', (name, incoming, code, message) => {
    const world = worldWith('model = "gpt-5.5"\n', incoming);
    const { status, stderr } = world.run(['apply', name, '--yes']);
    expect([status, world.read()]).toEqual([code, 'model = "gpt-5.5"\n']);
    expect(stderr).toContain(message);
  });
});
