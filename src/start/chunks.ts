import { existsSync, readFileSync } from 'node:fs';

/** Each chunk of the built program is the text of one such function. */
export type ChunkBody = (exports: object, require: (name: string) => unknown, __filename: string) => void;

export const ENTRY_CHUNK = './cli.js';

/** Compiled code suits only the engine that made it. Any other finds no such file, and compiles the text. */
export const CACHE_FILE = `compiled-${process.versions.v8}-${process.platform}-${process.arch}.bin`;

/** One line of JSON that says where each chunk's code is, and then the code. */
export function packCaches(caches: ReadonlyMap<string, Buffer>): Buffer {
  let end = 0;
  const index = [...caches].map(([name, { length }]) => {
    end += length;
    return [name, end - length, end];
  });
  return Buffer.concat([Buffer.from(`${JSON.stringify(index)}\n`), ...caches.values()]);
}

export function readCaches(file: string): Map<string, Buffer> {
  if (!existsSync(file)) return new Map();
  const packed = readFileSync(file);
  const code = packed.indexOf('\n') + 1;
  const index: [name: string, start: number, end: number][] = JSON.parse(packed.toString('utf8', 0, code));
  return new Map(index.map(([name, start, end]) => [name, packed.subarray(code + start, code + end)]));
}
