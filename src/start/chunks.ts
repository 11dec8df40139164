import { existsSync, openSync, readSync } from 'node:fs';

/** Each chunk of the built program is the text of one such function. */
export type ChunkBody = (exports: object, require: (name: string) => unknown, __filename: string) => void;

export const ENTRY_CHUNK = './cli.js';

/** Compiled code suits only the engine that made it. Any other finds no such file, and compiles the text. */
export const CACHE_FILE = `compiled-${process.versions.v8}-${process.platform}-${process.arch}.bin`;

type Index = Record<string, [start: number, length: number]>;

/** The index stands first, padded to this size, so that a run reads only the code that it needs. */
const INDEX_BYTES = 8192;

export function packCaches(caches: ReadonlyMap<string, Buffer>): Buffer {
  const index: Index = {};
  let start = INDEX_BYTES;
  for (const [name, { length }] of caches) {
    index[name] = [start, length];
    start += length;
  }
  const head = JSON.stringify(index);
  return Buffer.concat([Buffer.from(head + ' '.repeat(INDEX_BYTES - head.length)), ...caches.values()]);
}

/** A way to read each chunk's code, by its name. */
export function openCaches(file: string): Map<string, () => Buffer> {
  if (!existsSync(file)) return new Map();
  const descriptor = openSync(file, 'r');
  const read = (start: number, length: number): Buffer => {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, length, start));
  };
  const index: Index = JSON.parse(read(0, INDEX_BYTES).toString());
  return new Map(Object.entries(index).map(([name, range]) => [name, () => read(...range)]));
}
