import { formatKey } from '../../../toml/keys.ts';
import { namesAt, stringAt, type TomlTable, valueAt } from '../../../toml/values.ts';
import { type Check, type CheckInput, defineCheck, eachLaunch, extendCheck, forEach } from '../../core/checks/check.ts';
import type { Fix } from '../../core/checks/finding.ts';
import { atTop, fixBy, setFix, shortValue, topFile } from '../../core/checks/fixes.ts';
import { plainWords } from '../../core/checks/meant-value.ts';
import {
  type KeyFault,
  missingProgram,
  programIn,
  startsAtHome,
  unexpandedHome,
  unsetVariable,
  withHome,
} from '../../core/checks/programs.ts';
import { isProjectFile, isScript } from '../../core/config/files.ts';
import type { Resolution } from '../../core/config/resolve.ts';
import { type ConfigFile, ownFiles } from '../../core/config/setup.ts';
import { APPROVAL_POLICY } from '../../core/keys/approval.ts';
import {
  BEARER_TOKEN_ENV_VAR,
  DEFAULT_TOOLS_APPROVAL_MODE,
  ENV_VARS,
  ENVIRONMENT_ID,
  MCP_SERVERS,
} from '../../core/keys/mcp.ts';
import { launchCommand, pathsOn } from '../../core/machine.ts';
import { isWebAddress } from '../../core/names.ts';
import { nearestMode } from '../../core/sandbox/policy.ts';
import { behaviourOf } from '../../core/versions.ts';
import { listOf } from '../../core/words.ts';
import { enabledServers, passedVariables, serverTitle, serverWords } from './servers.ts';
import { SPLIT_COMMAND, splittingFixes } from './transport-checks.ts';

/** An MCP server that Codex will try to start, with its settings merged from all layers. */
function serverOf(resolution: Resolution, name: string, table: TomlTable) {
  const [path, title] = [[MCP_SERVERS, name], serverTitle(name)];
  // A server that runs on another machine has no program that could be checked here.
  const isLocal = (table[ENVIRONMENT_ID] ?? 'local') === 'local';
  const found = isLocal ? programIn(title, resolution.effective, path) : undefined;
  const program = found && { ...found, hasOwnPath: valueAt(table, ['env', 'PATH']) !== undefined };
  return { resolution, name, table, path, title, commandLine: serverWords(table).join(' '), program };
}

type Server = ReturnType<typeof serverOf>;

const eachServer = forEach(
  ({ resolutions }) =>
    resolutions.flatMap((launch) => enabledServers(launch).map((entry) => serverOf(launch, ...entry))),
  ({ resolution }, path) => atTop(resolution, path),
);

/** Builds the finding for a server that cannot start. Its message is "MCP server NAME never starts: <cause>." */
function neverStarts({ path, title }: Server, key: string, cause: string, remedy: string, fixes: Fix[] = []): KeyFault {
  const message = `${title} never starts: ${cause}.`;
  return { path: [...path, key], message, remedy, fixes: fixes.map((fix) => ({ ...fix, activates: path })) };
}

const fileWith = ({ resolution, path }: Server, key: string): ConfigFile => topFile(resolution, [...path, key]);

function faultInName({ name, path, title }: Server, { setup }: CheckInput): KeyFault | undefined {
  const meant = name.match(/[\w:@/.-]+/g)?.join('_') ?? '';
  if (meant === name && name !== '') return undefined;
  const to = [MCP_SERVERS, meant];
  const holders = (key: string[]): ConfigFile[] => ownFiles(setup).filter(({ doc }) => valueAt(doc.data, key));
  const changes = holders(path).flatMap((file) => fixBy(file, { op: 'move', from: path, to }).changes);
  const fixes = meant && holders(to).length === 0 ? [{ changes, activates: to }] : [];
  const remedy = 'Use ASCII letters, digits, "_" and "-".';
  return { path, message: `${title} never starts, because of its name.`, remedy, fixes };
}

function faultInCommand(server: Server, { host }: CheckInput): KeyFault | undefined {
  const { table, path } = server;
  const { command, url, args } = table;
  if (typeof command !== 'string') return undefined;
  const file = fileWith(server, 'command');
  if (command.trim() === '') return neverStarts(server, 'command', 'its command is empty', 'Name a program.');
  if (isWebAddress(command) && url === undefined) {
    const isAlone = ['args', 'env', ENV_VARS, 'cwd'].every((key) => table[key] === undefined);
    const fixes = isAlone ? [fixBy(file, { op: 'move', from: [...path, 'command'], to: [...path, 'url'] })] : [];
    const remedy = 'A remote server takes url, with no command, args or env.';
    return neverStarts(server, 'command', 'its command is an address', remedy, fixes);
  }
  if (!/\s/.test(command.trim()) || host.kindOf(command) === 'file') return undefined;
  const words = plainWords(command) ?? [];
  // The command may be a single path that contains a space. Leave that case to the check for missing programs.
  if (words.length === 0 && /^\S*[\\/]/.test(command)) return undefined;
  const fixes = args === undefined || fileWith(server, 'args') === file ? splittingFixes(file, path, words) : [];
  const cause = 'Codex takes its whole command for the name of one program';
  return neverStarts(server, 'command', cause, SPLIT_COMMAND, fixes);
}

