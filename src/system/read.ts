import { closeSync, type Dirent, openSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import {
  assertParsed,
  type ConfigFile,
  configFile,
  type FileFault,
  type HooksFile,
  hooksFile,
  MAX_FILE_BYTES,
  missingFile,
  type SourceFile,
} from '../model/core/config/setup.ts';
import { Failure } from '../model/core/failure.ts';
import { excessIn } from '../toml/limits.ts';
import { attempt, fileFailure, retryWhileInUse } from './errors.ts';
import { host } from './host.ts';

const tooLarge = (cause: string): FileFault => ({
  message: `Cannot read it: ${cause}.`,
  remedy: 'Make the file smaller.',
  isOurLimit: true,
});

const unreadable = (path: string, fault: FileFault): SourceFile => ({ path, text: undefined, fault });

function faultOf(error: unknown, doing: string): FileFault {
  const { message, remedy = '' } = fileFailure(error, doing, '');
  return { message, remedy };
}

const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/**
 * Reads a file. Pipes, devices and huge files are refused before any reading. An error is returned in `fault` and not
 * thrown, so that other files can still be shown.
 */
export function readSource(path: string): SourceFile {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return { path, text: undefined };
    if (!stats.isFile() && !stats.isDirectory())
      throw new Failure('Cannot read it: it is a pipe or a device, not a file.', 'Put a plain file there.');
    if (stats.size > MAX_FILE_BYTES) return unreadable(path, tooLarge('it is larger than the limit of 2 MiB'));
    // Treat a file of size 0 as empty without opening it. Files in /proc report that size, and some of them never end.
    if (stats.isFile() && stats.size === 0) return { path, text: '' };
    return { path, text: utf8.decode(retryWhileInUse(path, () => readFileSync(path))) };
  } catch (error) {
    return unreadable(path, faultOf(error, 'read it'));
  }
}

/** A file's text, or undefined if it is missing. Throws if it cannot be read. */
export const readText = (path: string): string | undefined => assertParsed(readSource(path)).text;

export function withOpenFile<Result>(path: string, flags: string, action: (descriptor: number) => Result): Result {
  const descriptor = openSync(path, flags);
  try {
    return action(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** The last parse of each config. The wizard rereads its files often, and an unchanged one is not parsed again. */
const lastRead = new Map<string, ConfigFile>();

export function readConfig(path: string): ConfigFile {
  const { text, fault } = readSource(path);
  const last = lastRead.get(path);
  const file = fault ? missingFile(path, fault) : text && last?.text === text ? last : configFile(path, text);
  lastRead.set(path, file);
  // A file with too many lines or keys is treated as unreadable, so that the repair does not try to parse it.
  const excess = file.fault && excessIn(file.text ?? '');
  return excess ? missingFile(path, tooLarge(excess)) : file;
}

export function readHooks(path: string): HooksFile {
  const source = readSource(path);
  return { ...source, ...hooksFile(path, source.text) };
}

/** Caps what is read from one rules folder, since an untrusted project can hold any number of files. */
const MAX_FOLDER_BYTES = 2 * MAX_FILE_BYTES;

const TOO_LARGE = tooLarge('the limit is 2 MiB for a rules file, and 4 MiB for its folder');

/** The rules files in a folder. A folder that cannot be listed stops Codex, so it is returned as a faulty file. */
export function readRulesFolder(folder: string): SourceFile[] {
  const kind = host.kindOf(folder);
  if (kind === 'missing') return [];
  if (kind === 'file') {
    const remedy = 'Make it a folder, and put the rules in a file there, such as rules/default.rules.';
    return [unreadable(folder, { message: 'It is a file, where Codex needs a folder.', remedy })];
  }
  let entries: Dirent[];
  try {
    entries = readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    return [unreadable(folder, faultOf(error, 'list it'))];
  }
  let room = MAX_FOLDER_BYTES;
  return entries
    .filter((entry) => /.\.rules$/.test(entry.name) && (entry.isFile() || entry.isSymbolicLink()))
    .map((entry) => {
      const path = join(folder, entry.name);
      const size = attempt(() => statSync(path).size) ?? 0;
      const fits = size <= Math.min(room, MAX_FILE_BYTES);
      room -= fits ? size : 0;
      const source = fits ? readSource(path) : unreadable(path, TOO_LARGE);
      return entry.isSymbolicLink() ? { ...source, text: source.text ?? '', isLink: true } : source;
    });
}
