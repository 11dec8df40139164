import { createReadStream, readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { launchesOf } from '../model/core/config/resolve.ts';
import { assertParsed, configFile } from '../model/core/config/setup.ts';
import { Failure, UsageFailure } from '../model/core/failure.ts';
import { type Machine, shortPath } from '../model/core/machine.ts';
import { effectsAnywhere, effectsOf } from '../model/engine/effects.ts';
import {
  type AgentFile,
  agentFiles,
  gatherImports,
  holdsAnything,
  type ImportOffer,
  type ImportSource,
  isAllow,
} from '../model/import/gather.ts';
import {
  describeServer,
  type ImportedServer,
  readLooseJson,
  withoutServers,
  withSecretsAsVariables,
} from '../model/subjects/mcp/index.ts';
import { rulesFolderFor } from '../model/subjects/rules/index.ts';
import { importJson, importNotes, importSummary, leftOutLines } from '../report/import.ts';
import { effectRisks } from '../report/risks.ts';
import { fileFailure } from '../system/errors.ts';
import { host } from '../system/host.ts';
import { loadSetup } from '../system/load.ts';
import { canAsk, canDrawScreens } from '../system/terminal.ts';
import { compareWithExisting, importChanges, ruleName, withNewRules } from '../writers/import.ts';
import { refusedToolNotes } from './shared/advice.ts';
import { errorMessage, isInteractive, printAside, printMessages, type Run } from './shared/session.ts';
import { targetFile } from './shared/target.ts';
import { write } from './write/index.ts';

/** The size limit for an imported file. It is high because `~/.claude.json` also holds Claude Code's history. */
const MAX_MIB = 32;

const STDIN = 'standard input';

/** Reads a small file at once, since Node's streams load slowly. A pipe or device may never end, so it is streamed. */
function chunksOf(path: string): Iterable<Buffer> | AsyncIterable<Buffer> {
  if (path === STDIN) return process.stdin;
  const stats = statSync(path);
  return stats.isFile() && stats.size > 0 && stats.size < 2 ** 20 ? [readFileSync(path)] : createReadStream(path);
}

async function readSources(path: string, known?: AgentFile): Promise<ImportSource[]> {
  const chunks: Buffer[] = [];
  let size = 0;
  let text: string;
  try {
    for await (const chunk of chunksOf(path)) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_MIB * 2 ** 20)
        throw new Failure(`It is larger than the limit of ${MAX_MIB} MiB.`, 'Import a part of it.', { file: path });
    }
    text = new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks));
  } catch (error) {
    const { message, remedy, place } = fileFailure(error, 'read it', path);
    throw new UsageFailure(message, remedy, place);
  }
  const values = /[\\/]policies[\\/].*\.toml$/.test(path)
    ? [assertParsed(configFile(path, text)).doc.data]
    : readLooseJson(text, path);
  return values.map((json) => ({ ...known, path, json }));
}

/** Reads the file that the user named, or standard input. */
async function namedSources(file: string, known: AgentFile | undefined): Promise<ImportSource[]> {
  const sources = (await readSources(file, known)).filter(({ json }) => holdsAnything(json));
  if (sources.length > 0) return sources;
  const remedy = 'Give JSON with `mcpServers`, `servers` or `permissions`, or one server. Nothing was written.';
  throw new UsageFailure('It holds no MCP servers and no permissions.', remedy, { file });
}

/** Reads the other agents' settings files on this machine. An unreadable file is skipped with a warning. */
async function foundSources(machine: Machine, files: readonly AgentFile[]): Promise<ImportSource[]> {
  const sources: ImportSource[] = [];
  for (const file of files) {
    try {
      sources.push(...(await readSources(file.path, file)));
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      printMessages(machine, [{ ...errorMessage(error), severity: 'warning', remedy: 'It is skipped.' }]);
    }
  }
  return sources;
}

type IsTaken = (server: ImportedServer) => boolean;

const HOW_TO_ADD = 'to add one, run `codex-setup rules allow -- COMMAND`, or tick it in a terminal without --yes';

/** Chooses what to import when the user cannot be asked. Risky allow rules, which have a `caution`, are skipped. */
function unasked(offer: ImportOffer, isTaken: IsTaken, replace: boolean): ImportOffer {
  const reason = 'you have another server of this name, which stays; --replace replaces it';
  const { servers, rules, leftOut } = replace ? offer : withoutServers(offer, isTaken, reason);
  const risky = rules.filter(({ caution }) => caution);
  const skipped = risky.map((rule) => ({ what: ruleName(rule), reason: `it ${rule.caution}; ${HOW_TO_ADD}` }));
  return { servers, rules: rules.filter(({ caution }) => !caution), leftOut: [...skipped, ...leftOut] };
}

