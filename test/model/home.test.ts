import { describe, expect, test } from 'vitest';
import { repeatCommand, unrepeatableNotes } from '../../src/commands/init/repeat.ts';
import { SNAPSHOT_CATALOG } from '../../src/model/core/catalog.ts';
import { retirementOf } from '../../src/model/core/config/set.ts';
import { hooksFile } from '../../src/model/core/config/setup.ts';
import { roundsOf } from '../../src/model/core/forms/answers.ts';
import { optionsFor } from '../../src/model/core/forms/question.ts';
import { alternativesOf, keysAt, shapeAt } from '../../src/model/core/schema.ts';
import { applyAnswers } from '../../src/model/engine/answers.ts';
import { hasOwnSettings } from '../../src/model/engine/machine-state.ts';
import { describeChanges } from '../../src/model/wizard/home/changes.ts';
import { reduce, stateFor } from '../../src/model/wizard/reducer.ts';
import { keysOf } from '../../src/screens/keys.ts';
import { formatKey } from '../../src/toml/keys.ts';
import { makePlan } from '../../src/writers/plan.ts';
import { drive, planOf } from '../support/drive.ts';
import { flowOver, setupOf, TRUSTED, USER_FILE } from '../support/setup.ts';

const USER = `model = "gpt-6-sol" # mine
default_permissions = ":workspace"

[mcp_servers.docs]
command = "docs"
env = { DOCS_TOKEN = "hunter2" }

[model_providers.gate]
name = "Gate"
base_url = "https://gate.test/v1"

[[hooks.Stop]]
hooks = [{ type = "command", command = "chime" }]

${TRUSTED}
[projects."/home/me/other"]
trust_level = "trusted"
`;
const RULES_FILE = '/home/me/.codex/rules/default.rules';
const RULES = `prefix_rule(pattern=["git", "status"], decision="allow") # mine
prefix_rule(
    pattern = ["rm", ["-rf", "-fr"]],
    decision = "forbidden",
    justification = "Too final",
)
`;

function setupWith({ rules = RULES, ...files } = {}) {
  const setup = setupOf({ user: USER, overlays: { fast: 'model = "gpt-6-luna"\n' }, ...files });
  return { ...setup, texts: new Map([[RULES_FILE, { path: RULES_FILE, text: rules }]]) };
}
const home = (replies = [], files, context) =>
  drive(flowOver(setupWith(files), { opensHome: true, ...context }), replies);
const saved = (flow) =>
  Object.fromEntries(planOf(flow).updates.map(({ path, after }) => [path.split('/').at(-1), after]));
const dataOf = (flow) => planOf(flow).after.user.doc.data;

const NAMES = ['up', 'down', 'end', 'enter', 'escape', 'review'];
const send = (state, keys) =>
  keys.reduce((now, key) => reduce(now, { type: 'key', key, scrollable: { page: 1, limit: 0 } }), state);
const press = (state, ...keys) =>
  send(
    state,
    keys.flatMap((key) => (NAMES.includes(key) ? { name: key } : keysOf(key, {}))),
  );

test.each([
  [undefined, false],
  [`${TRUSTED}[notice]\nhide_full_access_warning = true\n[tui.model_availability_nux]\na = 1\n`, false],
  ['model = “a”', false],
  ['mcp_servers.a.command = "a"', true],
  ['personality = "none"', true],
])('%j opens the home screen: %s', (user, opens) => expect(hasOwnSettings(setupOf({ user }))).toBe(opens));

test('it shows what is there', () => {
  expect(Object.fromEntries(home().question.options.map(({ label, hint }) => [label, hint]))).toMatchObject({
    Model: 'gpt-6-sol, its default effort (medium)',
    Access: 'Works in the project, network off',
    Rules: '1 allowed, 1 forbidden',
    Profiles: 'fast',
    Servers: 'docs',
    Hooks: '1 not trusted yet',
    Providers: 'OpenAI (in use), gate',
    Trust: 'This project is trusted; 1 entry for others',
  });
});

