import { findFileKind, isPortable, isScript, isTextDocument, relativeName } from '../core/config/files.ts';
import {
  type Host,
  inCodexHome,
  type Machine,
  overlayName,
  pathsOn,
  shortPath,
  userFilePath,
} from '../core/machine.ts';
import { isSecretName } from '../core/secrets/names.ts';
import { isProfileName } from '../subjects/profiles/index.ts';
import { withMarks } from './homes.ts';
import { filesNamedBy, type NamedFile } from './named.ts';

/** The folders in Codex's home whose text files are all exported. */
export const SKILL_FOLDERS = ['skills', 'prompts'];

export const isSkillFile = (name: string): boolean => SKILL_FOLDERS.some((folder) => name.startsWith(`${folder}/`));

/** Whether a file in a bundle holds settings: the base config, a profile or a sub-agent's role. */
export const holdsSettings = (name: string): boolean => name.endsWith('.toml') && !isSkillFile(name);

/** The name to show for a file in a report. A skill may have dozens of files, so only its folder is shown. */
export const shownName = (name: string): string => /^skills\/[^/]+\//.exec(name)?.[0] ?? name;

const KEY_FILE = /(^|\/)id_(rsa|dsa|ecdsa|ed25519)\w*$|\.(env|key|pem|ppk)$/i;

/** The reason not to export a file that may be private, such as `token.txt` or a log. Undefined if it is safe. */
export function whyPrivate(name: string, text: string, use: NamedFile['use']): string | undefined {
  if (isScript(name, text) || (use === 'reads' && (!isSkillFile(name) || /\.md$/i.test(name)))) return undefined;
  if (KEY_FILE.test(name) || isSecretName(name.replace(/.*\/|\.\w+$/g, '')))
    return 'its name is that of a key or a login';
  const isSetupFile =
    isTextDocument(name) || /\.(json|toml|ya?ml)$/.test(name) || (use === 'runs' && /\/[\w-]+$/.test(name));
  return use === 'reads' || (isSetupFile && !name.startsWith(`${OUTSIDE_FOLDER}/`))
    ? undefined
    : 'it is no script, and may be private';
}

/**
 * Whether a link inside a skill points outside that skill. Following such links would let a stranger's skill export any
 * file of the user's. Links to a whole skill or to a file of the same name are fine: dotfile managers make those.
 */
function leavesSkill(machine: Machine, folder: string, name: string, host: Host): boolean {
  const real = isSkillFile(name) ? host.realPath(`${folder}/${name}`) : undefined;
  if (real === undefined) return false;
  const parts = name.split('/');
  const roots = parts
    .map((_, index) => `${folder}/${parts.slice(0, index + 1).join('/')}`)
    .filter((path, index) => index === 1 || (index > 1 && host.kindOf(`${path}/SKILL.md`) === 'file'));
  const isInside = roots.some((root) => relativeName(machine, host.realPath(root) ?? root, real) !== undefined);
  return !isInside && !real.replaceAll('\\', '/').endsWith(`/${parts.slice(1).join('/')}`);
}

export interface BundleFile {
  /** The file's path inside the export folder, with `/` separators. It has the same path inside Codex's home. */
  name: string;
  text: string;
  isExecutable: boolean;
  /** The file's original path, if that is outside Codex's home. */
  outsideAt?: string;
  /** The paths of the other files that this file refers to. */
  names: string[];
}

/** A file, or a part of a file, that is not exported or applied. */
export interface LeftBehind {
  file: string;
  what?: string;
  reason: string;
}

/** Names a file or setting that an export left out. Home paths become placeholders, so every machine gets one name. */
export const heldBackName = (machine: Machine, file: string, what?: string): string =>
  what === undefined ? file : `${file}: ${withMarks(what, machine).replace(/["'\\]/g, '')}`;

export interface Bundle {
  files: BundleFile[];
  /** The files that were found but left out of the bundle, keyed by path. */
  leftBehind: Map<string, LeftBehind & { name: string }>;
}

/** Reads a file to export or apply. Returns a reason if it must be left out, and undefined if it is missing. */
export type BundleLoader = (
  name: string,
  path: string,
  use: NamedFile['use'],
) => Pick<BundleFile, 'text' | 'isExecutable'> | string | undefined;

/** The export's subfolder for files that are in the user's home but not in Codex's home, such as `~/bin/notify.sh`. */
export const OUTSIDE_FOLDER = 'outside';

const TOP_FILES = ['config.toml', 'hooks.json', 'AGENTS.md', 'AGENTS.override.md'];

