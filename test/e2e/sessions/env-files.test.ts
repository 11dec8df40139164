import * as fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { inSession } from '../../support/session.ts';
import { makeWorld } from '../../support/world.ts';
import { commitFiles, linkTo, RELEASES, withWholeOutput } from './support.ts';

const CHOOSE = 'init --yes --permissions project-edit';
const SECRETS = ['.env', '.env.local', '.env.test', '.env.bak', '.envrc', 'prod.env', 'packages/api/.env'];

const FIRST_RELEASE = `default_permissions = "project-edit"

[permissions.project-edit]
description = "Edit the project, keep .env files unreadable"
extends = ":workspace"

[permissions.project-edit.filesystem]
glob_scan_max_depth = 32

[permissions.project-edit.filesystem.":workspace_roots"]
"**/*.env" = "deny"
"**/.env*.local" = "deny"
"**/.env.dev*" = "deny"
"**/.env.prod*" = "deny"
"**/.env.stag*" = "deny"
`;

function project(options) {
  const world = makeWorld({ unprivileged: true, ...options });
  commitFiles(world, 'app', { '.env.development': 'public', '.env.example': 'public', 'packages/web/file': '' });
  for (const name of [...SECRETS, '.next/.env']) world.write(`app/${name}`, 'hush');
  return world;
}

const runIn = (world, cwd, ...lines) =>
  inSession(world, { cwd }, async (session) => {
    const results = [];
    for (const line of lines) results.push(await session.run(withWholeOutput(world, line)));
    return results;
  });

describe.each(RELEASES)('project-edit on Codex $version', (codex) => {
  test('hides every untracked environment file, from any folder, and spares the rest', async () => {
    const world = project({ codex });
    fs.mkdirSync(world.path('app/pgdata'), 0);
    const { status, stderr } = world.run(CHOOSE);
    expect([status, stderr]).toEqual([0, expect.stringContaining('Commands can read .env.development.')]);
    expect(world.read()).not.toContain('*/');

    const [read, ...work] = await runIn(
      world,
      'app',
      `cat ${SECRETS.join(' ')} .env.example`,
      'git diff',
      'rm -rf .next',
    );
    expect(read.output).toContain('public');
    expect([read.output.includes('hush'), ...work.map(({ status }) => status)]).toEqual([false, 0, 0]);
    const [fromBelow] = await runIn(world, 'app/packages/web', 'cat ../../.env ../api/.env ../../.env.example');
    expect([fromBelow.output.includes('public'), fromBelow.output.includes('hush')]).toEqual([true, false]);
    expect(world.json('prove').ok).toBe(true);
    expect(world.run(CHOOSE).stdout).toContain('Nothing to change.');
  });

  test('hides .env in a project that it has never seen, and puts no stand-in there', async () => {
    const world = makeWorld({ codex, files: { 'new/.env': 'hush', 'new/.env.production.local': 'hush' } });
    world.run(CHOOSE);
    const [read] = await runIn(world, world.repo('new'), 'cat .env .env.production.local; echo ran');
    expect([read.output.includes('ran'), read.output.includes('hush')]).toEqual([true, false]);
    expect(await runIn(world, 'app', 'git status --short')).toMatchObject([{ status: 0, output: '' }]);
  });

  test('spares a .env that is tracked', async () => {
    const world = makeWorld({ codex });
    commitFiles(world, 'app', { '.env': 'public' });
    world.run(CHOOSE);
    expect(await runIn(world, 'app', 'git diff && cat .env')).toMatchObject([{ status: 0, output: 'public' }]);
  });

  test('is refused in a path with brackets', () => {
    const world = makeWorld({ codex });
    const { status, stderr } = world.run(CHOOSE, { cwd: world.repo('acme [old]/app') });
    expect([status, stderr, world.read()]).toEqual([1, expect.stringContaining('brackets'), undefined]);
  });
});

