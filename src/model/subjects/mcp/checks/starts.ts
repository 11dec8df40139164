import type { Edit } from '../../../../toml/edits.ts';
import { formatKey } from '../../../../toml/keys.ts';
import { entriesAt, isTable, stringAt, stringsAt, type TomlTable, valueAt } from '../../../../toml/values.ts';
import type { Finding, Fix } from '../../../checks/finding.ts';
import type { Check, CheckInput } from '../../../checks/input.ts';
import { at, fixBy, setting, shown, topFile } from '../../../checks/parts.ts';
import {
  missingProgram,
  type Program,
  type ProgramFault,
  startsAtHome,
  unexpandedHome,
  withHome,
} from '../../../checks/programs.ts';
import { plainWords } from '../../../config/command-line.ts';
import { isProjectFile } from '../../../config/files.ts';
import type { Resolution } from '../../../config/resolve.ts';
import { type ConfigFile, ownFiles } from '../../../config/setup.ts';
import { isWebAddress } from '../../../names.ts';
import { pathsOn } from '../../../paths.ts';
import { lacksVariable } from '../../environment/checks/unset.ts';

/** A server that Codex will try to start, as the layers add up. */
export interface Server {
  resolution: Resolution;
  name: string;
  table: TomlTable;
  path: string[];
  title: string;
}

export function enabledServers({ resolutions }: CheckInput): Server[] {
  return resolutions.flatMap((resolution) =>
    entriesAt(resolution.effective, ['mcp_servers']).flatMap(([name, table]) =>
      isTable(table) && table.enabled !== false
        ? { resolution, name, table, path: ['mcp_servers', name], title: `MCP server ${formatKey([name])}` }
        : [],
    ),
  );
}

/** `fix` is given the file that holds the faulty key. */
type ServerFault = ProgramFault & { fix?(file: ConfigFile): Fix | undefined };
type Judge = (server: Server, input: CheckInput) => ServerFault | undefined;

const NEVER_STARTS = { id: 'mcp-start', impact: 'ignored' } as const;
const NOT_IN_NAMES = /[^\w:@/.-]+/g;

const badName: Judge = ({ name, path, title }, { setup }) => {
  const meant = name.replace(NOT_IN_NAMES, ' ').trim().replaceAll(' ', '_');
  if (meant === name && name !== '') return undefined;
  const to = ['mcp_servers', meant];
  const holders = (key: string[]): ConfigFile[] => ownFiles(setup).filter(({ doc }) => valueAt(doc.data, key));
  const changes = holders(path).flatMap((file) => fixBy(file, { op: 'move', from: path, to }).changes);
  return {
    ...NEVER_STARTS,
    path,
    message: `${title} never starts, because of its name.`,
    remedy: 'Use ASCII letters, digits, "_" and "-".',
    fix: () => (meant && holders(to).length === 0 ? { changes, activates: to } : undefined),
  };
};

const addressAsCommand: Judge = ({ table, path, title }) => {
  if (!isWebAddress(stringAt(table, ['command']) ?? '') || table.url !== undefined) return undefined;
  const [from, to] = [
    [...path, 'command'],
    [...path, 'url'],
  ];
  const isAlone = ['args', 'env', 'env_vars', 'cwd'].every((key) => table[key] === undefined);
  return {
    ...NEVER_STARTS,
    path: from,
    message: `${title} never starts: its command is an address.`,
    remedy: 'A remote server takes url, with no command, args or env.',
    fix: (file) => (isAlone ? { ...fixBy(file, { op: 'move', from, to }), activates: path } : undefined),
  };
};

const lineAsCommand: Judge = ({ resolution, table, path, title }, { host }) => {
  const command = stringAt(table, ['command']) ?? '';
  if (!/\s/.test(command.trim()) || host.kindOf(command) === 'file') return undefined;
  const [program, ...rest] = plainWords(command) ?? [];
  // Any other path with a space is taken for a path, and looked for as one.
  if (program === undefined && /^\S*[\\/]/.test(command)) return undefined;
  const { args = [] } = table;
  const holdsArgs = (file: ConfigFile): boolean =>
    table.args === undefined || (Array.isArray(args) && topFile(resolution, [...path, 'args']) === file);
  const edits: Edit[] = [
    { op: 'set', path: [...path, 'command'], value: program ?? '' },
    { op: 'set', path: [...path, 'args'], value: [rest, args].flat() },
  ];
  return {
    ...NEVER_STARTS,
    path: [...path, 'command'],
    message: `${title} never starts: Codex takes its whole command for the name of one program.`,
    remedy: 'Keep the program in command, and put the rest in args.',
    fix: (file) => (program && holdsArgs(file) ? { ...fixBy(file, ...edits), activates: path } : undefined),
  };
};

const emptyCommand: Judge = ({ table, path, title }) => {
  if (stringAt(table, ['command'])?.trim() !== '') return undefined;
  return {
    ...NEVER_STARTS,
    path: [...path, 'command'],
    message: `${title} never starts: its command is empty.`,
    remedy: 'Name a program.',
  };
};

