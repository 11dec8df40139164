import {
  entriesAt,
  isTable,
  type KeyPath,
  newTable,
  sameValue,
  stringAt,
  stringsAt,
  type TomlTable,
  type TomlValue,
  valueAt,
} from '../../toml/values.ts';
import { DEFAULT_TOOLS_APPROVAL_MODE, DISABLED_TOOLS } from '../core/keys/mcp.ts';
import { matchesWildcards } from '../core/words.ts';
import { isServer } from '../subjects/mcp/index.ts';

const listAt = (json: TomlValue, path: KeyPath): TomlValue[] => [valueAt(json, path) ?? []].flat();

/** Translates a Gemini CLI or Cursor permission to Claude Code's syntax: `Shell(git)` becomes `Bash(git *)`. */
function inClaudesWords(entry: string, server?: string): string {
  const [isShell, command = ''] = /^(?:run_shell_command|ShellTool|Shell)(?:\((.*)\))?$/.exec(entry) ?? [];
  if (isShell) return `Bash(${command.replace(/:\*$/, '').replace(':', ' ')} *)`;
  const [, owner = server, tool = entry] =
    /^Mcp\((.*?)[:,] ?(.*)\)$/.exec(entry) ?? /^(?:mcp_([^_]+)_|([^_]+)__)(.+)/.exec(entry)?.filter(Boolean) ?? [];
  return owner === undefined ? entry : `mcp__${owner}__${tool}`;
}

/** Reads the permissions from any coding agent's settings file, and returns them in Claude Code's format. */
export function permissionsIn(json: TomlValue): TomlTable {
  const byPolicy = (decision: string): string[] =>
    listAt(json, ['rule']).flatMap((rule) => {
      const commands = listAt(rule, ['commandPrefix']).map((prefix) => `Shell(${prefix})`);
      const tools = commands.length > 0 ? commands : [valueAt(rule, ['toolName']) ?? '*'].flat();
      return stringAt(rule, ['decision']) === decision
        ? tools.map((tool) => inClaudesWords(String(tool), stringAt(rule, ['mcpName'])))
        : [];
    });
  const excluded = [...stringsAt(json, ['tools', 'exclude']), ...stringsAt(json, ['excludeTools'])];
  const denied = listAt(json, ['permissions', 'deny']).map((entry) =>
    /^(Shell|Mcp)\(/.test(String(entry)) ? inClaudesWords(String(entry)) : entry,
  );
  return {
    ...newTable(entriesAt(json, ['permissions'])),
    deny: [
      ...denied,
      ...(isServer(json) ? [] : excluded).map((entry) => inClaudesWords(entry, '*')),
      ...byPolicy('deny'),
    ],
    ask: [...listAt(json, ['permissions', 'ask']), ...byPolicy('ask_user')],
  };
}

/** The tool that a permission names on server `name`: `mcp__github__delete` gives `delete`. `*` means every tool. */
export function toolsNamed(entry: string, name: string): string[] {
  const [, server, tool = '*'] = /^mcp__(.+?)(?:__([^(]+))?(?:\(.*)?$/.exec(entry === '*' ? 'mcp__*' : entry) ?? [];
  return server && [name, name.replace(/[^\w-]/g, '_')].some((spelt) => matchesWildcards(server, spelt)) ? [tool] : [];
}

/** Whether another coding agent's settings file disables the MCP server `name`. */
function switchesOff(json: TomlValue, name: string, server: TomlTable): boolean {
  const isNamed = (entry: TomlValue): boolean =>
    matchesWildcards(stringAt(entry, []) ?? stringAt(entry, ['serverName']) ?? '', name) ||
    (server.url !== undefined && matchesWildcards(stringAt(entry, ['serverUrl']) ?? '', String(server.url))) ||
    sameValue(valueAt(entry, ['serverCommand']), [server.command ?? '', server.args ?? []].flat());
  const denied = [
    'disabledMcpServers',
    'disabledMcpjsonServers',
    'deniedMcpServers',
    'excludeMCPServers',
    'mcp.excluded',
  ];
  // An empty list allows no server in Claude Code, and every server in Gemini CLI.
  const allowed = [
    valueAt(json, ['allowedMcpServers']),
    ...[['mcp', 'allowed'], ['allowMCPServers']].map((path) =>
      listAt(json, path).length > 0 ? listAt(json, path) : undefined,
    ),
  ];
  return (
    denied.some((key) => listAt(json, key.split('.')).some(isNamed)) ||
    allowed.some((list) => Array.isArray(list) && !list.some(isNamed)) ||
    valueAt(json, [name.trim().toLowerCase(), 'enabled']) === false ||
    valueAt(json, ['chat.mcp.access']) === 'none'
  );
}

/** Adds the other agent's restrictions to an MCP server. If Codex cannot enforce one, the server is disabled. */
export function withLimits(name: string, server: TomlValue, settings: readonly TomlValue[]): TomlValue {
  if (!isTable(server)) return server;
  const named = (list: string): string[] =>
    settings.flatMap((json) => stringsAt(permissionsIn(json), [list]).flatMap((entry) => toolsNamed(entry, name)));
  const denied = named('deny');
  // VS Code can run a server in a sandbox, and Codex cannot.
  const isOff =
    server.sandboxEnabled === true ||
    denied.some((tool) => tool.includes('*')) ||
    settings.some((json) => switchesOff(json, name, server));
  const tools = denied.filter((tool) => !tool.includes('*'));
  return {
    ...server,
    ...(tools.length > 0 && { [DISABLED_TOOLS]: [...new Set([...stringsAt(server, [DISABLED_TOOLS]), ...tools])] }),
    ...(named('ask').length > 0 && { [DEFAULT_TOOLS_APPROVAL_MODE]: 'prompt' }),
    ...(isOff && { disabled: true }),
  };
}