function homeInPath(server: Server, input: CheckInput): KeyFault | undefined {
  const cwd = stringAt(server.table, ['cwd']) ?? '';
  const inCwd = startsAtHome(cwd) && {
    ...neverStarts(server, 'cwd', `Codex does not expand ${shortValue([], cwd)}`, 'Write the whole path out.'),
    meant: withHome(input, cwd),
  };
  const found = server.program && (unexpandedHome(input, server.program) ?? inCwd);
  if (!found) return undefined;
  const { meant, ...fault } = found;
  const file = topFile(server.resolution, fault.path);
  // Offer no fix in a project's file: the fix would write this user's home folder into a shared file.
  if (isProjectFile(input.setup, file.path)) return fault;
  return { ...fault, fixes: [{ ...setFix(file, fault.path, meant), activates: server.path }] };
}

/** The first fault that keeps a server from starting on any machine. */
function faultInSettings(server: Server, input: CheckInput): KeyFault | undefined {
  const { url } = server.table;
  const fault = faultInName(server, input) ?? faultInCommand(server, input) ?? homeInPath(server, input);
  if (fault || typeof url !== 'string' || isWebAddress(url) || url.includes('$')) return fault;
  return neverStarts(server, 'url', 'its url is no web address', 'Start it with https:// or http://.');
}

const CODEX_AS_SERVER = /(^|[\\/ ])codex(\.\w+|@latest)? mcp-server\b/;

/** Reports the first thing that a server needs and this machine lacks: a variable, subcommand, program or folder. */
function faultOnMachine(server: Server, input: CheckInput): KeyFault | undefined {
  const { table, path, title, commandLine, program } = server;
  const { setup, host, catalog } = input;
  const token = stringAt(table, [BEARER_TOKEN_ENV_VAR]);
  if (table.url) return unsetVariable(input, [...path, BEARER_TOKEN_ENV_VAR], token, `${title} cannot connect`);
  if (!program) return undefined;
  if (CODEX_AS_SERVER.test(commandLine) && behaviourOf(catalog.version).lacksMcpServer) {
    const remedy = 'Remove the server. Roles in agents/ let Codex hand work to another Codex.';
    return neverStarts(server, 'args', `Codex ${catalog.version} has no mcp-server command`, remedy);
  }
  const [missing, cwd] = [missingProgram(input, program), stringAt(table, ['cwd']) ?? ''];
  if (missing || !pathsOn(setup.machine.platform).isAbsolute(cwd) || host.kindOf(cwd) !== 'missing') return missing;
  const cause = `its folder ${shortValue([], cwd)} is not on this machine`;
  return { ...neverStarts(server, 'cwd', cause, 'Correct cwd.'), restsOn: 'machine' };
}

/** Makes a fault fatal if the server is `required`, since Codex exits when such a server does not start. */
const fatalIfRequired = ({ table }: Server, fault: KeyFault | undefined): KeyFault | undefined =>
  fault && table.required === true ? { ...fault, impact: 'fatal', message: `${fault.message} It is required.` } : fault;

/**
 * Reports a server that seems to use SSE, since Codex speaks only streamable HTTP. This is only a warning, because the
 * server may support both protocols.
 */
function olderProtocol({ table, path, title }: Server): KeyFault | undefined {
  const [address = ''] = (stringAt(table, ['url']) ?? '').split('?');
  const key = ['type', 'transport'].find((name) => table[name] === 'sse');
  if (key === undefined ? !/\/sse\/?$/.test(address) : !address || /\/mcp\/?$/.test(address)) return undefined;
  return {
    impact: key ? 'ignored' : 'advice',
    path: [...path, key ?? 'url'],
    message: `${title} ${key ? 'is set up for' : 'has an address for'} SSE. Codex speaks only streamable HTTP, so it may never connect.`,
    remedy: `Give the server's address for that, which often ends in /mcp${key ? `, and remove ${key}` : ''}.`,
  };
}

const MCP_START: Check = defineCheck('mcp-start', ['ignored', 'advice', 'fatal'], {
  stage: 'early',
  codexDoes:
    'Never starts a server whose command is a whole command line, an address or empty, whose name has a space, whose `url` or `cwd` is wrong, or that runs `codex mcp-server`. An error if it is `required`. Cannot reach a server that speaks only SSE: a warning for `type = "sse"`, and a note for an address that ends in `/sse`',
  fixDoes: 'Splits the line into `command` and `args`, writes `url`, or renames the server',
  find: eachServer((server, input) => fatalIfRequired(server, faultInSettings(server, input)) ?? olderProtocol(server)),
});

const SERVER_NEEDS = extendCheck(MCP_START, {
  stage: 'doctor',
  find: eachServer((server, input) =>
    fatalIfRequired(server, faultInSettings(server, input) ?? faultOnMachine(server, input)),
  ),
});

