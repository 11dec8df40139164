import { describe, expect, test } from 'vitest';
import { applyToData, editsBetween } from '../../src/toml/edits.ts';
import { EditError } from '../../src/toml/errors.ts';
import { parseToml } from '../../src/toml/parse.ts';
import { editToml } from '../../src/toml/write/editor.ts';

const steps = (key) => key.split('.').map((step) => (/^\d+$/.test(step) ? Number(step) : step));
const set = (key, value, style = {}) => ({ op: 'set', path: steps(key), value, ...style });
const append = (key, value, style = {}) => ({ op: 'append', path: steps(key), value, ...style });
const remove = (key, options = {}) => ({ op: 'remove', path: steps(key), ...options });
const commentOut = (key) => ({ op: 'commentOut', path: steps(key) });
const move = (from, to) => ({ op: 'move', from: steps(from), to: steps(to) });
const comments = { above: ['# why'], trailing: '# so' };

/** Each case: its name, the text before, the edits, the text after. */
function cases(title, table) {
  describe(title, () => {
    test.each(table)('%s', (_, before, edits, after) => {
      expect(editToml(parseToml(before), [edits].flat()).text).toBe(after);
    });
  });
}

cases('changing a value', [
  ['keeps single quotes', "a = 'x' # c\n", set('a', 'y'), "a = 'y' # c\n"],
  ['keeps double quotes', 'a = "x"\n', set('a', 'C:\\y'), 'a = "C:\\\\y"\n'],
  ['keeps a multi-line string', 'a = """\r\nx"""\r\n', set('a', 'y\nz'), 'a = """\r\ny\r\nz"""\r\n'],
  ['keeps comments lined up', 'a = 100  # x\nb = 2    # y\n', set('a', 1n), 'a = 1    # x\nb = 2    # y\n'],
  ['ignores comments that line up by chance', 'a = 10 # x\nb = 20 # y\n', set('a', 1n), 'a = 1 # x\nb = 20 # y\n'],
  ['finds a 0 that ends the text', 'a = 0', set('a', 7n), 'a = 7'],
  ['ignores an equal value', 'a = 0x10\n', set('a', 16n), 'a = 0x10\n'],
  [
    'writes a table over a string in place',
    'a = "x"\nb = 1\n',
    set('a', { g: { r: true } }),
    'a = { g = { r = true } }\nb = 1\n',
  ],
  ['writes a string over a table', 'b = 1\n\n[a]\nx = 1\n', set('a', 'y'), 'b = 1\na = "y"\n'],
  [
    'touches only the leaves that differ',
    '[t]\na = 0x1 # c\nb = 2\n',
    set('t', { a: 1n, c: 3n }),
    '[t]\na = 0x1 # c\nc = 3\n',
  ],
  ['can empty a dotted table', 't.a = 1\n', set('t', {}), '[t]\n'],
  [
    'keeps array items',
    "a = [\n  'x', # 1\n  'y', # 2\n  'z', # 3\n]\n",
    set('a', ['w', 'x', 'z']),
    "a = [\n  'w',\n  'x', # 1\n  'z', # 3\n]\n",
  ],
  ['keeps leading commas', 'a = [\n  1\n  , 3\n]\n', set('a', [1n, 2n, 3n]), 'a = [\n  1\n  , 2\n  , 3\n]\n'],
  ['inserts among [[items]]', '[[r]]\nx = 1\n', set('r', [{ x: 0n }, { x: 1n }]), '[[r]]\nx = 0\n\n[[r]]\nx = 1\n'],
]);

