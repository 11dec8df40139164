import { isTable, type KeyPath, newTable, type TomlTable, type TomlValue } from '../../toml/values.ts';
import { keysAt } from '../config/schema.ts';
import type { Shape } from '../config/shape.ts';

/** A list of entries that each have a `name`, such as `[[agents]]`, as the table by name that Codex takes. */
export function tableByName(path: KeyPath, value: TomlValue, shape: Shape): TomlTable | undefined {
  if (shape.type !== 'table' || shape.rest?.type !== 'table' || !Array.isArray(value) || value.length === 0)
    return undefined;
  const table = newTable();
  for (const entry of value) {
    if (!isTable(entry) || typeof entry.name !== 'string' || Object.hasOwn(table, entry.name)) return undefined;
    const { name, ...rest } = entry;
    table[name] = keysAt([...path, name]).includes('name') ? entry : rest;
  }
  return table;
}
