import {
  entriesAt,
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

const listAt = (json: TomlValue, key: string): TomlValue[] => [valueAt(json, key.split('.')) ?? []].flat();
const textsAt = (json: TomlValue, key: string): string[] => stringsAt(listAt(json, key), []);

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
    listAt(json, 'rule').flatMap((rule) => {
      if (stringAt(rule, ['decision']) !== decision) return [];
      const commands = textsAt(rule, 'commandPrefix').map((prefix) => `Shell(${prefix})`);
      const tools = commands.length > 0 ? commands : textsAt(rule, 'toolName');
      return (tools.length > 0 ? tools : ['*']).map((tool) => inClaudesWords(tool, stringAt(rule, ['mcpName'])));
    });
  const denied = listAt(json, 'permissions.deny').map((entry) =>
    typeof entry === 'string' && /^(Shell|Mcp)\(/.test(entry) ? inClaudesWords(entry) : entry,
  );
  const excluded = isServer(json) ? [] : [...textsAt(json, 'tools.exclude'), ...textsAt(json, 'excludeTools')];
  return {
    ...newTable(entriesAt(json, ['permissions'])),
    deny: [...denied, ...excluded.map((entry) => inClaudesWords(entry, '*')), ...byPolicy('deny')],
    ask: [...listAt(json, 'permissions.ask'), ...byPolicy('ask_user')],
  };
}

/** The tool that a permission names on server `name`: `mcp__github__delete` gives `delete`. `*` means every tool. */
export function toolsNamed(entry: string, name: string): string[] {
  const [, server, tool = '*'] = /^mcp__(.+?)(?:__([^(]+))?(?:\(.*)?$/.exec(entry === '*' ? 'mcp__*' : entry) ?? [];
  return server && [name, name.replace(/[^\w-]/g, '_')].some((spelt) => matchesWildcards(server, spelt)) ? [tool] : [];
}

/** The keys under which Claude Code lists the servers that may run, and those that may not. */
export const ALLOW_LIST = 'allowedMcpServers';
export const DENY_LISTS = ['disabledMcpServers', 'disabledMcpjsonServers', 'deniedMcpServers'];

/** Whether another coding agent's settings file disables the MCP server `name`. */
function switchesOff(json: TomlValue, name: string, server: TomlTable): boolean {
  const isNamed = (entry: TomlValue): boolean =>
    matchesWildcards(stringAt(entry, []) ?? stringAt(entry, ['serverName']) ?? '', name) ||
    (typeof server.url === 'string' && matchesWildcards(stringAt(entry, ['serverUrl']) ?? '', server.url)) ||
    sameValue(valueAt(entry, ['serverCommand']), [server.command ?? '', server.args ?? []].flat());
  // An empty allow list blocks every server in Claude Code but none in Gemini CLI, so skip Gemini's empty lists.
  const inGemini = ['mcp.allowed', 'allowMCPServers'].map((key) => listAt(json, key));
  const allowed = [valueAt(json, [ALLOW_LIST]), ...inGemini.filter(({ length }) => length > 0)];
  return (
    [...DENY_LISTS, 'excludeMCPServers', 'mcp.excluded'].some((key) => listAt(json, key).some(isNamed)) ||
    allowed.some((list) => Array.isArray(list) && !list.some(isNamed)) ||
    valueAt(json, [name.trim().toLowerCase(), 'enabled']) === false ||
    valueAt(json, ['chat.mcp.access']) === 'none'
  );
}

/** Adds the other agent's restrictions to an MCP server. If Codex cannot enforce one, the server is disabled. */
export function withLimits(name: string, server: TomlTable, settings: readonly TomlValue[]): TomlTable {
  const named = (list: string): string[] =>
    settings.flatMap((json) => stringsAt(permissionsIn(json), [list]).flatMap((entry) => toolsNamed(entry, name)));
  const denied = named('deny');
  const tools = denied.filter((tool) => !tool.includes('*'));
  // Codex cannot sandbox a server (VS Code's `sandboxEnabled`), and cannot deny tools by a wildcard.
  const isUnenforceable = server.sandboxEnabled === true || tools.length < denied.length;
  const isOff = isUnenforceable || settings.some((json) => switchesOff(json, name, server));
  return {
    ...server,
    ...(tools.length > 0 && { [DISABLED_TOOLS]: [...new Set([...stringsAt(server, [DISABLED_TOOLS]), ...tools])] }),
    ...(named('ask').length > 0 && { [DEFAULT_TOOLS_APPROVAL_MODE]: 'prompt' }),
    ...(isOff && { disabled: true }),
  };
}
