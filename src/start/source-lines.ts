import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliDecompressSync } from 'node:zlib';

/** A piece of a bundled line: its source file and line, and its offset in columns from the previous piece's start. */
export type Stretch = [place: string, distance: number];

/** A small source map. For each line of each bundled chunk, it lists the source lines that the code came from. */
export type SourceLines = Record<string, Stretch[][]>;

export const SOURCE_LINES_FILE = 'source-lines.json.br';

const CHUNK_FRAME = /^( +at ).*[\\/]chunk-([^\\/\n]+):(\d+):(\d+)\)?$/gm;

function placeAt(stretches: readonly Stretch[], column: number): string | undefined {
  let start = 0;
  let found: string | undefined;
  for (const [place, distance] of stretches) {
    start += distance;
    if (start < column) found = place;
  }
  return found;
}

/** Rewrites a stack trace of the built program so that each frame names a source file and line. */
export function withSourceLines(trace: string): string {
  const packed = readFileSync(join(import.meta.filename, '..', SOURCE_LINES_FILE));
  const lines: SourceLines = JSON.parse(brotliDecompressSync(packed).toString());
  return trace.replace(CHUNK_FRAME, (frame, lead, chunk, line, column) => {
    const place = placeAt(lines[chunk]?.[line - 1] ?? [], Number(column));
    return place ? lead + place : frame;
  });
}
