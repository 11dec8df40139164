import * as fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { inSession } from '../support/session.ts';
import { inTerminal } from '../support/terminal.ts';
import { CLI, folderInRealTmp, makeWorld } from '../support/world.ts';

const LISTEN = `node -e "require('net').createServer().listen(0, '127.0.0.1', () => process.exit())"`;
const LISTEN_ON_SOCKET = LISTEN.replace("0, '127.0.0.1'", "require('os').tmpdir() + '/a.sock'");
const PROJECT_FILE = 'app/.codex/config.toml';

/** A project whose Makefile has these recipes. Each notes its runs, and a login shell keeps the world's PATH. */
function project(recipes, { trusted = true, config = '', files } = {}) {
  const rules = Object.entries(recipes).map(([name, recipe]) => `${name}:\n\t@echo ${name} >> runs\n\t@${recipe}\n`);
  const world = makeWorld({ files: { 'app/Makefile': rules.join(''), ...files } });
  world.write('.bash_profile', `PATH=${world.env.PATH}\n`);
  if (trusted) world.write('.codex/config.toml', config + world.trustEntry());
  return world;
}

const runsOf = (world) => world.read('app/runs')?.trim().split('\n') ?? [];
const summary = ({ commands }) =>
  commands.map(({ command, before, after, blocks }) => [command, before, after, ...blocks.map(({ kind }) => kind)]);
const inLoginShell = (world, line) => inSession(world, {}, (session) => session.run(line, { login: true }));

