import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { startAppServer } from '../support/app-server.ts';
import { makeWorld } from '../support/world.ts';

const IDS = { chatgpt_user_id: 'user-made-up', chatgpt_account_id: 'account-made-up' };
const CACHE = '.codex/cloud-config-bundle-cache.json';

const fragments = (...texts) => ({
  enterprise_managed: texts.map((contents, index) => ({ id: `id-made-up-${index}`, name: `part ${index}`, contents })),
});

const BUNDLE = {
  config_toml: fragments(
    'model = "first"\n[model_providers.corp]\nname = "corp"\nbase_url = "http://127.0.0.1:9/v1"\n',
    'model = "second"\nmodel_reasoning_effort = "low"\nmodel_verbosity = "low"\n',
  ),
  requirements_toml: fragments('allowed_approval_policies = ["on-request"]\n'),
};

/** A made-up login to an enterprise workspace, which only our own server ever sees. */
function login() {
  const claims = { exp: 4e9, 'https://api.openai.com/auth': { ...IDS, chatgpt_plan_type: 'enterprise' } };
  const token = `e30.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.x`;
  const tokens = { id_token: token, access_token: token, refresh_token: 'x', account_id: IDS.chatgpt_account_id };
  return JSON.stringify({ tokens, last_refresh: new Date() });
}

/** Has the real Codex fetch the policy from a server of our own, cache it, and say what it made of it. */
async function fetchPolicy(world) {
  const server = createServer((request, response) => {
    response.statusCode = request.url.endsWith('/config/bundle') ? 200 : 404;
    response.end(JSON.stringify(BUNDLE));
  }).listen(0, '127.0.0.1');
  onTestFinished(() => server.close());
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  // The proxy, which is that same server, keeps any other request on this machine.
  const options = { args: ['-c', `chatgpt_base_url="${url}"`], env: { HTTPS_PROXY: url }, modelUrl: url };
  const { call, close } = await startAppServer(world, options);
  try {
    return { ...(await call('config/read', {})), ...(await call('thread/start', { ephemeral: true })) };
  } finally {
    await close();
  }
}

test('the cloud policy that Codex cached counts as it does in Codex, and no id is printed', async () => {
  const world = makeWorld({
    config: 'model_reasoning_effort = "high"\napproval_policy = "never"\n',
    files: { '.codex/auth.json': login() },
    etc: {
      'config.toml': 'model_verbosity = "high"\n',
      'requirements.toml': 'allowed_approval_policies = ["never"]\n',
    },
  });
  const { config, approvalPolicy } = await fetchPolicy(world);
  const keys = ['model', 'model_reasoning_effort', 'model_verbosity'];
  expect([...keys.map((key) => config[key]), approvalPolicy]).toEqual(['first', 'high', 'low', 'on-request']);

  const { layers, settings, access } = world.json('explain');
  expect(layers.map(({ layer }) => layer)).toEqual(['system', 'cloud', 'cloud', 'user']);
  for (const name of keys) expect(settings.find(({ key }) => key[0] === name).value).toBe(config[name]);
  expect(access.approval).toBe(approvalPolicy);

  const printed = ['explain', 'explain --json', 'doctor', 'export'].map((line) => world.run(line).output).join();
  expect(world.read(CACHE)).toContain(IDS.chatgpt_account_id);
  expect(printed).toContain(`${CACHE}#requirements-1`);
  expect(printed).not.toContain('made-up');

  // The private Codex that checks a save is not signed in, and must still know this provider.
  expect(world.run('set model_provider corp --yes')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('loads it'),
  });

  const tomorrow = new Date(Date.now() + 86_400_000);
  fs.utimesSync(world.path('.codex/auth.json'), tomorrow, tomorrow);
  expect(world.json('explain').model).toBeNull();
});
