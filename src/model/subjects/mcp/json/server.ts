import { MAX_STRING_LENGTH } from '../../../../toml/limits.ts';
import { isTable, newTable, stringAt, stringsAt, type TomlTable, type TomlValue } from '../../../../toml/values.ts';
import {
  BEARER_TOKEN_ENV_VAR,
  DEFAULT_TOOLS_APPROVAL_MODE,
  DISABLED_TOOLS,
  ENABLED_TOOLS,
  ENV_HTTP_HEADERS,
  ENV_VARS,
  HTTP_HEADERS,
  MCP_SERVERS,
  SERVER_KEYS,
  SERVER_LIMITS,
  TOOL_TIMEOUT_SEC,
} from '../../../core/keys/mcp.ts';
import type { Machine } from '../../../core/machine.ts';
import { isWebAddress } from '../../../core/names.ts';
import { fits, shapeAt } from '../../../core/schema.ts';
import { variableFor } from '../../../core/secrets/stand-ins.ts';
import {
  type ConvertedServer,
  commandKeys,
  hasBlank,
  literalText,
  piecesOf,
  referencesIn,
  type TextOrReference,
  UnsupportedServer,
} from './command.ts';

const withFallbacks = (pieces: readonly TextOrReference[]): TextOrReference[] =>
  pieces.map((piece) => (typeof piece === 'string' ? piece : (piece.fallback ?? piece)));

/** Converts a server that has a URL. Codex can read a token, or a header's whole value, from a variable. */
function urlKeys(name: string, address: string, headers: [string, string][], machine: Machine): ConvertedServer {
  const pieces = piecesOf(address.trim(), machine);
  const url = literalText(withFallbacks(pieces));
  if (url === undefined) throw new UnsupportedServer('Codex fills in no variable in a URL');
  if (hasBlank(url)) throw new UnsupportedServer('its URL has a blank to fill in first');
  if (!isWebAddress(url))
    throw new UnsupportedServer('its URL does not start with https:// or http://, or is not a web address');

  const keys = newTable([['url', url]]);
  const [fixed, named] = [newTable(), newTable()];
  const variables: string[] = [];
  const notes = referencesIn(pieces).map(
    ({ variable }) => `has its default URL, since Codex cannot read ${variable} there`,
  );
  for (const [header, text] of headers) {
    const isLogin = /^authorization$/i.test(header);
    const ownName = variableFor(name, header.replace(/^x-/i, ''));
    const blankName = isLogin ? variableFor(name, 'token') : ownName;
    const value = piecesOf(text.trim().replace(/^(\w+)\s+/, '$1 '), machine, blankName);
    const [reference] = referencesIn(value);
    // A variable's default becomes a fixed header, which Codex sends while the variable is unset.
    const fallback = literalText(withFallbacks(value));
    const isToken = isLogin && value.length === 2 && /^Bearer +$/i.test(String(value[0])) && fallback === undefined;
    if (fallback !== undefined) fixed[header] = fallback;
    if (!reference) continue;
    const variable = isToken || value.length === 1 ? reference.variable : ownName;
    if (isToken) keys[BEARER_TOKEN_ENV_VAR] = variable;
    else named[header] = variable;
    if (fallback === undefined) variables.push(variable);
    if (!isToken && value.length > 1)
      notes.push(
        `reads its whole ${header} header from ${variable}, since Codex cannot add text to ${reference.variable}`,
      );
  }
  if (Object.keys(fixed).length > 0) keys[HTTP_HEADERS] = fixed;
  if (Object.keys(named).length > 0) keys[ENV_HTTP_HEADERS] = named;
  return { table: keys, variables, notes };
}

export const URL_KEYS = ['httpUrl', 'url', 'serverUrl'];
/** The keys that `connectionOf` reads, for each transport. */
const READ = { command: ['command', 'args', 'env', 'cwd'], url: [...URL_KEYS, 'headers', HTTP_HEADERS] };
/** The keys of a server's JSON that only describe it, and are dropped without a note. */
const LABELS = ['type', 'transport', 'transportType', 'name', 'description', 'source', 'gallery', 'version'];

/** Other agents' names for keys that Codex has too. */
const RENAMED: Record<string, (value: TomlValue) => [string, TomlValue]> = {
  disabled: (value) => ['enabled', typeof value === 'boolean' ? !value : value],
  includeTools: (value) => [ENABLED_TOOLS, value],
  excludeTools: (value) => [DISABLED_TOOLS, value],
  disabledTools: (value) => [DISABLED_TOOLS, value],
  // Most agents give this timeout in milliseconds, and Cline gives it in seconds.
  timeout: (value) => [TOOL_TIMEOUT_SEC, typeof value === 'bigint' && value >= 1000n ? (value + 999n) / 1000n : value],
};

const UNASKED = `approvals are not carried over; \`${DEFAULT_TOOLS_APPROVAL_MODE}\` sets them`;
const LOGIN = 'log in with `codex mcp login`';
const REASONS: Record<string, string> = {
  autoApprove: UNASKED,
  alwaysAllow: UNASKED,
  trust: UNASKED,
  envFile: `Codex reads no such file; name its variables in \`${ENV_VARS}\``,
  oauth: LOGIN,
  auth: LOGIN,
};

