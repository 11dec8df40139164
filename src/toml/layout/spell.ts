import { formatScalar } from '../scalars.ts';
import { isTable, type TomlValue } from '../values.ts';
import { type Container, newKey, type Syntax } from './syntax.ts';

/** A new value on one line. A string takes the quotes of `model` where it can. */
export function spell(value: TomlValue, model?: Syntax): Syntax {
  if (Array.isArray(value)) return spellArray(value.map((item) => spell(item)));
  if (isTable(value)) return spellTable(Object.entries(value).map(([name, child]) => [name, spell(child)]));
  return { kind: 'scalar', text: formatScalar(value, model?.kind === 'scalar' ? model.text : '') };
}

export function spellArray(values: Syntax[]): Container {
  const items = values.map((value, index) => ({ key: [], equals: '', value, ...spacing(index, values.length, '') }));
  return { kind: 'array', head: '', items, tail: '' };
}

export function spellTable(entries: [string, Syntax][]): Container {
  const items = entries.map(([name, value], index) => ({
    key: newKey([name]),
    equals: ' = ',
    value,
    ...spacing(index, entries.length, ' '),
  }));
  return { kind: 'table', head: '', items, tail: items.length > 0 ? ' ' : '' };
}

function spacing(index: number, count: number, firstLead: string) {
  return { lead: index ? ' ' : firstLead, gap: '', comma: index < count - 1, trail: '' };
}
