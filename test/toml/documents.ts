import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { dataFromTree, nameOf, syntaxTree } from '../../src/toml/syntax-tree.ts';
import { isTable, newTable } from '../../src/toml/values.ts';
import { PROPERTY_SCALE } from '../support/scale.ts';

export const runs = (count) => ({ seed: 7, numRuns: count * PROPERTY_SCALE });
export const timeout = 20_000 * PROPERTY_SCALE;

const folder = new URL('../fixtures/awkward/', import.meta.url);
export const fixtures = readdirSync(folder).map((name) => readFileSync(new URL(name, folder), 'utf8'));

/** What the other of our two parsers makes of the text. */
export const readIndependently = dataFromTree;

export const names = fc.constantFrom('a', 'b', 'c', 'long_name', 'x.y', 'C:\\d', '');

const scalars = fc.oneof(
  fc.constantFrom('text', '', 'it\'s "so"', 'C:\\new', 'two\nlines', '\n# no ] comment"', "'", '\u009b\t\u001b'),
  fc.constantFrom(0n, -30n, 1.5, 30, true),
);

const tablesOf = (value) => fc.array(fc.tuple(names, value), { maxLength: 3 }).map(newTable);

function valuesOfDepth(depth) {
  if (depth === 0) return scalars;
  const inner = valuesOfDepth(depth - 1);
  const lists = (item) => fc.array(item, { maxLength: 3 });
  return fc.oneof(scalars, tablesOf(inner), tablesOf(inner), lists(inner), lists(tablesOf(inner)));
}

export const values = valuesOfDepth(2);

/** Writes data in every spelling that TOML has for it. Each comment is unique, so that its loss shows. */
class Scribe {
  comments = 0;
  turn = 0;

  constructor(dice) {
    this.dice = dice;
  }

  pick(...choices) {
    return choices[this.dice[this.turn++ % this.dice.length] % choices.length];
  }

  comment() {
    return `# note ${this.comments++};`;
  }

  above() {
    return this.pick('', '', '', '\n', `${this.comment()}\n`, `\n${this.comment()}\n`, `${this.comment()}\n\n`);
  }

  trailing() {
    return this.pick('', '', ` ${this.comment()}`, `   ${this.comment()}`);
  }

  key(path) {
    const spellings = (name) => [/^\w+$/.test(name) ? name : JSON.stringify(name), `'${name}'`];
    return path.map((name) => this.pick(...spellings(name))).join(this.pick('.', '.', ' . '));
  }

  pairs(path, value) {
    if (isTable(value) && Object.keys(value).length > 0 && this.pick(true, false)) {
      return Object.entries(value).flatMap(([name, child]) => this.pairs([...path, name], child));
    }
    return [this.key(path) + this.pick(' = ', ' = ', '=', '   = ') + this.value(value)];
  }

  value(value) {
    if (Array.isArray(value)) return `[${this.list(value.map((item) => this.value(item)))}]`;
    if (isTable(value))
      return `{${this.list(Object.entries(value).flatMap(([name, child]) => this.pairs([name], child)))}}`;
    if (typeof value !== 'string') return typeof value === 'number' ? value.toFixed(1) : String(value);
    const basic = JSON.stringify(value);
    const literals = /['\p{Cc}]/u.test(value) ? [] : [`'${value}'`, `'''${value}'''`];
    return this.pick(basic, basic, `"""\n${basic.slice(1, -1)}"""`, ...literals);
  }

  list(items) {
    const form = items.length > 0 ? this.pick('tight', 'spaced', 'lines', 'comma-first') : 'tight';
    if (form === 'tight') return items.join(',');
    if (form === 'spaced') return ` ${items.join(', ')} `;
    if (form === 'comma-first') return `\n  ${items.map((item) => `${item}${this.trailing()}\n`).join('  , ')}`;
    const comma = (index) => (index < items.length - 1 ? ',' : this.pick(',', ''));
    const lines = items.map((item, index) => `${this.above()}  ${item}${comma(index)}${this.trailing()}\n`);
    return `${this.trailing()}\n${lines.join('')}${this.above()}`;
  }

  header(text) {
    return `${this.above()}${text}${this.trailing()}\n`;
  }

  table(path, table) {
    let [pairs, blocks] = ['', ''];
    for (const [name, value] of Object.entries(table)) {
      const inner = [...path, name];
      const asBlock = this.pick(true, true, false);
      if (asBlock && isTable(value)) {
        const body = this.table(inner, value);
        const own = this.header(`[${this.key(inner)}]`) + body.pairs;
        const canSkip = !body.pairs && body.blocks;
        blocks += this.pick(own + body.blocks, canSkip ? body.blocks : body.blocks + own);
      } else if (asBlock && Array.isArray(value) && value.length > 0 && value.every(isTable)) {
        for (const item of value)
          blocks += this.header(`[[${this.key(inner)}]]`) + Object.values(this.table(inner, item)).join('');
      } else {
        for (const pair of this.pairs([name], value))
          pairs += `${this.above()}${this.pick('', '', '  ')}${pair}${this.trailing()}\n`;
      }
    }
    return { pairs, blocks };
  }

  document(data) {
    const { pairs, blocks } = this.table([], data);
    const body = this.pick('', '', '#:schema s.json\n') + pairs + blocks + this.above();
    const text = this.pick(body, body, body.trimEnd());
    return this.pick('', '', '\uFEFF') + this.pick(text, text, text.replaceAll('\n', '\r\n'));
  }
}

const dice = fc.array(fc.nat(419), { minLength: 23, maxLength: 23 });
const generated = fc.tuple(tablesOf(valuesOfDepth(3)), dice).map(([data, rolls]) => new Scribe(rolls).document(data));

export const documents = fc.oneof(
  { arbitrary: generated, weight: 4 },
  { arbitrary: fc.constantFrom(...fixtures), weight: 1 },
);

export function pathsIn(value, path = []) {
  const children = Array.isArray(value) ? [...value.entries()] : isTable(value) ? Object.entries(value) : [];
  return [path, ...children.flatMap(([step, child]) => pathsIn(child, [...path, step]))];
}

export const notesIn = (text) => (text.match(/# note \d+;/g) ?? []).sort();

function definitions(node, path) {
  if (node.type === 'TOMLTable') return node.body.flatMap((pair) => definitions(pair, node.resolvedKey));
  const [inner, value] = node.key ? [[...path, ...node.key.keys.map(nameOf)], node.value] : [path, node];
  const pairs = (value.body ?? []).flatMap((pair) => definitions(pair, inner));
  const items = (value.elements ?? []).flatMap((item, index) => definitions(item, [...inner, index]));
  return [{ path: inner, line: node.loc.start.line, range: value.range }, ...pairs, ...items];
}

/** Each value's path, with the line and the range that the syntax tree gives it. */
export const definitionsIn = (text) => syntaxTree(text).body[0].body.flatMap((node) => definitions(node, []));
