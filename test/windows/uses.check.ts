import { expect, test, vi } from 'vitest';
import { startAppServer } from '../support/app-server.ts';
import { inSession } from '../support/session.ts';
import { inTerminal, KEY } from '../support/terminal.ts';
import { makeWindows } from './world.ts';

const PATIENCE = { timeout: 120_000 };

async function configIn(world, cwd = 'app') {
  const { call, close } = await startAppServer(world, { cwd });
  return (await call('config/read', { cwd: world.windowsPath(cwd) }).finally(close)).config;
}

async function loads(world, ...flags) {
  const { stderr } = await world.codex([...flags, 'mcp', 'get', 'absent']);
  return stderr.includes('No MCP server named') || stderr;
}

test('Enter six times in the wizard leaves Codex able to edit', async () => {
  const world = makeWindows();
  // Node aborts in a console that has no title.
  const terminal = inTerminal(world, ['/c', 'title wizard & codex-setup'], { command: 'cmd', cols: 120, rows: 50 });
  // Wine's console does not act on escape sequences, so only the text is looked at, and not the layout.
  const textSoFar = () => terminal.scrollback().replace(/\s+/g, '');
  for (const cue of ['1of6', '2of6', 'Windowssandbox', '4of6', '5of6', 'loadsit']) {
    await vi.waitFor(() => expect(textSoFar()).toContain(cue), PATIENCE);
    terminal.send(KEY.enter);
  }
  expect(await terminal.exited).toBe(0);
  await inSession(world, {}, (session) => session.run('echo x > new.txt', { answer: 'no' }));
  expect(world.read('app/new.txt')).toContain('x');
});

test('trust from a subfolder writes the key that Codex looks up', async () => {
  const files = { 'app/.codex/config.toml': 'model_verbosity = "low"\n', 'app/Sub/a': '' };
  const world = makeWindows({ files });
  expect((await configIn(world, 'app/Sub')).model_verbosity).toBeNull();
  expect((await world.run('trust . --yes', { cwd: 'app/Sub' })).status).toBe(0);
  expect(world.read()).toBe(world.trustEntry());
  expect((await configIn(world, 'app/Sub')).model_verbosity).toBe('low');
});

test('a profile is added, loads, and is taken away by undo', async () => {
  const world = makeWindows();
  expect((await world.run('profile add deep_review')).status).toBe(0);
  expect(world.toml('.codex/deep_review.config.toml')).toHaveProperty('model_reasoning_effort');
  expect(await loads(world, '--profile', 'deep_review')).toBe(true);
  expect((await world.run('undo --yes')).status).toBe(0);
  expect(world.read('.codex/deep_review.config.toml')).toBeUndefined();
});

test('doctor --fix repairs a config that Codex refuses, and undo brings it back', async () => {
  const config =
    '# mine\r\nprofile = "nul"\r\nlog_dir = "C:\\users\\me\\logs"\r\n\r\n[profiles.nul]\r\nmodel_verbosity = "low"\r\n';
  const world = makeWindows({ config });
  expect(await loads(world)).not.toBe(true);
  expect((await world.run('doctor --fix --yes')).status).toBe(0);
  expect(await configIn(world)).toMatchObject({ model_verbosity: 'low', log_dir: 'C:\\users\\me\\logs' });
  expect((await world.run('undo --yes')).status).toBe(0);
  expect(world.read()).toBe(config);
});

test('doctor names what misleads on Windows, and its remedy for a missing sandbox works', async () => {
  const world = makeWindows({ files: { '.codex/managed_config.toml': '' } });
  const verbatim = `[projects.'\\\\?\\${world.windowsPath('app')}']\ntrust_level = "trusted"\n`;
  world.write('.codex/config.toml', verbatim + world.trustEntry('app', 'untrusted'));
  const { findings } = await world.json('doctor');
  expect(findings.map(({ id }) => id)).toEqual(
    expect.arrayContaining(['windows-sandbox', 'trust-conflict', 'unread-config']),
  );
  const { remedy } = findings.find(({ id }) => id === 'windows-sandbox');
  await world.run(/`codex-setup (.*?)`/.exec(remedy)[1]);
  expect(await inSession(world, {}, ({ sandbox }) => sandbox.type)).toBe('workspaceWrite');
});

test('a session obeys the rule that was saved, as `rules test` says', async () => {
  const world = makeWindows({ config: 'sandbox_mode = "danger-full-access"\n' });
  expect((await world.run('rules forbid -- git push')).status).toBe(0);
  expect(JSON.parse((await world.run('rules test --json -- git push -f')).stdout).decision).toBe('forbidden');
  const check = ['execpolicy', 'check', '--rules', world.windowsPath('.codex/rules/default.rules'), 'git', 'push'];
  expect(JSON.parse((await world.codex(check)).stdout).decision).toBe('forbidden');
});
