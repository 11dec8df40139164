import { formatKey } from '../../../toml/keys.ts';
import { entriesAt, isTable, type Leaf, leavesMatching, namesAt, startsWith, valueAt } from '../../../toml/values.ts';
import { type Check, defineCheck, eachLaunch, eachValue, extendCheck, type Remark } from '../../core/checks/check.ts';
import { IDLE_SETTING } from '../../core/checks/common.ts';
import { commentOutFix, fixBy, setFix, topFile } from '../../core/checks/fixes.ts';
import { listedNames } from '../../core/checks/meant-value.ts';
import { onceTrusted } from '../../core/config/access.ts';
import { setOrRemove } from '../../core/config/change.ts';
import type { Resolution } from '../../core/config/resolve.ts';
import {
  ALL_UNIX_SOCKETS,
  ALLOW_LOCAL_BINDING,
  DEFAULT_PERMISSIONS,
  NETWORK_ACCESS_KEY,
  NETWORK_PROXY,
  PERMISSIONS_KEY,
  UNIX_SOCKETS,
} from '../../core/keys/access.ts';
import { PROXY_FEATURE, selectedChain } from '../../core/sandbox/policy.ts';
import { variableIn } from '../environment/index.ts';
import { NETWORK_VARIABLE } from '../toolchains/index.ts';
import { isAccessKey } from './compare.ts';
import { isLimited, limitsIn, networkIn, proxyTables } from './ticks/network.ts';
import { folderWithSockets } from './ticks/sockets.ts';
import { isLinux, siteOf } from './ticks/tick.ts';

/** Codex ignores these two lists of hosts. Each maps to the value that its hosts need in the `domains` table. */
const LISTS = { allowed_domains: 'allow', denied_domains: 'deny' };

/** The values of one proxy option, from every table that sets it. Codex obeys the first value returned. */
const proxyOptions = (launch: Resolution, key: string): Leaf[] =>
  proxyTables(launch).flatMap((table) => leavesMatching(valueAt(launch.merged, table), [key], table));

function idleLists(launch: Resolution, name: string): Remark<'unprotected' | 'ignored'>[] {
  const domains = [PERMISSIONS_KEY, name, 'network', 'domains'];
  return Object.entries(LISTS).flatMap(([key, word]) => {
    const path = domains.with(-1, key);
    const hosts = listedNames(valueAt(launch.merged, path));
    if (hosts.length === 0) return [];
    const moves = hosts
      .filter((host) => valueAt(launch.merged, [...domains, host]) !== 'deny')
      .map((host) => setOrRemove([...domains, host], word));
    return {
      impact: launch.access.network ? 'unprotected' : 'ignored',
      path,
      message: `Codex ignores ${formatKey(path)}, so it limits nothing.`,
      remedy: `List hosts in ${formatKey(domains)}, as in "example.com" = "${word}".`,
      fixes: [fixBy(topFile(launch, path), ...moves, { op: 'commentOut', path })],
    };
  });
}

function idleDomains(launch: Resolution, name: string, resolutions: Resolution[]): Remark<'unprotected'> | [] {
  const { merged, access } = launch;
  const path = [PERMISSIONS_KEY, name, 'network', 'domains'];
  if (namesAt(merged, path).length === 0 || (access.domains && access.network)) return [];
  if (!access.network) {
    if (resolutions.some((other) => other.access.network && selectedChain(other).includes(name))) return [];
    const remedy = `It needs network.enabled and features.${NETWORK_PROXY}.`;
    return { path, message: 'The network is off, so this list does nothing.', remedy, restsOn: 'other-layers' };
  }
  const proxy = valueAt(merged, PROXY_FEATURE);
  const file = topFile(launch, proxy === undefined ? path : PROXY_FEATURE);
  const fix = setFix(file, isTable(proxy) ? [...PROXY_FEATURE, 'enabled'] : PROXY_FEATURE, true);
  const refusesPosts = proxyOptions(launch, 'mode').some(({ value }) => value === 'limited');
  const caveat = "Codex's experimental proxy is now on: commands reach only the allowed domains.";
  return {
    impact: 'unprotected',
    path,
    message: 'Codex does not enforce this list of domains, so commands can reach every host.',
    remedy: `Set features.${NETWORK_PROXY} = true, or switch the network off.`,
    fixes: [{ ...fix, caveat, costs: refusesPosts ? [{ kind: 'limited-proxy', key: PROXY_FEATURE }] : [] }],
    restsOn: 'other-layers',
  };
}

/** Whether a profile or project deliberately turns the proxy off, as `profile add --network` does. */
function isOpenedOnPurpose(launch: Resolution): boolean {
  const file = topFile(launch, PROXY_FEATURE);
  return file !== launch.setup.user && networkIn(siteOf(launch.setup, file.path)).open === true;
}

