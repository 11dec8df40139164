import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { describe, expect, onTestFinished, test } from 'vitest';
import { offlineArguments, startAppServer } from '../support/app-server.ts';
import { CURRENT, OLDEST } from '../support/codex.ts';
import { serveModel } from '../support/model.ts';
import { inTerminal, KEY } from '../support/terminal.ts';
import { makeWorld } from '../support/world.ts';

const CTRL_S = '\x13';
const END = '\x1b[F';
const CONFIG = 'model = "gpt-6-sol" # mine\nreasoning_effort = "high"\n\n[mcp_servers.docs]\ncommand = "true"\n';
const RULES = '.codex/rules/default.rules';
const SNIPPET = '{\r  "mcpServers": {\r\r    "notes": { "command": "true", "args": ["a b"] }\r  }\r}';

test('a repair and several edits are one review and one step to undo, and Codex obeys them', async () => {
  const rules = 'prefix_rule(pattern=["git", "push"], decision="forbidden")\n';
  const world = makeWorld({ config: CONFIG, files: { [RULES]: rules, '.codex/old.config.toml': '# old\n' } });
  const terminal = inTerminal(world);
  await terminal.see('! 1 problem');
  await terminal.press(`docs\r${KEY.down.repeat(2)}\r`, 'docs (off)');
  await terminal.press(`${KEY.up}\r\r`, 'None left after the repair');
  await terminal.press(`git push\r${KEY.down.repeat(2)}\rold\r${END}\r`, 'review 4 changes');
  await terminal.press(`${SNIPPET}\r`, '6 lines pasted');
  await terminal.press(KEY.enter, 'Add 1 server?');
  await terminal.press(KEY.enter, 'docs (off), notes');
  expect(await terminal.press(CTRL_S, 'loads it')).toMatch(/Switches off docs[\s\S]*Removes old[\s\S]*config\.toml/);
  terminal.send(KEY.enter);
  expect([await terminal.exited, world.loads({ strict: true })]).toEqual([0, true]);

  const servers = JSON.parse(world.codex(['mcp', 'list', '--json']).stdout);
  expect(servers.map(({ name, enabled, transport }) => [name, enabled, transport.args])).toEqual([
    ['docs', false, []],
    ['notes', true, ['a b']],
  ]);
  const verdict = world.codex(['execpolicy', 'check', '--rules', world.path(RULES), 'git', 'push']).stdout;
  expect([JSON.parse(verdict).matchedRules, world.toml().model_reasoning_effort]).toEqual([[], 'high']);
  world.run('undo');
  expect([world.read(), world.read(RULES), world.read('.codex/old.config.toml')]).toEqual([CONFIG, rules, '# old\n']);
});

test('the hooks of a hooks.json are edited, switched off, trusted and removed as Codex then sees them', async () => {
  const names = ['first', 'second', 'third', 'fourth'];
  const hooks = { Stop: names.map((name) => ({ hooks: [{ type: 'command', command: `echo ${name}` }] })) };
  const world = makeWorld({
    config: 'model = "gpt-6-sol"\n',
    files: { '.codex/hooks.json': JSON.stringify({ hooks }, null, '\t') },
  });
  const terminal = inTerminal(world);
  await terminal.see('4 not trusted yet');
  await terminal.press(`second\r${KEY.down}\r again\r5\r`, 'Trust this hook');
  await terminal.press(
    `${KEY.up}\rthird\r${KEY.down.repeat(2)}\rfourth\r${KEY.down.repeat(3)}\rfirst\r${END}\r`,
    '2 on and 1 switched off',
  );
  await terminal.press(CTRL_S, 'loads it');
  terminal.send(KEY.enter);
  expect(await terminal.exited).toBe(0);
  const server = await startAppServer(world, {});
  const { data } = await server.call('hooks/list', { cwds: [world.path('app')] });
  await server.close();
  expect(data[0].hooks.map(({ command, enabled, trustStatus }) => [command, enabled, trustStatus])).toEqual([
    ['echo second again', true, 'trusted'],
    ['echo third', true, 'trusted'],
    ['echo fourth', false, 'untrusted'],
  ]);
  expect(world.read('.codex/hooks.json')).toContain('\t"timeout": 5');
});

test('the problems follow the edits, before any is saved', async () => {
  const terminal = inTerminal(makeWorld({ config: `${CONFIG}\n[mcp_servers.notes]\ncommand = "true now"\n` }));
  await terminal.see('2 warnings; 2 can be repaired');
  await terminal.press(`notes\r${END}\r`, '1 warning; 1 can be repaired');
  await terminal.press('docs.command\r\x15absent-program\r', '2 warnings; 1 can be repaired');
  await terminal.press('problems\r', /by hand .*docs/);
  await terminal.press(KEY.enter, '1 warning left after the repair');
});

