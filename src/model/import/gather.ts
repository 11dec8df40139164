import { entriesAt, isTable, namesAt, stringAt, type TomlValue, valueAt } from '../../toml/values.ts';
import type { Setup } from '../core/config/setup.ts';
import { type Computer, pathsOn, shortPath } from '../core/machine.ts';
import { maskInside } from '../core/secrets/mask.ts';
import { MAX_ITEMS } from '../core/words.ts';
import {
  convertServers,
  type ImportedServers,
  type LeftOut,
  SERVER_LISTS,
  serverEntries,
  serverWords,
} from '../subjects/mcp/index.ts';
import { cautionFor, type ImportedRule, rulesFromClaude } from './claude-rules.ts';
import { ALLOW_LIST, DENY_LISTS, permissionsIn, toolsNamed, withLimits } from './limits.ts';

type Agent = 'claude' | 'desktop' | 'cursor' | 'code' | 'gemini';

export interface AgentFile {
  path: string;
  agent: Agent;
  /** Who owns the file. A `project` file may be untrusted. From an `admin` file, only restrictions are imported. */
  scope: 'project' | 'user' | 'admin';
}

/** Where Claude Code, Claude Desktop, Cursor, VS Code and Gemini CLI keep their servers and permissions. */
export function agentFiles({ machine, project }: Setup, { env, host }: Pick<Computer, 'env' | 'host'>): AgentFile[] {
  const { platform, home } = machine;
  const { resolve } = pathsOn(platform);
  const support = 'Library/Application Support';
  const [apps, claudeAdmin, geminiAdmin] = {
    darwin: [support, `/${support}/ClaudeCode`, `/${support}/GeminiCli`],
    win32: [env.APPDATA || 'AppData/Roaming', 'C:/Program Files/ClaudeCode', 'C:/ProgramData/gemini-cli'],
    linux: [env.XDG_CONFIG_HOME || '.config', '/etc/claude-code', '/etc/gemini-cli'],
  }[platform === 'wsl' ? 'linux' : platform];
  const store = `${env.LOCALAPPDATA || 'AppData/Local'}/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming`;
  const gemini = resolve(home, env.GEMINI_CLI_HOME ?? '', '.gemini');
  const policies = host.namesIn(`${gemini}/policies`).filter((name) => name.endsWith('.toml'));
  const places: [Agent, AgentFile['scope'], folder: string | undefined, ...names: string[]][] = [
    ['claude', 'user', env.CLAUDE_CONFIG_DIR, '.claude.json'],
    ['claude', 'user', env.CLAUDE_CONFIG_DIR || '.claude', 'settings.json'],
    ['cursor', 'user', '.cursor', 'mcp.json', 'cli-config.json'],
    ['gemini', 'user', gemini, 'settings.json', 'mcp-server-enablement.json'],
    ['gemini', 'user', `${gemini}/policies`, ...policies],
    ['desktop', 'user', store, 'Claude/claude_desktop_config.json'],
    ['desktop', 'user', apps, 'Claude/claude_desktop_config.json'],
    ['code', 'user', apps, 'Code/User/mcp.json', 'Code/User/settings.json'],
    ['claude', 'project', project.root, '.mcp.json', '.claude/settings.json', '.claude/settings.local.json'],
    ['cursor', 'project', project.root, '.cursor/mcp.json', '.cursor/cli.json'],
    ['code', 'project', project.root, '.vscode/mcp.json'],
    ['gemini', 'project', project.root, '.gemini/settings.json'],
    ['claude', 'admin', claudeAdmin, 'managed-settings.json'],
    ['gemini', 'admin', geminiAdmin, 'settings.json'],
  ];
  const files = places.flatMap(([agent, scope, folder = '', ...names]) =>
    names.map((name) => ({ agent, scope, path: resolve(home, folder, name) })),
  );
  const present = files.filter(({ path }) => host.kindOf(path) === 'file');
  return present.filter((file) => file === present.find(({ path }) => path === file.path));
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

export const isAllow = ({ decision }: ImportedRule): boolean => decision === 'allow';

/** The top-level keys that an import reads. The file's other top-level keys are reported as not imported. */
const READ_KEYS = ['$schema', 'permissions', 'inputs', 'projects', 'mcp', ALLOW_LIST, ...DENY_LISTS, ...SERVER_LISTS];

export function holdsAnything(json: TomlValue): boolean {
  const parts = [json, ...entriesAt(json, ['projects']).map(([, project]) => project)];
  const hasLimits = isTable(valueAt(json, ['permissions'])) || Object.values(permissionsIn(json)).flat().length > 0;
  return hasLimits || parts.some((part) => serverEntries(part).length > 0);
}

function otherKeys({ json }: ImportSource): LeftOut[] {
  const keys = namesAt(json, []);
  // JSON that has none of `READ_KEYS` is a single server or a map of servers. All its keys are read, so report none.
  const others = keys.some((key) => READ_KEYS.includes(key)) ? keys.filter((key) => !READ_KEYS.includes(key)) : [];
  const more = others.length > MAX_ITEMS ? [`${others.length - MAX_ITEMS} more keys`] : [];
  const reason = 'only MCP servers and permissions are imported';
  return [...others.slice(0, MAX_ITEMS), ...more].map((key) => ({ what: maskInside(key), reason }));
}

/** Matches a command argument that is a path relative to the project, such as `./server` or `tools/server.js`. */
const IN_PROJECT = /^\.\.?[\\/].|^(\$\{\w*(workspace|PROJECT)[^}]*\}[\\/]|\w)[\w./\\-]*\.([cm]?[jt]s|py|sh|jar)$/;

