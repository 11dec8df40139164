import { dirname, join } from 'node:path';
import { findFileKind, isApplyRecord } from '../model/core/config/files.ts';
import { outsideProjects } from '../model/core/config/resolve.ts';
import { configFile, type Setup } from '../model/core/config/setup.ts';
import { Failure } from '../model/core/failure.ts';
import { type Machine, overlayName, shortPath } from '../model/core/machine.ts';
import { looksLikeRole } from '../model/subjects/agents/index.ts';
import { bold, dim, type Span, table, warn } from '../report/line.ts';
import { loadBase, loadSetup, withFilesReread, withTextFiles } from '../system/load.ts';
import { readHooks } from '../system/read.ts';
import { dropEntry, type HistoryEntry, historyFiles, readEntry } from '../system/save/history.ts';
import { undoChanges } from '../writers/undo.ts';
import { print, printJson, type Run, type Session } from './shared/session.ts';
import { write } from './write/index.ts';

function listHistory({ machine, flags }: Session): number {
  const entries = historyFiles(machine).map(readEntry);
  const files = ({ updates }: HistoryEntry): string[] =>
    updates.flatMap(({ path }) => (isApplyRecord(path) ? [] : path));
  const json = (entry: HistoryEntry | Failure): object =>
    entry instanceof Failure ? { damaged: true } : { time: entry.time, command: entry.command, files: files(entry) };
  const row = (entry: HistoryEntry | Failure): Span[] => {
    if (entry instanceof Failure) return ['', warn(entry.message)];
    const paths = files(entry).map((path) => shortPath(machine, path));
    return [dim(`${entry.time.slice(0, 16).replace('T', ' ')} UTC`), entry.command, dim(paths.join(', '))];
  };
  if (flags.json) printJson({ history: entries.map(json) });
  else print(entries.length === 0 ? ['Nothing to undo.'] : [bold('Newest first'), ...table(entries.map(row))]);
  return 0;
}

/** Loads the files that a history entry changed. They may belong to a project other than the current one. */
function loadAround(machine: Machine, { codexHome, updates }: HistoryEntry): Setup {
  const home = outsideProjects(loadSetup({ ...machine, codexHome }));
  const paths = updates.map(({ path }) => path);
  // `doctor FILE --fix` can save a file of any name in any folder, so guess an unknown file's kind from its content.
  const roles = updates.flatMap(({ path, after }) =>
    !findFileKind(home, path) && looksLikeRole(machine.platform, configFile(path, after)) ? path : [],
  );
  const setup = withTextFiles(home, roles);
  const strays = paths.filter((path) => findFileKind(setup, path) === undefined);
  if (strays[0] === undefined) return withFilesReread(setup, paths);
  if (/\.json$/i.test(strays[0])) return { ...setup, userHooks: readHooks(strays[0]) };
  const base = paths.find((path) => overlayName(machine.platform, path) === undefined);
  return loadBase(machine, base ?? join(dirname(strays[0]), 'config.toml'));
}

export const undo: Run<{ list?: boolean; skip?: boolean }> = async (session) => {
  const { machine, flags } = session;
  if (flags.list) return listHistory(session);
  const [file] = historyFiles(machine);
  if (file === undefined || flags.skip) {
    if (file !== undefined && !flags.dryRun) dropEntry(file);
    const skipped = flags.dryRun
      ? 'Dry run: the last step would be dropped.'
      : 'Dropped the last step from the history. Your files are as they were.';
    if (flags.json) printJson({ changed: false, files: [] });
    else print([file === undefined ? 'Nothing to undo.' : skipped]);
    return 0;
  }
  const entry = readEntry(file);
  if (entry instanceof Failure) throw entry;
  return write(session, loadAround(machine, entry), {
    policy: { name: 'undo', file, saved: entry.updates },
    changes: (setup) => undoChanges(setup, entry.updates),
    describe: ({ updates }) => ({
      summary: [updates.length > 0 ? `Undid \`${entry.command}\`.` : `\`${entry.command}\` had been reversed already.`],
    }),
  });
};
