import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Resolution } from '../../model/config/resolve.ts';
import { sandboxCall } from '../../model/subjects/access/alone.ts';
import { sandboxOverrides } from '../../model/subjects/access/prove/overrides.ts';
import type { Probe, ProbeResult, Proof } from '../../model/subjects/access/prove/probe.ts';
import { formatValue } from '../../toml/format.ts';
import { type Codex, codexVariables } from '../codex/run.ts';
import { causeIn, SANDBOX_TIME_LIMIT_MS, withSandboxHome } from '../codex/sandbox.ts';
import { stageSetup } from '../codex/stage.ts';
import { withProps } from './props.ts';
import { parseReached, RENAMED, type Reached, scriptArguments } from './script.ts';

type ProofRun = ({ state: 'ran' } & Proof) | { state: 'no-sandbox'; reason: string };

/**
 * A sandbox that is interrupted leaves its mount points, such as `.codex`, in the project. So it gets a process
 * group of its own, which Ctrl-C does not reach, and our own signals wait until it is done.
 */
function runToEnd(command: string, args: string[], cwd: string, home: string): Reached | string {
  const env = { ...process.env, ...codexVariables(home), NODE_OPTIONS: '' };
  const detached = process.platform !== 'win32';
  const options = { cwd, env, detached, input: '', timeout: SANDBOX_TIME_LIMIT_MS, encoding: 'utf8' } as const;
  const { stdout, stderr, error, signal } = spawnSync(command, args, options);
  const silence = signal && error ? `No answer within ${SANDBOX_TIME_LIMIT_MS / 1000} seconds.` : error?.message;
  return parseReached(stdout ?? '') ?? silence ?? causeIn(stderr ?? '') ?? 'It ended without a word.';
}

function sandboxArguments(resolution: Resolution): string[] {
  const overrides = Object.entries(sandboxOverrides(resolution, process.env.PATH ?? ''));
  return [
    ...sandboxCall(resolution),
    ...(resolution.profile === undefined ? [] : [`--profile=${resolution.profile}`]),
    ...overrides.flatMap(([key, value]) => ['-c', `${key}=${formatValue(value)}`]),
    '--',
    process.execPath,
  ];
}

/** A denial is the sandbox's only if the same attempt succeeds outside it. */
function judge(probe: Probe, outside: string | null | undefined, inside: string | null | undefined): ProbeResult {
  if (outside) return { ...probe, actual: inside === outside ? 'allowed' : 'denied' };
  return { ...probe, actual: 'skipped', skipped: probe.skipped ?? 'it fails without the sandbox too' };
}

/** The system accepts connections for a listener even while this process is blocked. Port 0 means that none opened. */
async function withListener<Result>(use: (port: number) => Result): Promise<Result> {
  const server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  await once(server, 'listening').catch(() => {});
  try {
    return use((server.address() as AddressInfo | null)?.port ?? 0);
  } finally {
    server.close();
  }
}

/** Tries the probes in the real folder, under a private copy of the user's files: Codex leaves things in its home. */
export async function runProbes(codex: Codex, resolution: Resolution, probes: readonly Probe[]): Promise<ProofRun> {
  const { machine } = resolution.setup;
  const tried = probes.filter(({ skipped }) => !skipped);
  const tryAll = (home: string, port: number): ProofRun => {
    const script = scriptArguments(tried, port);
    const outside = runToEnd(process.execPath, script, machine.cwd, home);
    const inside = runToEnd(codex.command, [...sandboxArguments(resolution), ...script], machine.cwd, home);
    if (typeof inside === 'string') return { state: 'no-sandbox', reason: inside };
    if (typeof outside === 'string') return { state: 'no-sandbox', reason: outside };
    const results = probes.map((probe) => judge(probe, outside[tried.indexOf(probe)], inside[tried.indexOf(probe)]));
    return { state: 'ran', version: codex.version, results };
  };
  const paths = tried.flatMap(({ path, action }) => (action !== 'move' && path) || []);
  const folders = tried.flatMap(({ path, action }) => (action === 'move' && path ? [path, path + RENAMED] : []));
  const tryIn = (home: string): Promise<ProofRun> =>
    withListener((port) => withProps(paths, folders, () => tryAll(home, port)));
  // On Windows the sandbox's accounts are kept in the home. Another home would set them up anew, and lock this one out.
  const trial = await (machine.platform === 'win32' && existsSync(machine.codexHome)
    ? tryIn(machine.codexHome)
    : withSandboxHome(machine, (scratch) => {
        stageSetup(resolution.setup, scratch);
        return tryIn(scratch.home);
      }));
  // A signal that came meanwhile ends the process here. Only between two turns is the event loop sure to poll for it.
  await nextTurn();
  await nextTurn();
  return trial;
}
