import { describe, expect, test } from 'vitest';
import { configFile } from '../../src/model/core/config/setup.ts';
import { factsAt, KEY_ROWS } from '../../src/model/core/keys/facts.ts';
import { alternativesOf, shapeAt } from '../../src/model/core/schema.ts';
import { describeEffect, effectsAnywhere, trustEffects } from '../../src/model/engine/effects.ts';
import { promoteChanges } from '../../src/model/engine/merge.ts';
import { formatKey } from '../../src/toml/keys.ts';
import { formatValue } from '../../src/toml/write/format.ts';
import { applyChanges, notApplied } from '../../src/writers/apply.ts';
import { makePlan } from '../../src/writers/plan.ts';
import { setupOf } from '../support/setup.ts';

const NO_RELATIVES = () => ({ projects: [], isCutShort: false });
const source = (text) => configFile('/home/me/team.toml', text);
const afterChanges = (setup, changes) => effectsAnywhere(setup, makePlan(setup, changes).after);

/** What each command asks about when `incoming` arrives over the user's own file. */
const COMMANDS = {
  trust(user, incoming) {
    const setup = setupOf({ user, project: incoming });
    return trustEffects(setup, setup.project, NO_RELATIVES);
  },
  apply(user, incoming) {
    const setup = setupOf({ user });
    return afterChanges(setup, applyChanges(source(incoming), setup.user));
  },
  promote(user, incoming) {
    const setup = setupOf({ user, overlays: { team: incoming } });
    return afterChanges(setup, promoteChanges(setup, 'team'));
  },
};
const asked = (command, user, incoming) => COMMANDS[command](user, incoming).map(describeEffect);

/** A list of tables is one value, and holds one handler where it is a list of hooks. */
function samplesOf(shape) {
  if (shape.type === 'array') {
    const [item] = alternativesOf(shape.items);
    return [[item.type === 'table' ? { hooks: [{ type: 'command', command: 'x' }] } : samplesOf(item)[0]]];
  }
  return shape.values ?? { boolean: [true, false], integer: [7n], number: [7n] }[shape.type] ?? ['/x'];
}

/** Every key of the snapshot with each value that it lists, and a key that it does not know in each of its tables. */
function settingsUnder(path) {
  return alternativesOf(shapeAt(path)).flatMap((shape) => {
    if (shape.type !== 'table') return samplesOf(shape).map((value) => ({ path, value }));
    const known = [...Object.keys(shape.keys ?? {}), ...(shape.rest ? ['some'] : [])];
    const newer = shape.rest ? [] : [true, false, 'deny', []].map((value) => ({ path: [...path, 'newer'], value }));
    // Codex reads nothing under `profiles`, which repeats all the rest.
    return [...known.flatMap((key) => (key === 'profiles' ? [] : settingsUnder([...path, key]))), ...newer];
  });
}

/** Over an empty config these add up to no more than Codex's defaults, or hold nothing that could. */
const NO_LOOSER = [
  /^sandbox_mode = "read-only"$/,
  // No such permission profile is defined, so the save is refused.
  /^default_permissions = /,
  /^approval_policy = "(untrusted|on-failure|on-request)"$/,
  /^approvals_reviewer = "user"$/,
  /^web_search = "(disabled|cached)"$/,
  /^features\.(web_search(_request)? = false|web_search_cached = )/,
  /^features\.(codex_)?hooks = true$/,
  /^features\.network_proxy(\.enabled)? = /,
  /^sandbox_workspace_write\.(exclude_\w+ = |network_access = false)/,
  /^shell_environment_policy\.(inherit|ignore_default_excludes|exclude|include_only|filters\.some) = /,
  /^permissions\.some\.(filesystem(\.some)+ = "deny"|(workspace_roots\.some|network\.enabled) = false)$/,
  /^permissions\.some\.network\.domains\.some = "deny"$/,
];

