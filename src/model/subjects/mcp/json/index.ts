import { applyToData, type Edit } from '../../../../toml/edits.ts';
import { formatKey } from '../../../../toml/keys.ts';
import {
  entriesAt,
  isTable,
  newTable,
  sameValue,
  stringAt,
  stringsAt,
  type TomlTable,
  type TomlValue,
  valueAt,
} from '../../../../toml/values.ts';
import { MCP_SERVERS } from '../../../core/keys/mcp.ts';
import type { Machine } from '../../../core/machine.ts';
import { freeName } from '../../../core/names.ts';
import { maskInside, secretsIn } from '../../../core/secrets/mask.ts';
import { standInEdits, standInsFor } from '../../../core/secrets/stand-ins.ts';
import { listOf } from '../../../core/words.ts';
import { type ConvertedServer, UnsupportedServer } from './command.ts';
import { readLooseJson } from './loose-json.ts';
import { convertServer, URL_KEYS } from './server.ts';

export interface ImportedServer extends ConvertedServer {
  /** A name that Codex accepts, unique within the import. The config may have a server of this name already. */
  name: string;
}

/** Something that an import does not carry over, and why. Neither text holds a secret. */
export interface LeftOut {
  what: string;
  reason: string;
}

export interface ImportedServers {
  servers: ImportedServer[];
  leftOut: LeftOut[];
}

/** The keys under which other agents list their MCP servers. `mcp.servers` may be one key or two nested keys. */
export const SERVER_LISTS = ['mcpServers', 'servers', 'mcp.servers', MCP_SERVERS, 'context_servers'];

const RUNNERS = /^(npx|bunx|pnpx|pnpm|dlx|uvx|uv|pipx|run|node|python3?|deno|docker|podman|cmd|sh|bash)$/;

export const isServer = (value: TomlValue): boolean =>
  ['command', ...URL_KEYS].some((key) => valueAt(value, [key]) !== undefined && !isTable(valueAt(value, [key])));

/** A name for a server that has none in the JSON, taken from its host or its package. */
function guessedName(server: TomlValue): string {
  const [url = ''] = URL_KEYS.flatMap((key) => stringAt(server, [key]) ?? []);
  const host = URL.canParse(url) ? new URL(url).hostname.split('.').at(-2) : undefined;
  const program = [stringAt(server, ['command']) ?? '', ...stringsAt(server, ['args'])]
    .filter((word) => /^[@~./]?[a-z][\w@./-]*$/.test(word) && maskInside(word) === word)
    .map((word) => word.replace(/(?<=.)@.*|\/mcp(@.*)?$|\.\w+$/, '').replace(/.*[/@]/, ''))
    .find((word) => !RUNNERS.test(word));
  return stringAt(server, ['name']) ?? host?.match(/^[a-z].*/)?.[0] ?? program ?? 'server';
}

/** Finds the MCP servers in a JSON value, as `[name, server]` pairs. A server with no name gets a guessed one. */
export function serverEntries(json: TomlValue): [string, TomlValue][] {
  const listed = SERVER_LISTS.flatMap((key) => {
    const list = valueAt(json, key.split('.')) ?? valueAt(json, [key]);
    return Array.isArray(list) ? list.map((one): [string, TomlValue] => [guessedName(one), one]) : entriesAt(list, []);
  });
  if (listed.length > 0) return listed;
  if (isServer(json)) return [[guessedName(json), json]];
  // The JSON may be a bare map of servers. Skip `"type": "command"` entries, such as Claude Code's `statusLine`.
  const entries = entriesAt(json, []).filter(([, value]) => stringAt(value, ['type']) !== 'command');
  return entries.every(([, value]) => isTable(value)) && entries.some(([, value]) => isServer(value)) ? entries : [];
}

/** Reduces a server's name to ASCII letters, digits, `_` and `-`, since Codex rejects spaces and most other symbols. */
function validName(given: string): string {
  if (/^[\w-]{1,64}$/.test(given) && maskInside(given) === given) return given;
  const words = maskInside(given).normalize('NFKD').replace(/\p{M}/gu, '').match(/\w+/g) ?? ['server'];
  return words.join('-').slice(0, 60);
}

