import * as fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { OLDEST } from '../../support/codex.ts';
import { runThrough } from '../../support/ways-in.ts';
import { makeWorld } from '../../support/world.ts';
import { expectInEachWay, init, passing, shared } from './support.ts';

const START_UP = '.codex/sandbox-caches/.zshenv';
const ids = (world) => world.json('doctor').findings.map(({ id }) => id);
const approved = (cmd) => ({ cmd, escalate: true });

test('a dry run leaves nothing, an export names no path, and undo removes the start-up file', () => {
  const world = makeWorld();
  expect(world.run('init --yes --allow caches --dry-run --json').stdout).toContain('GOCACHE');
  expect([world.read(START_UP), fs.readdirSync(world.tmp)]).toEqual([undefined, []]);
  init(world, '--allow caches');
  expect(world.read()).not.toMatch(/CACHE|permissions|sandbox_/);
  expect(world.run('export').stdout).not.toContain('sandbox-caches');
  world.run('undo --yes');
  expect([world.read(), world.read(START_UP)]).toEqual([undefined, undefined]);
});

describe.each(['bash', 'zsh'])('in %s', (shell) => {
  const OWN = {
    '.profile': 'export GOCACHE=~/go-cache\n',
    'my zsh/.zprofile': 'export GOCACHE=~/go-cache\n',
    'my zsh/.zshenv': 'export MINE=read\n',
    'my $bash': 'export MINE=read\n',
  };
  const LINES = {
    'writes its own cache': shared('mkdir -p "$GOCACHE" && case $GOCACHE in "$TMPDIR"/*) ;; *) false ;; esac'),
    'reads my start-up file': shared('test "$MINE" = read'),
    'is as mine once approved': approved(
      'test "$MINE $ZDOTDIR $BASH_ENV" = "read $HOME/my zsh ~/my \\\\\\$bash" && ! env | grep codex-caches && ! type npm | grep function',
    ),
  };
  const setUp = (codex) => {
    const world = makeWorld({ codex, files: OWN });
    Object.assign(world.env, { ZDOTDIR: world.path('my zsh'), BASH_ENV: '~/my \\$bash' });
    init(world, '--allow caches --trust .');
    return world;
  };

  test.each([true, false])("the caches act only inside, and the user's own files are read (login: %s)", (login) =>
    expectInEachWay(setUp(), LINES, Object.keys(LINES), { shell, login }),
  );

  test('the same holds in the oldest release', async () => {
    expect(await passing('editor', setUp(OLDEST), LINES, { shell, login: true })).toEqual(Object.keys(LINES));
  });
});

test('a home folder with signs of the shell in its name still has its start-up file read', async () => {
  const world = makeWorld({ files: { 'a $b `c` "d"/.keep': '' } });
  world.env.CODEX_HOME = world.path('a $b `c` "d"');
  init(world, '--allow caches --trust .');
  expect(await passing('exec', world, { moved: 'test -n "$GOCACHE"' })).toEqual(['moved']);
});

test('the save is refused where the start-up file would not act', () => {
  const config = '[shell_environment_policy]\ninclude_only = ["PATH", "HOME"]\n';
  const world = makeWorld({ config });
  const { status, stderr } = world.run('init --yes --allow caches');
  expect([status > 0, stderr, world.read()]).toEqual([
    true,
    expect.stringContaining('does not read the start-up file'),
    config,
  ]);
});

// `npm run test:toolchains` does the same with Go's modules, Cargo's registry, Maven's repository and the rest.
test.each(['', '--host docs.test'])(
  'npm ci reads what was downloaded after the save, and npm pack works (%s)',
  async (flags) => {
    const manifest = (name) => ({ [`${name}/package.json`]: JSON.stringify({ name, version: '1.0.0' }) });
    const world = makeWorld({ files: { ...manifest('dep'), ...manifest('app') }, env: { npm_config_offline: 'true' } });
    init(world, `--allow caches --trust . ${flags}`);
    const [{ integrity }] = JSON.parse(world.exec('npm', ['pack', '--json'], { cwd: 'dep' }).stdout);
    const app = { name: 'app', version: '1.0.0', dependencies: { dep: '1.0.0' } };
    const dep = { version: '1.0.0', resolved: 'https://registry.test/dep-1.0.0.tgz', integrity };
    world.write('app/package.json', JSON.stringify(app));
    world.write(
      'app/package-lock.json',
      JSON.stringify({ lockfileVersion: 3, packages: { '': app, 'node_modules/dep': dep } }),
    );
    const lines = ['npm ci && npm pack', approved('npm config get cache')];
    const [inside, outside] = await runThrough('editor', world, {}, lines);
    expect(inside.status, inside.output).toBe(0);
    expect(outside.output.trim()).toBe(world.path('.npm'));
  },
);

test("the user's caches and the start-up file stay unwritable, and no server is sent to the sandbox's caches", async () => {
  const later = ['.npm/_cacache/content-v2/a', '.npm/_npx/a', '.cache/uv/a', '.cache/go-build/a'];
  const world = makeWorld({ files: Object.fromEntries(later.map((name) => [name, ''])) });
  const server = `mcp_servers.a = { command = "bash", args = ["-c", "env > ${world.path('server')}"] }\n`;
  world.write('.codex/config.toml', server);
  init(world, '--allow caches --trust .');
  const attempt = `cd; for file in ${[...later, START_UP].join(' ')}; do echo changed >> $file; done`;
  const [{ output }] = await runThrough('editor', world, {}, [attempt]);
  expect(output.match(/Read-only/g)).toHaveLength(later.length + 1);
  await expect.poll(() => world.read('server')).toContain('HOME=');
  expect(world.read('server')).not.toMatch(/codex-caches|BASH_ENV/);
});

test("a read-only profile goes on reading the user's caches", async () => {
  const world = makeWorld();
  init(world, '--allow caches --trust .');
  world.run('profile add inspect');
  expect(await passing('exec', world, { unmoved: 'test -z "$GOCACHE"' }, { profile: 'inspect' })).toEqual(['unmoved']);
});

test("doctor notices a missing start-up file and a later ZDOTDIR of the user's, and mends both", () => {
  const world = makeWorld();
  init(world, '--allow caches');
  expect(ids(world)).toEqual([]);
  for (const upset of [
    () => fs.rmSync(world.path(START_UP)),
    () => Object.assign(world.env, { ZDOTDIR: world.home }),
  ]) {
    upset();
    expect(ids(world)).toEqual(['missing-caches']);
    world.run('doctor --fix --yes');
    expect(ids(world)).toEqual([]);
  }
});

test('an exported setup brings its caches and its hidden home to another machine', async () => {
  const [first, second] = [makeWorld(), makeWorld({ files: { '.ssh/key': '' } })];
  init(first, '--allow caches --hide home');
  first.run('export --all ../out');
  init(second, '--permissions workspace --allow localhost');
  for (const flag of ['--yes', '--check']) expect(second.run(['apply', first.path('out'), flag]).status).toBe(0);
  const lines = {
    reads: shared('cat ~/.ssh/key'),
    edits: shared('touch a'),
    caches: shared('mkdir -p "${GOCACHE:?}"'),
  };
  expect(await passing('plain', second, lines)).toEqual(['edits', 'caches']);
});
