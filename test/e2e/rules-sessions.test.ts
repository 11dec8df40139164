import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { CURRENT, OLDEST } from '../support/codex.ts';
import { PROPERTY_SCALE } from '../support/scale.ts';
import { inSession } from '../support/session.ts';
import { addStandIns, foretell, observe } from '../support/stand-ins.ts';
import { makeWorld } from '../support/world.ts';

const LINES_A_SESSION = 10;
const PROGRAMS = ['tool', 'other', 'cat', 'rm', 'sudo'];

const oneOf = (...values) => fc.constantFrom(...values);
const weighted = (...pairs) => fc.oneof(...pairs.map(([weight, arbitrary]) => ({ weight, arbitrary })));

const program = oneOf('tool', 'tool', 'tool', 'tool', 'other', 'other', 'cat', 'rm');
const plainWord = oneOf('run', 'run', 'push', '-f');
const oddWord = oneOf(
  ...[
    '"run"',
    "'push'",
    `r"u"'n'`,
    '""',
    '"a b"',
    '"a\nb"',
    '"*"',
    '-rf',
    '-fr',
    '--force',
    '--',
    '12',
    'a=b',
    'é',
    '"a\\nb"',
  ],
  ...['*', 'a?', '[a]', '{a,b}', '{1..3}', '{}', '~', 'HEAD~1', 'HEAD^', 'a#b', '=a', 'a\\ b', '"a\\"b"', '\\\n run'],
  ...['$X', '"$X"', '"a\\$"', '$(other)', '`other`', "$'a'", '<(other)'],
);
const command = fc
  .tuple(
    weighted([12, fc.constant('')], [1, oneOf('BIN/', '../../bin/')], [2, oneOf('sudo ', 'env A=1 ', 'A=1 ')]),
    program,
    fc.array(weighted([5, plainWord], [2, oddWord]), { maxLength: 3 }),
  )
  .map(([lead, name, args]) => [lead + name, ...args].join(' '));
const sequence = weighted(
  [3, command],
  [2, fc.tuple(command, oneOf(' && ', ' || ', '; ', ' | ', '\n'), command).map((parts) => parts.join(''))],
);
const WRAPPINGS = [
  ...[
    '% > /dev/null',
    '% 2>&1',
    '% # why',
    '(%)',
    '{ %; }',
    'if true; then %; fi',
    '% <<EOF\ntext\nEOF',
    '%;',
    'time %',
  ],
  ...[
    'cd . && %',
    'export A=1; %',
    '% |& other',
    `bash -c 'tool run' && %`,
    `sh -c 'rm -f a'; %`,
    '"tool" run; %',
    'tool "$(%)"',
    'for a in b; do %; done',
    'tool <<EOF\n%\nEOF',
    '%\n\n',
    'tool &&\n%',
  ],
];
const line = fc
  .tuple(weighted([3, fc.constant('%')], [1, oneOf(...WRAPPINGS)]), sequence)
  .map(([wrapping, inner]) => wrapping.replace('%', () => inner));

const pattern = fc
  .tuple(
    weighted([8, program], [2, fc.constant(['tool', 'other'])], [1, oneOf('BIN/tool', 'bash', 'time')]),
    fc.array(weighted([4, plainWord], [1, fc.constant(['run', 'push'])]), { maxLength: 1 }),
  )
  .map(([first, rest]) => [first, ...rest]);
const FORMS = [
  (words, decision) => `prefix_rule(pattern=${words.replaceAll(',', ', ')}, decision="${decision}")`,
  (words, decision) => `prefix_rule(\n    ${words},  # why\n    decision = '${decision}',\n)`,
  (words, decision) => `for decision in ["${decision}"]:\n    prefix_rule(${words}, decision)`,
];
const ruleText = fc
  .tuple(pattern, oneOf('allow', 'allow', 'allow', 'allow', 'prompt', 'forbidden'), oneOf(...FORMS))
  .map(([words, decision, form]) => form(JSON.stringify(words), decision));
const rulesFile = (maxLength) => fc.array(ruleText, { maxLength, size: 'max' }).map((rules) => rules.join('\n'));
const rarely = (text) => weighted([9, fc.constant('')], [1, fc.constant(text)]);

const granular = (sandbox, rules) =>
  `approval_policy = { granular = { sandbox_approval = ${sandbox}, rules = ${rules}, mcp_elicitations = true } }`;
const APPROVALS = ['', '', '', 'approval_policy = "never"', granular(true, false), granular(false, true)];
const ACCESS = [
  '',
  'default_permissions = ":workspace"',
  'sandbox_mode = "read-only"',
  'sandbox_mode = "danger-full-access"',
  'default_permissions = "a"\npermissions.a = { extends = ":workspace", filesystem = { "~/.ssh" = "deny" } }',
];
const REQUIRED =
  '[rules]\nprefix_rules = [{ pattern = [{ token = "tool" }, { any_of = ["push", "-f"] }], decision = "prompt" }]';

const situation = fc.record({
  approval: oneOf(...APPROVALS),
  access: oneOf(...ACCESS),
  trust: oneOf('trusted', 'trusted', 'untrusted', undefined),
  user: rulesFile(6),
  project: rulesFile(2),
  system: rulesFile(1),
  requirements: weighted([3, fc.constant('')], [1, fc.constant(REQUIRED)]),
  broken: rarely('prefix_rule(["tool"], why="no")'),
  paths: rarely('host_executable(name="tool", paths=["/nowhere/tool"])'),
  lines: fc.array(line, { minLength: LINES_A_SESSION, maxLength: LINES_A_SESSION }),
});

function worldOf(codex, { approval, access, trust, user, project, system, requirements, broken, paths }) {
  const world = makeWorld({ codex, etc: { 'requirements.toml': requirements } });
  addStandIns(world, PROGRAMS);
  // The scripted model asks for no login shell.
  const config = ['allow_login_shell = false', approval, access, trust ? world.trustEntry('app', trust) : ''];
  const files = {
    '.codex/config.toml': config.join('\n'),
    '.codex/rules/default.rules': user,
    '.codex/rules/more.rules': `${broken}\n${paths}`,
    'app/.codex/rules/team.rules': project,
    '../etc/rules/company.rules': system,
  };
  for (const [name, text] of Object.entries(files)) world.write(name, text.replaceAll('BIN', world.bin));
  return world;
}

describe.each([CURRENT, OLDEST])('`rules test` agrees with a session of Codex $version', (codex) => {
  const situations = fc.sample(situation, { seed: 11, numRuns: 2 * PROPERTY_SCALE, unbiased: true });
  test.each(situations.map((one, index) => [index, one]))('in situation %i', async (_, { lines, ...setup }) => {
    const world = worldOf(codex, setup);
    const [seen, foretold] = [{}, {}];
    await inSession(world, { codex }, async (session) => {
      for (const text of lines.map((one) => one.replaceAll('BIN', world.bin))) {
        seen[text] = await observe(session, text);
        foretold[text] = foretell(world, text);
      }
    });
    expect(foretold, JSON.stringify(setup, null, 1)).toEqual(seen);
  });
});
