import type { Edit } from '../../../toml/edits.ts';
import {
  entriesAt,
  isTable,
  namesAt,
  newTable,
  stringAt,
  stringsAt,
  type TomlTable,
  type TomlValue,
  valueAt,
} from '../../../toml/values.ts';
import { setOrRemove } from '../../core/config/change.ts';
import {
  commandLine,
  commandWords,
  entryName,
  ifAnswered,
  positiveSeconds,
  variableName,
  webAddress,
} from '../../core/forms/input.ts';
import { askEntry, definedBelow, type FormFile, type FormItem, formRow, listItem } from '../../core/forms/items.ts';
import { allKeysRow } from '../../core/forms/key-rows.ts';
import { type Ask, type Choice, goTo, listFrom, type Move, type Question } from '../../core/forms/question.ts';
import { editsFor, type Form, type FormStep, textStep, type Values } from '../../core/forms/run.ts';
import {
  BEARER_TOKEN_ENV_VAR,
  ENABLED_TOOLS,
  ENV_VARS,
  MCP_SERVERS,
  STARTUP_TIMEOUT_MS,
  STARTUP_TIMEOUT_SEC,
  TRANSPORTS,
  type Transport,
} from '../../core/keys/mcp.ts';
import type { Machine } from '../../core/machine.ts';
import { maskValue } from '../../core/secrets/mask.ts';
import { askPasted, pasteRow } from './paste.ts';
import { describeServer, isSwitchedOff, serverWords } from './servers.ts';

/** The user types this word to disallow every tool. An empty answer would remove the key, which allows every tool. */
const NO_TOOLS = 'none';

const namesIn = (data: TomlTable): string[] => namesAt(data, [MCP_SERVERS]);
const isOn = (data: TomlTable, name: string): boolean => !isSwitchedOff(valueAt(data, [MCP_SERVERS, name]));
const unlessEmpty = (list: TomlValue[]): TomlValue | undefined => (list.length > 0 ? list : undefined);

function commandSteps(machine: Machine, server: Values, paste: FormStep['paste']): FormStep[] {
  // An item of `env_vars` can be a table instead of a name. The form hides such items, and saves them unchanged.
  const tables = [server[ENV_VARS]].flat().filter(isTable);
  return [
    {
      title: 'Which command starts it?',
      intro:
        "For example: npx -y @upstash/context7-mcp. It is not run now. Or paste the JSON from the server's README.",
      paste,
      show: ({ command = [], args = [] }) => commandLine(stringsAt([command, args].flat(), []), machine),
      read: (text) => {
        const [command, ...args] = commandWords(text, machine);
        return { command, args: unlessEmpty(args) };
      },
    },
    {
      title: 'Which environment variables does it need?',
      intro: 'Their names, never their values, separated by commas. Leave this empty for none.',
      show: ({ [ENV_VARS]: names }) => stringsAt(names, []).join(', '),
      read: (text) => ({ [ENV_VARS]: unlessEmpty([...listFrom(text).map(variableName), ...tables]) }),
    },
  ];
}

const URL_STEPS: FormStep[] = [
  textStep('url', 'What is its URL?', 'It is not contacted now.', webAddress),
  textStep(
    BEARER_TOKEN_ENV_VAR,
    'Which environment variable holds its token?',
    'Its name, never the token itself. Leave this empty for none, or to use `codex mcp login`.',
    (text) => ifAnswered(text, variableName),
  ),
];

const LIMIT_STEPS: FormStep[] = [
  {
    title: 'How many seconds may it take to start?',
    intro: "Leave this empty for Codex's default.",
    show: ({ [STARTUP_TIMEOUT_SEC]: limit, [STARTUP_TIMEOUT_MS]: ms }) =>
      String(limit ?? (ms ? Number(ms) / 1000 : '')),
    read: (text) => ({ [STARTUP_TIMEOUT_SEC]: ifAnswered(text, positiveSeconds), [STARTUP_TIMEOUT_MS]: undefined }),
  },
  {
    title: 'Which of its tools may Codex use?',
    intro: `Separate them with commas, type "${NO_TOOLS}", or leave this empty for all.`,
    show: ({ [ENABLED_TOOLS]: tools }) => (tools ? stringsAt(tools, []).join(', ') || NO_TOOLS : ''),
    read: (text) => ({ [ENABLED_TOOLS]: text === NO_TOOLS ? [] : unlessEmpty(listFrom(text)) }),
  },
];

