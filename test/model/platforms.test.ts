import { describe, expect, test } from 'vitest';
import { SNAPSHOT_CATALOG } from '../../src/model/core/catalog.ts';
import { sumOfRequirements } from '../../src/model/core/config/delivered.ts';
import { resolve } from '../../src/model/core/config/resolve.ts';
import { defaultsTrust, folderTrust, trustKey } from '../../src/model/core/config/trust.ts';
import { adminPaths, isWithin, resolvePath, shortPath } from '../../src/model/core/machine.ts';
import { grantAt } from '../../src/model/core/sandbox/grants.ts';
import { isOlder, upgradeAdvice } from '../../src/model/core/versions.ts';
import { ALL_CHECKS, runChecks } from '../../src/model/engine/checks.ts';
import { trustChanges } from '../../src/model/subjects/trust/changes.ts';
import { canBePruned, trustEntries } from '../../src/model/subjects/trust/entries.ts';
import { usersShell } from '../../src/report/shell.ts';
import { mdmPolicyIn } from '../../src/system/delivered.ts';
import { parseToml } from '../../src/toml/parse.ts';
import { makePlan } from '../../src/writers/plan.ts';
import { MACHINE, setupOf } from '../support/setup.ts';
import { hostWith } from './checks/support.ts';

const WINDOWS = { platform: 'win32', home: 'C:\\Users\\Me', codexHome: 'C:\\Users\\Me\\.codex', cwd: 'D:\\Src\\App' };
const WSL = { ...MACHINE, platform: 'wsl', cwd: '/mnt/c/Src/App' };
const MAC = { platform: 'darwin', home: '/Users/me', codexHome: '/Users/me/.codex', cwd: '/Users/me/App' };

const entry = (key, level = 'trusted') => `[projects.'${key}']\ntrust_level = "${level}"\n`;

function trusting(machine, user) {
  const setup = setupOf({ machine, user });
  return makePlan(setup, trustChanges(setup, setup.project, 'trusted')).after.user.text;
}

describe('on Windows', () => {
  test.each([
    ['D:\\Src\\App', 'd:\\src\\app'],
    ['\\\\?\\D:\\Src\\App', 'd:\\src\\app'],
    ['\\\\?\\UNC\\Server\\Share\\App', '\\\\server\\share\\app'],
    ['D:\\Été', 'd:\\Été'],
  ])('the key for %s is %s', (folder, key) => expect(trustKey('win32', folder)).toBe(key));

  test('a new entry is written as Codex looks it up, in a literal string', () => {
    expect(trusting(WINDOWS, '')).toBe(entry('d:\\src\\app'));
  });

  test('an entry in another case is the same folder', () => {
    expect(trusting(WINDOWS, entry('D:\\SRC\\App'))).toBe(entry('D:\\SRC\\App'));
  });

  test('a verbatim entry is kept and brought into line, and the key that loads .codex is added', () => {
    expect(trusting(WINDOWS, entry('\\\\?\\D:\\Src\\App', 'untrusted'))).toBe(
      `${entry('\\\\?\\D:\\Src\\App')}\n${entry('d:\\src\\app')}`,
    );
  });

  test('paths follow Windows rules', () => {
    expect(resolvePath(WINDOWS, 'D:\\Src', '~\\notes')).toBe('C:\\Users\\Me\\notes');
    expect(isWithin('win32', 'd:\\src', 'D:\\Src\\App')).toBe(true);
    expect(isWithin('win32', 'C:\\Src', 'D:\\Src\\App')).toBe(false);
    expect(adminPaths(WINDOWS).requirements).toBe('C:\\ProgramData\\OpenAI\\Codex\\requirements.toml');
  });
});

test('in WSL a lower-case key for a Windows drive picks the defaults, but does not load .codex', () => {
  const { project, user } = setupOf({ machine: WSL, user: entry('/mnt/c/src/app') });
  expect(defaultsTrust('wsl', user.doc.data, project)?.level).toBe('trusted');
  expect(folderTrust('wsl', user.doc.data, project, project.cwd)).toBeUndefined();
  expect(trusting(WSL, user.text)).toContain('"/mnt/c/Src/App"');
});

