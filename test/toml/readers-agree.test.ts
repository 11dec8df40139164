import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseToml } from '../../src/toml/parse.ts';
import { dataFromTree } from '../../src/toml/syntax-tree.ts';
import { definitionsIn, documents, runs, timeout } from './documents.ts';

// The data and the lines of an ordinary config are read without its syntax tree, and must be what the tree says.

const SLIPS = [
  ...'"\'[]{}=.,#\\\n \t_-+0:\x7f\ufeff\u00a0\ud800',
  ...['', '"""', '\r\n', '\\e', '\\ud800', '[a]\n', '[[a]]\n', 'a.b = 1\n', 'a = {}\n', '\n__proto__ = 1\n'],
  ...['1979-05-27 07:32:00Z', '2023-02-30', '23:59:60', '9223372036854775808', '-0.0', '1e400'].map(
    (value) => `\nslip = ${value}\n`,
  ),
];

function outcome(read) {
  try {
    return read();
  } catch ({ name, message, line, column }) {
    return [name, message, line, column];
  }
}

test('a config with a slip in it gets the data or the fault of its tree', { timeout }, () => {
  fc.assert(
    fc.property(documents, fc.nat(), fc.constantFrom(...SLIPS), (sound, place, slip) => {
      const at = place % (sound.length + 1);
      const text = sound.slice(0, at) + slip + sound.slice(at + 1);
      fc.pre(!/\r(?!\n)/.test(text));
      expect(outcome(() => parseToml(text).data)).toEqual(outcome(() => dataFromTree(text)));
    }),
    runs(1500),
  );
});

test('quotes that end a string after a joined line are kept', () => {
  expect(parseToml('a = """x\\\n  """""\n').data.a).toBe('x""');
});

test('each value has the line and the spelling that the tree gives it', { timeout }, () => {
  fc.assert(
    fc.property(documents, (text) => {
      const doc = parseToml(text);
      for (const { path, line, range } of definitionsIn(text))
        expect(doc.originOf(path)).toMatchObject({ line, spelling: text.slice(...range) });
    }),
    runs(400),
  );
});
