import type { Edit } from '../../../toml/edits.ts';
import { formatKey } from '../../../toml/keys.ts';
import {
  entriesAt,
  isTable,
  type KeyPath,
  namesAt,
  stringAt,
  type TomlTable,
  type TomlValue,
  valueAt,
} from '../../../toml/values.ts';
import { badValue } from '../../core/checks/bad-values.ts';
import { defineCheck, eachValue, extendCheck, type Fault, whereMerged, whereWritten } from '../../core/checks/check.ts';
import { BAD_VALUE, RENAMED_KEY } from '../../core/checks/common.ts';
import type { Fix } from '../../core/checks/finding.ts';
import { atKey, displaceEdits, fixBy, giveUpFix, moveFix, setFix, topFile } from '../../core/checks/fixes.ts';
import { type ConfigFile, ownFiles, type Setup } from '../../core/config/setup.ts';
import { factsAt } from '../../core/keys/facts.ts';
import {
  BEARER_TOKEN,
  BEARER_TOKEN_ENV_VAR,
  HTTP_HEADERS,
  keysOfTransport,
  MCP_SERVERS,
  SERVER_KEYS,
  SERVER_LIMITS,
  TRANSPORTS,
} from '../../core/keys/mcp.ts';
import { variableNamedBy } from '../environment/index.ts';
import { serverTitle } from './servers.ts';

/** Placeholders for a server with no `command` or `url`. A higher layer's real value overrides them. */
const STAND_INS = { command: 'defined-elsewhere', url: 'https://defined-elsewhere.invalid' };

/** Fixes that comment out a server, but keep limits such as `disabled_tools` in case another file defines it too. */
function keepingLimits(setup: Setup, file: ConfigFile, table: string[]): Fix[] {
  const keys = namesAt(file.doc.data, table);
  const others = keys.filter((key) => !Object.hasOwn(SERVER_LIMITS, key));
  if (others.length === keys.length) return [giveUpFix(file, table)];
  const caveat = `${formatKey(table)} keeps only its limits, so that Codex starts.`;
  const edits = others.map((key): Edit => ({ op: 'commentOut', path: [...table, key] }));
  const stripping = { ...fixBy(file, ...edits), caveat };
  return file === setup.user ? [giveUpFix(file, table), stripping] : [stripping];
}

/**
 * Fixes for a server with no `command` or `url`. A disabled server is never commented out, since the table may be there
 * to disable a project's server. It gets a placeholder instead.
 */
function completing(setup: Setup, file: ConfigFile, table: string[], server: TomlTable): Fix[] {
  const isRemote = ownFiles(setup).some(({ doc }) => valueAt(doc.data, [...table, 'url']) !== undefined);
  const key = isRemote ? 'url' : 'command';
  const caveat = `${formatKey(table)} gets a stand-in ${key}, so that Codex starts and its limits hold.`;
  const standIn = { ...setFix(file, [...table, key], STAND_INS[key]), caveat };
  return server.enabled === false ? [standIn] : [giveUpFix(file, table), standIn];
}

/** Fixes an invalid value by disabling the whole server, since dropping just that key could remove a restriction. */
function stoppingServer(file: ConfigFile, path: KeyPath, setup: Setup): Fix[] {
  const server = path.slice(0, 2);
  // If another file defines this server too, commenting the table out here would not stop the server.
  const isShared = ownFiles(setup).some((other) => other !== file && valueAt(other.doc.data, server) !== undefined);
  if (path.length <= 2 || !isShared) return [giveUpFix(file, server)];
  const faulty = path[2] === 'enabled' ? [] : [{ op: 'commentOut', path: path.slice(0, 3) } as const];
  const caveat = `${formatKey(server)} is switched off, since ${formatKey(path.slice(2))} cannot be read.`;
  return [{ ...fixBy(file, ...displaceEdits(file, [...server, 'enabled'], false), ...faulty), caveat, discards: true }];
}

const BAD_SERVER_VALUES = extendCheck(BAD_VALUE, {
  stage: 'early',
  find: eachValue((entry, { setup }) => {
    const { file, path } = entry;
    // Leave these keys to the general `bad-value` check, whose fix cannot give the server more access.
    const isLeftToUsualFix = factsAt(path).harmless || String(path.at(-1)).endsWith('approval_mode');
    if (path[0] !== MCP_SERVERS || isLeftToUsualFix) return [];
    return badValue(entry, { lastResorts: () => stoppingServer(file, path, setup) });
  }),
});

/** Codex refuses `bearer_token`. Its value moves to a header, or to `bearer_token_env_var` if it names a variable. */
function tokenFixes(file: ConfigFile, table: string[], server: TomlTable): Fix[] {
  const token = stringAt(server, [BEARER_TOKEN]);
  const signsIn = server[BEARER_TOKEN_ENV_VAR] ?? valueAt(server, [HTTP_HEADERS, 'Authorization']);
  if (!token || signsIn || !server.url) return [];
  const variable = variableNamedBy(token);
  const to = [...table, ...(variable ? [BEARER_TOKEN_ENV_VAR] : [HTTP_HEADERS, 'Authorization'])];
  const move: Edit = { op: 'move', from: [...table, BEARER_TOKEN], to };
  return [{ ...fixBy(file, move, { op: 'set', path: to, value: variable ?? `Bearer ${token}` }), activates: to }];
}

