import { inFile } from '../model/config/change.ts';
import { assertParsed, fileAt } from '../model/config/setup.ts';
import { typedKey } from '../model/config/typed-key.ts';
import { counted } from '../model/words.ts';
import { loadSetup } from '../system/load.ts';
import { formatKey } from '../toml/keys.ts';
import { isTable, leavesOf, valueAt } from '../toml/values.ts';
import type { Run } from './session.ts';
import { targetFile } from './target.ts';
import { write } from './write/index.ts';
import type { WriteRequest } from './write/request.ts';

export const unset: Run = (session, [key = '']) => {
  const path = typedKey(key);
  const setup = loadSetup(session.machine, session.flags.profile);
  const file = assertParsed(targetFile(setup, session.flags)).path;
  const request: WriteRequest = {
    policy: { name: 'built' },
    changes: () => inFile(file, [{ op: 'remove', path }]),
    describe: ({ before, updates }) => {
      const value = valueAt(fileAt(before, file).doc.data, path);
      const count = isTable(value) ? leavesOf(value).length : 1;
      return {
        risks: count > 1 ? [`This removes the whole of ${formatKey(path)}: ${counted(count, 'setting')}.`] : [],
        summary: updates.length === 0 ? [`${formatKey(path)} is not set in that file.`] : [],
      };
    },
  };
  return write(session, request, setup);
};
