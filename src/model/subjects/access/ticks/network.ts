import type { Edit } from '../../../../toml/edits.ts';
import { entriesAt, isTable, type KeyPath, namesAt, type TomlTable, valueAt } from '../../../../toml/values.ts';
import { inFile, type KeyChange, setOrRemove } from '../../../core/config/change.ts';
import { isProjectFile } from '../../../core/config/files.ts';
import type { Resolution } from '../../../core/config/resolve.ts';
import { ALLOW_LOCAL_BINDING, NETWORK_ACCESS_KEY, PERMISSIONS_KEY } from '../../../core/keys/access.ts';
import { VARIABLES_TABLE } from '../../../core/keys/environment.ts';
import { PROXY_FEATURE, proxyIsOn, selectedChain } from '../../../core/sandbox/policy.ts';
import { setVariable, variableIn } from '../../environment/index.ts';
import { findToolchains, HOSTS_VARIABLES, NETWORK_VARIABLE, TOOLCHAINS } from '../../toolchains/index.ts';
import { belowSite, missingFrom, siteAfter, type Tick, type TickSite, usesProfile } from './tick.ts';

/** The network settings of one config file. Only Codex's proxy can enforce `localhost` and `hosts`. */
interface Network {
  /** Whether the whole network is allowed. `false` overrides a lower config layer that allows it. */
  open?: boolean;
  localhost: boolean;
  hosts: string[];
}

/** The tables that can hold the allowed hosts and `allow_local_binding`. New settings go in the first table. */
function limitTables({ profile }: TickSite): string[][] {
  return profile ? [[...profile, 'network'], PROXY_FEATURE] : [PROXY_FEATURE];
}

function switchKey(site: TickSite): string[] {
  return usesProfile(site) ? [...(site.profile ?? []), 'network', 'enabled'] : NETWORK_ACCESS_KEY;
}

/** The keys of all config tables from which Codex's network proxy reads its options. */
export function proxyTables(launch: Resolution): string[][] {
  return [PROXY_FEATURE, ...selectedChain(launch).map((name) => [PERMISSIONS_KEY, name, 'network'])];
}

/** Reads the allowed hosts and the localhost switch from `tables`, even if the proxy is off. */
export function limitsIn(data: TomlTable, tables: readonly KeyPath[]): Network {
  const domains = tables.flatMap((table) => entriesAt(data, [...table, 'domains']));
  return {
    localhost: tables.some((table) => valueAt(data, [...table, ALLOW_LOCAL_BINDING]) === true),
    hosts: domains.flatMap(([host, word]) => (word === 'allow' ? host : [])),
  };
}

export const isLimited = ({ localhost, hosts }: Network): boolean => localhost || hosts.length > 0;

export function networkIn(site: TickSite): Network {
  const { data, given } = site;
  const limits = limitsIn(data, given.access.network ? limitTables(site) : []);
  const isOpen = valueAt(data, switchKey(site)) === true && given.access.network && !given.access.domains;
  return { ...limits, open: (isOpen && !isLimited(limits)) || undefined };
}

function proxyEdits(site: TickSite, was: Network, next: Network): Edit[] {
  const { setup, file, data, given, profile } = site;
  const own = valueAt(data, PROXY_FEATURE);
  // Prefer `network_proxy.enabled = true` where a plain `network_proxy = true` could replace another layer's table.
  const isShared = isProjectFile(setup, file);
  const needsTable = !usesProfile(site) || isShared || isTable(valueAt(given.merged, PROXY_FEATURE));
  const key = needsTable && typeof own !== 'boolean' ? [...PROXY_FEATURE, 'enabled'] : PROXY_FEATURE;
  if (isLimited(next)) return [setOrRemove(key, needsTable && key === PROXY_FEATURE ? { enabled: true } : true)];
  const others = namesAt(data, [PERMISSIONS_KEY]).filter((name) => name !== profile?.[1]);
  if (others.some((name) => isLimited(limitsIn(data, [[PERMISSIONS_KEY, name, 'network']])))) return [];
  // Never switch the proxy off in a project's file: that would cancel each teammate's own host limits.
  if (next.open && !isShared && proxyIsOn(belowSite(site).merged)) return [setOrRemove(key, false)];
  const isSpare = next.open ? proxyIsOn(data) : isLimited(was) || (was.open && !proxyIsOn(data));
  return isSpare ? [setOrRemove(key, undefined)] : [];
}

