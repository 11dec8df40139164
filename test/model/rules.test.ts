import { describe, expect, test } from 'vitest';
import { SNAPSHOT_CATALOG } from '../../src/model/core/catalog.ts';
import { sumOfRequirements } from '../../src/model/core/config/delivered.ts';
import { resolve } from '../../src/model/core/config/resolve.ts';
import { configFile, withSource } from '../../src/model/core/config/setup.ts';
import { previewSetup } from '../../src/model/core/forms/answers.ts';
import { breadthOf, isHarmless } from '../../src/model/subjects/rules/allow-risk.ts';
import { removeRules, setRules } from '../../src/model/subjects/rules/changes.ts';
import { ruleRows, unsandboxedRules } from '../../src/model/subjects/rules/files.ts';
import { parseRules } from '../../src/model/subjects/rules/parse.ts';
import { parsePattern, patternOf } from '../../src/model/subjects/rules/rule.ts';
import { patternsOf, RULE_SETS, ruleSetChanges, ruleSetsIn } from '../../src/model/subjects/rules/sets.ts';
import { makePlan } from '../../src/writers/plan.ts';
import { planRepair } from '../../src/writers/repair/index.ts';
import { drive, TO_REVIEW } from '../support/drive.ts';
import { flowOver, setupOf } from '../support/setup.ts';
import { hostWith } from './checks/support.ts';

const FOLDER = '/home/me/.codex/rules';
const path = `${FOLDER}/default.rules`;
const DENYING =
  'default_permissions = "a"\npermissions.a = { extends = ":workspace", filesystem = { "~/.ssh" = "deny" } }';
const withRules = (text, files) => withSource(setupOf(files), { path, text });
const written = (...words) =>
  `prefix_rule(pattern=${JSON.stringify(words).replaceAll('","', '", "')}, decision="allow")\n`;

const repairIn = (setup, agreed = []) =>
  planRepair(setup, SNAPSHOT_CATALOG, hostWith(), {
    agreed: new Set(agreed),
    review: (finding) => (finding.file.endsWith('.rules') ? finding : undefined),
  });

describe('reading', () => {
  test('plain calls are listed however they are laid out, and the rest counts as computed', () => {
    const text = [
      '"""About prefix_rule(["no"])."""',
      '# prefix_rule(["no"])',
      written('a', 'b').trim(),
      `prefix_rule(['c', ["d", r"\\e"]], "prompt", justification = """why\n(not""",); # )`,
      'prefix_rule(\r\n  pattern = ["\\x41\\"\\u00e9"],  # ]\r\n  match = [["A"]],\r\n)',
      'for x in ["f"]:',
      '    prefix_rule(["g"])',
      'prefix_rule(["h"] + REST)',
      'network_rule(host="example.test", protocol="https", decision="allow")',
    ].join('\n');
    const { rules, computed, hosts, faults } = parseRules({ path, text });
    expect(rules.map(({ line, pattern, decision }) => [line, pattern, decision])).toEqual([
      [3, [['a'], ['b']], 'allow'],
      [4, [['c'], ['d', '\\e']], 'prompt'],
      [6, [['A"é']], 'allow'],
    ]);
    expect([computed, hosts.map(({ host }) => host), faults]).toEqual([[10, 11, 12], ['example.test'], []]);
  });

  test.each([
    '['.repeat(200_000),
    `prefix_rule(${'"\\'.repeat(200_000)}`,
    '“'.repeat(100_001),
    `${'\t'.repeat(500_000)}x`,
  ])('a hostile file is read to its end', (text) => expect(parseRules({ path, text }).rules).toEqual([]));
});

describe('editing', () => {
  test.each([
    ['# a\nprefix_rule(\n  ["x", "b"],\n) # why\n# c', '# a\n# c'],
    ['prefix_rule(["x", ["a", "b", "c"]])', 'prefix_rule(["x", ["a", "c"]])'],
    ['prefix_rule(["x", ["a","b"]])', 'prefix_rule(["x", ["a"]])'],
    ['prefix_rule(["x", [\r\n  "a", # one\r\n  "b",\r\n]])', 'prefix_rule(["x", [\r\n  "a", # one\r\n]])'],
    ['prefix_rule(["x"])\nprefix_rule(["x", "b"])\nprefix_rule(["x", "b"])', 'prefix_rule(["x"])\n'],
  ])('removing `x b` from %j moves no other byte', (text, left) => {
    expect(removeRules(withRules(text), [FOLDER], [['x', 'b']])).toEqual([{ op: 'write', file: path, text: left }]);
  });

  test('a rule with two lists of alternatives is left to its author', () => {
    expect(() => removeRules(withRules('prefix_rule([["x", "y"], ["a", "b"]])'), [FOLDER], [['x', 'b']])).toThrow(
      'lists',
    );
  });

  test("a new rule follows the file's line endings, and replaces another decision for its words", () => {
    const setup = withRules('# a\r\nprefix_rule(["x"], "forbidden")\r\n# end');
    expect(makePlan(setup, setRules(setup, [FOLDER], [['x']], 'prompt')).updates[0].after).toBe(
      '# a\r\n# end\r\nprefix_rule(pattern=["x"], decision="prompt")\r\n',
    );
  });
});