describe('fit', () => {
  it('trusts, saves the least in the project as one step, runs nothing that deploys, and a session then passes', async () => {
    const world = project({ build: 'true', test: LISTEN, lint: './deploy.sh' }, { trusted: false });
    const { status, stdout } = world.run('fit --yes --json');
    expect([status, ...summary(JSON.parse(stdout))]).toEqual([
      0,
      ['make build', true, true],
      ['make test', false, true, 'localhost'],
    ]);
    expect(runsOf(world)).toEqual(['build', 'test', 'test', 'build']);
    expect(world.read(PROJECT_FILE)).not.toContain(world.root);
    expect(world.read()).not.toContain('network_access');
    expect(await inLoginShell(world, 'make test')).toMatchObject({ status: 0, asked: false });
    expect(world.run('undo').status).toBe(0);
    expect([world.read(), world.read(PROJECT_FILE)]).toEqual([undefined, undefined]);
  });

  it('asks once at a terminal, where the person can pick all projects', async () => {
    const world = project({ test: LISTEN });
    const terminal = inTerminal(world, ['fit'], { rows: 60 });
    await terminal.see('Save to');
    expect(terminal.screen()).toMatch(/✖ make test +it needs localhost[\s\S]*in this project only/);
    terminal.send('a\r');
    expect(await terminal.exited).toBe(0);
    expect(terminal.screen()).toContain('1 of 1 pass, with no question asked.');
    expect([world.read(PROJECT_FILE), world.toml().sandbox_workspace_write.network_access]).toEqual([undefined, true]);
  });

  it('names Unix sockets, which only a person can save, and never the whole network', async () => {
    const world = project({ test: LISTEN_ON_SOCKET });
    const [{ blocks, after, change }] = world.json('fit --yes').commands;
    expect([after, blocks.at(-1).kind, runsOf(world).length]).toEqual([false, 'sockets', 3]);
    expect(world.read()).toBe(world.trustEntry());
    world.exec('/bin/sh', ['-c', change.replaceAll('codex-setup ', `node ${CLI} `)]);
    expect(await inLoginShell(world, 'make test')).toMatchObject({ status: 0, asked: false });
  });

  it("leaves room in a trial's temp folder for a socket with a name as long as Chromium's", () => {
    const world = project({ test: `test $\${#TMPDIR} -le ${107 - 46} && ${LISTEN_ON_SOCKET}` });
    expect(world.json('fit --yes').commands[0].blocks.at(-1).kind).toBe('sockets');
  });

  it('with --yes saves the localhost of a suite that needs Unix sockets too', () => {
    const world = project({ test: `${LISTEN} && ${LISTEN_ON_SOCKET}` });
    expect(summary(world.json('fit --yes'))).toEqual([['make test', false, false, 'localhost', 'sockets']]);
    expect(world.read(PROJECT_FILE)).toContain('allow_local_binding');
    expect(world.read()).not.toContain('unix_sockets');
  });

  it('offers Unix sockets to a suite that then fails by itself, and not to a program that then cannot start', async () => {
    const failing = inTerminal(project({ test: `${LISTEN_ON_SOCKET} && echo expected 2, got 3 && false` }), ['fit']);
    await failing.see('Tests can use Unix sockets');
    failing.send('n\r');
    const starts = `test -d ${folderInRealTmp()} || { echo no runtime: not found; exit 1; }`;
    const stopped = project({ test: `${starts}; ${LISTEN_ON_SOCKET}` });
    const terminal = inTerminal(stopped, ['fit']);
    expect([await failing.exited, await terminal.exited, stopped.read()]).toEqual([1, 1, stopped.trustEntry()]);
    expect(terminal.screen()).not.toContain('To grant');
    expect(terminal.screen()).toContain('It fails with Unix sockets too');
  });

  it("keeps npm from asking the proxy, which would kill a teammate's command", () => {
    const world = project({ test: LISTEN }, { files: { 'app/package.json': '{}' } });
    world.run('fit --yes');
    expect(world.toml(PROJECT_FILE).shell_environment_policy.set.npm_config_update_notifier).toBe('false');
  });

  it('offers to open a file that the hidden home of Unix sockets keeps from the command', async () => {
    const world = project({ test: `cat ~/crates/a && ${LISTEN_ON_SOCKET}` }, { files: { 'crates/a': '' } });
    const terminal = inTerminal(world, ['fit'], { rows: 60 });
    await terminal.see('Try it?');
    terminal.send('y\r');
    await terminal.see('Save to');
    terminal.send('\r');
    expect(await terminal.exited).toBe(0);
    expect(await inLoginShell(world, 'make test')).toMatchObject({ status: 0, asked: false });
  });

  it('names the real /tmp and its cost, and grants it neither to --yes nor to Enter', async () => {
    const path = `'/tmp/codex-setup-test-' + Math.random() + '.sock'`;
    const world = project({
      test: `node -e "const s = require('net').createServer().listen(${path}, () => s.close())"`,
    });
    const [{ blocks, notes }] = world.json('fit --yes').commands;
    expect(blocks.at(-1)).toMatchObject({ kind: 'tmp', confirmed: false });
    expect(notes.join()).toContain("ssh-agent's and tmux's");
    const terminal = inTerminal(world, ['fit'], { rows: 60 });
    await terminal.see('Try it?');
    terminal.send('y\r');
    await terminal.see('Save to');
    terminal.send('\r');
    expect([await terminal.exited, world.read()]).toEqual([1, world.trustEntry()]);
  });

  it('prints the command for the real /tmp, which explain and doctor report, and --allow sockets takes back', async () => {
    const seesTmp = `test -d ${folderInRealTmp()}`;
    const world = project({ test: `${seesTmp} || { echo /tmp/a: No such file; false; } && ${LISTEN_ON_SOCKET}` });
    const [{ change }] = world.json('fit --yes').commands;
    const line = change.replaceAll('codex-setup ', `node ${CLI} `);
    expect(world.exec('/bin/sh', ['-c', line]).stderr).toContain('needs your consent');
    world.exec('/bin/sh', ['-c', `${line} --yes`]);
    expect((await inLoginShell(world, 'make test')).status).toBe(0);
    expect(world.run('explain').stdout).toContain('yours in /tmp');
    expect(world.json('doctor').findings.map(({ id }) => id)).toContain('open-sockets');
    world.run('init --yes --allow sockets');
    expect((await inLoginShell(world, seesTmp)).status).toBe(1);
  });

  it("unsets NO_COLOR in one project's sandbox, and gives a teammate the start-up file for it", async () => {
    const test = 'test -z "$$NO_COLOR" || { echo expected colours; false; }';
    const world = project({ test });
    expect(world.run('fit --yes').stdout).not.toContain('codex_file');
    expect([runsOf(world).length, fs.readdirSync(world.tmp)]).toEqual([3, []]);
    expect(world.read()).not.toContain('COLOR');
    const teammate = project({ test }, { files: { [PROJECT_FILE]: world.read(PROJECT_FILE) } });
    expect(summary(teammate.json('fit --yes'))).toEqual([['make test', false, true, 'color']]);
    const statuses = await inSession(teammate, {}, async (session) => [
      (await session.run('make test', { login: true })).status,
      (await session.run('make test', { escalate: true })).status,
    ]);
    expect(statuses).toEqual([0, 2]);
  });

  it('says that package.json cannot be read', () => {
    const { status, stderr } = makeWorld({ files: { 'app/package.json': '{ "scripts": ' } }).run('fit --yes');
    expect([status, stderr.includes('package.json is not valid JSON')]).toEqual([1, true]);
  });

  it('offers no grant that breaks another command', async () => {
    const world = project({ build: 'cat ~/settings', test: LISTEN_ON_SOCKET }, { files: { settings: '' } });
    const terminal = inTerminal(world, ['fit'], { rows: 60 });
    await terminal.see('Save to');
    expect(terminal.screen()).toContain('`make build` fails with Unix sockets of its own, so that is not saved.');
    terminal.send('n\r');
    expect([await terminal.exited, world.read(), world.read(PROJECT_FILE)]).toEqual([1, world.trustEntry(), undefined]);
  });

  it("does not count a pass in which a Node child's output was lost", async () => {
    const child = `require('child_process').spawn(process.execPath, ['-p', '6 * 7']).stdout.pipe(process.stdout)`;
    const world = project({ test: `node -e "${child}"` });
    expect(summary(world.json('fit --yes'))).toEqual([['make test', false, true, 'localhost']]);
    expect((await inLoginShell(world, 'make test')).output).toContain('42');
  });

  it("keeps the user's PATH where a login shell loses it", async () => {
    const world = project({ test: 'own-tool' }, { files: { 'tools/own-tool': '' } });
    fs.chmodSync(world.path('tools/own-tool'), 0o755);
    world.env.PATH += `:${world.path('tools')}`;
    expect(summary(world.json('fit --yes'))).toEqual([['make test', false, true, 'shell']]);
    expect(world.toml(PROJECT_FILE)).toEqual({ allow_login_shell: false });
    expect((await inLoginShell(world, 'make test')).status).toBe(0);
  });

  it.each([
    ['would count in every project', 'fit --yes', 'default_permissions = ":workspace"\n'],
    ['has no consent', 'fit', ''],
    ['is a dry run', 'fit --yes --dry-run', ''],
  ])('saves no grant that %s', (_, args, config) => {
    const world = project({ test: LISTEN }, { config });
    const { status, stdout } = world.run(args);
    expect([status, world.read(), world.read(PROJECT_FILE)]).toEqual([1, config + world.trustEntry(), undefined]);
    expect(stdout).toContain(config ? 'codex-setup init --allow localhost --yes' : 'allow_local_binding');
  });

  it('with --yes neither trusts nor runs a project whose own settings are risky', () => {
    const world = project(
      { test: 'true' },
      { trusted: false, files: { [PROJECT_FILE]: 'approval_policy = "never"\n[mcp_servers.a]\ncommand = "a"\n' } },
    );
    const { status, stderr } = world.run('fit --yes');
    expect([status, runsOf(world), world.read()]).toEqual([1, [], undefined]);
    expect(stderr).toContain('codex-setup trust .');
  });

  it('clears the sandbox only on evidence, and names what Codex cannot grant', () => {
    const world = project({ build: 'echo "/dev/nvidia0: No such file"; false', test: 'echo 1 is not 2; false' });
    const { commands, fix } = world.json('fit --yes');
    expect([fix, ...commands.map(({ cause }) => cause)]).toEqual([null, 'unknown', 'command']);
    expect(commands[0].notes[0]).toMatch(/a device.*approve/);
    expect(runsOf(world).filter((name) => name === 'test').length).toBeLessThanOrEqual(3);
  });

  it('names `prove` in a project with no known command', () => {
    const { status, stderr } = makeWorld().run('fit --yes');
    expect([status, stderr.includes('prove --fix -- COMMAND')]).toEqual([1, true]);
  });
});
