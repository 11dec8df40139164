import type { Edit } from '../../../toml/edits.ts';
import { entriesAt, type TomlTable, valueAt } from '../../../toml/values.ts';
import { setOrRemove } from '../../config/change.ts';
import { describeServer } from '../../effect-words.ts';
import { commandWords, entryName, optional, seconds, variableName, webAddress } from '../../wizard/more/input.ts';
import { askText, type FormFile, type Item, scoped, tableOf } from '../../wizard/more/scope.ts';
import { type Ask, type Choice, listFrom, type Move, type Question } from '../../wizard/question.ts';

const SERVERS = ['mcp_servers'];

const namesIn = (data: TomlTable): string[] => entriesAt(data, SERVERS).map(([name]) => name);
const isOn = (data: TomlTable, name: string): boolean => valueAt(data, [...SERVERS, name, 'enabled']) !== false;

type Finish = (transport: TomlTable) => Move;

function askCommand(scope: FormFile, finish: Finish): Move {
  return askText(
    'Which command starts it?',
    'For example: npx -y @upstash/context7-mcp. It is not run now.',
    (text) => {
      const [command, ...args] = commandWords(text, scope.setup.machine);
      const intro = 'Their names, never their values, separated by commas. Leave this empty for none.';
      return askText('Which environment variables does it need?', intro, (names) =>
        finish(tableOf({ command, args, env_vars: listFrom(names).map(variableName) })),
      );
    },
  );
}

function askUrl(_: FormFile, finish: Finish): Move {
  return askText('What is its URL?', 'It is not contacted now.', (text) => {
    const url = webAddress(text);
    const intro = 'Its name, never the token itself. Leave this empty for none, or to use `codex mcp login`.';
    return askText('Which environment variable holds its token?', intro, (name) =>
      finish(tableOf({ url, bearer_token_env_var: optional(name, variableName) })),
    );
  });
}

function addServer(scope: FormFile, askTransport: typeof askUrl, next: Ask): Move {
  return askText('What shall the server be called?', 'A short name, such as docs.', (typed) => {
    const name = entryName(typed, namesIn(scope.merged));
    return askTransport(scope, (transport) =>
      askText('How many seconds may it take to start?', "Leave this empty for Codex's default.", (limit) => {
        const timeout = optional(limit, seconds);
        return askText(
          'Which of its tools may Codex use?',
          'Separate them with commas, or leave this empty for all.',
          (tools) => {
            const server = tableOf({ ...transport, startup_timeout_sec: timeout, enabled_tools: listFrom(tools) });
            return scope.edit([setOrRemove([...SERVERS, name], server)], next);
          },
        );
      }),
    );
  });
}

function switchEdits({ own, below, merged }: FormFile, name: string, on: boolean): Edit[] {
  const at = (key: string): string[] => [...SERVERS, name, key];
  if (on === isOn(below, name) && valueAt(own, at('enabled')) !== undefined)
    return [setOrRemove(at('enabled'), undefined)];
  // Codex's strict mode judges each file alone, and refuses a server that has neither of these.
  const transport = ['command', 'url'].map((key) => setOrRemove(at(key), valueAt(merged, at(key))));
  return [...transport, setOrRemove(at('enabled'), on)];
}

function askServer(scope: FormFile, name: string, list: Ask): Question {
  const on = isOn(scope.merged, name);
  const server = tableOf({ ...Object.fromEntries(entriesAt(scope.merged, [...SERVERS, name])), enabled: undefined });
  return {
    kind: 'choice',
    id: 'server',
    title: `The MCP server "${name}" is ${on ? 'enabled' : 'disabled'}`,
    intro: [describeServer(name, server)],
    initial: 'leave',
    options: [
      { id: 'leave', label: 'Leave it as it is', choose: () => ({ next: list }) },
      {
        id: 'switch',
        label: on ? 'Disable it' : 'Enable it',
        choose: () => scope.edit(switchEdits(scope, name, !on), list),
      },
      {
        id: 'remove',
        label: 'Remove it',
        unavailable: namesIn(scope.below).includes(name) ? 'it is defined in a file below this one' : undefined,
        choose: () => scope.edit([setOrRemove([...SERVERS, name], undefined)], list),
      },
    ],
  };
}

function askServers(scope: FormFile, back: Ask): Question {
  const again = scoped((later) => askServers(later, back));
  const servers = namesIn(scope.merged).map(
    (name): Choice => ({
      id: `server ${name}`,
      label: name,
      hint: isOn(scope.merged, name) ? 'enabled' : 'disabled',
      choose: () => ({ next: scoped((later) => askServer(later, name, again)) }),
    }),
  );
  return {
    kind: 'choice',
    id: 'servers',
    title: 'MCP servers',
    initial: 'done',
    options: [
      { id: 'done', label: 'Done', choose: () => ({ next: back }) },
      { id: 'add command', label: 'Add one that runs a command…', choose: () => addServer(scope, askCommand, again) },
      { id: 'add url', label: 'Add one at a URL…', choose: () => addServer(scope, askUrl, again) },
      ...servers,
    ],
  };
}

export const MCP_SERVERS: Item = {
  key: 'mcp_servers',
  group: 'Tools',
  label: 'MCP servers',
  help: 'Add, enable, disable or remove a server. None is started here.',
  value: ({ merged }) =>
    namesIn(merged)
      .map((name) => (isOn(merged, name) ? name : `${name} (off)`))
      .join(', ') || 'none',
  ask: askServers,
};
