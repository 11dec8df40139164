import { once } from 'node:events';
import * as fs from 'node:fs';
import { join, relative } from 'node:path';
import { text } from 'node:stream/consumers';
import { CURRENT } from '../../support/codex.ts';
import { CLI } from '../../support/world.ts';

export const SECRET = 'hunter2-do-not-show';

export const CONFIG = `# My settings
model = "gpt-5.5"  # for now

[mcp_servers.docs]
command = "node"
env = { DOCS_TOKEN = "${SECRET}" }
`;

export const SET = 'set model gpt-6-sol';
export const AFTER_SET = CONFIG.replace('"gpt-5.5"  #', '"gpt-6-sol"  #');

/**
 * Options for a run in which each fault strikes just before the `nth` step that matches `at`, such as
 * `rename /path/config.toml`. A fault sends a `signal`, throws an `error` code, or has a command `run`.
 */
export function interrupted(...faults) {
  const preload = JSON.stringify(join(import.meta.dirname, 'interrupt.cjs'));
  return { env: { NODE_OPTIONS: `--require ${preload}`, FAULTS: JSON.stringify(faults) } };
}

/** Runs the program without root's power to ignore a file's mode, whoever runs the tests. */
export function runUnprivileged(world, args) {
  const user = ['--unshare-user', '--uid', '1000', '--cap-drop', 'ALL', '--dev-bind', '/', '/'];
  return world.exec(CURRENT.bwrap, [...user, process.execPath, CLI, ...args.split(' ')]);
}

/** Like `world.run`, for runs that overlap. */
export async function runAlongside(world, args, options) {
  const child = world.start(args, { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
  const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, 'exit')]);
  return { status, stderr };
}

/** Every file and link below a folder. Links are not followed. */
export function filesBelow(folder) {
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? filesBelow(path) : [path];
  });
}

export const modeOf = (path) => fs.statSync(path).mode & 0o777;

/** What each file in a folder of the home holds, or where it links to. */
export function contentsOf(world, folder = '.codex') {
  const describe = (path) => (fs.lstatSync(path).isSymbolicLink() ? `-> ${fs.readlinkSync(path)}` : world.read(path));
  const top = world.path(folder);
  return Object.fromEntries(filesBelow(top).map((path) => [relative(top, path), describe(path)]));
}

/** The locks, temp files and scratch homes that are lying about. */
export const leftovers = (world) => filesBelow(world.root).filter((path) => path.includes('/.codex-setup-'));

export const historyEntries = (world) =>
  filesBelow(world.home)
    .filter((path) => /\/history\/.*\.json$/.test(path))
    .sort();

/** The files that hold the secret and whose mode lets others read them. */
export const exposedFiles = (world) =>
  filesBelow(world.root).filter(
    (path) => fs.lstatSync(path).isFile() && modeOf(path) & 0o077 && world.read(path).includes(SECRET),
  );