test('a search finds a command, which runs after the save and can ask questions of its own', async () => {
  const world = makeWorld({ config: CONFIG, files: { 'team.toml': 'sandbox_mode = "danger-full-access"\n' } });
  const terminal = inTerminal(world);
  await terminal.see('Your Codex setup');
  await terminal.press(`docs\r${KEY.down.repeat(2)}\rapply\r~/team.toml\r`, 'Go on without saving 1 change?');
  await terminal.press(KEY.enter, 'loads it');
  await terminal.press(KEY.enter, 'Go ahead?');
  terminal.send('y\r');
  expect(await terminal.exited).toBe(0);
  expect(world.toml()).toMatchObject({ sandbox_mode: 'danger-full-access', mcp_servers: { docs: { enabled: false } } });

  const plain = inTerminal(world, ['--plain']);
  await plain.see('a word to search for');
  await plain.press('undo\r', /1\. Undo the last save[\s\S]*search for/);
  await plain.press(KEY.enter, 'Undid `apply');
  expect([await plain.exited, world.toml().sandbox_mode]).toEqual([0, undefined]);
});

test('a config with thousands of entries is checked, and pruned, when the user asks', async () => {
  const world = makeWorld();
  const entries = Array.from({ length: 2000 }, (_, index) => world.trustEntry(`gone-${index}`));
  world.write('.codex/config.toml', CONFIG + entries.join(''));
  const terminal = inTerminal(world);
  await terminal.see('Open this to check');
  await terminal.press('problems\r', 'Your setup has 1 problem');
  await terminal.press(KEY.escape, '1 warning');
  await terminal.press('gone-1999\r', 'the folder no longer exists');
  await terminal.press('\rdeleted folders\r', 'review 2000 changes');
});

test('Esc leaves it quietly, and `init` or a flag opens the steps', async () => {
  const world = makeWorld({ config: CONFIG });
  const terminal = inTerminal(world);
  await terminal.see('Your Codex setup');
  terminal.send(KEY.escape);
  expect([await terminal.exited, terminal.screen()]).toEqual([0, '']);
  await inTerminal(world, ['init']).see('1 of 6');
  await inTerminal(world, ['--effort', 'low']).see('2 of 6');
});

test.each(['', '\r\r'])('--plain takes a paste that ends in %j, and none of its lines as an answer', async (ending) => {
  const world = makeWorld({ config: CONFIG });
  const terminal = inTerminal(world, ['--plain'], { rows: 200 });
  await terminal.see('word to search for');
  expect(terminal.screen()).toMatch(/1\. Problems *\n/);
  await terminal.press('2\r\r<\r', /Effort\?[\s\S]*Type a name[\s\S]*> Number/);
  await terminal.press('<\rruns a command\r1\rmine\r', /Which command starts it[\s\S]*> Answer/);
  await terminal.press(SNIPPET + ending, 'Press Enter to read');
  await terminal.press(KEY.enter, /Add 1 server\?[\s\S]*> Number/);
  await terminal.press('\r1\r\r', /Repair 1 problem[\s\S]*None left[\s\S]*> Number/);
  terminal.send('review and\r1\r1\r');
  expect(await terminal.exited).toBe(0);
  expect(world.toml()).toMatchObject({
    model_reasoning_effort: 'high',
    mcp_servers: { mine: { command: 'true', args: ['a b'] } },
  });
});

test('`explain KEY` says what the key does, and `set` names the real key', () => {
  const world = makeWorld();
  expect(world.run('explain approvals_reviewer').stdout).toContain('Who answers requests for approval');
  expect(world.run('set telemetry.enabled false').stderr).toContain('The real key is analytics.enabled.');
});

test('a command line that is nearly right is taken, or names the right one', () => {
  const world = makeWorld({ files: { 'plain/file': '' } });
  world.run(['set', 'notify', 'python3 x.py']);
  world.run('set project_doc_fallback_filenames CLAUDE.md');
  expect(world.run('set project_root_markers a,b').status).toBe(2);
  expect(world.toml()).toEqual({ notify: ['python3', 'x.py'], project_doc_fallback_filenames: ['CLAUDE.md'] });
  expect(['mcp add docs --url x', 'hooks', 'status'].map((line) => world.run(line).stderr)).toEqual(
    ['codex mcp add', 'explain hooks', 'codex-setup explain'].map((text) => expect.stringContaining(text)),
  );
  expect(world.run('trust ../plain').stdout).toContain('--skip-git-repo-check');
});

