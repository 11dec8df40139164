import { expect, test } from 'vitest';
import { flagsForAnswers, readFlags } from '../../src/commands/shared/setting-flags.ts';
import { SNAPSHOT_CATALOG } from '../../src/model/core/catalog.ts';
import { typedValue } from '../../src/model/core/config/set.ts';
import { answerChanges } from '../../src/model/engine/answers.ts';
import { setupOf, USER_FILE } from '../support/setup.ts';

const read = (flags, user) => readFlags(flags, setupOf({ user }), USER_FILE, SNAPSHOT_CATALOG.models, (typed) => typed);

test.each([
  [{ model: 'default', effort: 'high' }, '--model default --effort high'],
  [{ approval: 'granular:rules' }, '--approval granular:rules'],
  [{ approval: 'granular' }, '--approval granular:sandbox_approval,rules,mcp_elicitations'],
  [{ permissions: 'read-only' }, '--permissions :read-only'],
  [
    { permissions: ':workspace', network: true, deny: ['./secrets/'] },
    '--permissions :workspace --network --deny secrets',
  ],
  [
    { permissions: ':workspace', deny: ['*.pem', './*.key'] },
    '--permissions :workspace --deny **/*.pem --deny ./*.key',
  ],
  [{ deny: ['/home/me/.ssh'] }, '--deny ~/.ssh'],
  [{ sandbox: 'workspace-write', writable: ['/a'] }, '--sandbox workspace-write --writable /a'],
])('%j is repeated as %s', (flags, words) => expect(flagsForAnswers(read(flags)).join(' ')).toBe(words));

const planned = (flags, user) => answerChanges(setupOf({ user }), USER_FILE, read(flags, user));

test('a writable folder adds to what the file has', () => {
  const user = 'sandbox_mode = "workspace-write"\nsandbox_workspace_write.writable_roots = ["/a"]';
  for (const sandbox of [undefined, 'workspace-write']) {
    expect(planned({ sandbox, writable: ['/b'] }, user)).toMatchObject([{ value: ['/a', '/b'] }]);
  }
});

test.each([
  [{ effort: 'hihg' }, /cannot be "hihg"/, /Did you mean "high"/],
  [{ approval: 'untrusted' }, /retired/, /on-request/],
  [{ approval: 'on-failure' }, /retired/, /on-request/],
  [{ permissions: 'workspce' }, /cannot be/, /Did you mean "workspace"/],
  [{ sandbox: 'workspace-write', deny: ['x'] }, /cannot hide/, /--permissions/],
  [{ sandbox: 'read-only', network: true }, /no network/, /workspace-write/],
  [{ permissions: 'danger-full-access', deny: ['x'] }, /without a sandbox/, /--permissions/],
  [{ permissions: 'workspace', deny: ['../x'] }, /cannot be denied/, /without/],
  [{ permissions: 'workspace', deny: ['/**/x'] }, /cannot be denied/, /whole disk/],
  [{ permissions: 'workspace', deny: ['$HOME/.aws'] }, /cannot be denied/, /Write ~/],
  [{ permissions: 'workspace', deny: ['{a,b}.pem'] }, /cannot be denied/, /one pattern/],
  [{ model: '' }, /cannot be the name/, /models/],
])('%j is wrong usage', (flags, message, remedy) => {
  expect(() => planned(flags)).toThrow(
    expect.objectContaining({
      exitCode: 2,
      message: expect.stringMatching(message),
      remedy: expect.stringMatching(remedy),
    }),
  );
});

test.each([
  ['project_doc_max_bytes', '65536', 65536n],
  ['shell_environment_policy.set.PORT', '8080', '8080'],
  ['shell_environment_policy.set.DEBUG', 'true', 'true'],
  ['analytics.enabled', 'false', false],
  ['model', '5.5', '5.5'],
  ['model', '"gpt-5.5"', 'gpt-5.5'],
  ['developer_instructions', '[x] run the tests', '[x] run the tests'],
  ['developer_instructions', '"a"\nmodel = "b"', '"a"\nmodel = "b"'],
  ['mcp_servers.a.command', '"C:\\tools\\node.exe"', 'C:\\tools\\node.exe'],
  ['mcp_servers.a.startup_timeout_sec', '1.5', 1.5],
  ['notify', '["a", "b"]', ['a', 'b']],
  ['a_future_key', '3', 3n],
  ['a_future_key', '2027-01-02', '2027-01-02'],
])('%s takes %j in the type that it needs', (key, text, value) =>
  expect(typedValue(key.split('.'), text)).toEqual(value),
);
