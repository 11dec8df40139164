import { inFile } from '../../../core/config/change.ts';
import { isTemp } from '../../../core/sandbox/policy.ts';
import { setVariable, variableIn } from '../../environment/index.ts';
import { CACHES_VARIABLE, directCacheKeys, hasCaches, windowsVariables } from '../../toolchains/index.ts';
import { removalsOf, siteAfter, switchTick, type TickSite } from './tick.ts';

/** Sets the cache variables directly in the config, since Windows shells do not read our start-up script. */
function windowsEdits({ setup, given }: TickSite, on: boolean) {
  const { network, domains } = given.access;
  const use = !network ? 'builds' : domains?.allowed.length === 0 ? 'localhost' : 'downloads';
  return Object.entries(on ? windowsVariables(setup, use) : {})
    .filter(([name]) => variableIn(given.merged, name) === undefined)
    .map(([name, value]) => setVariable(name, value));
}

export const CACHES_TICK = switchTick({
  flag: 'allow',
  id: 'caches',
  label: 'Builds get caches of their own',
  means: 'Inside the sandbox, Go, uv, ccache and npm pack write to caches in the temp folder. Yours stay read-only.',
  cost: 'A slower first build whenever the temp folder is cleared. All projects share these caches, and on Windows approved commands do too.',
  isLocal: true,
  usesStartUp: true,
  isOn: ({ data }) => hasCaches(data) || directCacheKeys(data).length > 0,
  turn: (site, on) => {
    const removals = inFile(site.file, removalsOf(directCacheKeys(site.data)));
    if (site.setup.machine.platform === 'win32') return [...removals, ...windowsEdits(siteAfter(site, removals), on)];
    return [...removals, setVariable(CACHES_VARIABLE, on ? '1' : undefined)];
  },
  conflicts: ({ given: { access } }) => [
    [
      !access.sandboxed || !access.rules.some(({ path, grant }) => grant === 'write' && isTemp(path)),
      'Caches of their own need a sandbox in which commands can write to the temp folder.',
      'Add --permissions default.',
    ],
  ],
});
