import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { SNAPSHOT_CATALOG } from '../../src/model/core/catalog.ts';
import { reduce, stateFor } from '../../src/model/wizard/reducer.ts';
import { drive, planOf, TO_REVIEW } from '../support/drive.ts';
import { flowOver, setupOf, TRUSTED } from '../support/setup.ts';

const NAMES = ['up', 'down', 'left', 'right', 'home', 'end', 'enter', 'escape', 'backspace', 'cancel', 'pageDown'];
const start = (files, context) => stateFor(flowOver(setupOf(files), context));
const press = (state, ...keys) =>
  keys
    .flatMap((key) => (NAMES.includes(key) ? { name: key } : [...key].map((text) => ({ name: 'text', text }))))
    .reduce((current, key) => reduce(current, { type: 'key', key, scrollable: { page: 10, limit: 25 } }), state);
const enters = (count) => Array(count).fill('enter');
const reviewed = (state, result = {}) =>
  reduce(state, {
    type: 'review',
    answers: state.flow.answers,
    result: { updates: [], refusals: [], risks: [], remarks: [], ...result },
  });
const textAfter = (user, replies) => planOf(drive(flowOver(setupOf({ user })), replies)).after.user.text;

describe('Enter all the way through', () => {
  test.each([undefined, '', '[tui]\nanimations = false\n', TRUSTED])(
    'over %j writes no key, and trusts the project only for a newcomer',
    (user) => {
      const { flow } = press(start({ user }), ...enters(5));
      expect(flow.step).toBe('review');
      const { tui, ...written } = planOf(flow).after.user.doc.data;
      expect(written).toEqual(
        user?.includes('[tui]') ? {} : { projects: { '/home/me/app': { trust_level: 'trusted' } } },
      );
    },
  );

  const fixtures = join(import.meta.dirname, '../fixtures/awkward');
  const awkward = readdirSync(fixtures).map((name) => readFileSync(join(fixtures, name), 'utf8'));
  test.each([
    ...awkward.filter((text) => /^model\b/m.test(text)),
    'model = "mine"\nmodel_reasoning_effort = "odd"',
    'model_reasoning_effort = "minimal"',
    'approval_policy = "on-failure"',
    'approval_policy.granular = { sandbox_approval = true, rules = false, mcp_elicitations = true, skill_approval = false }',
    'sandbox_mode = "danger-full-access"',
    'sandbox_mode = "read-only"\ndefault_permissions = ":workspace"',
    'default_permissions = ":danger-full-access"',
    '[sandbox_workspace_write]\nnetwork_access = true',
    'default_permissions = "project-edit"\n[permissions.project-edit]\nextends = ":workspace"',
    'default_permissions = "mine"\n[permissions.mine]\nextends = ":read-only"',
  ])('changes no byte of config %#', (user) => {
    const { flow } = press(start({ user }), ...enters(5));
    expect(flow.step).toBe('review');
    expect(planOf(flow).updates).toEqual([]);
  });
});

describe('moving about', () => {
  test('Esc goes back and keeps the answers', () => {
    const later = press(start(), 'down', 'down', 'right', 'right', 'enter', 'down', 'enter', 'escape');
    expect(later.cursor).toBe('never');
    const first = press(later, 'escape');
    expect([first.cursor, first.flow.question.options[3].dial.initial]).toEqual(['gpt-6.2-sol', 'medium']);
    expect(press(first, 'escape')).toEqual(first);
  });

  test('the kinds of request that were ticked are ticked again when the user comes back', () => {
    const flow = drive(flowOver(setupOf()), ['', 'Choose what']);
    const { answers } = flow.question.answer(['rules']);
    expect(flow.trail.at(-1).ask({ ...flow, answers }).initial).toEqual(['rules']);
  });

  test('a step that is reopened from the review leads back to it', () => {
    const { flow } = press(start(), ...enters(5), '2', 'down', 'enter');
    expect([flow.step, flow.answers.base.approval]).toEqual(['review', 'never']);
  });

  test('steps that flags have answered are passed over', () => {
    expect(press(start({}, { given: { base: { model: 'gpt-6-sol', access: {} } } }), 'enter').flow.step).toBe(
      'profiles',
    );
  });

  test('scrolling stops at both ends', () => {
    const review = press(start(), ...enters(5));
    expect([
      press(review, 'up').scroll,
      press(review, 'pageDown').scroll,
      press(review, 'end', 'down', 'up').scroll,
    ]).toEqual([0, 10, 24]);
  });

  test('Ctrl-C ends it, and later keys count for nothing', () => {
    expect(reviewed(press(start(), ...enters(5), 'cancel', 'enter')).flow.outcome).toBe('quit');
  });
});