test('the home screen counts as `doctor` does and names the worst, and "Next" names the token of a server', async () => {
  const servers = ['a', 'b'].map((name) => `[mcp_servers.${name}]\ncommand = "absent-program"\n`).join('');
  const world = makeWorld({ config: `model_provider = "nowhere"\n${servers}` });
  const [, errors, warnings] = /(\d+ errors?) and (\d+ warnings?)/.exec(world.run('doctor').stdout);
  expect(await inTerminal(world).see(`${errors}, ${warnings}`)).toContain('Codex will not start');

  const terminal = inTerminal(makeWorld({ config: CONFIG }));
  await terminal.see('Your Codex setup');
  await terminal.press('{"mcpServers": {"b": {"command": "true", "env": {"B_TOKEN": "<your-token>"}}}}', 'pasted');
  await terminal.press(KEY.enter, 'Add 1 server?');
  await terminal.press(`\r${CTRL_S}`, 'loads it');
  await terminal.press(KEY.enter, /Next[\s\S]*export B_TOKEN=/);
});

test('`--approval auto-review` gives a session a reviewer, and `on-request` takes it back', async () => {
  const world = makeWorld();
  const reviewerAfter = async (word) => {
    world.run(`init --yes --approval ${word}`);
    const server = await startAppServer(world, {});
    const { approvalPolicy, approvalsReviewer } = await server.call('thread/start', { ephemeral: true });
    await server.close();
    return `${approvalPolicy} ${approvalsReviewer}`;
  };
  expect(await reviewerAfter('auto-review')).toMatch(/^on-request (auto_review|guardian_subagent)$/);
  expect(await reviewerAfter('on-request')).toBe('on-request user');
});

describe('--provider', () => {
  const AZURE = { AZURE_OPENAI_ENDPOINT: 'https://me.openai.azure.com/' };

  test.each([
    ['ollama', 'ollama pull gpt-oss:20b'],
    ['lmstudio', 'lms server start'],
    ['openrouter', 'export OPENROUTER_API_KEY='],
    ['azure', 'export AZURE_OPENAI_API_KEY='],
    ['bedrock', 'same model as before'],
  ])('%s loads in both releases, and says what is left to do', (preset, next) => {
    const world = makeWorld({ config: 'model = "gpt-5.5"\n', env: AZURE });
    expect(world.run(`profile add other --provider ${preset}`).output).toContain(next);
    for (const codex of [CURRENT, OLDEST]) {
      const files = { '.codex/other.config.toml': world.read('.codex/other.config.toml') };
      expect(makeWorld({ codex, files }).loads({ strict: true, profile: 'other' })).toBe(true);
    }
  });

  test('openrouter gets its key from a command, and "Next" covers the background server', () => {
    const world = makeWorld();
    expect(world.run('init --yes --provider openrouter').stdout).toMatch(/OPENROUTER_API_KEY=[\s\S]*daemon restart/);
    expect(world.toml().model_providers.openrouter.auth.args).toEqual(['-c', 'echo $OPENROUTER_API_KEY']);
    expect(world.run('doctor').stdout).toContain('OPENROUTER_API_KEY');
  });

  test('is refused when it names nothing, lacks an address, or is for a project', () => {
    const world = makeWorld();
    const runs = ['olama', 'azure', 'ollama --project'].map((rest) => world.run(`init --yes --provider ${rest}`));
    expect(runs.map(({ status, stderr }) => [status, stderr])).toEqual(
      ['Did you mean "ollama"?', 'AZURE_OPENAI_ENDPOINT', "a project's file"].map((text) => [
        2,
        expect.stringContaining(text),
      ]),
    );
    expect(world.read()).toBeUndefined();
  });

  /** The model that one turn asks our own server for. */
  async function askedFor(world, env) {
    const model = await serveModel();
    onTestFinished(model.close);
    const offline = ['-c', 'features.plugins=false', '-c', 'analytics.enabled=false'];
    const child = spawn(CURRENT.binary, ['exec', '--ephemeral', ...offline, 'Hello'], {
      cwd: world.path('app'),
      env: { ...world.env, ...env(model.url) },
      stdio: 'ignore',
    });
    const [status] = await once(child, 'exit');
    return [status, model.requests[0]?.model];
  }

  test.each([
    ['ollama', 'gpt-oss:20b'],
    ['lmstudio --model qwen', 'qwen'],
  ])('with %s a session asks the local server for %s', async (flags, model) => {
    const world = makeWorld({ config: 'model = "gpt-5.5"\n' });
    expect(world.run(`init --yes --provider ${flags}`).stderr).toContain('will not show those made with OpenAI');
    expect(await askedFor(world, (url) => ({ CODEX_OSS_BASE_URL: `${url}/v1` }))).toEqual([0, model]);
  });

  test('after a local profile is promoted, one that names a model keeps its provider', () => {
    const world = makeWorld({ files: { '.codex/big.config.toml': 'model = "gpt-6-sol"\n' } });
    world.run('profile add local --provider ollama');
    expect(world.run('profile promote local').stderr).toMatch(/codex resume[\s\S]*needs your consent/);
    world.run('profile promote local --yes');
    expect([world.toml().model_provider, world.toml('.codex/big.config.toml').model_provider]).toEqual([
      'ollama',
      'openai',
    ]);
  });
});

