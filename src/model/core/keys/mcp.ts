import { checkWebAddress } from '../names.ts';
import { HARMLESS, harmless, ON_BY_DEFAULT, TOOL_APPROVAL } from './common.ts';
import { each, type KeyFacts, type KeyTable, keyTable, under } from './row.ts';

export const MCP_SERVERS = 'mcp_servers';
export const ENV_VARS = 'env_vars';
export const BEARER_TOKEN_ENV_VAR = 'bearer_token_env_var';
export const ENV_HTTP_HEADERS = 'env_http_headers';
export const DEFAULT_TOOLS_APPROVAL_MODE = 'default_tools_approval_mode';
export const DISABLED_TOOLS = 'disabled_tools';
export const BEARER_TOKEN = 'bearer_token';
export const HTTP_HEADERS = 'http_headers';
export const HTTP_HEADERS_HELPER = 'http_headers_helper';
export const ENVIRONMENT_ID = 'environment_id';
export const ENABLED_TOOLS = 'enabled_tools';
export const STARTUP_TIMEOUT_SEC = 'startup_timeout_sec';
export const STARTUP_TIMEOUT_MS = 'startup_timeout_ms';
export const TOOL_TIMEOUT_SEC = 'tool_timeout_sec';

/** The keys that limit an MCP server, whether the config or a plugin defines the server. */
export const SERVER_LIMITS = {
  enabled: ON_BY_DEFAULT,
  [ENABLED_TOOLS]: { stricter: 'shorter', listsNames: true },
  [DISABLED_TOOLS]: { stricter: 'longer', listsNames: true },
  [DEFAULT_TOOLS_APPROVAL_MODE]: { ...TOOL_APPROVAL, unset: 'auto' },
  'tools.*.approval_mode': TOOL_APPROVAL,
  'tools.*.output_token_limit': HARMLESS,
} satisfies KeyTable;

const STARTS_PROGRAM: KeyFacts = { transport: 'command', runs: true };
const SENT_BY_HTTP: KeyFacts = { transport: 'url', destination: true };

/** The keys of one `[mcp_servers.NAME]` table. */
const SERVER = {
  command: {
    ...STARTS_PROGRAM,
    secret: 'command',
    vital: true,
    combined: true,
    description: 'The program that starts the server. Its arguments go in args.',
  },
  args: {
    ...STARTS_PROGRAM,
    secret: 'arguments',
    vital: true,
    combined: true,
    description: "The program's arguments. No shell reads them, so $NAME and ~ stay as they are.",
  },
  env: {
    ...STARTS_PROGRAM,
    secret: 'variable',
    namedIn: ENV_VARS,
    aliases: ['environment'],
    description: 'Environment variables that the server gets, with their values.',
  },
  [ENV_VARS]: {
    ...STARTS_PROGRAM,
    namesVariable: true,
    listsNames: true,
    description: 'The names of your environment variables that are passed on to the server.',
  },
  cwd: { ...STARTS_PROGRAM, description: 'The folder that the server starts in.' },
  url: {
    ...SENT_BY_HTTP,
    secret: 'url',
    vital: true,
    combined: true,
    checkTyped: checkWebAddress,
    aliases: ['serverUrl', 'server_url', 'httpUrl', 'endpoint'],
    description: 'The address of a server that is reached over HTTP.',
  },
  [BEARER_TOKEN]: { ...SENT_BY_HTTP, secret: 'whole', namedIn: BEARER_TOKEN_ENV_VAR },
  [BEARER_TOKEN_ENV_VAR]: { ...SENT_BY_HTTP, namesVariable: true },
  [HTTP_HEADERS]: { ...SENT_BY_HTTP, secret: 'header', namedIn: ENV_HTTP_HEADERS, aliases: ['headers'] },
  [ENV_HTTP_HEADERS]: { ...SENT_BY_HTTP, namesVariable: true },
  [HTTP_HEADERS_HELPER]: { transport: 'url', runs: true, secret: 'command' },
  http_headers_helper_env_vars: { transport: 'url', runs: true },
  auth: SENT_BY_HTTP,
  oauth: SENT_BY_HTTP,
  'oauth.client_id': { publicId: true },
  'oauth.client_secret': { secret: 'whole' },
  oauth_resource: { ...SENT_BY_HTTP, secret: 'url' },
  scopes: { destination: true },
  [ENVIRONMENT_ID]: { runs: true, publicId: true },
  omit_tools_from: { stricter: 'longer' },
  ...SERVER_LIMITS,
  enabled: { combined: true, aliases: ['disabled'], description: 'Whether Codex uses the server.' },
  [STARTUP_TIMEOUT_SEC]: {
    ...harmless('How many seconds the server may take to start.'),
    aliases: ['startup_timeout'],
  },
  [TOOL_TIMEOUT_SEC]: { ...harmless('How many seconds one call of a tool may take.'), aliases: ['tool_timeout'] },
  ...each(HARMLESS, [
    'name',
    'required',
    'startup_readiness',
    STARTUP_TIMEOUT_MS,
    'supports_parallel_tool_calls',
    'tool_input_schema_max_bytes',
  ]),
} satisfies KeyTable;

export const SERVER_KEYS: KeyTable = SERVER;

export const MCP_ROWS = keyTable({
  [MCP_SERVERS]: { description: 'Programs and web services that give the model more tools.' },
  ...under(`${MCP_SERVERS}.*`, SERVER),
  ...under('plugins.*.mcp_servers.*', SERVER_LIMITS),
  mcp_enterprise_managed_auth: { destination: true },
  'mcp_enterprise_managed_auth.idp.client_id': { publicId: true },
  'mcp_enterprise_managed_auth.idp.client_secret': { secret: 'whole' },
  mcp_oauth_callback_port: { destination: true },
  mcp_oauth_callback_url: { destination: true, secret: 'url' },
  mcp_oauth_credentials_store: {
    stricter: ['disabled', 'keyring', 'auto', 'file'],
    unset: 'auto',
    valueAliases: { keychain: 'keyring' },
  },
  mcp_optional_startup_grace_ms: HARMLESS,
});

/** An MCP server is reached through either a `command` or a `url`. Codex refuses a mix of the two kinds' keys. */
export const TRANSPORTS = ['command', 'url'] as const;
export type Transport = (typeof TRANSPORTS)[number];

export function keysOfTransport(transport: Transport): string[] {
  return Object.keys(SERVER_KEYS).filter((key) => SERVER_KEYS[key]?.transport === transport);
}