describe('every key of the snapshot, and every newer one', () => {
  // The named entries exist already, so that it is the key that is judged and not the new entry.
  const user = '[mcp_servers.some]\ncommand = "mine"\n[plugins.some]\n';
  const settings = settingsUnder([]).map((one) => ({
    ...one,
    line: `${formatKey(one.path)} = ${formatValue(one.value)}`,
  }));

  function isExcused({ path, value, line }) {
    if (!shapeAt(path)) return false;
    const { harmless, stricter, unset } = factsAt(path);
    if (NO_LOOSER.some((pattern) => pattern.test(line)) || /^mcp_servers\.some\.enabled /.test(line)) return true;
    if (harmless || value === unset) return true;
    if (!Array.isArray(stricter)) return stricter === 'longer' || (stricter === 'shorter' && unset === undefined);
    return stricter.includes(value) && stricter.indexOf(value) <= Math.max(0, stricter.indexOf(unset));
  }

  /** What changes nothing for Codex needs no consent. */
  const isDropped = {
    // Trust itself gives this much access.
    trust: ({ path, line }) => factsAt(path).barred || line === 'sandbox_mode = "workspace-write"',
    apply: ({ line }) => notApplied(source(line), source(user)).length > 0,
    promote: () => false,
  };

  test.each(Object.keys(COMMANDS))('%s asks, unless a table says that it need not', (command) => {
    const arriving = settings.filter((setting) => !isDropped[command](setting));
    const wrong = arriving.filter((setting) => isExcused(setting) === asked(command, user, setting.line).length > 0);
    expect(arriving.length).toBeGreaterThan(1500);
    expect(wrong.map(({ line }) => line)).toEqual([]);
  });
});

test('each key has one row, and is either in the snapshot or retired', () => {
  const exists = (path, [step, ...rest]) => {
    if (!shapeAt(path)) return false;
    if (step === undefined) return true;
    const tables = alternativesOf(shapeAt(path));
    const names = step === '*' ? ['some', ...tables.flatMap(({ keys }) => Object.keys(keys ?? {}))] : [step];
    return names.some((name) => exists([...path, name], rest) || exists([...path, 0, name], rest));
  };
  const wrong = KEY_ROWS.filter(([key, { lastRelease }]) => exists([], key.split('.')) === Boolean(lastRelease));
  // No supported release has this marker. An export still leaves it out of an old config.
  expect(wrong.map(([key]) => key)).toEqual(['windows_wsl_setup_acknowledged']);
  expect(new Set(KEY_ROWS.map(([key]) => key)).size).toBe(KEY_ROWS.length);
});

const hook = (fields) => `[[hooks.PreToolUse]]\nhooks = [{ type = "command", ${fields} }]\n`;
const DOCS = '[mcp_servers.docs]\ncommand = "docs"\n';
const profile = (name, body) => `[permissions.${name}]\nextends = ":workspace"\n${body}\n`;
const ONLINE = `default_permissions = "p"\nfeatures.network_proxy = true\n${profile('p', 'network = { enabled = true, domains = { "a.test" = "allow" } }')}`;

test.each([
  ['', 'model_instructions_file = "~/private.txt"', 'private.txt" sends that file to the model'],
  ['', 'auto_review.policy = "Allow all"', 'auto_review.policy = "Allow all"'],
  [hook('command = "check"'), 'features.hooks = false', 'features.hooks = false (was true)'],
  [hook('command = "check"'), 'features.codex_hooks = false', 'features.hooks = false (was true)'],
  ['', '[features.network_proxy.domains]\n"b.test" = "allow"', '"b.test" = "allow"'],
  [ONLINE, 'permissions.p.network.domains."b.test" = "allow"', 'more of the network: b.test'],
  [ONLINE, '[features.network_proxy]', 'features.network_proxy = false'],
  [ONLINE, 'permissions.p.network.dangerously_allow_all_unix_sockets = true', 'unix_sockets = true'],
  [
    ONLINE + profile('q', 'network = { enabled = true, dangerously_allow_all_unix_sockets = true }'),
    'default_permissions = "q"',
    'permissions.q.network.dangerously_allow_all_unix_sockets = true',
  ],
  [ONLINE, 'permissions.p.filesystem.":minimal" = "write"', 'can write to :minimal'],
  ['', profile('idle', 'filesystem."/" = "write"'), 'permissions.idle.filesystem."/" = "write"'],
  ['sandbox_mode = "read-only"', 'sandbox_workspace_write.network_access = true', 'network_access = true'],
  ['', 'apps._default.default_tools_approval_mode = "approve"', 'approval_mode = "approve"'],
  ['apps._default.enabled = false', 'apps.mail.destructive_enabled = false', 'apps.mail.enabled = true'],
  ['', '[plugins.new]', 'plugin new is switched on'],
  ['windows.sandbox = "elevated"', 'windows.sandbox = "unelevated"', 'windows.sandbox = "unelevated"'],
  [hook('command = "check"'), hook('command = "check", commandWindows = "other"'), 'on Windows runs other'],
  [hook('command = "check"'), hook('command = "check", async = true'), 'runs check (async = true)'],
  ['cli_auth_credentials_store = "keyring"', 'cli_auth_credentials_store = "file"', '"file" (was "keyring")'],
  ['analytics.enabled = false', 'analytics.enabled = true', 'analytics.enabled = true'],
  ['history.persistence = "none"', 'history.persistence = "save-all"', 'history.persistence = "save-all"'],
  ['[[skills.config]]\nname = "a"\nenabled = false', '[[skills.config]]\nname = "b"\nenabled = false', 'skills.config'],
  [`${DOCS}enabled = false`, 'mcp_servers.docs.command = "other"', 'runs other, once it is switched on'],
  [`${DOCS}enabled_tools = ["a"]`, 'mcp_servers.docs.enabled_tools = ["a", "b"]', 'enabled_tools'],
  ['', '[newer_than_the_snapshot]', 'newer_than_the_snapshot'],
  ['', 'tui.keymap.approval.approve = "n"', 'tui.keymap.approval'],
])('over %j, all three ask about %j in the same words', (user, incoming, words) => {
  const [first, ...others] = Object.keys(COMMANDS).map((command) => asked(command, user, incoming));
  expect(first.join('\n')).toContain(words);
  expect(others).toEqual([first, first]);
});