describe('saving', () => {
  const eager = press(start(), ...enters(6));
  test('an Enter before the review is on screen saves nothing, and the next one does', () => {
    expect([reviewed(eager).flow.outcome, press(reviewed(eager), 'enter').flow.outcome]).toEqual([undefined, 'save']);
  });

  test('an early Enter does not agree to a risk', () => {
    const shown = reviewed(eager, { risks: [{ kind: 'deleted-profile', name: 'ci' }] });
    expect([shown.flow.outcome, press(shown, 'enter').flow.outcome]).toEqual([undefined, 'save']);
  });

  test('a refused plan cannot be saved', () => {
    expect(press(reviewed(eager, { refusals: [{ message: 'no' }] }), 'enter').flow.outcome).toBeUndefined();
  });
});

describe('the model', () => {
  test('a late list from Codex leaves the rows down to the cursor where they are', () => {
    const state = press(start(), 'down', 'down');
    const models = [{ ...SNAPSHOT_CATALOG.models[0], name: 'gpt-7' }, SNAPSHOT_CATALOG.models[0]];
    const late = reduce(state, { type: 'results', results: { codex: { version: '9.0.0', models, features: [] } } });
    expect(late.cursor).toBe('gpt-6.2-sol');
    expect(late.flow.question.options.map(({ label }) => label)).toEqual([
      'From OpenAI…',
      'Codex default',
      'gpt-6.3-astra',
      'gpt-6.2-sol',
      'gpt-7',
      'Type a name…',
    ]);
  });

  test('an effort that the chosen model lacks is not written', () => {
    const user = 'model = "gpt-6.3-astra"\nmodel_reasoning_effort = "persistent"\n';
    expect(planOf(press(start({ user }), 'down', 'enter').flow).after.user.text).toBe('model = "gpt-6.2-sol"\n');
  });

  test('a name can be typed and corrected', () => {
    const { flow } = press(
      start(),
      'end',
      'enter',
      'qwe\u0301',
      'backspace',
      'n',
      'left',
      'e',
      'enter',
      'right',
      'enter',
    );
    expect(flow.answers.base).toEqual({ model: 'qwen', effort: 'low' });
  });

  test('a retired model shows its successor', () => {
    expect(start({ user: 'model = "gpt-5-codex"' }).flow.question.options[2].hint).toBe(
      'current · retired: use gpt-6.3-astra',
    );
  });

  test('a typed name shows its successor, and does not keep an effort that it lacks', () => {
    const typed = press(start({ user: 'model_reasoning_effort = "persistent"\n' }), 'end', 'enter', 'gpt-5.5', 'enter');
    expect(typed.flow.question.options.find(({ id }) => id === typed.cursor).hint).toMatch(/^retiring: use gpt-/);
    expect(planOf(press(typed, 'enter').flow).after.user.text).toBe('model = "gpt-5.5"\n');
  });
});

describe('"Approve for me"', () => {
  const AUTO = 'approvals_reviewer = "auto_review"\n';
  const savedBy = (files, label) => planOf(drive(flowOver(setupOf(files)), ['', label])).after.user.doc.data;

  test('is a choice, which the other choices take back', () => {
    expect(savedBy({ user: 'approval_policy = "never"' }, 'Approve')).toEqual({
      approval_policy: 'on-request',
      approvals_reviewer: 'auto_review',
    });
    expect(savedBy({ user: AUTO }, 'Ask when')).toEqual({});
    expect(savedBy({ system: AUTO }, 'Ask when')).toEqual({
      approval_policy: 'on-request',
      approvals_reviewer: 'user',
    });
  });

  test.each([
    AUTO,
    `approval_policy = "never"\n${AUTO}`,
    'approvals_reviewer = "user"',
    'approvals_reviewer = "guardian_subagent"',
  ])('Enter changes no byte of %j', (user) =>
    expect(planOf(press(start({ user }), ...enters(5)).flow).updates).toEqual([]),
  );

  test('is preselected where it is set, and no later screen says that the user is asked', () => {
    const { cursor, flow } = press(start({ user: AUTO }), 'enter');
    const [first] = drive(flow, ['', '', []]).question.options;
    expect([cursor, Object.fromEntries(first.details()).Asks]).toEqual([
      'auto-review',
      'a reviewing model when a command needs more access',
    ]);
  });

  test.each([
    ['user', 'Approve'],
    ['auto_review', 'Ask when'],
  ])('a policy that allows only %s rules out "%s"', (reviewer, label) => {
    const requirements = `allowed_approvals_reviewers = ["${reviewer}"]`;
    expect(() => savedBy({ requirements }, label)).toThrow('does not offer');
  });
});

