import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { parse } from 'smol-toml';
import { DRIVE_C, WINE_VARIABLES } from '../../scripts/windows/places.ts';
import { filesAt } from '../support/files.ts';

const HOME = join(DRIVE_C, 'users', WINE_VARIABLES.USER);
const TRANSCRIPTS = join(DRIVE_C, 'transcripts');
const CLI = 'C:\\codex-setup\\dist\\cli.js';

export const CODEX_FOLDER = join(
  DRIVE_C,
  'npm/node_modules/@openai/codex/node_modules/@openai/codex-win32-x64/vendor/x86_64-pc-windows-msvc',
);

/** What Windows calls a path under Wine's drive. */
export const onWindows = (path) => `C:\\${relative(DRIVE_C, path).replaceAll('/', '\\')}`;

function emptyHome() {
  const own = fs.readdirSync(HOME).filter((name) => !/^[A-Z][a-z]/.test(name));
  const left = [...own, 'AppData/Local/codex-setup', 'AppData/Local/OpenAI', '../../ProgramData/OpenAI', TRANSCRIPTS];
  for (const name of left) fs.rmSync(resolve(HOME, name), { recursive: true, force: true });
  fs.mkdirSync(TRANSCRIPTS);
}

/**
 * A Windows user's empty home, with a git repository at `app`, and Codex installed from npm. It has the shape of
 * `makeWorld`'s result, so that the same helpers drive sessions and terminals, but running a program is asynchronous.
 */
export function makeWindows({ config, files = {}, path: folders = 'C:\\npm' } = {}) {
  emptyHome();
  const path = (name = '') => resolve(HOME, name);
  const env = { ...WINE_VARIABLES, TERM: 'xterm-256color', WINEPATH: `C:\\node;C:\\codex-setup;${folders}` };
  const wrap = (command, args) => ['wine', [command, ...args]];
  let runs = 0;

  /** Windows' Node cannot use a Unix pipe, so its output goes through files. */
  const exec = async (command, args, { cwd = 'app', env: more } = {}) => {
    const outputs = ['out', 'err'].map((kind) => join(TRANSCRIPTS, `${runs++}.${kind}`));
    const descriptors = outputs.map((file) => fs.openSync(file, 'a'));
    const options = { cwd: path(cwd), env: { ...env, ...more }, stdio: ['ignore', ...descriptors] };
    const [status] = await once(spawn(...wrap(command, args), options), 'exit');
    for (const descriptor of descriptors) fs.closeSync(descriptor);
    const [stdout, stderr] = outputs.map((file) => fs.readFileSync(file, 'utf8'));
    return { status, stdout, stderr, output: stdout + stderr };
  };
  const wordsOf = (args) => (typeof args === 'string' ? args.split(' ') : args);

  const world = {
    env,
    release: { binary: onWindows(join(CODEX_FOLDER, 'bin/codex.exe')) },
    path,
    windowsPath: (name) => onWindows(path(name)),
    wrap,
    exec,
    ...filesAt(path),
    toml: (name) => parse(world.read(name) ?? ''),
    /** Linux's git: there is none for Windows here. */
    git: (cwd, ...args) =>
      execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], {
        cwd: path(cwd),
        env: { PATH: process.env.PATH },
        stdio: 'pipe',
      }),
    repo(name) {
      fs.mkdirSync(path(name), { recursive: true });
      world.git(name, 'init', '-q');
    },
    trustEntry: (name = 'app', level = 'trusted') =>
      `[projects.'${world.windowsPath(name).toLowerCase()}']\ntrust_level = "${level}"\n`,
    run: (args, options) => exec('node', [CLI, ...wordsOf(args)], options),
    json: async (args, options) => JSON.parse((await world.run([...wordsOf(args), '--json'], options)).stdout),
    codex: (args, options) => exec(world.release.binary, args, options),
  };

  fs.mkdirSync(path('.codex'));
  world.repo('app');
  if (config !== undefined) world.write('.codex/config.toml', config);
  for (const [name, content] of Object.entries(files)) world.write(name, content);
  return world;
}
