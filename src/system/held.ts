import { Failure } from '../model/failure.ts';
import { codeOf } from './errors.ts';

const PATIENCE_MS = 5000;
const PAUSE_MS = 50;

/** Windows answers a rename or a removal as it would a missing permission, and an open with a code of its own. */
function isHeld(error: unknown): boolean {
  const code = codeOf(error);
  const isOpen = (error as NodeJS.ErrnoException).syscall === 'open';
  return process.platform === 'win32' && (code === 'EBUSY' || (code === 'EPERM' && !isOpen));
}

/** On Windows a file cannot be replaced while an editor, a virus scanner or Codex has it open, mostly for a moment. */
export function onceReleased<Result>(file: string, action: () => Result): Result {
  for (let waited = 0; ; waited += PAUSE_MS) {
    try {
      return action();
    } catch (error) {
      if (!isHeld(error)) throw error;
    }
    if (waited >= PATIENCE_MS) {
      throw new Failure(
        `Windows has refused access for ${PATIENCE_MS / 1000} seconds, most likely because another program holds the file open.`,
        'Close that program, and try again.',
        { file },
      );
    }
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PAUSE_MS);
  }
}
