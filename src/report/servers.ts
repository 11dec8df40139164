import { originsOf } from '../model/core/config/layers.ts';
import type { Resolution } from '../model/core/config/resolve.ts';
import { HTTP_HEADERS_HELPER, MCP_SERVERS } from '../model/core/keys/mcp.ts';
import type { Computer } from '../model/core/machine.ts';
import { maskedText } from '../model/core/secrets/mask.ts';
import { counted, shortListOf } from '../model/core/words.ts';
import {
  describeServer,
  diagnoseServer,
  maskServerOutput,
  type ServerToTest,
  type ServerTrial,
  startupTimeout,
} from '../model/subjects/mcp/index.ts';
import { formatKey } from '../toml/keys.ts';
import type { TomlValue } from '../toml/values.ts';
import { formatValue } from '../toml/write/format.ts';
import { dim, failLine, indented, type Line, passLine, verbatim } from './line.ts';
import { shellCommand } from './shell.ts';
import { truncate } from './wrap.ts';

/** Says which command will be run, or which URL will be contacted, to start an MCP server. */
export function announcement({ name, table }: ServerToTest): string {
  const helper = table[HTTP_HEADERS_HELPER];
  const also = helper && `, and runs ${maskedText([MCP_SERVERS, name, HTTP_HEADERS_HELPER], helper)} for its headers`;
  return describeServer(name, { ...table, enabled: true }) + (also || '');
}

/** The `codex-setup set` command that fixes a failing MCP server. It targets the file that defines the setting. */
function cureCommand(launch: Resolution, name: string, key: string, value: TomlValue): string {
  const path = [MCP_SERVERS, name, key];
  const { layer } = originsOf(launch, path)[0] ?? originsOf(launch, [MCP_SERVERS, name]).at(-1) ?? {};
  const inProfile = layer === 'profile' ? ['--profile', launch.profile ?? ''] : [];
  const file = layer === 'project' ? ['--project'] : inProfile;
  return shellCommand(['codex-setup', 'set', formatKey(path), formatValue(value), ...file]);
}

/** The outcome of `mcp test` for one server, with its secrets masked. */
export function serverResult(launch: Resolution, server: ServerToTest, trial: ServerTrial, env: Computer['env']) {
  const { name, table, refusal } = server;
  const masked = (text: string): string => maskServerOutput(server, text, env);
  const { cause = refusal, advice, cure } = trial.error === undefined ? {} : diagnoseServer(server, trial, env);
  // Drop repeated lines of output, since Codex starts a failing server twice.
  const lines = cause ? [...new Set(masked(trial.output.join('\n')).split('\n'))] : [];
  return {
    name,
    ok: trial.seconds !== undefined,
    tools: trial.tools,
    error: cause ? masked(cause) : null,
    seconds: trial.seconds,
    timeoutSeconds: startupTimeout(table),
    output: lines.filter((line) => line.trim() !== ''),
    advice,
    suggestion: cure ? cureCommand(launch, name, cure.key, cure.value) : null,
  };
}

export type ServerResult = ReturnType<typeof serverResult>;

export function serverJson({ error, output, ...rest }: ServerResult): object {
  return { ...rest, error: error && [error, ...output].join('\n') };
}

const MAX_TOOLS = 20;

/** How many lines to show from the start and from the end of a server's error output. Either may hold the cause. */
const LINES_AT_EACH_END = 8;
const MAX_LINE_WIDTH = 300;

function outputLines(output: readonly string[]): Line[] {
  const hidden = output.length - 2 * LINES_AT_EACH_END;
  const shown = hidden > 1 ? output.toSpliced(LINES_AT_EACH_END, hidden, `… ${hidden} more lines`) : output;
  return shown.map((line) => [dim('│ '), ...truncate(line.replaceAll('\t', '  '), MAX_LINE_WIDTH)]);
}

export function serverResultLines(result: ServerResult): Line[] {
  const { name, tools, error, seconds = 0, timeoutSeconds, output, advice, suggestion } = result;
  if (error === null) {
    const time = `Started in ${seconds.toFixed(1)} s of the ${timeoutSeconds} s allowed`;
    const list = tools.length > 0 ? [['  ', dim(shortListOf(tools, MAX_TOOLS))]] : [];
    return [passLine(`${name}  ${time}, with ${counted(tools.length, 'tool')}.`), ...list];
  }
  const cure = [...(advice ? [advice] : []), ...(suggestion ? [verbatim(`  ${suggestion}`)] : [])];
  return [failLine(`${name}  ${error}`), ...indented([...outputLines(output), ...cure])];
}
