import { readFileSync, statSync } from 'node:fs';
import {
  type ConfigFile,
  configFile,
  type HooksFile,
  hooksFile,
  MAX_FILE_BYTES,
  missingFile,
  type SourceFile,
} from '../model/config/setup.ts';
import { Failure } from '../model/failure.ts';
import { excessIn } from '../toml/limits.ts';
import { fileFailure } from './errors.ts';
import { onceReleased } from './held.ts';

const MAKE_SMALLER = 'Make the file smaller.';

class TooLarge extends Failure {}

const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** Undefined for a missing file. A project's files are a stranger's, so the kind and size are checked first. */
export function readText(file: string): string | undefined {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats) return undefined;
    if (!stats.isFile() && !stats.isDirectory()) {
      throw new Failure('Cannot read it: it is a pipe or a device, not a file.', 'Put a plain file there.', { file });
    }
    if (stats.size > MAX_FILE_BYTES) {
      throw new TooLarge('Cannot read it: it is larger than the limit of 2 MiB.', MAKE_SMALLER, { file });
    }
    // The files in /proc call themselves empty, and some of them never end.
    if (stats.isFile() && stats.size === 0) return '';
    return utf8.decode(onceReleased(file, () => readFileSync(file)));
  } catch (error) {
    throw fileFailure(error, 'read it', file);
  }
}

/** Never throws for a bad file: the fault travels with it, so that the other files can still be shown. */
export function readSource(path: string): SourceFile {
  try {
    return { path, text: readText(path) };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const fault = { message: error.message, remedy: error.remedy ?? '' };
    return { path, text: undefined, fault: error instanceof TooLarge ? { ...fault, isOurLimit: true } : fault };
  }
}

/** The wizard reads its files again for the check-up and for each review, and most have not changed. */
const lastRead = new Map<string, ConfigFile>();

export function readConfig(path: string): ConfigFile {
  const { text, fault } = readSource(path);
  const last = lastRead.get(path);
  const file = fault ? missingFile(path, fault) : text && last?.text === text ? last : configFile(path, text);
  lastRead.set(path, file);
  // Like a file of too many bytes, this is withheld from the repairs, which would have to parse it.
  const excess = file.fault && excessIn(file.text ?? '');
  return excess
    ? missingFile(path, { message: `Cannot read it: ${excess}.`, remedy: MAKE_SMALLER, isOurLimit: true })
    : file;
}

export function readHooks(path: string): HooksFile {
  const source = readSource(path);
  return { ...source, ...hooksFile(path, source.text) };
}
