import { inFile } from '../model/config/change.ts';
import { assertParsed } from '../model/config/setup.ts';
import { typedKey } from '../model/config/typed-key.ts';
import { counted } from '../model/words.ts';
import { formatKey } from '../toml/keys.ts';
import { isTable, leavesOf, valueAt } from '../toml/values.ts';
import type { Run } from './session.ts';
import { targetFile } from './target.ts';
import { write } from './write/index.ts';

export const unset: Run = (session, [key = '']) => {
  const path = typedKey(key);
  return write(session, {
    changes: (setup) => inFile(assertParsed(targetFile(setup, session.flags)).path, [{ op: 'remove', path }]),
    risks: ({ before }) => {
      const value = valueAt(targetFile(before, session.flags).doc.data, path);
      const count = isTable(value) ? leavesOf(value).length : 1;
      return count > 1 ? [`This removes the whole of ${formatKey(path)}: ${counted(count, 'setting')}.`] : [];
    },
    summary: ({ updates }) => (updates.length === 0 ? [`${formatKey(path)} is not set in that file.`] : []),
  });
};