function programOf({ table, path, title }: Server): Program | undefined {
  // A server of another environment runs on another machine.
  if (typeof table.command !== 'string' || (table.environment_id ?? 'local') !== 'local') return undefined;
  return {
    title,
    words: [table.command, ...stringsAt(table, ['args'])],
    pathOf: (position) => (position === 0 ? [...path, 'command'] : [...path, 'args', position - 1]),
    hasOwnPath: valueAt(table, ['env', 'PATH']) !== undefined,
  };
}

const homeInPath: Judge = (server, input) => {
  const { table, path, title } = server;
  const program = programOf(server);
  const cwd = stringAt(table, ['cwd']) ?? '';
  const inFolder = startsAtHome(cwd) && {
    ...NEVER_STARTS,
    path: [...path, 'cwd'],
    message: `${title} never starts: Codex does not expand ${shown([], cwd)}.`,
    remedy: 'Write the whole path out.',
    meant: withHome(input, cwd),
  };
  const found = program && (unexpandedHome(input, program) ?? inFolder);
  if (!found) return undefined;
  const { meant, ...fault } = found;
  // One person's home folder does not belong in a project's file.
  const fix = (file: ConfigFile): Fix | undefined =>
    isProjectFile(input.setup, file.path) ? undefined : { ...setting(file, fault.path, meant), activates: path };
  return { ...fault, fix };
};

const badAddress: Judge = ({ table: { url }, path, title }) => {
  if (typeof url !== 'string' || isWebAddress(url) || url.includes('$')) return undefined;
  const message = `${title} never connects: its url is no web address.`;
  return { ...NEVER_STARTS, path: [...path, 'url'], message, remedy: 'Start it with https:// or http://.' };
};

const absentProgram: Judge = (server, input) => {
  const program = programOf(server);
  return program && missingProgram(input, program);
};

const absentFolder: Judge = (server, { setup, host }) => {
  const cwd = stringAt(server.table, ['cwd']) ?? '';
  const isAbsent = pathsOn(setup.machine.platform).isAbsolute(cwd) && host.kindOf(cwd) === 'missing';
  if (!isAbsent || !programOf(server)) return undefined;
  const message = `${server.title} never starts: its folder ${shown([], cwd)} is not on this machine.`;
  return { ...NEVER_STARTS, path: [...server.path, 'cwd'], message, remedy: 'Correct cwd.', restsOn: 'machine' };
};

const absentToken: Judge = ({ table, path, title }, input) => {
  const name = stringAt(table, ['bearer_token_env_var']);
  const words = table.url === undefined ? undefined : lacksVariable(input, name, `${title} cannot connect`);
  return words && { ...words, path: [...path, 'bearer_token_env_var'] };
};

/** A server gets one finding, from the first judge that has one. No session starts without a required server. */
function checkServers(judges: readonly Judge[]): Check {
  return (input) =>
    enabledServers(input).flatMap((server): Finding | [] => {
      const found = judges.reduce<ServerFault | undefined>((first, judge) => first ?? judge(server, input), undefined);
      if (!found) return [];
      const { fix, ...fault } = found;
      const file = topFile(server.resolution, fault.path);
      const fixes = [fix?.(file) ?? []].flat();
      const finding = { ...fault, ...at(file, fault.path), fixes };
      if (server.table.required !== true) return finding;
      return { ...finding, impact: 'fatal', message: `${fault.message} It is required.` };
    });
}

/**
 * Codex ignores `type`, and speaks streamable HTTP to any address. Only the server could say whether it answers, so
 * this is never more than a warning.
 */
function olderProtocol({ resolution, table, path, title }: Server): Finding | [] {
  const [address = ''] = (stringAt(table, ['url']) ?? '').split('?');
  const key = ['type', 'transport'].find((name) => table[name] === 'sse');
  if (key === undefined ? !/\/sse\/?$/.test(address) : !address || /\/mcp\/?$/.test(address)) return [];
  const place = [...path, key ?? 'url'];
  return {
    id: 'mcp-start',
    impact: key ? 'ignored' : 'advice',
    ...at(topFile(resolution, place), place),
    message: `${title} ${key ? 'is set up for' : 'has an address for'} SSE. Codex speaks only streamable HTTP, so it may never connect.`,
    remedy: `Give the server's address for that, which often ends in /mcp${key ? `, and remove ${key}` : ''}.`,
  };
}

const MISSPELT = [badName, addressAsCommand, lineAsCommand, emptyCommand, homeInPath, badAddress];

/** What is wrong on any machine. */
export const checkServerStarts: Check = (input) => [
  ...checkServers(MISSPELT)(input),
  ...enabledServers(input).flatMap(olderProtocol),
];

/** What this machine lacks, for a server that is otherwise in order. */
export const checkServerNeeds = checkServers([...MISSPELT, absentProgram, absentFolder, absentToken]);
