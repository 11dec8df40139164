import { TomlError } from '../../../toml/errors.ts';
import { checkLimits } from '../../../toml/limits.ts';
import { parseToml, type TomlDocument } from '../../../toml/parse.ts';
import { type KeyPath, type TomlTable, type TomlValue, valueAt } from '../../../toml/values.ts';
import { Failure, type Place } from '../failure.ts';
import { HOOKS_KEY } from '../keys/hooks.ts';
import { type Computer, type Machine, pathsOn, projectFilePath } from '../machine.ts';
import { fileKindOf, formatOf, profileAt } from './files.ts';

export interface FileFault {
  message: string;
  remedy: string;
  line?: number;
  /** The file is too large for codex-setup to read, although Codex may well read it. */
  isOurLimit?: true;
}

export interface SourceFile {
  path: string;
  /** Undefined when the file is missing, or could not be read as text. */
  text: string | undefined;
  fault?: FileFault;
  /** Set only for a rules file that is a symbolic link, since Codex skips such a file. */
  isLink?: true;
}

export interface ConfigFile extends SourceFile {
  /** The parsed text. Empty when the file is missing or has a fault. */
  doc: TomlDocument;
  /** The files that were merged to make this one, lowest priority first. */
  parts?: ConfigFile[];
  isFromCloud?: boolean;
}

export interface HooksFile extends SourceFile {
  data: TomlTable;
}

/** One `.codex` folder of a project, with the files that Codex loads once the project is trusted. */
export interface ProjectFolder {
  /** The folder that contains `.codex`. */
  dir: string;
  config: ConfigFile;
  hooks: HooksFile;
  rules: SourceFile[];
  /** In a linked git worktree, Codex takes its hooks from these two files of the main checkout. */
  mainHooks?: [ConfigFile, HooksFile];
  /** The paths of the sub-agent role files and folders in `.codex/agents`. */
  roles?: string[];
}

export interface Project {
  cwd: string;
  /** The nearest folder that has a root marker such as `.git`, or else `cwd`. */
  root: string;
  /** The root of the git repository. In a linked worktree, this is the root of the main checkout. */
  repository?: string;
  /** Maps a folder's real path to the symlinked path that the user gave. Codex looks up trust under both. */
  aliases?: ReadonlyMap<string, string>;
  /** The `.codex` folders, from the root down to `cwd`. */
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
  /** The settings from the user's ChatGPT workspace, as Codex last fetched them, lowest priority first. */
  cloud?: ConfigFile[];
  /** The settings that an administrator delivers through macOS device management (MDM). */
  mdm?: ConfigFile;
  /** `requirements.toml`, merged with any requirements from the ChatGPT workspace and from device management. */
  requirements: ConfigFile;
  /** The plain-text files that have been read, such as rules and instructions, by path. */
  texts: ReadonlyMap<string, SourceFile>;
  /** The real file system and environment. Undefined for a setup that was built from text alone. */
  computer?: Computer;
  /** The installed Codex's default model. Undefined if we have not run Codex to find it out. */
  defaultModel?: string;
  /** Treat the project as trusted, so that its files can be checked before the user trusts it. */
  assumeTrust?: boolean;
}

/** The largest file that we read: far above real configs, and small enough to parse quickly. */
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

export function hooksFile(path: string, text: string | undefined): HooksFile {
  try {
    // Reject JSON that is too large or too deeply nested. `checkLimits` is for TOML, but JSON has the same brackets.
    if (text) checkLimits(text);
    // Nulls are dropped, since TOML has none. Every other JSON value is a valid TOML value.
    const data: TomlValue = JSON.parse(text ?? '{}', (_, value) => value ?? undefined);
    const hooks = valueAt(data, [HOOKS_KEY]);
    return { path, text, data: hooks === undefined ? {} : { hooks } };
  } catch (error) {
    const message = error instanceof TomlError ? `Cannot read it: ${error.message}.` : 'Not valid JSON.';
    // Only the position is taken from Node's error, since its message quotes text that may hold a secret.
    const position = /at position (\d+)/.exec(String(error))?.[1];
    const line = position === undefined ? undefined : text?.slice(0, Number(position)).split('\n').length;
    const remedy = 'Correct the file. JSON has no comments, no comma before a closing bracket and no byte order mark.';
    return { path, text, data: {}, fault: { message, remedy, line } };
  }
}

export function hasProjectFile(project: Project): boolean {
  return project.folders.some(({ config }) => config.text !== undefined);
}

export function fileExists(file: SourceFile): boolean {
  return file.text !== undefined || file.fault !== undefined;
}