describe('access', () => {
  const atAccess = (files) => drive(flowOver(setupOf(files)), ['', '']);
  const detailsOf = (flow, label) =>
    Object.fromEntries(flow.question.options.find((option) => option.label === label).details());

  test('no sandbox takes a second answer, whose preselected row is no', () => {
    const asked = press(start(), 'enter', 'enter', 'end', 'enter', 'end', 'enter');
    expect(press(asked, 'enter').flow).toMatchObject({
      step: 'access',
      answers: { base: expect.not.objectContaining({ access: expect.anything() }) },
    });
    expect(press(asked, 'down', 'enter').flow.answers.base.access.base.name).toBe(':danger-full-access');
  });

  test('switching system removes the other keys, says so, and names the layers that still set them', () => {
    const user = '# mine\nsandbox_mode = "workspace-write"\n\n[sandbox_workspace_write]\nnetwork_access = true\n';
    const flow = atAccess({ user, overlays: { ci: 'sandbox_mode = "read-only"' } });
    expect(detailsOf(flow, 'Read only')).toMatchObject({
      Removes: 'sandbox_mode and sandbox_workspace_write',
      Note: '~/.codex/ci.config.toml:1 still sets sandbox_mode',
    });
    expect(planOf(drive(flow, ['Read only'])).after.user.text).toBe('# mine\ndefault_permissions = ":read-only"\n');
  });

  test('going back to the older system takes our own profile out again', () => {
    expect(textAfter(textAfter('', ['', '', 'Other', '.env']), ['', '', 'Other', 'Older', 'Read only'])).toBe(
      'sandbox_mode = "read-only"\n',
    );
  });

  test("a custom profile never takes the name of one of the user's", () => {
    const own = '[permissions.my-workspace]\nextends = ":read-only"\n';
    const user = `default_permissions = ":read-only"\n\n${own}`;
    const text = textAfter(user, ['', '', 'Other', 'Custom', 'Codex starts in', ['deny'], 'secrets']);
    expect(text).toContain(`default_permissions = "my-workspace-2"\n\n${own}`);
  });

  test('reopening a custom profile and pressing Enter changes nothing', () => {
    const once = textAfter('', [
      '',
      '',
      'Other',
      'Custom',
      'Read only',
      ['network', 'writable', 'deny'],
      '/a, /b',
      '**/keys, ~/.ssh',
    ]);
    const again = press(stateFor(drive(flowOver(setupOf({ user: once })), ['', '', 'Other', 'Custom'])), ...enters(4));
    expect([again.flow.step, planOf(again.flow).updates]).toEqual(['profiles', []]);
  });

  test('writing no key is unavailable while a profile needs the definitions that would go with it', () => {
    const user = 'default_permissions = "p"\npermissions.p.extends = ":workspace"';
    const { options } = atAccess({ user, overlays: { ci: 'default_permissions = "p"' } }).question;
    expect(options.find(({ id }) => id === 'unset').unavailable).toContain('the profile ci');
  });

  test('what requirements.toml forbids is unavailable, with the reason, and never preselected', () => {
    const requirements = 'allowed_approval_policies = ["on-request"]\nallowed_sandbox_modes = ["read-only"]';
    const reasons = ({ question }) =>
      Object.fromEntries(question.options.map(({ label, unavailable }) => [label, unavailable]));
    expect(reasons(drive(flowOver(setupOf({ requirements })), ['']))['Never ask']).toBe(
      '/etc/codex/requirements.toml:1 does not allow it',
    );
    const access = atAccess({ requirements });
    expect(reasons(drive(access, ['Other']))['Edit any folder that Codex starts in']).toContain('requirements.toml:2');
    expect(reasons(drive(access, ['hide more']))['Tests can use localhost']).toContain('requirements.toml:2');
    expect([reasons(access)['Read only'], access.question.initial]).toEqual([undefined, 'unset']);
    expect(detailsOf(access, 'Codex default').Edit).toBe('nothing');
  });
});

describe('trust', () => {
  test('shows what the project would switch on, masked, and is not preselected', () => {
    const project =
      'approval_policy = "never"\nsandbox_mode = "danger-full-access"\nmcp_servers.a = { command = "x", args = ["--token", "hunter2"] }';
    const hooks = { hooks: { Stop: [{ hooks: [{ type: 'command', command: './done.sh' }] }] } };
    const { question } = drive(flowOver(setupOf({ project, hooks })), ['', '', '', []]);
    expect(question.initial).toBe('leave');
    expect(question.intro.slice(1)).toEqual([
      '• commands run with no sandbox',
      '• Codex asks nothing: what the sandbox blocks just fails',
      "• MCP server a runs x --token '********'",
      '• Stop hook runs ./done.sh',
    ]);
  });
});