cases('adding a key', [
  ['goes above the first table', '#:schema s\n# about t\n[t]\n', set('a', 1n), '#:schema s\na = 1\n\n# about t\n[t]\n'],
  ['keeps BOM, CRLF and the open end', '\uFEFFa = 1\r\nb = 2', set('c', 3n), '\uFEFFa = 1\r\nb = 2\r\nc = 3'],
  [
    'indents as the key above does',
    '[t]\n  long = 1\n  a    = 2\n',
    set('t.bb', 3n),
    '[t]\n  long = 1\n  a    = 2\n  bb = 3\n',
  ],
  [
    'keeps edit order',
    '',
    [set('t.b', 1n), set('z', 2n), set('t.a', 3n), set('y', 4n)],
    'z = 2\ny = 4\n\n[t]\nb = 1\na = 3\n',
  ],
  ['extends dotted keys', 't.a = 1\nb = 2\n', set('t.u', { c: 3n }), 't.a = 1\nt.u.c = 3\nb = 2\n'],
  ['extends an inline table', 't = {a=1}\n', set('t.u.b', 2n), 't = {a=1,u={ b = 2 }}\n'],
  [
    'extends dotted keys in an inline table',
    't = { u.a = 1, b = 2 }\n',
    set('t.u.c', 3n),
    't = { u.a = 1, u.c = 3, b = 2 }\n',
  ],
  [
    'extends a multi-line inline table',
    't = {\n  a = 1 # c\n}\n',
    set('t.b', 2n, { comments }),
    't = {\n  a = 1, # c\n  # why\n  b = 2 # so\n}\n',
  ],
  [
    'puts a table by its siblings',
    '[p.a]\nx = 1\n\n# t\n[t]\n',
    set('p.b.x', 2n),
    '[p.a]\nx = 1\n\n[p.b]\nx = 2\n\n# t\n[t]\n',
  ],
  ['puts a parent above its children', '# u\n[t.u]\n', set('t.a', 1n), '[t]\na = 1\n\n# u\n[t.u]\n'],
  [
    'writes comments',
    'a = 1\n',
    [set('a', 2n, { comments }), set('t', { u: { b: 1n } }, { comments })],
    'a = 2\n\n# why\n[t.u] # so\nb = 1\n',
  ],
  ['writes inline when asked', '[t]\n', set('t.u', { a: 1n }, { inline: true }), '[t]\nu = { a = 1 }\n'],
]);

cases('appending', [
  ['makes the array', '', append('a', 1n), 'a = [1]\n'],
  ['follows the layout', "a = [ 'x' ]\n", append('a', 'y'), "a = [ 'x', 'y' ]\n"],
  [
    'writes nested blocks',
    '[[r]]\n\n[t]\n',
    append('r', { h: [{ x: 1n }] }),
    '[[r]]\n\n[[r]]\n\n[[r.h]]\nx = 1\n\n[t]\n',
  ],
  ['stays inline', 'r = []\n', append('r', { x: 1n }), 'r = [{ x = 1 }]\n'],
]);

cases('removing', [
  ['keeps the comments around', '# a\na = 1 # own\n# b = 2\n', remove('a'), '# a\n# b = 2\n'],
  ['takes sub-tables and emptied parents', 'a = 1\n\n[p]\n\n[p.x]\nk = 1\n\n[p.x.y]\n', remove('p.x'), 'a = 1\n'],
  ['keeps the comment of an emptied parent', 'p = { a = 1 } # keep\n', remove('p.a'), '# keep\n'],
  ['keeps a comment shared by items', 'a = [\n  1, 2, # both\n]\n', remove('a.1'), 'a = [\n  1, # both\n]\n'],
  ['renumbers [[items]]', '[[r]]\nx = 1\n\n[[r]]\nx = 2\n', [remove('r.0'), set('r.0.x', 3n)], '[[r]]\nx = 3\n'],
  ['drops a header that only sub-tables need', '[t]\na = 1\n\n[t.u]\n', remove('t.a'), '[t.u]\n'],
  ['leaves an empty array', '[[r]]\nx = 1\n', remove('r.0'), 'r = []\n'],
  [
    'takes comments when asked',
    '# a\na = 1\n\n# t\n[t]\n# x\nx = 1\n# y = 2\n',
    remove('t', { withComments: true }),
    '# a\na = 1\n',
  ],
  ['does not join a comment to the next table', '# top\n\n[a]\n[b]\n', remove('a'), '# top\n\n[b]\n'],
  [
    'undoes an addition after a leading comma',
    'a = [\n  1\n  , 2\n]\n',
    [append('a', 3n), remove('a.2')],
    'a = [\n  1\n  , 2\n]\n',
  ],
  ['comments out a table', '[t] # c\na = [\n  1,\n]\n', commentOut('t.a'), '# [t] # c\n# a = [\n#   1,\n# ]\n'],
  ['comments out from an inline table', 't = { a = 1, b = 2 }\n', commentOut('t.a'), '# t.a = 1\nt = { b = 2 }\n'],
]);

