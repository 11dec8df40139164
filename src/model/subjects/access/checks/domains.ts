import { formatKey } from '../../../../toml/keys.ts';
import { isTable, namesAt, valueAt } from '../../../../toml/values.ts';
import type { Finding } from '../../../checks/finding.ts';
import type { Check } from '../../../checks/input.ts';
import { at, fixBy, setting, topFile } from '../../../checks/parts.ts';
import { namesIn } from '../../../config/loose-values.ts';
import type { Resolution } from '../../../config/resolve.ts';
import { PROXY_FEATURE, selectedChain } from '../policy.ts';

/** Lists from other tools and older releases, with the word that `domains` has for each. */
const LISTS = { allowed_domains: 'allow', denied_domains: 'deny' };

function idleLists(resolution: Resolution, name: string): Finding[] {
  const network = ['permissions', name, 'network'];
  return Object.entries(LISTS).flatMap(([key, word]): Finding | [] => {
    const path = [...network, key];
    const hosts = namesIn(valueAt(resolution.merged, path));
    if (hosts.length === 0) return [];
    const file = topFile(resolution, path);
    const rules = hosts
      .map((host) => ({ op: 'set', path: [...network, 'domains', host], value: word }) as const)
      .filter((rule) => valueAt(resolution.merged, rule.path) !== 'deny');
    return {
      id: 'unenforced-domains',
      impact: resolution.access.network ? 'unprotected' : 'ignored',
      ...at(file, path),
      message: `Codex ignores ${formatKey(path)}, so it limits nothing.`,
      remedy: `List hosts in ${formatKey([...network, 'domains'])}, as in "example.com" = "${word}".`,
      fixes: [fixBy(file, ...rules, { op: 'commentOut', path })],
    };
  });
}

function unenforced(resolutions: Resolution[], resolution: Resolution, name: string): Finding | [] {
  const { merged, access } = resolution;
  const path = ['permissions', name, 'network', 'domains'];
  if (namesAt(merged, path).length === 0 || (access.domains && access.network)) return [];
  const file = topFile(resolution, path);
  const found = { id: 'unenforced-domains', ...at(file, path), restsOn: 'other-layers' } as const;
  if (!access.network) {
    if (resolutions.some((other) => other.access.network && selectedChain(other).includes(name))) return [];
    const remedy = 'It needs network.enabled and features.network_proxy.';
    return { ...found, impact: 'ignored', message: 'The network is off, so this list does nothing.', remedy };
  }
  const proxy = valueAt(merged, PROXY_FEATURE);
  const tables = [proxy, ...selectedChain(resolution).map((one) => valueAt(merged, ['permissions', one, 'network']))];
  const isLimited = tables.some((table) => valueAt(table, ['mode']) === 'limited');
  const fix = setting(
    proxy === undefined ? file : topFile(resolution, PROXY_FEATURE),
    isTable(proxy) ? [...PROXY_FEATURE, 'enabled'] : PROXY_FEATURE,
    true,
  );
  return {
    ...found,
    impact: 'unprotected',
    message: 'Codex does not enforce this list of domains, so commands can reach every host.',
    remedy: 'Set features.network_proxy = true, or switch the network off.',
    fixes: [
      {
        ...fix,
        costs: isLimited ? [{ kind: 'limited-proxy', key: PROXY_FEATURE }] : [],
        caveat: "Codex's experimental proxy is now on: commands reach only the allowed domains.",
      },
    ],
  };
}

export const checkDomains: Check = ({ resolutions }) =>
  resolutions.flatMap((resolution) =>
    selectedChain(resolution).flatMap((name) =>
      idleLists(resolution, name).concat(unenforced(resolutions, resolution, name)),
    ),
  );
