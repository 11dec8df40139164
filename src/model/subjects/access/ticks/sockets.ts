import type { Edit } from '../../../../toml/edits.ts';
import { setOrRemove } from '../../../core/config/change.ts';
import type { Resolution } from '../../../core/config/resolve.ts';
import type { Setup } from '../../../core/config/setup.ts';
import { ALL_UNIX_SOCKETS, UNIX_SOCKETS } from '../../../core/keys/access.ts';
import { inCodexHome, isWithin, resolvePath, shortPath } from '../../../core/machine.ts';
import { hasOwnTemp, OWN_TEMP_FOLDER, SHARED_MEMORY, TEMP_PATHS, writesProject } from '../../../core/sandbox/policy.ts';
import { hidesHome } from './home.ts';
import { inEachCodexHome } from './home-reads.ts';
import { isLoopback } from './hosts.ts';
import { isProjectRelative, profileIn, rulesAt, switchTick, type TickSite } from './tick.ts';

/** Where a Linux desktop keeps the sockets of ssh-agent, Docker, D-Bus, tmux and databases. */
const SOCKET_FOLDERS = ['~', '/tmp', '/run', '/var/run', '/var/lib', '/var/tmp', '/nix/var/nix/daemon-socket'];

/** Whether a folder contains the user's Unix sockets. Most of /run counts, since it holds little else. */
function holdsSockets({ machine, computer }: Setup, spelt: string): boolean {
  const path = resolvePath(machine, machine.home, spelt);
  const folders = [...SOCKET_FOLDERS, computer?.env.TMPDIR || '/tmp', computer?.env.XDG_RUNTIME_DIR || '/run'];
  return (
    [':root', ...TEMP_PATHS].includes(spelt) ||
    /^(\/var)?\/run\/(?!media\/|current-system|wrappers\/)/.test(path) ||
    folders.some((folder) => isWithin(machine.platform, path, resolvePath(machine, '/', folder)))
  );
}

/** Finds a readable folder that holds the user's Unix sockets. Read access is enough to connect to one. */
export function folderWithSockets({ setup, access }: Resolution): string | undefined {
  const readable = access.rules.flatMap(({ path, grant, inRoots }) => (grant === 'deny' || inRoots ? [] : path));
  return [...readable, ...access.roots].find((path) => holdsSockets(setup, path));
}

/**
 * The edits that allow Unix sockets in a permission profile. On macOS we allow the sockets in one folder. On Linux,
 * Codex can only allow all sockets. There we also make /dev/shm writable, which Python's multiprocessing needs.
 */
export function socketEdits(setup: Setup, profile: readonly string[], on: boolean): Edit[] {
  const { machine } = setup;
  const folders = inEachCodexHome(setup, OWN_TEMP_FOLDER);
  const set = (key: string[], value: string | true): Edit => setOrRemove([...profile, ...key], on ? value : undefined);
  const grants = folders.map((path) => set(['filesystem', shortPath(machine, path)], 'write'));
  if (machine.platform === 'darwin')
    return [...grants, ...folders.map((path) => set(['network', UNIX_SOCKETS, path], 'allow'))];
  return [...grants, set(['network', ALL_UNIX_SOCKETS], true), set(['filesystem', SHARED_MEMORY], 'write')];
}

const isMac = ({ setup }: TickSite): boolean => setup.machine.platform === 'darwin';

export const SOCKETS_TICK = switchTick({
  flag: 'allow',
  id: 'sockets',
  label: 'Tests can use Unix sockets',
  means: "tsx, Playwright and a test's own database work. Your Docker, SSH agent and databases stay out of reach.",
  cost: 'On Linux it hides your home folder, /run and /tmp: commands get another temp folder, which nothing empties. They share your /dev/shm and any socket in a project.',
  needs: 'profile',
  isLocal: true,
  usesStartUp: true,
  brings: (site, { host }) => ({
    allow: host.some(isLoopback) ? [] : ['localhost'],
    hide: isMac(site) ? [] : ['home'],
  }),
  isOn: (site) => hasOwnTemp({ rules: rulesAt(site) }),
  turn: (site, on) => {
    const { setup, profile = [] } = site;
    const temp = hidesHome(profileIn(site)) && !isMac(site) ? TEMP_PATHS : [];
    // Codex ignores a write rule for a missing folder, so create the temp folder by writing an `.about` file in it.
    // Never rewrite that file: a command may have replaced it.
    const folder = inCodexHome(setup.machine, OWN_TEMP_FOLDER);
    const isMissing = on && setup.computer?.host.kindOf(folder) === 'missing';
    const text = "The temp folder of Codex's commands. You can delete what is in it.\n";
    return [
      ...temp.map((path) => setOrRemove([...profile, 'filesystem', path], on ? undefined : 'write')),
      ...socketEdits(setup, profile, on),
      ...(isMissing ? [{ op: 'write', file: `${folder}/.about`, text } as const] : []),
    ];
  },
  conflicts: (site, { hide, network, writable }) => {
    const { setup, given } = site;
    const exposed = !isMac(site) && writable.find((path) => !isProjectRelative(path) && holdsSockets(setup, path));
    return [
      [setup.machine.platform === 'win32', 'Codex has no setting for Unix sockets on Windows.', 'Leave them out.'],
      [!writesProject(given.access), 'Unix sockets need access that edits the project.', 'Add --permissions default.'],
      [
        !isMac(site) && !hide.includes('home'),
        'Unix sockets need your home folder hidden, or commands could reach your own.',
        'Give up both, as with --allow none --hide none.',
      ],
      [network.length > 0, 'The whole network opens every Unix socket already.', 'Give one of the two.'],
      [!!exposed, `With ${exposed} writable, commands could reach your own Unix sockets.`, 'Give a folder inside it.'],
    ];
  },
});
