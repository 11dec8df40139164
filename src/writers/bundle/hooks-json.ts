import { applyEdits, modify } from 'jsonc-parser';
import { hooksFile } from '../../model/config/setup.ts';
import { hookEdits } from '../../model/subjects/hooks/merge.ts';
import type { Edit } from '../../toml/edits.ts';
import { parseToml } from '../../toml/parse.ts';
import { entriesAt, sameValue, type TomlTable, valueAt } from '../../toml/values.ts';

/** Makes TOML's `set`, `append` and `remove` edits in JSON text, in its own indentation. */
export function editJson(text: string, edits: readonly Edit[]): string {
  const indent = /^[ \t]+/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length };
  return edits.reduce((current, edit) => {
    if (!('path' in edit)) return current;
    const path = [...edit.path, ...(edit.op === 'append' ? [-1] : [])];
    const value = 'value' in edit ? edit.value : undefined;
    return applyEdits(current, modify(current, path, value, { formattingOptions }));
  }, text);
}

/** Adds the hooks of one `hooks.json` to another's. Each of yours keeps its position, and so its trust. */
export function mergeHooksJson(own: string, incoming: TomlTable): string {
  const { data } = hooksFile('', own);
  const source = { ...parseToml(''), data: incoming };
  const edits = entriesAt(incoming, ['hooks']).flatMap(([event, groups]) =>
    Array.isArray(groups) ? hookEdits(source, data, ['hooks', event], groups) : [],
  );
  return editJson(
    own,
    edits.filter((edit) => edit.op !== 'set' || !sameValue(valueAt(data, edit.path), edit.value)),
  );
}