test('on macOS the case of a key counts, whatever the disk thinks', () => {
  const { project, user } = setupOf({ machine: MAC, user: entry('/users/me/app') });
  expect(defaultsTrust('darwin', user.doc.data, project)).toBeUndefined();
  expect(shortPath(MAC, '/Users/me/App')).toBe('~/App');
  expect(shortPath(MAC, '/Users/meg')).toBe('/Users/meg');
});

test('on macOS the temp folder is writable under its real name', () => {
  const { access } = resolve(setupOf({ machine: MAC, user: 'default_permissions = ":workspace"' }));
  expect(grantAt(access, '/private/tmp/x', { machine: MAC, project: MAC.cwd })).toBe('write');
});

test("a Mac's managed preferences outrank the user's file, and add to requirements.toml", () => {
  const denying = (path) => `[permissions.filesystem]\ndeny_read = ["${path}"]\n`;
  const preferences = {
    'user.plist config_toml_base64': 'model = "for me"',
    'mac.plist config_toml_base64': 'model = "for all"',
    'mac.plist requirements_toml_base64': `\nallowed_approval_policies = ["on-request"]\n${denying('/a')}`,
  };
  const read = (plist, key) => btoa(preferences[`${plist} ${key}`] ?? '');
  const { configs, requirements } = mdmPolicyIn(['user.plist', 'mac.plist'], read);
  const setup = setupOf({
    machine: MAC,
    user: 'model = "mine"\napproval_policy = "never"',
    requirements: `allowed_approval_policies = ["never"]\n${denying('/b')}`,
  });
  const result = resolve({
    ...setup,
    mdm: configs[0],
    requirements: sumOfRequirements(setup.requirements, requirements),
  });
  expect(result).toMatchObject({
    model: 'for me',
    approval: { policy: 'on-request', cappedBy: { file: 'mac.plist#requirements_toml_base64', line: 2 } },
  });
  expect(result.access.rules.flatMap(({ path, grant }) => (grant === 'deny' ? path : []))).toEqual(['/b', '/a']);
});

describe('doctor names', () => {
  const checks = ALL_CHECKS.filter(({ id }) => ['trust-key', 'trust-conflict', 'unread-config'].includes(id));
  const idsOf = (machine, user, host) =>
    runChecks(setupOf({ machine, user }), SNAPSHOT_CATALOG, host, checks).map(({ id }) => id);

  test.each([
    [WINDOWS, '\\\\?\\D:\\Src\\App', 'd:\\src\\app', true],
    [WSL, '/mnt/c/Src/App', '/mnt/c/src/app', true],
    [MAC, '/Users/me/App', '/users/me/app', false],
  ])('two entries that disagree on one folder, on $platform', (machine, one, other, isNamed) => {
    const named = (level) => idsOf(machine, entry(one) + entry(other, level), hostWith()).includes('trust-conflict');
    expect([named('untrusted'), named('trusted')]).toEqual([isNamed, false]);
  });

  test("the Windows side's config in WSL, unless it is the one in use", () => {
    const host = hostWith('/mnt/c/Users/Me/.codex/config.toml');
    expect(idsOf(WSL, '', host)).toEqual(['unread-config']);
    expect(idsOf({ ...WSL, codexHome: '/mnt/c/Users/Me/.codex' }, '', host)).toEqual([]);
  });
});

test.each([
  ['cmd', { PATHEXT: '.COM;.EXE', PSModulePath: 'C:\\Program Files\\WindowsPowerShell\\Modules' }],
  ['powershell', { PATHEXT: '.COM;.EXE;.CPL', PSModulePath: 'C:\\Program Files\\WindowsPowerShell\\Modules' }],
  ['pwsh', { PATHEXT: '.COM;.EXE;.CPL', PSModulePath: 'c:\\program files\\powershell\\7\\Modules' }],
  ['posix', { MSYSTEM: 'MINGW64' }],
])('on Windows, commands are printed for %s', (shell, env) => expect(usersShell('win32', env)).toBe(shell));

