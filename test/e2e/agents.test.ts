import * as fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { offlineArguments } from '../support/app-server.ts';
import { makeWorld } from '../support/world.ts';

/** The words of the instructions that the real Codex would send to the model. */
function sentByCodex(world, cwd) {
  const { stdout } = world.codex(['debug', 'prompt-input', ...offlineArguments()], { cwd });
  const texts = JSON.parse(stdout).flatMap(({ content }) => (Array.isArray(content) ? content : []));
  const block = texts.find(({ text }) => text?.startsWith('# AGENTS.md instructions'))?.text ?? '';
  return /<INSTRUCTIONS>(.*)<\/INSTRUCTIONS>/s.exec(block)?.[1].replace('--- project-doc ---', '').match(/\S+/g);
}

const TREE = {
  '.codex/AGENTS.md': 'global\n',
  'app/AGENTS.md': 'root\n',
  'app/a/AGENTS.md': 'plain\n',
  'app/a/AGENTS.override.md': 'override\nsecond\n',
  'app/a/b/CLAUDE.md': 'fallback\n',
};
const FALLBACK = 'project_doc_fallback_filenames = ["b/CLAUDE.md", " CLAUDE.md"]\n';

describe('agents', () => {
  it.each([
    ['overrides and fallbacks', { '.codex/config.toml': FALLBACK }],
    ['a limit inside a file', { '.codex/config.toml': `${FALLBACK}project_doc_max_bytes = 16\n` }],
    ['a limit of zero', { '.codex/config.toml': 'project_doc_max_bytes = 0\n' }],
    ['empty overrides', { '.codex/AGENTS.override.md': ' \n', 'app/a/AGENTS.override.md': '\n' }],
    ['a global override', { '.codex/AGENTS.override.md': 'mine\n' }],
    ['no root markers', { '.codex/config.toml': `${FALLBACK}project_root_markers = []\n` }],
    ['an empty .git on the way', { 'app/a/.git/keep': '' }],
    ['an untrusted project', {}, 'untrusted'],
    ["a trusted project's own limit", { 'app/.codex/config.toml': 'project_doc_max_bytes = 3\n' }, 'trusted'],
  ])('agrees with Codex on %s', (_, files, trust = undefined) => {
    const world = makeWorld({ files: { ...TREE, ...files } });
    if (trust) world.write('.codex/config.toml', world.trustEntry('app', trust));
    const listed = world.json('agents', { cwd: 'app/a/b' }).files;
    const words = listed.flatMap(({ path, loadedBytes }) => world.read(path).slice(0, loadedBytes).match(/\S+/g) ?? []);
    expect(words).toEqual(sentByCodex(world, 'app/a/b'));
  });

  it('shows what is hidden, where the limit cuts, and the limit that would do', () => {
    const world = makeWorld({ files: TREE, config: `${FALLBACK}project_doc_max_bytes = 16\n` });
    const { stdout } = world.run('agents', { cwd: 'app/a/b' });
    expect(stdout).toMatch(/3 +~\/app\/a\/AGENTS.override.md +16 B +cut at line 2, after 11 bytes/);
    expect(stdout).toMatch(/a\/AGENTS.md +6 B +hidden by AGENTS.override.md/);
    expect(stdout).toMatch(/CLAUDE.md +9 B +not loaded: past the limit/);
    expect(stdout).toContain('set project_doc_max_bytes 30');
  });
});

describe('agents --init', () => {
  it('drafts an ordinary file at the root, which Codex loads and undo removes', () => {
    const world = makeWorld({ files: { 'app/go.mod': '', 'app/a/x': '' } });
    expect(world.run('agents --init --dry-run').stdout).toContain('go test ./...');
    expect(world.read('app/AGENTS.md')).toBeUndefined();
    expect(world.run('agents --init', { cwd: 'app/a' }).status).toBe(0);
    expect(fs.statSync(world.path('app/AGENTS.md')).mode & 0o777).toBe(0o644);
    expect(sentByCodex(world, 'app')).toContain('Conventions');
    expect(world.run('undo').status).toBe(0);
    expect(fs.readdirSync(world.path('app'))).toEqual(['.git', 'a', 'go.mod']);
  });

  it('drafts a nested file in the folder that -C names, from what that folder holds', () => {
    const world = makeWorld({ files: { 'app/sub/go.mod': '' } });
    expect([world.run('-C sub agents --init').status, world.read('app/AGENTS.md')]).toEqual([0, undefined]);
    expect(sentByCodex(world, 'app/sub').join(' ')).toContain('go test ./...');
  });

  it('is not undone once the draft has been filled in', () => {
    const world = makeWorld();
    world.run('agents --init');
    const filled = world.read('app/AGENTS.md').replace('TODO', 'Mine');
    world.write('app/AGENTS.md', filled);
    expect(world.run('undo').status).toBe(1);
    expect(world.read('app/AGENTS.md')).toBe(filled);
  });

  it.each(['AGENTS.md', 'AGENTS.override.md'])('leaves a dangling link named %s alone', (name) => {
    const world = makeWorld();
    fs.symlinkSync('elsewhere', world.path(`app/${name}`));
    expect(world.run('agents --init --yes').status).toBe(1);
    expect(fs.readdirSync(world.path('app'))).toEqual(['.git', name]);
  });

  it('asks before it hides a fallback', () => {
    const world = makeWorld({ config: FALLBACK, files: { 'app/CLAUDE.md': 'rules\n' } });
    const { status, stderr } = world.run('agents --init');
    expect([status, world.read('app/AGENTS.md')]).toEqual([1, undefined]);
    expect(stderr).toContain('no longer read ~/app/CLAUDE.md');
  });
});