test('the review says each change in words', () => {
  const flow = home([
    'Approvals',
    'Never',
    'Access',
    'Read only',
    'Analytics',
    'Off',
    'docs',
    'Switch',
    'chime',
    'Trust it',
    'fast',
    'Model',
    'gpt-6-sol',
  ]);
  expect(
    describeChanges(flow)
      .map((row) => row.join(': '))
      .sort(),
  ).toEqual([
    'Access: Read only, network off',
    'Approvals: Asks nothing: what the sandbox blocks just fails',
    'Hooks: Trusts Stop: chime',
    'Profiles: In fast: gpt-6-sol, its default effort (medium)',
    'Servers: Switches off docs',
    'Settings: Analytics: Off',
  ]);
});

test.each([
  [['git status', 'Switch it off'], {}, 'Switches off "allow git status"'],
  [['sudo', 'Switch it on'], { rules: '# off: prefix_rule(["sudo"], decision="prompt")' }, 'Switches on "ask sudo"'],
  [['chime', 'Remove'], { user: USER + USER.match(/\[\[hooks.*\n.*/)[0] }, 'Removes Stop: chime'],
  [['fast', 'chime', 'Switch it off'], {}, 'Switches off Stop: chime'],
  [['chime', 'Switch it off'], {}, 'Switches off Stop: chime'],
  [['chime', 'Edit', 'chime', '9', 'No'], {}, 'Changes Stop: chime'],
  [
    ['fast', 'docs', 'Switch it on'],
    { user: '[mcp_servers.docs]\ncommand = "a"\nenabled = false' },
    'In fast: Switches on docs',
  ],
  [
    ['Approvals', 'Never'],
    { user: 'approvals_reviewer = "auto_review"' },
    'Asks nothing: what the sandbox blocks just fails',
  ],
])('the review words %j by what it does', (replies, files, words) => {
  expect(describeChanges(home(replies, files)).map(([, text]) => text)).toEqual([words]);
});

describe('counted in keys', () => {
  test.each([
    ['docs', ['enter', 'down', 'enter'], 'Which command starts it?'],
    ['gate', ['enter', 'down', 'enter'], 'What is its base URL?'],
    ['chime', ['enter', 'down', 'enter'], 'Which command should run?'],
    ['git status', ['enter', 'down', 'enter'], 'How does the command start?'],
    ['fast', ['enter', 'enter'], 'Which model should the profile fast use?'],
    ['~/other', ['enter'], 'Do you trust ~/other?'],
    ['access', ['enter'], 'What may Codex do without asking?'],
  ])('%j is open for editing after %j', (search, keys, title) => {
    expect(press(stateFor(home()), search, ...keys).flow.question.title).toBe(title);
  });

  test.each(['docs', 'gate', 'chime', 'git status', 'fast', '~/other'])('%j is removed in three', (search) => {
    const { flow } = press(stateFor(home()), search, 'enter', 'end', 'enter');
    expect(describeChanges(flow).map(([, text]) => text)).toEqual([expect.stringMatching(/^Removes|forgotten$/)]);
  });

  test('a local model is a saved profile after nine, and its name', () => {
    const keys = ['p', 'enter', 'enter', 'local', 'enter', 'down', 'enter', 'enter', 'review'];
    const state = press(stateFor(home()), ...keys);
    const result = { updates: [], refusals: [], risks: [], remarks: [] };
    const { flow } = press(reduce(state, { type: 'review', answers: state.flow.answers, result }), 'enter');
    expect([flow.outcome, saved(flow)]).toEqual([
      'save',
      { 'local.config.toml': 'model_provider = "ollama"\nmodel = "gpt-oss:20b"\n' },
    ]);
  });
});

describe('moving about', () => {
  test('Esc ends the run, and asks first when there are changes', () => {
    expect(press(stateFor(home()), 'escape').flow.outcome).toBe('close');
    const asked = press(stateFor(home(['docs', 'Remove'])), 'escape');
    expect([asked.flow.question.title, press(asked, 'escape').flow.question.id]).toEqual([
      'Quit without saving 1 change?',
      'home',
    ]);
  });

  test('Esc from the review, and from the first step of the guided setup, comes home', () => {
    expect([home(['Review']), home(['guided'])].map((flow) => press(stateFor(flow), 'escape').flow.step)).toEqual([
      'home',
      'home',
    ]);
  });

  test('the guided setup asks every step, even after a look at the review', () => {
    expect(home(['Review', 'Home', 'guided', '']).step).toBe('approvals');
  });

  test('Esc from a row that a search found clears the search, so that the next one starts afresh', () => {
    const back = press(stateFor(home()), 'servers', 'enter', 'escape');
    expect([back.cursor, press(back, 'profiles').input.text]).toEqual(['item mcp_servers', 'profiles']);
  });

  test('Ctrl-S does nothing in a form', () => {
    expect(press(stateFor(home(['docs', 'Edit'])), 'review').flow.step).toBe('home');
  });

  test('the last of several routes to one key wins', () => {
    const raw = ['model_reasoning_effort', 'low'];
    const step = ['Model', ['gpt-6-sol', 'high']];
    expect(
      [
        [...raw, ...step],
        [...step, ...raw],
      ].map((replies) => dataOf(home(replies)).model_reasoning_effort),
    ).toEqual(['high', 'low']);
  });

  test('a change that is taken back is none', () => {
    const flow = home([
      'docs',
      'Switch it off',
      'docs',
      'Switch it on',
      'git status',
      'off',
      'git status',
      'on',
      'Yes',
    ]);
    expect([describeChanges(flow), saved(flow)]).toEqual([[], {}]);
  });

  test("Esc after an edit among a server's settings loses nothing", () => {
    const back = press(stateFor(home(['docs', 'All its', 'tool_timeout_sec', '9'])), 'escape').flow;
    expect(dataOf(drive(back, ['Switch it off'])).mcp_servers.docs).toMatchObject({
      tool_timeout_sec: 9n,
      enabled: false,
    });
  });
});

describe('the search', () => {
  const { question } = home();
  const detailsOf = (query) => Object.fromEntries(optionsFor(question, query)[0].details());

  test('reaches every key of the snapshot', () => {
    const leaves = (path) => [
      ...(alternativesOf(shapeAt(path)).some(({ type }) => type !== 'table') ? [path] : []),
      ...keysAt(path).flatMap((key) => leaves([...path, key])),
    ];
    const keys = leaves([])
      .filter((path) => !retirementOf(path))
      .map(formatKey);
    const reached = new Set(question.reachable('').map(({ keywords = '' }) => keywords.split(' ')[0]));
    expect(keys.length).toBeGreaterThan(700);
    expect(keys.filter((key) => !reached.has(key))).toEqual([]);
  });

  test('gives the type, the values and the places', () => {
    expect(detailsOf('approvals_reviewer')).toMatchObject({
      Takes: '"user", "auto_review" or "guardian_subagent"',
      'Set in': 'no file',
    });
    expect(detailsOf('mcp_servers.docs.command')).toMatchObject({ Takes: 'text', 'Set in': '~/.codex/config.toml:5' });
    const model = optionsFor(question, 'model').find(({ label }) => label === 'model');
    expect(model.details().at(-1)[1]).toBe('~/.codex/config.toml:1 and ~/.codex/fast.config.toml:1');
  });

  test('neither shows nor finds a secret', () => {
    expect(JSON.stringify(question.reachable(''))).not.toContain('hunter2');
    expect(home(['DOCS_TOKEN']).question.initial).toBe('********');
  });

  test.each([
    [['tui.status_line', 'model, git-branch'], { tui: { status_line: ['model', 'git-branch'] } }],
    [['tui.animations', 'Off'], { tui: { animations: false } }],
    [['Web search', 'indexed'], { web_search: 'indexed' }],
    [['tui.theme', '1337'], { tui: { theme: '1337' } }],
    [['agents.NAME.description', 'critic', 'Finds faults'], { agents: { critic: { description: 'Finds faults' } } }],
    [['features.memories', 'On'], { features: { memories: true } }],
  ])('sets %j', (replies, expected) => expect(dataOf(home(replies))).toMatchObject(expected));

  test.each([
    [['agents.max_depth', 'deep'], /whole number/],
    [['mcp_servers.docs.env.NAME', 'API_KEY', 'hunter2'], /looks like a secret/],
    [['model_providers.gate.base_url', 'gate.test'], /not a web address/],
  ])('refuses %j', (replies, message) => expect(() => home(replies)).toThrow(message));

  test('finds a key by the name that guides give it, and puts counters last', () => {
    expect(optionsFor(question, 'telemetry')[0].label).toBe('Analytics');
    const user = '[tui.model_availability_nux]\na = 1\n';
    expect(optionsFor(home([], { user }).question, 'tui.').at(0).label).not.toContain('nux');
  });

  test('offers neither a value nor a key that Codex would refuse or ignore', () => {
    expect(() => home(['mcp_servers.docs.omit_tools_from', 'nowhere'])).toThrow('each item "');
    const user = '[features]\njs_repl = false\n[mcp_servers.web]\nurl = "https://a.test"';
    expect(() => home(['features.js_repl', 'On'], { user })).toThrow('does not offer');
    expect(home(['mcp_servers.web.bearer_token'], { user }).question.title).toMatch(/env_var$/);
  });

  test('finds, in the list of feature flags, one that the list does not show', () => {
    const features = [{ name: 'teleport', stage: 'stable', enabled: false }];
    const list = home(['More settings', 'Feature flags'], {}, { catalog: { ...SNAPSHOT_CATALOG, features } });
    expect(list.question.options.map(({ label }) => label)).toEqual(['Done']);
    expect(dataOf(drive(list, ['teleport', 'On'])).features).toEqual({ teleport: true });
  });

  test('takes the notify command as one line, and shows it so again', () => {
    const list = home(['More settings', 'Notify command', 'python3 "my dings/a,b.py"']);
    expect(dataOf(list).notify).toEqual(['python3', 'my dings/a,b.py']);
    expect(drive(list, ['Notify command']).question.initial).toBe("python3 'my dings/a,b.py'");
    expect(() => home(['More settings', 'Notify command', 'ding | tee'])).toThrow('no shell');
  });

  test('sets a flag that only an older Codex has', () => {
    const features = [{ name: 'js_repl', stage: 'experimental', enabled: false }];
    const catalog = { ...SNAPSHOT_CATALOG, version: '0.134.0', features };
    expect(dataOf(home(['features.js_repl', 'On'], {}, { catalog })).features).toEqual({ js_repl: true });
    expect(() => home(['features.memories'], {}, { catalog })).toThrow('does not offer');
  });

  test("has the flags of a newer Codex, and takes that release's other keys when typed in full", () => {
    const catalog = {
      ...SNAPSHOT_CATALOG,
      version: '9.0.0',
      features: [{ name: 'teleport', stage: 'stable', enabled: false }],
    };
    expect(dataOf(home(['teleport', 'On', 'tui.new_key', '3'], {}, { catalog }))).toMatchObject({
      features: { teleport: true },
      tui: { new_key: 3n },
    });
  });
});

describe('rules', () => {
  const rulesAfter = (replies) => saved(home(replies))['default.rules'];

  test('an edit keeps the comment and the justification', () => {
    expect(rulesAfter(['git status', 'Edit', 'git log', 'Ask'])).toBe(
      RULES.replace('"status"], decision="allow"', '"log"], decision="prompt"'),
    );
    expect(rulesAfter(['rm {', 'Edit', 'Ask']).split('\n')[1]).toBe(
      'prefix_rule(pattern=["rm", ["-rf", "-fr"]], decision="prompt", justification="Too final")',
    );
  });

  test('a wide allow needs a second yes', () => {
    const replies = ['Rules', 'Add', 'python', 'Allow'];
    expect([rulesAfter([...replies, '']), rulesAfter([...replies, 'Yes'])]).toEqual([
      undefined,
      `${RULES}prefix_rule(pattern=["python"], decision="allow")\n`,
    ]);
  });

  test('a rule that Codex adds meanwhile survives the save', () => {
    const added = 'prefix_rule(pattern=["ls"], decision="allow")\n';
    const now = setupWith({ rules: added + RULES });
    const { changes } = applyAnswers(now, USER_FILE, home(['git status', 'Remove']).answers);
    expect(makePlan(now, changes).updates[0].after).toBe(added + RULES.slice(RULES.indexOf('\n') + 1));
  });
});

describe('providers', () => {
  test('a profile that names a model keeps its provider when the base changes', () => {
    expect(saved(home(['Model', 'From OpenAI', 'Ollama', '']))['fast.config.toml']).toBe(
      'model = "gpt-6-luna"\nmodel_provider = "openai"\n',
    );
  });

  test('one that is in use cannot be removed until OpenAI is back', () => {
    const using = home(['gate', 'Use it', 'big'], { overlays: {} });
    expect(() => drive(using, ['gate', 'Remove'])).toThrow(/does not offer/);
    const data = dataOf(drive(using, ['gate', 'Stop using', 'gpt-6-sol', 'gate', 'Remove']));
    expect([data.model, data.model_provider, data.model_providers]).toEqual(['gpt-6-sol', undefined, undefined]);
  });
});

test("a profile's rows write to its own file, and one that is left half made is not saved", () => {
  expect(saved(home(['fast', 'Approvals', 'Never', 'docs', 'Switch it off']))).toEqual({
    'fast.config.toml':
      'model = "gpt-6-luna"\napproval_policy = "never"\n\n[mcp_servers.docs]\ncommand = "docs"\nenabled = false\n',
  });
  expect(saved(home(['Profiles', 'Add a profile', 'new', 'Ollama']))).toEqual({});
});

describe('a profile', () => {
  const repeated = (flow) => repeatCommand(flow.answers, flow.context.file, flow.context.setup, planOf(flow).after);

  test('is renamed with its comments, and can be edited under its new name', () => {
    const overlays = { fast: 'model = "gpt-6-luna" # cheap\n' };
    const flow = home(['fast', 'Rename', 'brisk', 'brisk', 'Approvals', 'Never'], { overlays });
    expect(saved(flow)).toEqual({
      'brisk.config.toml': `${overlays.fast}approval_policy = "never"\n`,
      'fast.config.toml': undefined,
    });
    expect(describeChanges(flow).map(([, text]) => text)).toEqual([
      'Renames fast to brisk',
      expect.stringMatching(/^In brisk: Asks nothing/),
    ]);
    expect(repeated(flow)).toBe('codex-setup profile add brisk --approval never --yes');
    expect(unrepeatableNotes(flow.answers)).toHaveLength(1);
  });

  test('is not renamed over another, or before its changes are saved', () => {
    const overlays = { fast: '', slow: '' };
    expect(() => home(['slow', 'Remove', 'fast', 'Rename', 'slow'], { overlays })).toThrow('already');
    expect(() => home(['fast', 'Approvals', 'Never', 'Rename'])).toThrow('does not offer');
  });

  test('becomes the default, after saying what that allows', () => {
    const asked = home(['fast', 'Approvals', 'Never', 'Make it the default']);
    expect(asked.question.intro.join()).toContain('Codex asks nothing');
    const flow = drive(asked, ['Yes']);
    expect(dataOf(flow)).toMatchObject({ model: 'gpt-6-luna', approval_policy: 'never' });
    expect(unrepeatableNotes(flow.answers)).toHaveLength(1);
  });
});

describe('pasted JSON', () => {
  const SNIPPET =
    '```json\r{\r  "mcpServers": {\r\r    "docs": { "command": "new-docs", "args": ["-v"], },\r  }\r}\r```\r\r';

  test.each([
    [['Servers', 'runs a command', 'notes'], 'notes'],
    [['Servers', 'runs a command'], 'docs-2'],
    [['Servers', 'Paste'], 'docs-2'],
    [['Servers'], 'docs-2'],
    [[], 'docs-2'],
  ])('at %j waits for an Enter of its own, and overwrites nothing', (replies, name) => {
    const start = stateFor(home(replies));
    const pasted = press(start, SNIPPET);
    expect(pasted.flow).toBe(start.flow);
    const asked = press(pasted, 'enter');
    expect(asked.flow.question.intro.join()).toContain('runs new-docs -v');
    expect(dataOf(press(asked, 'enter').flow).mcp_servers).toMatchObject({
      docs: { command: 'docs' },
      [name]: { command: 'new-docs', args: ['-v'] },
    });
  });

  test("gets a variable for its secret in a project's file, and says that permissions stay behind", () => {
    const file = '/home/me/app/.codex/config.toml';
    const json = { mcpServers: { a: { command: 'a', env: { API_TOKEN: 'hunter2' } } }, permissions: {} };
    const asked = press(stateFor(home([], { project: '' }, { file })), JSON.stringify(json), 'enter');
    expect(asked.flow.question.intro.join()).toMatch(/needs API_TOKEN.*Left out: permissions/);
    expect(saved(press(asked, 'enter').flow)['config.toml']).toBe(
      '[mcp_servers.a]\ncommand = "a"\nenv_vars = ["API_TOKEN"]\n',
    );
  });

  test('that is malformed is named by line, and changes nothing', () => {
    const state = press(stateFor(home(['Servers', 'Paste'])), '{\r"a": {\r"command" "x"}}', 'enter');
    expect([state.error, saved(state.flow)]).toEqual([expect.stringContaining('line 3'), {}]);
  });
});

test('a run is repeated by its net change', () => {
  const flow = home(['Model', 'gpt-6-luna', 'Model', 'gpt-6.2-sol', 'fast', 'Remove']);
  const { before, after } = planOf(flow);
  expect(repeatCommand(flow.answers, USER_FILE, before, after)).toBe('codex-setup init --yes --model gpt-6.2-sol');
});

test('under an older sandbox mode, a profile can give up its own and follow the base', () => {
  const files = { user: 'sandbox_mode = "workspace-write"\n', overlays: { ci: 'sandbox_mode = "read-only"\n' } };
  const asked = home(['Profiles', 'ci', 'Access'], files);
  expect(asked.question.initial).toBe('sandbox_mode read-only');
  expect(saved(drive(asked, ['Same as your base config']))).toEqual({ 'ci.config.toml': '' });
});

test('a search that has done its work does not come back with Esc', () => {
  const asked = press(stateFor(home()), 'web search', 'enter', 'down', 'enter', 'escape');
  expect(asked.flow.question.title).toBe('Quit without saving 1 change?');
  expect(press(asked, 'escape').input.text).toBe('');
});

describe('a hooks.json that another program changes before the save', () => {
  const FILE = '/home/me/.codex/hooks.json';
  const withHooks = (...commands) => {
    const Stop = commands.map((command) => ({ hooks: [{ type: 'command', command }] }));
    return { ...setupWith({ user: '' }), userHooks: hooksFile(FILE, JSON.stringify({ hooks: { Stop } })) };
  };
  const replies = ['first', 'Remove', 'second', 'Edit', 'second again', '', 'Yes'];
  const { answers } = drive(flowOver(withHooks('first', 'second'), { opensHome: true }), replies);
  const commandsIn = ({ userHooks }) => userHooks.data.hooks.Stop.map(({ hooks }) => hooks[0].command);

  test('has its edits planned again, with the trust at the new position', () => {
    const { setup } = applyAnswers(withHooks('new', 'first', 'second'), USER_FILE, answers);
    expect(commandsIn(setup)).toEqual(['new', 'second again']);
    expect(Object.keys(setup.user.doc.data.hooks.state)).toEqual([`${FILE}:stop:1:0`]);
  });

  test('loses only the edit of a hook that is gone, and says so', () => {
    const changed = withHooks('other', 'second');
    expect(commandsIn(applyAnswers(changed, USER_FILE, answers).setup)).toEqual(['other', 'second again']);
    const notes = roundsOf(answers).flatMap(({ extras }) => extras.flatMap((extra) => extra.lapsed(changed) ?? []));
    expect(notes).toEqual([expect.stringContaining('Stop: first')]);
  });
});
