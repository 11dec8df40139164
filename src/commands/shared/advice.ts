import { SNAPSHOT_CATALOG } from '../../model/core/catalog.ts';
import { type Resolution, resolve } from '../../model/core/config/resolve.ts';
import { fileAt, type Project, type Setup } from '../../model/core/config/setup.ts';
import { MCP_SERVERS } from '../../model/core/keys/mcp.ts';
import { maskInside } from '../../model/core/secrets/mask.ts';
import { runChecks } from '../../model/engine/checks.ts';
import { MCP_APPROVAL, serverVariables } from '../../model/subjects/mcp/index.ts';
import { keyVariable, providerName, selectedProvider } from '../../model/subjects/providers/index.ts';
import { bold, dim, indented, type Line, plainText, table } from '../../report/line.ts';
import { shellCommand } from '../../report/shell.ts';
import { host } from '../../system/host.ts';
import { stdout } from '../../system/terminal.ts';
import { entriesAt, namesAt } from '../../toml/values.ts';
import type { Plan } from '../../writers/plan.ts';

export type NextStep = [command: string, purpose: string];

const assignment = ({ machine }: Setup, name: string, value: string): string =>
  machine.platform === 'win32' ? `setx ${name} ${value}` : `export ${name}=${value}`;

/** The commands that the user must run before Ollama or LM Studio can serve the model. */
function localSteps({ merged, model, setup }: Resolution): NextStep[] {
  const provider = selectedProvider(merged);
  if (provider === 'lmstudio') return [['lms server start', "start LM Studio's server"]];
  if (provider !== 'ollama' || !model) return [];

  return [
    [assignment(setup, 'OLLAMA_CONTEXT_LENGTH', '64000'), 'before `ollama serve`, or in its app'],
    [shellCommand(['ollama', 'pull', model]), 'get the model, if you have not yet'],
  ];
}

/** Lists the environment variables that the model provider and MCP servers need, and who needs each variable. */
function neededVariables({ merged }: Resolution): [variable: string, user: string][] {
  const servers = entriesAt(merged, [MCP_SERVERS]).flatMap(([name, server]) =>
    serverVariables(server).map((variable): [string, string] => [variable, `the server ${maskInside(name)}`]),
  );
  return [[keyVariable(merged) ?? '', providerName(selectedProvider(merged))], ...servers];
}

/** The commands to suggest after a save, such as `export API_KEY=…`, so that the provider and new servers work. */
export function startSteps({ before, after }: Plan, profiles: readonly (string | undefined)[]): NextStep[] {
  const launches = profiles.map((profile) => resolve(after, profile));
  const known = new Map(profiles.flatMap((profile) => neededVariables(resolve(before, profile))));
  // Print a variable's name only if it looks like a name: people paste the API key itself there by mistake.
  const needed = [...new Map(launches.flatMap(neededVariables))].filter(
    ([name]) => /^[A-Z_][A-Z\d_]*$/.test(name) && maskInside(name) === name,
  );
  const keys = launches.map(({ merged }) => keyVariable(merged));
  const unset = needed.filter(([name]) => !process.env[name] && (keys.includes(name) || !known.has(name)));
  const steps = unset.map(([name, user]): NextStep => [assignment(after, name, 'VALUE'), `${user} needs it`]);
  // Suggest a restart, since Codex's background server sees only the variables that were set when it started.
  if (steps.length > 0 || needed.some(([name]) => !known.has(name)))
    steps.push(['codex app-server daemon restart', 'so that a running Codex sees the variable']);
  return [...new Map(launches.flatMap(localSteps)), ...steps];
}

/** Warns that `codex exec` refuses to run outside a git repository, even in a trusted folder. */
export function outsideGitNotes(trusted: readonly Project[]): string[] {
  return trusted.every(({ repository }) => repository)
    ? []
    : ['Outside a git repository, `codex exec` also needs --skip-git-repo-check.'];
}

export function nextLines(steps: readonly NextStep[]): Line[] {
  const rows = indented(table(steps.map(([command, purpose]) => [command, dim(purpose)])));
  const fits = rows.every((row) => plainText(row).length <= (stdout.columns ?? Infinity));
  const stacked = steps.flatMap(([command, purpose]): Line[] => [`  ${command}`, dim(`      ${purpose}`)]);
  return steps.length === 0 ? [] : ['', bold('Next'), ...(fits ? rows : stacked)];
}

/** If a plan adds an MCP server, warns when `approval_policy` makes Codex refuse the server's tools. */
export function refusedToolNotes({ before, after, updates }: Plan): string[] {
  const serversIn = (setup: Setup, file: string): string[] => namesAt(fileAt(setup, file).doc.data, [MCP_SERVERS]);
  const addsServer = updates.some(({ path }) =>
    serversIn(after, path).some((name) => !serversIn(before, path).includes(name)),
  );
  const findings = addsServer ? runChecks(after, SNAPSHOT_CATALOG, host, [MCP_APPROVAL]) : [];
  return findings.map(({ message, remedy }) => `${message} ${remedy}`);
}
