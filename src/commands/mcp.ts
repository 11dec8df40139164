import { originsOf } from '../model/core/config/layers.ts';
import type { Resolution } from '../model/core/config/resolve.ts';
import { HTTP_HEADERS_HELPER, MCP_SERVERS } from '../model/core/keys/mcp.ts';
import { maskedText } from '../model/core/secrets/mask.ts';
import {
  describeServer,
  diagnoseServer,
  maskServerOutput,
  type ServerFault,
  type ServerToTest,
  type ServerTrial,
  serversToTest,
  startupTimeout,
} from '../model/subjects/mcp/index.ts';
import { indented } from '../report/line.ts';
import { type ServerResult, serverResultLines } from '../report/servers.ts';
import { shellCommand } from '../report/shell.ts';
import { askCodex, mapConcurrently } from '../system/codex/run.ts';
import { tryServer } from '../system/codex/server.ts';
import { deferringSignals } from '../system/prove/signals.ts';
import { formatKey } from '../toml/keys.ts';
import { formatValue } from '../toml/write/format.ts';
import { noteMessage, print, printAside, printJson, printMessages, type Run } from './shared/session.ts';
import { resolveLaunch } from './shared/target.ts';

/** How many MCP servers are tested in parallel. */
const AT_ONCE = 4;

/** The `codex-setup set` command that fixes a failing MCP server. It targets the file that defines the setting. */
function cureCommand(launch: Resolution, name: string, { key, value }: NonNullable<ServerFault['cure']>): string {
  const [origin] = [
    ...originsOf(launch, [MCP_SERVERS, name, key]),
    ...originsOf(launch, [MCP_SERVERS, name]).reverse(),
  ];
  const inProfile = origin?.layer === 'profile' ? ['--profile', launch.profile ?? ''] : [];
  const file = origin?.layer === 'project' ? ['--project'] : inProfile;
  return shellCommand(['codex-setup', 'set', formatKey([MCP_SERVERS, name, key]), formatValue(value), ...file]);
}

function resultOf(launch: Resolution, server: ServerToTest, trial?: ServerTrial): ServerResult {
  const { name, table, refusal = null } = server;
  const masked = (text: string): string => maskServerOutput(server, text, process.env);
  const timeoutSeconds = startupTimeout(table);
  const untested = { name, ok: false, tools: [], error: refusal, timeoutSeconds, output: [], suggestion: null };
  if (!trial) return untested;
  if (trial.error === undefined) return { ...untested, ok: true, tools: trial.tools, seconds: trial.seconds };
  const { cause, advice, cure } = diagnoseServer(server, trial, process.env);
  // Codex starts a failing server twice, so repeated lines are dropped.
  const output = [...new Set(masked(trial.output.join('\n')).split('\n'))].filter((line) => line.trim() !== '');
  return {
    ...untested,
    error: masked(cause),
    output,
    advice,
    suggestion: cure ? cureCommand(launch, name, cure) : null,
  };
}

const serverJson = ({ error, output, ...rest }: ServerResult): object => ({
  ...rest,
  error: error && [error, ...output].join('\n'),
});

/** Says what starting a server will run or contact. */
function announcement({ name, table }: ServerToTest): string {
  const helper = table[HTTP_HEADERS_HELPER];
  const path = [MCP_SERVERS, name, HTTP_HEADERS_HELPER];
  const also = helper === undefined ? '' : `, and runs ${maskedText(path, helper)} for its headers`;
  return describeServer(name, { ...table, enabled: true }) + also;
}

export const testServers: Run = async (session, names) => {
  const { json } = session.flags;
  const launch = resolveLaunch(session);
  const servers = serversToTest(launch, names);
  const starting = servers.filter(({ refusal }) => !refusal).map(announcement);
  if (starting.length > 0)
    (json ? printAside : print)(['Starting these through Codex, outside its sandbox:', ...indented(starting), '']);

  const test = async (server: ServerToTest, interrupted: AbortSignal): Promise<ServerResult> => {
    const mayStart = !server.refusal && !interrupted.aborted;
    const trial = mayStart ? await askCodex((codex) => tryServer(codex, launch, server, interrupted)) : undefined;
    const result =
      trial && 'state' in trial
        ? resultOf(launch, { ...server, refusal: `It was not tested: ${trial.reason}.` })
        : resultOf(launch, server, trial);
    if (!json && !interrupted.aborted) print(serverResultLines(result));
    return result;
  };
  const results = await deferringSignals((interrupted) =>
    mapConcurrently(servers, (server) => test(server, interrupted), AT_ONCE),
  );

  if (json) printJson({ servers: results.map(serverJson) });
  else if (servers.length === 0) print(['No MCP server is on here. `codex-setup import` can add some.']);
  const skipped = launch.layers.find((layer) => layer.skipped && layer.data[MCP_SERVERS])?.skipped;
  if (skipped && names.length === 0)
    printMessages(session.machine, [noteMessage(`The project's own servers were left out, since ${skipped}.`)]);
  return results.every(({ ok }) => ok) ? 0 : 1;
};
