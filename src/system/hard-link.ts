import { closeSync, fsyncSync, ftruncateSync, openSync, readFileSync, statSync, writeSync } from 'node:fs';

export function isHardLinked(path: string): boolean {
  return (statSync(path, { throwIfNoEntry: false })?.nlink ?? 1) > 1;
}

/** A write can take only some of the bytes, and say so by its count alone. */
function writeAt(descriptor: number, bytes: Buffer, position: number): void {
  for (let done = 0; done < bytes.length; ) {
    done += writeSync(descriptor, bytes, done, bytes.length - done, position + done);
  }
  fsyncSync(descriptor);
}

const lineFeeds = (count: number): Buffer => Buffer.alloc(Math.max(0, count), '\n');

/** The new text did not go in, and the old one could not be put back. */
export class TornFile extends Error {}

/**
 * Writes into the file itself, so that its other names get the text too. The room is claimed first and the spare bytes
 * are cut last, both as blank lines: between any two steps the file means either the old text or the new.
 */
export function overwrite(path: string, text: string): void {
  const bytes = Buffer.from(text);
  const descriptor = openSync(path, 'r+');
  try {
    const old = readFileSync(descriptor);
    let isTouched = false;
    try {
      writeAt(descriptor, lineFeeds(bytes.length - old.length), old.length);
      isTouched = true;
      writeAt(descriptor, Buffer.concat([bytes, lineFeeds(old.length - bytes.length)]), 0);
      ftruncateSync(descriptor, bytes.length);
      fsyncSync(descriptor);
    } catch (error) {
      putBack(descriptor, old, isTouched);
      throw error;
    }
  } finally {
    closeSync(descriptor);
  }
}

function putBack(descriptor: number, old: Buffer, isTouched: boolean): void {
  try {
    ftruncateSync(descriptor, old.length);
    if (isTouched) writeAt(descriptor, old, 0);
  } catch (cause) {
    throw new TornFile('the file is only partly written', { cause });
  }
}
