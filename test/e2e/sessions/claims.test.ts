import { describe, expect, test } from 'vitest';
import { CURRENT } from '../../support/codex.ts';
import { inSession } from '../../support/session.ts';
import { makeWorld } from '../../support/world.ts';
import { commitFiles, GIT_USER, RELEASES, ROOT_NOTE } from './support.ts';

// What the screens say about access and approvals, each beside what a real session does.

function setUp(flags, codex = CURRENT) {
  const world = makeWorld({ codex, files: { ...GIT_USER, '.ssh/key': 'a key', 'other/file': '' } });
  commitFiles(world, 'app', { 'AGENTS.md': ROOT_NOTE, 'sub/file': '' });
  const { status, output } = world.run(`init --yes ${flags}`.trim());
  expect(status, output).toBe(0);
  return { world, said: output };
}

const COMMIT = 'git commit --allow-empty -qm work';
const BEYOND = (session) => [COMMIT, `curl -fsS ${session.url}`, 'touch ../other/new'];

async function statuses(session, lines, options) {
  const results = [];
  for (const line of lines) results.push(await session.run(line, options));
  return results.map(({ status, asked }) => `${asked ? 'asks, ' : ''}${status === 0 ? 'works' : 'fails'}`);
}

describe.each(RELEASES)('Codex $version', (codex) => {
  test('works in the project, reads what the user can, and asks for the rest', async () => {
    const { world, said } = setUp('', codex);
    expect(said).toMatch(/Edit +this project and temp folders/);
    expect(said).toMatch(/Asks for +commits, the network, other folders/);
    expect(said).toMatch(/Hidden +nothing: commands can read what you can/);
    await inSession(world, {}, async (session) => {
      expect(await statuses(session, ['touch new $TMPDIR/new', 'cat ~/.ssh/key'])).toEqual(['works', 'works']);
      expect(await statuses(session, BEYOND(session))).toEqual(Array(3).fill('fails'));
      expect(await statuses(session, BEYOND(session), { escalate: true })).toEqual(Array(3).fill('asks, works'));
    });
  });

  test('read only asks before it edits', async () => {
    const { world, said } = setUp('--permissions read-only', codex);
    expect(said).toMatch(/Edit +nothing\n +Asks for +edits, commits, the network\n/);
    await inSession(world, {}, async (session) => {
      expect(await statuses(session, ['touch new', 'cat ~/.ssh/key'])).toEqual(['fails', 'works']);
      expect(await statuses(session, ['touch new'], { escalate: true })).toEqual(['asks, works']);
    });
  });

  test.each(['never', 'granular:rules'])(
    'with --approval %s, what the sandbox blocks is refused unasked',
    async (policy) => {
      const { world, said } = setUp(`--approval ${policy}`, codex);
      expect(said).toMatch(/Refuses +commits, the network, other folders/);
      await inSession(world, {}, async (session) => {
        expect(await statuses(session, BEYOND(session), { escalate: true })).toEqual(Array(3).fill('fails'));
      });
    },
  );

  test('the network and another folder need no question once they are added', async () => {
    const { world, said } = setUp('--network --writable ../other --writable .git', codex);
    expect(said).toMatch(/Network +on\n +Asks for +other folders\n/);
    await inSession(world, {}, async (session) => {
      expect(await statuses(session, BEYOND(session))).toEqual(Array(3).fill('works'));
    });
  });

  test('no sandbox means none', async () => {
    const { world, said } = setUp('--permissions danger-full-access', codex);
    expect(said).toMatch(/Edit +everything/);
    await inSession(world, {}, async (session) => {
      expect(await statuses(session, BEYOND(session))).toEqual(Array(3).fill('works'));
    });
  });

  test("Codex's default is read only until the project has a trust entry, and untrusted asks more", async () => {
    const { world } = setUp('--permissions default', codex);
    const editing = () => inSession(world, {}, (session) => statuses(session, ['touch new']));
    expect(await editing()).toEqual(['fails']);
    world.run('trust');
    expect(await editing()).toEqual(['works']);
    world.run('untrust --yes');
    expect(await editing()).toEqual(['asks, works']);
  });
});

test('a deny rule has each cost that is named', async () => {
  const { world, said } = setUp('--permissions project-edit');
  expect(said).toContain('An approved command still has no network, and "don\'t ask again" stops working.');
  await inSession(world, {}, async (session) => {
    expect(await statuses(session, [`curl -fsS ${session.url}`], { escalate: true })).toEqual(['asks, fails']);
    await session.run(COMMIT, { escalate: true, answer: 'always', prefix: ['git', 'commit'] });
    expect(await statuses(session, [COMMIT])).toEqual(['fails']);
  });
  expect(said).toContain("From a subfolder, the root's AGENTS.md is dropped.");
  expect(await inSession(world, { cwd: 'app/sub' }, (session) => session.prompt())).not.toContain(ROOT_NOTE);
  expect(said).toContain('Codex will not start in a path with brackets.');
  await expect(inSession(world, { cwd: world.repo('a [b]') }, () => {})).rejects.toThrow('error creating thread');
});
