import { Failure } from '../failure.ts';
import { isWithin, type Machine, overlayName, overlayPath, pathsOn } from '../machine.ts';

/** The fields of a `Setup` that are needed to work out a file's kind from its path. */
interface Home {
  machine: Machine;
  user: { path: string };
  userHooks?: { path: string };
  texts?: ReadonlyMap<string, unknown>;
}

interface KindOfFile {
  /** How the file is parsed and edited. `text` files, such as rules and AGENTS.md, are merged line by line. */
  format: 'toml' | 'json' | 'text';
  /** Describes the file in messages, after "It is". */
  noun: string;
  isAt(path: string, home: Home): boolean;
}

/** The profile whose `NAME.config.toml` is at `path`, whether or not the file exists yet. */
export function profileAt({ machine }: Pick<Home, 'machine'>, path: string): string | undefined {
  const name = overlayName(machine.platform, path);
  return name !== undefined && overlayPath(machine, name) === path ? name : undefined;
}

const endingIn =
  (ending: RegExp) =>
  (path: string, { machine }: Home): boolean =>
    ending.test(path.replaceAll(pathsOn(machine.platform).sep, '/'));

/** Whether this is the file in which `codex-setup apply` records the settings it wrote. Diffs never show this file. */
export const isApplyRecord = (path: string): boolean => /[\\/]applied[\\/][\da-f]{16}-\d+$/.test(path);

/** The kinds of file that codex-setup reads and writes. A path belongs to the first kind that matches. */
export const FILE_KINDS = {
  user: { format: 'toml', noun: 'a base config', isAt: (path, { user }) => path === user.path },
  profile: { format: 'toml', noun: "a profile's file", isAt: (path, home) => profileAt(home, path) !== undefined },
  project: { format: 'toml', noun: "a project's file", isAt: endingIn(/\/\.codex\/config\.toml$/) },
  requirements: { format: 'toml', noun: "an administrator's policy", isAt: endingIn(/\/requirements\.toml$/i) },
  hooks: {
    format: 'json',
    noun: 'a list of hooks',
    isAt: (path, home) => path === home.userHooks?.path || endingIn(/\/hooks\.json$/)(path, home),
  },
  rules: { format: 'text', noun: 'a list of command rules', isAt: endingIn(/\.rules$/) },
  instructions: { format: 'text', noun: 'instructions for the model', isAt: endingIn(/\/AGENTS(\.override)?\.md$/) },
  applied: { format: 'text', noun: 'a record of what `apply` brought', isAt: isApplyRecord },
  // A script or other file that a setting points to. Any exportable path in Codex's home matches, even if no setting
  // points to it, because `undo` may have to restore the file when the setting is gone.
  named: {
    format: 'text',
    noun: 'a role, a script or another file that your setup names',
    isAt: (path, { machine }) => isPortable(relativeName(machine, machine.codexHome, path) ?? ''),
  },
  // A sub-agent role file outside Codex's home can have any path, so it matches only once it is loaded into `texts`.
  role: {
    format: 'text',
    noun: "a role's file",
    isAt: (path, { texts }) => path.endsWith('.toml') && texts?.has(path) === true,
  },
} as const satisfies Record<string, KindOfFile>;

export type FileKind = keyof typeof FILE_KINDS;

const KINDS = Object.keys(FILE_KINDS) as FileKind[];

export function findFileKind(home: Home, path: string): FileKind | undefined {
  return KINDS.find((kind) => FILE_KINDS[kind].isAt(path, home));
}

export function fileKindOf(home: Home, path: string): FileKind {
  const kind = findFileKind(home, path);
  if (kind) return kind;
  throw new Failure('This is no file that Codex reads.', 'Nothing was written.', { file: path });
}

export function formatOf(home: Home, path: string): KindOfFile['format'] {
  return FILE_KINDS[fileKindOf(home, path)].format;
}

export function isProjectFile(home: Home, path: string): boolean {
  return findFileKind(home, path) === 'project';
}

/** Whether the file holds settings, as opposed to an administrator's requirements, hooks, rules or instructions. */
export function isConfigKind(kind: FileKind | undefined): kind is 'user' | 'profile' | 'project' {
  return kind === 'user' || kind === 'profile' || kind === 'project';
}

/** Files and folders in Codex's home that the user does not write: history, caches, logs and managed config. */
const CODEX_OWN =
  /^(history\.jsonl|session_index\.jsonl|(archived_)?sessions|shell_snapshots|logs?|\.?tmp|cache|memories|secrets|plugins|packages|worktrees|\.sandbox.*|.*\.sqlite.*|(version|config|models_cache|cloud-.*|\.codex-global-state)\.json|installation_id|managed_config\.toml)$/i;
/** File and folder names that are never exported, such as `auth.json`, `.ssh` and `node_modules`. */
const PRIVATE = /^(auth\.json.*|\.credentials\.json|\.env.*|\.(ssh|aws|gnupg|netrc|git|codex)|node_modules)$/i;
/** Path segments that are unsafe to write to: `..`, and Windows aliases for other files, such as `PROGRA~1`. */
const UNSAFE = /^$|[. ]$|[\\:\p{Cc}]|~\d/u;

/** The path from `folder` down to `path`, with `/` on every platform. Undefined for a path outside it. */
export function relativeName({ platform }: Machine, folder: string, path: string): string | undefined {
  const { relative, sep } = pathsOn(platform);
  return isWithin(platform, folder, path) ? relative(folder, path).replaceAll(sep, '/') : undefined;
}

export const isPrivateName = (part: string): boolean => PRIVATE.test(part);

/** Whether codex-setup may export or write this file in Codex's home. False for logins, caches and logs. */
export function isPortable(name: string): boolean {
  const parts = name.split('/');
  return !CODEX_OWN.test(parts[0] ?? '') && !parts.some((part) => PRIVATE.test(part) || UNSAFE.test(part));
}

export const isTextDocument = (path: string): boolean => /\.(md|markdown|txt)$/i.test(path);

export function isScript(path: string, text = ''): boolean {
  return (
    /\.((ba|z|fi)?sh|py|[cm]?[jt]s|rb|pl|lua|ps1|cmd|bat|awk|jq|applescript)$/i.test(path) || text.startsWith('#!')
  );
}
