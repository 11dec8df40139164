import { formatKey } from '../../../toml/keys.ts';
import {
  isTable,
  type KeyPath,
  leavesOf,
  namesAt,
  stringAt,
  stringsAt,
  type TomlTable,
  type TomlValue,
  valueAt,
} from '../../../toml/values.ts';
import { describeShape } from '../../core/checks/bad-values.ts';
import { type Check, defineCheck, eachFile, extendCheck, findingOf, type Remark } from '../../core/checks/check.ts';
import { RULED_OUT, UNKNOWN_KEY } from '../../core/checks/common.ts';
import type { Finding } from '../../core/checks/finding.ts';
import { atKey, atTop, shortValue } from '../../core/checks/fixes.ts';
import { DENY_READ } from '../../core/config/delivered.ts';
import { allowedModes, isRelative, PINNED_KEYS, ruledOutBy } from '../../core/config/requirements.ts';
import { bannedBy, type Resolution } from '../../core/config/resolve.ts';
import { fileExists } from '../../core/config/setup.ts';
import { withoutTrust } from '../../core/config/trust.ts';
import { DEFAULT_PERMISSIONS, PERMISSIONS_KEY } from '../../core/keys/access.ts';
import { FEATURES_KEY } from '../../core/keys/features.ts';
import { HOOKS_KEY } from '../../core/keys/hooks.ts';
import { MCP_SERVERS } from '../../core/keys/mcp.ts';
import { FORCED_LOGIN_METHOD } from '../../core/keys/privacy.ts';
import { MODEL_PROVIDER, MODEL_PROVIDERS } from '../../core/keys/providers.ts';
import { shortPlace } from '../../core/machine.ts';
import {
  BUILT_IN_PROFILES,
  FULL_ACCESS,
  nearestMode,
  READ_ONLY,
  SANDBOX_MODES,
  WORKSPACE,
} from '../../core/sandbox/policy.ts';
import { fits, missingKeys, type Shape, shapeAt, type TableShape, walkConfig } from '../../core/schema.ts';
import type { Subject } from '../../core/subject.ts';
import { didYouMean, quotedChoices } from '../../core/words.ts';
import { SEARCH_MODES } from '../features/index.ts';
import { BUILT_IN_PROVIDERS, selectedProvider } from '../providers/index.ts';

const PROFILES = 'allowed_permission_profiles';

const ANY: Shape = { type: 'any' };
const TEXT: Shape = { type: 'string' };
const SWITCH: Shape = { type: 'boolean' };
const TABLE: Shape = { type: 'table', rest: ANY };
const arrayOf = (items: Shape): Shape => ({ type: 'array', items });
const words = (...values: string[]): Shape => ({ type: 'string', values });
const all = (shape: Shape, keys: string[]): Record<string, Shape> =>
  Object.fromEntries(keys.map((key) => [key, shape]));

const MODES = arrayOf(words(...SANDBOX_MODES, 'external-sandbox'));
const ASKING: Shape = { type: 'either', options: [words('untrusted', 'on-failure', 'on-request', 'never'), TABLE] };

