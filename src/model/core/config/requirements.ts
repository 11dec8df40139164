import {
  entriesAt,
  isTable,
  type KeyPath,
  leavesOf,
  newTable,
  sameValue,
  startsWith,
  stringAt,
  stringsAt,
  type TomlTable,
  type TomlValue,
  valueAt,
} from '../../../toml/values.ts';
import type { Place } from '../failure.ts';
import { DEFAULT_PERMISSIONS } from '../keys/access.ts';
import { APPROVAL_POLICY, APPROVALS_REVIEWER } from '../keys/approval.ts';
import { ALLOW_LOGIN_SHELL } from '../keys/environment.ts';
import { FEATURES_KEY, WEB_SEARCH } from '../keys/features.ts';
import { MODEL_CATALOG_JSON } from '../keys/instructions.ts';
import { MCP_SERVERS } from '../keys/mcp.ts';
import { CHECK_FOR_UPDATE_ON_STARTUP, CLI_AUTH_CREDENTIALS_STORE, LOG_DIR, SQLITE_HOME } from '../keys/privacy.ts';
import { CHATGPT_BASE_URL, MODEL_PROVIDER, MODEL_PROVIDERS } from '../keys/providers.ts';
import { isHomeRelative, type Machine, pathsOn, shortPlace } from '../machine.ts';
import { nearestMode, PROXY_FEATURE, READ_ONLY, type SandboxPolicy, WORKSPACE } from '../sandbox/policy.ts';
import { matchesWildcards } from '../words.ts';
import { normalPolicy } from './approval.ts';
import { DENY_READ } from './delivered.ts';
import { type ConfigFile, placeOf, type Setup } from './setup.ts';

/** A line of `requirements.toml` that rules a value out, and what Codex uses instead. */
interface Cap<Fallback = TomlValue> extends Place {
  fallback: Fallback;
}

/** Maps a config key to the key of `requirements.toml` that lists its allowed values. */
const ALLOW_LISTS = new Map([
  [APPROVAL_POLICY, 'allowed_approval_policies'],
  [APPROVALS_REVIEWER, 'allowed_approvals_reviewers'],
  [WEB_SEARCH, 'allowed_web_search_modes'],
]);

/** The config keys that `requirements.toml` can force. A value in that file overrides every config file. */
export const PINNED_KEYS = [
  ALLOW_LOGIN_SHELL,
  CHATGPT_BASE_URL,
  CHECK_FOR_UPDATE_ON_STARTUP,
  CLI_AUTH_CREDENTIALS_STORE,
  'feedback',
  LOG_DIR,
  MODEL_CATALOG_JSON,
  MODEL_PROVIDER,
  MODEL_PROVIDERS,
  'otel',
  SQLITE_HOME,
];
const FLAG_TABLES = [FEATURES_KEY, 'feature_requirements'];
const NETWORK = 'experimental_network';

/** A value that `requirements.toml` forces on the config key `path`. `source` is its key in that file. */
interface Pin {
  path: string[];
  value: TomlValue;
  source: string[];
}

function pinsOf({ doc: { data } }: ConfigFile): Pin[] {
  const pin = (path: string[], value: TomlValue, source = path): Pin => ({ path, value, source });
  const settings = PINNED_KEYS.flatMap((key) => {
    // A provider in `requirements.toml` replaces the user's whole table, so the user cannot change its URL.
    if (key === MODEL_PROVIDERS) return entriesAt(data, [key]).map(([name, table]) => pin([key, name], table));
    return data[key] === undefined ? [] : leavesOf(data[key], [key]).map(({ path, value }) => pin(path, value));
  });
  const flags = FLAG_TABLES.flatMap((table) =>
    entriesAt(data, [table]).map(([flag, value]) => pin([FEATURES_KEY, flag], value, [table, flag])),
  );
  const proxy = valueAt(data, [NETWORK, 'enabled']);
  const network = proxy === undefined ? [] : [pin(PROXY_FEATURE, proxy, [NETWORK, 'enabled'])];
  return [...settings, ...flags.filter(({ value }) => typeof value === 'boolean'), ...network];
}

/** The line of `requirements.toml` that forbids an MCP server. If that file lists servers, only those are allowed. */
export function serverCap(requirements: ConfigFile, name: string, server: TomlValue): Place | undefined {
  const { [MCP_SERVERS]: allowed } = requirements.doc.data;
  if (allowed === undefined || hasIdentity(server, valueAt(allowed, [name, 'identity']))) return undefined;
  return placeOf(requirements, valueAt(allowed, [name]) ? [MCP_SERVERS, name] : [MCP_SERVERS]);
}

