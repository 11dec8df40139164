import { readSync } from 'node:fs';

/** A chunk is one module of the bundled program. Evaluating its text gives a function of this type. */
export type ChunkBody = (exports: object, require: (name: string) => unknown, __filename: string) => void;

export const ENTRY_CHUNK = './cli.js';

/** The file that holds all the bundled code. A separate file for each chunk would waste 220 KB of disk space. */
export const CODE_FILE = 'chunks.txt';

/** The position of each chunk in the file, counted from the end of the index. */
type Index = Record<string, [start: number, length: number]>;

const LENGTH_DIGITS = 8;

/** Packs chunks into one buffer with an index at the front, so that a reader can load just the chunks it needs. */
export function packChunks(chunks: ReadonlyMap<string, Buffer>): Buffer {
  const index: Index = {};
  let start = 0;
  for (const [name, { length }] of chunks) {
    index[name] = [start, length];
    start += length;
  }
  const head = Buffer.from(`${JSON.stringify(index)}\n`);
  return Buffer.concat([Buffer.from(String(head.length).padEnd(LENGTH_DIGITS)), head, ...chunks.values()]);
}

export interface Chunks {
  names: string[];
  read(name: string): Buffer | undefined;
}

/** Reads the index of a file written by `packChunks`. Each chunk is read only when asked for. */
export function readChunks(descriptor: number): Chunks {
  const bytesAt = (start: number, length: number): Buffer => {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, length, start));
  };
  const indexLength = Number(bytesAt(0, LENGTH_DIGITS).toString());
  const index: Index = JSON.parse(bytesAt(LENGTH_DIGITS, indexLength).toString());
  return {
    names: Object.keys(index),
    read(name) {
      const place = index[name];
      return place && bytesAt(LENGTH_DIGITS + indexLength + place[0], place[1]);
    },
  };
}
