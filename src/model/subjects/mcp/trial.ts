import {
  entriesAt,
  isTable,
  namesAt,
  newTable,
  stringAt,
  type TomlTable,
  type TomlValue,
  valueAt,
} from '../../../toml/values.ts';
import { ruledOutBy } from '../../core/config/requirements.ts';
import { bannedBy, type Resolution } from '../../core/config/resolve.ts';
import { UsageFailure } from '../../core/failure.ts';
import { FEATURES_KEY } from '../../core/keys/features.ts';
import {
  BEARER_TOKEN_ENV_VAR,
  ENV_VARS,
  HTTP_HEADERS,
  MCP_SERVERS,
  STARTUP_TIMEOUT_MS,
  STARTUP_TIMEOUT_SEC,
} from '../../core/keys/mcp.ts';
import { BASE_URL, MODEL_PROVIDER, MODEL_PROVIDERS } from '../../core/keys/providers.ts';
import type { Computer } from '../../core/machine.ts';
import { hideLines, maskInside, secretsIn } from '../../core/secrets/mask.ts';
import { counted, didYouMean, listOf, MAX_ITEMS, shortListOf } from '../../core/words.ts';
import { enabledServers, passedVariables, serverVariables } from './servers.ts';

/** An MCP server for `mcp test` to start, with its settings merged from all layers. */
export interface ServerToTest {
  name: string;
  table: TomlTable;
  /** Why the server must not be started, as a sentence. */
  refusal?: string;
}

/** What Codex reported about one start of a server. Nothing here is masked. */
export interface ServerTrial {
  tools: string[];
  /** How long the server took to start, if it did. */
  seconds?: number;
  /** Codex's own message, if the server did not start. */
  error?: string;
  /** The lines that the server wrote to its standard error. */
  output: string[];
  /** Whether the server wrote anything other than MCP messages to its standard output. */
  hasStrayOutput?: boolean;
}

/** Whether testing this server would start a second program too, because an administrator's settings require it. */
function forcesMore({ layers, merged }: Resolution, name: string): boolean {
  const forced = layers.flatMap(({ kind, data }) => (kind === 'managed' || kind === 'mdm' ? data : []));
  return forced.some(
    (data) =>
      valueAt(merged, [MODEL_PROVIDERS, stringAt(data, [MODEL_PROVIDER]) ?? '', 'auth']) !== undefined ||
      entriesAt(data, [MCP_SERVERS]).some(([other, table]) => other !== name && valueAt(table, ['enabled']) === true),
  );
}

function serverNamed(launch: Resolution, name: string): ServerToTest {
  const { merged, layers, setup } = launch;
  const table = valueAt(merged, [MCP_SERVERS, name]);
  if (isTable(table)) {
    const ban = bannedBy(launch, [MCP_SERVERS, name], table);
    if (ban) return { name, table, refusal: `Codex never starts it: ${ruledOutBy(setup.machine, ban)}.` };
    const refusal = "It was not started, since your administrator's settings would run another program with it.";
    return forcesMore(launch, name) ? { name, table, refusal } : { name, table };
  }
  const skipped = layers.find((layer) => layer.skipped && valueAt(layer.data, [MCP_SERVERS, name]))?.skipped;
  if (skipped) return { name, table: {}, refusal: `It was not started, since ${skipped}. See \`codex-setup trust\`.` };
  const known = namesAt(merged, [MCP_SERVERS]);
  const others = known.length > 0 ? `Your servers: ${shortListOf(known, MAX_ITEMS)}.` : 'You have none here.';
  throw new UsageFailure(`There is no MCP server named "${name}".`, didYouMean(name, known).trim() || others);
}

/** The servers in `names`, even disabled ones. If `names` is empty, all the servers that a session would start. */
export function serversToTest(launch: Resolution, names: readonly string[]): ServerToTest[] {
  const on = enabledServers(launch).map(([name]) => name);
  return [...new Set(names.length > 0 ? names : on)].map((name) => serverNamed(launch, name));
}

/**
 * The settings with which `mcp test` makes Codex start one server and nothing else. `config` is written to a temporary
 * Codex home. `overrides` are passed as flags, so that they win over the system-wide config.
 */
export function trialSettings({ merged }: Resolution, name: string): { config: TomlTable; overrides: TomlTable } {
  const aboutServers = (path: string[]): TomlTable =>
    newTable(entriesAt(merged, path).filter(([key]) => key.startsWith('mcp_')));
  const servers = namesAt(merged, [MCP_SERVERS]);
  const off = ['plugins', 'apps', 'hooks', 'memories', 'shell_snapshot', 'mcp_lazy_stdio_startup'];
  return {
    config: { ...aboutServers([]), [FEATURES_KEY]: aboutServers([FEATURES_KEY]) },
    overrides: {
      [MCP_SERVERS]: newTable(servers.map((one) => [one, { enabled: one === name, required: false }])),
      [FEATURES_KEY]: newTable(off.map((feature) => [feature, false])),
      [MODEL_PROVIDER]: 'codex-setup',
      [MODEL_PROVIDERS]: { 'codex-setup': { name: 'codex-setup', [BASE_URL]: 'http://127.0.0.1:9/v1' } },
      analytics: { enabled: false },
      skills: { bundled: { enabled: false } },
    },
  };
}

const DEFAULT_TIMEOUT_SECONDS = 30;

