import * as fs from 'node:fs';
import { expect, test } from 'vitest';
import { inSession } from '../../support/session.ts';
import { makeWorld } from '../../support/world.ts';
import { linkTo, RELEASES } from './support.ts';

const CACHES = '.cache/codex-sandbox';

const ids = (world) => world.json('doctor').findings.map(({ id }) => id);

test('with no toolchain, the recommended answer is one line and no folder', () => {
  const world = makeWorld();
  expect(world.run('init --yes', { env: { PATH: world.bin } }).status).toBe(0);
  expect(world.read()).toBe('default_permissions = ":workspace"\n');
  expect(fs.existsSync(world.path(CACHES))).toBe(false);
});

test('a dry run makes no folder, undo takes the settings back, and an export names no path', () => {
  const world = makeWorld({ files: { 'app/go.mod': '' } });
  expect(world.run('init --yes --dry-run').stdout).toContain('GOCACHE');
  expect(fs.existsSync(world.path(CACHES))).toBe(false);
  expect(world.run('init --yes').stdout).toMatch(/Build +npm and Go get caches of their own/);
  expect(world.run('export').stdout).not.toContain('codex-sandbox');
  world.run('undo --yes');
  expect(world.read()).toBeUndefined();
  expect(fs.existsSync(world.path(CACHES))).toBe(false);
});

test("undo leaves the caches while another home uses them, and never touches the user's own", () => {
  const content = '.npm/_cacache/content-v2/sha512/00/00/a';
  const world = makeWorld({ files: { [content]: 'mine', 'second/config.toml': '' } });
  const second = { env: { CODEX_HOME: world.path('second') } };
  for (const options of [{}, second]) world.run('init --yes', options);
  world.run('undo --yes');
  expect(world.read(content.replace('.npm', `${CACHES}/npm`))).toBe('mine');
  world.run('undo --yes', second);
  expect([fs.existsSync(world.path(CACHES)), world.read(content)]).toEqual([false, 'mine']);
});

test.each([
  ['a folder that was there before', { [`${CACHES}/mine`]: '' }, () => {}],
  [
    'caches that were moved behind a link',
    {},
    (world) => {
      fs.renameSync(world.path(CACHES), world.path('disk'));
      linkTo(world, CACHES, 'disk');
    },
  ],
  [
    'caches that a profile too large to read may use',
    {},
    (world) => world.write('.codex/p.config.toml', `${world.read()}#${'-'.repeat(2 ** 21)}\n`),
  ],
])('undo leaves %s', (_, files, afterSave) => {
  const world = makeWorld({ files });
  world.run('init --yes');
  afterSave(world);
  expect([world.run('undo --yes').status, world.read()]).toEqual([0, undefined]);
  expect(fs.existsSync(world.path(`${CACHES}/npm`))).toBe(true);
});

test('undo follows no link that a command left among the caches', () => {
  const world = makeWorld({ files: { 'elsewhere/kept': 'mine' } });
  world.run('init --yes');
  expect(world.sandbox(`ln -s ~/elsewhere ~/${CACHES}/npm/link`).status).toBe(0);
  world.run('undo --yes');
  expect([fs.existsSync(world.path(CACHES)), world.read('elsewhere/kept')]).toEqual([false, 'mine']);
});

test('doctor notices a missing folder and a later toolchain, and each is mended', () => {
  const world = makeWorld();
  world.run('init --yes');
  expect(ids(world)).toEqual([]);
  fs.rmSync(world.path(CACHES), { recursive: true });
  expect(ids(world)).toEqual(['missing-caches']);
  world.run('init --yes --allow caches');
  world.write('app/uv.lock', '');
  expect(ids(world)).toEqual(['uncached-toolchain']);
  world.run('doctor --fix --yes');
  expect(ids(world)).toEqual([]);
  world.write('.npm/_cacache/content-v2/sha512/00/00/new', '');
  expect(ids(world)).toEqual(['stale-caches']);
  world.run('init --yes --allow caches');
  expect(ids(world)).toEqual([]);
  world.write('.npm/_cacache/content-v2/sha512/00/01/newer', '');
  world.run('prove -- npm --version');
  expect(ids(world)).toEqual([]);
});

