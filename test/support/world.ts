import { execFileSync, spawn, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { hostname } from 'node:os';
import { join, resolve } from 'node:path';
import { parse } from 'smol-toml';
import { onTestFinished } from 'vitest';
import { CURRENT } from './codex.ts';
import { filesAt, removeFolder } from './files.ts';
import { SHARED_CACHE, WORLDS } from './folders.ts';
import { quickStartVariables } from './quick-start.ts';

export const CLI = resolve(process.env.CODEX_SETUP_DIST ?? join(import.meta.dirname, '../../dist'), 'cli.js');

/**
 * Each command gets its own part of the shared cache. A single cache grows to hold the whole program, which is slower
 * to load, and which each new kind of run writes again in full.
 */
export function cacheFor([first], env) {
  const isCommand = /^[a-z]+$/.test(first ?? '') && env.CODEX_SETUP_CACHE === SHARED_CACHE;
  return isCommand ? { CODEX_SETUP_CACHE: join(SHARED_CACHE, first) } : {};
}

/**
 * A new folder in the real /tmp, to tell whether a command sees that. Whether /tmp exists tells nothing: with a checkout
 * in /tmp, the sandbox makes an empty one to hold Codex.
 */
export function folderInRealTmp() {
  const folder = fs.mkdtempSync('/tmp/codex-setup-test-');
  onTestFinished(() => removeFolder(folder));
  return folder;
}

/**
 * A scratch home, removed after the test, with a git repository at `app` and the real Codex on the PATH.
 * Paths are relative to the home. `etc` holds the files to show as /etc/codex.
 */
export function makeWorld({
  config,
  files = {},
  codex = CURRENT,
  etc,
  unprivileged,
  env: extraEnv,
  atEnd = onTestFinished,
} = {}) {
  const root = fs.realpathSync(fs.mkdtempSync(join(WORLDS, 'codex-setup-test-')));
  atEnd(() => removeFolder(root));
  const [home, bin, tmp] = ['home', 'bin', 'tmp'].map((name) => join(root, name));
  const path = (name = '') => resolve(home, name);
  for (const folder of [path('.codex'), path('app'), bin, tmp]) fs.mkdirSync(folder, { recursive: true });
  fs.symlinkSync(process.execPath, join(bin, 'node'));
  if (codex) fs.symlinkSync(codex.launcher, join(bin, 'codex'));
  // Codex asks this script for the system's name, up to once a request, and the real one starts seven programs.
  fs.symlinkSync('/bin/false', join(bin, 'lsb_release'));
  const env = {
    HOME: home,
    CODEX_HOME: path('.codex'),
    TMPDIR: tmp,
    PATH: codex ? `${bin}:/usr/bin:/bin` : bin,
    LANG: 'C.UTF-8',
    TERM: 'xterm-256color',
    CODEX_SETUP_CACHE: SHARED_CACHE,
    ...extraEnv,
  };

  /** The command, in a namespace of its own when it has to see `etc` or to lose root's power over a file's mode. */
  const wrap = (command, args) => {
    const namespace = [
      ...(etc ? ['--tmpfs', '/etc', '--bind', join(root, 'etc'), '/etc/codex'] : []),
      ...(etc ? ['--bind', join(root, 'hosts'), '/etc/hosts'] : []),
      ...(unprivileged ? ['--unshare-user', '--uid', '1000', '--cap-drop', 'ALL'] : []),
    ];
    return namespace.length > 0
      ? [CURRENT.bwrap, ['--dev-bind', '/', '/', ...namespace, command, ...args]]
      : [command, args];
  };
  const optionsFor = ({ cwd = 'app', env: more, ...rest } = {}) => ({
    cwd: path(cwd),
    env: { ...env, ...more },
    ...rest,
  });
  const withCache = (args, options) => ({ ...options, env: { ...cacheFor(args, env), ...options?.env } });
  const exec = (command, args, options) => {
    const { status, stdout, stderr } = spawnSync(...wrap(command, args), {
      encoding: 'utf8',
      input: '',
      maxBuffer: 2 ** 26,
      ...optionsFor(options),
    });
    return { status, stdout, stderr, output: stdout + stderr };
  };

  const world = {
    root,
    home,
    bin,
    tmp,
    env,
    release: codex ?? CURRENT,
    unprivileged,
    path,
    exec,
    wrap,
    ...filesAt(path),
    /** A file's data, read without the product's code. */
    toml: (name) => parse((world.read(name) ?? '').replace(/^\uFEFF/, ''), { integersAsBigInt: 'asNeeded' }),
    git: (cwd, ...args) =>
      execFileSync(
        'git',
        ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'protocol.file.allow=always', ...args],
        {
          cwd: path(cwd),
          env: { HOME: home, PATH: process.env.PATH },
          stdio: 'pipe',
        },
      ),
    /** What `git init` makes, less its sample hooks, without the cost of a process in every test. */
    repo(name) {
      const git = join(path(name), '.git');
      if (fs.existsSync(git)) return path(name);
      for (const folder of ['hooks', 'info', 'objects', 'refs/heads'])
        fs.mkdirSync(join(git, folder), { recursive: true });
      fs.writeFileSync(join(git, 'HEAD'), 'ref: refs/heads/master\n');
      fs.writeFileSync(
        join(git, 'config'),
        '[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = false\n',
      );
      return path(name);
    },
    /** The TOML of a trust entry. */
    trustEntry: (name = 'app', level = 'trusted') => `[projects."${path(name)}"]\ntrust_level = "${level}"\n`,
    /** Runs the built program. A string is split at spaces. */
    run(args, options) {
      const words = typeof args === 'string' ? args.split(' ') : args;
      return exec(process.execPath, [CLI, ...words], withCache(words, options));
    },
    json: (args, options) =>
      JSON.parse(world.run([...(typeof args === 'string' ? args.split(' ') : args), '--json'], options).stdout),
    start: (args, options) =>
      spawn(...wrap(process.execPath, [CLI, ...args]), { stdio: 'ignore', ...optionsFor(withCache(args, options)) }),
    codex: (args, options) => exec((codex ?? CURRENT).binary, args, options),
    /** `true`, or Codex's complaint. */
    loads({ profile, strict, ...options } = {}) {
      const selection = profile ? ['-p', profile] : [];
      const call = strict
        ? ['exec', '--strict-config', '--skip-git-repo-check', '--ephemeral', ...selection]
        : [...selection, 'mcp', 'get', 'absent'];
      const { stderr } = world.codex(call, {
        ...options,
        env: { ...quickStartVariables(world.release), ...options.env },
      });
      return /No MCP server named|No prompt provided/.test(stderr) || stderr;
    },
    /** Runs a shell command in Codex's sandbox. */
    sandbox: (script, { args = [], ...options } = {}) =>
      world.codex(['sandbox', ...args, '--', '/bin/sh', '-c', script], options),
  };

  world.repo('app');
  if (config !== undefined) world.write('.codex/config.toml', config);
  for (const [name, content] of Object.entries(files)) world.write(name, content);
  for (const [name, content] of Object.entries(etc ? { '.keep': '', ...etc } : {}))
    world.write(join(root, 'etc', name), content);
  // For a policy that names hosts, Codex looks up this machine's name, and would wait five seconds for a name server.
  if (etc) world.write(join(root, 'hosts'), `127.0.0.1 localhost ${hostname()}\n`);
  return world;
}
