import type { Descriptions } from '../field.ts';

export const MCP_DESCRIPTIONS: Descriptions = {
  mcp_servers: 'Programs and web services that give the model more tools.',
  'mcp_servers.*.command': 'The program that starts the server. Its arguments go in args.',
  'mcp_servers.*.args': "The program's arguments. No shell reads them, so $NAME and ~ stay as they are.",
  'mcp_servers.*.env': 'Environment variables that the server gets, with their values.',
  'mcp_servers.*.env_vars': 'The names of your environment variables that are passed on to the server.',
  'mcp_servers.*.cwd': 'The folder that the server starts in.',
  'mcp_servers.*.url': 'The address of a server that is reached over HTTP.',
  'mcp_servers.*.enabled': 'Whether Codex uses the server.',
  'mcp_servers.*.startup_timeout_sec': 'How many seconds the server may take to start.',
  'mcp_servers.*.tool_timeout_sec': 'How many seconds one call of a tool may take.',
};
