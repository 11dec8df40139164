import { Failure } from '../../model/failure.ts';
import { maskInside } from '../../model/secrets.ts';
import type { Setup } from '../../model/setup.ts';
import { shellCommand } from '../../report/shell.ts';
import { dropEntry, historyFiles, recordEntry, trimHistory } from '../../system/history.ts';
import { loadSetup } from '../../system/load.ts';
import { withLock } from '../../system/lock.ts';
import { readText } from '../../system/read.ts';
import { saveAll } from '../../system/save.ts';
import type { Session } from '../session.ts';
import { prepare } from './prepare.ts';
import type { Prepared, WriteRequest } from './request.ts';

/** Codex writes the same file and takes no lock, but only now and then. */
const MAX_ROUNDS = 5;

export function loadFor({ machine, flags }: Session, request: WriteRequest): Setup {
  return request.load?.() ?? loadSetup(machine, flags.profile);
}

function hasMovedOn({ updates }: Prepared): boolean {
  return updates.some(({ path, before }) => readText(path) !== before);
}

function saveWithHistory({ machine, words }: Session, { undoes }: WriteRequest, { updates }: Prepared): void {
  if (undoes !== undefined) {
    if (historyFiles(machine)[0] !== undoes)
      throw new Failure('Another command was saved or undone meanwhile.', 'Nothing was written. Try again.');
    saveAll(updates);
    dropEntry(undoes);
    return;
  }
  const entry = recordEntry(machine, maskInside(shellCommand(words)), updates);
  try {
    saveAll(updates);
  } catch (error) {
    dropEntry(entry);
    throw error;
  }
  trimHistory(machine);
}

/** Saves what was agreed to. If a file moved on meanwhile, the changes are applied and checked again on its new text. */
export function commit(session: Session, request: WriteRequest, agreed: Prepared): Promise<Prepared> {
  const paths = agreed.updates.map(({ path }) => path);
  return withLock(paths, async () => {
    let current = agreed;
    for (let round = 1; hasMovedOn(current); round++) {
      current = await prepare(request, loadFor(session, request));
      const isAgreed = session.flags.yes || current.risks.every((risk) => agreed.risks.includes(risk));
      if (round === MAX_ROUNDS || !isAgreed || current.refusals.length > 0) {
        throw new Failure(
          'The config changed while this was being saved, and the two do not fit together.',
          'Nothing was written. Try again.',
        );
      }
    }
    if (current.updates.length > 0 || request.undoes !== undefined) saveWithHistory(session, request, current);
    return current;
  });
}
