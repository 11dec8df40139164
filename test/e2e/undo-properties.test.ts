import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { SNAPSHOT_CATALOG } from '../../src/model/core/catalog.ts';
import { inFile } from '../../src/model/core/config/change.ts';
import { setChanges } from '../../src/model/core/config/set.ts';
import { configFile, fileAt } from '../../src/model/core/config/setup.ts';
import { trustChanges } from '../../src/model/subjects/trust/changes.ts';
import { host } from '../../src/system/host.ts';
import { parseKey, parseValue } from '../../src/toml/parse.ts';
import { applyChanges } from '../../src/writers/apply.ts';
import { makePlan } from '../../src/writers/plan.ts';
import { planRepair } from '../../src/writers/repair/index.ts';
import { undoChanges } from '../../src/writers/undo.ts';
import { CURRENT, OLDEST } from '../support/codex.ts';
import { PROPERTY_SCALE } from '../support/scale.ts';
import { setupOf, USER_FILE } from '../support/setup.ts';
import { makeWorld } from '../support/world.ts';

/** Each `#` becomes a comment of its own, so that its loss shows. */
const TOP = ["#\n\nmodel = 'gpt-5.5'   #\n", '#\nweb_search="cached"\n', 'notify = [ #\n  "say", #\n  "done",\n]\n'];
const TABLES = [
  "#\n[mcp_servers.a] #\n#\ncommand = 'a'   #\nargs = [\n  'x', #\n]\nstartup_timeout_sec = 5\n#\n",
  '#\n\n[mcp_servers.c]\ncommand = "c"\nenv = { A = \'1\', B = "2" } #\n',
  '[mcp_servers."d"]\n  command = "d"\n  env.A = "1" #\n  #\n  env.B = "2"\n',
  '#\n[tui]\nanimations = false #\n',
  '[features] #\nmemories = false #\n',
  '#\n[[hooks.Stop]]\n#\n[[hooks.Stop.hooks]]\ntype = "command" #\ncommand = \'true\'\n',
  "#\n[profiles.p] #\nmodel = 'gpt-5.5' #\n",
];
const SHARED = '# shared\nmodel_verbosity = "low" # terse\n\n# theirs\n[mcp_servers.c]\nurl = "http://127.0.0.1:9/"\n';

const originals = fc
  .tuple(fc.shuffledSubarray(TOP), fc.shuffledSubarray(TABLES), fc.nat(11))
  .map(([top, tables, style]) => {
    let count = 0;
    const body = [top.join(''), ...tables].filter(Boolean).join(style % 4 ? '\n' : '');
    const text = body.replaceAll('#', () => `#  note ${count++};`);
    return [text, text.trimEnd(), `\uFEFF${text.replaceAll('\n', '\r\n')}`][style % 3];
  });

const OURS = {
  set: (setup, key, value) => setChanges(setup, USER_FILE, parseKey(key), parseValue(value)),
  unset: (_, key) => inFile(USER_FILE, [{ op: 'remove', path: parseKey(key) }]),
  trust: (setup) => trustChanges(setup, setup.project, 'trusted'),
  apply: (setup) => applyChanges(configFile('/shared.toml', SHARED), setup.user),
  fix: (setup) => planRepair(setup, SNAPSHOT_CATALOG, host).changes,
};
const ours = fc.constantFrom(
  ...['set model "gpt-6-sol"', 'set web_search "live"', 'set notify ["say"]', 'set tui.animations true'],
  ...['set features.memories true', 'set features.hooks true', 'set mcp_servers.a.startup_timeout_sec 9'],
  ...['set mcp_servers.e {command="e"}', 'set mcp_servers.c.env.C "3"', 'set hooks.Stop [{matcher="m",hooks=[]}]'],
  ...['model', 'notify', 'tui', 'features.memories', 'hooks', 'mcp_servers'].map((key) => `unset ${key}`),
  ...['a', 'a.args', 'c', 'c.env.A', 'd', 'd.env.B'].map((key) => `unset mcp_servers.${key}`),
  ...['trust', 'apply', 'fix'],
);
const codexEdits = fc.record({
  oldest: fc.boolean(),
  codex: fc.constantFrom(
    ...['mcp add b -- b', 'mcp add f --env A=1 -- f x', 'mcp add a -- other', 'mcp remove c'],
    ...['features enable memories', 'features disable hooks'],
  ),
});

