import { createHash } from 'node:crypto';
import { readFileSync, rmSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import type { FileUpdate } from '../../model/core/config/change.ts';
import { Failure } from '../../model/core/failure.ts';
import type { Machine } from '../../model/core/machine.ts';
import { attempt, orFailure } from '../errors.ts';
import { host, realTarget } from '../host.ts';
import { removeLeftovers } from '../leftovers.ts';
import { stateFolder } from '../state-folder.ts';
import { fileFormOf, saveOne } from './save.ts';

const FORMAT_VERSION = 1;
const MAX_ENTRIES = 50;
const MAX_TOTAL_BYTES = 32 * 1024 * 1024;

/** One save in the undo history. Each update's `form` holds the file's mode and symlink target before the save. */
export interface HistoryEntry {
  version: number;
  time: string;
  command: string;
  codexHome: string;
  updates: FileUpdate[];
}

function historyFolder({ home, codexHome }: Machine): string {
  const hash = createHash('sha256').update(realTarget(codexHome)).digest('hex');
  return join(stateFolder(home), 'history', hash.slice(0, 16));
}

/** The paths of the history entries for this Codex home, newest first. */
export function historyFiles(machine: Machine): string[] {
  const folder = historyFolder(machine);
  const names = host.namesIn(folder).filter((name) => /^\d+-\d+\.json$/.test(name));
  return names.reverse().map((name) => join(folder, name));
}

function isUpdate(update: Partial<FileUpdate> | null): boolean {
  const { path, before, after, form } = update ?? {};
  return (
    typeof path === 'string' &&
    isAbsolute(path) &&
    before !== after &&
    [before, after, form?.link].every((text) => text === undefined || typeof text === 'string') &&
    form !== null &&
    (form?.mode === undefined || Number.isInteger(form.mode))
  );
}

const isEntry = (entry: Partial<HistoryEntry> | undefined): entry is HistoryEntry =>
  entry?.version === FORMAT_VERSION &&
  [entry.time, entry.command, entry.codexHome].every((field) => typeof field === 'string') &&
  Array.isArray(entry.updates) &&
  entry.updates.every(isUpdate);

export function readEntry(file: string): HistoryEntry | Failure {
  const entry: Partial<HistoryEntry> | undefined = attempt(() => JSON.parse(readFileSync(file, 'utf8')));
  const skip = '`codex-setup undo --skip` drops it, and the steps before it can then be undone.';
  if (Number(entry?.version) > FORMAT_VERSION)
    return new Failure('This step was saved by a newer codex-setup.', `Upgrade to undo it. ${skip}`, { file });
  return isEntry(entry) ? entry : new Failure('This history entry is damaged.', skip, { file });
}

/** Removes temporary files left by a killed save. Searches the folder of each file in this history entry. */
function removeLeftoversOf(file: string): void {
  const entry = readEntry(file);
  const paths = entry instanceof Failure ? [] : entry.updates.flatMap(({ path }) => [path, realTarget(path)]);
  for (const folder of new Set(paths.map(dirname))) removeLeftovers(folder);
}

export function dropEntry(file: string): void {
  removeLeftoversOf(file);
  orFailure('take that step off the history', file, () => rmSync(file, { force: true, recursive: true }));
}

/** Adds an entry to the history. Call it before saving, so that even an interrupted save can be undone. */
export function recordEntry(machine: Machine, command: string, updates: readonly FileUpdate[]): string {
  const folder = historyFolder(machine);
  const [newest = ''] = historyFiles(machine);
  removeLeftoversOf(newest);
  // Entries are numbered and not dated, because a clock can go backwards.
  const last = Number(/(\d+)-\d+\.json$/.exec(newest)?.[1] ?? 0);
  const file = join(folder, `${String(last + 1).padStart(9, '0')}-${process.pid}.json`);
  const entry: HistoryEntry = {
    version: FORMAT_VERSION,
    time: new Date().toISOString(),
    command,
    codexHome: machine.codexHome,
    updates: updates.map(({ path, before, after }) => ({ path, before, after, form: fileFormOf(path) })),
  };
  const after = JSON.stringify(entry);
  orFailure('keep the undo history there', folder, () => saveOne({ path: file, before: undefined, after }));
  return file;
}

export function trimHistory(machine: Machine): void {
  removeLeftovers(historyFolder(machine));
  let bytes = 0;
  for (const [index, file] of historyFiles(machine).entries()) {
    bytes += attempt(() => statSync(file).size) ?? 0;
    if (index >= MAX_ENTRIES || (index > 0 && bytes > MAX_TOTAL_BYTES)) attempt(() => rmSync(file));
  }
}
