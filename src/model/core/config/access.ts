import { stringAt, stringsAt, type TomlTable, valueAt } from '../../../toml/values.ts';
import type { Place } from '../failure.ts';
import { DEFAULT_PERMISSIONS, SANDBOX_MODE } from '../keys/access.ts';
import { FEATURES_KEY } from '../keys/features.ts';
import { MODEL_KEY } from '../keys/models.ts';
import {
  denyRules,
  nearestMode,
  profilePolicy,
  proxyHosts,
  READ_ONLY,
  READ_ONLY_POLICY,
  readsAll,
  type SandboxPolicy,
  sandboxModePolicy,
  WORKSPACE,
} from '../sandbox/policy.ts';
import { mergeTables, type Origin, originsOf, type Stack } from './layers.ts';
import { profileCap, requiredDenials, sandboxCap, withRequiredHosts } from './requirements.ts';
import type { Resolution } from './resolve.ts';
import type { ConfigFile, Setup } from './setup.ts';

/** The two keys that can choose what commands may access. If one file sets both, `default_permissions` wins. */
export const SELECTORS = [DEFAULT_PERMISSIONS, SANDBOX_MODE] as const;
export type Selector = (typeof SELECTORS)[number];

interface Selection extends Origin {
  key: Selector;
}

export interface Access extends SandboxPolicy {
  /** The key that chose this access. `default` means that neither key is set, so the project's trust level decides. */
  system: Selector | 'default';
  /** The name of the permission profile or of the sandbox mode. */
  name: string;
  /** Every config line that sets `default_permissions` or `sandbox_mode`, with the winning line first. */
  selections: Selection[];
  /** The line of `requirements.toml` that overruled the selected access, if any. */
  cappedBy?: Place;
  /** Set if the selected permission profile is undefined or has an invalid `extends`. Codex will not start. */
  unresolved?: boolean;
  /** The selected Windows sandbox. Undefined on other platforms. */
  windowsSandbox?: WindowsSandbox | 'none';
}

function selectionsOf(stack: Stack): Selection[] {
  const height = ({ file }: Origin): number => stack.layers.findIndex((layer) => layer.file.path === file);
  const selections = SELECTORS.flatMap((key) => originsOf(stack, [key]).map((origin) => ({ ...origin, key })));
  return selections.sort((a, b) => height(b) - height(a));
}

type Selected = Omit<Access, 'selections'>;

function selectProfile(name: string, stack: Stack, requirements: ConfigFile): Selected {
  const { permissions } = requirements.doc.data;
  const sandbox = profilePolicy(name, permissions ? mergeTables(stack.merged, { permissions }) : stack.merged);
  return { ...(sandbox ?? { ...READ_ONLY_POLICY, unresolved: true }), system: DEFAULT_PERMISSIONS, name };
}

function select(winner: Selection | undefined, stack: Stack, requirements: ConfigFile): Selected {
  const { merged, trust } = stack;
  const name = (winner && stringAt(merged, [winner.key])) ?? '';
  const profile = stringAt(merged, [DEFAULT_PERMISSIONS]);
  const cap = profileCap(requirements, profile);
  if (cap) return { ...selectProfile(cap.fallback, stack, requirements), cappedBy: cap };
  // If an administrator lists the allowed permission profiles, Codex ignores `sandbox_mode` in every file.
  if (profile !== undefined && (winner?.key === DEFAULT_PERMISSIONS || profileCap(requirements, undefined))) {
    return selectProfile(profile, stack, requirements);
  }
  if (winner) return { ...sandboxModePolicy(name, merged), system: winner.key, name };
  if (trust?.level === undefined) return { ...READ_ONLY_POLICY, system: 'default', name: READ_ONLY };
  return { ...sandboxModePolicy('workspace-write', merged), system: 'default', name: WORKSPACE };
}

export function resolveAccess(stack: Stack, setup: Setup): Access {
  const { requirements } = setup;
  const selections = selectionsOf(stack);
  const selected = select(selections[0], stack, requirements);
  const cap = sandboxCap(setup, selected, stringAt(stack.merged, [MODEL_KEY]));
  const capped = cap
    ? { ...selectProfile(cap.fallback, stack, requirements), system: selected.system, cappedBy: cap }
    : selected;
  const access = { ...capped, domains: proxyHosts(capped, stack.merged) };
  const denials = requiredDenials(setup).map((path) => ({ path, inRoots: false, grant: 'deny' }) as const);
  return { ...access, ...withRequiredHosts(access, requirements), rules: [...access.rules, ...denials], selections };
}