describe('more settings', () => {
  const more = (files) => drive(flowOver(setupOf({ user: 'model = "gpt-5.5"\n', ...files })), [...TO_REVIEW, 'More']);

  test('is searched by label, key or help, and a list comes back to the row with its new value', () => {
    const state = press(
      stateFor(drive(more(), ['More'])),
      'telemetry',
      'escape',
      'analytics.en',
      'enter',
      'end',
      'enter',
    );
    expect(state.flow.question.options.find(({ id }) => id === state.cursor)).toMatchObject({
      label: 'Analytics',
      hint: 'Off',
    });
  });

  test.each([
    ['a key', ['Provider', 'Azure', 'https://x.openai.azure.com'], 'sk-proj-4f9aB7c2d1e8f6a3b5c7'],
    ['a hex key', ['Provider', 'Azure', 'https://x.openai.azure.com'], 'a3f9c2d1e8f6a3b5c7d9e1f2a3b4c5d6'],
    ['a URL with a password', ['MCP', 'at a URL', 'docs'], 'https://me:hunter2@example.com/mcp'],
    ['a token argument', ['MCP', 'runs a command', 'docs'], 'docs --api-key hunter2'],
    ['a secret variable', ['Set variables', 'Add', 'GITHUB_TOKEN'], 'hunter2'],
  ])('refuses %s, and wipes it from the screen', (_, replies, secret) => {
    const state = press(stateFor(drive(more(), replies)), 'end', ...Array(30).fill('backspace'), secret, 'enter');
    expect([state.error, state.input.text, state.flow.answers.extras]).toEqual([
      expect.stringContaining('looks like a secret'),
      '',
      [],
    ]);
  });

  test.each([
    [['MCP', 'at a URL', 'docs', 'example.com/mcp'], /not a web address/],
    [['MCP', 'at a URL', 'my docs'], /cannot be the name/],
    [['Provider', 'Another', 'openai'], /is taken/],
    [['MCP', 'runs a command', 'docs', 'npx "open'], /quote is not closed/],
    [['Hooks', 'Add', 'PreToolUse', '(['], /not a regular expression/],
    [['MCP', 'runs a command', 'docs', 'URL=x docs'], /no shell/],
    [['Notify', 'say done | tee'], /no shell/],
    [['size limit', '32k'], /whole number/],
  ])('refuses %j', (replies, message) => expect(() => drive(more(), replies)).toThrow(message));

  test('takes what Codex takes: a matcher with flags, a shell comment, half a second, and ~ in an argument', () => {
    const hook = ['Hooks', 'Add', 'PreToolUse', '(?i)bash', "echo hi # it's fine", '', 'Yes', 'Done'];
    const server = ['MCP', 'runs a command', 'docs', 'docs ~/data', '', '2.5', ''];
    expect(planOf(drive(more(), [...hook, ...server])).after.user.doc.data).toMatchObject({
      hooks: { PreToolUse: [{ matcher: '(?i)bash' }] },
      mcp_servers: { docs: { args: ['/home/me/data'], startup_timeout_sec: 2.5 } },
    });
  });

  test('excluded variables go into `filters` where that is in use', () => {
    const user = 'model = "a"\n\n[shell_environment_policy.filters]\n"AWS_*" = "exclude"\nPATH = "include"\n';
    const { filters } = planOf(drive(more({ user }), ['Excluded', 'GH_*'])).after.user.doc.data
      .shell_environment_policy;
    expect(filters).toEqual({ PATH: 'include', 'GH_*': 'exclude' });
  });

  test('removing the last hook leaves no empty shell', () => {
    const user = 'model = "gpt-5.5"\n\n[[hooks.Stop]]\n\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = "true"\n';
    expect(planOf(drive(more({ user }), ['Hooks', 'Stop', 'Remove'])).after.user.text).toBe('model = "gpt-5.5"\n');
  });

  test("shows an administrator's hook, and leaves it alone", () => {
    const system = 'hooks.Stop = [{ hooks = [{ type = "command", command = "true" }] }]';
    expect(drive(more({ system }), ['Hooks', 'Stop']).question.options.at(-1).unavailable).toContain(
      '/etc/codex/config.toml',
    );
  });

  test("a project's file is asked only what a project may answer", () => {
    const flow = drive(flowOver(setupOf(), { file: '/home/me/app/.codex/config.toml' }), ['', '', '']);
    expect(flow.question.options.map(({ label }) => label)).toEqual(['Model', 'Approvals', 'Access', 'More settings']);
    expect(
      drive(flow, ['More'])
        .question.options.map(({ label }) => label)
        .join(),
    ).not.toMatch(/Provider|Notify/);
  });
});
