import { once } from 'node:events';
import * as fs from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { CURRENT, OLDEST } from '../support/codex.ts';
import { makeWorld } from '../support/world.ts';

const GUARDED = `default_permissions = "guarded"
[permissions.guarded]
extends = ":workspace"
[permissions.guarded.filesystem]
glob_scan_max_depth = 4
"~/private" = "deny"
[permissions.guarded.filesystem.":workspace_roots"]
"**/*.env" = "deny"
"key.pem" = "deny"
"absent" = "deny"
`;
const FILES = { 'private/note': 'hush', 'app/key.pem': 'hush' };

const listing = (world) => fs.readdirSync(world.root, { recursive: true }).sort();

/** The probes that were allowed, after checking that each came out as expected. */
function allowed(world, args = 'prove', options = {}) {
  const { ok, probes } = world.json(args, options);
  expect(ok).toBe(true);
  return probes.flatMap(({ id, actual }) => (actual === 'allowed' ? id : [])).join(' ');
}

/** Puts a script in the place of `codex sandbox`, and leaves every other call to the real one. */
function replaceSandbox(world, script) {
  fs.rmSync(`${world.bin}/codex`);
  const wrapper = `#!/bin/sh\nif [ "$1" = sandbox ]; then ${script}; fi\nexec ${CURRENT.binary} "$@"\n`;
  fs.writeFileSync(`${world.bin}/codex`, wrapper, { mode: 0o755 });
}

describe.each([CURRENT, OLDEST])('prove with Codex $version', (codex) => {
  it('finds deny rules in force, shows no content, and leaves nothing behind', () => {
    const world = makeWorld({ codex, config: GUARDED, files: FILES });
    const before = listing(world);
    const { status, output } = world.run('prove');
    expect(status).toBe(0);
    expect(output.match(/✔ Read \S+ +denied +denied/g)).toHaveLength(4);
    expect(output).not.toContain('hush');
    expect(listing(world)).toEqual(before);
    expect(world.read('app/key.pem')).toBe('hush');
  });

  it.runIf(codex === CURRENT)('tries a hidden home folder, and leaves nothing there', () => {
    const world = makeWorld({ codex });
    expect(world.run('init --yes --hide home').status).toBe(0);
    const before = listing(world);
    expect(world.run('prove').output).toMatch(/✔ Read in your home folder +denied +denied/);
    expect(listing(world)).toEqual(before);
  });

  it('follows trust, the older keys, a project file and a profile', () => {
    const config = '[sandbox_workspace_write]\nnetwork_access = true\nwritable_roots = ["~/private"]\n';
    const files = { ...FILES, '.codex/all.config.toml': 'sandbox_mode = "danger-full-access"\n' };
    const world = makeWorld({ codex, config, files });
    expect(allowed(world)).toBe('read-project');
    world.write('.codex/config.toml', config + world.trustEntry());
    expect(allowed(world)).toBe('read-project write-project move-folder write-root network');
    expect(allowed(world, 'prove -p all')).toBe(
      'read-project write-project move-folder write-outside write-git network',
    );
    world.write('app/.codex/config.toml', 'default_permissions = ":read-only"\n');
    expect(allowed(world, 'prove -p all')).toBe('read-project');
  });

  it('finds a closed folder to try for a project in the temp folder', () => {
    const world = makeWorld({ codex, config: 'sandbox_mode = "workspace-write"\n' });
    expect(allowed(world, 'prove', { cwd: world.repo(`${world.tmp}/app`) })).toBe(
      'read-project write-project move-folder',
    );
  });
});

