import { EditError } from './errors.ts';
import { formatKey } from './keys.ts';
import type { KeyPath, KeyStep, TomlTable, TomlValue } from './values.ts';
import { isTable, newTable, sameValue, startsWith, valueAt } from './values.ts';

/** The comments on a key or table, each with its leading `#`. */
export interface Comments {
  above: string[];
  trailing?: string;
}

/** How to write a new key or table. An existing one keeps its form and comments. */
export interface KeyStyle {
  comments?: Comments;
  /** Write tables in braces, not as header blocks. */
  inline?: true;
}

/** One change to a TOML document. Removing or moving a table's last key removes the table, unless it is in an array. */
export type Edit =
  | ({ op: 'set'; path: KeyPath; value: TomlValue } & KeyStyle)
  /** Does nothing if the path is absent. `withComments` also drops the comments above and inside the value. */
  | { op: 'remove'; path: KeyPath; withComments?: true }
  /** Removes a value from the data, but keeps its text as comments. */
  | { op: 'commentOut'; path: KeyPath }
  /** Moves a value. If `to` exists, tables are merged, equal values become one, and different values are an error. */
  | { op: 'move'; from: KeyPath; to: KeyPath }
  /** Adds an item to an array, and creates the array if it is absent. */
  | { op: 'append'; path: KeyPath; value: TomlValue; comments?: Comments };

/** Applies edits to data, in order. `data` is not changed, and the result shares its untouched tables. */
export function applyToData(data: TomlTable, edits: readonly Edit[]): TomlTable {
  const draft = new Draft(data);
  for (const edit of edits) draft.apply(edit);
  return draft.root;
}

/** The fewest sets and removes that turn `before` into `after`. An array counts as one value. */
export function editsBetween(before: TomlTable, after: TomlTable, path: string[] = []): Edit[] {
  const sets = Object.entries(after).flatMap(([key, value]) =>
    valueEdits(valueAt(before, [key]), value, [...path, key]),
  );
  const gone = Object.keys(before).filter((key) => !Object.hasOwn(after, key));
  // Sets come first, so that no removal empties a table that is meant to stay.
  return [...sets, ...gone.map((key): Edit => ({ op: 'remove', path: [...path, key] }))];
}

function valueEdits(before: TomlValue | undefined, value: TomlValue, path: string[]): Edit[] {
  if (before === value) return [];
  if (isTable(before) && isTable(value) && Object.keys(value).length > 0) return editsBetween(before, value, path);
  return sameValue(before, value) ? [] : [{ op: 'set', path, value }];
}

type Parent = TomlTable | TomlValue[];

/** TOML data that copies each table on the first write to it, so that the original data never changes. */
class CopyOnWriteData {
  /** The tables and arrays copied so far. Each size is stored, since counting keys on every edit is quadratic. */
  private readonly sizes = new Map<TomlValue | undefined, number>();

  constructor(public root: TomlTable) {}

  at(path: KeyPath): TomlValue | undefined {
    return valueAt(this.root, path);
  }

  /** The number of keys or items at `path`, which must hold a table or an array. */
  sizeAt(path: KeyPath): number {
    return this.sizes.get(this.writable(path)) ?? 0;
  }

  // Throws unless a value can be put at `path`. `vacated` is the length of a prefix of `path` that is treated as
  // absent, because its value is moving away. For a move from `a` to `a.b`, it is 1.
  checkRoom(path: KeyPath, vacated = Number.POSITIVE_INFINITY): void {
    let parent: TomlValue | undefined = this.root;
    for (const [depth, step] of path.entries()) {
      if (depth === vacated) parent = undefined;
      const problem = obstacle(parent, step);
      if (problem) throw new EditError(`Cannot set ${formatKey(path)}: ${formatKey(path.slice(0, depth))} ${problem}`);
      parent = valueAt(parent, [step]);
    }
  }