const needsProject = (server: TomlValue): boolean =>
  !/^([/~]|\w:)/.test(stringAt(server, ['cwd']) ?? '') && serverWords(server).some((word) => IN_PROJECT.test(word));

/** Collects the servers and rules in `sources`. The files in `others` are read only for their restrictions. */
export function gatherImports(sources: ImportSource[], others: ImportSource[], setup: Setup, forProject: boolean) {
  const { machine, project } = setup;
  const isHere = (folder: string): boolean =>
    [project.root, project.cwd].some((own) => own.replaceAll('\\', '/') === folder.replaceAll('\\', '/'));
  // `~/.claude.json` keeps settings for each project, by its folder.
  const settingsHere = ({ json }: ImportSource): TomlValue[] =>
    entriesAt(json, ['projects']).flatMap(([folder, settings]) => (isHere(folder) ? [settings] : []));
  const skipped: LeftOut[] = [];
  const skip = (name: string, place: string, reason: string) =>
    skipped.push({ what: maskInside(`server ${name} of ${shortPath(machine, place)}`), reason });

  // If servers share a name, the order of priority is: the user's entry for this project, project file, user file.
  const ranked = [
    ...sources.flatMap((source) => settingsHere(source).map((json) => ({ ...source, json, scope: 'local' }))),
    ...sources.filter(({ scope }) => scope === 'project'),
    ...sources.filter(({ scope }) => scope !== 'project'),
  ];
  const entries: [string, TomlValue][] = [];
  const scopes = new Map<string, string | undefined>();
  for (const { json, agent, scope, path } of ranked) {
    const sameAgent = [...sources, ...others].filter((other) => other.agent === agent);
    const settings = sameAgent.flatMap((other) => [other.json, ...settingsHere(other)]);
    for (const [name, server] of serverEntries(json)) {
      if (scope === 'project' && !forProject && needsProject(server)) {
        skip(name, path, 'it runs a file of this project; `codex-setup import --project` takes it');
      } else if ((scopes.get(`${agent} ${name}`) ?? scope) !== scope) {
        skip(name, path, "here, the project's server of this name takes its place");
      } else {
        scopes.set(`${agent} ${name}`, scope);
        const folder = scope === 'local' && needsProject(server) && { cwd: project.root };
        entries.push([name, isTable(server) ? withLimits(name, { ...server, ...folder }, settings) : server]);
      }
    }
  }
  for (const [folder, json] of sources.flatMap((source) => entriesAt(source.json, ['projects'])))
    for (const name of isHere(folder) ? [] : namesAt(json, ['mcpServers']))
      skip(name, folder, 'it belongs to another project; run `codex-setup import` there');
  const { servers, leftOut } = convertServers(entries, machine);

  const isCarried = (entry: string): boolean => entries.some(([name]) => toolsNamed(entry, name).length > 0);
  const permissions = sources.map(({ json, scope }) => ({ scope, ...rulesFromClaude(permissionsIn(json), isCarried) }));
  const lostLimits = permissions.flatMap((one) => one.lostLimits);
  const rules = permissions.flatMap(({ scope, rules }) => {
    const wider = scope === 'project' && !forProject ? "is this project's, and would hold in every project" : undefined;
    return rules.map((rule) => (isAllow(rule) ? { ...rule, caution: cautionFor(rule, lostLimits) ?? wider } : rule));
  });
  const rest = [...permissions.flatMap((one) => one.leftOut), ...sources.flatMap(otherKeys)];
  return { servers, rules, leftOut: [...skipped, ...leftOut, ...rest] };
}