test("in a project's file it names no path of this machine, and works in another clone", async () => {
  const world = project();
  world.run(`${CHOOSE} --project`);
  expect(world.read('app/.codex/config.toml')).not.toMatch(/~|\/var\//);
  fs.renameSync(world.path('app'), world.path('clone'));
  fs.rmSync(world.path('clone/.envrc'));
  world.write('.codex/config.toml', world.trustEntry('clone'));
  const [read, list] = await runIn(world, 'clone', `cat ${SECRETS.join(' ')}`, 'ls -A');
  expect(read.output.match(/denied/g)).toHaveLength(SECRETS.length - 1);
  expect(list.output).not.toContain('.envrc');
});

test('a .env that links elsewhere is hidden, and prove and doctor notice one that came later', async () => {
  const world = makeWorld({ files: { 'vault/env': 'hush' } });
  world.run(CHOOSE);
  linkTo(world, 'app/.env', 'vault/env');
  expect(world.run('prove')).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/✖ Read .env +allowed +denied/),
  });
  expect(world.json('doctor').findings).toMatchObject([{ id: 'readable-link', severity: 'error' }]);

  world.run(CHOOSE);
  expect(await runIn(world, 'app', 'cat .env')).toMatchObject([{ status: 1 }]);
  expect([world.run('prove').status, world.json('doctor').findings]).toEqual([0, []]);
  fs.rmSync(world.path('vault'), { recursive: true });
  fs.rmSync(world.path('app/.env'));
  expect(await runIn(world, 'app', 'true')).toMatchObject([{ status: 0 }]);
});

test('a rule for a file that is gone is pointed out, and the next run drops it', () => {
  const world = makeWorld({ files: { 'app/web/.env': '' } });
  world.run(CHOOSE);
  fs.rmSync(world.path('app/web'), { recursive: true });
  expect(world.json('doctor').findings).toMatchObject([{ id: 'absent-hidden-file', severity: 'note' }]);
  world.run(CHOOSE);
  expect(world.json('doctor').findings).toEqual([]);
});

test('a pattern with no folder in it counts at any depth, unless it starts with ./', async () => {
  const files = Object.fromEntries(
    ['a.pem', 'certs/a.pem', 'a.key', 'certs/a.key'].map((name) => [`app/${name}`, name]),
  );
  const world = makeWorld({ files });
  expect(world.run('init --yes --deny *.pem --deny ./*.key').stdout).toMatch(
    /Hidden +\*.key in the folder that Codex starts in; \*.pem at any depth/,
  );
  expect(await runIn(world, 'app', 'cat a.* certs/* 2>/dev/null')).toMatchObject([{ output: 'certs/a.key' }]);
});

describe('the profile that 0.1.0 wrote', () => {
  test('is named by doctor with its costs here, and nothing takes it away unasked', () => {
    const world = project({ config: FIRST_RELEASE });
    const { findings } = world.json('doctor --fix --yes');
    expect(findings.map(({ id }) => id)).toEqual(['hidden-tracked-file', 'old-project-edit', 'readable-env-file']);
    expect(findings[1].message).toContain('An approved command still has no network');
    expect(world.run('init --yes').status).toBe(0);
    expect(world.run('init --permissions workspace').stderr).toContain('would no longer keep commands from reading');
    expect(world.read()).toBe(FIRST_RELEASE);
  });

  test.each([
    [0, true],
    [1, false],
  ])('gives way to way on number %i', async (index, isReadable) => {
    const world = project({ config: FIRST_RELEASE });
    const { remedy } = world.json('doctor').findings.find(({ id }) => id === 'old-project-edit');
    expect(world.run([...remedy.matchAll(/`codex-setup (.*)`/g)][index][1]).status).toBe(0);
    expect([world.read().includes('**'), world.run('doctor --strict').status]).toEqual([false, 0]);
    const [diff, read] = await runIn(world, 'app', 'git diff', 'cat packages/api/.env');
    expect([diff.status, read.output === 'hush']).toEqual([0, isReadable]);
  });
});