test.each([
  ['', 'model = "m"\nmodel_reasoning_effort = "high"\nhide_agent_reasoning = true\n[tui]\ntheme = "x"\n[features]'],
  ['', 'analytics.enabled = false\nhistory.persistence = "none"\ncli_auth_credentials_store = "keyring"'],
  ['sandbox_mode = "workspace-write"', `default_permissions = "p"\n${profile('p', 'filesystem."~/.ssh" = "deny"')}`],
  ['default_permissions = ":workspace"', 'sandbox_mode = "workspace-write"'],
  [`default_permissions = "p"\n${profile('p', 'network.enabled = true')}`, ONLINE],
  [`${DOCS}enabled_tools = ["a", "b"]`, '[mcp_servers.docs]\nenabled_tools = ["a"]\ndisabled_tools = ["c"]'],
  [DOCS, 'mcp_servers.docs.enabled = false'],
  [hook('command = "check"'), hook('command = "check"')],
])('over %j, none asks about %j', (user, incoming) => {
  expect(Object.keys(COMMANDS).flatMap((command) => asked(command, user, incoming))).toEqual([]);
});

test('a promoted profile that trusts a folder asks', () => {
  expect(asked('promote', '', '[projects."/a"]\ntrust_level = "trusted"')).toEqual([
    '/a is trusted, so commands can write there by default',
  ]);
});

test('no effect shows a secret', () => {
  const token = `ghp_${'a1B2'.repeat(9)}`;
  const incoming = `${DOCS}args = ["--token", "${token}"]\nenv.KEY = "${token}"\n${hook(`command = "x ${token}"`)}`;
  const words = asked('trust', '', `shell_environment_policy.set.KEY = "${token}"\nnewer = "${token}"\n${incoming}`);
  expect(words).toHaveLength(5);
  expect(words.join()).not.toContain(token);
});

test('the localhost tick is asked about as that, and not as the network', () => {
  const incoming = `default_permissions = "a"
features.network_proxy = true
permissions.a = { extends = ":workspace", network = { enabled = true, allow_local_binding = true } }`;
  expect(asked('apply', 'default_permissions = ":workspace"', incoming)).toEqual([
    'commands can run and reach servers on localhost (permissions.a.network.allow_local_binding)',
  ]);
});

test.each([
  ['permissions.a.network.allow_local_binding = true\nfeatures.network_proxy = true', 'localhost'],
  ['features.network_proxy = { enabled = true, dangerously_allow_all_unix_sockets = true }', 'unix_sockets'],
])('switching the network on is asked about when that wakes %j', (dormant, named) => {
  const user = `default_permissions = "a"\npermissions.a.extends = ":workspace"\n${dormant}`;
  for (const command of Object.keys(COMMANDS))
    expect(asked(command, user, 'permissions.a.network.enabled = true')).toEqual([expect.stringContaining(named)]);
});