cases('moving', [
  ['renames in place', 'old  = 0x1 # c\nlong = 2\n', move('old', 'n'), 'n  = 0x1 # c\nlong = 2\n'],
  ['renames every spelling', 'a.x = 1\n[a."y"] # c\n[[a.z]]\n', move('a', 'b'), 'b.x = 1\n[b."y"] # c\n[[b.z]]\n'],
  [
    'takes comments along',
    "a = 1\n\n[t]\nb = 2\n# why\nm = 'x' # so\n",
    move('t.m', 'm'),
    "a = 1\n# why\nm = 'x' # so\n\n[t]\nb = 2\n",
  ],
  ['gives a header a new parent', '# e\n[env]\nA = 1\n', move('env', 'p.set'), '# e\n[p.set]\nA = 1\n'],
  ['merges', '[a]\nx = 1\n\n[b]\nx = 1 # same\ny = 2\n', move('b', 'a'), '[a]\nx = 1 # same\ny = 2\n'],
  [
    'enters an inline table',
    "p = { i = 1 }\n\n[e]\nA = 'x' # c\n",
    move('e', 'p.set'),
    '# c\np = { i = 1, set = { A = "x" } }\n',
  ],
  ['goes below its own name', 'a = 1\n', move('a', 'a.b'), '[a]\nb = 1\n'],
]);

test.each([
  [set('a.b', 1n)],
  [append('a', 1n)],
  [set('r.2', 1n)],
  [move('a', 'r')],
  [set('b', 1n, { comments: { above: ['#\nc = 1'] } })],
])('refuses %o', (edit) => {
  expect(() => editToml(parseToml('a = "x"\nr = [1]\n'), [edit])).toThrow(EditError);
});

test('returns the same document when nothing changes', () => {
  const doc = parseToml('a = 1\n');
  expect(editToml(doc, [set('a', 1n), remove('b.c'), commentOut('a.b'), move('x', 'y')])).toBe(doc);
});

test('applyToData copies only what it changes', () => {
  const { data } = parseToml('a.b = 1\nc.d = 2\ne = {}\n');
  const result = applyToData(data, [remove('a.b')]);
  expect(result).toEqual({ c: { d: 2n }, e: {} });
  expect(result.c).toBe(data.c);
  expect(data.a).toEqual({ b: 1n });
});

test('editsBetween names only what differs', () => {
  expect(editsBetween({ t: { a: 1n, b: 2n }, u: { x: 1n } }, { t: { a: 1n, c: 3n }, u: {} })).toEqual([
    set('t.c', 3n),
    remove('t.b'),
    set('u', {}),
  ]);
});

test('takes thousands of edits at once', () => {
  const folders = Array.from({ length: 5000 }, (_, index) => `projects./p${index}`);
  const full = editToml(
    parseToml('a = 1\n'),
    folders.map((folder) => set(`${folder}.trust_level`, 'trusted')),
  );
  expect(full.lineOf(['projects', '/p4999'])).toBe(15_000);
  expect(
    editToml(
      full,
      folders.map((folder) => remove(folder)),
    ).text,
  ).toBe('a = 1\n');
});
