import { entriesAt, sameValue, stringAt, stringsAt, type TomlValue, valueAt } from '../../toml/values.ts';
import type { Place } from '../failure.ts';
import { type Machine, shortPlace } from '../paths.ts';
import { modeOf, READ_ONLY_POLICY, type SandboxPolicy, WORKSPACE } from '../subjects/access/policy.ts';
import { normalPolicy } from '../subjects/approval/policy.ts';
import { type ConfigFile, placeOf, type Setup } from './setup.ts';

/** A line of `requirements.toml` that rules a value out, and what Codex uses instead. */
export interface Cap<Fallback = TomlValue> extends Place {
  fallback: Fallback;
}

const ALLOW_LISTS = new Map([
  ['approval_policy', 'allowed_approval_policies'],
  ['approvals_reviewer', 'allowed_approvals_reviewers'],
  ['web_search', 'allowed_web_search_modes'],
]);

/** For the settings that an administrator limits to a list, and the feature flags that they pin. */
export function valueCap(requirements: ConfigFile, path: readonly string[], value: TomlValue): Cap | undefined {
  const [key = ''] = path;
  const { data } = requirements.doc;
  if (key === 'features') {
    const pinned = valueAt(data, path);
    const overrules = typeof pinned === 'boolean' && pinned !== value;
    return overrules ? { ...placeOf(requirements, path), fallback: pinned } : undefined;
  }
  const listKey = path.length === 1 ? ALLOW_LISTS.get(key) : undefined;
  const allowed = listKey && valueAt(data, [listKey]);
  if (!listKey || !Array.isArray(allowed) || (key === 'web_search' && value === 'disabled')) return undefined;
  if (allowed.some((item) => sameValue(normalPolicy(item), normalPolicy(value)))) return undefined;
  return { ...placeOf(requirements, [listKey]), fallback: allowed[0] ?? 'disabled' };
}

/** With a list of allowed profiles, one of them is always in force: `name` is undefined under the older system. */
export function profileCap(requirements: ConfigFile, name: string | undefined): Cap<string> | undefined {
  const path = ['allowed_permission_profiles'];
  const { data } = requirements.doc;
  if (valueAt(data, path) === undefined) return undefined;
  if (entriesAt(data, path).some(([allowed, on]) => allowed === name && on === true)) return undefined;
  return { ...placeOf(requirements, path), fallback: stringAt(data, ['default_permissions']) ?? WORKSPACE };
}

const DENY_READ = ['permissions', 'filesystem', 'deny_read'];

export function requiredDenials(requirements: ConfigFile): string[] {
  return stringsAt(requirements.doc.data, DENY_READ);
}

export function sandboxCap(requirements: ConfigFile, sandbox: SandboxPolicy): Cap<SandboxPolicy> | undefined {
  const path = ['allowed_sandbox_modes'];
  const allowed = stringsAt(requirements.doc.data, path);
  const capAt = (key: string[]): Cap<SandboxPolicy> => ({ ...placeOf(requirements, key), fallback: READ_ONLY_POLICY });
  if (allowed.length > 0 && !allowed.includes(modeOf(sandbox))) return capAt(path);
  return !sandbox.sandboxed && requiredDenials(requirements).length > 0 ? capAt(DENY_READ) : undefined;
}

/** The reason to give for something that a cap rules out. */
export function ruledOutBy(machine: Machine, cap: Place): string {
  return `${shortPlace(machine, cap)} does not allow it`;
}

/** Why the requirements rule a value out, if they do. */
export function forbidden(
  { machine, requirements }: Setup,
  path: readonly string[],
  value: TomlValue,
): string | undefined {
  const cap = valueCap(requirements, path, value);
  return cap && ruledOutBy(machine, cap);
}
