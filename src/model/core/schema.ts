import { entriesAt, isTable, type KeyPath, type TomlTable, type TomlValue } from '../../toml/values.ts';
import snapshot from '../snapshot/schema.json' with { type: 'json' };

/** The type of value that Codex accepts for a config key. */
export type Shape =
  | { type: 'string'; values?: string[] }
  /** A path. Codex resolves a relative one against the folder of the config file. */
  | { type: 'path' }
  | { type: 'boolean' }
  | { type: 'integer'; min?: number; max?: number }
  | { type: 'number' }
  | { type: 'array'; items: Shape }
  | TableShape
  | { type: 'either'; options: Shape[] }
  /** Codex takes any value here, or does not say what it takes. */
  | { type: 'any' };

export interface TableShape {
  type: 'table';
  keys?: Record<string, Shape>;
  /** The shape of entries whose names the user picks, such as MCP servers. */
  rest?: Shape;
  /** If set, an unknown key in this table must have a value of this shape, or else Codex refuses to start. */
  ignored?: Shape;
  required?: string[];
  /** Whether Codex refuses to start if this table has an unknown key. Most tables ignore unknown keys. */
  closed?: boolean;
}

/** Our copy of the config schema of one Codex release (the "snapshot"). The installed Codex may have more keys. */
const CONFIG_SHAPE = snapshot.config as TableShape;

/** A value that no setting accepts. Codex ignores unknown keys, so rejecting this value shows that it knows a key. */
export const WRONG_EVERYWHERE = [[1.5]];

export function alternativesOf(shape: Shape): Shape[] {
  return shape.type === 'either' ? shape.options.flatMap(alternativesOf) : [shape];
}

function childShape(shape: Shape, step: string | number): Shape | undefined {
  if (shape.type === 'any') return shape;
  if (shape.type === 'either') {
    const children = alternativesOf(shape).flatMap((option) => childShape(option, step) ?? []);
    return children.length > 1 ? { type: 'either', options: children } : children[0];
  }
  if (typeof step === 'number') return shape.type === 'array' ? shape.items : undefined;
  if (shape.type !== 'table') return undefined;
  return shape.keys && Object.hasOwn(shape.keys, step) ? shape.keys[step] : shape.rest;
}

/** What the key at `path` accepts. Undefined for a key that the snapshot does not know. */
export function shapeAt(path: KeyPath): Shape | undefined {
  return path.reduce<Shape | undefined>((shape, step) => shape && childShape(shape, step), CONFIG_SHAPE);
}

/** The shapes that the key at `path` accepts. A key that the schema snapshot lacks gets the shape `any`. */
export const shapesAt = (path: KeyPath): Shape[] => alternativesOf(shapeAt(path) ?? { type: 'any' });

/** The names that Codex defines in the table at `path`, as opposed to names that the user picks. */
export function keysAt(path: KeyPath): string[] {
  return [...new Set(shapesAt(path).flatMap((shape) => (shape.type === 'table' ? Object.keys(shape.keys ?? {}) : [])))];
}

/** The fixed list of strings that a shape allows, such as "cached" and "live". Empty if it has no such list. */
export function allowedWords(shape: Shape): string[] {
  return alternativesOf(shape).flatMap((option) => (option.type === 'string' ? (option.values ?? []) : []));
}

/** Whether the value is of a kind that the shape allows. What is inside an array or table is not judged. */
export function fits(shape: Shape, value: TomlValue): boolean {
  if (shape.type === 'either') return shape.options.some((option) => fits(option, value));
  if (shape.type === 'string') return typeof value === 'string' && (shape.values?.includes(value) ?? true);
  if (shape.type === 'integer')
    return typeof value === 'bigint' && value >= (shape.min ?? -Infinity) && value <= (shape.max ?? Infinity);
  if (shape.type === 'number') return typeof value === 'bigint' || typeof value === 'number';
  if (shape.type === 'path') return typeof value === 'string';
  if (shape.type === 'boolean') return typeof value === 'boolean';
  if (shape.type === 'array') return Array.isArray(value);
  return shape.type === 'any' || isTable(value);
}

/** The required keys that a table lacks. If several shapes are allowed, the shape that fits the table best is used. */
export function missingKeys(table: TomlTable, shape: Shape): string[] {
  const hasItsTag = ({ keys }: TableShape): boolean =>
    typeof table.type !== 'string' || keys?.type?.type !== 'string' || fits(keys.type, table.type);
  const lacks = alternativesOf(shape)
    .filter((option) => option.type === 'table')
    .filter(hasItsTag)
    .map(({ required = [] }) => required.filter((key) => !Object.hasOwn(table, key)));
  return lacks.sort((a, b) => a.length - b.length)[0] ?? [];
}

export function childrenOf(value: TomlValue): [step: string | number, child: TomlValue][] {
  return Array.isArray(value) ? [...value.entries()] : entriesAt(value, []);
}

type Visitor = (path: KeyPath, value: TomlValue, shape: Shape | undefined) => void;

/** Calls `visit` on every value in a config. It does not descend into unknown, free-form or wrongly typed values. */
export function walkConfig(data: TomlTable, visit: Visitor, root: Shape = CONFIG_SHAPE): void {
  const descend = (path: KeyPath, parent: TomlValue, parentShape: Shape): void => {
    for (const [step, value] of childrenOf(parent)) {
      const shape = childShape(parentShape, step);
      const inner = [...path, step];
      visit(inner, value, shape);
      if (shape && shape.type !== 'any' && typeof value === 'object' && fits(shape, value))
        descend(inner, value, shape);
    }
  };
  descend([], data, root);
}
