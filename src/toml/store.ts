import { EditError } from './errors.ts';
import { formatKey } from './keys.ts';
import {
  isTable,
  type KeyPath,
  type KeyStep,
  newTable,
  type Parent,
  type TomlTable,
  type TomlValue,
  valueAt,
} from './values.ts';

/** Data that is copied on first write, so that a table is copied once however many edits touch it. */
export class Store {
  /** Our own copies, with the size of each: counting the keys of a large table for every edit is quadratic. */
  private readonly sizes = new Map<TomlValue | undefined, number>();

  constructor(public root: TomlTable) {}

  at(path: KeyPath): TomlValue | undefined {
    return valueAt(this.root, path);
  }

  /** The number of keys or items at `path`, which must hold a table or an array. */
  sizeAt(path: KeyPath): number {
    return this.sizes.get(this.writable(path)) ?? 0;
  }

  /** Throws unless a value can be put at `path`. The value `vacated` steps along it counts as gone. */
  checkRoom(path: KeyPath, vacated = Number.POSITIVE_INFINITY): void {
    let parent: TomlValue | undefined = this.root;
    for (const [depth, step] of path.entries()) {
      if (depth === vacated) parent = undefined;
      const problem = obstacle(parent, step);
      if (problem) throw new EditError(`Cannot set ${formatKey(path)}: ${formatKey(path.slice(0, depth))} ${problem}`);
      parent = valueAt(parent, [step]);
    }
  }

  put(path: KeyPath, value: TomlValue): void {
    const step = path.at(-1);
    if (step === undefined) this.root = value as TomlTable;
    else this.assign(this.writable(path.slice(0, -1)), step, value);
  }

  /** `path` must hold a value. */
  delete(path: KeyPath): void {
    const parent = this.writable(path.slice(0, -1));
    const step = path.at(-1) as KeyStep;
    if (Array.isArray(parent)) parent.splice(Number(step), 1);
    else delete parent[step];
    this.resize(parent, -1);
  }

  private writable(path: KeyPath): Parent {
    this.root = this.own(this.root) as TomlTable;
    return path.reduce<Parent>((parent, step) => {
      const child = this.own((valueAt(parent, [step]) as Parent | undefined) ?? newTable());
      this.assign(parent, step, child);
      return child;
    }, this.root);
  }

  private own(parent: Parent): Parent {
    if (this.sizes.has(parent)) return parent;
    const copy = Array.isArray(parent) ? [...parent] : Object.assign(newTable(), parent);
    this.sizes.set(copy, Object.keys(copy).length);
    return copy;
  }

  private assign(parent: Parent, step: KeyStep, value: TomlValue): void {
    if (!Object.hasOwn(parent, step)) this.resize(parent, 1);
    (parent as TomlTable)[step] = value;
  }

  private resize(parent: Parent, change: number): void {
    this.sizes.set(parent, (this.sizes.get(parent) ?? 0) + change);
  }
}

function obstacle(parent: TomlValue | undefined, step: KeyStep): string | undefined {
  if (typeof step === 'string') return parent === undefined || isTable(parent) ? undefined : 'is not a table';
  if (!Array.isArray(parent)) return 'is not an array';
  return step in parent || step === parent.length ? undefined : `has no item ${step}`;
}
