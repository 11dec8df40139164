import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { SNAPSHOT_CATALOG } from '../../src/model/core/catalog.ts';
import { hooksFile, sourceAt } from '../../src/model/core/config/setup.ts';
import { hooksIn } from '../../src/model/subjects/hooks/handlers.ts';
import { trustHookChange } from '../../src/model/subjects/hooks/trust.ts';
import { makePlan } from '../../src/writers/plan.ts';
import { planRepair } from '../../src/writers/repair/index.ts';
import { hostHolding, hostWith, repair, setupOf } from '../model/checks/support.ts';
import { PROPERTY_SCALE } from '../support/scale.ts';

const HOOKS = '/home/me/.codex/hooks.json';
const group = (command) => `{"hooks": [{"type": "command", "command": "${command}"}]}`;
const [A, B] = ['sh a', 'sh b'].map(group);

/** With `yes`, every question is answered so. */
function mend(setup, path, host = hostWith(), yes = false) {
  const first = planRepair(setup, SNAPSHOT_CATALOG, host);
  const agreed = new Set(yes ? first.questions.map(({ key }) => key) : []);
  const { after } = makePlan(setup, planRepair(setup, SNAPSHOT_CATALOG, host, { agreed }).changes);
  expect(planRepair(after, SNAPSHOT_CATALOG, host).changes).toEqual([]);
  return { ...first, text: sourceAt(after, path).text, outcomes: first.questions.map(({ outcome }) => outcome) };
}

const mendHooks = (hooks, yes) => mend(setupOf({ hooks }), HOOKS, hostWith(), yes);

describe('hooks.json', () => {
  const good = `{"hooks": {"Stop": [${A}]}}`;

  test.each([
    [`{"$schema": "x", "hooks": {"Stop": [${A}]}}`, good],
    [`{"hooks": {"Stop": [${A}]}, "version": 1, "$schema": null}`, good],
    [`{"Stop": [${A}]}`, good],
    [`{"stop": [${A}]}`, good],
    [`\uFEFF{"hooks": {"Stop": [${A},],},}`, good],
    [`{"hooks": {"Stop": [${A}], "PreToolUse": null}}`, good],
    [`{"hooks": {"Stop": [${A}], "Stop": [${A}]}}`, good],
    [`{"description": "a", "hooks": {}, "//": "b"}`, `{"description": "a b", "hooks": {}}`],
    [`{"//": "mine", "hooks": {}}`, `{"description": "mine", "hooks": {}}`],
    [`{"description": "a", "_comment": ["b", "c"], "hooks": {}}`, `{"description": "a b c", "hooks": {}}`],
    [`{"hooks": {"stop": [${B}], "Stop": [${A}]}}`, `{"hooks": {"Stop": [${A},${B}]}}`],
    [`{"hooks": {"Stop": [${A}]}, "hooks": {"Stop": [${B}]}}`, `{"hooks": {"Stop": [${A},${B}]}}`],
    [good.replace('"sh a"', '"sh a", "timeout": "5"'), good.replace('"sh a"', '"sh a", "timeout": 5')],
    [good.replace('"sh a"', '"sh a", "timeout": 5.0'), good.replace('"sh a"', '"sh a", "timeout": 5')],
    [
      '{\r\n\t"Stop": [\r\n\t\t{}\r\n\t],\r\n\t"Interrupt": []\r\n}',
      '{\r\n\t"hooks": {\r\n\t\t"Stop": [\r\n\t\t\t{}\r\n\t\t],\r\n\t\t"Interrupt": []\r\n\t}\r\n}',
    ],
  ])('%j is mended, and the rest keeps its spelling', (before, after) => {
    expect(mendHooks(before)).toMatchObject({ text: after, outcomes: [], fixed: [expect.anything()] });
  });

  test.each([
    '"sh a"',
    '["sh a"]',
    '{"command": "sh a"}',
    '[{"command": "sh a"}]',
    '[{"hooks": [{"command": "sh a"}]}]',
  ])('the event %s gets its lists', (groups) =>
    expect(JSON.parse(mendHooks(`{"hooks": {"Stop": ${groups}}}`).text)).toEqual(JSON.parse(good)),
  );

  test.each([
    `{"$schema": "x", "disableAllHooks": true, "hooks": {"Stop": [${A}]}}`,
    good.replace('"type": "command"', '"type": "http"'),
    good.replace('"sh a"', '"sh a", "command": "sh b"'),
    good.replace('Stop', 'Notification'),
    good.slice(0, -1),
    `[${A}]`,
    'null',
    '',
  ])('%j has no plain meaning, and is reported and left', (text) => {
    expect(mendHooks(text, true)).toMatchObject({ text, fixed: [], left: [{ impact: 'ignored' }] });
  });

  test('a file of endless faults is reported, each at its line, and left alone', () => {
    const text = `{"hooks": {"Stop": [\n${Array(3000).fill('{"command": "sh"}').join(',\n')}]}}`;
    const { found, changes } = planRepair(setupOf({ hooks: text }), SNAPSHOT_CATALOG, hostWith());
    expect([found.length, found.at(-1).line, changes]).toEqual([3000, 3001, []]);
  });

  test('a note among the events is no fault', () => {
    expect(mendHooks('{"hooks": {"//": "mine"}}').found).toEqual([]);
  });

  test('comments are removed only after a yes', () => {
    const text = '{\n  // mine\n  "hooks": {} /* too */\n}';
    expect(mendHooks(text)).toMatchObject({ text, outcomes: [expect.stringContaining('comments are removed')] });
    expect(mendHooks(text, true).text).toBe('{\n  "hooks": {}\n}');
  });

  test('a hook that is on record as trusted starts to run only after a yes', () => {
    const [hook] = hooksIn(hooksFile(HOOKS, good).data);
    const hooks = good.replace('Stop', '_Stop');
    const { after } = makePlan(setupOf({ hooks }), [trustHookChange(setupOf({}), HOOKS, hook)]);
    expect(mend(after, HOOKS)).toMatchObject({ text: hooks, outcomes: ['With that fix, Stop hook runs sh a.'] });
    expect(mend(after, HOOKS, hostWith(), true).text).toBe(good);
  });

  test('no command is lost, whatever the faults and their order', () => {
    const key = fc.constantFrom('Stop', 'stop', 'PreToolUse', 'pre_tool_use');
    const form = fc.constantFrom(
      (one) => `[${group(one)}]`,
      (one) => `"${one}"`,
      (one) => `[{"command": "${one}"}]`,
    );
    const parts = fc.array(fc.tuple(key, form, fc.boolean()), { minLength: 1, maxLength: 6 });
    const property = fc.property(parts, fc.constantFrom(' ', '\n  '), (events, gap) => {
      const entries = events.map(([name, spell, isWrapped], index) => {
        const entry = `"${name}": ${spell(`sh ${index}`)}`;
        return isWrapped ? `"hooks": {${gap}${entry}}` : entry;
      });
      const { text, left } = mendHooks(`{${gap}${['"$schema": "x"', ...entries].join(`,${gap}`)}}`);
      expect(left.filter(({ id }) => id !== 'untrusted-hook')).toEqual([]);
      const commands = hooksIn(JSON.parse(text)).map(({ command }) => command);
      expect(commands.sort()).toEqual(events.map((_, index) => `sh ${index}`));
    });
    fc.assert(property, { seed: 1, numRuns: 30 * PROPERTY_SCALE });
  });
});

