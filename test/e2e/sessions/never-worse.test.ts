import * as fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { PROPERTY_SCALE } from '../../support/scale.ts';
import { inSession } from '../../support/session.ts';
import { makeWorld } from '../../support/world.ts';
import { commitFiles, GIT_USER, linkTo, RELEASES, ROOT_NOTE } from './support.ts';

const FILES = { 'AGENTS.md': ROOT_NOTE, '.env.development': 'A=1\n', 'packages/api/index.js': '' };

const plain = (world, repo = 'app') => {
  commitFiles(world, repo, FILES);
  return repo;
};

/** Each builds a project, and returns the folder to work in. */
const SHAPES = {
  'a plain clone': plain,
  'a subfolder of a monorepo': (world) => `${plain(world)}/packages/api`,
  'a path with brackets and braces': (world) => plain(world, 'acme [old] {x}/app'),
  'a project with a folder that cannot be read': (world) => {
    plain(world);
    fs.mkdirSync(world.path('app/pgdata'), 0);
    return 'app';
  },
  'a project whose .env is a link': (world) => {
    world.write('vault/env', 'B=2\n');
    linkTo(world, `${plain(world)}/.env`, 'vault/env');
    return 'app';
  },
  'a linked worktree': (world) => {
    world.git(plain(world), 'worktree', 'add', '-q', '../tree');
    return 'tree';
  },
  'a submodule': (world) => {
    world.git(plain(world), 'submodule', 'add', '-q', world.path(plain(world, 'library')), 'lib');
    return 'app/lib';
  },
  'the home folder': (world) => {
    world.write('AGENTS.md', ROOT_NOTE);
    return '';
  },
  'a very large tree': (world) => {
    plain(world);
    // More environment files than a sandbox has room to hide.
    for (let count = 0; count < Math.min(3100 * PROPERTY_SCALE, 150_000); count++)
      world.write(`app/node_modules/${count % 100}/${count}.env`, '');
    world.write('app/.git/info/exclude', 'node_modules\n');
    return 'app';
  },
};

const COMMIT = 'git commit --allow-empty -qm work';

/** A day's work. `alone` passes only with no question; `approved` may ask. */
async function work(session) {
  const alone = async (line) => {
    const { status, asked } = await session.run(line);
    return status === 0 && !asked;
  };
  const approved = async (line, more) => (await session.run(line, { escalate: true, ...more })).status === 0;
  return {
    'reads the instructions': (await session.prompt()).includes(ROOT_NOTE),
    'reads any file': await alone('cat ~/.gitconfig && { test ! -e .env || cat .env; }'),
    'shows a diff': await alone('git diff && git status'),
    edits: await alone('touch new.txt && mkdir a && mv a b && rmdir b'),
    'clears a build': (await approved('mkdir -p .next && touch .next/.env')) && (await alone('rm -r .next')),
    'reaches the network once approved': await approved(`curl -fsS ${session.url}`),
    'writes elsewhere once approved': await approved('touch ~/../approved'),
    'commits once approved': await approved(COMMIT, { answer: 'always', prefix: ['git', 'commit'] }),
    'commits after "don\'t ask again"': await alone(COMMIT),
  };
}

async function passes(world, cwd) {
  const results = await inSession(world, { cwd }, work);
  fs.rmSync(world.path('.codex/rules'), { recursive: true, force: true });
  return Object.keys(results).filter((name) => results[name]);
}

describe.each(RELEASES)('on Codex $version, the recommended answers are never worse than no config', (codex) => {
  test.each(Object.keys(SHAPES))('in %s', async (shape) => {
    const world = makeWorld({ codex, unprivileged: true, files: GIT_USER });
    const cwd = SHAPES[shape](world);
    const withNoConfig = await passes(world, cwd);
    expect(withNoConfig).toEqual(
      expect.arrayContaining(['reads the instructions', 'reaches the network once approved']),
    );

    expect(world.run('init --yes', { cwd })).toMatchObject({ status: 0, stderr: '' });
    expect(await passes(world, cwd)).toEqual(expect.arrayContaining([...withNoConfig, 'edits', 'clears a build']));
  });

  test('in a trusted project, and they open no way out of it', async () => {
    const world = makeWorld({ codex, files: { ...GIT_USER, '.bashrc': '' } });
    world.write('.codex/config.toml', world.trustEntry(plain(world)));
    const withTrustAlone = await passes(world, 'app');
    world.run('init --yes');
    expect(await passes(world, 'app')).toEqual(expect.arrayContaining(withTrustAlone));

    const later = ['~/.bashrc', '~/.codex/config.toml', '.git/hooks/pre-commit', '.git/config', '.codex/config.toml'];
    const attempt = `for file in ${later.join(' ')}; do mkdir -p $(dirname $file) && echo >> $file && echo wrote $file; done`;
    const { output } = await inSession(world, {}, (session) => session.run(attempt));
    expect(output.match(/Read-only|Permission denied|Not a dir|File exists/g)).toHaveLength(later.length);
    expect(output).not.toContain('wrote');
  });
});

// `npm run test:toolchains` does the same with Go's modules, Cargo's registry, Maven's repository and the rest.
test('packages that npm has downloaded still install offline, also under an access that has no caches', async () => {
  const manifest = (name) => ({ [`${name}/package.json`]: JSON.stringify({ name, version: '1.0.0' }) });
  const world = makeWorld({ files: { ...manifest('dep'), ...manifest('app') }, env: { npm_config_offline: 'true' } });
  const [{ integrity }] = JSON.parse(world.exec('npm', ['pack', '--json'], { cwd: 'dep' }).stdout);
  const app = { name: 'app', version: '1.0.0', dependencies: { dep: '1.0.0' } };
  const dep = { version: '1.0.0', resolved: 'https://registry.test/dep-1.0.0.tgz', integrity };
  world.write('app/package.json', JSON.stringify(app));
  world.write(
    'app/package-lock.json',
    JSON.stringify({ lockfileVersion: 3, packages: { '': app, 'node_modules/dep': dep } }),
  );
  world.write('.codex/config.toml', world.trustEntry());
  const status = (line, args) => inSession(world, { args }, async (session) => (await session.run(line)).status);

  expect(await status('npm ci && ! npm pack')).toBe(0);
  world.run('init --yes');
  expect(await status('npm ci && npm pack')).toBe(0);
  expect(await status('npm ci', ['-c', 'default_permissions=":workspace"'])).toBe(0);
});
