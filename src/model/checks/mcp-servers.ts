import { formatKey } from '../../toml/keys.ts';
import { entriesAt, isTable, type TomlTable } from '../../toml/values.ts';
import type { Resolution } from '../resolve.ts';
import type { Finding } from './finding.ts';
import { at, givingUp, topFile } from './parts.ts';
import type { Check } from './subject.ts';

const NEEDS_URL = [
  'bearer_token_env_var',
  'http_headers',
  'env_http_headers',
  'http_headers_helper',
  'auth',
  'oauth',
  'oauth_resource',
];
const NEEDS_COMMAND = ['args', 'env', 'env_vars', 'cwd'];

function faultsOf(resolution: Resolution, name: string, server: TomlTable): Finding[] {
  const table = ['mcp_servers', name];
  const title = `MCP server ${formatKey([name])}`;
  const fault = (path: string[], message: string, remedy: string): Finding => {
    const file = topFile(resolution, path);
    return { id: 'mcp-transport', impact: 'fatal', ...at(file, path), message, remedy, fixes: [givingUp(file, path)] };
  };
  const [hasCommand, hasUrl] = [server.command !== undefined, server.url !== undefined];
  if (hasCommand && hasUrl) {
    const remedy = 'Keep command for a local program, or url for a remote server.';
    return [fault(table, `${title} has both command and url.`, remedy)];
  }
  if (!hasCommand && !hasUrl) {
    return [{ ...fault(table, `${title} has neither command nor url.`, 'Add one of them.'), restsOn: 'other-layers' }];
  }
  return [...(hasUrl ? NEEDS_COMMAND : NEEDS_URL), 'bearer_token']
    .filter((key) => server[key] !== undefined)
    .map((key) =>
      fault(
        [...table, key],
        `${title} has a ${hasUrl ? 'url' : 'command'}, so it cannot have ${key}.`,
        hasUrl && /token|env/.test(key)
          ? 'Name the variable that holds a token in bearer_token_env_var.'
          : `Remove ${key}.`,
      ),
    );
}

/** Judged after merging: an overlay that only switches a server off is fine. */
export const checkMcpServers: Check = ({ resolutions }) =>
  resolutions.flatMap((resolution) =>
    entriesAt(resolution.merged, ['mcp_servers']).flatMap(([name, server]) =>
      isTable(server) ? faultsOf(resolution, name, server) : [],
    ),
  );
