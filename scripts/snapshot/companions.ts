import { isTypeError } from './codex.ts';
import { expectedNames, ONE_OF_EACH_TYPE } from './keys.ts';
import type { SchemaPlace } from './place.ts';
import { isTable, MADE_UP, type Table, type Value } from './values.ts';

export function missingField(complaint: string): string | undefined {
  return /missing field `(.*?)`/.exec(complaint)?.[1];
}

/** The smallest table that loads here: what `example` cannot do without, and each field that Codex then misses. */
export function companionsOf(place: SchemaPlace, example: Table = {}): Table {
  const isNeeded = (name: string): boolean => place.complaint(without(example, name)) !== place.complaint(example);
  return completed(place, Object.fromEntries(Object.entries(example).filter(([name]) => isNeeded(name))));
}

/** The companions that serde demands. Codex's own demands have exceptions, so they are left out. */
export function requiredKeys(place: SchemaPlace, companions: Table): string[] {
  return Object.keys(companions)
    .filter((name) => {
      const complaint = place.complaint(without(companions, name));
      return missingField(complaint) === name || isTypeError(complaint);
    })
    .sort();
}

export function completed(place: SchemaPlace, table: Table): Table {
  const complaint = place.complaint(table);
  const name = missingField(complaint);
  if (name === undefined || Object.hasOwn(table, name)) return table;
  const fuller = { ...table, [name]: workingValue(place.key(name, table)) };
  // When supplying the field changes nothing, it is an enclosing table that misses it.
  const helps = place.accepts(fuller) && place.complaint(fuller) !== complaint;
  return helps ? completed(place, fuller) : table;
}

function workingValue(place: SchemaPlace): Value {
  const variants = expectedNames(place.complaint(MADE_UP));
  const trials = [...variants, ...variants.map((variant) => ({ [variant]: MADE_UP })), ...ONE_OF_EACH_TYPE];
  const value = trials.find((trial) => place.accepts(trial)) ?? {};
  return isTable(value) ? completed(place, value) : value;
}

function without(table: Table, name: string): Table {
  return Object.fromEntries(Object.entries(table).filter(([key]) => key !== name));
}