/**
 * Sets the variables that tell our shell start-up script how the network is limited. Also switches off tools' update
 * checks and telemetry where needed, because Codex's proxy kills a command that contacts a blocked host.
 */
function variableEdits(site: TickSite, was: Network, next: Network): Edit[] {
  const { setup, file, data, given } = site;
  const isShared = isProjectFile(setup, file);
  const quiet = (toolchains: typeof TOOLCHAINS): [string, string][] =>
    toolchains.flatMap((toolchain) => Object.entries(toolchain.quiet ?? {}));
  const hasHosts = next.hosts.length > 0;
  // If only localhost is allowed, our start-up script bypasses the proxy, so no command is killed. But Windows does not
  // run the script, and teammates may not have it.
  const mayKill = hasHosts || (next.localhost && (isShared || setup.machine.platform === 'win32'));
  const taken = namesAt(given.merged, VARIABLES_TABLE).map((name) => name.toLowerCase());
  const added = quiet(mayKill ? findToolchains(setup) : []).filter(([name]) => !taken.includes(name.toLowerCase()));
  const spare = quiet(isLimited(was) && !mayKill ? TOOLCHAINS : []);
  const ours = spare.filter(([name, value]) => variableIn(data, name) === value);
  const overrules = next.open && variableIn(belowSite(site).merged, NETWORK_VARIABLE) !== undefined;
  return [
    setVariable(NETWORK_VARIABLE, hasHosts ? 'hosts' : next.localhost ? 'localhost' : overrules ? 'open' : undefined),
    setVariable(HOSTS_VARIABLES[isShared ? 'project' : 'own'], next.hosts.join() || undefined),
    ...added.map(([name, value]) => setVariable(name, value)),
    ...ours.map(([name]) => setVariable(name, undefined)),
  ];
}

/** The changes that apply the network settings in `more`, to a permission profile or to a sandbox mode. */
export function networkChanges(site: TickSite, more: Partial<Network>): KeyChange[] {
  const { file } = site;
  const was = networkIn(site);
  const next = { ...was, ...more };
  const [key, tables] = [switchKey(site), limitTables(site)];
  const [table = []] = tables;
  const unset = inFile(file, [setOrRemove(key, undefined)]);
  const closes = next.open === false && siteAfter(site, unset).given.access.network;
  const removals = (...inner: string[]): Edit[] => tables.map((one) => setOrRemove([...one, ...inner], undefined));
  return inFile(file, [
    setOrRemove(key, next.open || isLimited(next) ? true : closes ? false : undefined),
    ...proxyEdits(site, was, next),
    ...(next.localhost && !was.localhost ? [setOrRemove([...table, ALLOW_LOCAL_BINDING], true)] : []),
    ...(was.localhost && !next.localhost ? removals(ALLOW_LOCAL_BINDING) : []),
    ...missingFrom(was.hosts, next.hosts).map((host) => setOrRemove([...table, 'domains', host], 'allow')),
    ...missingFrom(next.hosts, was.hosts).flatMap((host) => removals('domains', host)),
    ...variableEdits(site, was, next),
  ]);
}

export const NETWORK_TICK: Tick = {
  flag: 'network',
  id: 'network',
  label: 'Use the whole network',
  means: 'Commands can reach every host, and your own servers.',
  cost: 'They can send anything that they can read.',
  needs: 'sandbox',
  read: (site) => (networkIn(site).open ? ['network'] : []),
  write: (site, words) => networkChanges(site, words.length > 0 ? { open: true, localhost: false } : { open: false }),
};