/** A key of the JSON that is not carried over. */
type DroppedKey = [key: string, reason: string];

function textOf(value: TomlValue, key: string): string {
  if (typeof value === 'object') throw new UnsupportedServer(`its ${key} holds something other than text`);
  const text = String(value);
  if (text.length > MAX_STRING_LENGTH / 2 || /[\0\p{Cs}]/u.test(text))
    throw new UnsupportedServer(`its ${key} holds text that is too long or is not valid`);
  return text;
}

function pairsAt(server: TomlTable, key: string): [string, string][] {
  const table = server[key] ?? {};
  if (!isTable(table)) throw new UnsupportedServer(`its ${key} is not an object of names and values`);
  return Object.entries(table).map(([name, value]) => [textOf(name, key), textOf(value, key)]);
}

function connectionOf(name: string, server: TomlTable, machine: Machine): ConvertedServer {
  const type = stringAt(server, ['type']) ?? stringAt(server, ['transport']) ?? stringAt(server, ['transportType']);
  const [url] = URL_KEYS.flatMap((key) => stringAt(server, [key]) || []);
  if (url !== undefined && server.command) throw new UnsupportedServer('it has both a command and a URL');
  if (url !== undefined) {
    const isEventStream = type ? /^sse$/i.test(type) : !server.httpUrl && /\/sse\/?(\?|$)/.test(url);
    if (isEventStream)
      throw new UnsupportedServer("Codex does not speak SSE; use the server's HTTP address, often at /mcp");
    const headers = [...pairsAt(server, 'headers'), ...pairsAt(server, HTTP_HEADERS)];
    return urlKeys(name, textOf(url, 'URL'), headers, machine);
  }
  if (!Array.isArray(server.args ?? [])) throw new UnsupportedServer('its args is not a list');
  const words = [server.command ?? '', server.args ?? []].flat().map((word) => textOf(word, 'command'));
  if (!words[0]?.trim()) throw new UnsupportedServer('it has neither a command nor a URL');
  const cwd = server.cwd ? textOf(server.cwd, 'cwd') : undefined;
  const connection = commandKeys({ name, words, env: pairsAt(server, 'env'), cwd }, machine);
  const isUnfilled = [String(connection.table.command), ...stringsAt(connection.table, ['args'])].some(hasBlank);
  if (isUnfilled) connection.notes.push('has a blank in its command that you need to fill in');
  return connection;
}

/** Whether a value makes sense for a server's setting: a list must hold only strings, and a number must be positive. */
const isSound = (value: TomlValue): boolean =>
  Array.isArray(value)
    ? value.every((item) => typeof item === 'string')
    : !(Number(value) <= 0) || typeof value === 'boolean';

const saysNothing = (value: TomlValue): boolean =>
  value === false || (typeof value === 'object' && Object.keys(value).length === 0);

/** Converts another agent's server to a `[mcp_servers.NAME]` table. Throws `UnsupportedServer` if it would not work. */
export function convertServer(
  name: string,
  server: TomlTable,
  machine: Machine,
): ConvertedServer & { dropped: DroppedKey[] } {
  const connection = connectionOf(name, server, machine);
  const keys = { ...connection.table };
  const transport = 'url' in keys ? 'url' : 'command';
  const dropped: DroppedKey[] = [];
  // In Copilot's format, `tools` lists the only tools that may be used.
  if (Array.isArray(server.tools) && !server.tools.includes('*')) keys[ENABLED_TOOLS] = stringsAt(server, ['tools']);
  for (const [given, original] of Object.entries(server)) {
    if (READ[transport].includes(given) || LABELS.includes(given) || (given === 'tools' && Array.isArray(original)))
      continue;
    const [key, value] = (Object.hasOwn(RENAMED, given) && RENAMED[given]?.(original)) || [given, original];
    const shape = isTable(value) ? undefined : shapeAt([MCP_SERVERS, name, key]);
    const field = shape && SERVER_KEYS[key];
    // `secret: 'whole'` marks only `bearer_token`, which Codex refuses, so that key is not carried over.
    const suits = field && (field.transport ?? transport) === transport && field.secret !== 'whole';
    if (suits && fits(shape, value) && isSound(value)) {
      const known = keys[key];
      if (Array.isArray(known)) keys[key] = [...new Set([known, value].flat())];
      else if (value !== field.unset && !(key === 'enabled' && value === true)) keys[key] = value;
    } else if (Object.hasOwn(SERVER_LIMITS, key)) {
      throw new UnsupportedServer(`its ${given} cannot be read, and it would run without that limit`);
    } else if (!saysNothing(original)) {
      const reason = field ? 'Codex does not take it here' : 'Codex has no such setting';
      dropped.push([given, (Object.hasOwn(REASONS, given) && REASONS[given]) || reason]);
    }
  }
  return { ...connection, table: keys, dropped };
}
