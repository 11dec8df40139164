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
      if (entriesAt(merged, path).length === 0 || proxyIsOn(merged) || !access.network) return [];
      const file = topFile(resolution, path);
      const proxy = valueAt(merged, PROXY);
      const fix = setting(
        proxy === undefined ? file : topFile(resolution, PROXY),
        isTable(proxy) ? [...PROXY, 'enabled'] : PROXY,
        true,
      );
      return {
        id: 'unenforced-domains',
        impact: 'unprotected',
        ...at(file, path),
        message: 'Codex does not enforce this list of domains, so commands can reach every host.',
        remedy: 'Set features.network_proxy = true, or switch the network off.',
        fixes: [{ ...fix, caveat: "Codex's experimental proxy is now on: commands reach only the allowed domains." }],
        restsOn: 'other-layers',
      };
    }),
  );
