import {
  closeSync,
  fstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';
import { attempt } from '../system/errors.ts';
import { cacheFolder, isPrivate } from './cache-folder.ts';
import { packChunks, readChunks } from './chunks.ts';

// Keeps the code that V8 compiles from one run to the next. Any failure here costs only time, so none is reported.

/** A checksum, then the compiled code. */
type Entry = Buffer;
const CHECKSUM_BYTES = 4;

/** One file serves one install on one Node. This many leave room for a few of each. */
const FILES_KEPT = 4;
const CACHE_FILE = /^compiled-\d+\.bin(\.\d+)?$/;

/** Beside the code, the file holds the time at which each kind of run was saved, under a name that starts so. */
const RUN = 'run ';

/** Other input calls other functions, so a run that has been saved before is saved again after this long. */
const REFRESH_MS = 60 * 60 * 1000;

/** A run this long, as of the wizard, has gone its own way, and nobody notices the save. */
const LONG_RUN_SECONDS = 2;

/** V8 checks only the length of the text, and would crash on damaged code or run it. */
const checksum = (text: Buffer, code: Buffer): number => crc32(code, crc32(text));

function entryFor(text: Buffer, code: Buffer): Entry {
  const entry = Buffer.concat([Buffer.alloc(CHECKSUM_BYTES), code]);
  entry.writeUInt32LE(checksum(text, code));
  return entry;
}

function codeIn(entry: Entry, text: Buffer): Buffer | undefined {
  const code = entry.subarray(CHECKSUM_BYTES);
  return entry.readUInt32LE() === checksum(text, code) ? code : undefined;
}

function readEntries(file: string): Map<string, () => Entry> | undefined {
  const descriptor = openSync(file, 'r');
  return isPrivate(fstatSync(descriptor)) ? readChunks(descriptor) : undefined;
}

function removeOldFiles(folder: string): void {
  const files = readdirSync(folder).flatMap((name) => (CACHE_FILE.test(name) ? join(folder, name) : []));
  const newestFirst = files.sort((one, other) => statSync(other).mtimeMs - statSync(one).mtimeMs);
  for (const file of newestFirst.slice(FILES_KEPT)) rmSync(file, { force: true });
}

/** Replaces the file in one step, so that other runs read either the old one or the new. */
function replaceFile(file: string, content: () => Buffer): void {
  const draft = `${file}.${process.pid}`;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  // Opened first, so that a read-only folder costs no work.
  const descriptor = openSync(draft, 'wx', 0o600);
  try {
    writeFileSync(descriptor, content());
    closeSync(descriptor);
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
  removeOldFiles(dirname(file));
}

export type Compile = (name: string, text: Buffer, filename: string) => Script;

/** A compiler that starts from what earlier runs of this `build` compiled, and adds to that as the process exits. */
export function cachingCompiler(build: string): Compile {
  const file = attempt(() => {
    const folder = cacheFolder();
    return (
      folder && join(folder, `compiled-${crc32([build, process.execPath, process.version, process.arch].join())}.bin`)
    );
  });
  const stored = (file && attempt(() => readEntries(file))) || new Map<string, () => Entry>();
  const used = new Map<string, { text: Buffer; script: Script; reused: Buffer | undefined }>();

  const isRecent = (run: string): boolean =>
    Math.abs(Date.now() - Number(attempt(() => stored.get(run)?.().toString()))) < REFRESH_MS;

  function save(file: string): void {
    // V8 does not say whether it compiled more. A command that loads other chunks, or ends otherwise, will have.
    const run = `${RUN}${crc32([...used.keys()].sort().join())} ${process.exitCode}`;
    const isAllReused = [...used.values()].every(({ reused }) => reused);
    if (isAllReused && isRecent(run) && process.uptime() < LONG_RUN_SECONDS) return;
    replaceFile(file, () => {
      const kept = [...stored].filter(([name]) => !name.startsWith(RUN) || isRecent(name));
      const entries = new Map(kept.map(([name, read]) => [name, attempt(read) ?? Buffer.alloc(0)]));
      for (const [name, { text, script, reused }] of used) {
        const code = script.createCachedData();
        // In a long run V8 drops the code of idle functions.
        if (code.length > (reused?.length ?? 0)) entries.set(name, entryFor(text, code));
      }
      return packChunks(entries.set(run, Buffer.from(String(Date.now()))));
    });
  }
  // A dry run says that nothing was written.
  if (file && !process.argv.includes('--dry-run')) process.once('exit', () => attempt(() => save(file)));

  return (name, text, filename) => {
    const read = stored.get(name);
    const cachedData = read && attempt(() => codeIn(read(), text));
    const script = new Script(text.toString(), { filename, cachedData });
    used.set(name, { text, script, reused: script.cachedDataRejected ? undefined : cachedData });
    return script;
  };
}
