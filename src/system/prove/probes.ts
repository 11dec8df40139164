import { once } from 'node:events';
import { existsSync, rmdirSync, unlinkSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { dirname } from 'node:path';
import type { Resolution } from '../../model/core/config/resolve.ts';
import { type Probe, type ProbeResult, sandboxArguments } from '../../model/prove/plan.ts';
import { stageSetup } from '../codex/loads.ts';
import { type Codex, NoAnswer, runCodex } from '../codex/run.ts';
import { sandboxErrorIn } from '../codex/sandbox-faults.ts';
import { SANDBOX_TIME_LIMIT_MS, type Scratch, withSandboxHome } from '../codex/scratch.ts';
import { attempt } from '../errors.ts';
import { makeFolders } from './folders.ts';
import { deferringSignals } from './signals.ts';

/** The `move` probe creates a folder, and renames it by adding this suffix. */
const RENAMED = '-renamed';

/**
 * A Node script that tests which paths and ports it can reach. It opens files without reading or writing them. It
 * reports each file's inode, which reveals when the sandbox has swapped in an empty file. It prints with
 * `fs.writeSync`, since a sandbox may block `process.stdout`.
 */
const SCRIPT = `
const fs = require('node:fs');
const { O_RDONLY, O_WRONLY, O_NONBLOCK } = fs.constants;
const [port, probes] = JSON.parse(process.argv[1]);
async function reach({ action, path }) {
  if (action === 'connect') {
    await require('node:events').once(require('node:net').connect(port, '127.0.0.1'), 'connect');
    return 'connected';
  }
  if (action === 'move') {
    fs.mkdirSync(path);
    fs.renameSync(path, path + '${RENAMED}');
    fs.rmdirSync(path + '${RENAMED}');
    return 'moved';
  }
  const file = fs.openSync(path, (action === 'read' ? O_RDONLY : O_WRONLY) | O_NONBLOCK);
  const { dev, ino } = fs.fstatSync(file, { bigint: true });
  return dev + ':' + ino;
}
Promise.all(probes.map((probe) => reach(probe).catch(() => null))).then((reached) => {
  fs.writeSync(1, 'reached ' + JSON.stringify(reached) + '\\n');
  process.exit();
});`;

/** Runs `SCRIPT`. Returns what each probe reached, such as a file's device and inode, or null where it failed. */
async function runScript([command = '', ...args]: string[], folders: Scratch): Promise<(string | null)[]> {
  const options = { timeLimit: SANDBOX_TIME_LIMIT_MS, env: { NODE_OPTIONS: '' } };
  const { stdout, stderr } = await runCodex(command, args, folders, options);
  const reached = /^reached (\[.*\])$/m.exec(stdout)?.[1];
  if (!reached) throw new NoAnswer(sandboxErrorIn(stderr) ?? 'It ended without a word.');
  return JSON.parse(reached);
}

/** Creates an empty file for each file probe and opens a port (0 if that fails). Then calls `use`, and cleans up. */
async function withTargets<Result>(probes: readonly Probe[], use: (port: number) => Promise<Result>): Promise<Result> {
  const [files, folders]: [string[], string[]] = [[], []];
  const makeFile = (path: string): void => {
    makeFolders([dirname(path)], folders);
    // `wx` fails when the name is taken, so no file of the user's is overwritten or removed later.
    writeFileSync(path, '', { flag: 'wx', mode: 0o600 });
    files.push(path);
  };
  const server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  await once(server, 'listening').catch(() => {});
  try {
    for (const { action, path } of probes) {
      if (path && action === 'move') folders.push(path, path + RENAMED);
      else if (path) attempt(() => makeFile(path));
    }
    return await use((server.address() as AddressInfo | null)?.port ?? 0);
  } finally {
    server.close();
    for (const file of files) attempt(() => unlinkSync(file));
    for (const folder of folders) attempt(() => rmdirSync(folder));
  }
}

/** Runs the probes outside and inside the sandbox. Throws `NoAnswer` if the sandbox does not start. */
export function runProbes(codex: Codex, launch: Resolution, probes: Probe[]): Promise<ProbeResult[]> {
  const { platform, codexHome, cwd } = launch.setup.machine;
  const tried = probes.filter(({ skipped }) => !skipped);
  const sandbox = [codex.command, ...sandboxArguments(launch, process.env.PATH ?? ''), '--'];
  const tryIn = (home: string): Promise<ProbeResult[]> =>
    withTargets(tried, async (port) => {
      const targets = JSON.stringify([port, tried.map(({ action, path }) => ({ action, path }))]);
      const script = [process.execPath, '-e', SCRIPT, targets];
      const outside = await runScript(script, { home, cwd });
      const inside = await runScript([...sandbox, ...script], { home, cwd });
      return probes.map((probe): ProbeResult => {
        const at = tried.indexOf(probe);
        // A failure counts as a denial only if the probe succeeds outside the sandbox.
        if (outside[at]) return { ...probe, actual: inside[at] === outside[at] ? 'allowed' : 'denied' };
        return { ...probe, actual: 'skipped', skipped: probe.skipped ?? 'it fails without the sandbox too' };
      });
    });
  // Signals are deferred, since an interrupted sandbox leaves its mount points, such as `.codex`, in the project.
  return deferringSignals(() => {
    // On Windows, use Codex's real home. It records the sandbox's user accounts, which a second home would invalidate.
    if (platform === 'win32' && existsSync(codexHome)) return tryIn(codexHome);
    // Otherwise give Codex a copy of its home folder, so that it leaves no files behind in the real one.
    return withSandboxHome(launch.setup.machine, (scratch) => {
      stageSetup(launch.setup, scratch);
      return tryIn(scratch.home);
    });
  });
}
