import { entriesAt, isTable, namesAt, stringAt, stringsAt, type TomlValue, valueAt } from '../../toml/values.ts';
import type { Setup } from '../core/config/setup.ts';
import { type Host, type Machine, pathsOn, shortPath } from '../core/machine.ts';
import { maskInside } from '../core/secrets/mask.ts';
import { MAX_ITEMS } from '../core/words.ts';
import {
  convertServers,
  type ImportedServers,
  type LeftOut,
  SERVER_LISTS,
  serverEntries,
} from '../subjects/mcp/index.ts';
import { cautionFor, type ImportedRule, rulesFromClaude } from './claude-rules.ts';
import { permissionsIn, toolsNamed, withLimits } from './limits.ts';

type Agent = 'claude' | 'desktop' | 'cursor' | 'code' | 'gemini';

export interface AgentFile {
  path: string;
  agent: Agent;
  /** Who owns the file. A `project` file may be a stranger's. From an `admin` file, only restrictions are imported. */
  scope: 'project' | 'user' | 'admin';
}

/** Where Claude Code, Claude Desktop, Cursor, VS Code and Gemini CLI keep their servers and permissions. */
export function agentFiles(
  { platform, home }: Machine,
  projectRoot: string,
  env: Record<string, string | undefined>,
  host: Host,
): AgentFile[] {
  const { resolve } = pathsOn(platform);
  const [apps, claudeAdmin, geminiAdmin] = {
    darwin: [
      'Library/Application Support',
      '/Library/Application Support/ClaudeCode',
      '/Library/Application Support/GeminiCli',
    ],
    win32: [env.APPDATA || 'AppData/Roaming', 'C:/Program Files/ClaudeCode', 'C:/ProgramData/gemini-cli'],
    linux: [env.XDG_CONFIG_HOME || '.config', '/etc/claude-code', '/etc/gemini-cli'],
  }[platform === 'wsl' ? 'linux' : platform];
  const store = `${env.LOCALAPPDATA || 'AppData/Local'}/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming`;
  const gemini = resolve(home, env.GEMINI_CLI_HOME ?? '', '.gemini');
  const policies = host
    .namesIn(`${gemini}/policies`)
    .flatMap((name) => (name.endsWith('.toml') ? `policies/${name}` : []));
  const places: [Agent, AgentFile['scope'], folder: string | undefined, ...names: string[]][] = [
    ['claude', 'user', env.CLAUDE_CONFIG_DIR, '.claude.json'],
    ['claude', 'user', env.CLAUDE_CONFIG_DIR || '.claude', 'settings.json'],
    ['cursor', 'user', '.cursor', 'mcp.json', 'cli-config.json'],
    ['gemini', 'user', gemini, 'settings.json', 'mcp-server-enablement.json', ...policies],
    ['desktop', 'user', store, 'Claude/claude_desktop_config.json'],
    ['desktop', 'user', apps, 'Claude/claude_desktop_config.json'],
    ['code', 'user', apps, 'Code/User/mcp.json', 'Code/User/settings.json'],
    ['claude', 'project', projectRoot, '.mcp.json', '.claude/settings.json', '.claude/settings.local.json'],
    ['cursor', 'project', projectRoot, '.cursor/mcp.json', '.cursor/cli.json'],
    ['code', 'project', projectRoot, '.vscode/mcp.json'],
    ['gemini', 'project', projectRoot, '.gemini/settings.json'],
    ['claude', 'admin', claudeAdmin, 'managed-settings.json'],
    ['gemini', 'admin', geminiAdmin, 'settings.json'],
  ];
  const files = places.flatMap(([agent, scope, folder = '', ...names]) =>
    names.map((name) => ({ agent, scope, path: resolve(home, folder, name) })),
  );
  return files.filter(
    ({ path }, index) => host.kindOf(path) === 'file' && files.findIndex((file) => file.path === path) === index,
  );
}

/** A parsed JSON file to import. `agent` and `scope` are set only if it is at another coding agent's usual path. */
export interface ImportSource extends Partial<AgentFile> {
  path: string;
  json: TomlValue;
}

/** The servers and rules that can be imported, and the entries that cannot. */
export interface ImportOffer extends ImportedServers {
  rules: ImportedRule[];
}

const READ_KEYS = [
  '$schema',
  'permissions',
  'inputs',
  'projects',
  'disabledMcpServers',
  'disabledMcpjsonServers',
  'deniedMcpServers',
  'allowedMcpServers',
  ...SERVER_LISTS.map(([key]) => key),
];

export function holdsAnything(json: TomlValue): boolean {
  const parts = [json, ...entriesAt(json, ['projects']).map(([, project]) => project)];
  return (
    isTable(valueAt(json, ['permissions'])) ||
    Object.values(permissionsIn(json)).flat().length > 0 ||
    parts.some((part) => serverEntries(part).length > 0)
  );
}

