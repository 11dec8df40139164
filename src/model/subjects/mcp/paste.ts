import { valueAt } from '../../../toml/values.ts';
import { UsageFailure } from '../../core/failure.ts';
import type { FormFile } from '../../core/forms/items.ts';
import { type Ask, type Choice, choiceQuestion, goTo, type Move, textQuestion } from '../../core/forms/question.ts';
import { counted } from '../../core/words.ts';
import {
  holdsSecret,
  type ImportedServer,
  serverEdits,
  serverNotes,
  serverPath,
  serversFromJson,
  withoutServers,
  withSecretsAsVariables,
} from './json/index.ts';
import { describeServer } from './servers.ts';

function aboutServer(server: ImportedServer): string {
  const notes = [...serverNotes(server), ...(holdsSecret(server) ? ['has a secret, which is saved in the file'] : [])];
  return `• ${[describeServer(server.name, server.table), ...notes.map((note) => `It ${note}`)].join('. ')}`;
}

/** Shows the servers in pasted JSON, and adds them after a yes. If there is only one, it is named `typedName`. */
export function askPasted(scope: FormFile, list: Ask, json: string, typedName?: string): Move {
  const pasted = serversFromJson(json, scope.setup.machine, scope.merged, typedName);
  const usable = scope.inProject ? withSecretsAsVariables(pasted) : pasted;
  const isKnown = (server: ImportedServer): boolean => valueAt(scope.merged, serverPath(server)) !== undefined;
  const { servers: added, leftOut } = withoutServers(usable, isKnown, 'you have it already');
  const dropped = leftOut.map(({ what, reason }) => `Left out: ${what}, since ${reason}.`);
  if (added.length === 0) throw new UsageFailure('That JSON has no MCP server to add.', dropped.slice(0, 3).join(' '));

  const intro = ['Codex runs the command of a server outside the sandbox.', ...added.map(aboutServer), ...dropped];
  const yes = { id: 'yes', label: 'Yes', choose: () => scope.edit(added.flatMap(serverEdits), list) };
  const question = choiceQuestion(`Add ${counted(added.length, 'server')}?`, intro, [yes, goTo('no', 'No', list)]);
  return { next: () => question };
}

export function pasteRow(scope: FormFile, list: Ask): Choice {
  const paste = (json: string): Move => askPasted(scope, list, json);
  const intro = "From a server's README, or from the file of another agent. Press Enter after the paste.";
  const ask: Ask = () => ({ ...textQuestion('Paste the JSON', intro, paste), paste, isOnlyPaste: true });
  return goTo('paste', 'Paste JSON…', ask, { keywords: 'import add' });
}
