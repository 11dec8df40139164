import { resolve } from '../../model/config/resolve.ts';
import { effectsOf } from '../../model/effects.ts';
import { type Block, subjectsOf } from '../../model/subjects/access/prove/block.ts';
import { effectRisks } from '../../report/effects.ts';
import { loadSetup } from '../../system/load.ts';
import { makeFolders } from '../../system/prove/folders.ts';
import type { Session } from '../session.ts';
import { write } from '../write/index.ts';
import type { WriteRequest } from '../write/request.ts';
import { costsOf } from './lift.ts';
import type { CommandJob, Trials } from './trials.ts';

interface SavedFix {
  isSaved: boolean;
  /** False when all it took was to make a folder. */
  changedFiles: boolean;
  /** The save's own `--json` result. */
  result: unknown;
}

/** Saves the change that lifts `blocks` as any other is saved. */
export async function saveLift(
  { session, launch, args }: CommandJob,
  trials: Trials,
  blocks: Block[],
): Promise<SavedFix> {
  const { profile } = launch;
  let result: unknown = null;
  const saving: Session = {
    ...session,
    words: ['prove', '--fix', '--', ...args],
    takeJson: (json) => {
      result = json;
    },
  };
  const changedFiles = blocks.some(({ kind }) => kind !== 'missing');
  const code = await trials.withLift(blocks, ({ changesTo }) => {
    const request: WriteRequest = {
      policy: { name: 'answered' },
      changes: changesTo,
      describe: ({ before, after }) => ({
        // The user typed none of this, so there is always a question.
        summary: changedFiles ? [] : ['The config needs no change, only the folder.'],
        risks: [...effectRisks(effectsOf([[resolve(before, profile), resolve(after, profile)]])), ...costsOf(blocks)],
      }),
    };
    // The files are read again, since the runs can take minutes.
    return write(saving, request, loadSetup(session.machine, profile));
  });
  const isSaved = code === 0 && !session.flags.dryRun;
  if (isSaved) makeFolders(subjectsOf(blocks, 'folder', 'missing'));
  return { isSaved, changedFiles, result };
}
