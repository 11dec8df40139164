import { formatKey } from '../../../../toml/keys.ts';
import { entriesAt, isTable, type KeyPath, stringAt } from '../../../../toml/values.ts';
import type { Finding } from '../../../checks/finding.ts';
import type { Check } from '../../../checks/input.ts';
import { at, displacing, fixBy, setting, shown, topFile } from '../../../checks/parts.ts';
import type { Resolution } from '../../../config/resolve.ts';
import { nearMiss, quotedChoices } from '../../../words.ts';
import {
  BUILT_IN_PROFILES,
  canRunCommands,
  FULL_ACCESS,
  PROFILE_KEY,
  profilePolicy,
  READ_ONLY,
  selectedChain,
  WORKSPACE,
} from '../policy.ts';

const definedIn = ({ merged }: Resolution): string[] =>
  entriesAt(merged, ['permissions']).flatMap(([name, profile]) => (isTable(profile) ? name : []));

function unselected(resolution: Resolution): Finding[] {
  const [first, ...others] = definedIn(resolution);
  if (first === undefined || resolution.access.system !== 'default') return [];
  const file = topFile(resolution, ['permissions']);
  const policy = profilePolicy(first, resolution.merged);
  const caveat = `default_permissions is "${READ_ONLY}", since selecting ${formatKey([first])} is your choice to make.`;
  const fault: Finding = {
    id: 'unselected-permissions',
    impact: 'fatal',
    ...at(file, ['permissions']),
    message: '[permissions] defines profiles, and none is selected.',
    remedy: `Set default_permissions to ${quotedChoices([first, ...others])}, above the first table.`,
    fixes: [
      ...(others.length === 0 && policy && canRunCommands(policy) ? [setting(file, PROFILE_KEY, first)] : []),
      { ...setting(file, PROFILE_KEY, READ_ONLY), caveat },
    ],
    restsOn: 'other-layers',
  };
  return [fault];
}

function unresolved(resolution: Resolution): Finding[] {
  if (!resolution.access.unresolved) return [];
  const chain = selectedChain(resolution);
  const last = chain.at(-1);
  const path: KeyPath = last === undefined ? PROFILE_KEY : ['permissions', last, 'extends'];
  const name = stringAt(resolution.merged, path);
  if (name === undefined) return [];
  const file = topFile(resolution, path);
  const choices = [...BUILT_IN_PROFILES, ...definedIn(resolution)].filter(
    (choice) => !chain.includes(choice) && (last === undefined || choice !== FULL_ACCESS),
  );
  const meant = name === 'workspace-write' ? WORKSPACE : nearMiss(name, choices);
  const isUndefined = !chain.includes(name) && name !== FULL_ACCESS;
  const cause = isUndefined ? 'is not defined' : chain.includes(name) ? 'forms a cycle' : 'cannot be extended';
  const caveat = `${formatKey(path)} becomes "${READ_ONLY}", so that Codex starts.`;
  const fault: Finding = {
    id: 'unresolved-permissions',
    impact: 'fatal',
    ...at(file, path),
    message: `${formatKey(path)} names ${shown([], name)}, which ${cause}.`,
    remedy: meant ? `Did you mean "${meant}"?` : `Use ${quotedChoices(choices)}.`,
    fixes: [
      ...(meant ? [setting(file, path, meant)] : []),
      { ...fixBy(file, ...displacing(file, path, READ_ONLY)), caveat },
    ],
    restsOn: isUndefined && !name.startsWith(':') ? 'other-layers' : undefined,
  };
  return [fault];
}

function reserved(resolution: Resolution): Finding[] {
  return definedIn(resolution)
    .filter((name) => name.startsWith(':'))
    .map((name) => ({
      id: 'reserved-permissions',
      impact: 'fatal',
      ...at(topFile(resolution, ['permissions', name]), ['permissions', name]),
      message: `names such as ${shown([], name)} are kept for built-in permission profiles.`,
      remedy: 'Give yours a name without the colon, and let it extend a built-in one.',
    }));
}

export const checkPermissionProfiles: Check = ({ resolutions }) =>
  resolutions.flatMap((resolution) => [unselected, unresolved, reserved].flatMap((check) => check(resolution)));