function proxySwitchedOff(launch: Resolution): Remark | undefined {
  const { access, merged } = launch;
  if (!access.sandboxed || !access.network || access.domains) return;
  const limits = limitsIn(merged, proxyTables(launch));
  const recorded = variableIn(merged, NETWORK_VARIABLE) ?? 'open';
  // If a permission profile lists hosts, the `unenforced-domains` check already reports the problem.
  const isKnown = limitsIn(merged, proxyTables(launch).slice(1)).hosts.length > 0;
  if (isKnown || (recorded === 'open' && !isLimited(limits)) || isOpenedOnPurpose(launch)) return;
  const path = access.system === DEFAULT_PERMISSIONS ? [access.system] : NETWORK_ACCESS_KEY;
  const file = topFile(launch, valueAt(merged, PROXY_FEATURE) === undefined ? path : PROXY_FEATURE);
  const lost = recorded === 'localhost' && !limits.localhost && { [ALLOW_LOCAL_BINDING]: true };
  const table = valueAt(file.doc.data, PROXY_FEATURE);
  const fix = setFix(file, PROXY_FEATURE, { ...(isTable(table) && table), enabled: true, ...lost });
  const lostHosts = recorded === 'hosts' && limits.hosts.length === 0;
  const caveat = lostHosts ? 'The list of hosts was deleted with the proxy. Name them again with --host.' : undefined;
  return {
    path,
    message: 'The proxy that limited this network is off, so commands can reach every host.',
    remedy: `Switch features.${NETWORK_PROXY} on. If you do want the whole network, run \`codex-setup init --network\`.`,
    fixes: [{ ...fix, caveat, restates: ({ key }) => startsWith(key, PROXY_FEATURE) }],
    restsOn: 'other-layers',
  };
}

function openSockets(launch: Resolution): Remark | undefined {
  const { access, setup } = launch;
  const [{ path = [], value } = {}] = proxyOptions(launch, ALL_UNIX_SOCKETS);
  if (value !== true || !access.network || !access.domains) return;
  if (setup.machine.platform !== 'darwin' && folderWithSockets(launch) === undefined) return;
  const message = "Commands can call your own Unix sockets, such as ssh-agent's. That is a way out of the sandbox.";
  const remedy = 'Remove this line. `codex-setup init --allow sockets` allows only sockets of their own.';
  return { path, message, remedy, fixes: [commentOutFix(topFile(launch, path), path)] };
}

function idleSockets(launch: Resolution): Remark[] {
  const message = 'On Linux, Codex cannot open single Unix sockets, so this list does nothing.';
  const remedy = 'Approve the commands that need one of yours. For sockets of their own, use --allow sockets.';
  return proxyOptions(launch, UNIX_SOCKETS)
    .filter(({ value }) => isLinux(launch.setup.machine) && entriesAt(value, []).some(([, word]) => word === 'allow'))
    .map(({ path }) => ({ path, message, remedy, restsOn: 'machine' }));
}

export const NETWORK_CHECKS: readonly Check[] = [
  defineCheck('host-with-port', 'unprotected', {
    codexDoes: 'Ignores the port of an allowed host, and opens every port of it',
    find: eachValue(({ path, value }) => {
      const [, host] = /^(\[.*\]|[^:]+):\d+$/.exec(String(path.at(-1))) ?? [];
      if (!host || value !== 'allow' || path.at(-2) !== 'domains' || !isAccessKey(path)) return;
      const remedy = `Write "${host}" if you accept that. Otherwise remove the line, and approve the commands that need it.`;
      return { message: `Codex ignores the port here, so commands can reach every port of ${host}.`, remedy };
    }),
  }),
  defineCheck('open-sockets', 'unprotected', {
    codexDoes: `With \`${ALL_UNIX_SOCKETS}\`, lets commands call each socket that they can see, such as Docker's`,
    fixDoes: 'Offers to comment it out',
    find: eachLaunch((launch) => openSockets(onceTrusted(launch))),
  }),
  defineCheck('proxy-switched-off', 'unprotected', {
    codexDoes: 'Opens the whole network once the proxy that limited it to localhost or named hosts is off',
    fixDoes: 'Switches the proxy on again',
    find: eachLaunch((launch) => proxySwitchedOff(onceTrusted(launch))),
  }),
  defineCheck('unenforced-domains', ['ignored', 'unprotected'], {
    stage: 'early',
    codexDoes:
      'Ignores `domains` without its proxy, or with the network off; always ignores `allowed_domains` and `denied_domains`',
    fixDoes: `Moves the hosts to \`domains\`, and switches \`features.${NETWORK_PROXY}\` on`,
    find: eachLaunch((launch, { resolutions }) =>
      selectedChain(launch).flatMap((name) => idleLists(launch, name).concat(idleDomains(launch, name, resolutions))),
    ),
  }),
  extendCheck(IDLE_SETTING, { find: eachLaunch(idleSockets) }),
];