/** The form that edits the server `id`, or adds a server if no id is given. */
function serverForm(scope: FormFile, list: Ask, transport: Transport, id?: string): Form {
  const server = id === undefined ? {} : newTable(entriesAt(scope.own, [MCP_SERVERS, id]));
  const pathOf: Form['pathOf'] = (key, values) => (key === 'id' ? undefined : [MCP_SERVERS, String(values.id), key]);
  const askName = textStep('id', 'What shall the server be called?', 'A short name, such as docs.', (text) =>
    entryName(text, namesIn(scope.merged)),
  );
  const paste: FormStep['paste'] = (json, earlier) =>
    askPasted(scope, list, json, id ? undefined : stringAt(earlier.id, []));
  return {
    steps: [
      { ...askName, paste, when: () => id === undefined },
      ...(transport === 'command' ? commandSteps(scope.setup.machine, server, paste) : URL_STEPS),
      ...LIMIT_STEPS,
    ],
    initial: { ...server, id },
    exists: id !== undefined,
    pathOf,
    finish: (values) => scope.edit(editsFor(values, pathOf, scope.own), list),
  };
}

function switchEdits({ own, below, merged }: FormFile, name: string, on: boolean): Edit[] {
  const at = (key: string): string[] => [MCP_SERVERS, name, key];
  if (on === isOn(below, name) && valueAt(own, at('enabled')) !== undefined)
    return [setOrRemove(at('enabled'), undefined)];
  // Copy `command` or `url` into this file, since Codex's strict mode checks each file alone and requires one of them.
  const transport = TRANSPORTS.map((key) => setOrRemove(at(key), valueAt(merged, at(key))));
  return [...transport, setOrRemove(at('enabled'), on)];
}

function askServer(scope: FormFile, list: Ask, name: string): Question {
  const on = isOn(scope.merged, name);
  const server = newTable(entriesAt(scope.merged, [MCP_SERVERS, name]).filter(([key]) => key !== 'enabled'));
  const transport = TRANSPORTS.find((key) => server[key] !== undefined);
  const flip = (): Move => scope.edit(switchEdits(scope, name, !on), list);
  const unavailable = definedBelow(scope, [MCP_SERVERS, name]);
  const again = scope.open((later) => askServer(later, list, name));
  const keys = allKeysRow(scope, again, [MCP_SERVERS, name]);
  return askEntry(list, {
    title: `The MCP server "${name}" is ${on ? 'on' : 'off'}`,
    intro: [describeServer(name, server)],
    form: transport && serverForm(scope, list, transport, name),
    remove: () => scope.edit([setOrRemove([MCP_SERVERS, name], undefined)], list),
    unavailable,
    more: [{ id: 'switch', label: `Switch it ${on ? 'off' : 'on'}`, choose: flip }, ...(unavailable ? [] : [keys])],
  });
}

function serverRow(scope: FormFile, list: Ask, name: string): Choice {
  const server = maskValue([MCP_SERVERS, name], valueAt(scope.merged, [MCP_SERVERS, name]) ?? {});
  const target = stringAt(server, ['url']) ?? commandLine(serverWords(server), scope.setup.machine);
  const ask = scope.open((later) => askServer(later, list, name));
  return goTo(`server ${name}`, name, ask, { hint: isSwitchedOff(server) ? `off · ${target}` : target });
}

function testRow({ setup, progress }: FormFile): Choice {
  const isSaved = setup === progress.context.setup;
  const label = isSaved ? 'Test the servers' : 'Save, then test the servers…';
  const next = isSaved ? 'close' : 'review';
  return { id: 'test', label, hint: 'codex-setup mcp test', choose: () => ({ command: ['mcp', 'test'], next }) };
}

export const MCP_SERVERS_ITEM: FormItem = listItem({
  key: MCP_SERVERS,
  label: 'Servers',
  title: 'MCP servers',
  help: 'Add, edit, test, switch off or remove an MCP server.',
  value: ({ merged }) =>
    namesIn(merged)
      .map((name) => (isOn(merged, name) ? name : `${name} (off)`))
      .join(', ') || 'None',
  paste: askPasted,
  rows: (scope, list) => [
    pasteRow(scope, list),
    formRow('Add one that runs a command…', () => serverForm(scope, list, 'command')),
    formRow('Add one at a URL…', () => serverForm(scope, list, 'url')),
    ...namesIn(scope.merged).map((name) => serverRow(scope, list, name)),
    ...(namesIn(scope.merged).length > 0 ? [testRow(scope)] : []),
  ],
});