async function ticked(offer: ImportOffer, isTaken: IsTaken, replace: boolean): Promise<ImportOffer> {
  const { askTicks } = await import('../prompts/ticks.ts');
  const serverTicks = offer.servers.map((server) => ({
    value: server,
    label: describeServer(server.name, server.table),
    cost: isTaken(server) ? 'It replaces your server of this name.' : undefined,
    isTicked: replace || !isTaken(server),
  }));
  // Skip the checklist if there is only one new server, because the save asks for consent anyway.
  const isObvious = serverTicks.length === 1 && serverTicks[0]?.isTicked;
  const servers = isObvious ? offer.servers : await askTicks('Which servers?', serverTicks, canDrawScreens());
  const allowTicks = offer.rules.filter(isAllow).map((rule) => ({
    value: rule,
    label: ruleName(rule),
    cost: rule.caution && `It ${rule.caution}.`,
    isTicked: false,
  }));
  const allows = await askTicks('Which commands may run outside the sandbox, unasked?', allowTicks, canDrawScreens());
  const rules = offer.rules.filter((rule) => !isAllow(rule) || allows.includes(rule));
  const reason = 'not ticked';
  const unticked = offer.rules.flatMap((rule) => (rules.includes(rule) ? [] : { what: ruleName(rule), reason }));
  const { leftOut } = withoutServers(offer, (server) => !servers.includes(server), reason);
  return { servers, rules, leftOut: [...unticked, ...leftOut] };
}

const NOTHING_FOUND =
  'Found no servers or permissions of Claude Code, Claude Desktop, Cursor, VS Code or Gemini CLI. Name a file, or `-` for standard input.';

export const importSettings: Run<{ replace?: boolean }> = async (session, [typed]) => {
  const { machine, flags } = session;
  const { project = false, replace = false } = flags;
  const setup = loadSetup(machine, flags.profile);
  const file = targetFile(setup, flags).path;
  const rulesFolder = rulesFolderFor(setup, file);
  if (typed === '-' && canAsk()) printAside(['Paste the JSON, then press Ctrl-D on an empty line.']);
  const named = typed === '-' ? STDIN : typed === undefined ? typed : resolve(machine.cwd, typed);
  const places = agentFiles(setup, { env: process.env, host });
  const known = places.find(({ path }) => path === named);
  // If the user named a file, also read the same coding agent's other files, since they may hold restrictions.
  const relevant = places.filter((place) => !named || (place !== known && place.agent === known?.agent));
  const others = await foundSources(machine, relevant);
  const isOffered = ({ json, scope }: ImportSource): boolean =>
    holdsAnything(json) && (scope === 'project' || (scope === 'user' && !project));
  const sources = named ? await namedSources(named, known) : others.filter(isOffered);
  const files = [...new Set(sources.map(({ path }) => path))];
  const found = named ? [] : files.map((path) => shortPath(machine, path));
  if (!named) printAside([found.length > 0 ? `Found ${found.join(', ')}.` : NOTHING_FOUND]);

  const gathered = gatherImports(sources, others, setup, project);
  const usable = project ? withSecretsAsVariables(gathered) : gathered;
  const standing = compareWithExisting(setup, file);
  const fresh = { ...usable, servers: usable.servers.filter((server) => standing(server) !== 'same') };
  const offer = fresh.rules.length > 0 ? withNewRules(fresh, setup, rulesFolder) : fresh;
  const choose = isInteractive(flags) ? ticked : unasked;
  const chosen = await choose(offer, (server) => standing(server) === 'other', replace);
  printAside(leftOutLines(chosen.leftOut));

  return write(session, setup, {
    policy: { name: 'imported', sources: new Map() },
    changes: (current) => importChanges(current, chosen, file, rulesFolder),
    describe: (plan) => {
      const { before, after } = plan;
      const standingBefore = compareWithExisting(before, file);
      const replaced = chosen.servers.flatMap((server) => (standingBefore(server) === 'other' ? server.name : []));
      const effects = project
        ? effectsOf(launchesOf({ ...before, assumeTrust: true }, { ...after, assumeTrust: true }))
        : effectsAnywhere(before, after);
      const risks = effectRisks(effects);
      if (replaced.length > 0) risks.push({ kind: 'replaced-servers', names: replaced });
      // Always ask before importing from files that were found by searching, since the user never named them.
      if (risks.length === 0 && found.length > 0) risks.push({ kind: 'imported-rules', files });
      const notes = [...importNotes(chosen), ...refusedToolNotes(plan)];
      return { risks, notes, summary: importSummary(chosen), json: { sources: files, ...importJson(chosen) } };
    },
  });
};