  /** Sets the value at `path`. If `value` is undefined, it deletes the one that is there. */
  write(path: KeyPath, value: TomlValue | undefined): void {
    const step = path.at(-1);
    if (step === undefined) this.root = value as TomlTable;
    else this.assign(this.writable(path.slice(0, -1)), step, value);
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

  private assign(parent: Parent, step: KeyStep, value: TomlValue | undefined): void {
    const growth = Number(value !== undefined) - Number(Object.hasOwn(parent, step));
    this.sizes.set(parent, (this.sizes.get(parent) ?? 0) + growth);
    if (value !== undefined) (parent as TomlTable)[step] = value;
    else if (Array.isArray(parent)) parent.splice(Number(step), 1);
    else delete parent[step];
  }
}

function obstacle(parent: TomlValue | undefined, step: KeyStep): string | undefined {
  if (typeof step === 'string') return parent === undefined || isTable(parent) ? undefined : 'is not a table';
  if (!Array.isArray(parent)) return 'is not an array';
  return step in parent || step === parent.length ? undefined : `has no item ${step}`;
}

/** How to remove a value from the text: which comments go with it, or whether it is only commented out. */
export type RemovalMode = 'keep-comments' | 'drop-own-comments' | 'drop-all-comments' | 'comment-out';

/** Callbacks that repeat each data edit in the TOML text. Except for `emptied`, they run before the data changes. */
interface Mirror {
  set(data: TomlTable, path: KeyPath, value: TomlValue, style: KeyStyle): void;
  remove(path: KeyPath, mode: RemovalMode): void;
  /** Called after the array at `path` has lost its last item. */
  emptied(path: KeyPath): void;
  /** Moves a value to a key that does not exist yet. */
  move(from: KeyPath, to: KeyPath, value: TomlValue): void;
  /** The value at `from` is about to be merged into the value at `to`. */
  join(from: KeyPath, to: KeyPath): void;
}

/** Applies edits to TOML data, and through `mirror` to its text, so that the two cannot disagree. */
export class Draft extends CopyOnWriteData {
  constructor(
    data: TomlTable,
    private readonly mirror?: Mirror,
  ) {
    super(data);
  }

  apply(edit: Edit): void {
    if (edit.op === 'set') this.set(edit.path, edit.value, edit);
    else if (edit.op === 'append') this.append(edit.path, edit.value, edit);
    else if (edit.op === 'move') this.move(edit.from, edit.to);
    else if (edit.op === 'commentOut') this.commentOut(edit.path);
    else this.remove(edit.path, edit.withComments ? 'drop-all-comments' : 'drop-own-comments');
  }

  private set(path: KeyPath, value: TomlValue, style: KeyStyle): void {
    if (path.length === 0 && !isTable(value)) throw new EditError('A whole document must be a table');
    this.checkRoom(path);
    this.mirror?.set(this.root, path, value, style);
    this.write(path, value);
  }

  private append(path: KeyPath, value: TomlValue, style: KeyStyle): void {
    const array = this.at(path);
    if (array === undefined) this.set(path, [value], style);
    else this.set([...path, Array.isArray(array) ? array.length : 0], value, style);
  }

  private remove(path: KeyPath, mode: RemovalMode): void {
    if (path.length === 0) throw new EditError('A whole document cannot be removed');
    if (this.at(path) === undefined) return;
    this.mirror?.remove(path, mode);
    this.write(path, undefined);
    this.prune(path.slice(0, -1));
  }

  /** Comments a key out. If it is the only key of its table, the header is commented out with it. */
  private commentOut(path: KeyPath): void {
    const parent = path.slice(0, -1);
    const isOnlyKey = this.at(path) !== undefined && this.canPrune(parent) && this.sizeAt(parent) === 1;
    if (isOnlyKey) this.commentOut(parent);
    else this.remove(path, 'comment-out');
  }

  private prune(path: KeyPath): void {
    if (this.sizeAt(path) > 0) return;
    if (this.canPrune(path)) this.remove(path, 'keep-comments');
    else if (Array.isArray(this.at(path))) this.mirror?.emptied(path);
  }

  private canPrune(path: KeyPath): boolean {
    return typeof path.at(-1) === 'string' && isTable(this.at(path));
  }

  private move(from: KeyPath, to: KeyPath): void {
    const value = this.at(from);
    if (typeof from.at(-1) !== 'string' || typeof to.at(-1) === 'number') throw cannotMove(from, to, 'only keys move');
    if (value === undefined || (from.length === to.length && startsWith(to, from))) return;
    const target = startsWith(to, from) ? undefined : this.at(to);
    if (target !== undefined) this.mirror?.join(from, to);
    if (target === undefined) this.relocate(from, to, value);
    else if (isTable(value) && isTable(target)) this.merge(from, to, Object.keys(value));
    else if (sameValue(value, target)) this.remove(from, 'keep-comments');
    else throw cannotMove(from, to, 'a different value is there');
  }

  private relocate(from: KeyPath, to: KeyPath, value: TomlValue): void {
    this.checkRoom(to, startsWith(to, from) ? from.length : undefined);
    this.mirror?.move(from, to, value);
    this.write(from, undefined);
    this.write(to, value);
    this.prune(from.slice(0, -1));
  }

  private merge(from: KeyPath, to: KeyPath, keys: string[]): void {
    if (keys.some((key) => startsWith(from, [...to, key]))) throw cannotMove(from, to, 'it would land on itself');
    if (keys.length === 0) this.remove(from, 'keep-comments');
    for (const key of keys) this.move([...from, key], [...to, key]);
  }
}

function cannotMove(from: KeyPath, to: KeyPath, reason: string): EditError {
  return new EditError(`Cannot move ${formatKey(from)} to ${formatKey(to)}: ${reason}`);
}