test.each([
  ['/opt/homebrew/Caskroom/codex/0.130.0/codex-aarch64-apple-darwin', 'brew upgrade --cask'],
  ['/opt/homebrew/lib/node_modules/@openai/codex/bin/codex.js', 'npm install -g'],
  ['/home/me/.bun/install/global/node_modules/@openai/codex/bin/codex.js', 'bun install -g'],
  ['/home/me/.local/share/pnpm/codex', 'pnpm add -g'],
  ['/Applications/ChatGPT.app/Contents/Resources/codex', 'desktop app'],
  ['C:\\Users\\Me\\AppData\\Local\\OpenAI\\Codex\\bin\\0a1b\\codex.exe', 'desktop app'],
  ['C:\\Users\\Me\\AppData\\Local\\Microsoft\\WinGet\\Links\\codex.exe', 'winget upgrade'],
  ['/home/me/.codex/packages/standalone/releases/0.130.0/bin/codex', 'install script'],
  ['/usr/bin/codex', 'replace /usr/bin/codex'],
])('the upgrade advice for %s is "%s"', (binary, advice) => expect(upgradeAdvice(binary)).toContain(advice));

describe('pruning', () => {
  const pruned = (machine, tree, key, level) => {
    const host = {
      kindOf: (path) => (path in tree ? 'folder' : 'missing'),
      namesIn: (path) => tree[path] ?? [],
      realPath: (path) => (path in tree ? path : undefined),
      checkoutOf: () => undefined,
    };
    return trustEntries(parseToml(entry(key, level)).data, machine, host).some(canBePruned);
  };
  const linux = {
    '/': ['home'],
    '/home': ['me'],
    '/home/me': ['src'],
    '/home/me/src': [],
    '/mnt': ['usb'],
    '/mnt/usb': [],
  };
  const mac = { '/': ['Users'], '/Users': ['me'], '/Users/me': ['x'], '/Volumes': ['Macintosh HD'] };
  const windows = { 'c:\\': ['users'], 'c:\\users': ['me'], 'c:\\users\\me': ['x'] };

  test.each([
    ['a deleted folder', MACHINE, linux, '/home/me/src/old', true],
    ['a folder whose parent was deleted too', MACHINE, linux, '/home/me/gone/old', true],
    ["another user's home", MACHINE, linux, '/home/you/app', false],
    ["a Mac's path", MACHINE, linux, '/Users/me/app', false],
    ['a Windows path', MACHINE, linux, 'C:\\src\\app', false],
    ['a folder on an empty mount point', MACHINE, linux, '/mnt/usb/app', false],
    ['a drive that WSL has not mounted', WSL, linux, '/mnt/e/app', false],
    ['an ejected volume', MAC, mac, '/Volumes/Work/app', false],
    ['a deleted folder on a Mac', MAC, mac, '/Users/me/old', true],
    ['a deleted folder on Windows', WINDOWS, windows, 'c:\\users\\me\\old', true],
    ['a missing drive', WINDOWS, windows, 'e:\\src\\app', false],
    ['a WSL path on Windows', WINDOWS, windows, '/home/me/app', false],
  ])('%s', (_, machine, tree, key, expected) => expect(pruned(machine, tree, key)).toBe(expected));

  test('never takes an untrusted entry', () =>
    expect(pruned(MACHINE, linux, '/home/me/src/old', 'untrusted')).toBe(false));
});

test.each([
  ['0.99.0', '0.134.0', true],
  ['0.134.0-alpha.2', '0.134.0', false],
  ['1.0.0', '0.134.0', false],
])('%s is older than %s: %s', (version, than, expected) => expect(isOlder(version, than)).toBe(expected));
