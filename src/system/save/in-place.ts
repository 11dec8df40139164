import { fsyncSync, ftruncateSync, readFileSync, renameSync, writeSync } from 'node:fs';
import { Failure } from '../../model/core/failure.ts';
import { attempt, fileFailure } from '../errors.ts';
import { withOpenFile } from '../read.ts';

/** Thrown when a save fails half way and the old contents cannot be restored. */
export class HalfSaved extends Failure {}

export function halfSaved(cause: unknown, file: string, cure: string): HalfSaved {
  const { message } = fileFailure(cause, 'finish the save, or put this file back', file);
  return new HalfSaved(message, `Once that is mended, ${cure}.`, { file });
}

/** Writes all the bytes. One call of `writeSync` may write only some, without any error. */
function writeAt(descriptor: number, bytes: Buffer, position: number): void {
  for (let done = 0; done < bytes.length; ) {
    done += writeSync(descriptor, bytes, done, bytes.length - done, position + done);
  }
  fsyncSync(descriptor);
}

const lineFeeds = (count: number): Buffer => Buffer.alloc(Math.max(0, count), '\n');

/**
 * Overwrites a file in place, so that its hard links get the new text too. Padding with blank lines means that a crash
 * between steps leaves either the old or the new text whole. `copy` is a temporary file with the new text. It is kept
 * for the user if a write fails and the old text cannot be restored.
 */
export function overwrite(path: string, bytes: Buffer, copy: string): void {
  withOpenFile(path, 'r+', (descriptor) => {
    const old = readFileSync(descriptor);
    let isTouched = false;
    try {
      writeAt(descriptor, lineFeeds(bytes.length - old.length), old.length);
      isTouched = true;
      writeAt(descriptor, Buffer.concat([bytes, lineFeeds(old.length - bytes.length)]), 0);
      ftruncateSync(descriptor, bytes.length);
      fsyncSync(descriptor);
    } catch (error) {
      try {
        ftruncateSync(descriptor, old.length);
        if (isTouched) writeAt(descriptor, old, 0);
      } catch (cause) {
        const spare = `${path}.unsaved-${process.pid}`;
        attempt(() => renameSync(copy, spare));
        throw halfSaved(cause, path, `copy ${spare} over it. \`codex-setup undo\` then works`);
      }
      throw error;
    }
  });
}