/** How many seconds Codex gives the server to start. */
export function startupTimeout(table: TomlTable): number {
  return Number(table[STARTUP_TIMEOUT_SEC] ?? Number(table[STARTUP_TIMEOUT_MS]) / 1000) || DEFAULT_TIMEOUT_SECONDS;
}

/** Secrets shorter than this are not masked in a server's output, since they could match ordinary words. */
const MIN_SECRET_LENGTH = 6;

/** Masks the secrets in a server's or Codex's output. The values of the server's variables count as secrets too. */
export function maskServerOutput({ name, table }: ServerToTest, text: string, env: Computer['env']): string {
  const values = [...passedVariables(table), ...serverVariables(table)].flatMap((variable) => env[variable] ?? []);
  const given = [...values, ...secretsIn(table, [MCP_SERVERS, name]).map((secret) => secret.text)];
  // Also mask the bare TOKEN of "Bearer TOKEN" or "--key=TOKEN", since a server may print only that part.
  const secrets = [...given, ...given.map((value) => value.replace(/^(Bearer |Basic |--?[\w-]+=)/, ''))]
    .filter(({ length }) => length >= MIN_SECRET_LENGTH)
    .sort((a, b) => b.length - a.length);
  return maskInside(secrets.reduce((masked, secret) => masked.replaceAll(secret, hideLines), text));
}

/** Why a server failed, in plain words. */
interface ServerFault {
  cause: string;
  advice?: string;
  /** A change to the server's settings that would fix the failure. */
  cure?: { key: string; value: TomlValue };
}

const SAYS_MISSING =
  /missing|not (set|found|defined|provided)|unset|required|must be|please (set|provide)|undefined|KeyError/i;
/** Matches the name of a variable, and not an error code such as `MODULE_NOT_FOUND`. */
const VARIABLE_NAME = /\b(?!ERR_)[A-Z][A-Z\d]*(_[A-Z\d]+)+\b(?<!_NOT_FOUND)/g;

/** Advises on variables that a server reports as missing. Codex passes most variables only if `env_vars` lists them. */
function missingVariables(table: TomlTable, output: string[], env: Computer['env']): Omit<ServerFault, 'cause'> {
  const passed = passedVariables(table);
  const named = output.flatMap((line) => (SAYS_MISSING.test(line) && line.match(VARIABLE_NAME)) || []);
  const lacking = [...new Set(named)].filter((name) => !valueAt(table, ['env', name]));
  const [unset, withheld] = [lacking.filter((name) => !env[name]), lacking.filter((name) => !passed.includes(name))];
  const exporting = unset.length > 0 ? `Export ${listOf(unset)} in the shell that starts Codex.` : undefined;
  if (withheld.length === 0) return { advice: exporting };
  const advice = `${exporting ?? ''} Codex passes on ${listOf(withheld)} only if ${ENV_VARS} says so:`.trim();
  return { advice, cure: { key: ENV_VARS, value: [table[ENV_VARS] ?? [], withheld].flat() } };
}

/** Matches the noise that Codex adds around the cause of a failure, such as Rust type names and repeated text. */
const WRAPPING =
  /^(MCP client for `.*?` failed to start: (MCP startup failed: )?)?(handshaking with MCP server failed: (Send.*?>\] error: )?(Client error: )?)?|, when send.*/gs;

export function diagnoseServer({ table }: ServerToTest, trial: ServerTrial, env: Computer['env']): ServerFault {
  const { error = '', output, hasStrayOutput } = trial;
  const [token, limit] = [stringAt(table, [BEARER_TOKEN_ENV_VAR]), startupTimeout(table)];
  const lacking = missingVariables(table, output, env);
  if (/not logged in|Auth(orization)? required|\b401\b|log in again/i.test(error)) {
    const hasToken = token ?? valueAt(table, [HTTP_HEADERS, 'Authorization']);
    const login = /Run `codex mcp login .*/.exec(error)?.[0] ?? 'See `codex mcp login`.';
    return {
      cause: 'It needs a sign-in.',
      advice: hasToken ? `It refused ${token ?? 'your token'}: renew it.` : login,
    };
  }
  if (token && !env[token])
    return { cause: `${token} is not set.`, advice: 'Export it in the shell that starts Codex.' };
  if (error.includes('timed out')) {
    const cure = { key: STARTUP_TIMEOUT_SEC, value: BigInt(Math.max(60, Math.ceil(limit * 2))) };
    const slow = { advice: 'If it is only slow, as on a first download, give it longer:', cure };
    return { cause: `It timed out after ${counted(limit, 'second')}.`, ...(lacking.advice ? lacking : slow) };
  }
  if (table.command && /os error [23]\)|program not found/.test(error))
    return { cause: 'Its program or its folder was not found.', advice: '`codex-setup doctor` says which.' };
  if (hasStrayOutput && !lacking.advice) {
    const advice = 'Send that to standard error, or upgrade Codex: newer releases skip it.';
    return { cause: 'It printed something other than MCP messages, such as a banner.', advice };
  }
  if (table.command && /connection closed|Broken pipe/i.test(error))
    return { cause: `It exited before it answered${output.length > 0 ? '' : ', and printed no error'}.`, ...lacking };
  return { cause: `Codex says: ${error.replace(WRAPPING, '')}`, ...lacking };
}
