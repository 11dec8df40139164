import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliDecompressSync } from 'node:zlib';

/** Built code that comes from one place in the source, and its distance in columns from the start of the last. */
export type Stretch = [place: string, distance: number];

/** The stretches of each line of each chunk. */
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

/** Rewrites the frames of the built program, whose names and positions say nothing, as files and lines of the source. */
export function withSourceLines(trace: string): string {
  const packed = readFileSync(join(import.meta.filename, '..', SOURCE_LINES_FILE));
  const lines: SourceLines = JSON.parse(brotliDecompressSync(packed).toString());
  return trace.replace(CHUNK_FRAME, (frame, lead, chunk, line, column) => {
    const place = placeAt(lines[chunk]?.[line - 1] ?? [], Number(column));
    return place ? lead + place : frame;
  });
}
