import { formatKey } from '../../toml/keys.ts';
import { isTable, valueAt } from '../../toml/values.ts';
import { lackedBy } from '../config/schema.ts';
import { listOf } from '../words.ts';
import type { Finding, Fix } from './finding.ts';
import type { Check, ConfigEntry } from './input.ts';
import { at, fixBy } from './parts.ts';

function completions({ file, path, value }: ConfigEntry, lacked: string[]): Fix[] {
  const isHandler = path[0] === 'hooks' && lacked.join() === 'type' && valueAt(value, ['command']) !== undefined;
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
