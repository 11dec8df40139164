import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { inTerminal } from '../support/terminal.ts';
import { CLI, makeWorld } from '../support/world.ts';

function worldWithProgram() {
  const world = makeWorld({
    config: '[mcp_servers.docs]\ncommand = "docs"\n[mcp_servers."$(touch ran)"]\ncommand = "x"\n',
    files: { '.codex/audit.config.toml': '', '.codex/$(touch ran).config.toml': '', 'app/team file.toml': '' },
  });
  fs.symlinkSync(CLI, `${world.bin}/codex-setup`);
  return world;
}

/** What is typed before the Tab key, and the arguments that the line then holds. */
const LINES = [
  ['profile ren', 'profile rename'],
  ['help expl', 'help explain'],
  ['explain --prof', 'explain --profile'],
  ['-C . explain -p ', '-C . explain -p audit'],
  ['init --effort=xh', 'init --effort=xhigh'],
  ['set history.p', 'set history.persistence'],
  ['set default_permissions :wo', 'set default_permissions :workspace'],
  ['doctor --file=te', 'doctor --file=team\\ file.toml'],
  ['apply te', 'apply team\\ file.toml'],
];

const SHELLS = [
  ['bash', ['--norc'], 'eval "$(codex-setup completion bash)"'],
  ['zsh', ['-f'], 'autoload compinit; compinit -u -D; source <(codex-setup completion zsh)'],
];

const isMissing = (shell) => spawnSync(shell, ['--version']).error !== undefined;

describe('completion', () => {
  for (const [shell, args, load] of SHELLS) {
    it.skipIf(isMissing(shell))(`works in ${shell}`, async () => {
      const world = worldWithProgram();
      const terminal = inTerminal(world, args, { command: shell });
      await terminal.press(`${load}; echo ready$((1+1))\r`, 'ready2');
      for (const [typed, completed] of LINES)
        await terminal.press(`\x15codex-setup ${typed}\t`, `codex-setup ${completed}`);
      expect(world.read('app/ran')).toBeUndefined();
    });
  }

  it.skipIf(isMissing('fish'))('works in fish', () => {
    const asks = LINES.map(([typed]) => `complete -C 'codex-setup ${typed}'`);
    const script = ['codex-setup completion fish | source', ...asks].join('\n');
    const { stdout } = worldWithProgram().exec('fish', ['--no-config', '-c', script]);
    const lastWords = LINES.map(([, completed]) =>
      completed
        .split(/(?<!\\) /)
        .at(-1)
        .replace('\\', ''),
    );
    expect(stdout.match(/^[^\t\n]+/gm)).toEqual(lastWords);
  });

  it.each([
    ['set mcp_servers.d', expect.arrayContaining(['mcp_servers.docs.enabled'])],
    ['set approval_policy ', ['never', 'on-request']],
    ['set features.hooks ', ['false', 'true']],
    ['set features.codex_h', []],
    ['get hist', ['history.max_bytes', 'history.persistence']],
    ['profile add x --from ', ['audit', 'ci', 'deep_review', 'inspect', 'quick']],
    ['trust --list --l', []],
    ['--permissions pro', ['project-edit']],
  ])('offers the right words after "%s"', (line, expected) => {
    const { stdout } = worldWithProgram().run(['__complete', 'zsh', ...line.split(' ')]);
    expect((stdout.match(/^.*(?=\t)/gm) ?? []).sort()).toEqual(expected);
  });

  it('refuses another shell', () => {
    expect(makeWorld().run('completion bsah')).toMatchObject({ status: 2, stdout: '' });
  });
});

it('a narrow terminal gets the script with its lines whole', async () => {
  const world = makeWorld();
  const terminal = inTerminal(world, ['completion', 'bash'], { cols: 40 });
  expect(await terminal.exited).toBe(0);
  expect(terminal.raw().replaceAll('\r\n', '\n')).toContain(world.run('completion bash').stdout);
});
