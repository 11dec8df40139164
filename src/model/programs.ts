import { join } from 'shlex';
import { formatKey } from '../toml/keys.ts';
import { entriesAt, stringAt, stringsAt, type TomlTable, type TomlValue, valueAt } from '../toml/values.ts';
import { maskValue } from './secrets/mask.ts';
import { hooksIn } from './subjects/hooks/handlers.ts';
import { withoutTrust } from './subjects/trust/lookup.ts';

/** Settings whose value is a program that Codex runs. */
const PROGRAM_KEYS = ['js_repl_node_path'];

function describeServer(name: string, server: TomlValue): string {
  const words = [stringAt(server, ['command']) ?? [], stringsAt(server, ['args'])].flat();
  const url = stringAt(server, ['url']);
  const others = entriesAt(server, []).flatMap(([key]) => (['command', 'args', 'url'].includes(key) ? [] : key));
  const helper = stringAt(server, ['http_headers_helper']);
  const remote = (url ? `connects to ${url}` : 'changes') + (helper ? ` and runs ${helper}` : '');
  const action = words.length > 0 ? `runs ${join(words)}` : remote;
  return `MCP server ${formatKey([name])} ${action}${others.length > 0 ? ` (${others.join(', ')})` : ''}`;
}

/** One masked line for each thing in a file that makes Codex run a program, or changes what a program does. */
export function programsIn(unmasked: TomlTable): string[] {
  const data = maskValue([], withoutTrust(unmasked)) as TomlTable;
  const enabledIn = (table: string): [string, TomlValue][] =>
    entriesAt(data, [table]).filter(([, entry]) => valueAt(entry, ['enabled']) !== false);
  const notify = stringsAt(data, ['notify']);
  return [
    ...enabledIn('mcp_servers').map(([name, server]) => describeServer(name, server)),
    ...hooksIn(data).map(({ event, command }) => `${event} hook ${command ? `runs ${command}` : 'is added'}`),
    ...(notify.length > 0 ? [`notify runs ${join(notify)}`] : []),
    ...entriesAt(data, ['model_providers']).flatMap(([name, provider]) => {
      const command = stringAt(provider, ['auth', 'command']);
      return command ? `provider ${name} runs ${join([command, ...stringsAt(provider, ['auth', 'args'])])}` : [];
    }),
    ...PROGRAM_KEYS.flatMap((key) => (stringAt(data, [key]) ? `${key} runs ${stringAt(data, [key])}` : [])),
    ...enabledIn('plugins').map(([name]) => `plugin ${name} is switched on`),
    ...entriesAt(data, ['shell_environment_policy', 'set']).map(([name]) => `every command gets the variable ${name}`),
  ];
}