/** The shape of `requirements.toml`. A table that does not affect a session may hold anything. */
const POLICY_SHAPE: TableShape = {
  type: 'table',
  keys: {
    ...Object.fromEntries(PINNED_KEYS.map((key) => [key, shapeAt([key]) ?? ANY])),
    allowed_approval_policies: arrayOf(ASKING),
    allowed_approvals_reviewers: arrayOf(words('user', 'auto_review', 'guardian_subagent')),
    allowed_sandbox_modes: MODES,
    allowed_web_search_modes: arrayOf(words(...SEARCH_MODES)),
    allowed_login_methods: arrayOf(words('chatgpt', 'api')),
    remote_sandbox_config: arrayOf({
      type: 'table',
      keys: { hostname_patterns: arrayOf(TEXT), allowed_sandbox_modes: MODES },
      required: ['hostname_patterns', 'allowed_sandbox_modes'],
    }),
    [MCP_SERVERS]: {
      type: 'table',
      rest: { type: 'table', keys: { identity: TABLE }, rest: ANY, required: ['identity'] },
    },
    [PROFILES]: { type: 'table', rest: SWITCH },
    auto_review: { type: 'table', keys: all(arrayOf(TEXT), ['required_on_models', 'ignore_rules']) },
    unsafe_enforce_sqlite_journal_mode: ANY,
    ...all(arrayOf(TEXT), ['allowed_model_providers', 'allowed_chatgpt_workspaces']),
    ...all(SWITCH, [
      'allow_appshots',
      'allow_browser_and_computer_use',
      'allow_local',
      'allow_managed_hooks_only',
      'allow_remote_control',
    ]),
    ...all(TEXT, [
      'additional_developer_instructions',
      DEFAULT_PERMISSIONS,
      'enforce_residency',
      'guardian_extra_policy',
      'guardian_policy_config',
    ]),
    ...all(TABLE, [
      'application',
      'apps',
      'browser_use',
      'computer_use',
      'config_server',
      'experimental_network',
      'feature_requirements',
      FEATURES_KEY,
      'gateway',
      HOOKS_KEY,
      'in_app_browser',
      'marketplaces',
      'models',
      'otel',
      PERMISSIONS_KEY,
      'plugins',
      'rules',
      'windows',
    ]),
  },
};

/** Codex refuses to start if one of these lists in `requirements.toml` is empty. */
const NEVER_EMPTY = ['allowed_approval_policies', 'allowed_approvals_reviewers', 'allowed_login_methods'];

/** A fault at `path` in `requirements.toml`. */
type PolicyFault = Remark<'unprotected'> & { path: KeyPath };

function valueFaults(path: KeyPath, value: TomlValue, shape: Shape | undefined): PolicyFault[] {
  const key = formatKey(path);
  if (!shape) {
    const settingHint = 'That is a key of config.toml. A policy has its own, such as allowed_sandbox_modes.';
    const hint = shapeAt(path) ? settingHint : didYouMean(key, Object.keys(POLICY_SHAPE.keys ?? {})).trim();
    const remedy = hint || 'Remove it, unless it is meant for a newer Codex.';
    return [{ check: UNKNOWN_KEY, path, message: `Codex ignores ${key} in a policy, so it limits nothing.`, remedy }];
  }
  const fault = (what: string, remedy: string): PolicyFault => ({ path, message: `${key} ${what}.`, remedy });
  if (!fits(shape, value))
    return [fault(`cannot be ${shortValue(path, value)}`, `Use ${describeShape(path, shape, true)}.`)];
  if (isTable(value)) return missingKeys(value, shape).map((name) => fault(`has no ${name}`, 'Add it.'));
  if (!Array.isArray(value)) return [];
  if (path.at(-1) === 'allowed_sandbox_modes' && !value.includes('read-only'))
    return [fault('leaves out "read-only"', 'Add it: Codex falls back to that.')];
  if (value.length > 0 || !NEVER_EMPTY.includes(key)) return [];
  return [fault('is empty', 'Allow at least one, or remove the key.')];
}

