import { applyEdits, modify } from 'jsonc-parser';
import type { Edit } from '../../toml/edits.ts';

/** Makes TOML's `set`, `append` and `remove` edits in JSON text, in its own indentation. */
export function editJson(text: string, edits: readonly Edit[]): string {
  const indent = /^[ \t]+/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length };
  return edits.reduce((current, edit) => {
    if (!('path' in edit)) return current;
    const path = [...edit.path, ...(edit.op === 'append' ? [-1] : [])];
    const value = 'value' in edit ? edit.value : undefined;
    return applyEdits(
      current,
      modify(current, path, typeof value === 'bigint' ? Number(value) : value, { formattingOptions }),
    );
  }, text);
}
