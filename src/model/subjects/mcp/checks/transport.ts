import { formatKey } from '../../../../toml/keys.ts';
import {
  entriesAt,
  isTable,
  type KeyPath,
  namesAt,
  stringAt,
  type TomlTable,
  valueAt,
} from '../../../../toml/values.ts';
import type { Finding, Fix } from '../../../checks/finding.ts';
import type { Check } from '../../../checks/input.ts';
import { at, displacing, fixBy, givingUp, setting, topFile } from '../../../checks/parts.ts';
import type { Resolution } from '../../../config/resolve.ts';
import { type ConfigFile, ownFiles, type Setup } from '../../../config/setup.ts';
import { variableNamedBy } from '../../environment/checks/variables.ts';
import { keysOfTransport, SERVER_LIMITS } from '../fields.ts';

/** Neither leads anywhere. The file that defines the server overrides it. */
const STAND_INS = { command: 'defined-elsewhere', url: 'https://defined-elsewhere.invalid' };

/** A table's limits also bind the server as another layer defines it, so they stay when the rest goes. */
function keepingLimits({ setup }: Resolution, file: ConfigFile, table: string[]): Fix[] {
  const keys = namesAt(file.doc.data, table);
  const others = keys.filter((key) => !Object.hasOwn(SERVER_LIMITS, key));
  if (others.length === keys.length) return [givingUp(file, table)];
  const stripping: Fix = {
    ...fixBy(file, ...others.map((key) => ({ op: 'commentOut', path: [...table, key] }) as const)),
    caveat: `${formatKey(table)} keeps only its limits, so that Codex starts.`,
  };
  return file === setup.user ? [givingUp(file, table), stripping] : [stripping];
}

/** Any project may define the server, so a table that switches it off is completed, not given up. */
function completing({ setup }: Resolution, file: ConfigFile, table: string[], server: TomlTable): Fix[] {
  const isRemote = ownFiles(setup).some(({ doc }) => valueAt(doc.data, [...table, 'url']) !== undefined);
  const key = isRemote ? 'url' : 'command';
  const standIn: Fix = {
    ...setting(file, [...table, key], STAND_INS[key]),
    caveat: `${formatKey(table)} gets a stand-in ${key}, so that Codex starts and its limits hold.`,
  };
  return server.enabled === false ? [standIn] : [givingUp(file, table), standIn];
}

/** The last resort for a value that cannot be read. Without just that key, the server would run as nobody asked. */
export function stoppingServer(file: ConfigFile, path: KeyPath, setup: Setup): Fix[] {
  const server = path.slice(0, 2);
  // Giving up the table would leave the server as another layer has it.
  const isShared = ownFiles(setup).some((other) => other !== file && valueAt(other.doc.data, server) !== undefined);
  if (path.length <= 2 || !isShared) return [givingUp(file, server)];
  const faulty = path[2] === 'enabled' ? [] : [{ op: 'commentOut', path: path.slice(0, 3) } as const];
  const switchingOff: Fix = {
    ...fixBy(file, ...displacing(file, [...server, 'enabled'], false), ...faulty),
    caveat: `${formatKey(server)} is switched off, since ${formatKey(path.slice(2))} cannot be read.`,
    discards: true,
  };
  return [switchingOff];
}

/** A remote server's `bearer_token` has a counterpart, which is the better fix. */
function withConversion(resolution: Resolution, finding: Finding): Finding {
  const { path = [], fixes = [] } = finding;
  const table = path.slice(0, 2);
  const server = valueAt(resolution.merged, table);
  const token = path[2] === 'bearer_token' ? stringAt(server, ['bearer_token']) : undefined;
  const signsIn = valueAt(server, ['bearer_token_env_var']) ?? valueAt(server, ['http_headers', 'Authorization']);
  if (!token || signsIn || !valueAt(server, ['url'])) return finding;
  const variable = variableNamedBy(token);
  const to = [...table, ...(variable ? ['bearer_token_env_var'] : ['http_headers', 'Authorization'])];
  const value = variable ?? `Bearer ${token}`;
  const converting = fixBy(topFile(resolution, path), { op: 'move', from: path, to }, { op: 'set', path: to, value });
  return { ...finding, fixes: [{ ...converting, activates: to }, ...fixes] };
}

function faultsOf(resolution: Resolution, name: string, server: TomlTable): Finding[] {
  const table = ['mcp_servers', name];
  const title = `MCP server ${formatKey([name])}`;
  const filesWith = (...keys: string[][]): ConfigFile[] =>
    resolution.layers.flatMap(({ file, data, skipped }) =>
      !skipped && keys.some((key) => valueAt(data, [...table, ...key]) !== undefined) ? file : [],
    );
  const fault = (path: string[], message: string, remedy: string, file = topFile(resolution, path)): Finding => {
    return { id: 'mcp-transport', impact: 'fatal', ...at(file, path), message, remedy, fixes: [givingUp(file, path)] };
  };
  const [hasCommand, hasUrl] = [server.command !== undefined, server.url !== undefined];
  if (hasCommand && hasUrl) {
    const remedy = 'Keep command for a local program, or url for a remote server.';
    const file = filesWith(['command'], ['url']).at(-1) ?? resolution.setup.user;
    const fixes = keepingLimits(resolution, file, table);
    return [{ ...fault(table, `${title} has both command and url.`, remedy, file), fixes }];
  }
  if (!hasCommand && !hasUrl) {
    const [file = resolution.setup.user] = filesWith([]);
    const found = fault(table, `${title} has neither command nor url.`, 'Add one of them.', file);
    return [{ ...found, fixes: completing(resolution, file, table, server), restsOn: 'other-layers' }];
  }
  // Codex refuses bearer_token with either transport.
  return [...new Set([...keysOfTransport(hasUrl ? 'command' : 'url'), 'bearer_token'])]
    .filter((key) => server[key] !== undefined)
    .map((key) =>
      withConversion(
        resolution,
        fault(
          [...table, key],
          `${title} has a ${hasUrl ? 'url' : 'command'}, so it cannot have ${key}.`,
          hasUrl && /token|env/.test(key)
            ? 'Name the variable that holds a token in bearer_token_env_var.'
            : `Remove ${key}.`,
        ),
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