test("a renamed profile's hooks stay trusted", async () => {
  const hook = '[[hooks.Stop]]\nhooks = [{ type = "command", command = "touch ~/ran" }]\n';
  const world = makeWorld({ config: '', files: { '.codex/old.config.toml': hook } });
  const terminal = inTerminal(world);
  await terminal.see('Your Codex setup');
  await terminal.press(`old\rtouch\r${KEY.down.repeat(2)}\rrename\r\x15new\r`, 'review 2 changes');
  await terminal.press(CTRL_S, /Renames old to new[\s\S]*Trusts Stop: touch/);
  await terminal.see('loads it');
  terminal.send(KEY.enter);
  expect([await terminal.exited, world.read('.codex/new.config.toml')]).toEqual([0, hook]);
  const model = await serveModel();
  onTestFinished(model.close);
  const args = ['exec', '--profile', 'new', ...offlineArguments(model.url), 'Go on.'];
  await once(spawn(CURRENT.binary, args, { cwd: world.path('app'), env: world.env, stdio: 'ignore' }), 'close');
  expect(world.read('ran')).toBe('');
});

test('a profile that is made while the wizard is open is not overwritten by a renamed one', async () => {
  const world = makeWorld({ codex: null, config: '', files: { '.codex/old.config.toml': 'model = "a"\n' } });
  const terminal = inTerminal(world);
  await terminal.see('Your Codex setup');
  await terminal.press('old\rrename\r\x15new\r', 'review 1 change');
  world.write('.codex/new.config.toml', 'model = "b"\n');
  await terminal.press(CTRL_S, 'There is a profile named "new" already');
  expect(world.read('.codex/new.config.toml')).toBe('model = "b"\n');
});

test('on another release, a key is typed in full, and the review names those that it lacks', async () => {
  const world = makeWorld({ config: '[mcp_servers.docs]\ncommand = "true"\n', codex: OLDEST });
  const terminal = inTerminal(world);
  await terminal.see('Problems          None');
  await terminal.press('model_supports_reasoning_summaries', 'Add a setting of that name');
  await terminal.press(
    `\rtrue\rtui.auto_recap\r${KEY.down}\rdocs.startup_readiness\r${KEY.down}\r`,
    'review 3 changes',
  );
  await terminal.press(CTRL_S, /does not have tui.auto_recap[\s\S]*does not have mcp_servers.docs.startup_readiness/);
  expect(terminal.screen()).not.toContain('does not have model_supports');
  terminal.send(KEY.enter);
  expect([await terminal.exited, world.toml().model_supports_reasoning_summaries]).toEqual([0, true]);
  for (const setting of ['mcp_servers.docs.startup_readiness catalog', 'tui.auto_recap true'])
    expect(world.run(`set ${setting}`).stderr).toContain('is a key of Codex 0.177');
  expect(world.run('set tui.animations false').status).toBe(0);
});

test("the home screen's repair mends a role's file", async () => {
  const role = '.codex/agents/critic.toml';
  const files = { [role]: 'description = "Finds faults"\ndeveloper_instructions = "Look."\n' };
  const world = makeWorld({ config: 'model = "gpt-6-sol"\n', files });
  const terminal = inTerminal(world);
  await terminal.see('1 can be repaired');
  await terminal.press(`${KEY.up}\r\r`, 'None left after the repair');
  await terminal.press(CTRL_S, 'enter save');
  terminal.send(KEY.enter);
  expect([await terminal.exited, world.toml(role).name]).toEqual([0, 'critic']);
});
