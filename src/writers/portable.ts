import type { Omission } from '../model/config/machine-state.ts';
import { editToml } from '../toml/editor.ts';
import type { Edit } from '../toml/edits.ts';
import type { TomlDocument } from '../toml/parse.ts';
import { isTable, valueAt } from '../toml/values.ts';

/** A table takes its comments along. Those above a single key may be about its neighbours too. */
export function without(doc: TomlDocument, omissions: readonly Omission[]): TomlDocument {
  // Last first, so that no removal shifts the position of an array item that is still to go.
  const edits = omissions
    .toReversed()
    .map(({ path }): Edit => ({ op: 'remove', path, ...(isTable(valueAt(doc.data, path)) && { withComments: true }) }));
  return editToml(doc, edits);
}