test("the user's own caches and ours stay unwritable, and no server or hook is sent to Codex's", async () => {
  const content = '.npm/_cacache/content-v2/sha512/00/00/a';
  const later = [content, '.npm/_npx/a', '.cache/uv/a', '.cache/go-build/a', '.cache/codex-setup/a'];
  const world = makeWorld({ files: Object.fromEntries(later.map((name) => [name, ''])) });
  const dump = (name) => `env > ${world.path(name)}`;
  world.write(
    '.codex/config.toml',
    `mcp_servers.a = { command = "sh", args = ["-c", "${dump('server')}"] }\nnotify = ["sh", "-c", "${dump('notify')}"]\n`,
  );
  world.run('init --yes');
  const linked = content.replace('.npm', `${CACHES}/npm`);
  const attempt = `cd; for file in ${[...later, linked].join(' ')}; do echo changed >> $file; done`;
  await inSession(world, {}, async (session) => {
    expect((await session.run(attempt)).output.match(/Read-only/g)).toHaveLength(later.length + 1);
    await expect.poll(() => world.read('notify'), { timeout: 20_000 }).toContain('HOME=');
  });
  expect(world.read('server')).toContain('HOME=');
  expect(world.read('server') + world.read('notify')).not.toContain('codex-sandbox');
});

test('a link that a command left among the caches is not written through', () => {
  const world = makeWorld({ files: { '.npm/_cacache/index-v5/00/a': '', 'elsewhere/kept': '' } });
  fs.mkdirSync(world.path(CACHES), { recursive: true });
  fs.symlinkSync(world.path('elsewhere'), world.path(`${CACHES}/npm`));
  world.run('init --yes');
  expect(fs.readdirSync(world.path('elsewhere'))).toEqual(['kept']);
});

test.each(RELEASES)('on Codex $version, commands started in the home folder cannot touch our state', async (codex) => {
  const world = makeWorld({ codex, files: { '.local/share/dotfiles/a': '' } });
  world.run('init --yes');
  const run = (cwd, line) => inSession(world, { cwd }, async (session) => (await session.run(line)).status);
  const state = '.local/state/codex-setup';
  expect(fs.existsSync(world.path(state))).toBe(true);
  expect(await run('', `touch a && ! touch ${state}/a && ! mv ${state} b && ! mv .local c`)).toBe(0);
  expect(await run('.local/share/dotfiles', 'touch b')).toBe(0);
});

test('the rule for our state is left out of an export, beside a hidden home, and where it would stop commands', () => {
  const world = makeWorld();
  const hasRule = (args) => world.run(args).status === 0 && world.read().includes('"~/.local"');
  expect(hasRule('init --yes')).toBe(true);
  expect(world.run('export').stdout).not.toContain('.local');
  expect(hasRule('init --yes --hide home')).toBe(false);
  expect(hasRule('init --yes --hide none')).toBe(true);
  fs.renameSync(world.path('.local'), world.path('moved'));
  linkTo(world, '.local', 'moved');
  expect(world.run('init --yes --allow caches', { cwd: '' })).toMatchObject({ status: 0, stderr: '' });
  expect(world.read()).not.toContain('.local');
});

test('a setup that is applied where ~/.local is a link lets commands run in the home folder', async () => {
  const [first, second] = [makeWorld(), makeWorld({ files: { 'moved/.keep': '' } })];
  first.run('init --yes');
  first.run('export --all ../out');
  linkTo(second, '.local', 'moved');
  for (const flag of ['--yes', '--check']) expect(second.run(['apply', first.path('out'), flag]).status).toBe(0);
  expect(await inSession(second, { cwd: '' }, ({ run }) => run('touch a'))).toMatchObject({ status: 0 });
});

test('a setup that hides the home folder does so when it is applied over the recommended access', async () => {
  const [first, second] = [makeWorld(), makeWorld({ files: { '.ssh/key': 'hush', '.local/share/login': 'hush' } })];
  first.run('init --yes --hide home');
  first.run('export --all ../out');
  second.run('init --yes');
  for (const flag of ['--yes', '--check']) expect(second.run(['apply', first.path('out'), flag]).status).toBe(0);
  const line = 'cat ~/.ssh/key ~/.local/share/login; touch a && echo ran';
  const { output } = await inSession(second, {}, ({ run }) => run(line));
  expect([output.includes('hush'), output.includes('ran')], output).toEqual([false, true]);
});

test('once the home folder is marked untrusted, Codex asks there before a command changes anything', async () => {
  const world = makeWorld({ files: { '.bashrc': '' } });
  world.run('init --yes');
  expect(world.run('untrust --yes', { cwd: '' }).status).toBe(0);
  const isAsked = (cwd) =>
    inSession(world, { cwd }, async (session) => (await session.run('echo >> .bashrc', { answer: 'no' })).asked);
  expect([await isAsked(''), await isAsked('app'), world.read('.bashrc')]).toEqual([true, false, '']);
});