/** Recomputes access as if the project were trusted. Trust matters only if no config file selects the access. */
export function onceTrusted(launch: Resolution): Resolution {
  const { access, effective, setup } = launch;
  if (access.system !== 'default') return launch;
  const trusted = resolveAccess({ ...launch, merged: effective, trust: { key: '', level: 'trusted' } }, setup);
  return { ...launch, access: { ...access, ...trusted } };
}

export const WINDOWS_SANDBOX_KEY = ['windows', 'sandbox'];
export const ALLOWED_WINDOWS_SANDBOXES = ['windows', 'allowed_sandbox_implementations'];

/** The Windows sandboxes, in the wizard's order. `unelevated` needs no administrator rights, so it works everywhere. */
export const WINDOWS_SANDBOXES = ['unelevated', 'elevated', 'mxc'] as const;
export type WindowsSandbox = (typeof WINDOWS_SANDBOXES)[number];

/** The feature flags that selected a Windows sandbox before `windows.sandbox` existed. Codex still reads them. */
const OLDER_FLAGS: Record<string, WindowsSandbox> = {
  elevated_windows_sandbox: 'elevated',
  experimental_windows_sandbox: 'unelevated',
  enable_experimental_windows_sandbox: 'unelevated',
};

/** The Windows sandboxes that `requirements.toml` allows. Empty if it does not limit them. */
export function allowedWindowsSandboxes({ requirements }: Setup): WindowsSandbox[] {
  const listed = stringsAt(requirements.doc.data, ALLOWED_WINDOWS_SANDBOXES);
  return WINDOWS_SANDBOXES.filter((name) => listed.includes(name));
}

function selectedSandbox(setup: Setup, config: TomlTable): WindowsSandbox | 'none' {
  const named =
    WINDOWS_SANDBOXES.find((name) => name === stringAt(config, WINDOWS_SANDBOX_KEY)) ??
    Object.entries(OLDER_FLAGS).find(([flag]) => valueAt(config, [FEATURES_KEY, flag]) === true)?.[1];
  const allowed = allowedWindowsSandboxes(setup);
  if (allowed.length === 0) return named ?? 'none';
  return [named, 'elevated' as const, ...allowed].find((name) => name && allowed.includes(name)) ?? 'none';
}

/**
 * On Windows with no sandbox selected, Codex writes nothing without asking. `sandbox_mode` and the default access
 * become read-only. A permission profile is kept, but each command that would write needs approval.
 */
export function withWindowsSandbox(access: Access, setup: Setup, config: TomlTable): Access {
  if (setup.machine.platform !== 'win32') return access;
  const windowsSandbox = selectedSandbox(setup, config);
  if (windowsSandbox !== 'none' || nearestMode(access) !== 'workspace-write') return { ...access, windowsSandbox };
  const held = { ...access, windowsSandbox, needsWindowsSandbox: true };
  if (access.system === DEFAULT_PERMISSIONS) return held;
  const name = access.system === 'default' ? READ_ONLY : access.name;
  return { ...held, ...READ_ONLY_POLICY, rules: [...READ_ONLY_POLICY.rules, ...denyRules(access)], name };
}

export interface WindowsObstacle {
  message: string;
  remedy: string;
  /** Set if Codex still starts, but every command then fails. */
  starts?: true;
}

const ELEVATE = 'Choose --permissions workspace, or --windows-sandbox elevated, which an administrator sets up once.';

/** Why the selected Windows sandbox cannot enforce this access, so that no command runs. Undefined if it can. */
export function windowsObstacle(access: Access): WindowsObstacle | undefined {
  const { windowsSandbox, sandboxed, unresolved } = access;
  if (!windowsSandbox || windowsSandbox === 'mxc' || !sandboxed || unresolved) return undefined;
  if (!readsAll(access) && !access.rules.some(({ path }) => /^[a-z]:[\\/]$/i.test(path))) {
    return {
      message: "on Windows, Codex's sandbox cannot limit reading to some folders.",
      remedy: 'Choose --permissions workspace. With --windows-sandbox elevated, --deny hides single folders.',
    };
  }
  if (windowsSandbox !== 'elevated' && denyRules(access).length > 0) {
    return { message: 'on Windows, only the elevated sandbox can hide files.', remedy: ELEVATE };
  }
  if (windowsSandbox !== 'unelevated' || !access.network || !access.domains) return undefined;
  const message = "Without the elevated Windows sandbox, every command fails behind Codex's proxy.";
  return { message, remedy: ELEVATE, starts: true };
}
