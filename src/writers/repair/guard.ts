import type { Change } from '../../model/config/change.ts';
import { isProjectFile, profileAt } from '../../model/config/files.ts';
import { type Resolution, resolve } from '../../model/config/resolve.ts';
import { fileAt, type Setup } from '../../model/config/setup.ts';
import { programsIn } from '../../model/programs.ts';
import { loosenings } from '../../model/subjects/access/compare.ts';
import { modeOf } from '../../model/subjects/access/policy.ts';
import { isProfileName } from '../../model/subjects/profiles/names.ts';
import { matchAt } from '../../model/subjects/trust/lookup.ts';
import { entriesAt, type KeyPath, newTable, sameValue, type TomlTable, valueAt } from '../../toml/values.ts';
import { asLastLoaded, NEVER_READ_IN_TABLES, withData } from './last-loaded.ts';

/** No other key has a say in what `loosenings` compares. */
const GUARDED_KEYS = [
  ...NEVER_READ_IN_TABLES,
  'mcp_servers',
  ...['approval_policy', 'approvals_reviewer', 'sandbox_mode', 'features', 'web_search', 'profile', 'profiles'],
];

export function pathsOf(change: Change): KeyPath[] {
  return change.op === 'write' ? [[]] : change.op === 'move' ? [change.from, change.to] : [change.path];
}

/** Codex's defaults differ by trust, so a folder of each level stands in for all the folders that are not this one. */
function inAnyFolder(setup: Setup): Setup[] {
  const folder = ':folder';
  return [undefined, 'trusted', 'untrusted'].map((level) => {
    const projects: TomlTable = level ? { [folder]: { trust_level: level } } : {};
    const user = withData(setup.user, { ...setup.user.doc.data, projects });
    return { ...setup, user, project: { cwd: folder, root: folder, folders: [] } };
  });
}

/** Each way of starting Codex, in each kind of folder, by a name that is the same for two setups. */
function launchesOf(written: Setup, assumeTrust: boolean, files: readonly string[]): Map<string, Resolution> {
  const { setup, defaultProfile } = asLastLoaded(written);
  const here = setup.project.folders.length > 0 ? [setup, ...(assumeTrust ? [{ ...setup, assumeTrust }] : [])] : [];
  const changed = files.map((file) => profileAt(setup, file));
  // A change to overlays alone reaches only those, and any that still selects another.
  const isReached = (name: string): boolean =>
    changed.includes(undefined) || changed.includes(name) || written.overlays.get(name)?.doc.data.profile !== undefined;
  const profiles = [undefined, ...[...setup.overlays.keys()].filter((name) => isProfileName(name) && isReached(name))];
  return new Map(
    [...inAnyFolder(setup), ...here].flatMap((place, index) =>
      profiles.map((profile) => [`${index} ${profile ?? ''}`, resolve(place, profile ?? defaultProfile)] as const),
    ),
  );
}

/** Most fixes leave most launches as they were, and comparing access path by path is slow. */
function isAlike(a: Resolution, b: Resolution): boolean {
  const isSame = (key: string): boolean => key.startsWith('profile') || sameValue(a.merged[key], b.merged[key]);
  return a.access.system === b.access.system && GUARDED_KEYS.every(isSame);
}

/** Asking before every command is gone from Codex. Asking before every write is what stands in for it. */
function withStandIn(before: Resolution, { access }: Resolution): Resolution {
  const isReadOnly = modeOf(access) === 'read-only' && !access.network;
  if (before.approval.policy !== 'untrusted' || !isReadOnly) return before;
  return { ...before, approval: { ...before.approval, policy: 'on-request' } };
}

/** Even an `untrusted` entry turns Codex's default from read-only to writing. */
function newTrust(before: TomlTable, after: TomlTable): string[] {
  if (before.projects === after.projects) return [];
  return entriesAt(after, ['projects']).flatMap(([key]) => {
    const { level } = matchAt(after, key);
    const written = valueAt(before, ['projects', key, 'trust_level']) ?? valueAt(before, ['projects', key]);
    // A mark that Codex could not read is mended, not added.
    const isMended = level === 'untrusted' && typeof written === 'string' && written !== 'trusted';
    return level && level !== matchAt(before, key).level && !isMended
      ? `${key} is ${level}, so commands can write there by default`
      : [];
  });
}

/** Trust was given for what a project's file ran then. */
function newPrograms(before: TomlTable, after: TomlTable): string[] {
  const unnamed = (line: string): string => line.replace(/ \([^(]*\)$/, '');
  const known = new Set(programsIn(before).map(unnamed));
  return programsIn(after).filter((line) => !known.has(unnamed(line)));
}

/** What `changes`, which turn `before` into `after`, allow that was not allowed when the files last loaded. */
export function loosenedBy(changes: readonly Change[], before: Setup, after: Setup): string[] {
  const files = [...new Set(changes.map(({ file }) => file))];
  const inFiles = files.flatMap((file) => {
    const [was = newTable(), is = newTable()] = [before, after].map((setup) => fileAt(setup, file).doc.data);
    return isProjectFile(after, file) ? newPrograms(was, is) : newTrust(was, is);
  });
  if (!changes.flatMap(pathsOf).some(([key]) => key === undefined || GUARDED_KEYS.includes(String(key))))
    return inFiles;
  const assumeTrust = files.some((file) => isProjectFile(after, file));
  const earlier = launchesOf(before, assumeTrust, files);
  const inLaunches = [...launchesOf(after, assumeTrust, files)].flatMap(([name, is]) => {
    const was = earlier.get(name);
    return was && !isAlike(was, is) ? loosenings(withStandIn(was, is), is) : [];
  });
  return [...new Set([...inFiles, ...inLaunches])];
}
