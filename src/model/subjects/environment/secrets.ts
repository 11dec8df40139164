import type { Edit } from '../../../toml/edits.ts';
import { stringsAt, type TomlTable, valueAt } from '../../../toml/values.ts';
import { setOrRemove } from '../../config/change.ts';
import { ENVIRONMENT, FILTERS_TABLE } from './fields.ts';

const SWITCH = [ENVIRONMENT, 'ignore_default_excludes'];
const LIST = [ENVIRONMENT, 'exclude'];

/** Codex's own list has only names with KEY, SECRET or TOKEN. */
const MORE_PATTERNS = ['*PASSWORD*', '*PASSWD*', '*CREDENTIAL*'];

export const hidesSecretVariables = (data: TomlTable): boolean => valueAt(data, SWITCH) === false;

/** The edits to a file's `data` that keep secret-looking variables from commands, or let them through again. */
export function secretVariableEdits(data: TomlTable, merged: TomlTable, hides: boolean): Edit[] {
  if (hides === hidesSecretVariables(data)) return [];
  const main = setOrRemove(SWITCH, hides ? false : undefined);
  // Codex refuses an `exclude` list beside the newer `filters` table.
  if (valueAt(merged, FILTERS_TABLE) !== undefined)
    return [
      main,
      ...MORE_PATTERNS.map((pattern) => setOrRemove([...FILTERS_TABLE, pattern], hides ? 'exclude' : undefined)),
    ];
  // A list replaces the one in the files below, so it has to repeat that.
  const others = stringsAt(hides ? merged : data, LIST).filter((pattern) => !MORE_PATTERNS.includes(pattern));
  const list = hides ? [...others, ...MORE_PATTERNS] : others;
  return [main, setOrRemove(LIST, list.length > 0 ? list : undefined)];
}