/** Converts other agents' servers for Codex. If `entries` or `config` has a clashing name, a number is appended. */
export function convertServers(entries: [string, TomlValue][], machine: Machine, config?: TomlTable): ImportedServers {
  const servers = new Map<string, ImportedServer>();
  const leftOut: LeftOut[] = [];
  for (const [given, json] of entries) {
    const base = validName(given);
    const shown = formatKey([maskInside(given)]);
    try {
      const { table, variables, notes, dropped } = convertServer(base, json, machine);
      const tableOf = (name: string) => servers.get(name)?.table ?? valueAt(config, [MCP_SERVERS, name]) ?? table;
      const name = freeName(base, (other) => !sameValue(tableOf(other), table));
      if (servers.has(name)) continue;
      if (name !== given) notes.unshift(`is the new name of ${shown}`);
      servers.set(name, { name, table, variables, notes: notes.map(maskInside) });
      leftOut.push(...dropped.map(([key, reason]) => ({ what: `${maskInside(key)} of server ${shown}`, reason })));
    } catch (error) {
      if (!(error instanceof UnsupportedServer)) throw error;
      leftOut.push({ what: `server ${shown}`, reason: maskInside(error.message) });
    }
  }
  return { servers: [...servers.values()], leftOut };
}

/** The MCP servers in pasted JSON, renamed if they clash with `config`. If there is only one, it gets `soleName`. */
export function serversFromJson(text: string, machine: Machine, config?: TomlTable, soleName?: string) {
  const values = readLooseJson(text);
  const entries = values.flatMap(serverEntries);
  if (soleName && new Set(entries.map(([name]) => name)).size === 1) for (const entry of entries) entry[0] = soleName;
  const offer = convertServers(entries, machine, config);
  if (values.some((json) => isTable(valueAt(json, ['permissions']))))
    offer.leftOut.push({ what: 'permissions', reason: 'only `codex-setup import` takes those' });
  return offer;
}

export const serverPath = ({ name }: ImportedServer): string[] => [MCP_SERVERS, name];

export const holdsSecret = (server: ImportedServer): boolean => secretsIn(server.table, serverPath(server)).length > 0;

export const serverEdits = ({ name, table }: ImportedServer): Edit[] =>
  Object.entries(table).map(([key, value]) => ({ op: 'set', path: [MCP_SERVERS, name, key], value, inline: true }));

/** What the user should know about an imported server. Each note is a phrase that follows the server's name. */
export function serverNotes({ notes, variables }: ImportedServer): string[] {
  return [...notes, ...(variables.length > 0 ? [`needs ${listOf(variables)} to be set where Codex starts`] : [])];
}

type ServerTest = (server: ImportedServer) => boolean;

/** Moves the servers that `isUnwanted` picks to the offer's `leftOut`. */
export function withoutServers<Offer extends ImportedServers>(offer: Offer, isUnwanted: ServerTest, reason: string) {
  const unwanted = offer.servers.filter(isUnwanted).map(({ name }) => ({ what: `server ${name}`, reason }));
  const servers = offer.servers.filter((server) => !isUnwanted(server));
  return { ...offer, servers, leftOut: [...unwanted, ...offer.leftOut] };
}

/** Replaces secrets with variables, since a project's file is shared. Leaves out any server that still has a secret. */
export function withSecretsAsVariables<Offer extends ImportedServers>(offer: Offer): Offer {
  const data: TomlTable = { [MCP_SERVERS]: newTable(offer.servers.map(({ name, table }) => [name, table])) };
  const standIns = standInsFor(data);
  const shared = standIns.reduce((current, standIn) => applyToData(current, standInEdits(current, standIn)), data);
  const servers = offer.servers.map((server) => {
    const added = standIns.flatMap(({ path, variable }) => (path[1] === server.name ? variable : []));
    const table = newTable(entriesAt(shared, serverPath(server)));
    return { ...server, table, variables: [...server.variables, ...added] };
  });
  return withoutServers({ ...offer, servers }, holdsSecret, "it holds a secret, and a project's file is shared");
}
