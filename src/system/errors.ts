import { Failure } from '../model/core/failure.ts';

const EXPLANATIONS: Record<string, [cause: string, remedy: string]> = {
  EACCES: ['permission is denied', 'Check who owns it, and its mode.'],
  EPERM: ['permission is denied', 'Check who owns it, and its mode.'],
  EROFS: ['the file system is read-only', 'Change it at its source.'],
  ENOSPC: ['the disk is full', 'Free some space and try again.'],
  EDQUOT: ['your disk quota is used up', 'Free some space and try again.'],
  EFBIG: ['the file would pass the size limit of this process', 'Raise the limit (ulimit -f) and try again.'],
  EBUSY: ['it is in use, or is mounted as a single file', 'Close what holds it, or mount its folder instead.'],
  EIO: ['the disk gave an error', 'Check the disk and try again.'],
  ELOOP: ['its symbolic links form a loop', 'Point the link at a real file.'],
  EISDIR: ['it is a folder, not a file', 'Move the folder out of the way.'],
  ENOTDIR: ['part of its path is a file, not a folder', 'Check the path.'],
  EEXIST: ['part of its path is a file, not a folder', 'Check the path.'],
  ENOENT: ['it does not exist', 'Check the path.'],
  ENAMETOOLONG: ['its name is too long', 'Check the path.'],
  ERR_ENCODING_INVALID_ENCODED_DATA: ['it is not UTF-8 text, which Codex needs', 'Save it as UTF-8.'],
};

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

export function explainError(error: unknown): [cause: string, remedy: string] {
  return EXPLANATIONS[errorCode(error) ?? ''] ?? [(error as Error).message, 'Check it and try again.'];
}

/** Turns a system error into a readable failure: "Cannot <doing>: <cause>." */
export function fileFailure(error: unknown, doing: string, file: string): Failure {
  if (error instanceof Failure) return error;
  const [cause, remedy] = explainError(error);
  return new Failure(`Cannot ${doing}: ${cause}.`, remedy, { file });
}

/** Runs `action`. If it throws a system error, throws the readable `fileFailure` instead. */
export function orFailure<Result>(doing: string, file: string, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    throw fileFailure(error, doing, file);
  }
}

export function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

const PATIENCE_MS = 5000;
const PAUSE_MS = 50;

/** Whether another program has the file open. Windows then gives EBUSY, or EPERM on a rename or removal. */
function isHeld(error: unknown): boolean {
  const { code, syscall } = error as NodeJS.ErrnoException;
  return process.platform === 'win32' && (code === 'EBUSY' || (code === 'EPERM' && syscall !== 'open'));
}

/** Retries `action` for a few seconds, since Windows blocks a file while an editor or a scanner has it open. */
export function retryWhileInUse<Result>(file: string, action: () => Result): Result {
  for (let waited = 0; ; waited += PAUSE_MS) {
    try {
      return action();
    } catch (error) {
      if (!isHeld(error)) throw error;
    }
    const message = `Windows has refused access for ${PATIENCE_MS / 1000} seconds, most likely because another program holds the file open.`;
    if (waited >= PATIENCE_MS) throw new Failure(message, 'Close that program, and try again.', { file });
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PAUSE_MS);
  }
}