test.each([
  [
    'everything',
    'find|xargs|tar|ssh host|docker run|bash|/bin/zsh -lc|python3.12 -c|npx -y|curl -s https://example.test|sudo|git|gh|npm|docker|env A=1|sudo apt install|uv run python',
  ],
  [
    'project-code',
    'npm test|npm run build|make|cargo test|./gradlew build|python3 manage.py|npx vitest|pnpm install|time make',
  ],
  [
    undefined,
    'git rev-parse|git -C . rev-parse|rg --version|git config --get|gh pr view|npm view|node --version|docker ps|ls',
  ],
])('doctor says that an allow hands over %s', (breadth, commands) => {
  const list = commands.split('|');
  expect(list.map((command) => [command, breadthOf(patternOf(command.split(' ')))])).toEqual(
    list.map((command) => [command, breadth]),
  );
});

test('only a listed command is harmless, and only if each of its alternatives is', () => {
  const harmless = ['pwd', 'echo a b', 'gh pr|issue view|list', 'gh pr view 12 --json title'];
  const others = [
    'cat',
    'ls',
    'date',
    'kubectl apply',
    'npm create',
    'yarn --version',
    './pwd',
    'pwd|cat',
    'git',
    'gh pr',
  ];
  const mixed = ['gh pr view|merge', 'gh pr|repo diff'];
  expect([...harmless, ...others, ...mixed].filter((one) => isHarmless(parsePattern(one)))).toEqual(harmless);
});

test('an allow uncovers hidden files unless it is harmless, overridden or voided', () => {
  const text = `${written('cat')}${written('pwd')}${written('rg')}prefix_rule(["rg"], "prompt")`;
  const uncovering = (files) => unsandboxedRules(resolve(withRules(text, files))).map(({ pattern }) => pattern);
  expect([uncovering(), uncovering({ user: DENYING })]).toEqual([[[['cat']]], []]);
});

describe('doctor', () => {
  const repairOf = (text, files, agreed) => repairIn(withRules(text, files), agreed);
  const afterYes = (text) =>
    repairOf(
      text,
      {},
      repairOf(text).questions.map(({ key }) => key),
    ).changes[0].text;

  test.each([
    ['dead-rule', 'prefix_rule(["rm", "-rf", "~"], "forbidden")'],
    ['dead-rule', 'prefix_rule(["git", "push --force"], "prompt")'],
    ['dead-rule', 'prefix_rule(["ls", "|", "head"])'],
    ['overridden-rule', 'prefix_rule(["git", "log"])\nprefix_rule([["git", "hg"]], "prompt")'],
    ['blanket-allow', 'prefix_rule([["ls", "python3"]])'],
    ['voided-allow', 'prefix_rule(["ls"])', { user: DENYING }],
    ['secret-in-rule', 'prefix_rule(["tool", "--token", "Zx81kQp04LmN7vTr55aB"])'],
    [
      'overridden-rule',
      'prefix_rule(["ls"])',
      { requirements: 'rules.prefix_rules = [{ pattern = [{ token = "ls" }], decision = "prompt" }]' },
    ],
  ])('finds %s in %j', (id, text, files) => {
    expect(repairOf(`\n${text}`, files).found).toMatchObject([{ id, line: 2 }]);
  });

  test('a rule of the local policy still overrides when a delivered policy has rules too', () => {
    const asking = (word) => `rules.prefix_rules = [{ pattern = [{ token = "${word}" }], decision = "prompt" }]`;
    const setup = withRules('prefix_rule(["ls"])', { requirements: asking('ls') });
    const requirements = sumOfRequirements(setup.requirements, [configFile('/delivered.toml', asking('rm'))]);
    expect(repairIn({ ...setup, requirements }).found).toMatchObject([{ id: 'overridden-rule' }]);
  });

  test('sound rules get no finding', () => {
    const text =
      'prefix_rule(["git", "push"])\nprefix_rule(["git", "push", "-f"], "forbidden")\nprefix_rule(["rg", "-g", "*.py", "a b"])';
    expect(repairOf(text).found).toEqual([]);
  });

  test.each([
    ['prefix_rule(["git log"])', 'prefix_rule(["git", "log"])'],
    ['# a\rprefix_rule(["ls"])\r', '# a\nprefix_rule(["ls"])\n'],
    ['prefix_rule(["ls"], "Allow")', 'prefix_rule(["ls"], "allow")'],
    ['prefix_rule(["git", "log", "*"])', 'prefix_rule(["git", "log"])'],
  ])('asks before it brings %j to life', (text, mended) => {
    expect([repairOf(text).changes, afterYes(text)]).toEqual([[], mended]);
  });

  test('a yes holds for its own rule alone, also when an earlier yes removes lines', () => {
    const dead = 'prefix_rule(["a"], "Allow")\nprefix_rule(["b"], "Allow")\n';
    const text = written('git', 'commit', '-m', 'Fix it') + dead;
    const { questions } = repairOf(text);
    expect(questions.map(({ finding }) => finding.line).sort()).toEqual([1, 2, 3]);
    const agreed = questions.flatMap(({ key, finding }) => (finding.line < 3 ? key : []));
    expect(repairOf(text, {}, agreed).changes[0].text).toBe(dead.replace('Allow', 'allow'));
  });

  test('mends any number of plain faults, and says which findings that resolves', () => {
    const host = 'network_rule(host="example.test", protocol="https", decision="allow")\n';
    const text = `prefix_rule(["a"], "x")\n${host}${'prefix_rule(["git push"], "deny")\n'.repeat(40)}`;
    const { changes, fixed, left, caveats } = repairOf(text);
    expect(changes[0].text).toBe(text.replaceAll('git push"], "deny', 'git", "push"], "forbidden'));
    expect([fixed.length, left, caveats]).toMatchObject([40, [{ id: 'broken-rules', line: 1 }], []]);
  });

  test('offers to clear one-off lines, and keeps general and commented ones', () => {
    const kept = `${written('git', 'add')}${written('gh', 'pr', 'view', '1234').trim()} # often\n`;
    const text = written('/bin/zsh', '-lc', 'ls > a') + kept + written('git', 'commit', '-m', 'Fix it');
    expect([repairOf(text).changes, afterYes(text)]).toEqual([[], kept]);
  });
});

