import { SELECTORS } from '../model/access/resolve.ts';
import { commentsOf } from '../toml/comments.ts';
import type { Edit } from '../toml/edits.ts';
import type { TomlDocument } from '../toml/parse.ts';
import { isTable, leavesOf, type TomlTable, valueAt } from '../toml/values.ts';

/** A file that holds both selectors obeys `default_permissions`, whichever came later. */
function rivalSelector(source: TomlTable): Edit[] {
  const [selected] = SELECTORS.filter((key) => source[key] !== undefined);
  return SELECTORS.flatMap((key): Edit | [] =>
    selected && source[key] === undefined ? { op: 'remove', path: [key] } : [],
  );
}

/** The edits that lay `source` over `target` as a higher layer would. New keys and tables bring their comments. */
export function mergeEdits(source: TomlDocument, target: TomlTable, data: TomlTable = source.data): Edit[] {
  const copies = (table: TomlTable, parent: string[]): Edit[] =>
    Object.entries(table).flatMap(([key, value]): Edit[] => {
      const path = [...parent, key];
      const comments = commentsOf(source, path);
      if (!isTable(value) || leavesOf(value).length === 0) {
        return isTable(value) && valueAt(target, path) !== undefined ? [] : [{ op: 'set', path, value, comments }];
      }
      if (isTable(valueAt(target, path))) return copies(value, path);
      const hasOwnKeys = Object.values(value).some((inner) => !isTable(inner));
      if (valueAt(target, path) !== undefined) return [{ op: 'set', path, value }];
      return [...(hasOwnKeys ? [{ op: 'set', path, value: {}, comments } as const] : []), ...copies(value, path)];
    });
  return [...copies(data, []), ...rivalSelector(data)];
}
