import { describe, expect, test } from 'vitest';
import { inFile } from '../../src/model/core/config/change.ts';
import { parseKey, parseValue } from '../../src/toml/parse.ts';
import { makePlan } from '../../src/writers/plan.ts';
import { undoChanges, undoLines } from '../../src/writers/undo.ts';
import { setupOf, USER_FILE } from '../support/setup.ts';

/** `change` is a key to remove, or `key=value`. `edit` is what someone else then does to the text. */
function undone(user, change, edit) {
  const [key, value] = change.split(/=(.*)/);
  const path = parseKey(key);
  const ours = value ? { op: 'set', path, value: parseValue(value) } : { op: 'remove', path };
  const { after, updates } = makePlan(setupOf({ user }), inFile(USER_FILE, [ours]));
  const edited = setupOf({ user: edit(after.user.text) });
  return makePlan(edited, undoChanges(edited, updates)).after.user.text;
}

const TABLES = "# head\n\na = 1\n\n# on t\n[t] # t\n# on x\nx   = 'x' # x\ny = [\n  1, # one\n]\n\n[u]\nz = 1\n";

describe('a TOML file', () => {
  const edits = {
    'a table at the end': (text) => `${text}\n[v]\nw = 1\n`,
    'a key in the next table': (text) => text.replace('[u]\n', '$&b = 2\n'),
    'a comment on another table': (text) => text.replace('[u]', '# on u\n[u] # u'),
    'other line endings': (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`,
  };
  describe.each(['t', 't.x', 't.y', 'a', 't.x="new"', 't.y=[2]', 't.n=1', 't.s={k=1}'])('after %s', (change) => {
    test.each(Object.keys(edits))('is as if only this had been done: %s', (name) => {
      expect(undone(TABLES, change, edits[name])).toBe(edits[name](TABLES));
    });
  });

  test.each([
    ['a key in a table that we made', 'a = 1\n', 't.x=1', (text) => `${text}y = 2\n`, 'a = 1\n\n[t]\ny = 2\n'],
    ['a comment on a key that we made', 'a = 1\n', 'b=2', (text) => text.replace('2', '2 # why'), 'a = 1\n# why\n'],
    ['a comment on a value that we changed', "a = 'x'\n", 'a=2', () => 'a = 2 # why\n', "a = 'x' # why\n"],
    ['a key in the same braces', 't = { x = 1 }\n', 't.x=2', () => 't = { x = 2, y = 3 }\n', 't = { x = 1, y = 3 }\n'],
    ['a whole number written as a float', 'a = 5\n', 'a=9', () => 'a = 9.0\n', 'a = 5\n'],
    [
      'the first key of all',
      '#:schema s\n[t]\n',
      'a=1',
      (text) => text.replace('1\n', '1\nb = 2\n'),
      '#:schema s\nb = 2\n\n[t]\n',
    ],
    ['a table in another form', 't.x = 1\nt.y = 2 # y\n', 't.y', () => '[t]\nx = 1\n', '[t]\nx = 1\n# y\ny = 2\n'],
    [
      'braces that have become a header, beside a line that still fits',
      "[t]\nx   = 'x' # x\ne = { a = 1 } # e\n",
      't',
      () => '[t.e]\nb = 2\n',
      "[t]\nx   = 'x' # x\n\n# e\n[t.e]\nb = 2\na = 1\n",
    ],
    ['a table that was made again', '[t] # t\nx = 1 # x\n', 't', () => '[t]\ny = 2\n', '[t] # t\nx = 1 # x\ny = 2\n'],
    ['only blank lines, in a file that we made', undefined, 'a=1', (text) => `${text}\r\n`, undefined],
  ])('copes with %s', (_, user, change, edit, expected) => expect(undone(user, change, edit)).toBe(expected));

  test('gets 2,000 removed tables back', () => {
    const user = Array.from({ length: 2000 }, (_, index) => `[p.n${index}] # ${index}\nx = 1\n`).join('\n');
    expect(undone(user, 'p', (text) => `${text}[q]\n`)).toBe(`${user}\n[q]\n`);
  });
});

