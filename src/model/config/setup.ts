import { parseToml, type TomlDocument, TomlError } from '../../toml/parse.ts';
import type { KeyPath, TomlTable } from '../../toml/values.ts';
import { Failure, type Place } from '../failure.ts';
import { type Machine, overlayName, overlayPath, pathsOn } from '../paths.ts';

export interface FileFault {
  message: string;
  remedy: string;
  line?: number;
}

export interface ConfigFile {
  path: string;
  /** Undefined when the file is missing, or could not be read as text. */
  text: string | undefined;
  /** Empty when the file is missing or has a fault. */
  doc: TomlDocument;
  fault?: FileFault;
}

export interface HooksFile {
  path: string;
  data: TomlTable;
  fault?: FileFault;
}

/** One `.codex` folder, and all in it that trust would switch on. */
export interface ProjectFolder {
  /** The folder that holds `.codex`. */
  dir: string;
  config: ConfigFile;
  hooks: HooksFile;
  rules: string[];
}

export interface Project {
  cwd: string;
  /** The nearest folder with a root marker, or else `cwd`. */
  root: string;
  /** The root of the git checkout. For a linked worktree, that of the main one. */
  repository?: string;
  /** From the root down to `cwd`. */
  folders: ProjectFolder[];
}

/** Everything on disk that decides how Codex behaves in one folder. */
export interface Setup {
  machine: Machine;
  system: ConfigFile;
  user: ConfigFile;
  userHooks: HooksFile;
  overlays: ReadonlyMap<string, ConfigFile>;
  project: Project;
  managed: ConfigFile;
  requirements: ConfigFile;
  /** Resolve as if the project were trusted, to judge its files before it is. */
  assumeTrust?: boolean;
}

/** Far above real use, and small enough to parse in little time and memory. */
export const MAX_FILE_BYTES = 2 * 1024 * 1024;

const EMPTY = parseToml('');

export function missingFile(path: string, fault?: FileFault): ConfigFile {
  return { path, text: undefined, doc: EMPTY, fault };
}

export function configFile(path: string, text: string | undefined): ConfigFile {
  if (text === undefined) return missingFile(path);
  try {
    return { path, text, doc: parseToml(text) };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const remedy = 'Correct that line, or run `codex-setup doctor --fix`.';
    return { path, text, doc: EMPTY, fault: { message: `Not valid TOML: ${error.message}`, remedy, line: error.line } };
  }
}

export function hasProjectFile(project: Project): boolean {
  return project.folders.some(({ config }) => config.text !== undefined);
}

export function fileExists(file: ConfigFile): boolean {
  return file.text !== undefined || file.fault !== undefined;
}

/** The file itself, unless a fault keeps its contents from being known. */
export function assertParsed<File extends { path: string; fault?: FileFault }>(file: File): File {
  if (!file.fault) return file;
  throw new Failure(file.fault.message, file.fault.remedy, { file: file.path, line: file.fault.line });
}

export function placeOf(file: ConfigFile, path: KeyPath): Place {
  return { file: file.path, line: file.doc.lineOf(path) };
}

/** The files that a user edits: their own, each overlay, and the project's. */
export function ownFiles(setup: Setup): ConfigFile[] {
  return [setup.user, ...setup.overlays.values(), ...setup.project.folders.map((folder) => folder.config)];
}

export function fileAt(setup: Setup, path: string): ConfigFile {
  return ownFiles(setup).find((file) => file.path === path) ?? missingFile(path);
}

/** The profile whose overlay is at `path`, whether or not the file exists yet. */
export function profileAt({ machine }: Setup, path: string): string | undefined {
  const name = overlayName(machine.platform, path);
  return name !== undefined && overlayPath(machine, name) === path ? name : undefined;
}

export function isProjectFile(setup: Setup, path: string): boolean {
  return path !== setup.user.path && profileAt(setup, path) === undefined;
}

/** The setup as it would be with `file` in place of the one at its path. */
export function withFile(setup: Setup, file: ConfigFile): Setup {
  if (file.path === setup.user.path) return { ...setup, user: file };
  const profile = profileAt(setup, file.path);
  if (profile === undefined) return { ...setup, project: withProjectFile(setup, file) };
  const overlays = new Map(setup.overlays);
  if (fileExists(file)) overlays.set(profile, file);
  else overlays.delete(profile);
  return { ...setup, overlays };
}

function withProjectFile({ machine, project }: Setup, config: ConfigFile): Project {
  const { resolve } = pathsOn(machine.platform);
  const dir = resolve(config.path, '../..');
  const folder = project.folders.find((known) => known.config.path === config.path) ?? {
    dir,
    hooks: { path: resolve(config.path, '../hooks.json'), data: EMPTY.data },
    rules: [],
  };
  const others = project.folders.filter((known) => known !== folder);
  return { ...project, folders: [...others, { ...folder, config }].sort((a, b) => a.dir.length - b.dir.length) };
}