/** Made on the text, as a person makes them. `id` is new each time. */
const BY_HAND = {
  comment: (line, id) => `# hand ${id};\n${line}`,
  trailing: (line, id) => (line.includes('#') ? line : line.replace(/\r?$/, ` # hand ${id};$&`)),
  key: (line, id) => `${line}\nhand_${id} = ${id}`,
  table: (line, id) => (/^(\[|$)/.test(line) ? `[hand_${id}] # hand ${id};\nkey = 1\n${line}` : line),
  value: (line, id) => line.replace(/^(model|web_search) ?= ?\S+/, `$1 = "hand-${id}"`),
  erase: (line) => (/^\s*(#|\w+ = )/.test(line) ? '' : line),
};
const handEdits = fc.record({ hand: fc.constantFrom(...Object.keys(BY_HAND)), at: fc.nat(999) });

const plain = (text = '') => text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
const linesIn = (text) => plain(text).split('\n').filter(Boolean);
const commentsIn = (text = '') => text.match(/# +(note|hand) \d+;/g) ?? [];

/** Each value by its dotted key, as read by a parser that is not ours. */
function settingsIn(text) {
  const leaves = (value, path) =>
    typeof value === 'object' && !Array.isArray(value)
      ? Object.entries(value).flatMap(([key, inner]) => leaves(inner, [...path, key]))
      : [[path.join('.'), value]];
  return Object.fromEntries(leaves(parse(plain(text)), []));
}

function changedKeys(before, after) {
  const [old, now] = [before, after].map(settingsIn);
  return Object.keys({ ...old, ...now }).filter((key) => !isDeepStrictEqual(old[key], now[key]));
}

function editedByHand(text, { hand, at }, id) {
  const lines = text.replace(/^\uFEFF/, '').split('\n');
  const edited = lines.with(at % lines.length, BY_HAND[hand](lines[at % lines.length], id)).join('\n');
  // A header in the middle of a table would take over the keys below it.
  return configFile(USER_FILE, edited).fault || changedKeys(text, edited).length > 1 ? text : edited;
}

function editedByCodex(world, text, { codex, oldest }) {
  world.write('.codex/config.toml', text);
  world.exec((oldest ? OLDEST : CURRENT).binary, codex.split(' '));
  return world.read();
}

/** Runs the steps, with the planner in place of each of our commands. */
function play(world, original, steps) {
  let setup = setupOf({ user: original });
  const log = steps.map((step, id) => {
    const before = setup.user.text;
    if (typeof step === 'string') {
      const [command, ...words] = step.split(' ');
      const { after, updates } = makePlan(setup, OURS[command](setup, ...words));
      setup = after;
      return { before, after: setup.user.text, updates };
    }
    const after = step.hand ? editedByHand(before, step, id) : editedByCodex(world, before, step);
    setup = { ...setup, user: configFile(USER_FILE, after) };
    return { before, after };
  });
  return { setup, log: log.map((entry) => ({ ...entry, keys: changedKeys(entry.before, entry.after) })) };
}

/** Undefined after a refusal, which must name a key that the step changed and that someone else changed later. */
function undoAll(start, log) {
  let setup = start;
  for (const [index, { updates, keys }] of [...log.entries()].reverse()) {
    try {
      setup = makePlan(setup, undoChanges(setup, updates ?? [])).after;
    } catch (error) {
      const [, key] = /^Cannot undo: (\S+) was changed again/.exec(error.message) ?? [];
      const later = log.slice(index + 1).flatMap((entry) => (entry.updates ? [] : entry.keys));
      if (keys.includes(key) && later.includes(key)) return undefined;
      throw error;
    }
  }
  return setup;
}

function expectRestored(original, log, text) {
  const foreign = log.filter(({ updates }) => !updates);
  if (foreign.every(({ before, after }) => before === after)) return expect(text).toBe(original);

  const expected = settingsIn(original);
  const settings = settingsIn(text);
  const changedByUs = new Set();
  for (const { updates, keys, after } of log) {
    for (const key of keys) {
      if (updates) changedByUs.add(key);
      // Someone who changes a key back and forth after us can leave it just as we saved it, or as we found it.
      else expected[key] = changedByUs.has(key) ? settings[key] : settingsIn(after)[key];
    }
  }
  expect(settings).toEqual(expected);

  const goneIn = (read) =>
    foreign.flatMap(({ before, after }) => read(before).filter((one) => !read(after).includes(one)));
  const erased = goneIn(commentsIn);
  const written = new Set([original, ...foreign.map(({ after }) => after)].flatMap(commentsIn));
  const surviving = (comments) => [...comments].filter((comment) => !erased.includes(comment)).sort();
  expect(surviving(commentsIn(text))).toEqual(surviving(written));
  expect(text).not.toMatch(/# (shared|theirs|terse|command|env)/);

  if (foreign.some(({ before, after }) => !isSubsequence(linesIn(before), linesIn(after)))) return;
  // The variables of a server can share one line, which cannot come back once someone has added to them.
  const lineOf = (key) => key.replace(/\.env\..*/, '.env');
  const ourLines = new Set([...changedByUs].map(lineOf));
  const isContested = foreign.some(({ keys }) => keys.some((key) => ourLines.has(lineOf(key))));
  if (!isContested) expect(linesIn(text)).toEqual(expect.arrayContaining(linesIn(original)));
}

function isSubsequence(some, all) {
  return all.reduce((found, line) => found + Number(line === some[found]), 0) === some.length;
}

test.each([
  ['the real Codex and by hand', 50, fc.oneof(ours, ours, codexEdits, codexEdits, handEdits)],
  ['hand', 300, fc.oneof(ours, handEdits)],
])(
  'undoing everything brings the original back, and keeps the edits made by %s',
  (_, runs, step) => {
    const world = makeWorld();
    let finished = 0;
    const property = fc.property(originals, fc.array(step, { minLength: 2, maxLength: 7 }), (original, steps) => {
      const { setup, log } = play(world, original, steps);
      const undone = undoAll(setup, log);
      if (!undone) return;
      finished++;
      expect([...undone.overlays.keys()]).toEqual([]);
      expectRestored(original, log, fileAt(undone, USER_FILE).text);
    });
    fc.assert(property, { seed: 7, numRuns: runs * PROPERTY_SCALE });
    expect(finished).toBeGreaterThan(runs * PROPERTY_SCALE * 0.8);
  },
  60_000 * PROPERTY_SCALE,
);
