import { describe, expect, it } from 'vitest';
import { inTerminal } from '../support/terminal.ts';
import { makeWorld } from '../support/world.ts';

const PORTABLE = '\uFEFF# Mine\r\nmodel\t= "gpt-5.5" # fast\r\n\r\n[tui]\r\nanimations = false\r\n';
const STATE = `
[tui.model_availability_nux]
"gpt-5.5" = 4

# A client's repository
[projects."/work/client"]
trust_level = "trusted"

[notice]
hide_full_access_warning = true

[hooks.state."config.toml:stop:0:0"]
trusted_hash = "sha256:00"
`;

const SECRETS = `model_provider = "corp"
notify = ["curl", "-H", "Authorization: Bearer hush1A", "http://127.0.0.1:9"]
# api_key = "hush2"
# The docs server takes hush33 too

[model_providers.corp]
name = "Corp"
base_url = "http://me:hush4@127.0.0.1:9/v1"

[mcp_servers.docs]
command = "uvx"
args = ["--from", "git+ssh://git@example.com/docs"]
env = { DOCS_TOKEN = "hush33", MODE = "quiet" }

[mcp_servers.web]
url = "http://127.0.0.1:9/mcp"
[mcp_servers.web.http_headers]
X-Team = "hush5" # was hush6
# X-Old = "hush7"

# [mcp_servers.off]
# args = ["--token",
#   "hush8"]

[mcp_servers.flagged]
command = "flagged"
args = ["--api-key", "hush9"]

[[hooks.Stop]]
hooks = [{ type = "command", command = "TOKEN=hush10 report" }, { type = "command", command = "lint" }]

[[hooks.Stop]]
hooks = [{ type = "command", command = "report --password hush11" }]
`;

describe('export', () => {
  it('prints the exact text without machine state, and lists what it left out', () => {
    const { status, stdout, stderr } = makeWorld({ config: PORTABLE + STATE }).run('export');
    expect([status, stdout]).toEqual([0, PORTABLE]);
    expect(stderr).toMatch(/projects +1 trust entry\n +notice .*\n +hooks.state .*\n +tui.model_availability_nux/);
  });

  it('leaks no secret, and what stays loads in Codex', () => {
    const world = makeWorld({ config: SECRETS });
    const { stdout, output } = world.run('export');
    expect(output + world.run('export --json').output).not.toContain('hush');
    world.write('.codex/config.toml', stdout);
    expect(world.loads({ strict: true })).toBe(true);
    expect(world.toml()).toEqual({
      mcp_servers: {
        docs: { command: 'uvx', args: ['--from', 'git+ssh://git@example.com/docs'], env: { MODE: 'quiet' } },
        web: { url: 'http://127.0.0.1:9/mcp' },
      },
      hooks: { Stop: [{ hooks: [{ type: 'command', command: 'lint' }] }] },
    });
  });

  it('keeps what only resembles a secret', () => {
    const kept = `# Where to keep login credentials: file (default). Maps use { key = value }.
[mcp_servers.a]
command = "a"
args = ["--sort-key", "name", "--auth", "oauth", "--no-auth", "serve", "-H", "Accept: text/plain"]
env = { MAX_TOKEN = "4096" }

[mcp_servers.b]
url = "http://127.0.0.1:9/@scope/pkg"
[mcp_servers.b.http_headers]
Accept = "application/json"
Content-Type = "application/json"
X-Region = "us-east-1"
`;
    const secret = 'X-Id = "a8Fk2Lq9"\nX-Version = "0123456789abcdef01234567"\n';
    expect(makeWorld({ config: kept + secret }).run('export').stdout).toBe(kept);
  });

  it('changes nothing when applied to the config that it came from', () => {
    const world = makeWorld({ config: SECRETS + STATE });
    world.write('app/team.toml', world.run('export').stdout);
    expect(world.run('apply team.toml --check').status).toBe(0);
  });

  it('warns of the tables that apply would refuse', () => {
    expect(makeWorld({ config: '[profiles.fast]\nmodel = "gpt-5.5"\n' }).run('export').stderr).toContain(
      'doctor --fix',
    );
  });

  it("prints a profile's file, and refuses an unknown or broken one", () => {
    const world = makeWorld({
      files: { '.codex/ci.config.toml': PORTABLE, '.codex/bad.config.toml': 'token = "hush' },
    });
    expect(world.json('export -p ci')).toMatchObject({ text: PORTABLE, leftOut: [] });
    expect(world.run('export -p cj')).toMatchObject({ status: 2, stdout: '' });
    expect(world.run('export -p bad')).toMatchObject({ status: 1, stdout: '' });
  });
});

it('does not break a long line in a terminal, where it may be copied from', async () => {
  const line = `developer_instructions = "${'Keep answers short. '.repeat(8)}"`;
  const terminal = inTerminal(makeWorld({ config: `${line}\n` }), ['export']);
  expect(await terminal.exited).toBe(0);
  expect(terminal.raw()).toContain(line);
});
