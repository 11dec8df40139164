import { stringsAt } from '../../../toml/values.ts';
import type { Resolution } from '../../core/config/resolve.ts';
import { PROJECT_DOC_FALLBACK_FILENAMES, PROJECT_DOC_MAX_BYTES } from '../../core/keys/instructions.ts';
import { pathsOn } from '../../core/machine.ts';

export const AGENTS_FILE = 'AGENTS.md';
/** The names of instruction files. If a folder has both, Codex reads only the first. */
export const INSTRUCTION_NAMES = ['AGENTS.override.md', AGENTS_FILE];
const DEFAULT_LIMIT = 32768;
const LINE_FEED = 10;

export interface FileStart {
  bytes: number;
  /** The first bytes of the file, or undefined if it cannot be read. */
  start: Uint8Array | undefined;
}

/** Reads a file's size and up to `count` of its first bytes. Returns undefined if the path is not a plain file. */
type ReadStart = (path: string, count: number) => FileStart | undefined;

/** `dropped`: earlier files used up the size limit. `untrusted`: the project is marked untrusted. */
type InstructionState = 'loaded' | 'cut' | 'dropped' | 'hidden' | 'empty' | 'unreadable' | 'untrusted';

export interface InstructionFile {
  path: string;
  scope: 'global' | 'project';
  state: InstructionState;
  bytes: number;
  loadedBytes: number;
  /** The file in the same folder that Codex reads instead of this one. */
  hiddenBy?: string;
  /** The line at which the size limit cuts the file off. */
  cutLine?: number;
}

export interface Instructions {
  /** The files, in the order in which Codex reads them. */
  files: InstructionFile[];
  /** The size limit in bytes for all of the project's files together. The file in Codex's home does not count. */
  limit: number;
}

type Found = FileStart & Pick<InstructionFile, 'path' | 'scope'>;

const isBlank = (start: Uint8Array): boolean => new TextDecoder().decode(start).trim() === '';

function unloaded({ path, scope, bytes }: Found, state: InstructionState, hiddenBy?: string): InstructionFile {
  return { path, scope, state, bytes, loadedBytes: 0, hiddenBy };
}

function load(file: Found, room: number): InstructionFile {
  const { path, scope, bytes, start } = file;
  if (!start) return unloaded(file, 'unreadable');
  if (room === 0 && bytes > 0) return unloaded(file, 'dropped');
  if (isBlank(start)) return unloaded(file, 'empty');
  if (bytes <= room) return { path, scope, state: 'loaded', bytes, loadedBytes: bytes };
  const cutLine = start.filter((byte) => byte === LINE_FEED).length + 1;
  return { path, scope, state: 'cut', bytes, loadedBytes: room, cutLine };
}

/** In Codex's home, unlike in a project, an empty AGENTS.override.md does not hide AGENTS.md. */
function globalFiles([first, ...others]: Found[]): InstructionFile[] {
  if (!first) return [];
  const file = load(first, Infinity);
  const rest = file.state === 'loaded' ? others.map((other) => unloaded(other, 'hidden', file.path)) : undefined;
  return [file, ...(rest ?? globalFiles(others))];
}

/** The file names that Codex tries in each project folder. It ignores a configured fallback that has a slash in it. */
function projectNames({ merged }: Resolution): string[] {
  const fallbacks = stringsAt(merged, [PROJECT_DOC_FALLBACK_FILENAMES]).map((name) => name.trim());
  return [...new Set([...INSTRUCTION_NAMES, ...fallbacks.filter((name) => /^[^\\/]+$/.test(name))])];
}

/** Whether Codex loads each instruction file in its home and in `folders`, which are listed from the root down. */
export function instructionsOf(resolution: Resolution, folders: readonly string[], read: ReadStart): Instructions {
  const { platform, codexHome } = resolution.setup.machine;
  const configured = resolution.merged[PROJECT_DOC_MAX_BYTES];
  const limit = typeof configured === 'bigint' && configured >= 0 ? Number(configured) : DEFAULT_LIMIT;
  const find = (scope: Found['scope'], folder: string, names: string[], count: number): Found[] =>
    names.flatMap((name) => {
      const path = pathsOn(platform).join(folder, name);
      const file = read(path, count);
      return file ? { ...file, path, scope } : [];
    });

  const files = globalFiles(find('global', codexHome, INSTRUCTION_NAMES, DEFAULT_LIMIT));
  let room = limit;
  for (const folder of folders) {
    const [first, ...others] = find('project', folder, projectNames(resolution), room);
    if (!first) continue;
    const file = resolution.trust?.level === 'untrusted' ? unloaded(first, 'untrusted') : load(first, room);
    room -= file.loadedBytes;
    files.push(file, ...others.map((other) => unloaded(other, 'hidden', file.path)));
  }
  return { files, limit };
}