/** Returns the file, or throws a `Failure` if it could not be read or parsed. */
export function assertParsed<File extends SourceFile>(file: File): File {
  if (!file.fault) return file;
  throw new Failure(file.fault.message, file.fault.remedy, { file: file.path, line: file.fault.line });
}

/** Throws if a file is too large for us to read. Codex does read it, so ignoring it would give wrong results. */
export function assertWithinLimits(file: SourceFile): void {
  if (file.fault?.isOurLimit) assertParsed(file);
}

export const partsOf = (file: ConfigFile): ConfigFile[] => file.parts ?? [file];

export function placeOf(file: ConfigFile, path: KeyPath): Place {
  const source = file.parts?.findLast(({ doc }) => doc.lineOf(path) !== undefined) ?? file;
  return { file: source.path, line: source.doc.lineOf(path) };
}

/** The config files that the user edits: the base config, each profile's file, and the project's. */
export function ownFiles(setup: Setup): ConfigFile[] {
  return [setup.user, ...setup.overlays.values(), ...setup.project.folders.map((folder) => folder.config)];
}

/** The config files and `requirements.toml` files that administrators control. */
export function adminFiles({ system, cloud = [], managed, mdm, requirements }: Setup): ConfigFile[] {
  return [system, ...cloud, managed, mdm ?? [], partsOf(requirements)].flat();
}

export function fileAt(setup: Setup, path: string): ConfigFile {
  return ownFiles(setup).find((file) => file.path === path) ?? missingFile(path);
}

/** The loaded file at `path`, whether TOML, JSON or plain text. A file that was not loaded counts as missing. */
export function sourceAt(setup: Setup, path: string): SourceFile {
  const others = [setup.userHooks, ...setup.project.folders.flatMap(({ hooks, rules }) => [hooks, ...rules])];
  return (
    setup.texts.get(path) ?? [setup.requirements, ...others].find((file) => file.path === path) ?? fileAt(setup, path)
  );
}

/** The setup as it would be with `file` in place of the TOML file at its path. */
export function withFile(setup: Setup, file: ConfigFile): Setup {
  const kind = fileKindOf(setup, file.path);
  if (kind === 'user' || kind === 'requirements') return { ...setup, [kind]: file };
  if (kind === 'project') return withinFolder(setup, file.path, { config: file });
  const profile = profileAt(setup, file.path);
  if (profile === undefined) throw new Error(`${file.path} is not a TOML file`);
  const overlays = new Map(setup.overlays);
  if (fileExists(file)) overlays.set(profile, file);
  else overlays.delete(profile);
  return { ...setup, overlays };
}

/** Returns a copy of the setup in which `source` replaces the TOML, JSON or text file at the same path. */
export function withSource(setup: Setup, source: SourceFile): Setup {
  const { path, text, fault } = source;
  const format = formatOf(setup, path);
  if (format === 'toml') return withFile(setup, fault ? missingFile(path, fault) : configFile(path, text));
  if (format === 'text') return { ...withRootFolder(setup, path), texts: new Map(setup.texts).set(path, source) };
  const hooks = { ...source, ...hooksFile(path, text) };
  return path === setup.userHooks.path ? { ...setup, userHooks: hooks } : withinFolder(setup, path, { hooks });
}

/** If `path` is a rules file of the project, makes sure that the setup lists the project's `.codex` folder. */
function withRootFolder(setup: Setup, path: string): Setup {
  const { machine, project } = setup;
  const { dirname, join } = pathsOn(machine.platform);
  const folder = dirname(path);
  const isProjectRules = folder === join(project.root, '.codex', 'rules') && dirname(folder) !== machine.codexHome;
  return isProjectRules ? withinFolder(setup, folder, {}) : setup;
}

/** Puts `files` into the setup's entry for the `.codex` folder that holds `path`. A missing entry is created. */
function withinFolder(setup: Setup, path: string, files: Partial<ProjectFolder>): Setup {
  const { machine, project } = setup;
  const { resolve } = pathsOn(machine.platform);
  const dir = resolve(path, '../..');
  const folder = project.folders.find((known) => known.dir === dir) ?? {
    dir,
    config: missingFile(projectFilePath(machine.platform, dir)),
    hooks: hooksFile(resolve(path, '../hooks.json'), undefined),
    rules: [],
  };
  const others = project.folders.filter((known) => known !== folder);
  const folders = [...others, { ...folder, ...files }].sort((a, b) => a.dir.length - b.dir.length);
  return { ...setup, project: { ...project, folders } };
}
