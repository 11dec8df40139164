import { findKind } from '../config/files.ts';
import { canTravel, isProse, isScript, nameIn } from '../config/home-files.ts';
import type { Host } from '../host.ts';
import { type Machine, overlayName, pathsOn, shortPath, userFilePath } from '../paths.ts';
import { isSecretName } from '../secrets/names.ts';
import { isProfileName } from '../subjects/profiles/names.ts';
import { filesNamedBy, type NamedFile } from './named.ts';

export interface BundleFile {
  /** Its path in the bundle, which is its path in Codex's home too, with `/` between the parts. */
  name: string;
  text: string;
  isExecutable: boolean;
  /** Where the setup names it, if that is outside Codex's home. */
  outsideAt?: string;
}

/** A file, or a part of one, that does not move. */
export interface LeftBehind {
  file: string;
  what?: string;
  reason: string;
}

export interface Bundle {
  files: BundleFile[];
  leftBehind: LeftBehind[];
}

/** Gives a file, or the reason that it cannot move, or undefined if there is no such file. */
export type Loader = (name: string, path: string) => Pick<BundleFile, 'text' | 'isExecutable'> | string | undefined;

/** The folder of a bundle that holds the files from elsewhere in the home folder. */
export const OUTSIDE = 'outside';

/** Every text file in these moves. */
const OWN_FOLDERS = ['skills', 'prompts'];

const TOP_FILES = ['config.toml', 'hooks.json', 'AGENTS.md', 'AGENTS.override.md'];
/** A folder that links to its parent has no bottom. */
const MAX_DEPTH = 6;

/** The files at any depth below the folder `name`. Hidden ones are Codex's own, as `skills/.system` is, or a tool's. */
function namesBelow(folder: string, name: string, host: Host, depth = MAX_DEPTH): string[] {
  if (host.kindOf(`${folder}/${name}`) !== 'folder')
    return host.kindOf(`${folder}/${name}`) === 'missing' ? [] : [name];
  const entries = depth > 0 ? host.namesIn(`${folder}/${name}`) : [];
  return entries
    .filter((entry) => !/^(\.|node_modules$|__pycache__$)/.test(entry))
    .flatMap((entry) => namesBelow(folder, `${name}/${entry}`, host, depth - 1));
}

/** The files in `folder` that Codex finds by their names alone. */
function standardNames(machine: Machine, folder: string, host: Host): string[] {
  const rules = host.namesIn(`${folder}/rules`).filter((name) => name.endsWith('.rules'));
  return [
    ...TOP_FILES,
    ...host.namesIn(folder).filter((name) => isProfileName(overlayName(machine.platform, name) ?? '')),
    ...rules.map((name) => `rules/${name}`),
    ...namesBelow(folder, 'agents', host).filter((name) => name.endsWith('.toml')),
  ];
}

/** A command may also name a key, a database or a log. */
function isSetupFile(name: string, text: string): boolean {
  const stem = name.replace(/.*\/|\.\w+$/g, '');
  return isScript(name, text) || ((isProse(name) || /\.(json|toml|ya?ml)$/.test(name)) && !isSecretName(stem));
}

/**
 * The setup that `folder` holds: Codex's own files, and each file that those name. `folder` is Codex's home or a
 * bundle, and in both the texts that `load` gives speak of this machine.
 */
export function collect(machine: Machine, folder: string, host: Host, load: Loader): Bundle {
  const { join } = pathsOn(machine.platform);
  const home = { machine, user: { path: userFilePath(machine) } };
  const files = new Map<string, BundleFile>();
  const left = new Map<string, LeftBehind>();
  const standard = standardNames(machine, folder, host);
  const skillsAndPrompts = OWN_FOLDERS.flatMap((name) => namesBelow(folder, name, host));
  const queue = [...standard, ...skillsAndPrompts].map(
    (name): NamedFile => ({ path: join(machine.codexHome, name), use: 'reads' }),
  );
  for (const { path, use } of queue) {
    const inside = nameIn(machine, machine.codexHome, path);
    const inHome = nameIn(machine, machine.home, path);
    const name = inside ?? (inHome && use !== 'mentions' ? `${OUTSIDE}/${inHome}` : undefined);
    const leave = (reason: string): unknown => left.set(path, { file: inside ?? shortPath(machine, path), reason });
    if (!name || files.has(name)) continue;
    const kind = findKind(home, join(machine.codexHome, name));
    if (!canTravel(name) || !(standard.includes(name) || kind === 'named' || kind === 'instructions')) {
      if (use !== 'mentions' && host.kindOf(join(folder, name)) === 'file') leave("it is private, or Codex's own");
      continue;
    }
    const file = load(name, path);
    if (file === undefined) continue;
    if (typeof file === 'string') leave(file);
    else if (use !== 'reads' && !(inside ? isSetupFile : isScript)(name, file.text))
      leave('it is no script, and may be private');
    else {
      left.delete(path);
      files.set(name, { ...file, name, outsideAt: inside ? undefined : path });
      queue.push(...filesNamedBy(path, file.text, machine));
    }
  }
  return { files: [...files.values()], leftBehind: [...left.values()] };
}

/** A skill may have dozens of files, and is listed as its folder. */
export const shownName = (name: string): string => /^skills\/[^/]+\//.exec(name)?.[0] ?? name;

/** Whether it is a config, a profile or a role. Any other TOML file, such as a skill's, moves as it is. */
export const holdsSettings = (name: string): boolean =>
  name.endsWith('.toml') && !OWN_FOLDERS.some((folder) => name.startsWith(`${folder}/`));
