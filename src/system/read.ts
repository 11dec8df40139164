import { readFileSync, statSync } from 'node:fs';
import {
  type ConfigFile,
  configFile,
  type FileFault,
  type HooksFile,
  MAX_FILE_BYTES,
  missingFile,
} from '../model/config/setup.ts';
import { Failure } from '../model/failure.ts';
import { checkLimits, excessIn } from '../toml/limits.ts';
import { TomlError } from '../toml/parse.ts';
import { isTable, type TomlValue } from '../toml/values.ts';
import { fileFailure } from './errors.ts';

const MAKE_SMALLER = 'Make the file smaller.';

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
      throw new Failure('Cannot read it: it is larger than the limit of 2 MiB.', MAKE_SMALLER, { file });
    }
    // The files in /proc call themselves empty, and some of them never end.
    if (stats.isFile() && stats.size === 0) return '';
    return utf8.decode(readFileSync(file));
  } catch (error) {
    throw fileFailure(error, 'read it', file);
  }
}

function faultOf(error: unknown): FileFault {
  if (!(error instanceof Failure)) throw error;
  return { message: error.message, remedy: error.remedy ?? '' };
}

/** Never throws for a bad file: the fault travels with it, so that the other layers can still be shown. */
export function readConfig(path: string): ConfigFile {
  try {
    const file = configFile(path, readText(path));
    // Like a file of too many bytes, this is withheld from the repairs, which would have to parse it.
    const excess = file.fault && excessIn(file.text ?? '');
    return excess ? missingFile(path, { message: `Cannot read it: ${excess}.`, remedy: MAKE_SMALLER }) : file;
  } catch (error) {
    return missingFile(path, faultOf(error));
  }
}

export function readHooks(path: string): HooksFile {
  try {
    const text = readText(path) ?? '{}';
    // JSON spells strings and brackets as TOML does.
    checkLimits(text);
    // TOML has no null, and the rest of JSON is a TOML value as it stands.
    const data: TomlValue = JSON.parse(text, (_, value) => value ?? undefined);
    return { path, data: isTable(data) && data.hooks ? { hooks: data.hooks } : {} };
  } catch (error) {
    if (error instanceof Failure) return { path, data: {}, fault: faultOf(error) };
    const message = error instanceof TomlError ? `Cannot read it: ${error.message}.` : 'Not valid JSON.';
    return { path, data: {}, fault: { message, remedy: 'Correct the file.' } };
  }
}
