import { MCP_SERVERS } from '../model/core/keys/mcp.ts';
import { type ServerToTest, type ServerTrial, serversToTest } from '../model/subjects/mcp/index.ts';
import { indented } from '../report/line.ts';
import { announcement, type ServerResult, serverJson, serverResult, serverResultLines } from '../report/servers.ts';
import { askCodex, mapConcurrently } from '../system/codex/run.ts';
import { tryServer } from '../system/codex/server.ts';
import { deferringSignals } from '../system/prove/signals.ts';
import { noteMessage, print, printAside, printJson, printMessages, type Run } from './shared/session.ts';
import { resolveLaunch } from './shared/target.ts';

/** How many MCP servers are tested in parallel. */
const AT_ONCE = 4;

const NOT_STARTED: ServerTrial = { tools: [], output: [] };

export const testServers: Run = async (session, names) => {
  const { json } = session.flags;
  const launch = resolveLaunch(session);
  const servers = serversToTest(launch, names);
  const starting = servers.filter(({ refusal }) => !refusal).map(announcement);
  if (starting.length > 0)
    (json ? printAside : print)(['Starting these through Codex, outside its sandbox:', ...indented(starting), '']);

  const test = async (server: ServerToTest, interrupted: AbortSignal): Promise<ServerResult> => {
    const mayStart = !server.refusal && !interrupted.aborted;
    const trial = mayStart ? await askCodex((codex) => tryServer(codex, launch, server, interrupted)) : NOT_STARTED;
    const result =
      'state' in trial
        ? serverResult(launch, { ...server, refusal: `It was not tested: ${trial.reason}.` }, NOT_STARTED, process.env)
        : serverResult(launch, server, trial, process.env);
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