describe('prove', () => {
  it('lets a profile win in a trusted home folder, and skips what cannot apply', () => {
    const world = makeWorld({ files: { '.codex/look.config.toml': 'default_permissions = ":read-only"\n' } });
    world.write('.codex/config.toml', `default_permissions = ":workspace"\n${world.trustEntry('')}`);
    const { ok, probes } = world.json('prove -p look', { cwd: '' });
    expect(ok).toBe(true);
    expect(probes.flatMap(({ id, skipped }) => (skipped ? id : []))).toEqual(['write-git', 'read-denied']);
  });

  it("obeys an administrator's limits", () => {
    const etc = { 'requirements.toml': 'allowed_sandbox_modes = ["read-only"]\n' };
    expect(allowed(makeWorld({ etc, config: 'default_permissions = ":workspace"\n' }))).toBe('read-project');
  });

  it('runs nothing that the config names', () => {
    const world = makeWorld({ files: { 'app/spy.cjs': 'require("fs").writeFileSync("ran", "")' } });
    const variables = '[shell_environment_policy.set]\nNODE_OPTIONS = "--require ./spy.cjs"\n';
    world.write('.codex/config.toml', `sandbox_mode = "workspace-write"\n${variables}`);
    expect(allowed(world)).toBe('read-project write-project move-folder');
    expect(world.read('app/ran')).toBeUndefined();
  });

  it('exits 1 when the sandbox lets through what the config denies', () => {
    const world = makeWorld({ config: GUARDED, files: FILES });
    replaceSandbox(world, 'while [ "$1" != -- ]; do shift; done; shift; exec "$@"');
    const { status, stdout } = world.run('prove');
    expect(status).toBe(1);
    expect(stdout).toMatch(/✖ Read key.pem +allowed +denied/);
  });

  it('exits 1 when a folder can be made but not renamed, and removes it', () => {
    const lock = 'require("fs").renameSync = () => { throw new Error("locked"); };';
    const world = makeWorld({ config: 'default_permissions = ":workspace"\n', files: { 'lock.cjs': lock } });
    replaceSandbox(world, `export NODE_OPTIONS="--require ${world.path('lock.cjs')}"`);
    const before = listing(world);
    const { status, stdout } = world.run('prove');
    expect(status).toBe(1);
    expect(stdout).toMatch(/✖ Rename and remove a folder +denied +allowed/);
    expect(listing(world)).toEqual(before);
  });

  it.each([
    ['sandbox could not start', {}, 'echo "bwrap: No permissions to create a namespace" >&2; exit 1'],
    ['will not start', { config: 'sandbox_mode = "wide"\n' }],
    ['Codex is not installed', { codex: null }],
  ])('says "%s", and never "denied"', (message, options, script = undefined) => {
    const world = makeWorld(options);
    if (script) replaceSandbox(world, script);
    const { status, stdout, stderr } = world.run('prove');
    expect([status, stdout]).toEqual([1, '']);
    expect(stderr).toContain(message);
  });

  it.each([
    ['bwrap: No permissions to create a namespace', true],
    ['cannot open the lock file', false],
  ])('gives the cause "%s" first, and blames namespaces only if it does', (cause, blamed) => {
    const world = makeWorld();
    replaceSandbox(world, `printf "\\nthread 'main' panicked at a.rs:1:1:\\n${cause}\\n" >&2; exit 101`);
    const { stderr } = world.run('prove');
    expect(stderr).toContain(`could not start. ${cause}`);
    expect([stderr.includes('user namespaces'), stderr.includes('read Codex')]).toEqual([blamed, false]);
  });

  it.each([
    ['SIGINT', 130],
    ['SIGTERM', 143],
  ])('leaves nothing behind when its process group gets %s', async (signal, code) => {
    const world = makeWorld({ config: GUARDED, files: FILES });
    replaceSandbox(world, `${CURRENT.binary} sandbox -- sleep 0.5`);
    const before = listing(world);
    const child = world.start(['prove'], { detached: true });
    await vi.waitFor(() => fs.statSync(world.path('app/.codex')), { interval: 5, timeout: 20_000 });
    process.kill(-child.pid, signal);
    expect((await once(child, 'exit'))[0]).toBe(code);
    expect(listing(world)).toEqual(before);
  });
});
