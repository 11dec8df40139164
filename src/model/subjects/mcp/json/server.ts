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
  literalText,
  piecesOf,
  referencesIn,
  TO_FILL_IN,
  UnsupportedServer,
  withFallbacks,
} from './command.ts';

/** Converts a server that has a URL. Codex can read a token, or a header's whole value, from a variable. */
function urlKeys(name: string, address: string, headers: [string, string][], machine: Machine): ConvertedServer {
  const pieces = piecesOf(address.trim(), machine);
  const url = literalText(withFallbacks(pieces));
  if (url === undefined) throw new UnsupportedServer('Codex fills in no variable in a URL');
  if (TO_FILL_IN.test(url)) throw new UnsupportedServer('its URL has a blank to fill in first');
  if (!isWebAddress(url)) throw new UnsupportedServer('its URL is no web address that starts with https:// or http://');

  const [token, fixed, named] = [newTable(), newTable(), newTable()];
  const variables: string[] = [];
  const notes = referencesIn(pieces).map((one) => `has its default URL, since Codex cannot read ${one.variable} there`);
  for (const [header, text] of headers) {
    const isLogin = /^authorization$/i.test(header);
    const ownName = variableFor(name, header.replace(/^x-/i, ''));
    const blankName = isLogin ? variableFor(name, 'token') : ownName;
    const value = piecesOf(text.trim().replace(/^(\w+)\s+/, '$1 '), machine, blankName);
    const [reference] = referencesIn(value);
    // A variable's default becomes a fixed header, which Codex sends while the variable is unset.
    const fallback = literalText(withFallbacks(value));
    if (fallback !== undefined) fixed[header] = fallback;
    if (!reference) continue;
    const isToken = isLogin && value.length === 2 && /^Bearer +$/i.test(String(value[0])) && fallback === undefined;
    const hasText = !isToken && value.length > 1;
    const variable = hasText ? ownName : reference.variable;
    if (isToken) token[BEARER_TOKEN_ENV_VAR] = variable;
    else named[header] = variable;
    if (fallback === undefined) variables.push(variable);
    if (hasText) notes.push(`reads its whole ${header} header from ${variable}, as Codex adds no text to a variable`);
  }
  return { table: { url, ...token, [HTTP_HEADERS]: fixed, [ENV_HTTP_HEADERS]: named }, variables, notes };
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
  // `timeout` is in seconds for Cline, but in milliseconds for most agents. Read 1000 or more as milliseconds.
  timeout: (value) => [TOOL_TIMEOUT_SEC, typeof value === 'bigint' && value >= 1000n ? (value + 999n) / 1000n : value],
};

/** The message for a JSON key that is not imported. It names the Codex equivalent, if there is one. */
function whyDropped(key: string): string {
  if (/^(autoApprove|alwaysAllow|trust)$/.test(key))
    return `approvals are not carried over; \`${DEFAULT_TOOLS_APPROVAL_MODE}\` sets them`;
  if (key === 'envFile') return `Codex reads no such file; name its variables in \`${ENV_VARS}\``;
  return /^o?auth$/.test(key) ? 'log in with `codex mcp login`' : 'Codex takes no such setting for this server';
}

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
  if (url) {
    if (server.command) throw new UnsupportedServer('it has both a command and a URL');
    if (type ? /^sse$/i.test(type) : !server.httpUrl && /\/sse\/?(\?|$)/.test(url))
      throw new UnsupportedServer("Codex does not speak SSE; use the server's HTTP address, often at /mcp");
    const headers = [...pairsAt(server, 'headers'), ...pairsAt(server, HTTP_HEADERS)];
    return urlKeys(name, textOf(url, 'URL'), headers, machine);
  }
  if (!Array.isArray(server.args ?? [])) throw new UnsupportedServer('its args is not a list');
  const words = [server.command ?? '', server.args ?? []].flat().map((word) => textOf(word, 'command'));
  if (!words[0]?.trim()) throw new UnsupportedServer('it has neither a command nor a URL');
  return commandKeys(name, words, pairsAt(server, 'env'), textOf(server.cwd || '.', 'cwd'), machine);
}

/** Whether a value makes sense for a server's setting: a list must hold only strings, and a number must be positive. */
function isSound(value: TomlValue): boolean {
  if (Array.isArray(value)) return value.every((item) => typeof item === 'string');
  return typeof value === 'boolean' || !(Number(value) <= 0);
}

const isEmpty = (value: TomlValue): boolean => (typeof value === 'object' ? Object.keys(value).length === 0 : !value);

/** Converts another agent's server to a `[mcp_servers.NAME]` table. Throws `UnsupportedServer` if it would not work. */
export function convertServer(name: string, server: TomlValue, machine: Machine) {
  if (!isTable(server)) throw new UnsupportedServer('it is not an object');
  const { table, variables, notes } = connectionOf(name, server, machine);
  const keys = newTable(Object.entries(table).filter(([, value]) => !isEmpty(value)));
  const transport = 'url' in keys ? 'url' : 'command';
  const dropped: [key: string, reason: string][] = [];
  // In Copilot's format, `tools` lists the only tools that may be used.
  if (Array.isArray(server.tools) && !server.tools.includes('*')) keys[ENABLED_TOOLS] = stringsAt(server, ['tools']);
  const handled = [...READ[transport], ...LABELS, ...(Array.isArray(server.tools) ? ['tools'] : [])];
  for (const [given, original] of Object.entries(server).filter(([key]) => !handled.includes(key))) {
    const [key, value] = (Object.hasOwn(RENAMED, given) && RENAMED[given]?.(original)) || [given, original];
    const shape = isTable(value) ? undefined : shapeAt([MCP_SERVERS, name, key]);
    const field = shape && SERVER_KEYS[key];
    // Do not import `bearer_token`, since Codex refuses it. It is the only key marked `secret: 'whole'`.
    const suits = field && (field.transport ?? transport) === transport && field.secret !== 'whole';
    if (suits && fits(shape, value) && isSound(value)) {
      const known = keys[key];
      if (Array.isArray(known)) keys[key] = [...new Set([known, value].flat())];
      else if (value !== field.unset && !(key === 'enabled' && value === true)) keys[key] = value;
    } else if (Object.hasOwn(SERVER_LIMITS, key)) {
      throw new UnsupportedServer(`its ${given} cannot be read, and it would run without that limit`);
    } else if (!isEmpty(original)) dropped.push([given, whyDropped(given)]);
  }
  if (keys.enabled === false) notes.unshift('is switched off, since the other agent blocks or confines it');
  return { table: keys, variables, notes, dropped };
}