/** The settings that `~/.claude.json` keeps for each project, by its folder: those of this project, or of the others. */
function projectsIn({ json }: ImportSource, { project }: Setup, which: 'this' | 'other'): [string, TomlValue][] {
  const own = [project.root, project.cwd].map((folder) => folder.replaceAll('\\', '/'));
  return entriesAt(json, ['projects']).filter(
    ([folder]) => own.includes(folder.replaceAll('\\', '/')) === (which === 'this'),
  );
}

function otherKeys({ json }: ImportSource): LeftOut[] {
  const keys = namesAt(json, []);
  // JSON with none of `READ_KEYS` is a single server or a map of servers, so none of its keys is left out.
  const others = keys.some((key) => READ_KEYS.includes(key)) ? keys.filter((key) => !READ_KEYS.includes(key)) : [];
  const more = others.length > 2 * MAX_ITEMS ? [`${others.length - MAX_ITEMS} more keys`] : [];
  return [...(more.length > 0 ? others.slice(0, MAX_ITEMS) : others).map(maskInside), ...more].map((what) => ({
    what,
    reason: 'only MCP servers and permissions are imported',
  }));
}

/** Matches a word that names a file by its place in the project, such as `./server` or `tools/server.js`. */
const IN_PROJECT = /^\.\.?[\\/].|^(\$\{\w*(workspace|PROJECT)[^}]*\}[\\/]|\w)[\w./\\-]*\.([cm]?[jt]s|py|sh|jar)$/;

const needsProject = (server: TomlValue): boolean =>
  !/^([/~]|\w:)/.test(stringAt(server, ['cwd']) ?? '') &&
  [stringAt(server, ['command']) ?? '', ...stringsAt(server, ['args'])].some((word) => IN_PROJECT.test(word));

/** Collects the servers and rules in `sources`. The other files in `all` are read only for their restrictions. */
export function gatherImports(
  sources: readonly ImportSource[],
  setup: Setup,
  all = sources,
  forProject = false,
): ImportOffer {
  const settingsHere = (source: ImportSource): TomlValue[] => projectsIn(source, setup, 'this').map(([, json]) => json);
  const serverIn = (name: string, path: string): string =>
    maskInside(`server ${name} of ${shortPath(setup.machine, path)}`);
  // If servers share a name, the user's entry for this project wins, then the project's file, then the user's file.
  const ranked = [
    ...sources.flatMap((source) => settingsHere(source).map((json) => ({ ...source, json, scope: 'local' }))),
    ...sources.filter(({ scope }) => scope === 'project'),
    ...sources.filter(({ scope }) => scope !== 'project'),
  ];
  const entries: [string, TomlValue][] = [];
  const skipped: LeftOut[] = [];
  const scopes = new Map<string, string | undefined>();
  for (const { json, agent, scope, path } of ranked) {
    const settings = all.flatMap((other) => (other.agent === agent ? [other.json, ...settingsHere(other)] : []));
    for (const [name, server] of serverEntries(json)) {
      const what = serverIn(name, path);
      if (scope === 'project' && !forProject && needsProject(server)) {
        skipped.push({ what, reason: 'it runs a file of this project; `codex-setup import --project` takes it' });
      } else if ((scopes.get(`${agent} ${name}`) ?? scope) !== scope) {
        skipped.push({ what, reason: "here, the project's server of this name takes its place" });
      } else {
        scopes.set(`${agent} ${name}`, scope);
        const placed =
          scope === 'local' && needsProject(server) && isTable(server)
            ? { ...server, cwd: setup.project.root }
            : server;
        entries.push([name, withLimits(name, placed, settings)]);
      }
    }
  }
  const { servers, leftOut } = convertServers(entries, setup.machine);
  const isCarried = (entry: string): boolean => entries.some(([name]) => toolsNamed(entry, name).length > 0);
  const permissions = sources.map(({ json }) => rulesFromClaude(permissionsIn(json), isCarried));
  const lostLimits = permissions.flatMap((one) => one.lostLimits);
  const rules = permissions.flatMap((one, index) => {
    const widens = sources[index]?.scope === 'project' && !forProject;
    const caution = widens ? "is this project's, and would hold in every project" : undefined;
    return one.rules.map((rule) =>
      rule.decision === 'allow' ? { ...rule, caution: cautionFor(rule, lostLimits) ?? caution } : rule,
    );
  });
  const reason = 'it belongs to another project; run `codex-setup import` there';
  const elsewhere = sources
    .flatMap((source) => projectsIn(source, setup, 'other'))
    .flatMap(([folder, json]) =>
      namesAt(json, ['mcpServers']).map((name) => ({ what: serverIn(name, folder), reason })),
    );
  const rest = [...elsewhere, ...permissions.flatMap((one) => one.leftOut)];
  return { servers, rules, leftOut: [...skipped, ...leftOut, ...rest, ...sources.flatMap(otherKeys)] };
}