function profileFaults(policy: TomlTable, config: TomlTable): PolicyFault[] {
  const fallback = stringAt(policy, [DEFAULT_PERMISSIONS]);
  const allows = (name: string): boolean => valueAt(policy, [PROFILES, name]) === true;
  if (fallback !== undefined && !allows(fallback)) {
    const message = `the policy does not allow its own default, ${shortValue([], fallback)}.`;
    return [{ path: [DEFAULT_PERMISSIONS], message, remedy: `Allow it in [${PROFILES}].` }];
  }
  if (fallback === undefined && policy[PROFILES] && !(allows(WORKSPACE) && allows(READ_ONLY))) {
    const message = 'the policy lists profiles, and names no default.';
    return [{ path: [PROFILES], message, remedy: `Set ${DEFAULT_PERMISSIONS}.` }];
  }
  const defined = [...BUILT_IN_PROFILES, ...[policy, config].flatMap((table) => namesAt(table, [PERMISSIONS_KEY]))];
  return namesAt(policy, [PROFILES]).flatMap((name): PolicyFault | [] => {
    const message = `the policy lists ${shortValue([], name)}, which is not defined.`;
    const remedy = `Define it in [${PERMISSIONS_KEY}].`;
    return defined.includes(name) ? [] : { path: [PROFILES, name], message, remedy, restsOn: 'other-layers' };
  });
}

/** The faults of `requirements.toml` itself. */
function ownFaults({ setup: { requirements, machine }, merged }: Resolution): PolicyFault[] {
  const policy = requirements.doc.data;
  const faults: PolicyFault[] = [];
  walkConfig(policy, (...visited) => faults.push(...valueFaults(...visited)), POLICY_SHAPE);
  const relative = stringsAt(policy, DENY_READ).flatMap((denied, index): PolicyFault | [] => {
    const message = `${shortValue([], denied)} starts at the policy's own folder, so it hides nothing in a project.`;
    const fault = { path: [...DENY_READ, index], message, remedy: 'Start it with / or ~/.', cause: 'relative' };
    return isRelative(machine, denied) ? { ...fault, impact: 'unprotected' } : [];
  });
  return [...faults, ...profileFaults(policy, merged), ...relative];
}

/** A conflict between the config and `requirements.toml`. `own` is the config key. `message` has no full stop. */
type Conflict = PolicyFault & { own?: string[] };

/** Finds a configured provider or login method that `requirements.toml` does not list as allowed. */
function outsideLists({ setup, merged, effective }: Resolution): Conflict[] {
  const limited = [
    [MODEL_PROVIDER, selectedProvider(effective), 'allowed_model_providers'],
    [FORCED_LOGIN_METHOD, stringAt(merged, [FORCED_LOGIN_METHOD]), 'allowed_login_methods'],
  ] as const;
  return limited.flatMap(([key, value, list]) => {
    const allowed = stringsAt(setup.requirements.doc.data, [list]);
    if (value === undefined || allowed.length === 0 || allowed.includes(value)) return [];
    const remedy = `The policy allows ${quotedChoices(allowed)}.`;
    return { own: [key], path: [list], message: `${key} is ${shortValue([], value)}`, remedy };
  });
}

function undefinedProvider({ setup, effective }: Resolution): Conflict | [] {
  const name = stringAt(setup.requirements.doc.data, [MODEL_PROVIDER]);
  if (name === undefined || BUILT_IN_PROVIDERS.includes(name) || valueAt(effective, [MODEL_PROVIDERS, name])) return [];
  const message = `the policy selects the provider ${shortValue([], name)}, which is not defined`;
  return { path: [MODEL_PROVIDER], message, remedy: `Define it in [${MODEL_PROVIDERS}].` };
}

function policyProfiles({ setup, merged, access }: Resolution): Conflict[] {
  const names = namesAt(setup.requirements.doc.data, [PERMISSIONS_KEY]).filter((name) => name !== 'filesystem');
  const clashes = names.flatMap((name) => {
    const path = [PERMISSIONS_KEY, name];
    const message = `${shortValue([], name)} is also a profile of the policy`;
    return valueAt(merged, path) === undefined ? [] : { own: path, path, message, remedy: 'Rename yours.' };
  });
  if (names.length === 0 || access.system !== 'default') return clashes;
  const message = 'the policy defines profiles, and none is selected';
  return [...clashes, { path: [PERMISSIONS_KEY], message, remedy: `Set ${DEFAULT_PERMISSIONS}.` }];
}

