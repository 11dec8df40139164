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
import { attempt } from '../system/errors.ts';
import { cacheFolder, isPrivate } from './cache-folder.ts';
import { type Chunks, packChunks, readChunks } from './chunks.ts';

// Caches V8's compiled code between runs. Any failure here costs only time, so none is reported.

/** How many cache files are kept. Each combination of install and Node version has its own. */
const FILES_KEPT = 4;
const CACHE_FILE = /^compiled-\d+\.bin(\.\d+)?$/;

/** Prefix of the entries that hold the time of a save. Runs with the same chunks and exit code share one such entry. */
const RUN = 'run ';

/** A repeated command saves the cache again after this long, since new input may have compiled more functions. */
const REFRESH_MS = 60 * 60 * 1000;

/** A run this long always saves the cache: it probably compiled more code, and the user will not notice the delay. */
const LONG_RUN_SECONDS = 2;

/**
 * Builds a cache entry: the source text, then two copies of the compiled code. V8 does not detect stale or damaged
 * code, so `codeIn` compares the text and the copies. That is faster than loading a checksum module.
 */
const entryFor = (text: Buffer, code: Buffer): Buffer => Buffer.concat([text, code, code]);

function codeIn(entry: Buffer | undefined, text: Buffer): Buffer | undefined {
  if (!entry?.subarray(0, text.length).equals(text)) return undefined;
  const code = entry.subarray(text.length, (text.length + entry.length) >> 1);
  return code.equals(entry.subarray(text.length + code.length)) ? code : undefined;
}

/** A cheap hash of a list of names. */
const numberFor = (names: readonly string[]): bigint =>
  BigInt(`0x0${Buffer.from(names.join()).toString('hex')}`) % 4_294_967_291n;

function readEntries(file: string): Chunks | undefined {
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
  // Open the file before computing its content, so that a read-only folder wastes no work.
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

type Compile = (name: string, text: Buffer, filename: string) => Script;

/** Returns a compile function that reuses the code cached for this `build`, and updates the cache at exit. */
export function cachingCompiler(build: string): Compile {
  const file = attempt(() => {
    const folder = cacheFolder();
    return (
      folder && join(folder, `compiled-${numberFor([build, process.execPath, process.version, process.arch])}.bin`)
    );
  });
  const stored = file ? attempt(() => readEntries(file)) : undefined;
  const storedEntry = (name: string): Buffer | undefined => attempt(() => stored?.read(name));
  const used = new Map<string, { text: Buffer; script: Script; reused: Buffer | undefined }>();

  const isRecent = (run: string): boolean => Math.abs(Date.now() - Number(storedEntry(run)?.toString())) < REFRESH_MS;

  function save(file: string): void {
    // V8 does not say whether this run compiled new code. Assume it did not if a recent run had the same chunks and
    // exit code.
    const run = `${RUN}${numberFor([...used.keys()].sort())} ${process.exitCode}`;
    const isAllReused = [...used.values()].every(({ reused }) => reused);
    if (isAllReused && isRecent(run) && process.uptime() < LONG_RUN_SECONDS) return;
    replaceFile(file, () => {
      const kept = (stored?.names ?? []).filter((name) => !name.startsWith(RUN) || isRecent(name));
      const entries = new Map(kept.map((name) => [name, storedEntry(name) ?? Buffer.alloc(0)]));
      for (const [name, { text, script, reused }] of used) {
        const code = script.createCachedData();
        // Keep the old code if it is longer: in a long run, V8 discards the compiled code of functions that sit idle.
        if (code.length > (reused?.length ?? 0)) entries.set(name, entryFor(text, code));
      }
      return packChunks(entries.set(run, Buffer.from(String(Date.now()))));
    });
  }
  // A dry run promises to write nothing, so it does not save the cache either.
  if (file && !process.argv.includes('--dry-run')) process.once('exit', () => attempt(() => save(file)));

  return (name, text, filename) => {
    const cachedData = codeIn(storedEntry(name), text);
    const script = new Script(text.toString(), { filename, cachedData });
    used.set(name, { text, script, reused: script.cachedDataRejected ? undefined : cachedData });
    return script;
  };
}
