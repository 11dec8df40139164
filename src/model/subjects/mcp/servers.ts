import { join } from 'shlex';
import type { Edit } from '../../../toml/edits.ts';
import { formatKey } from '../../../toml/keys.ts';
import {
  entriesAt,
  isTable,
  namesAt,
  sameValue,
  stringAt,
  stringsAt,
  type TomlTable,
  type TomlValue,
  valueAt,
} from '../../../toml/values.ts';
import { meansOn } from '../../core/checks/meant-value.ts';
import type { Comparison, Effect, EffectWords } from '../../core/config/effect.ts';
import type { Resolution } from '../../core/config/resolve.ts';
import {
  BEARER_TOKEN_ENV_VAR,
  ENV_HTTP_HEADERS,
  ENV_VARS,
  keysOfTransport,
  MCP_SERVERS,
  SERVER_KEYS,
  TRANSPORTS,
} from '../../core/keys/mcp.ts';
import { maskedText, maskValue } from '../../core/secrets/mask.ts';
import { listOf } from '../../core/words.ts';

/** Whether the server is meant to be on. Unlike `isSwitchedOff`, this counts a faulty `enabled = "no"` as off. */
const isOn = (server?: TomlValue): boolean => server !== undefined && meansOn(valueAt(server, ['enabled']) ?? true);

export const isSwitchedOff = (server: TomlValue | undefined): boolean => valueAt(server, ['enabled']) === false;

/** The servers that a session starts, by name. */
export const enabledServers = ({ effective }: Resolution): [string, TomlTable][] =>
  entriesAt(effective, [MCP_SERVERS]).flatMap(([name, table]) =>
    isTable(table) && !isSwitchedOff(table) ? [[name, table]] : [],
  );

/** The variable names in a server's `env_vars`. Each item is a string, or a table with a `name` key. */
export const passedVariables = (server: TomlValue): string[] =>
  [valueAt(server, [ENV_VARS]) ?? []].flat().flatMap((item) => stringAt(item, []) ?? stringAt(item, ['name']) ?? []);

/** The environment variables that a server takes from Codex. */
export function serverVariables(server: TomlValue): string[] {
  const headers = entriesAt(server, [ENV_HTTP_HEADERS]).flatMap(([, name]) => stringAt(name, []) ?? []);
  return [stringAt(server, [BEARER_TOKEN_ENV_VAR]) ?? [], stringsAt(server, [ENV_VARS]), headers].flat();
}

/** A server's command and its arguments. Empty for a server at a URL. */
export const serverWords = (server: TomlValue): string[] =>
  [stringAt(server, ['command']) ?? [], stringsAt(server, ['args'])].flat();

export function isInStoppedServer(config: TomlTable, [table, name = '']: string[]): boolean {
  return table === MCP_SERVERS && !isOn(valueAt(config, [table, name]));
}

/** Reports each MCP server that is new, is newly switched on, or has another command or address. */
export const compareServers: Comparison = ({ merged: was }, { merged }) =>
  entriesAt(merged, [MCP_SERVERS]).flatMap(([name, after]): Effect | [] => {
    const key = [MCP_SERVERS, name];
    const before = valueAt(was, key);
    const isOther = Object.entries(SERVER_KEYS).some(
      ([field, { vital }]) => vital && !sameValue(valueAt(before, [field]), valueAt(after, [field])),
    );
    return isOther || (isOn(after) && !isOn(before)) ? { kind: 'server', key, before, after } : [];
  });

/**
 * When a merge switches a server between `command` and `url`, comments out the keys of the old transport. They are not
 * deleted, since they may hold the only copy of a secret.
 */
export function oldTransportEdits(source: TomlTable, target: TomlTable): Edit[] {
  return entriesAt(source, [MCP_SERVERS]).flatMap(([name, server]) => {
    const unused = TRANSPORTS.filter((transport) => valueAt(server, [transport]) === undefined);
    const stale = unused.length === 1 ? unused.flatMap(keysOfTransport) : [];
    return namesAt(target, [MCP_SERVERS, name])
      .filter((key) => stale.includes(key) && valueAt(server, [key]) === undefined)
      .map((key): Edit => ({ op: 'commentOut', path: [MCP_SERVERS, name, key] }));
  });
}

export const serverTitle = (name: string): string => `MCP server ${formatKey([name])}`;

export function describeServer(name: string, unmasked: TomlValue, wasOff = false): string {
  const server = maskValue([MCP_SERVERS, name], unmasked);
  const words = serverWords(server);
  const url = stringAt(server, ['url']);
  const actions = [...(words.length > 0 ? [`runs ${join(words)}`] : []), ...(url ? [`connects to ${url}`] : [])];
  const title = serverTitle(name);
  if (isSwitchedOff(server)) return `${title} ${listOf(actions) || 'is added'}, once it is switched on`;
  return `${title} ${listOf([...(wasOff ? ['is switched on'] : []), ...actions]) || 'is added'}`;
}

export const SERVER_WORDS: EffectWords = {
  server: ({ key, before, after = {} }) => describeServer(String(key[1]), after, isSwitchedOff(before)),
  program: ({ key, after = '' }) =>
    key[0] === MCP_SERVERS && key[2] === ENV_VARS
      ? `${serverTitle(String(key[1]))} gets your variables ${maskedText(key, after)}`
      : undefined,
};
