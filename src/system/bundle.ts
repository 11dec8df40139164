import { createHash } from 'node:crypto';
import { lstatSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { BundleLoader } from '../model/bundle/collect.ts';
import type { Change } from '../model/core/config/change.ts';
import { isPortable, isPrivateName, relativeName } from '../model/core/config/files.ts';
import type { SourceFile } from '../model/core/config/setup.ts';
import { UsageFailure } from '../model/core/failure.ts';
import type { Machine } from '../model/core/machine.ts';
import { entriesAt, stringAt, stringsAt, type TomlValue, valueAt } from '../toml/values.ts';
import { attempt } from './errors.ts';
import { host, realTarget } from './host.ts';
import { readSource, readText } from './read.ts';
import { stateFolder } from './state-folder.ts';

export const MANIFEST = 'codex-setup.json';
const VERSION = 1;

/** The manifest that `export --all` writes beside the exported files. `apply` also accepts a folder without one. */
interface Manifest {
  /** The path of Codex's home relative to the user's home folder. Undefined if it lay elsewhere. */
  codexHome?: string;
  /** The SHA-256 of each exported file, so that the next export can tell which files it may replace. */
  files: Record<string, string>;
  /** Identifies the Codex home that was exported, so that `apply` recognises the export even after it is moved. */
  id?: string;
  /** The names of the files, settings and hooks that exist in Codex's home but could not be exported. */
  heldBack: string[];
}

export const manifestText = (manifest: Manifest): string =>
  `${JSON.stringify({ version: VERSION, ...manifest }, null, 2)}\n`;

/** Whether `name` resolves, through links, to a path outside `folder` or to a file that is never exported. */
export function isUnsafeLink(machine: Machine, folder: string, name: string): boolean {
  const real = relativeName(machine, realTarget(folder), realTarget(join(folder, name)));
  return real === undefined || !isPortable(real) || isLogin(machine, join(folder, name));
}

/** Whether `path` is Codex's login file. Comparing inodes catches both symbolic and hard links to it. */
function isLogin({ codexHome }: Machine, path: string): boolean {
  const statsOf = (one: string) => attempt(() => statSync(one, { bigint: true }));
  const [login, file] = [statsOf(join(codexHome, 'auth.json')), statsOf(path)];
  return login !== undefined && login.ino === file?.ino && login.dev === file.dev;
}

export function readManifest(machine: Machine, folder: string): Manifest {
  const file = join(folder, MANIFEST);
  const text = isUnsafeLink(machine, folder, MANIFEST) ? '' : readText(file);
  if (text === undefined) return { codexHome: '.codex', files: {}, heldBack: [] };
  const data: TomlValue | undefined = attempt(() => JSON.parse(text, (_, value) => value ?? undefined));
  if (valueAt(data, ['version']) !== VERSION) {
    const remedy = 'Upgrade codex-setup, or delete this file and export again. Nothing was written.';
    throw new UsageFailure('It is damaged, or was written by a newer codex-setup.', remedy, { file });
  }
  const files = entriesAt(data, ['files']).map(([name, hash]) => [name, String(hash)]);
  return {
    codexHome: stringAt(data, ['codexHome']),
    files: Object.fromEntries(files),
    id: stringAt(data, ['id']),
    heldBack: stringsAt(data, ['heldBack']),
  };
}

export const NOT_TEXT = 'it cannot be read as UTF-8 text of up to 2 MiB';

/** Reads a text file. A `#!` script counts as executable, since archives and Windows checkouts lose the mode bit. */
export function readBundleFile(path: string): ReturnType<BundleLoader> {
  if (host.kindOf(path) === 'missing' || host.kindOf(path) === 'folder') return undefined;
  const { text } = readSource(path);
  if (text === undefined || text.includes('\0')) return NOT_TEXT;
  return { text, isExecutable: text.startsWith('#!') || (statSync(path).mode & 0o100) !== 0 };
}

/** Reads the files to export. Follows symlinks, which dotfile managers create, but refuses a link to a private file. */
export const homeLoader =
  (machine: Machine): BundleLoader =>
  (name, path) => {
    const real = realTarget(path);
    const inside = relativeName(machine, realTarget(machine.codexHome), real);
    // `.codex` in the path does not make a file private, since a dotfiles repository may have such a folder too.
    const isPrivate = real.split(/[\\/]/).some((part) => part !== '.codex' && isPrivateName(part));
    if ((inside === undefined ? isPrivate : !isPortable(inside)) || isLogin(machine, path))
      return host.kindOf(path) === 'file' ? 'it links to a private file' : undefined;
    if (name.endsWith('.rules') && attempt(() => lstatSync(path).isSymbolicLink()))
      return 'it is a link, and Codex never loads such a rules file';
    return readBundleFile(path);
  };

export const hashOf = (text: string): string => createHash('sha256').update(text).digest('hex');

/** We cannot save or undo a file over 2 MiB, so `apply`'s record of copied files is stored in parts of this size. */
const RECORD_PART = /.{1,500000}/gsu;

/** Reads the record of which files `apply` last copied from an exported folder. Finds it by `id`, or else by path. */
export function readApplied(machine: Machine, folder: string, id: string | undefined) {
  const start = join(stateFolder(machine.home), 'applied', hashOf(realTarget(machine.codexHome)).slice(0, 16));
  const parts: SourceFile[] = [];
  while (host.kindOf(`${start}-${parts.length}`) === 'file') parts.push(readSource(`${start}-${parts.length}`));
  const data: TomlValue | undefined = attempt(() => JSON.parse(parts.map(({ text }) => text).join('')));
  const records = Array.isArray(data) ? data : [];
  const path = realTarget(folder);
  const own =
    records.find((record) => id && stringAt(record, ['id']) === id) ??
    records.find((record) => stringAt(record, ['path']) === path);
  return {
    parts,
    files: own ? new Map(entriesAt(own, ['files']).map(([name, text]) => [name, String(text)])) : undefined,
    /** Returns the writes that record `files` as applied. Save them along with the files, so `undo` reverts both. */
    changesFor(files: ReadonlyMap<string, string>): Change[] {
      const record = { id, path, files: Object.fromEntries([...files].sort(([a], [b]) => (a < b ? -1 : 1))) };
      const all = own ? records.map((other) => (other === own ? record : other)) : [...records, record];
      const texts = JSON.stringify(all).match(RECORD_PART) ?? [];
      const length = host.canWriteIn(dirname(start)) ? Math.max(texts.length, parts.length) : 0;
      return Array.from({ length }, (_, index) => ({ op: 'write', file: `${start}-${index}`, text: texts[index] }));
    },
  };
}