/** Applies `requirements.toml` to a config: forced values replace the user's, and forbidden servers are disabled. */
export function underRequirements(merged: TomlTable, requirements: ConfigFile): TomlTable {
  if (requirements.text === undefined) return merged;
  const stopped = entriesAt(merged, [MCP_SERVERS]).flatMap(([name, server]) =>
    serverCap(requirements, name, server) ? { path: [MCP_SERVERS, name, 'enabled'], value: false } : [],
  );
  const put = (table: TomlValue | undefined, [key, ...rest]: string[], value: TomlValue): TomlValue =>
    key === undefined ? value : newTable([...entriesAt(table, []), [key, put(valueAt(table, [key]), rest, value)]]);
  return [...pinsOf(requirements), ...stopped].reduce<TomlValue>((config, { path, value }) => {
    // If the config writes a feature flag as a table, force only its `enabled` key and keep its other options.
    const hasOptions = path[0] === FEATURES_KEY && isTable(valueAt(config, path));
    return put(config, hasOptions ? [...path, 'enabled'] : path, value);
  }, merged) as TomlTable;
}

/** The line of `requirements.toml` that forbids this value, by forcing another or by listing the allowed ones. */
export function valueCap(requirements: ConfigFile, path: readonly string[], value: TomlValue): Cap | undefined {
  const [key = ''] = path;
  const { data } = requirements.doc;
  const pin = pinsOf(requirements).findLast((one) => startsWith(path, one.path));
  if (pin) {
    const inner = path.slice(pin.path.length);
    const isFlag = key === FEATURES_KEY;
    const isKept =
      isFlag && inner.length > 0 && inner[0] !== 'enabled'
        ? pin.value
        : sameValue(isFlag ? pin.value : valueAt(pin.value, inner), value);
    return isKept ? undefined : { ...placeOf(requirements, pin.source), fallback: pin.value };
  }
  const listKey = path.length === 1 ? ALLOW_LISTS.get(key) : undefined;
  const allowed = listKey && valueAt(data, [listKey]);
  if (!listKey || !Array.isArray(allowed) || (key === WEB_SEARCH && value === 'disabled')) return undefined;
  const normal = (one: TomlValue): TomlValue => (one === 'guardian_subagent' ? 'auto_review' : normalPolicy(one));
  if (allowed.some((item) => sameValue(normal(item), normal(value)))) return undefined;
  return { ...placeOf(requirements, [listKey]), fallback: allowed[0] ?? 'disabled' };
}

/** The `allowed_permission_profiles` line, if it forbids `name`. With no `name`, returns the line if it exists. */
export function profileCap(requirements: ConfigFile, name: string | undefined): Cap<string> | undefined {
  const path = ['allowed_permission_profiles'];
  const { data } = requirements.doc;
  if (valueAt(data, path) === undefined) return undefined;
  if (entriesAt(data, path).some(([allowed, on]) => allowed === name && on === true)) return undefined;
  return { ...placeOf(requirements, path), fallback: stringAt(data, [DEFAULT_PERMISSIONS]) ?? WORKSPACE };
}

export const isRelative = ({ platform }: Machine, path: string): boolean =>
  !pathsOn(platform).isAbsolute(path) && !isHomeRelative(path);

/** The `deny_read` paths of `requirements.toml`. A relative path is resolved against that file's folder. */
export function requiredDenials({ requirements, machine }: Setup): string[] {
  const { dirname, join } = pathsOn(machine.platform);
  return stringsAt(requirements.doc.data, DENY_READ).map((path) =>
    isRelative(machine, path) ? join(dirname(requirements.path), path) : path,
  );
}

/** The sandbox modes that `requirements.toml` allows. A list for this hostname overrides the general list. */
export function allowedModes({ requirements, machine }: Setup): { path: KeyPath; allowed: string[] } {
  const { data } = requirements.doc;
  const bare = (name: string): string => name.trim().replace(/\.$/, '');
  const index = [data.remote_sandbox_config ?? []]
    .flat()
    .findIndex((entry) =>
      stringsAt(entry, ['hostname_patterns']).some((one) => matchesWildcards(bare(one), bare(machine.hostname ?? ''))),
    );
  const path = [...(index === -1 ? [] : ['remote_sandbox_config', index]), 'allowed_sandbox_modes'];
  return { path, allowed: stringsAt(data, path) };
}