/** Checks each server after all config files are merged, since a profile may set only `enabled = false` for it. */
const MCP_TRANSPORT = defineCheck('mcp-transport', 'fatal', {
  codexDoes: 'Stops at a server with both `command` and `url`, with neither, or with a key of the other kind',
  fixDoes: `Turns \`serverUrl\` into \`url\`, and \`${BEARER_TOKEN}\` into a header or a variable's name. Otherwise it comments out the server or the key, and keeps the server's limits`,
  find: whereMerged(`${MCP_SERVERS}.*`, ({ given, path: table, value: server }, { setup }): Fault | Fault[] => {
    if (!isTable(server)) return [];
    const title = serverTitle(String(table[1]));
    const filesWith = (...paths: string[][]): ConfigFile[] =>
      given.layers.flatMap(({ file, data, skipped }) =>
        !skipped && paths.some((path) => valueAt(data, path) !== undefined) ? file : [],
      );
    const [transport, second] = TRANSPORTS.filter((key) => server[key] !== undefined);
    if (second) {
      const file = filesWith([...table, 'command'], [...table, 'url']).at(-1) ?? setup.user;
      const remedy = 'Keep command for a local program, or url for a remote server.';
      const fixes = keepingLimits(setup, file, table);
      return { ...atKey(file, table), message: `${title} has both command and url.`, remedy, fixes };
    }
    if (!transport) {
      const [file = setup.user] = filesWith(table);
      const message = `${title} has neither command nor url.`;
      const fixes = completing(setup, file, table, server);
      return { ...atKey(file, table), message, remedy: 'Add one of them.', fixes, restsOn: 'other-layers' };
    }

    // Codex refuses bearer_token with either transport.
    const refused = new Set([...keysOfTransport(transport === 'url' ? 'command' : 'url'), BEARER_TOKEN]);
    return [...refused].flatMap((key) => {
      if (server[key] === undefined) return [];
      const path = [...table, key];
      const file = topFile(given, path);
      const isSignIn = transport === 'url' && /token|env/.test(key);
      const remedy = isSignIn ? `Name the variable that holds a token in ${BEARER_TOKEN_ENV_VAR}.` : `Remove ${key}.`;
      const fixes = [...(key === BEARER_TOKEN ? tokenFixes(file, table, server) : []), giveUpFix(file, path)];
      return { ...atKey(file, path), message: `${title} has a ${transport}, so it cannot have ${key}.`, remedy, fixes };
    });
  }),
});

/** Finds servers under `[mcp.servers.NAME]` or `[mcp.NAME]`, which Codex ignores. */
const UNDER_MCP = extendCheck(RENAMED_KEY, {
  stage: 'early',
  find: whereWritten('mcp', ({ file, value }) => {
    const table = isTable(valueAt(value, ['servers'])) ? ['mcp', 'servers'] : ['mcp'];
    const moves = entriesAt(file.doc.data, table).flatMap(([name, server]) =>
      isTable(server) ? moveFix(file, [...table, name], [MCP_SERVERS, name]) : [],
    );
    if (moves.length === 0) return;
    const caveat = moves.flatMap((move) => move.caveat ?? []).join('\n') || undefined;
    const fixes = [{ changes: moves.flatMap(({ changes }) => changes), caveat, activates: [MCP_SERVERS] }];
    const message = `Codex ignores ${formatKey(table)}, so these servers never start.`;
    return { message, remedy: `The real key is ${MCP_SERVERS}.`, fixes };
  }),
});

/** Reports a server with another tool's key, such as `serverUrl`, in place of `url`. Codex refuses to load it. */
const MISNAMED_URL = extendCheck(MCP_TRANSPORT, {
  stage: 'early',
  find: whereWritten(`${MCP_SERVERS}.*`, ({ file, path, value }) => {
    const alias = SERVER_KEYS.url?.aliases?.find((name) => valueAt(value, [name]) !== undefined);
    if (alias === undefined || TRANSPORTS.some((key) => valueAt(value, [key]) !== undefined)) return;
    const message = `${serverTitle(String(path[1]))} has ${alias}, and no url.`;
    const fixes = [{ ...moveFix(file, [...path, alias], [...path, 'url']), activates: path }];
    return { message, remedy: 'The real key is url.', fixes, explains: [...path, alias] };
  }),
});

export const SPLIT_COMMAND = 'Keep the program in command, and put the rest in args.';

/** Leaves only the first word in a server's `command`, and prepends the rest to `args`, if `args` is a list. */
export function splittingFixes(file: ConfigFile, server: string[], [program, ...rest]: TomlValue[]): Fix[] {
  const args = valueAt(file.doc.data, [...server, 'args']) ?? [];
  if (!program || !Array.isArray(args)) return [];
  const setArgs: Edit[] = rest.length > 0 ? [{ op: 'set', path: [...server, 'args'], value: [...rest, ...args] }] : [];
  return [fixBy(file, { op: 'set', path: [...server, 'command'], value: program }, ...setArgs)];
}

const LIST_AS_COMMAND = extendCheck(BAD_VALUE, {
  stage: 'early',
  find: whereWritten(`${MCP_SERVERS}.*.command`, ({ file, path, value }) => {
    if (!Array.isArray(value) || typeof value[0] !== 'string') return;
    const fixes = splittingFixes(file, path.slice(0, 2), value);
    return { message: `${formatKey(path)} cannot be a list.`, remedy: SPLIT_COMMAND, fixes };
  }),
});

/** The checks for servers that Codex refuses to load, or never sees. */
export const LOADING_CHECKS = [UNDER_MCP, MISNAMED_URL, LIST_AS_COMMAND, BAD_SERVER_VALUES, MCP_TRANSPORT];
