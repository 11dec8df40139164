import * as fs from 'node:fs';
import { basename, join } from 'node:path';
import { parse, stringify } from 'smol-toml';
import { CURRENT, OLDEST } from './codex.ts';
import { quickStartMounts, quickStartVariables } from './quick-start.ts';

const PORT = 18_080;

/** Stands for the network and the user's own servers, and answers "reached". A session can reach nothing else. */
export const SERVER_URL = `http://127.0.0.1:${PORT}`;

const uidIn = (world) => (world.unprivileged ? 1000 : process.getuid());

/** The scripted provider goes in the system layer, since a flag can make plain `codex` bypass its background server. */
function writeSystemLayer(world, folder, { javascript }) {
  if (fs.existsSync(join(world.root, 'etc'))) fs.cpSync(join(world.root, 'etc'), folder, { recursive: true });
  const file = join(folder, 'config.toml');
  const own = parse(world.read(file) ?? '');
  const layer = {
    ...own,
    model_provider: 'offline',
    model_providers: { ...own.model_providers, offline: { name: 'offline', base_url: `${SERVER_URL}/v1` } },
    check_for_update_on_startup: false,
    analytics: { enabled: false },
    // Codex would otherwise unpack its own skills into each new home.
    skills: { bundled: { enabled: false }, ...own.skills },
    // Plain `codex` would otherwise count the tips that it shows in the user's config.
    tui: { animations: false, show_tooltips: false, ...own.tui },
    // No model of the oldest release calls tools from JavaScript unless this flag is on.
    features: {
      plugins: false,
      apps: false,
      ...(javascript && world.release === OLDEST && { code_mode: true }),
      ...own.features,
    },
  };
  world.write(file, stringify(layer));
}

/**
 * The machine's /etc, which login shells read, with our own system layer and a user whose home is the world's. The rest
 * are links into a single mount, since Codex's sandbox rereads the whole table of mounts for each mount that it makes.
 */
function etcMounts(world, folder, options) {
  writeSystemLayer(world, join(folder, 'codex'), options);
  const user = ['user', 'x', uidIn(world), process.getgid(), '', world.home, `/bin/${options.shell}`];
  world.write(join(folder, 'passwd'), `${user.join(':')}\n`);
  const ours = ['codex', 'passwd'];
  const kept = fs.readdirSync('/etc', { withFileTypes: true }).filter(({ name }) => !ours.includes(name));
  return [
    ['--tmpfs', '/etc', '--ro-bind', '/etc', '/etc/.machine'],
    ...ours.map((name) => ['--ro-bind', join(folder, name), join('/etc', name)]),
    ...kept.map((entry) => {
      const path = join('/etc', entry.name);
      return ['--symlink', entry.isSymbolicLink() ? fs.readlinkSync(path) : join('.machine', entry.name), path];
    }),
  ].flat();
}

/** The background server keeps its sockets in /tmp, whatever TMPDIR says, and leaves them there when it is killed. */
function socketMounts(world) {
  const folder = `/tmp/codex-daemon-${uidIn(world)}`;
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  return ['--perms', '0700', '--tmpfs', folder];
}

/** Mounts the release where plain `codex` would first copy its 400 MB, to run the background server from there. */
export function serverCopyMounts(world) {
  const packages = join(world.env.CODEX_HOME, 'packages/app-server-daemon');
  const copy = join(packages, 'releases', `${world.release.version}-${basename(world.release.root)}`);
  if (!fs.existsSync(copy)) {
    fs.mkdirSync(copy, { recursive: true });
    fs.symlinkSync(copy, join(packages, 'current'));
  }
  return ['--ro-bind', world.release.root, copy];
}

/**
 * The same world, with its commands in namespaces that end all their processes together, and whose only way out is
 * `SERVER_URL`. That leads to the Unix socket `model` in `folder`.
 */
export function isolate(world, folder, { mounts, ...options }) {
  const namespaces = [
    ...['--dev-bind', '/', '/', '--unshare-net', '--unshare-pid', '--proc', '/proc', '--die-with-parent'],
    ...(world.unprivileged ? ['--unshare-user', '--uid', '1000', '--cap-drop', 'ALL'] : []),
    ...etcMounts(world, folder, options),
    ...socketMounts(world),
    ...['--tmpfs', '/dev/shm', ...quickStartMounts()],
    ...mounts,
  ];
  const relay = [process.execPath, join(import.meta.dirname, 'relay.cjs'), String(PORT), join(folder, 'model')];
  return {
    ...world,
    env: { ...world.env, ...quickStartVariables(world.release), SHELL: `/bin/${options.shell}` },
    wrap: (command, args) => [CURRENT.bwrap, [...namespaces, ...relay, command, ...args]],
  };
}
