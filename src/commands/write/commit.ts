import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { FileUpdate } from '../../model/core/config/change.ts';
import { fileExists, ownFiles } from '../../model/core/config/setup.ts';
import { Failure } from '../../model/core/failure.ts';
import { maskInside } from '../../model/core/secrets/mask.ts';
import type { Risk } from '../../model/engine/review.ts';
import { shellCommand } from '../../report/shell.ts';
import { withFilesReread } from '../../system/load.ts';
import { readText } from '../../system/read.ts';
import { HalfSaved } from '../../system/save/atomic.ts';
import { dropEntry, historyFiles, recordEntry, trimHistory } from '../../system/save/history.ts';
import { withLock } from '../../system/save/lock.ts';
import { alteredPath, saveAll } from '../../system/save/save.ts';
import { printMessages, type Session } from '../shared/session.ts';
import { type PreparedWrite, prepare } from './prepare.ts';

/** The most times to try a save. A try fails if another program, such as Codex, has just edited the file. */
const MAX_ROUNDS = 5;

/** Records the undo entry. If that fails, the save goes on only with `--yes`, and never if it deletes a file. */
function tryToRecord({ machine, words, flags }: Session, updates: readonly FileUpdate[]): string | undefined {
  try {
    // Use POSIX quoting even on Windows, because `maskInside` can find secrets only in that quoting.
    return recordEntry(machine, maskInside(shellCommand(words, 'posix')), updates);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const { message, place } = error;
    const deletes = updates.some(({ after }) => after === undefined);
    if (deletes || !flags.yes) {
      const remedy = `Nothing was written. Make room there, or set XDG_STATE_HOME to another folder${deletes ? '' : ', or pass --yes to save without undo'}.`;
      throw new Failure(message, remedy, place);
    }
    printMessages(machine, [{ severity: 'warning', message, place, remedy: 'This change cannot be undone.' }]);
    return undefined;
  }
}

function saveWithHistory(session: Session, updates: readonly FileUpdate[]): boolean {
  const entry = tryToRecord(session, updates);
  let changedFiles = false;
  try {
    changedFiles = saveAll(updates);
    return changedFiles;
  } catch (error) {
    changedFiles = error instanceof HalfSaved;
    throw error;
  } finally {
    if (changedFiles) trimHistory(session.machine);
    else if (entry !== undefined) dropEntry(entry);
  }
}

/** Saves the planned files. Returns false, and writes nothing, if a file has changed on disk since planning. */
function tryToSave(session: Session, { request: { policy }, updates }: PreparedWrite): boolean {
  if (updates.some(({ path, before }) => readText(path) !== before)) return false;
  if (policy.name !== 'undo') return updates.length === 0 || saveWithHistory(session, updates);
  if (historyFiles(session.machine)[0] !== policy.file)
    throw new Failure('Another command was saved or undone meanwhile.', 'Nothing was written. Try again.');
  const saved = saveAll(updates);
  if (saved) dropEntry(policy.file);
  return saved;
}

/** Saves an agreed change. If a file was edited meanwhile, the change is planned and checked again on its new text. */
export function saveAgreed(session: Session, agreed: PreparedWrite): Promise<PreparedWrite> {
  const folders = agreed.updates.map((update) => dirname(alteredPath(update)));
  const wasShown = (risk: Risk): boolean => agreed.risks.some((shown) => isDeepStrictEqual(shown, risk));
  return withLock(folders, async () => {
    let current = agreed;
    for (let round = 1; !tryToSave(session, current); round++) {
      const { before } = current.plan;
      const paths = [...ownFiles(before).filter(fileExists), ...current.updates].map(({ path }) => path);
      current = await prepare(withFilesReread(before, paths), agreed.request);
      const isAgreed = session.flags.yes || current.risks.every(wasShown);
      if (round === MAX_ROUNDS || !isAgreed || current.refusals.length > 0) {
        throw new Failure(
          'The config changed while this was being saved, and the two do not fit together.',
          'Nothing was written. Try again.',
        );
      }
    }
    return current;
  });
}
