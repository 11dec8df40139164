import { expect, test } from 'vitest';
import { repairToml } from '../../src/toml/repair/repair.ts';

const repair = (text, side?) => repairToml(text, { prefer: () => side });
const summary = ({ faults }) =>
  faults.map(({ kind, line, repaired }) => `${kind} ${line}${repaired ? '' : ' ?'}`).join(', ');

// A question mark stands for a fault that is not repaired.
test.each([
  ['[tui]\na = 1\n\n[tui]\n# b\nb = 2\n', 'duplicate 4', '[tui]\na = 1\n# b\nb = 2\n'],
  [`[p."/a"]\nt = 1\n\n[p.'/a']\nt = 1\n`, 'duplicate 4', '[p."/a"]\nt = 1\n'],
  ['t = { a = 1 }\n\n[t]\nb = 2\n', 'duplicate 3', 't = { a = 1, b = 2 }\n'],
  ['t.a = 1\n\n[t]\nb = 2\n', 'duplicate 3', 't.a = 1\nt.b = 2\n'],
  ['a = 1\na = 2 # c\n', 'conflict 2 ?', 'a = 1\n# a = 2 # c\n'],
  ['c = "C:\\Users\\x" # "a\\q"\n', 'backslash 1', 'c = \'C:\\Users\\x\' # "a\\q"\n'],
  [
    '[p."C:\\Users\\x"]\nr = ["D:\\new\\", "ok\\n"]\n',
    'backslash 1, backslash 2',
    "[p.'C:\\Users\\x']\nr = ['D:\\new\\', \"ok\\n\"]\n",
  ],
  ['r = "C:\\"\nu = "\\\\host\\share"\n', 'backslash 1, backslash 2', "r = 'C:\\'\nu = '\\\\host\\share'\n"],
  ['a = "x\\ny \\d"\n', 'other 1 ?', '# a = "x\\ny \\d"\n'],
  ['a = [“x”, ‘y’, "“z”"]\n', 'curly-quotes 1', 'a = ["x", \'y\', "“z”"]\n'],
  ['a\u00a0= “x\u00a0y”\n', 'curly-quotes 1, odd-space 1', 'a = "x\u00a0y"\n'],
  ['a = 1\n\uFEFFb = 2\n', 'odd-space 2', 'a = 1\nb = 2\n'],
  ['```toml\na = """\n```\n"""\n```\n', 'fence 1, fence 5', 'a = """\n```\n"""\n'],
  ['a = 1\rb = 2\r\r\n', 'lone-cr 1', 'a = 1\nb = 2\r\n'],
  ['a = 1\n\0\0', 'nul 2', 'a = 1\n'],
  ['\0\0\0', 'nul 1 ?', ''],
  [
    '<<<<<<< HEAD\na = 1\n=======\na = 2\n>>>>>>> b\n',
    'merge-conflict 1 ?',
    '# <<<<<<< HEAD\na = 1\n# =======\n# a = 2\n# >>>>>>> b\n',
  ],
  ['n = ["new"]\n  "old",\n]\nb = 1\n', 'half-array 2 ?', 'n = ["new"]\n#   "old",\n# ]\nb = 1\n'],
  ['# n = [\n  "old",\n]\n', 'half-array 2', '# n = [\n#   "old",\n# ]\n'],
  ['n = [\n  "a",\n\n[t]\nb = 1\n', 'unclosed 1 ?', '# n = [\n#   "a",\n\n[t]\nb = 1\n'],
  ['n = ["a" # c\nm = "x\n[t\nb = 1\n', 'unclosed 1, unclosed 2, unclosed 3', 'n = ["a"] # c\nm = "x"\n[t]\nb = 1\n'],
  ['m = "cut-sho', 'unclosed 1 ?', '# m = "cut-sho'],
  ['p = """\nsome text\nb = 1\n', 'unclosed 1 ?', '# p = """\n# some text\nb = 1\n'],
  [
    'm = gpt-5.5 # c\nt = { on = True }\n',
    'unquoted-value 1, unquoted-value 2',
    'm = "gpt-5.5" # c\nt = { on = true }\n',
  ],
  ['a = yes\nb = two words\n', 'unquoted-value 1 ?, unquoted-value 2 ?', '# a = yes\n# b = two words\n'],
  ['[a b]\nx = 1\n[c]\nx = 2\n', 'other 1 ?', '# [a b]\n# x = 1\n[c]\nx = 2\n'],
])('repairs %j', (text, faults, repaired) => {
  const result = repair(text);
  expect([summary(result), result.text]).toEqual([faults, repaired]);
});

test('comments out the value that is not preferred', () => {
  const result = repair('[p]\nt = "trusted"\n\n[p]\nt = "untrusted"\n', 'second');
  expect(result.text).toBe('# [p]\n# t = "trusted"\n\n[p]\nt = "untrusted"\n');
  expect(result.faults).toMatchObject([
    {
      repaired: true,
      path: ['p', 't'],
      line: 5,
      conflict: { first: 'trusted', second: 'untrusted', firstLine: 2 },
    },
  ]);
});

test('maps lines back to the original', () => {
  const { doc, lineBefore } = repair('\uFEFF```\n[a]\nx = 1\n[b]\ny = 2\n[a]\nz = 3\n');
  const paths = [
    ['a', 'x'],
    ['b', 'y'],
    ['a', 'z'],
  ];
  expect(paths.map((path) => lineBefore(doc.lineOf(path)))).toEqual([3, 5, 7]);
});

test('repairs hundreds of slips, but gives up on garbage', () => {
  const paths = Array.from({ length: 300 }, (_, index) => `[p."C:\\Users\\${index}"]\n`);
  expect(repair(paths.join('')).faults.filter((fault) => fault.repaired)).toHaveLength(300);
  const { faults, doc } = repair('not = [ toml "at all\n'.repeat(20_000));
  expect(faults.length).toBeLessThan(50);
  expect(faults.at(-1).kind).toBe('too-many');
  expect(doc.data).toEqual({});
});
