import { linkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { execa, type Subprocess } from 'execa';
import type { Resolution } from '../../model/core/config/resolve.ts';
import { inCodexHome } from '../../model/core/machine.ts';
import { type ServerToTest, type ServerTrial, startupTimeout, trialSettings } from '../../model/subjects/mcp/index.ts';
import { formatDocument, formatValue } from '../../toml/write/format.ts';
import { attempt } from '../errors.ts';
import { host, outputOf } from '../host.ts';
import { familyOf, processTable } from '../processes.ts';
import { type Codex, NoAnswer } from './run.ts';
import { putConfig, type Scratch, withScratch } from './scratch.ts';

/** Turns on the part of Codex's log that holds an MCP server's error output. Codex shows that output nowhere else. */
const LOG_SETTINGS = {
  RUST_LOG: 'off,codex_rmcp_client::stdio_server_launcher=info,rmcp::transport::async_rw=error',
  NO_COLOR: '1',
};

/** The file in Codex's home that stores OAuth tokens for MCP servers on a machine with no keyring. */
const SIGN_INS = '.credentials.json';

const MAX_OUTPUT_LINES = 200;
const SPARE_SECONDS = 20;
const EXIT_WAIT_MS = 3000;
const POLL_MS = 20;

/** The fields that we read in the app-server's messages. */
interface AppServerMessage {
  id?: string;
  method?: string;
  params?: { status?: string; error?: string; durationMs?: number };
  result?: { thread?: { id: string }; data?: { name: string; tools: object }[] };
  error?: { message: string };
}

/** Opens a Codex session without a prompt, which starts the MCP server under test. Then lists the server's tools. */
async function converse(input: NodeJS.WritableStream, output: NodeJS.ReadableStream, name: string) {
  const call = (method: string, params: object) => input.write(`${JSON.stringify({ id: method, method, params })}\n`);
  let [started, seconds] = [0, 0];
  let threadId: string | undefined;
  call('initialize', { clientInfo: { name: 'codex-setup', version: '1' } });
  for await (const line of createInterface({ input: output })) {
    const { id, method, params, result, error }: AppServerMessage = attempt(() => JSON.parse(line)) ?? {};
    const status = method === 'mcpServer/startupStatus/updated' ? params?.status : undefined;
    threadId ??= result?.thread?.id;
    if (error) return { error: error.message };
    if (status === 'failed') return { error: params?.error ?? 'it failed.' };
    if (id === 'initialize') {
      started = performance.now();
      // Pass no `cwd`, or Codex would trust the project and start the project's MCP servers too.
      call('thread/start', { ephemeral: true });
    } else if (status === 'ready') {
      seconds = (params?.durationMs ?? performance.now() - started) / 1000;
      call('mcpServerStatus/list', { threadId, detail: 'toolsAndAuthOnly' });
    } else if (result?.data) {
      return { seconds, tools: Object.keys(result.data.find((server) => server.name === name)?.tools ?? {}).sort() };
    }
  }
  throw new NoAnswer('`codex app-server` stopped before it answered');
}

/**
 * Closes Codex's input so that Codex stops the MCP server cleanly, then kills any remaining processes. We wait only for
 * the server to exit. Codex takes 2 seconds longer, because it thinks that the zombie server is still running.
 */
async function stopAll(child: Subprocess, isWindows: boolean, home: string): Promise<void> {
  const members = () => (child.pid === undefined || isWindows ? [] : familyOf(child.pid));
  const family = members();
  // Codex gives a local MCP server a separate process group, so any descendant outside Codex's group is the server.
  const server = family.flatMap(({ pid, group, isZombie }) => (group === child.pid || isZombie ? [] : pid));
  const hasStopped = () =>
    server.length > 0 && processTable().every(({ pid, isZombie }) => isZombie || !server.includes(pid));
  const hasExitedIn = (ms: number) => Promise.race([child, setTimeout(ms, false)]);
  child.stdin?.end();
  child.stdout?.resume();
  const deadline = performance.now() + EXIT_WAIT_MS;
  while (performance.now() < deadline) if ((await hasExitedIn(POLL_MS)) || hasStopped()) break;
  for (const { pid } of [...family, ...members()])
    attempt(() => process.kill(-pid, 'SIGKILL')) ?? attempt(() => process.kill(pid, 'SIGKILL'));
  if (isWindows && child.exitCode === null)
    outputOf('taskkill', ['/T', '/F', '/PID', `${child.pid}`], home, EXIT_WAIT_MS);
  // Codex must be gone before its scratch home is deleted.
  await hasExitedIn(EXIT_WAIT_MS);
}

/** Makes Codex start one MCP server in the working folder, as a session would. Then stops both Codex and the server. */
export function tryServer(codex: Codex, launch: Resolution, { name, table }: ServerToTest, interrupted: AbortSignal) {
  const { machine } = launch.setup;
  const { config, overrides } = trialSettings(launch, name);
  const flags = Object.entries(overrides).flatMap(([key, value]) => ['-c', `${key}=${formatValue(value)}`]);
  const isWindows = machine.platform === 'win32';
  const signIns = table.url && host.canWriteIn(machine.codexHome) && host.realPath(inCodexHome(machine, SIGN_INS));
  const run = async ({ home }: Scratch): Promise<ServerTrial> => {
    putConfig(home, formatDocument(config));
    // Hard-link the OAuth token file. A copy would lose renewed tokens, and Codex will not write through a symlink.
    if (signIns) attempt(() => linkSync(signIns, join(home, SIGN_INS)));
    const child = execa(codex.command, ['app-server', ...flags], {
      cwd: machine.cwd,
      env: { ...LOG_SETTINGS, CODEX_HOME: home, CODEX_SQLITE_HOME: home },
      buffer: false,
      detached: !isWindows,
      reject: false,
    });
    const trial: ServerTrial = { tools: [], output: [] };
    createInterface({ input: child.stderr }).on('line', (line) => {
      const said = /MCP server stderr \(.*?\): (.*)/.exec(line)?.[1];
      if (said === undefined) trial.hasStrayOutput ||= line.includes('serde error');
      else if (trial.output.length < MAX_OUTPUT_LINES)
        trial.output.push(stripVTControlCharacters(said.replaceAll('\\x1b', '\x1b')));
    });
    // Codex can use up the server's start-up timeout three times: twice while starting the server and, in older
    // releases, once while listing the tools. So allow for all three.
    const limit = Math.min((3 * startupTimeout(table) + SPARE_SECONDS) * 1000, 2 ** 31 - 1);
    const givenUp = setTimeout(limit, undefined, { signal: interrupted }).catch(() => {});
    try {
      const answer = await Promise.race([converse(child.stdin, child.stdout, name), givenUp]);
      return Object.assign(trial, answer ?? { error: 'timed out' });
    } finally {
      await stopAll(child, isWindows, home);
    }
  };
  // A hard link cannot cross file systems, so create the scratch folder beside the OAuth token file.
  return withScratch(run, signIns ? dirname(signIns) : undefined);
}