export const MCP_APPROVAL = defineCheck('mcp-approval', 'ignored', {
  stage: 'doctor',
  codexDoes: `Refuses a server's tools under \`${APPROVAL_POLICY} = "never"\`, unless they are marked read-only`,
  fixDoes: `Nothing. Set \`${DEFAULT_TOOLS_APPROVAL_MODE}\``,
  find: eachLaunch((launch) => {
    if (launch.approval.policy !== 'never' || nearestMode(launch.access) === 'danger-full-access') return;
    const names = enabledServers(launch)
      .filter(([, table]) => table[DEFAULT_TOOLS_APPROVAL_MODE] === undefined && table.tools === undefined)
      .map(([name]) => formatKey([name]));
    const message = `\`${launchCommand(launch.profile)}\` never asks, so it refuses the tools of ${listOf(names)} unless they are marked read-only.`;
    const remedy = `Give each server ${DEFAULT_TOOLS_APPROVAL_MODE}: "approve" runs its tools, and "auto" keeps this.`;
    return names.length > 0 ? { path: [APPROVAL_POLICY], message, remedy } : undefined;
  }),
});

/** Matches a command that fetches a package and runs it, such as `npx`, and captures its arguments. */
const FETCHER =
  /^(?:cmd(?:\.exe)? \/c )?(?:\S*[\\/])?(?:npx|bunx|uvx|pnpx|(?:pnpm|yarn) dlx|pipx run)(?:\.cmd|\.exe)? (.*)/i;

/** Matches a command line that pins an exact version. `@1.0` is exact for `uvx`, but npm reads it as 1.0.x. */
const PINNED = /( --(no-install|no|offline)|==\d[^* ]*|uvx.*@\d[\d.]*|[@#][\da-f]{40})( |$)|@v?\d+\.\d+\.\d/;

const UNPINNED_SERVER = defineCheck('unpinned-server', 'advice', {
  isRisk: true,
  stage: 'doctor',
  codexDoes: 'Runs whatever release `npx`, `uvx` and the like fetch, outside the sandbox',
  find: eachServer(({ table, path, title, commandLine }) => {
    const [, args = ''] = FETCHER.exec(commandLine) ?? [];
    const name = args.split(' ').find((word) => !/^[-\d]/.test(word));
    if (!name || !/^[@a-z]/i.test(name) || PINNED.test(commandLine)) return;
    const message = `${title} runs any new release of ${shortValue([], name)}, outside the sandbox.`;
    const key = table.args ? 'args' : 'command';
    return { path: [...path, key], message, remedy: 'Name an exact version.', cause: 'unpinned' };
  }),
});

/** Matches NAME in `docker run -e NAME`. It skips PATH and the other variables that Codex gives every server. */
const DOCKER_VARIABLE =
  /(?<= (-e |--env[ =]))(?!(HOME|LOGNAME|PATH|SHELL|USER|LANG|LC_ALL|TERM|TMPDIR|TZ)\b)[A-Z_][A-Z\d_]*(?= |$)/g;

const UNPASSED_VARIABLE = defineCheck('unpassed-variable', 'ignored', {
  stage: 'doctor',
  codexDoes: `Gives \`docker run -e NAME\` no value, unless the server's \`${ENV_VARS}\` or \`env\` has the name`,
  find: eachServer(({ table, path, title, commandLine }) => {
    if (!/^(\S*[\\/])?(docker|podman)(\.exe)? run /.test(commandLine)) return;
    const passed = [...namesAt(table, ['env']), ...passedVariables(table)];
    const names = (commandLine.match(DOCKER_VARIABLE) ?? []).filter((name) => !passed.includes(name));
    if (names.length === 0) return;
    const message = `${title} gets no ${listOf(names, 'or')}: Codex passes on only the variables that are named for it.`;
    return { path: [...path, 'args'], message, remedy: `List ${listOf(names)} in ${ENV_VARS}.` };
  }),
});

const RELATIVE_SERVER = defineCheck('relative-server', 'ignored', {
  stage: 'doctor',
  codexDoes: "Looks for the relative script of a project's server in the folder that Codex starts in",
  find: eachServer((server, { setup, host }) => {
    const { isAbsolute, resolve } = pathsOn(setup.machine.platform);
    const [file, program] = [fileWith(server, 'command').path, server.program];
    const cwd = stringAt(server.table, ['cwd']) ?? '';
    if (!program || !isProjectFile(setup, file) || isAbsolute(cwd)) return;
    const isHere = (word: string) => !isAbsolute(word) && host.kindOf(resolve(file, '../..', cwd, word)) === 'file';
    const position = program.words.findIndex(
      (word, at) => (at === 0 ? /[\\/]/.test(word) : isScript(word)) && isHere(word),
    );
    const message = `${server.title} fails when Codex is started in a subfolder, since this path is relative.`;
    const remedy = `Run it through a shell: command = "sh", args = ["-c", 'cd "$(git rev-parse --show-toplevel)" && exec …'].`;
    return position === -1 ? undefined : { path: program.pathOf(position), message, remedy, cause: 'relative' };
  }),
});

export const MCP_CHECKS = [MCP_START, SERVER_NEEDS, UNPASSED_VARIABLE, RELATIVE_SERVER, MCP_APPROVAL, UNPINNED_SERVER];
