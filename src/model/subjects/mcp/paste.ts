import type { Edit } from '../../../toml/edits.ts';
import { sameValue, valueAt } from '../../../toml/values.ts';
import { isProjectFile } from '../../config/files.ts';
import { describeServer } from '../../effect-words.ts';
import { UsageFailure } from '../../failure.ts';
import { secretsIn } from '../../secrets/mask.ts';
import { type FormFile, textQuestion } from '../../wizard/form/scope.ts';
import type { Ask, Choice, Move, Question } from '../../wizard/question.ts';
import { counted, listOf } from '../../words.ts';
import { type ImportedServer, serversFromJson } from './json/index.ts';

const pathOf = (name: string): string[] => ['mcp_servers', name];
const holdsSecret = ({ name, table }: ImportedServer): boolean => secretsIn(table, pathOf(name)).length > 0;

function aboutServer(server: ImportedServer): string {
  const { name, table, variables, notes } = server;
  const facts = [
    describeServer(name, table),
    ...notes.map((note) => `It ${note}`),
    ...(variables.length > 0 ? [`Set ${listOf(variables)} before you start Codex`] : []),
    ...(holdsSecret(server) ? ['Its secret is saved in the file'] : []),
  ];
  return `• ${facts.join('. ')}`;
}

/** A server that is there already is never overwritten: the new one gets a number. */
function withFreeName({ merged }: FormFile, server: ImportedServer, all: readonly ImportedServer[]): ImportedServer {
  const isTaken = (name: string): boolean => valueAt(merged, pathOf(name)) !== undefined;
  if (!isTaken(server.name)) return server;
  let name = server.name;
  for (let count = 2; isTaken(name) || all.some((other) => other.name === name); count++)
    name = `${server.name}-${count}`;
  return { ...server, name, notes: [...server.notes, `has this name since you have another ${server.name}`] };
}

/** Shows what pasted JSON would run, and adds it after a yes. `typedName` names its server, if it has just one. */
export function askPasted(scope: FormFile, list: Ask, json: string, typedName?: string): Move {
  const { setup, file, merged } = scope;
  const { servers, leftOut } = serversFromJson(json, setup.machine);
  const named = servers.map((server) => (typedName && servers.length === 1 ? { ...server, name: typedName } : server));
  const reasonAgainst = (server: ImportedServer): string | undefined => {
    if (sameValue(valueAt(merged, pathOf(server.name)), server.table)) return 'you have it already';
    return isProjectFile(setup, file) && holdsSecret(server)
      ? "it holds a secret, and a project's file is shared"
      : undefined;
  };
  const dropped = [
    ...leftOut,
    ...named.map((server) => ({ what: server.name, reason: reasonAgainst(server) })),
  ].flatMap(({ what, reason }) => (reason ? `Left out: ${what}, since ${reason}.` : []));
  const added = named.filter((server) => !reasonAgainst(server)).map((server) => withFreeName(scope, server, named));
  if (added.length === 0) throw new UsageFailure('That JSON has no MCP server to add.', dropped.slice(0, 3).join(' '));

  const edits = added.flatMap(({ name, table }) =>
    Object.entries(table).map(
      ([key, value]): Edit => ({ op: 'set', path: [...pathOf(name), key], value, inline: true }),
    ),
  );
  const question: Question = {
    kind: 'choice',
    id: 'pasted servers',
    title: `Add ${counted(added.length, 'server')}?`,
    intro: ['Codex runs the command of a server outside the sandbox.', ...added.map(aboutServer), ...dropped],
    initial: 'yes',
    options: [
      { id: 'yes', label: 'Yes', choose: () => scope.edit(edits, list) },
      { id: 'no', label: 'No', choose: () => ({ next: list }) },
    ],
  };
  return { next: () => question };
}

export function pasteRow(scope: FormFile, list: Ask): Choice {
  const paste = (json: string): Move => askPasted(scope, list, json);
  const intro = "From a server's README, or from the file of another agent. Press Enter after the paste.";
  const ask: Ask = () => ({ ...textQuestion('Paste the JSON', intro, paste), paste, isOnlyPaste: true });
  return { id: 'paste', label: 'Paste JSON…', keywords: 'import add', choose: () => ({ next: ask }) };
}