/** Finds the two cases where a ban on full access makes Codex exit. Usually Codex just falls back to less access. */
function cutFullAccess({ setup, access, approval }: Resolution): Conflict | [] {
  const { key = '', value } = access.selections[0] ?? {};
  if (!access.cappedBy || (value !== FULL_ACCESS && value !== 'danger-full-access')) return [];
  const { path, allowed } = allowedModes(setup);
  const conflict = (message: string, remedy: string): Conflict => ({ own: [key], path, message, remedy });
  if (approval.policy === 'never' && nearestMode(access) === 'read-only')
    return conflict('this is full access with no approvals', 'Choose an allowed access, or let Codex ask.');
  if (allowed.length === 0 || allowed.includes(nearestMode(access))) return [];
  return conflict('on this model full access becomes workspace-write', 'Choose read-only access.');
}

function noLocalSessions({ setup }: Resolution): Conflict | [] {
  if (setup.requirements.doc.data.allow_local !== false) return [];
  const message = 'the policy allows no session on this machine';
  return { path: ['allow_local'], message, remedy: 'Ask your administrator.', restsOn: 'machine' };
}

function findingFor(launch: Resolution, { own, path, message, remedy, restsOn = 'other-layers' }: Conflict): Finding {
  const inPolicy = atKey(launch.setup.requirements, path);
  const inConfig = own && valueAt(launch.merged, own) !== undefined && atTop(launch, own);
  const sentence = inConfig ? `${message}, and ${ruledOutBy(launch.setup.machine, inPolicy)}.` : `${message}.`;
  return findingOf(POLICY_CONFLICT, { ...(inConfig || inPolicy), message: sentence, remedy, restsOn });
}

/** Reports faults in `requirements.toml`. If Codex can load that file, also reports its conflicts with the config. */
export function policyFaults(launch: Resolution): Finding[] {
  const { requirements } = launch.setup;
  if (!fileExists(requirements)) return [];
  const faults = ownFaults(launch).map((one) => findingOf(BAD_POLICY, { ...one, ...atKey(requirements, one.path) }));
  if (faults.some(({ impact }) => impact === 'fatal')) return faults;
  const finders = [outsideLists, undefinedProvider, policyProfiles, cutFullAccess, noLocalSessions];
  const conflicts = finders.flatMap((find) => find(launch));
  return faults.concat(conflicts.map((conflict) => findingFor(launch, conflict)));
}

const POLICY_CONFLICT = defineCheck('policy-conflict', 'fatal', {
  codexDoes: 'Stops when the policy and your config cannot both be obeyed',
});

const BAD_POLICY: Check = defineCheck('bad-policy', ['fatal', 'unprotected'], {
  stage: 'early',
  codexDoes: 'Stops at a fault in `requirements.toml`. A relative path in `deny_read` hides nothing in a project',
  find: ({ here, resolutions }) => [here, ...resolutions].flatMap(policyFaults),
});

/** Reports the user's settings that `requirements.toml` overrules, since Codex often ignores them without a word. */
const RULED_OUT_SETTINGS = extendCheck(RULED_OUT, {
  stage: 'doctor',
  find: eachFile(({ file, given }, { setup }) =>
    (fileExists(setup.requirements) ? leavesOf(withoutTrust(file.doc.data)) : []).flatMap(({ path, value }) => {
      const limit = bannedBy(given, path, value);
      if (!limit) return [];
      const key = [MCP_SERVERS, MODEL_PROVIDERS].includes(path[0] ?? '') ? path.slice(0, 2) : path;
      const message = `Codex ignores ${formatKey(key)}: ${ruledOutBy(setup.machine, limit)}.`;
      const remedy = '`codex-setup explain` shows what holds in its place.';
      return { path: key, message, remedy, cause: shortPlace(setup.machine, limit) };
    }),
  ),
});

export const POLICY: Subject = { checks: [BAD_POLICY, POLICY_CONFLICT, RULED_OUT_SETTINGS] };
