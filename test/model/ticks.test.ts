import fc from 'fast-check';
import { expect, test } from 'vitest';
import { flagsForAnswers, readFlags } from '../../src/commands/shared/setting-flags.ts';
import { resolveUpTo } from '../../src/model/core/config/resolve.ts';
import { answerChanges } from '../../src/model/engine/answers.ts';
import { addedCosts } from '../../src/model/subjects/access/choice.ts';
import { accessRows, accessSummary } from '../../src/model/subjects/access/describe.ts';
import { stillReadingHome } from '../../src/model/subjects/access/index.ts';
import { askAccess } from '../../src/model/subjects/access/questions.ts';
import { wordsIn } from '../../src/model/subjects/access/ticks/index.ts';
import { siteOf } from '../../src/model/subjects/access/ticks/tick.ts';
import { removeRules, setRules } from '../../src/model/subjects/rules/changes.ts';
import { rulesInEffect, userRulesFolder } from '../../src/model/subjects/rules/files.ts';
import { outcomeLines } from '../../src/report/explain.ts';
import { hostsIn } from '../../src/system/registries.ts';
import { makePlan } from '../../src/writers/plan.ts';
import { PROPERTY_SCALE } from '../support/scale.ts';
import { flowOver, setupOf, USER_FILE } from '../support/setup.ts';
import { hostWith } from './checks/support.ts';

const computer = { host: { ...hostWith('/usr/bin/go'), worktreesOf: () => [] }, env: {} };
const start = (user) => ({ ...setupOf({ user }), computer });

function saved(setup, access, file = USER_FILE) {
  return makePlan(setup, answerChanges(setup, file, { access })).after;
}

const given = (setup, flags, file = USER_FILE) =>
  saved(setup, readFlags(flags, setup, file, [], (typed) => typed).access, file);
const words = (setup) => flagsForAnswers({ access: wordsIn(siteOf(setup, USER_FILE)) }).join(' ');

const OWN = '# mine\nmodel = "gpt-6-sol"\ndefault_permissions = ":workspace"\n';

const PLAIN = '# mine\nmodel = "gpt-6-sol"\n';
const OLDER = `${PLAIN}sandbox_mode = "workspace-write" # why\n`;
const BY_HAND = `${PLAIN}default_permissions = "mine"

[permissions.mine] # my own
extends = ":workspace"

[permissions.mine.filesystem]
"~/notes" = "write"
"~/notes/kept" = "read"
`;
const NOTHING = { allow: ['none'], hide: ['none'], host: ['none'] };

const IN_ANY_SYSTEM = [
  [{ allow: ['caches,localhost', 'commit'] }, '--allow caches,commit,localhost'],
  [{ host: ['A.test', '*.b.test'], hide: ['env-vars'] }, '--hide env-vars --host a.test,*.b.test'],
];
const HIDING = [{ hide: ['home,env-files,env-vars'] }, '--hide home,env-files,env-vars'];

test.each([
  ...[PLAIN, OWN, OLDER].flatMap((text) => IN_ANY_SYSTEM.map((row) => [...row, text])),
  ...[PLAIN, OWN].map((text) => [...HIDING, text]),
  ...[...IN_ANY_SYSTEM, HIDING].map(([flags, expected]) => [flags, `--writable ~/notes ${expected}`, BY_HAND]),
])('%j is read back as %s, changes nothing when given again, and clears to the byte', (flags, expected, text) => {
  const setup = given(start(text), flags);
  expect(words(setup)).toBe(expected);
  expect(given(setup, flags).user.text).toBe(setup.user.text);
  const cleared = given(setup, NOTHING);
  expect(cleared.user.text).toBe(text);
  expect([...cleared.texts.values()].filter((file) => file.text)).toEqual([]);
});

