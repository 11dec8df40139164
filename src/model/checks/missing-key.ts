import { formatKey } from '../../toml/keys.ts';
import { isTable, type TomlTable, valueAt } from '../../toml/values.ts';
import { optionsOf } from '../config/schema.ts';
import type { Shape } from '../config/shape.ts';
import { listOf } from '../words.ts';
import type { Finding, Fix } from './finding.ts';
import type { Check, Entry } from './input.ts';
import { at, fixBy } from './parts.ts';

/** What the table lacks to be the kind that it comes nearest to. A `type` that it has picks the kind. */
function lackedBy(table: TomlTable, shape: Shape): string[] {
  const lacks = optionsOf(shape).flatMap((option) => {
    if (option.type !== 'table') return [];
    const tag = option.keys?.type;
    if (typeof table.type === 'string' && tag?.type === 'string' && tag.values?.includes(table.type) === false)
      return [];
    return [(option.required ?? []).filter((key) => !Object.hasOwn(table, key))];
  });
  return lacks.sort((a, b) => a.length - b.length)[0] ?? [];
}

function completions({ file, path, value }: Entry, lacked: string[]): Fix[] {
  const isHandler = path[0] === 'hooks' && valueAt(value, ['command']) !== undefined;
  if (!isHandler && path[0] !== 'approval_policy') return [];
  // A switch that is on makes Codex ask.
  const filler = isHandler ? 'command' : true;
  return [fixBy(file, ...lacked.map((key) => ({ op: 'set', path: [...path, key], value: filler }) as const))];
}

export const checkMissingKeys: Check = ({ entries, views }) =>
  entries.flatMap((entry): Finding | [] => {
    const { file, path, value, shape } = entry;
    if (!shape || !isTable(value) || lackedBy(value, shape).length === 0) return [];
    const isItem = path.some((step) => typeof step === 'number');
    const merged = isItem ? value : valueAt(views.find((view) => view.file === file)?.given.merged, path);
    const lacked = isTable(merged) ? lackedBy(merged, shape) : [];
    if (lacked.length === 0) return [];
    return {
      id: 'missing-key',
      impact: 'fatal',
      ...at(file, path),
      message: `${formatKey(path)} has no ${listOf(lacked, 'or')}.`,
      remedy: `Add ${listOf(lacked)}.`,
      fixes: completions(entry, lacked),
      fromSnapshot: true,
      restsOn: isItem ? undefined : 'other-layers',
    };
  });
