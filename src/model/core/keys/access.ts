import { DENY_IS_STRICTER, HARMLESS, OFF_BY_DEFAULT, OFF_IS_STRICTER } from './common.ts';
import { FEATURES_KEY } from './features.ts';
import { each, type KeyFacts, type KeyTable, keyTable, under } from './row.ts';

export const DEFAULT_PERMISSIONS = 'default_permissions';
export const PERMISSIONS_KEY = 'permissions';
export const WORKSPACE_ROOTS = 'workspace_roots';
export const GLOB_SCAN_MAX_DEPTH = 'glob_scan_max_depth';
export const NETWORK_PROXY = 'network_proxy';
export const SANDBOX_MODE = 'sandbox_mode';
export const SANDBOX_WORKSPACE_WRITE = 'sandbox_workspace_write';
const NETWORK_ACCESS = 'network_access';
const WRITABLE_ROOTS = 'writable_roots';
export const ALLOW_LOCAL_BINDING = 'allow_local_binding';
export const UNIX_SOCKETS = 'unix_sockets';
export const ALL_UNIX_SOCKETS = 'dangerously_allow_all_unix_sockets';

export const NETWORK_ACCESS_KEY = [SANDBOX_WORKSPACE_WRITE, NETWORK_ACCESS];
export const WRITABLE_ROOTS_KEY = [SANDBOX_WORKSPACE_WRITE, WRITABLE_ROOTS];
/** For each temp folder, the option of `sandbox_workspace_write` that makes it read-only. */
export const TEMP_EXCLUSIONS = { ':slash_tmp': 'exclude_slash_tmp', ':tmpdir': 'exclude_tmpdir_env_var' } as const;

const GRANT: KeyFacts = { combined: true, stricter: ['deny', 'none', 'read', 'write'] };

/** The proxy's keys, which Codex reads both from a permission profile and from `[features.network_proxy]`. */
const PROXY = {
  'domains.*': DENY_IS_STRICTER,
  ...under(UNIX_SOCKETS, { '*': DENY_IS_STRICTER }),
  mode: { stricter: ['limited', 'full'], unset: 'full' },
  ...each(OFF_BY_DEFAULT, [ALLOW_LOCAL_BINDING, ALL_UNIX_SOCKETS, 'dangerously_allow_non_loopback_proxy']),
  ...each(OFF_IS_STRICTER, ['allow_upstream_proxy', 'enable_socks5', 'enable_socks5_udp', 'transparent_tcp']),
  ...each({ destination: true, secret: 'url' }, ['proxy_url', 'socks_url']),
} satisfies KeyTable;

/**
 * The sandbox and permission keys. For the sandbox in use, the `combined` keys are judged together, by the access that
 * results. Their `stricter` order matters only for unused values, such as those of an unselected permission profile.
 */
export const ACCESS_ROWS = keyTable({
  [SANDBOX_MODE]: {
    combined: true,
    stricter: ['read-only', 'workspace-write', 'danger-full-access'],
    aliases: ['sandbox'],
    description: 'The older way to say what commands may write: nothing, the project, or everything.',
  },
  [DEFAULT_PERMISSIONS]: {
    combined: true,
    description: 'The access that commands have: a built-in one, or one from [permissions].',
  },
  [SANDBOX_WORKSPACE_WRITE]: { description: 'What sandbox_mode = "workspace-write" allows beyond the project.' },
  ...under(SANDBOX_WORKSPACE_WRITE, {
    [NETWORK_ACCESS]: {
      combined: true,
      ...OFF_BY_DEFAULT,
      topAliases: [NETWORK_ACCESS],
      renameNeedsConsent: true,
      description: 'Whether commands have the network under sandbox_mode = "workspace-write".',
    },
    [WRITABLE_ROOTS]: {
      combined: true,
      stricter: 'shorter',
      unset: [],
      topAliases: [WRITABLE_ROOTS],
      renameNeedsConsent: true,
      description: 'Further folders that commands can write to under sandbox_mode = "workspace-write".',
    },
    ...each({ combined: true, stricter: [true, false], unset: false }, Object.values(TEMP_EXCLUSIONS)),
  }),
  [PERMISSIONS_KEY]: { hidesUnknownKeys: true },
  ...under(`${PERMISSIONS_KEY}.*`, {
    description: HARMLESS,
    extends: { combined: true },
    ...under('filesystem', { [GLOB_SCAN_MAX_DEPTH]: { combined: true }, '*': GRANT, '*.*': GRANT }),
    ...under(WORKSPACE_ROOTS, { '*': { combined: true, ...OFF_IS_STRICTER } }),
    'network.enabled': { combined: true, ...OFF_IS_STRICTER },
    'network.mitm': { destination: true },
    ...under('network', PROXY),
    'network.domains.*': { combined: true, ...DENY_IS_STRICTER },
  }),
  ...under(FEATURES_KEY, {
    [NETWORK_PROXY]: { combined: true, description: 'Filters the network by host.' },
    ...under(NETWORK_PROXY, { ...PROXY, enabled: { combined: true }, credentials: { destination: true } }),
  }),
  windows: { description: 'Settings that apply only on Windows.' },
  // This key has no `stricter` order, since leaving it unset is strictest: Codex on Windows then cannot write at all.
  'windows.sandbox': { description: 'Which sandbox runs commands on Windows. Without one, Codex is read-only there.' },
  'windows.allow_mxc': OFF_IS_STRICTER,
  allow_symlinked_codex_home: OFF_BY_DEFAULT,
});
