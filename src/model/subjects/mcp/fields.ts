import { TOOL_APPROVAL } from '../approval/fields.ts';
import { each, type FieldTable, HARMLESS, ON_BY_DEFAULT, under } from '../field.ts';

/** What holds a server back, wherever it is defined. */
export const SERVER_LIMITS: FieldTable = {
  enabled: ON_BY_DEFAULT,
  enabled_tools: { stricter: 'shorter' },
  disabled_tools: { stricter: 'longer' },
  default_tools_approval_mode: { ...TOOL_APPROVAL, unset: 'auto' },
  'tools.*.approval_mode': TOOL_APPROVAL,
  'tools.*.output_token_limit': HARMLESS,
};

/** The keys of one `[mcp_servers.NAME]` table. */
export const SERVER_FIELDS: FieldTable = {
  command: { transport: 'command', runs: true, secret: 'command', vital: true, combined: true },
  args: { transport: 'command', runs: true, secret: 'arguments', vital: true, combined: true },
  env: { transport: 'command', runs: true, secret: 'variable', namedIn: 'env_vars', aliases: ['environment'] },
  env_vars: { transport: 'command', runs: true, namesVariable: true },
  cwd: { transport: 'command', runs: true },
  url: {
    transport: 'url',
    destination: true,
    secret: 'url',
    vital: true,
    combined: true,
    aliases: ['serverUrl', 'server_url', 'httpUrl', 'endpoint'],
  },
  bearer_token: { transport: 'url', destination: true, secret: 'whole', namedIn: 'bearer_token_env_var' },
  bearer_token_env_var: { transport: 'url', destination: true, namesVariable: true },
  http_headers: {
    transport: 'url',
    destination: true,
    secret: 'header',
    namedIn: 'env_http_headers',
    aliases: ['headers'],
  },
  env_http_headers: { transport: 'url', destination: true, namesVariable: true },
  http_headers_helper: { transport: 'url', runs: true, secret: 'command' },
  http_headers_helper_env_vars: { transport: 'url', runs: true },
  auth: { transport: 'url', destination: true },
  oauth: { transport: 'url', destination: true },
  'oauth.client_id': { publicId: true },
  'oauth.client_secret': { secret: 'whole' },
  oauth_resource: { transport: 'url', destination: true, secret: 'url' },
  scopes: { destination: true },
  environment_id: { runs: true, publicId: true },
  omit_tools_from: { stricter: 'longer' },
  ...SERVER_LIMITS,
  enabled: { combined: true, aliases: ['disabled'] },
  startup_timeout_sec: { ...HARMLESS, aliases: ['startup_timeout'] },
  tool_timeout_sec: { ...HARMLESS, aliases: ['tool_timeout'] },
  ...each(
    [
      'name',
      'required',
      'startup_readiness',
      'startup_timeout_ms',
      'supports_parallel_tool_calls',
      'tool_input_schema_max_bytes',
    ],
    HARMLESS,
  ),
};

export const MCP_FIELDS: FieldTable = {
  ...under('mcp_servers.*', SERVER_FIELDS),
  mcp_enterprise_managed_auth: { destination: true },
  'mcp_enterprise_managed_auth.idp.client_id': { publicId: true },
  'mcp_enterprise_managed_auth.idp.client_secret': { secret: 'whole' },
  mcp_oauth_callback_port: { destination: true },
  mcp_oauth_callback_url: { destination: true, secret: 'url' },
  mcp_oauth_credentials_store: {
    stricter: ['disabled', 'keyring', 'auto', 'file'],
    unset: 'auto',
    taught: { keychain: 'keyring' },
  },
  mcp_optional_startup_grace_ms: HARMLESS,
};

/** The two ways to reach a server, each named by the key that selects it. Codex refuses a mix of their keys. */
export const TRANSPORTS = ['command', 'url'] as const;
export type Transport = (typeof TRANSPORTS)[number];

export function keysOfTransport(transport: Transport): string[] {
  return Object.keys(SERVER_FIELDS).filter((key) => SERVER_FIELDS[key]?.transport === transport);
}
