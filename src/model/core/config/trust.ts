import { isTable, stringAt, type TomlTable, valueAt } from '../../../toml/values.ts';
import { PROJECTS_KEY, TRUST_LEVEL } from '../keys/trust.ts';
import type { Platform } from '../machine.ts';
import type { Project } from './setup.ts';

export type TrustLevel = 'trusted' | 'untrusted';

/** The first `[projects]` entry that matches a folder. `level` is undefined if it has no valid `trust_level`. */
export interface TrustMatch {
  key: string;
  level: TrustLevel | undefined;
}

const asciiLower = (text: string): string => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());

/** The `[projects]` key for a real path. On Windows, Codex drops the `\\?\` prefix and uses lower case. */
export function trustKey(platform: Platform, folder: string): string {
  if (platform !== 'win32') return folder;
  return asciiLower(folder.replace(/^\\\\\?\\UNC\\/i, '\\\\').replace(/^\\\\\?\\/, ''));
}

/** The folder that Codex writes a trust entry for: the repository's root, or else the working folder. */
export function trustFolder(project: Project): string {
  return project.repository ?? project.cwd;
}

/**
 * The canonical spelling of a `[projects]` path on Windows and WSL. Codex tries this spelling first when it picks the
 * default sandbox, but not when it decides whether to load a `.codex` folder.
 */
function canonicalKey(platform: Platform, key: string): string {
  if (platform === 'win32') return key.startsWith('\\\\') ? `\\\\?\\unc${key.slice(1)}` : `\\\\?\\${key}`;
  return platform === 'wsl' && /^\/mnt\/[a-z](\/|$)/i.test(key) ? asciiLower(key) : key;
}

/** Normalises a `[projects]` key, so that two spellings of one folder, such as `C:\A` and `c:\a`, compare equal. */
export function folderOfKey(platform: Platform, key: string): string {
  return canonicalKey(platform, trustKey(platform, key));
}

function keysSpelling(platform: Platform, config: TomlTable, key: string): string[] {
  const projects = valueAt(config, [PROJECTS_KEY]);
  if (!isTable(projects)) return [];
  const exact = Object.hasOwn(projects, key) ? [key] : [];
  if (platform !== 'win32') return exact;
  const variants = Object.keys(projects).filter((other) => other !== key && asciiLower(other) === key);
  return [...exact, ...variants.sort()];
}

/** The `[projects]` keys that Codex looks at when it decides whether to load this folder's `.codex`. */
export function loadingKeys(platform: Platform, config: TomlTable, folder: string): string[] {
  return keysSpelling(platform, config, trustKey(platform, folder));
}

/** Every `[projects]` key that Codex takes to mean this folder, in the order that it tries them. */
export function trustKeysFor(platform: Platform, config: TomlTable, folder: string): string[] {
  const canonical = keysSpelling(platform, config, folderOfKey(platform, folder));
  return [...new Set([...canonical, ...loadingKeys(platform, config, folder)])];
}

export function trustPath(key: string): string[] {
  return [PROJECTS_KEY, key, TRUST_LEVEL];
}

export function trustAt(config: TomlTable, key: string): TrustMatch {
  const level = stringAt(config, trustPath(key));
  return { key, level: level === 'trusted' || level === 'untrusted' ? level : undefined };
}

const withAliases = ({ aliases }: Project, folders: string[]): string[] =>
  folders.flatMap((folder) => [folder, aliases?.get(folder) ?? []].flat());

/** The trust entry that decides Codex's default sandbox and approval policy in this project. */
export function defaultsTrust(platform: Platform, config: TomlTable, project: Project): TrustMatch | undefined {
  const [key] = withAliases(project, [project.cwd, trustFolder(project)]).flatMap((folder) =>
    trustKeysFor(platform, config, folder),
  );
  return key === undefined ? undefined : trustAt(config, key);
}

/** The trust entry that decides whether Codex loads the `.codex` folder in `dir`. */
export function folderTrust(
  platform: Platform,
  config: TomlTable,
  project: Project,
  dir: string,
): TrustMatch | undefined {
  return withAliases(project, [dir, project.root, project.repository ?? project.root])
    .flatMap((folder) => loadingKeys(platform, config, folder))
    .map((key) => trustAt(config, key))
    .find((match) => match.level !== undefined);
}

/** The config without `[projects]`, which can hold thousands of entries and would slow down a walk over it. */
export function withoutTrust({ [PROJECTS_KEY]: _, ...settings }: TomlTable): TomlTable {
  return settings;
}

/**
 * Whether a trust entry works. `gone`: its folder was deleted. `elsewhere`: the folder may be on another machine or an
 * unmounted drive. `never-matches`: Codex never looks up a key that is spelt like this.
 */
type EntryState = 'ok' | 'gone' | 'elsewhere' | 'never-matches';

export interface TrustEntry extends TrustMatch {
  state: EntryState;
  reason?: string;
  /** For an entry that never matches, the spelling of its key that Codex would find. */
  workingKey?: string;
}
