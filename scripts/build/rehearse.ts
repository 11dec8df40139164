import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import { build } from 'rolldown';
import { SNAPSHOT_CATALOG } from '../../src/model/catalog.ts';

const CONFIG = `# A config with the usual kinds of value
model = "gpt-5" # and a comment
notify = ['true', "--token=x"]
project_doc_max_bytes = 65_536
network_access = true

[features]
memories = true

[mcp_servers.docs]
command = "docs"
env = { API_TOKEN = "x" }
startup_timeout_sec = 1.5

[[hooks.Stop]]
hooks = [{ type = "command", command = "true" }]

[projects."/nowhere"]
trust_level = "trusted"
`;

/** Takes the place of Codex, only so that the code that starts a process gets compiled. */
const ANSWERING_SCRIPT = `#!/bin/sh\necho "codex-cli ${SNAPSHOT_CATALOG.version} config"\necho "No MCP server named" >&2\n`;

const WIZARD_KEYS = '\x1b[B\x1b[C\r\r\x1b[A\r \r\r\r';

const COMMANDS = [
  '--help',
  'trust . --yes',
  'profile add inspect --yes',
  'set web_search live',
  'get notify',
  'explain',
  'profile list',
  'trust --list',
  'apply team.toml --yes',
];

/** Runs the common commands of a fresh build in a scratch home, and keeps the code that V8 compiles for them. */
export async function rehearse(outdir: string): Promise<void> {
  const home = mkdtempSync(join(tmpdir(), 'codex-setup-build-'));
  try {
    const recorder = join(home, 'record.cjs');
    await build({ input: 'scripts/build/record.ts', platform: 'node', output: { file: recorder, format: 'cjs' } });
    mkdirSync(join(home, '.codex'));
    writeFileSync(join(home, '.codex', 'config.toml'), CONFIG);
    writeFileSync(join(home, 'team.toml'), '[analytics]\nenabled = false\n');
    writeFileSync(join(home, 'codex'), ANSWERING_SCRIPT, { mode: 0o755 });
    const env = {
      HOME: home,
      USERPROFILE: home,
      LOCALAPPDATA: home,
      CODEX_HOME: join(home, '.codex'),
      TMPDIR: home,
      PATH: home,
    };
    for (const args of [[], ...COMMANDS.map((command) => command.split(' '))]) {
      // A rehearsal that fails costs only speed.
      const options = { cwd: home, env, extendEnv: false, reject: false, timeout: 20_000 };
      const run = execa(process.execPath, ['--require', recorder, resolve(outdir, 'cli.js'), ...args], options);
      run.stdin.write(WIZARD_KEYS);
      await run;
    }
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
