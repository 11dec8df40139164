import { parse } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { hookHash, hookStatePath, hooksIn } from '../../src/model/subjects/hooks/index.ts';
import { overlayPath, repair, setupOf, TRUSTED, USER } from '../model/checks/support.ts';

const ids = (findings) => findings.filter(({ impact }) => impact !== 'advice').map(({ id }) => id);
const confirmed = { review: (finding) => ({ ...finding, fromSnapshot: false }) };
const agreeingTo = (texts, index = 0) => repair(texts, { agreed: new Set([repair(texts).questions[index].key]) });

test.each([
  ["history.persistence = 'no-save' # mine\r\n", "history.persistence = 'none' # mine\r\n"],
  ['history = { persistence = "save" }', 'history = { persistence = "save-all" }'],
  ['notify = "sh"\n', 'notify = ["sh"]\n'],
  ['[tui]\nanimations = "no"\n', '[tui]\nanimations = false\n'],
  ['# Mine\n[env] # all\nA = "b" # one\n', '# Mine\n[shell_environment_policy.set] # all\nA = "b" # one\n'],
  ['telemetry = false\n', '[analytics]\nenabled = false\n'],
  [
    '[tui]\nanimations = true\n# Best\nmodel = "gpt-6-sol"\n',
    '# Best\nmodel = "gpt-6-sol"\n\n[tui]\nanimations = true\n',
  ],
  ['[mcpServers.a]\ncommand = "x"\ndisabled = true\n', '[mcp_servers.a]\ncommand = "x"\nenabled = false\n'],
  ['[sandbox]\nmode = "read-only"\n', 'sandbox_mode = "read-only"\n'],
  [
    '[env]\nA = "b"\n[shell_environment_policy.set]\nA = "c"\n',
    '# [env]\n# A = "b"\n[shell_environment_policy.set]\nA = "c"\n',
  ],
  ['[features]\ncodex_hooks = false\n', '[features]\nhooks = false\n'],
  ['```toml\nfile_opener = “code”\n```\n', 'file_opener = "vscode"\n'],
  [
    'model_provider = "ollama"\n[model_providers.ollama]\nname = "O"\n',
    'model_provider = "ollama-custom"\n[model_providers.ollama-custom]\nname = "O"\n',
  ],
])('%j becomes %j', (before, after) => {
  const { texts, left } = repair(before);
  expect(texts.user).toEqual(after);
  expect(ids(left)).toEqual([]);
});

test('an unfamiliar key or word is given up only when Codex has confirmed it', () => {
  const user = 'brand_new = 1\nfile_opener = "zed"\n';
  expect(repair(user).changes).toEqual([]);
  expect(repair(user, confirmed).texts.user).toBe('# brand_new = 1\n# file_opener = "zed"\n');
});

test("a stranger's file of endless faults is reported and left alone", () => {
  const project = Array.from({ length: 2000 }, (_, index) => `[mcp_servers.s${index}]\n`).join('');
  const { changes, found } = repair({ user: TRUSTED, project });
  expect([changes.length, found.length]).toEqual([0, 2000]);
});

test('a move that would stop Codex is not made', () => {
  expect(repair('[tui]\nmodel_provider = "azure"\n').changes).toEqual([]);
});

describe('a fix that loosens', () => {
  test.each([
    '[tui]\nsandbox_mode = "danger-full-access"\n',
    '[tui]\napproval_policy = "never"\n',
    'network_access = true\n',
    '[projects."C:\\temp"]\ntrust_level = "trusted"\n',
    'web_search_request = true\n',
    'sandbox = "workspace-write"\n',
    '[projects."~/app"]\ntrust_level = "trusted"\n',
    '[project."/home/me/app"]\ntrust_level = "trusted"\n',
  ])('is a question: %j', (user) => {
    expect(repair(user)).toMatchObject({ changes: [], fixed: [], questions: [{}] });
    expect(ids(agreeingTo(user).left)).toEqual([]);
  });

  test('does not hold back the deny rules beside it', () => {
    const { texts, questions } = repair(
      'default_permissions = "a"\n[permissions.a]\nextends = ":workspace"\nfilesytem = { "/key" = "deny", "/opt" = "write" }\n',
    );
    expect(parse(texts.user).permissions.a).toMatchObject({
      filesystem: { '/key': 'deny' },
      filesytem: { '/opt': 'write' },
    });
    expect(questions).toHaveLength(1);
  });

  test('gives way to one that lets Codex start', () => {
    const { texts, caveats } = repair('[features]\napps = true\nsandbox_mode = "danger-full-access"\n');
    expect(texts.user).toBe('[features]\napps = true\n# sandbox_mode = "danger-full-access"\n');
    expect(caveats.join()).toContain('features.sandbox_mode is commented out');
  });

  test("includes starting a program from a project's file", () => {
    const { changes, questions } = repair({ user: TRUSTED, project: '[mcpServers.a]\ncommand = "x"\n' });
    expect(changes).toEqual([]);
    expect(questions[0].outcome).toContain('runs x');
  });
});

describe('"untrusted"', () => {
  test('turns read-only each layer that inherits it, and no other', () => {
    const { texts } = repair({
      user: 'approval_policy = "untrusted"\nsandbox_mode = "workspace-write"\n',
      overlays: { heir: 'sandbox_mode = "danger-full-access"\n', own: 'approval_policy = "never"\n' },
    });
    expect(parse(texts.user)).toEqual({ approval_policy: 'on-request', sandbox_mode: 'read-only' });
    expect(parse(texts.overlays.heir)).toEqual({ sandbox_mode: 'read-only' });
    expect(parse(texts.overlays.own)).toEqual({ approval_policy: 'never', sandbox_mode: 'workspace-write' });
  });

  test('keeps deny rules', () => {
    const { default_permissions: name, permissions } = parse(
      repair(
        'approval_policy = "untrusted"\ndefault_permissions = "a"\n[permissions.a]\nextends = ":workspace"\nfilesystem."~/.ssh" = "deny"\n',
      ).texts.user,
    );
    expect(permissions[name]).toMatchObject({ extends: ':read-only', filesystem: { '~/.ssh': 'deny' } });
  });
});

