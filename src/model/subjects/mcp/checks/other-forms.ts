import { formatKey } from '../../../../toml/keys.ts';
import { entriesAt, isTable, valueAt } from '../../../../toml/values.ts';
import type { Finding } from '../../../checks/finding.ts';
import type { Check, ConfigEntry } from '../../../checks/input.ts';
import { at, fixBy, moving } from '../../../checks/parts.ts';
import { SERVER_FIELDS } from '../fields.ts';

/** `[mcp.servers.NAME]` and `[mcp.NAME]`. */
function underMcp({ file, value }: ConfigEntry): Finding[] {
  const table = isTable(valueAt(value, ['servers'])) ? ['mcp', 'servers'] : ['mcp'];
  const names = entriesAt(file.doc.data, table).flatMap(([name, server]) => (isTable(server) ? name : []));
  if (names.length === 0) return [];
  const moves = names.map((name) => moving(file, [...table, name], ['mcp_servers', name]));
  const caveat = moves.flatMap((move) => move.caveat ?? []).join('\n') || undefined;
  const found: Finding = {
    id: 'renamed-key',
    impact: 'ignored',
    ...at(file, ['mcp']),
    message: `Codex ignores ${formatKey(table)}, so these servers never start.`,
    remedy: 'The real key is mcp_servers.',
    fixes: [{ changes: moves.flatMap(({ changes }) => changes), caveat, activates: ['mcp_servers'] }],
  };
  return [found];
}

/** With its address under another name, a server has no way to be reached, which stops Codex. */
function addressElsewhere({ file, path, value }: ConfigEntry): Finding[] {
  const alias = SERVER_FIELDS.url?.aliases?.find((name) => valueAt(value, [name]) !== undefined);
  if (alias === undefined || ['command', 'url'].some((key) => valueAt(value, [key]) !== undefined)) return [];
  const found: Finding = {
    id: 'mcp-transport',
    impact: 'fatal',
    ...at(file, path),
    message: `MCP server ${formatKey(path.slice(1))} has ${alias}, and no url.`,
    remedy: 'The real key is url.',
    fixes: [{ ...moving(file, [...path, alias], [...path, 'url']), activates: path }],
    explains: [...path, alias],
  };
  return [found];
}

function listAsCommand({ file, path, value }: ConfigEntry): Finding[] {
  const key = [...path, 'command'];
  const command = valueAt(value, ['command']);
  const [program, ...rest] = Array.isArray(command) ? command : [];
  if (typeof program !== 'string') return [];
  const args = valueAt(value, ['args']) ?? [];
  const setArgs = rest.length > 0 ? [{ op: 'set', path: [...path, 'args'], value: [rest, args].flat() } as const] : [];
  const found: Finding = {
    id: 'bad-value',
    impact: 'fatal',
    ...at(file, key),
    message: `${formatKey(key)} cannot be a list.`,
    remedy: 'Keep the program in command, and put the rest in args.',
    // Faulty args are mended first.
    fixes: Array.isArray(args) ? [fixBy(file, { op: 'set', path: key, value: program }, ...setArgs)] : [],
  };
  return [found];
}

/** Servers as other tools have them written. */
export const checkServerForms: Check = ({ entries }) =>
  entries.flatMap((entry) => {
    const { path } = entry;
    if (path.length === 1 && path[0] === 'mcp') return underMcp(entry);
    return path.length === 2 && path[0] === 'mcp_servers' ? [...addressElsewhere(entry), ...listAsCommand(entry)] : [];
  });
