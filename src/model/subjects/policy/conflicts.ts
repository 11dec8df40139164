import { entriesAt, type KeyPath, stringAt, stringsAt, valueAt } from '../../../toml/values.ts';
import type { Finding } from '../../checks/finding.ts';
import { at, shown, topFile } from '../../checks/parts.ts';
import { allowedModes, ruledOutBy } from '../../config/requirements.ts';
import type { Resolution } from '../../config/resolve.ts';
import { quotedChoices } from '../../words.ts';
import { FULL_ACCESS, modeOf, PROFILE_KEY } from '../access/policy.ts';
import { BUILT_IN_PROVIDERS, selectedProvider } from '../providers/fields.ts';

/** Where a policy and a config that are each in order cannot both be obeyed. */
export function policyConflicts(resolution: Resolution): Finding[] {
  const { setup, merged, effective, access, approval } = resolution;
  const { machine, requirements: policy } = setup;
  const { data } = policy.doc;
  const conflict = (path: string[], limit: KeyPath, message: string, remedy: string): Finding => {
    const isOwn = valueAt(merged, path) !== undefined;
    const place = isOwn ? at(topFile(resolution, path), path) : at(policy, limit);
    const reason = isOwn ? `, and ${ruledOutBy(machine, at(policy, limit))}` : '';
    return {
      id: 'policy-conflict',
      impact: 'fatal',
      ...place,
      message: `${message}${reason}.`,
      remedy,
      restsOn: 'other-layers',
    };
  };
  const outside = (path: string, value: string | undefined, list: string): Finding[] => {
    const allowed = stringsAt(data, [list]);
    if (value === undefined || allowed.length === 0 || allowed.includes(value)) return [];
    return [conflict([path], [list], `${path} is ${shown([], value)}`, `The policy allows ${quotedChoices(allowed)}.`)];
  };
  const defined = entriesAt(data, ['permissions']).flatMap(([name]) => (name === 'filesystem' ? [] : name));
  const [selection] = access.selections;
  const askedForAll = selection !== undefined && [FULL_ACCESS, 'danger-full-access'].includes(String(selection.value));
  const isCut = askedForAll && access.cappedBy !== undefined;
  const modes = allowedModes(setup);
  const provider = stringAt(data, ['model_provider']);
  return [
    ...outside('model_provider', selectedProvider(effective), 'allowed_model_providers'),
    ...outside('forced_login_method', stringAt(merged, ['forced_login_method']), 'allowed_login_methods'),
    ...(provider !== undefined &&
    !BUILT_IN_PROVIDERS.includes(provider) &&
    !valueAt(effective, ['model_providers', provider])
      ? [
          conflict(
            [''],
            ['model_provider'],
            `the policy selects the provider ${shown([], provider)}, which is not defined`,
            'Define it in [model_providers].',
          ),
        ]
      : []),
    ...defined
      .filter((name) => valueAt(merged, ['permissions', name]) !== undefined)
      .map((name) =>
        conflict(
          ['permissions', name],
          ['permissions', name],
          `${shown([], name)} is also a profile of the policy`,
          'Rename yours.',
        ),
      ),
    ...(defined.length > 0 && access.system === 'default'
      ? [conflict([''], ['permissions'], 'the policy defines profiles, and none is selected', `Set ${PROFILE_KEY}.`)]
      : []),
    ...(isCut && approval.policy === 'never' && modeOf(access) === 'read-only'
      ? [
          conflict(
            [selection.key],
            modes.path,
            'this is full access with no approvals',
            'Choose an allowed access, or let Codex ask.',
          ),
        ]
      : []),
    ...(isCut && modes.allowed.length > 0 && !modes.allowed.includes(modeOf(access))
      ? [
          conflict(
            [selection.key],
            modes.path,
            'on this model full access becomes workspace-write',
            'Choose read-only access.',
          ),
        ]
      : []),
    ...(data.allow_local === false
      ? [
          {
            ...conflict(
              [''],
              ['allow_local'],
              'the policy allows no session on this machine',
              'Ask your administrator.',
            ),
            restsOn: 'machine' as const,
          },
        ]
      : []),
  ];
}
