import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { repair } from '../model/checks/support.ts';

const server = (lines) => `[mcp_servers.a]\n${lines}`;
const served = (a) => ({ mcp_servers: { a } });
const url = 'https://a.test/mcp';
/** As when the installed Codex has confirmed every finding. */
const review = (finding) => ({ ...finding, fromSnapshot: false });
const STOP = { hooks: { Stop: [{ hooks: [{ type: 'command', command: 'sh' }] }] } };

test.each([
  [server(`command = "${url}"`), served({ url })],
  [server(`serverUrl = "${url}"\nbearer_token = "$A_KEY"`), served({ url, bearer_token_env_var: 'A_KEY' })],
  [server(`url = "${url}"\nbearer_token = "abc"`), served({ url, http_headers: { Authorization: 'Bearer abc' } })],
  [server('command = ["sh", "-e"]\nargs = "a \'b c\'"'), served({ command: 'sh', args: ['-e', 'a', 'b c'] })],
  [server('command = "sh -e"\nargs = [80]'), served({ command: 'sh', args: ['-e', '80'] })],
  ['[[mcp_servers]]\nname = "a"\ncommand = "sh"', served({ name: 'a', command: 'sh' })],
  ['[mcp]\nenabled = true\n[mcp.a]\ncommand = "sh"', served({ command: 'sh' })],
  [
    '[model_providers.p]\nname = "P"\napi_key = "abc"',
    { model_providers: { p: { name: 'P', experimental_bearer_token: 'abc' } } },
  ],
  ['[[hooks.Stop]]\ncommand = "sh"', STOP],
  ['[hooks.Stop]\ncommand = "sh"', STOP],
  ['hooks.Stop = "sh"', STOP],
])('%j is converted', (text, data) => {
  const { texts, fixed } = repair(text, { review });
  expect(parse(texts.user)).toEqual(data);
  expect(fixed.filter(({ isCommentedOut }) => isCommentedOut)).toEqual([]);
});

test.each([
  'notify = "/opt/My App/ding"',
  'notify = "a | b"',
  '[[hooks]]\nevent = "OnSave"\ncommand = "sh"',
  '[mcp_servers.a]\ncwd = "/"',
])('%j has no plain meaning, and is said to be commented out', (text) => {
  const { texts, fixed } = repair(text, { review });
  expect([parse(texts.user), fixed]).toMatchObject([{}, [{ isCommentedOut: true }]]);
  expect(Object.keys(parse(texts.user))).toEqual([]);
});

test('a setting is still said to be commented out when the same repair moves a profile to its own file', () => {
  const { fixed } = repair('bogus = 1\n[profiles.a]\nmodel = "gpt-6-sol"', { review });
  expect(Object.fromEntries(fixed.map(({ id, isCommentedOut }) => [id, isCommentedOut]))).toEqual({
    'unknown-key': true,
    'legacy-profile': undefined,
  });
});
