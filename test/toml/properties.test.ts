import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyToData, editsBetween } from '../../src/toml/edits.ts';
import { EditError } from '../../src/toml/errors.ts';
import { formatKey } from '../../src/toml/keys.ts';
import { parseKey, parseToml, parseValue } from '../../src/toml/parse.ts';
import { repairToml } from '../../src/toml/repair/repair.ts';
import { syntaxTree } from '../../src/toml/syntax-tree.ts';
import { isTable, sameValue, valueAt } from '../../src/toml/values.ts';
import { editToml } from '../../src/toml/write/editor.ts';
import { extractTable } from '../../src/toml/write/extract.ts';
import { formatDocument, formatValue } from '../../src/toml/write/format.ts';
import { revertToml } from '../../src/toml/write/revert.ts';
import {
  definitionsIn,
  documents,
  names,
  notesIn,
  pathsIn,
  readIndependently,
  runs,
  timeout,
  values,
} from './documents.ts';

const padding = /^([^\n#]*?) +(?=#)/;
const places = fc.record({ pick: fc.nat(), extra: fc.array(names, { maxLength: 2 }) });
const wishes = (...ops) =>
  fc.array(fc.record({ op: fc.constantFrom(...ops), at: places, to: places, value: values, flag: fc.boolean() }), {
    minLength: 1,
    maxLength: 4,
  });

function choose(data, pick, suits = (_value, _path) => true) {
  const paths = pathsIn(data).filter((path) => suits(valueAt(data, path), path));
  fc.pre(paths.length > 0);
  return paths[pick % paths.length];
}

function toEdit(data, { op, at, to, value, flag }) {
  const path = choose(data, at.pick);
  if (op === 'move') return { op, from: path, to: [...choose(data, to.pick), ...to.extra] };
  if (op === 'remove') return flag ? { op, path, withComments: true } : { op, path };
  if (op === 'commentOut') return { op, path };
  const comments = flag ? { above: ['# new'], trailing: '# new too' } : undefined;
  return { op, path: [...path, ...at.extra], value, comments };
}

/** The edits that the data allows, each aimed at what the one before it left. */
function toEdits(start, wished) {
  let data = start;
  return wished.flatMap((wish) => {
    const edit = toEdit(data, wish);
    try {
      data = applyToData(data, [edit]);
      return [edit];
    } catch (error) {
      if (error instanceof EditError) return [];
      throw error;
    }
  });
}

function property(name, count, arbitraries, check) {
  test(name, () => fc.assert(fc.property(...arbitraries, check), runs(count)), timeout);
}

const expectData = (text, data) => expect(sameValue(readIndependently(text), data), text).toBe(true);

property(
  'any edits give the intended data',
  500,
  [documents, wishes('set', 'remove', 'commentOut', 'move', 'append')],
  (text, wished) => {
    const doc = parseToml(text);
    const edits = toEdits(doc.data, wished);
    expectData(editToml(doc, edits).text, applyToData(doc.data, edits));
    expectData(text, doc.data);
  },
);

property(
  'moving, commenting out and appending lose no comment',
  300,
  [documents, wishes('move', 'commentOut', 'append')],
  (text, wished) => {
    const doc = parseToml(text);
    expect(notesIn(editToml(doc, toEdits(doc.data, wished)).text)).toEqual(notesIn(text));
  },
);

property('removing keeps every comment line outside the value', 200, [documents, fc.nat()], (text, pick) => {
  const doc = parseToml(text);
  const path = choose(doc.data, pick, (_, steps) => steps.length > 0);
  const inside = pathsIn(valueAt(doc.data, path), path).flatMap((inner) =>
    notesIn(doc.originOf(inner)?.spelling ?? ''),
  );
  const wholeLines = text.match(/(?<=^\s*)# note \d+;/gm) ?? [];
  const kept = notesIn(editToml(doc, [{ op: 'remove', path }]).text);
  expect(kept).toEqual(expect.arrayContaining(wholeLines.filter((note) => !inside.includes(note))));
});

property('setting the same data changes nothing', 100, [documents], (text) => {
  const doc = parseToml(text);
  expect(editToml(doc, [{ op: 'set', path: [], value: parseToml(text).data }])).toBe(doc);
});

property('changing a plain value moves no other byte but padding', 200, [documents, fc.nat()], (text, pick) => {
  const doc = parseToml(text);
  const path = choose(doc.data, pick, (value) => typeof value !== 'object');
  const [start, end] = definitionsIn(text).find((value) => formatKey(value.path) === formatKey(path)).range;
  const edited = editToml(doc, [{ op: 'set', path, value: 77n }]).text;
  expect(edited.slice(0, start + 2)).toBe(`${text.slice(0, start)}77`);
  expect(edited.slice(start + 2).replace(padding, '$1')).toBe(text.slice(end).replace(padding, '$1'));
});

property(
  'setting a new key and removing it restores the bytes',
  400,
  [documents, places, values],
  (text, place, value) => {
    const doc = parseToml(text);
    // A table or header that was empty already goes with its last key.
    const idle = syntaxTree(text)
      .body[0].body.filter((node) => node.body?.length === 0)
      .map((node) => formatKey(node.resolvedKey));
    const isHome = (table, steps) =>
      isTable(table) && (steps.length === 0 || Object.keys(table).length > 0) && !idle.includes(formatKey(steps));
    const path = [...choose(doc.data, place.pick, isHome), 'fresh', ...place.extra];
    const edited = editToml(doc, [{ op: 'set', path, value }]);
    expect(editToml(edited, [{ op: 'remove', path }]).text).toBe(text);
  },
);

property('extracting a table shares out the comments', 200, [documents, fc.nat()], (text, pick) => {
  const doc = parseToml(text);
  const path = choose(doc.data, pick, (value, steps) => isTable(value) && steps.length > 0);
  const { extracted, rest } = extractTable(doc, path);
  expectData(extracted, valueAt(doc.data, path));
  expect(notesIn(extracted + rest.text)).toEqual(notesIn(text));
});

property('editsBetween turns one document into another', 100, [documents, documents], (first, second) => {
  const [doc, { data }] = [parseToml(first), parseToml(second)];
  expectData(editToml(doc, editsBetween(doc.data, data)).text, data);
  expectData(formatDocument(data), data);
});

property(
  'any text survives as a value and as a key',
  100,
  [fc.string({ unit: 'binary' }), fc.string()],
  (wide, ascii) => {
    for (const text of [wide, ascii]) {
      expect(parseValue(formatValue(text))).toBe(text);
      expect(parseKey(formatKey([text, text]))).toEqual([text, text]);
      expect(formatValue(text) + formatKey([text])).not.toMatch(/\p{Cc}/u);
    }
  },
);

const damage = fc.record({
  at: fc.nat(),
  cut: fc.nat(3),
  junk: fc.constantFrom(
    '',
    '"',
    '"""',
    '[',
    ']',
    '{',
    '\\',
    '\r',
    '\0',
    '\n',
    '“',
    '\u00a0',
    '\uFEFF',
    '\u0001',
    'x',
    '\n```\n',
    '\n=======\n',
  ),
});

property(
  'repair always gives text that parses, and leaves valid text alone',
  300,
  [documents, fc.array(damage, { maxLength: 3 })],
  (text, damages) => {
    const characters = [...text];
    for (const { at, cut, junk } of damages) characters.splice(at % (characters.length + 1), cut, junk);
    const damaged = characters.join('');
    const repair = repairToml(damaged, { prefer: () => undefined });
    expect(parseToml(repair.text).data).toEqual(repair.doc.data);
    expect(notesIn(repair.text)).toEqual(expect.arrayContaining(notesIn(damaged)));
    if (repair.faults.length === 0) expect(repair.text).toBe(damaged);
    else expect(() => parseToml(damaged)).toThrow();
  },
);

property(
  'repair merges two documents run together',
  200,
  [documents, documents, fc.constantFrom('first', 'second')],
  (first, second, side) => {
    const text = `${first}\n${second.replace('\uFEFF', '')}`;
    const repair = repairToml(text, { prefer: () => side });
    expect(repair.faults.filter((fault) => !fault.repaired)).toEqual([]);
    expect(notesIn(repair.text)).toEqual(notesIn(text));
    expect(repair.text).not.toContain('again');
  },
);

property(
  'reverting under later edits gives the wanted data, and the comments that only the change took',
  300,
  [documents, wishes('set', 'remove', 'commentOut', 'move', 'append'), wishes('set', 'move', 'append'), fc.boolean()],
  (text, wished, wishedLater, isRewritten) => {
    const before = parseToml(text);
    const after = editToml(before, toEdits(before.data, wished));
    const current = isRewritten
      ? parseToml(formatDocument(after.data))
      : editToml(after, toEdits(after.data, wishedLater));
    const reverted = revertToml({ before, after, current }, before.data);
    expectData(reverted, before.data);
    const isDroppedLater = (note) => after.text.includes(note) && !current.text.includes(note);
    const owed = (notes) => [...new Set(notes)].filter((note) => !isDroppedLater(note));
    expect(owed(notesIn(reverted))).toEqual(owed(notesIn(text)));
  },
);