/**
 * Lists the files at any depth below `top`. A folder link that is unsafe to follow is listed as if it were a file.
 * Hidden files are skipped, since they belong to Codex (such as `skills/.system`) or to another tool.
 */
function namesBelow(machine: Machine, folder: string, top: string, host: Host): string[] {
  const root = host.realPath(folder) ?? folder;
  const walk = (name: string, above: readonly string[]): string[] => {
    const path = `${folder}/${name}`;
    if (host.kindOf(path) === 'missing') return [];
    if (host.kindOf(path) !== 'folder') return [name];
    const real = host.realPath(path) ?? path;
    const leavesBundle = folder !== machine.codexHome && relativeName(machine, root, real) === undefined;
    if (leavesBundle || leavesSkill(machine, folder, name, host)) return [name];
    // Do not follow a link to a parent folder, or the walk would never end.
    return (above.includes(real) ? [] : host.namesIn(path))
      .filter((entry) => !/^(\.|node_modules$|__pycache__$)/.test(entry))
      .flatMap((entry) => walk(`${name}/${entry}`, [...above, real]));
  };
  return walk(top, [root]);
}

/** The files in `folder` that Codex loads by their standard names, without any setting that names them. */
function standardNames(machine: Machine, folder: string, host: Host): string[] {
  const isRole = (name: string): boolean => name.endsWith('.toml') || host.kindOf(`${folder}/${name}`) === 'folder';
  return [
    ...TOP_FILES,
    ...host.namesIn(folder).filter((name) => isProfileName(overlayName(machine.platform, name) ?? '')),
    ...host.namesIn(`${folder}/rules`).flatMap((name) => (name.endsWith('.rules') ? `rules/${name}` : [])),
    ...namesBelow(machine, folder, 'agents', host).filter(isRole),
  ];
}

/**
 * Collects Codex's standard files from `folder`, and every file that they name. `folder` is Codex's home or an exported
 * bundle. Either way, `load` must return texts that use this machine's paths.
 */
export function collectBundle(
  machine: Machine,
  folder: string,
  host: Host,
  load: BundleLoader,
  skillFolders = SKILL_FOLDERS,
): Bundle {
  const { dirname, basename, join } = pathsOn(machine.platform);
  const home = { machine, user: { path: userFilePath(machine) } };
  const files = new Map<string, BundleFile>();
  const leftBehind: Bundle['leftBehind'] = new Map();
  const standard = standardNames(machine, folder, host);
  const starts = [...standard, ...skillFolders.flatMap((name) => namesBelow(machine, folder, name, host))];
  const queue = starts.map((name): NamedFile => ({ path: inCodexHome(machine, name), use: 'reads' }));
  /** Returns a file's `name` inside the bundle, and the path on disk (`at`) to read it from. */
  const locate = ({ path, use }: NamedFile) => {
    const inside = relativeName(machine, machine.codexHome, path);
    const inHome = inside === undefined && use !== 'mentions' ? relativeName(machine, machine.home, path) : undefined;
    const name = inside ?? (inHome && `${OUTSIDE_FOLDER}/${inHome}`);
    return { inside, name, at: folder === machine.codexHome ? path : `${folder}/${name}` };
  };
  const existing = (named: NamedFile): NamedFile[] => {
    const { name, at } = locate(named);
    const kind = name ? host.kindOf(at) : 'missing';
    if (kind !== 'folder') return kind === 'missing' ? [] : [named];
    const below = named.isPackage ? namesBelow(machine, dirname(at), basename(at), host) : [];
    return below.flatMap((inner) => (isScript(inner) ? { path: join(named.path, '..', inner), use: named.use } : []));
  };
  for (const named of queue) {
    const { path, use } = named;
    const { inside, name, at } = locate(named);
    if (!name || files.has(name)) continue;
    const leave = (reason: string): unknown =>
      leftBehind.set(path, { name, file: inside ?? shortPath(machine, path), reason });
    const kind = findFileKind(home, inCodexHome(machine, name));
    if (!isPortable(name) || !(kind === 'named' || kind === 'instructions' || standard.includes(name))) {
      if (use !== 'mentions' && host.kindOf(at) === 'file') leave("it is private, or Codex's own");
      continue;
    }
    const file = leavesSkill(machine, folder, name, host) ? 'it links to outside its skill' : load(name, path, use);
    if (typeof file === 'string') leave(file);
    else if (file) {
      const others = filesNamedBy(path, file.text, machine).flatMap(existing);
      leftBehind.delete(path);
      const names = others.map((other) => other.path);
      files.set(name, { ...file, name, outsideAt: inside ? undefined : path, names });
      queue.push(...others);
    }
  }
  return { files: [...files.values()], leftBehind };
}
