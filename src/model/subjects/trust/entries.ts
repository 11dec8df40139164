import { memoize, memoizeByText } from '../../../toml/memoize.ts';
import { isTable, type TomlTable } from '../../../toml/values.ts';
import { isRelative } from '../../core/config/requirements.ts';
import { type TrustEntry, type TrustMatch, trustAt, trustKey } from '../../core/config/trust.ts';
import { PROJECTS_KEY } from '../../core/keys/trust.ts';
import { ancestorsOf, type Host, isHomeRelative, type Machine, pathsOn, resolvePath } from '../../core/machine.ts';

type EntryVerdict = Omit<TrustEntry, keyof TrustMatch>;

/** Matches folders such as `/mnt` and `/home`, whose children are drives or homes that may not be mounted. */
const MOUNT_PARENTS =
  /^(\/(mnt|media(\/[^/]+)?|run\/media(\/[^/]+)?|Volumes|net|nfs|home|Users|workspaces)?|[a-z]:\\(users)?)$/i;
const WINDOWS_PATH = /^([a-z]:[\\/]|\\\\)/i;

function misspelling(key: string, { platform }: Machine): string | undefined {
  const { isAbsolute, resolve } = pathsOn(platform);
  if (isHomeRelative(key)) return 'Codex does not expand ~';
  if (!isAbsolute(key)) return 'the path is not absolute';
  return resolve(key) === key ? undefined : 'the path has a trailing slash or a needless part';
}

/** Says whether a missing folder in `parent` was deleted, or may be on a drive that is not mounted. */
function judgeAbsent(parent: string, { platform }: Machine, host: Host): EntryVerdict {
  const nearest = ancestorsOf(platform, parent).find((folder) => host.kindOf(folder) !== 'missing');
  return nearest !== undefined && !MOUNT_PARENTS.test(nearest) && !isIdleMount(nearest, parent, host)
    ? { state: 'gone', reason: 'the folder no longer exists' }
    : { state: 'elsewhere', reason: 'on another machine, or a drive that is not mounted' };
}

/** Whether `nearest` looks like an unmounted drive's mount point: an empty folder in a likely place. */
function isIdleMount(nearest: string, parent: string, host: Host): boolean {
  const suspect = nearest !== parent || /^\/(mnt|media|run\/media|Volumes)\/|^\/[^/]+$/.test(nearest);
  return suspect && host.namesIn(nearest).length === 0;
}

/** Lists the entries in a file's `[projects]`, and says whether each can match a folder on this machine. */
export function trustEntries(data: TomlTable, machine: Machine, host: Host): TrustEntry[] {
  return isTable(data[PROJECTS_KEY]) ? [...judgedEntries(data[PROJECTS_KEY], machine, host)] : [];
}

/** Judges each trust entry. The result is cached, since each entry needs disk access and a repair reruns the checks. */
const judgedEntries = memoize((projects: TomlTable, machine: Machine, host: Host): TrustEntry[] => {
  const { platform } = machine;
  // Cache by parent folder, since thousands of entries can share a few parents.
  const absentIn = memoizeByText((parent) => judgeAbsent(parent, machine, host));
  const never = (reason: string, folder?: string): EntryVerdict => {
    const real = folder && host.realPath(folder);
    const workingKey = real && trustKey(platform, host.checkoutOf(real)?.main ?? real);
    return { state: 'never-matches', reason, workingKey };
  };
  const judge = (key: string): EntryVerdict => {
    const foreign = platform === 'win32' ? key.startsWith('/') : WINDOWS_PATH.test(key);
    if (foreign) return { state: 'elsewhere', reason: 'a path of another operating system' };
    const wrong = misspelling(key, machine);
    if (wrong) return never(wrong, isRelative(machine, key) ? undefined : resolvePath(machine, '/', key));
    const kind = host.kindOf(key);
    if (kind === 'unknown') return { state: 'elsewhere', reason: 'the folder cannot be reached' };
    if (kind === 'missing' && key.includes('*')) return never('Codex does not expand *');
    if (kind === 'missing') return absentIn(pathsOn(platform).dirname(key));
    if (kind === 'file') return never('it names a file');
    const isReal = trustKey(platform, host.realPath(key) ?? key) === trustKey(platform, key);
    return isReal ? { state: 'ok' } : never('Codex looks up the real path, not one through a link', key);
  };
  return Object.keys(projects).map((key) => ({ ...trustAt({ [PROJECTS_KEY]: projects }, key), ...judge(key) }));
});

/** An `untrusted` entry is kept even when its folder is gone, in case that folder comes back. */
export function canBePruned(entry: TrustEntry): boolean {
  return entry.state === 'gone' && entry.level !== 'untrusted';
}