/** The line of `requirements.toml` that requires automatic review for this model, and so rules out full access. */
export function reviewCap({ requirements, defaultModel }: Setup, model = defaultModel): Place | undefined {
  const path = ['auto_review', 'required_on_models'];
  const names: unknown[] = [model, model?.replace(/^[\w-]+\//, '')];
  return stringsAt(requirements.doc.data, path).some((name) => names.includes(name))
    ? placeOf(requirements, path)
    : undefined;
}

/** The line of `requirements.toml` that forbids this sandbox. `fallback` is the profile that Codex uses instead. */
export function sandboxCap(setup: Setup, sandbox: SandboxPolicy, model: string | undefined): Cap<string> | undefined {
  const { requirements } = setup;
  const { path, allowed } = allowedModes(setup);
  const capAt = (key: KeyPath): Cap<string> => ({ ...placeOf(requirements, key), fallback: READ_ONLY });
  if (allowed.length > 0 && !allowed.includes(nearestMode(sandbox))) return capAt(path);
  if (nearestMode(sandbox) !== 'danger-full-access') return undefined;
  if (!sandbox.sandboxed && requiredDenials(setup).length > 0) return capAt(DENY_READ);
  const review = reviewCap(setup, model);
  return review && { ...review, fallback: WORKSPACE };
}

/** If `requirements.toml` enables a proxy, adds its host lists. The proxy applies even if the network is set to off. */
export function withRequiredHosts(sandbox: SandboxPolicy, { doc: { data } }: ConfigFile): Partial<SandboxPolicy> {
  if (!sandbox.sandboxed || valueAt(data, [NETWORK, 'enabled']) !== true) return {};
  const listed = (word: string, list: string): string[] => [
    ...entriesAt(data, [NETWORK, 'domains']).flatMap(([host, value]) => (value === word ? host : [])),
    ...stringsAt(data, [NETWORK, list]),
  ];
  const own = (sandbox.network && sandbox.domains) || { allowed: [], denied: [] };
  const isClosed = valueAt(data, [NETWORK, 'managed_allowed_domains_only']) === true;
  const denied = [...new Set([...listed('deny', 'denied_domains'), ...own.denied])];
  const allowed = [...new Set([...listed('allow', 'allowed_domains'), ...(isClosed ? [] : own.allowed)])];
  return { network: true, domains: { allowed: allowed.filter((host) => !denied.includes(host)), denied } };
}

export function ruledOutBy(machine: Machine, cap: Place): string {
  return `${shortPlace(machine, cap)} does not allow it`;
}

/** Why `requirements.toml` rules a value out, as a clause. Undefined if the value is allowed. */
export function whyForbidden(
  { machine, requirements }: Setup,
  path: readonly string[],
  value: TomlValue,
): string | undefined {
  const cap = valueCap(requirements, path, value);
  return cap && ruledOutBy(machine, cap);
}

/** Matches one rule of a server's `identity`: exact text, `{ match, value }` or `{ match = "regex", expression }`. */
function matches(rule: TomlValue | undefined, text: string | undefined): boolean {
  if (text === undefined || typeof rule !== 'object') return text !== undefined && rule === text;
  const value = stringAt(rule, ['value']) ?? '';
  const kind = stringAt(rule, ['match']);
  if (kind !== 'regex') return kind === 'prefix' ? text.startsWith(value) : text === value;
  try {
    return new RegExp(`^(?:${stringAt(rule, ['expression'])})$`).test(text);
  } catch {
    return false;
  }
}

/** Whether an MCP server matches an `identity` in `requirements.toml`. A string `command` allows any arguments. */
function hasIdentity(server: TomlValue, identity: TomlValue | undefined): boolean {
  const command = valueAt(identity, ['command']);
  if (command === undefined) return matches(valueAt(identity, ['url']), stringAt(server, ['url']));
  if (typeof command === 'string') return command === stringAt(server, ['command']);
  const rules = [valueAt(command, ['args']) ?? []].flat();
  const args = stringsAt(server, ['args']);
  return (
    stringAt(command, ['executable']) === stringAt(server, ['command']) &&
    rules.length === args.length &&
    rules.every((rule, index) => matches(rule, args[index]))
  );
}
