import { describe, expect, test } from 'vitest';
import { resolve } from '../../src/model/core/config/resolve.ts';
import { accessChanges } from '../../src/model/subjects/access/choice.ts';
import { sandboxTestLine } from '../../src/model/subjects/access/sandbox-trial.ts';
import { deniedPaths } from '../../src/model/subjects/access/ticks/denied.ts';
import { makePlan } from '../../src/writers/plan.ts';
import { drive, planOf, TO_REVIEW } from '../support/drive.ts';
import { flowOver, MACHINE, setupOf } from '../support/setup.ts';
import { hostWith } from './checks/support.ts';

const WINDOWS = { platform: 'win32', home: 'C:\\Users\\Me', codexHome: 'C:\\Users\\Me\\.codex', cwd: 'D:\\App' };
const MAC = { ...MACHINE, platform: 'darwin' };

const TO_ACCESS = ['', ''];
const start = (machine, texts) => flowOver(setupOf({ machine, ...texts }));
const accessAfter = (flow) => resolve(planOf(flow).after).access;
const unavailableIn = ({ question }) => question.options.flatMap(({ id, unavailable }) => (unavailable ? id : []));

describe('the wizard on Windows', () => {
  test.each([undefined, 'sandbox_mode = "workspace-write"\n'])(
    'selects a sandbox with Enter alone, over %j',
    (user) => {
      const flow = drive(start(WINDOWS, { user }), TO_REVIEW);
      expect(flow.question.kind).toBe('review');
      expect(accessAfter(flow)).toMatchObject({ windowsSandbox: 'unelevated' });
      expect(accessAfter(flow).rules).toContainEqual({ path: '.', inRoots: true, grant: 'write' });
    },
  );

  test('offers only the ticks that the chosen sandbox can enforce', () => {
    const ticksAfter = (...replies) => unavailableIn(drive(start(WINDOWS), [...TO_ACCESS, ...replies, 'hide more']));
    expect(ticksAfter()).toEqual(['localhost', 'sockets', 'hosts', 'home', 'env-files', 'deny']);
    expect(ticksAfter('Windows sandbox', 'Stronger')).toEqual(['sockets', 'home']);
  });

  test('keeps the chosen sandbox through the rest of the step', () => {
    const flow = drive(start(WINDOWS), [...TO_ACCESS, 'Windows sandbox', 'Stronger', '']);
    expect(accessAfter(flow).windowsSandbox).toBe('elevated');
  });

  test('describes other access as it will be with the preselected sandbox', () => {
    const [workspace] = drive(start(WINDOWS), [...TO_ACCESS, 'Other', 'Older']).question.options;
    expect(workspace.details()).toContainEqual(['Edit', 'this project and temp folders']);
  });

  test("keeps to an administrator's list", () => {
    const requirements = '[windows]\nallowed_sandbox_implementations = ["elevated"]\n';
    const flow = drive(start(WINDOWS, { requirements }), [...TO_ACCESS, 'Windows sandbox']);
    expect([flow.question.initial, unavailableIn(flow)]).toEqual(['elevated', ['unelevated', 'mxc']]);
  });

  test('says nothing of Windows elsewhere', () => {
    expect(() => drive(start(MACHINE), [...TO_ACCESS, 'Windows sandbox'])).toThrow('does not offer');
    expect(planOf(drive(start(MACHINE), TO_REVIEW)).after.user.text).not.toContain('windows');
  });
});

/** The launch after a choice is saved on a Mac that has Codex, git, Node and every folder. */
function savedOnMac(choice) {
  const host = {
    ...hostWith(),
    realPath: (path) => path,
    findProgram: (name) => `/usr/bin/${name}`,
    worktreesOf: () => [],
  };
  const setup = { ...setupOf({ machine: { ...MAC, codexVersion: () => '0.177.4' } }), computer: { host, env: {} } };
  return resolve(makePlan(setup, accessChanges(setup, setup.user.path, choice)).after);
}

describe('on macOS', () => {
  test.each(['*.pem', '**/*.pem', 'apps/*/key', '**/secrets'])(
    '%s is refused, since it would lock folders',
    (typed) => {
      expect(() => deniedPaths(typed, MAC)).toThrow('removed or renamed');
      expect(deniedPaths(typed, MACHINE)).not.toEqual([]);
    },
  );

  test.each(['./*.pem', 'certs/*.pem', 'secrets', 'secrets/**', '~/keys/**/*.pem'])('%s can be denied', (typed) => {
    expect(deniedPaths(typed, MAC)).toEqual(deniedPaths(typed, MACHINE));
  });

  test('hiding .env files locks no folder, and spares a virtual environment of that name', () => {
    const pathsWith = (file) => {
      const setup = { ...setupOf({ machine: MAC }), computer: { host: hostWith(file), env: {} } };
      const { after } = makePlan(setup, accessChanges(setup, setup.user.path, { hide: ['env-files'], envFiles: [] }));
      return resolve(after).access.rules.flatMap(({ path, grant }) => (grant === 'deny' ? path : []));
    };
    expect(pathsWith('/home/me/app/.env')).toEqual(['[.]env', '.env*.local']);
    expect(pathsWith('/home/me/app/.env/bin/python')).toEqual(['.env*.local']);
  });

  test('the home folder is hidden only where Codex can first try git and Node in the sandbox', () => {
    expect(unavailableIn(drive(start(MAC), [...TO_ACCESS, 'hide more']))).toEqual(['home']);
    const launch = savedOnMac({ hide: ['home'] });
    expect(sandboxTestLine(launch)).toMatch(/git --version && node -e/);
    expect(launch.access.rules.map(({ path }) => path)).toEqual(expect.arrayContaining(['/usr', '/System/Library']));
  });

  test('sockets are allowed in one folder of their own, and the home folder stays in view', () => {
    const { merged, access } = savedOnMac({ allow: ['sockets'] });
    expect(merged.permissions[access.name]).toMatchObject({ extends: ':workspace' });
    expect(merged.permissions[access.name].network).toEqual({
      enabled: true,
      allow_local_binding: true,
      unix_sockets: { '/home/me/.codex/sandbox-tmp': 'allow' },
    });
  });
});
