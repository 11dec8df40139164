import type { AST } from 'toml-eslint-parser';
import { errorAt } from './errors.ts';
import { MAX_NESTING, TOO_DEEP } from './limits.ts';
import {
  type KeyPath,
  type KeyStep,
  newTable,
  type Parent,
  TomlDate,
  type TomlTable,
  type TomlValue,
  valueAt,
} from './values.ts';

/** The syntax that first mentions a key or an array item. */
export type OriginNode = AST.TOMLTable | AST.TOMLKeyValue | AST.TOMLContentNode;

export function nameOf(key: AST.TOMLBare | AST.TOMLQuoted): string {
  return key.type === 'TOMLBare' ? key.name : key.value;
}

/** The data of a syntax tree. The parser's own converter lets a `__proto__` table pollute every object. */
export class DataTree {
  readonly root = newTable();
  private readonly origins = new Map<TomlValue | undefined, Map<KeyStep | undefined, OriginNode>>();

  constructor(
    private readonly text: string,
    program: AST.TOMLProgram,
  ) {
    for (const node of program.body[0].body) {
      if (node.type === 'TOMLKeyValue') this.addPair(this.root, node, 0);
      else this.addTable(node);
    }
  }

  originOf(path: KeyPath): OriginNode | undefined {
    return this.origins.get(valueAt(this.root, path.slice(0, -1)))?.get(path.at(-1));
  }

  private addTable(node: AST.TOMLTable): void {
    const path = node.resolvedKey;
    this.checkDepth(path.length, node);
    const table = this.reach(this.root, path, node);
    for (const pair of node.body) this.addPair(table, pair, path.length);
  }

  private addPair(table: Parent, node: AST.TOMLKeyValue, depth: number): void {
    const names = node.key.keys.map(nameOf);
    const valueDepth = depth + names.length;
    this.checkDepth(valueDepth, node);
    const name = names.pop() ?? '';
    this.put(this.reach(table, names, node), name, this.valueOf(node.value, valueDepth), node);
  }

  /** The parser has already refused every path that runs into a plain value. */
  private reach(start: Parent, path: KeyPath, origin: OriginNode): Parent {
    return path.reduce<Parent>((parent, step, index) => {
      const existing = (parent as TomlTable)[step] as Parent | undefined;
      return existing ?? this.put(parent, step, typeof path[index + 1] === 'number' ? [] : newTable(), origin);
    }, start);
  }

  private put<Value extends TomlValue>(parent: Parent, step: KeyStep, value: Value, origin: OriginNode): Value {
    (parent as TomlTable)[step] = value;
    this.origins.set(parent, (this.origins.get(parent) ?? new Map()).set(step, origin));
    return value;
  }

  private valueOf(node: AST.TOMLContentNode, depth: number): TomlValue {
    if (node.type === 'TOMLValue') return this.scalarOf(node);
    this.checkDepth(depth, node);
    if (node.type === 'TOMLInlineTable') {
      const table = newTable();
      for (const pair of node.body) this.addPair(table, pair, depth);
      return table;
    }
    const array: TomlValue[] = [];
    for (const item of node.elements) this.put(array, array.length, this.valueOf(item, depth + 1), item);
    return array;
  }

  private scalarOf(node: AST.TOMLValue): TomlValue {
    if ('datetime' in node) return new TomlDate(node.datetime);
    if (node.kind !== 'integer') return node.value;
    if (BigInt.asIntN(64, node.bigint) === node.bigint) return node.bigint;
    throw errorAt(this.text, node.range[0], 'an integer does not fit in 64 bits');
  }

  private checkDepth(depth: number, node: OriginNode): void {
    if (depth > MAX_NESTING) throw errorAt(this.text, node.range[0], TOO_DEEP);
  }
}