test('in any order of flags, a limited network is never left open, and only the ticks that were given are on', () => {
  const flags = fc.constantFrom(
    ...['caches', 'localhost', 'none'].map((word) => ({ allow: [word] })),
    ...['home', 'env-files', 'env-vars', 'none'].map((word) => ({ hide: [word] })),
    ...['a.test', 'none'].map((word) => ({ host: [word] })),
  );
  const steps = fc.array(flags, { maxLength: 6 });
  const holds = (text, given_) => {
    const expected = { allow: [], hide: [], host: [] };
    const setup = given_.reduce((last, step) => {
      const [[flag, [word]]] = Object.entries(step);
      expected[flag] = word === 'none' ? [] : [...new Set([...expected[flag], word])].sort();
      return given(last, step);
    }, start(text));
    const site = siteOf(setup, USER_FILE);
    for (const flag of Object.keys(expected)) expect(wordsIn(site)[flag].sort()).toEqual(expected[flag]);
    const { network, domains } = site.given.access;
    expect([network, domains !== undefined]).toEqual(
      Array(2).fill(expected.host.length > 0 || expected.allow.includes('localhost')),
    );
    expect(given(setup, NOTHING).user.doc.data).toEqual(start(text).user.doc.data);
  };
  fc.assert(fc.property(fc.constantFrom(PLAIN, OWN, BY_HAND), steps, holds), {
    seed: 20,
    numRuns: 60 * PROPERTY_SCALE,
  });
});

test('a tick leaves what was added to our profile by hand, and goes even when the description was edited', () => {
  const edited = given(start(OWN), { host: ['a.test'] }).user.text.replace(
    /description = .*\n(.*\n)/,
    'description = "Mine now"\n$1filesystem."~/notes" = "write"\n',
  );
  const hidden = given(start(edited), { hide: ['env-vars'] });
  for (const line of edited.split('\n')) expect(hidden.user.text).toContain(line);
  expect(words(given(hidden, { host: ['none'] }))).toBe('--writable ~/notes --hide env-vars');
});

test("a BASH_ENV in the user's config comes back with the tick's removal", () => {
  const text = `${PLAIN}\n[shell_environment_policy.set]\nBASH_ENV = "/home/me/env.sh" # mine\n`;
  expect(given(given(start(text), { allow: ['caches'] }), NOTHING).user.text).toBe(text);
});

test('what a rule edit leaves of the commit tick goes with the tick, and is made whole by it', () => {
  const folder = [userRulesFolder(start(OWN))];
  const ticked = given(start(OWN), { allow: ['commit'] });
  const inEffect = (setup) =>
    rulesInEffect(resolveUpTo(setup, USER_FILE)).rules.map(({ pattern }) => pattern.join(' '));
  const looks = ['git status,log', 'git diff --cached,--staged'];
  const forbidden = makePlan(ticked, setRules(ticked, folder, [['git', 'commit']], 'forbidden')).after;
  expect(inEffect(forbidden)).toEqual(['git add', ...looks, 'git commit']);
  expect(inEffect(given(forbidden, { allow: ['none'] }))).toEqual(['git commit']);
  const removed = makePlan(ticked, removeRules(ticked, folder, [['git', 'commit']])).after;
  expect(inEffect(given(removed, { allow: ['commit'] }))).toEqual(['git add,commit', ...looks]);
});

test('a flag adds to the ticks that stand, and naming a base starts them afresh', () => {
  const setup = given(given(start(PLAIN), { allow: ['caches,localhost'] }), { hide: ['home'] });
  expect(words(setup)).toBe('--allow caches,localhost --hide home');
  expect(given(setup, { permissions: 'workspace' }).user.text).toBe(OWN);
  expect(given(setup, { permissions: 'default' }).user.text).toBe(PLAIN);
});

test("a profile's open network is not closed by the base's proxy", () => {
  const file = '/home/me/.codex/open.config.toml';
  const setup = given(given(start(OWN), { allow: ['localhost'] }), { network: true }, file);
  expect(resolveUpTo(setup, file).access).toMatchObject({ network: true, domains: undefined });
});

