import {
  DENY_IS_STRICTER,
  each,
  type Field,
  type FieldTable,
  HARMLESS,
  OFF_BY_DEFAULT,
  OFF_IS_STRICTER,
  under,
} from '../field.ts';

const GRANT: Field = { combined: true, stricter: ['deny', 'none', 'read', 'write'] };

/** Codex's proxy takes these from a permission profile and from its feature's table alike. */
const PROXY: FieldTable = {
  'domains.*': DENY_IS_STRICTER,
  'unix_sockets.*': DENY_IS_STRICTER,
  mode: { stricter: ['limited', 'full'], unset: 'full' },
  ...each(
    ['allow_local_binding', 'dangerously_allow_all_unix_sockets', 'dangerously_allow_non_loopback_proxy'],
    OFF_BY_DEFAULT,
  ),
  ...each(['allow_upstream_proxy', 'enable_socks5', 'enable_socks5_udp', 'transparent_tcp'], OFF_IS_STRICTER),
  ...each(['proxy_url', 'socks_url'], { destination: true, secret: 'url' }),
};

/** A `combined` key that is not in force, as in a permission profile that nothing selects, is judged by its guard. */
export const ACCESS_FIELDS: FieldTable = {
  sandbox_mode: {
    combined: true,
    stricter: ['read-only', 'workspace-write', 'danger-full-access'],
    aliases: ['sandbox'],
  },
  default_permissions: { combined: true },
  ...under('sandbox_workspace_write', {
    network_access: { combined: true, ...OFF_BY_DEFAULT, topAliases: ['network_access'] },
    writable_roots: { combined: true, stricter: 'shorter', unset: [], topAliases: ['writable_roots'] },
    ...each(['exclude_slash_tmp', 'exclude_tmpdir_env_var'], { combined: true, stricter: [true, false], unset: false }),
  }),
  ...under('permissions.*', {
    description: HARMLESS,
    extends: { combined: true },
    'filesystem.glob_scan_max_depth': { combined: true },
    'filesystem.*': GRANT,
    'filesystem.*.*': GRANT,
    'workspace_roots.*': { combined: true, ...OFF_IS_STRICTER },
    'network.enabled': { combined: true, ...OFF_IS_STRICTER },
    'network.mitm': { destination: true },
    ...under('network', PROXY),
    'network.domains.*': { combined: true, ...DENY_IS_STRICTER },
  }),
  ...each(['features.network_proxy', 'features.network_proxy.enabled'], { combined: true }),
  ...under('features.network_proxy', { ...PROXY, credentials: { destination: true } }),
  // No value of it is the stricter: without it, Codex on Windows cannot write at all.
  'windows.sandbox': {},
  'windows.allow_mxc': OFF_IS_STRICTER,
  allow_symlinked_codex_home: OFF_BY_DEFAULT,
};
