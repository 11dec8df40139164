import { configFile } from '../../model/config/setup.ts';
import { Failure } from '../../model/failure.ts';
import type { Machine } from '../../model/paths.ts';
import { historyFiles, readEntry } from '../../system/history.ts';
import type { GoodCopy } from '../../writers/repair/options.ts';

/** The newest text of a file in the undo history that parses. */
export function lastGoodCopy(machine: Machine, path: string): GoodCopy | undefined {
  for (const source of historyFiles(machine)) {
    const entry = readEntry(source);
    if (entry instanceof Failure) continue;
    const update = entry.updates.find((known) => known.path === path);
    const text = [update?.after, update?.before].find((known) => known !== undefined && !configFile(path, known).fault);
    if (text !== undefined) return { text, time: entry.time, source };
  }
  return undefined;
}
