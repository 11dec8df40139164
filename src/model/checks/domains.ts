import { entriesAt, isTable, valueAt } from '../../toml/values.ts';
import { proxyIsOn } from '../access/reach.ts';
import type { Finding } from './finding.ts';
import { at, setting, topFile } from './parts.ts';
import { selectedChain } from './permission-profiles.ts';
import type { Check } from './subject.ts';

const PROXY = ['features', 'network_proxy'];

export const checkDomains: Check = ({ resolutions }) =>
  resolutions.flatMap((resolution) =>
    selectedChain(resolution).flatMap((name): Finding | [] => {
      const { merged, access } = resolution;
      const path = ['permissions', name, 'network', 'domains'];
      if (entriesAt(merged, path).length === 0 || (proxyIsOn(merged) && access.network)) return [];
      const file = topFile(resolution, path);
      const found = { id: 'unenforced-domains', ...at(file, path), restsOn: 'other-layers' } as const;
      if (!access.network) {
        if (resolutions.some((other) => other.access.network && selectedChain(other).includes(name))) return [];
        const remedy = 'It needs network.enabled and features.network_proxy.';
        return { ...found, impact: 'ignored', message: 'The network is off, so this list does nothing.', remedy };
      }
      const proxy = valueAt(merged, PROXY);
      const fix = setting(
        proxy === undefined ? file : topFile(resolution, PROXY),
        isTable(proxy) ? [...PROXY, 'enabled'] : PROXY,
        true,
      );
      return {
        ...found,
        impact: 'unprotected',
        message: 'Codex does not enforce this list of domains, so commands can reach every host.',
        remedy: 'Set features.network_proxy = true, or switch the network off.',
        fixes: [{ ...fix, caveat: "Codex's experimental proxy is now on: commands reach only the allowed domains." }],
      };
    }),
  );
