import { relative } from 'node:path';
import { brotliCompressSync, constants } from 'node:zlib';
import { decode } from '@jridgewell/sourcemap-codec';
import type { OutputChunk } from 'rolldown';
import type { SourceLines, Stretch } from '../../src/start/source-lines.ts';

/** For each line of a chunk, the columns at which another line of ours, or another file of a package, begins. */
function stretchesOf({ map }: OutputChunk): Stretch[][] {
  const files = (map?.sources ?? []).map((path) => relative('.', path ?? '').replaceAll('\\', '/'));
  return decode(map?.mappings ?? '').map((segments) => {
    const stretches: Stretch[] = [];
    let start = 0;
    for (const [column, source = 0, line = 0] of segments) {
      const file = files[source] ?? '';
      const place = file.includes('node_modules/') ? file.replace(/^.*node_modules\//, '') : `${file}:${line + 1}`;
      if (place === stretches.at(-1)?.[0]) continue;
      stretches.push([place, column - start]);
      start = column;
    }
    return stretches;
  });
}

/** What a stack trace needs of the source maps, which would take more room than the code. */
export function packSourceLines(chunks: readonly OutputChunk[]): Buffer {
  const lines: SourceLines = Object.fromEntries(chunks.map((chunk) => [chunk.fileName, stretchesOf(chunk)]));
  return brotliCompressSync(JSON.stringify(lines), { params: { [constants.BROTLI_PARAM_QUALITY]: 10 } });
}