test('the summary names what leaves the sandbox, unless it is overridden, voided or broken', () => {
  const text = 'prefix_rule(["git", "add"])\nprefix_rule(["ls", "-l"])\nprefix_rule(["ls"], "forbidden")\n';
  const rows = (more, files) => Object.fromEntries(ruleRows(resolve(withRules(text + more, files))));
  expect(rows('')).toEqual({ Outside: 'no sandbox and no question for git add', Rules: '1 allow, 1 forbid' });
  expect(rows('', { user: DENYING })).toEqual({
    Rules: expect.stringContaining('a deny rule voids every allow, so git add'),
  });
  expect(rows('(')).toEqual({ Rules: expect.stringContaining('is broken') });
  expect(ruleRows(resolve(setupOf()))).toEqual([]);
});

describe("the wizard's sets", () => {
  const applied = (setup, ids) => makePlan(setup, ruleSetChanges(setup, FOLDER, ids)).after;

  test('are reached from the approvals step and from More settings, and start as they stand', () => {
    const start = flowOver(applied(setupOf(), ['github']));
    for (const way of [
      ['', 'Rules for'],
      [...TO_REVIEW, 'More settings', 'Rules', 'Ready-made sets'],
    ]) {
      const flow = drive(start, way);
      expect(flow.question.initial).toEqual(['github']);
      expect(ruleSetsIn(previewSetup(drive(flow, [['careful']])), FOLDER)).toEqual(['careful']);
    }
    expect(ruleSetsIn(previewSetup(drive(start, TO_REVIEW)), FOLDER)).toEqual(['github']);
  });

  test("stay as edited while ticked, and leave the user's own lines when unticked", () => {
    const on = applied(setupOf(), ['github']);
    const [{ file, text }] = removeRules(on, [FOLDER], [['gh', 'pr', 'diff']]);
    const edited = withSource(on, { path: file, text: text + written('ls') });
    expect([ruleSetsIn(edited, FOLDER), ruleSetChanges(edited, FOLDER, ['github'])]).toEqual([['github'], []]);
    expect(ruleSetChanges(edited, FOLDER, [])).toEqual([{ op: 'write', file, text: written('ls') }]);
    expect(ruleSetChanges(on, FOLDER, [])).toEqual([{ op: 'write', file, text: undefined }]);
  });

  test('give doctor nothing to find', () => {
    const resolution = resolve(applied(setupOf(), ['careful', 'github']));
    expect(resolution.setup.texts.size).toBe(2);
    expect(repairIn(resolution.setup).found).toEqual([]);
    expect(RULE_SETS.flatMap(patternsOf).filter((pattern) => pattern.filter((words) => words[1]).length > 1)).toEqual(
      [],
    );
  });
});