test.each([
  [{ allow: ['cache'] }, /cannot be "cache"/],
  [{ host: ['https://me:secret@a.test/x'] }, /^A host is a name alone/],
  [{ host: ['*'] }, /cannot be "\*"/],
  [{ host: ['a.test'], network: true }, /Named hosts.*whole network/],
  [{ sandbox: 'workspace-write', hide: ['home'] }, /older sandbox modes/],
  [{ allow: ['commit'], deny: ['secrets'] }, /ignores allow rules/],
  [{ allow: ['sockets'], hide: ['none'] }, /need your home folder hidden/],
  [{ allow: ['sockets'], network: true }, /opens every Unix socket/],
  ...['/tmp', '/run/user/1000', '/var', '~'].map((folder) => [
    { allow: ['sockets'], writable: [folder] },
    /your own Unix sockets/,
  ]),
  [{ allow: ['sockets'] }, /is shared/, '/home/me/app/.codex/config.toml'],
  [{ allow: ['commit'] }, /one profile alone/, '/home/me/.codex/a.config.toml'],
  [{ deny: ['secrets'] }, /replaces each teammate's own/, '/home/me/app/.codex/config.toml'],
  [{ permissions: 'read-only', allow: ['caches'] }, /write to the temp folder/],
  [{ allow: ['caches'] }, /is shared/, '/home/me/app/.codex/config.toml'],
])('%j is refused', (flags, reason, file = USER_FILE) => {
  expect(() => given(start(OWN), flags, file)).toThrow(reason);
});

test('the wizard shows the ticks as they stand, each with its cost, and suggests the hosts', () => {
  const progress = flowOver(given(start(OWN), { allow: ['commit'], hide: ['home'] }), {
    registryHosts: () => ['a.test'],
  });
  const access = askAccess()(progress);
  expect(access.initial).toBe('keep');
  const ticks = access.options
    .find(({ id }) => id === 'more')
    .choose()
    .next(progress);
  expect(ticks.initial).toEqual(['commit', 'home']);
  for (const option of ticks.options) expect(option.details().at(-1)[0]).toBe('Cost');
  expect(() => ticks.answer(['commit', 'env-files'])).toThrow(/ignores allow rules/);
  const hosts = ticks.answer(['hosts', 'home']).next(progress);
  expect(flagsForAnswers(hosts.answer(hosts.initial).answers.base).join(' ')).toBe('--allow none --host a.test');
});

test("a registry's address gives its host and never its login", () => {
  expect(hostsIn('https://me:secret@a.test:8443/x,http://b.test|direct')).toEqual(['a.test', 'b.test']);
});

test('secret variables that the user hid stay hidden, whichever way more is hidden', () => {
  const setup = start('sandbox_mode = "read-only"\nshell_environment_policy.ignore_default_excludes = false\n');
  const row = askAccess()(flowOver(setup)).options.find(({ id }) => id === 'hidden home');
  const results = [
    saved(setup, row.choose().answers.base.access),
    given(setup, { permissions: 'workspace', hide: ['home'] }),
  ];
  for (const result of results) expect(words(result)).toContain('--hide home,env-vars');
});

test('the proxy stays on while a profile still uses the access that needs it', () => {
  const file = '/home/me/.codex/ci.config.toml';
  const pinned = given(given(start(OWN), { host: ['a.test'] }), { permissions: 'my-workspace' }, file);
  for (const permissions of ['my-workspace', 'workspace'])
    expect(resolveUpTo(given(pinned, { permissions }), file).access.domains.allowed).toEqual(['a.test']);
});

test('every summary tells of localhost, and of hidden variables', () => {
  const result = (flags) => resolveUpTo(given(start(OWN), flags), USER_FILE);
  const local = result({ allow: ['localhost'] });
  expect(accessSummary(local)).toBe('Works in the project, localhost only');
  expect(JSON.stringify(outcomeLines(local))).toContain('to its own localhost');
  expect(accessRows(result({ hide: ['env-vars'] }))).toContainEqual(['Hidden', 'secret variables, but no file']);
  expect(new Map(accessRows(result({ hide: ['home,env-vars'] }))).get('Hidden')).toMatch(/home.*; secret variables$/);
});

test('a cost is told only when its tick is new', () => {
  const before = given(start(OWN), { allow: ['localhost'] });
  const notes = addedCosts(before, given(before, { allow: ['commit'] }), USER_FILE);
  expect(notes).toEqual([expect.stringContaining('Commit without asking')]);
});

test('a read-only profile keeps the home folder hidden, and an earlier one is named as not hiding it', () => {
  const file = '/home/me/.codex/inspect.config.toml';
  const earlier = given(start(OWN), { permissions: 'read-only' }, file);
  expect(stillReadingHome(earlier, given(earlier, { hide: ['home'] }))).toEqual([
    expect.stringContaining('--profile inspect'),
  ]);
  const later = given(given(start(OWN), { hide: ['home'] }), { permissions: 'read-only' }, file);
  expect(stillReadingHome(start(OWN), later)).toEqual([]);
  expect(later.overlays.get('inspect').text).not.toContain('".agents"');
});

test('commits are not allowed over a rule that forbids them, nor said to be asked about', () => {
  const text = 'prefix_rule(pattern=["git", "commit"], decision="forbidden")\n';
  const setup = makePlan(start(OWN), [{ op: 'write', file: '/home/me/.codex/rules/default.rules', text }]).after;
  expect(() => given(setup, { allow: ['commit'] })).toThrow(/default.rules:1 has a stricter rule/);
  expect(accessRows(resolveUpTo(setup, USER_FILE))).toContainEqual(['Asks for', 'the network, other folders']);
});

test('sockets bring localhost and a hidden home, and no later tick puts the temp folders back beside them', () => {
  const setup = given(start(PLAIN), { allow: ['sockets'] });
  expect(words(setup)).toBe('--allow localhost,sockets --hide home');
  expect(given(setup, { allow: ['caches'], hide: ['home'] }).user.text).not.toMatch(/:tmpdir|:slash_tmp/);
  expect(() => given(setup, { hide: ['none'] })).toThrow(/need your home folder hidden/);
  expect(given(setup, { allow: ['none'] }).user.doc.data).toEqual(
    given(start(PLAIN), { hide: ['home'] }).user.doc.data,
  );
  for (const flags of [NOTHING, { permissions: 'default' }]) expect(given(setup, flags).user.text).toBe(PLAIN);
  expect(addedCosts(start(PLAIN), setup, USER_FILE).join()).toContain('nothing empties');
});

test('update checks are switched off only where the proxy can still kill a command', () => {
  const withNpm = {
    ...start(PLAIN),
    computer: { ...computer, host: { ...computer.host, findProgram: (name) => name } },
  };
  const hosts = given(withNpm, { allow: ['localhost'], host: ['a.test'] });
  expect(hosts.user.text).toContain('npm_config_update_notifier');
  expect(given(hosts, { host: ['none'] }).user.text).not.toContain('npm_config');
});

test('"none" takes folders and hidden paths away, and keeps those that follow it', () => {
  const both = given(start(OWN), { writable: ['~/a', '~/b'], deny: ['~/c', 'none,d'] });
  expect(words(given(both, { writable: ['none', '~/b'], deny: ['none', './none'] }))).toBe(
    '--writable ~/b --deny ./none',
  );
  expect(given(both, { writable: ['none'], deny: ['none'] }).user.text).toBe(OWN);
});

test.each([
  ['.config/go/env', 'GOPRIVATE=a.test', 'GOPROXY=https://me:secret7@a.test'],
  ['.config/pnpm/rc', 'store-dir=/a', '//a.test/:_authToken=secret7'],
])('%s stays readable in a hidden home, unless it holds a login', (file, plain, login) => {
  const reads = (text) => {
    const host = { ...computer.host, findProgram: (name) => name, realPath: (path) => path, textOf: () => text };
    return given({ ...start(PLAIN), computer: { host, env: {} } }, { hide: ['home'] }).user.text.includes(file);
  };
  expect([reads(plain), reads(login)]).toEqual([true, false]);
});