describe('hooks in a config', () => {
  const table = (event, command) => `[[hooks.${event}]]\nhooks = [{ type = "command", command = "${command}" }]\n`;

  test('those of a misspelt event join the ones that the event has', () => {
    const { user } = repair(table('stop', 'sh b') + table('Stop', 'sh a')).texts;
    expect(hooksIn(setupOf(user).user.doc.data).map(({ command }) => command)).toEqual(['sh a', 'sh b']);
  });

  test('one that is on record as trusted starts to run only after a yes', () => {
    const { user } = setupOf(table('Stop', 'sh a'));
    const { after } = makePlan(setupOf(table('_Stop', 'sh a')), [
      trustHookChange(setupOf({}), user.path, hooksIn(user.doc.data)[0]),
    ]);
    expect(mend(after, user.path)).toMatchObject({ changes: [], outcomes: ['With that fix, Stop hook runs sh a.'] });
  });

  test('what a tool hook lacks is not made up', () => {
    expect(repair(table('Stop', 'sh a').replace('"command"', '"mcp_tool"')).changes).toEqual([]);
  });

  test('a missing program does not count as repaired when its event is renamed', () => {
    expect(repair(table('stop', 'nonesuch')).fixed.map(({ id }) => id)).toEqual(['hook-event']);
  });
});

describe('a role', () => {
  const ROLE = '/home/me/.codex/agents/scout.toml';
  const REST = 'description = "d" # mine\ndeveloper_instructions = "i"\n';
  const GOOD = `${REST}name = "scout"\n`;

  function mendRole(text, { yes, others } = {}) {
    const setup = { ...setupOf({}), texts: new Map([[ROLE, { path: ROLE, text }]]) };
    return mend(setup, ROLE, hostHolding({ '.codex/agents/scout.toml': text, ...others }), yes);
  }

  test.each([
    [REST, GOOD],
    [GOOD.replace('developer_instructions', 'prompt'), GOOD],
    [GOOD.replace('developer_instructions', 'instructions'), GOOD],
    [GOOD.replace('description', 'descripton'), GOOD],
    [GOOD.replace('"scout"', '“scout”'), GOOD],
    [`${GOOD}reasoning_effort = "high"\n`, `${GOOD}model_reasoning_effort = "high"\n`],
    [`${GOOD}sandbox_mode = "readonly"\n`, `${GOOD}sandbox_mode = "read-only"\n`],
  ])('%j is mended', (before, after) => {
    const left = after.includes('read-only') ? [{ id: 'role-access' }] : [];
    expect(mendRole(before)).toMatchObject({ text: after, outcomes: [], left });
  });

  test.each([
    [`${REST}tools = ["Read"]\n`],
    [`${REST}read_only = true\n`],
    ['developer_instructions = "i"\n'],
    [REST, { '.codex/agents/other.toml': GOOD }],
  ])('%j is left', (text, others) => {
    expect(mendRole(text, { yes: true, others })).toMatchObject({ text, fixed: [] });
  });

  test.each([
    ['web_search = "live"\n', 'search'],
    ['mcp_servers.a.command = "sh"\n', 'MCP server a runs sh'],
  ])('with %j, it is mended only after a yes', (setting, outcome) => {
    const text = setting + REST;
    expect(mendRole(text)).toMatchObject({ text, outcomes: [expect.stringContaining(outcome)] });
    expect(mendRole(text, { yes: true }).text).toBe(setting + GOOD);
  });
});