describe('a file of lines', () => {
  test.each([
    ['a line appended to ours', 'a\n', 'a\nours\n', 'a\nours\nlater\n', 'a\nlater\n'],
    ['a line appended to a file that we made', '', 'ours\n', 'ours\nlater\n', 'later\n'],
    ['a line appended where we removed one', 'a\nold\n', 'a\n', 'a\nlater\n', 'a\nold\nlater\n'],
    ['lines on both sides of a change', 'old\n', 'ours\n', 'a\nours\nb\n', 'a\nold\nb\n'],
    ['a rule that ends as ours does', '', 'f(\n1\n)\n', 'f(\n1\n)\nf(\n2\n)\n', 'f(\n2\n)\n'],
    ['a last line that has gained its line feed', 'a\nold', 'a\nours', 'a\nours\nb\n', 'a\nold\nb\n'],
    ['other line endings', 'a\nold\n', 'a\nours\n', 'a\r\nours\r\n', 'a\r\nold\r\n'],
    ['a part that was reversed already', 'a\nb\n', 'x\na\nb\ny\n', 'a\nb\ny\n', 'a\nb\n'],
    ['an edit to our line', 'a\n', 'a\nours\n', 'a\ntheirs\n', undefined],
    ['a line among ours', '', 'f(\n)\n', 'f(\nmore\n)\n', undefined],
  ])('with %s', (_, before, after, current, expected) => expect(undoLines(current, before, after)).toBe(expected));
});

test('a rules file that we made keeps the rule that Codex appended, even where the lines read as TOML', () => {
  const file = '/home/me/.codex/rules/default.rules';
  const later = 'prefix_rule(pattern=["ls"], decision="allow")\n';
  const { after, updates } = makePlan(setupOf(), [{ op: 'write', file, text: 'tools = ["git"]\n' }]);
  const edited = makePlan(after, [{ op: 'write', file, text: updates[0].after + later }]).after;
  expect(undoChanges(edited, updates)).toMatchObject([{ file, text: later }]);
});

describe('a list of tables', () => {
  const hook = (name) => `[[hooks.Stop]]\n# on ${name}\nhooks = [{ type = "command", command = "${name}" }]\n`;
  const hooks = (names) => ['a = 1\n', ...[...names].map(hook)].join('\n');
  const undoing = (before, after, now) => {
    const edited = setupOf({ user: now });
    return makePlan(edited, undoChanges(edited, [{ path: USER_FILE, before, after }])).after.user.text;
  };

  test.each([
    ['', 'x', 'xy', 'y'],
    ['p', 'px', 'pxy', 'py'],
    ['p', 'px', 'ypx', 'yp'],
    ['pq', 'pqx', 'qx', 'q'],
    ['px', 'p', 'py', 'pxy'],
    ['xp', 'p', 'py', 'xpy'],
    ['px', 'pz', 'pzy', 'pxy'],
  ])('that went from "%s" to "%s", and is now "%s", becomes "%s"', (before, after, now, expected) => {
    expect(undoing(hooks(before), hooks(after), hooks(now))).toBe(hooks(expected));
  });

  test('does not get an item twice that was put back by hand', () => {
    expect(undoing(hooks('px'), hooks('p'), hooks('pyx')).match(/"[pxy]"/g)).toEqual(['"p"', '"y"', '"x"']);
  });

  test('is left alone when the item that was added has been edited', () => {
    expect(() => undoing(hooks('p'), hooks('px'), hooks('pz'))).toThrow('hooks.Stop was changed again');
  });

  test('is not what a command line is', () => {
    expect(() => undoing('', 'notify = ["a"]\n', 'notify = ["a", "-v"]\n')).toThrow('notify was changed again');
  });
});

test('a hooks.json that we made keeps a hook that was added to the same event', () => {
  const group = (command) => ({ hooks: [{ type: 'command', command, timeout: 5 }] });
  const json = (...commands) => `${JSON.stringify({ hooks: { Stop: commands.map(group) } }, null, 2)}\n`;
  const { path } = setupOf({}).userHooks;
  const edited = makePlan(setupOf({}), [{ op: 'write', file: path, text: json('ours', 'later') }]).after;
  expect(makePlan(edited, undoChanges(edited, [{ path, after: json('ours') }])).after.userHooks.text).toBe(
    json('later'),
  );
});