describe('legacy profiles', () => {
  test('move with their comments and sub-tables, and the base is saved last', () => {
    const { texts, changes } = repair(
      '# Fast\n[profiles.a]\nmodel = "m" # cheap\n\n[profiles.a.features]\napps = false\n',
    );
    expect(texts.overlays.a).toBe('# Fast\nmodel = "m" # cheap\n\n[features]\napps = false\n');
    expect(changes.map(({ file }) => file)).toEqual([overlayPath('a'), USER]);
  });

  test('never take the place of an overlay, or a name that cannot be selected', () => {
    const { texts } = repair({
      user: 'profiles = { a.model = "old", "../b c".model = "odd" }\n',
      overlays: { a: 'model = "new"\n' },
    });
    expect(texts.overlays).toEqual({ a: 'model = "new"\n', 'a-2': 'model = "old"\n', 'b-c': 'model = "odd"\n' });
  });

  test('a fault inside one is found at its line, and mended', () => {
    const { found, texts } = repair('[profiles.a]\nmodel_verbosity = "concise"\n');
    expect(found[1]).toMatchObject({
      id: 'bad-value',
      file: USER,
      line: 2,
      path: ['profiles', 'a', 'model_verbosity'],
    });
    expect(texts.overlays.a).toBe('model_verbosity = "low"\n');
  });

  test('a key that a table could not set does not come into force', () => {
    const { texts, caveats } = repair(
      '[profiles.a]\nsandbox_mode = "workspace-write"\nsandbox_workspace_write.network_access = true\n',
    );
    expect(parse(texts.overlays.a)).toEqual({ sandbox_mode: 'workspace-write' });
    expect(caveats.join()).toContain('never read sandbox_workspace_write');
  });

  test('a guard of the default one holds for plain codex, and for no other', () => {
    const { texts } = repair('profile = "a"\n[profiles.a]\nanalytics.enabled = false\n[profiles.b]\n');
    expect([texts.user, texts.overlays.b].map((text) => parse(text).analytics.enabled)).toEqual([false, true]);
  });

  test('the default one is folded in, and the others stay as they were', () => {
    const { texts, caveats } = repair(
      'profile = "a"\nmodel = "base"\n[profiles.a]\nmodel = "m"\nsandbox_mode = "danger-full-access"\nmodel_verbosity = "low"\n[profiles.b]\n',
    );
    expect(parse(texts.user)).toEqual({ model: 'm', sandbox_mode: 'danger-full-access' });
    expect(parse(texts.overlays.b)).toEqual({ model: 'base', sandbox_mode: 'read-only' });
    expect(caveats.join()).toContain('goes without model_verbosity');
  });
});

describe('a file that does not parse', () => {
  test('has all its faults found, at the lines on disk', () => {
    const { found } = repair(
      '[tui]\nanimations = true\n[features]\n[tui]\nzzzz = 1\n  "a"]\n[history]\npersistence = "save"\n',
    );
    expect(found.map(({ id, line }) => `${id} ${line}`).sort()).toEqual([
      'bad-value 8',
      'duplicate-key 4',
      'syntax 6',
      'unknown-key 5',
    ]);
  });

  test('is left alone while a conflict is open, and so are the layers above it', () => {
    const texts = { user: 'model = "a"\nmodel = "b"\n', overlays: { a: 'file_opener = "code"\n' } };
    expect(repair(texts)).toMatchObject({ changes: [], fixed: [] });
    expect(parse(agreeingTo(texts, 1).texts.user)).toEqual({ model: 'b' });
  });

  test('keeps "untrusted" of two trust levels', () => {
    const { texts } = repair(`${TRUSTED}[projects.'/home/me/app']\ntrust_level = "untrusted"\n`);
    expect(parse(texts.user)).toEqual({ projects: { '/home/me/app': { trust_level: 'untrusted' } } });
  });
});

describe('150 hooks with the same fault', () => {
  const hooksWith = (keys) =>
    Array.from({ length: 150 }, (_, index) => `[[hooks.Stop]]\nhooks = [{ command = "sh ${index}"${keys} }]\n`).join(
      '',
    );
  const typesIn = (text) => parse(text).hooks.Stop.map(({ hooks }) => hooks[0].type);

  test('are all mended', () => {
    const { texts, questions } = repair(hooksWith(''));
    expect(typesIn(texts.user)).toEqual(Array(150).fill('command'));
    expect(questions).toEqual([]);
  });

  test('wait for a yes where a trusted one would run again', () => {
    const sound = setupOf(hooksWith(', type = "command"'));
    const hook = hooksIn(sound.user.doc.data)[7];
    const record = `[hooks.state."${hookStatePath(sound, USER, hook)[2]}"]\ntrusted_hash = "${hookHash(sound, hook)}"\n`;
    const { texts, questions } = repair(hooksWith('') + record);
    expect(typesIn(texts.user)).toEqual(Array(150).fill('command').with(7, undefined));
    expect(questions.map(({ outcome }) => outcome)).toEqual([expect.stringContaining('runs sh 7')]);
  });
});
