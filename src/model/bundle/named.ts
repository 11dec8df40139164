import type { KeyPath, TomlValue } from '../../toml/values.ts';
import { isScript, relativeName } from '../core/config/files.ts';
import type { ConfigFile } from '../core/config/setup.ts';
import { factsAt } from '../core/keys/facts.ts';
import { HOOKS_KEY, NOTIFY_KEY } from '../core/keys/hooks.ts';
import { type Machine, pathsOn, resolvePath } from '../core/machine.ts';
import { childrenOf, shapeAt } from '../core/schema.ts';
import { holdsSettings, isSkillFile } from './collect.ts';
import { pathsSpeltIn } from './homes.ts';
import { settingsFile } from './settings.ts';

export interface NamedFile {
  path: string;
  /**
   * `reads`: Codex reads the file. `runs`: a hook, `notify` or a script runs the file, or takes it as an argument.
   * `mentions`: the path only appears in some text, and may not be a file at all.
   */
  use: 'reads' | 'runs' | 'mentions';
  /** True if the path may be a folder, such as a Python package. All scripts in that folder are then exported. */
  isPackage?: boolean;
  /** The config key that cannot work without the file. */
  neededAt?: KeyPath;
  /** The config key that names the file, if it does so with a relative path. */
  relativeAt?: KeyPath;
}

function stringsOf(value: TomlValue, key: KeyPath): [KeyPath, string][] {
  if (typeof value === 'string') return [[key, value]];
  return childrenOf(value).flatMap(([step, inner]) => stringsOf(inner, [...key, step]));
}

function inSettings({ path, doc }: ConfigFile, machine: Machine): NamedFile[] {
  const { dirname, isAbsolute, resolve } = pathsOn(machine.platform);
  return stringsOf(doc.data, []).flatMap(([key, text]): NamedFile[] => {
    const { runs, instructs, vital } = factsAt(key);
    // Ignore paths under `skills`: they only say which skill to switch off, and skill folders are exported whole.
    if (!(runs || instructs) || key[0] === 'skills') return [];
    if (shapeAt(key)?.type === 'path') {
      if (key.at(-1) === 'cwd') return [];
      const relativeAt = isAbsolute(text) || text.startsWith('~') ? undefined : key;
      return [{ path: resolvePath(machine, dirname(path), text), use: 'reads', neededAt: key, relativeAt }];
    }
    const use = key[0] === HOOKS_KEY || key[0] === NOTIFY_KEY ? 'runs' : 'mentions';
    const neededAt = use === 'runs' || vital ? key : undefined;
    return pathsSpeltIn(text, machine).map((named) => ({ path: resolve(named), use, neededAt }));
  });
}

/** Finds the settings whose value is a relative path to somewhere outside Codex's home. */
export const pathsLeadingOut = (file: ConfigFile, machine: Machine) =>
  inSettings(file, machine).flatMap(({ path, relativeAt }) =>
    relativeAt && relativeName(machine, machine.codexHome, path) === undefined ? { path, relativeAt } : [],
  );

const groupsOf = (text: string, pattern: RegExp): string[] => [...text.matchAll(pattern)].map(([, name = '']) => name);

/** Matches a file name with an extension, as in `$(dirname "$0")/lib.sh` or `@STYLE.md`. */
const FILE_NAME = /(?<![\w./$-]|> ?)(?:\$\w+\/|\/)?([\w./-]{1,200}\.\w{1,11})(?![\w/])/g;

/** Matches a path that a script loads, maybe with no extension: `require('./lib/common')` or `. "$DIR/common"`. */
const LOADED =
  /(?:["'\s](?=\.\.?\/)|(?:\$(?!HOME)\w+|[)}]"?)\/|\b(?:source|require_relative|require)[ ("']+)([\w./-]{1,200})/g;

const ENDINGS = ['', '.js', '.cjs', '.mjs', '.ts', '.json', '.rb', '.lua', '/index.js', '/index.ts'];

/** Lists a script's Python imports, and the folders that it names in code such as `join(__dirname, 'lib')`. */
function packagesIn(text: string): string[] {
  const modules = groupsOf(text, /^[ \t]*(?:from|import) ([\w., ]+)/gm).flatMap((names) => names.split(/[, ]+/));
  const folders = groupsOf(text, /(?:__file__|__dirname|\w+_dir\b)(.*)/gi).flatMap((rest) =>
    groupsOf(rest, /["']\/?(\w[\w/-]*)["']/g),
  );
  const tops = modules.map((name) =>
    name.replace(/^(\.*)(\w*).*/, (_, dots, top) => '../'.repeat(Math.max(0, dots.length - 1)) + top),
  );
  return [...tops, ...folders].filter((name) => /\w$/.test(name));
}

/** Guesses the relative paths of the files that a script loads. Most of the guessed files will not exist. */
function loadedBy(path: string, text: string): string[] {
  const packages = groupsOf(text, /(?:from |require\()["']([\w@][\w/-]*)["']/g);
  const installed = packages.map((name) => `node_modules/${name}/package.json`);
  return [
    ...groupsOf(text, LOADED).flatMap((name) => ENDINGS.map((ending) => name + ending)),
    ...packagesIn(text).map((name) => `${name}.py`),
    ...(/\.[cm]?[jt]s$/.test(path) ? ['package.json', ...installed] : []),
  ];
}

export function filesNamedBy(path: string, text: string, machine: Machine): NamedFile[] {
  const { basename, resolve } = pathsOn(machine.platform);
  const name = relativeName(machine, machine.codexHome, path) ?? path;
  // A TOML file inside a skill is not a config, so its keys must not add files to the export.
  if (holdsSettings(name) || basename(path) === 'hooks.json') return inSettings(settingsFile(path, text), machine);
  const runs = isScript(path, text);
  // Skills may come from strangers. Marking their paths `mentions` keeps files outside Codex's home out of the export.
  const use = runs && !isSkillFile(name) ? 'runs' : 'mentions';
  const near = path.endsWith('.rules') ? [] : [...groupsOf(text, FILE_NAME), ...(runs ? loadedBy(path, text) : [])];
  // A script in a hidden folder, such as `~/.nvm/nvm.sh`, belongs to an installed tool and so is not exported.
  const isOwnScript = (named: string): boolean =>
    isScript(named) && !relativeName(machine, machine.home, named)?.startsWith('.');
  const beside = (named: string): NamedFile => ({ path: resolve(path, '..', named), use });
  const spelt = (named: string): NamedFile => ({ path: resolve(named), use: isOwnScript(named) ? use : 'mentions' });
  return [
    ...pathsSpeltIn(text, machine).map(spelt),
    ...[...new Set(near)].map(beside),
    ...(use === 'runs' ? packagesIn(text) : []).map((named) => ({ ...beside(named), isPackage: true })),
  ];
}
