import { entriesAt, stringAt, type TomlTable } from '../../../toml/values.ts';
import { DENY_IS_STRICTER, HARMLESS, OFF_IS_STRICTER, TOOL_APPROVAL } from './common.ts';
import { each, type KeyFacts, type KeyTable, keyTable, under } from './row.ts';

/** The keys of one `[apps.NAME]` table. An unset key takes its value from `[apps._default]`. */
const APP = {
  ...each(OFF_IS_STRICTER, [
    'enabled',
    'default_tools_enabled',
    'destructive_enabled',
    'open_world_enabled',
    'tools.*.enabled',
  ]),
  ...each({ stricter: ['user'] }, ['approvals_reviewer', 'links.*.approvals_reviewer', 'tools.*.approvals_reviewer']),
  ...each(TOOL_APPROVAL, [
    'default_tools_approval_mode',
    'links.*.default_tools_approval_mode',
    'tools.*.approval_mode',
  ]),
  omit_tools_from: { stricter: 'longer' },
} satisfies KeyTable;

const downloadNote = (description: string): KeyFacts => ({ ...HARMLESS, state: 'the last download', description });

const SITE_RIGHTS = ['access', 'downloads', 'full_cdp_access', 'uploads'] as const;

/** The keys for apps, plugins, plugin marketplaces, and Codex's use of the browser and the computer. */
export const APP_ROWS = keyTable({
  apps: { hidesUnknownKeys: true },
  ...under('apps.*', APP),
  apps_mcp_product_sku: { barred: true },
  plugins: { description: 'The plugins that are installed, each as NAME@MARKETPLACE.' },
  ...under('plugins.*', {
    enabled: {
      runs: true,
      ...OFF_IS_STRICTER,
      description: "Whether Codex loads the plugin's skills, servers and hooks.",
    },
    auto_provision: { runs: true, ...OFF_IS_STRICTER },
    ...each({ runs: true, publicId: true }, ['release_id', 'remote_plugin_id']),
    ...under('apps.*', APP),
  }),
  marketplaces: { description: 'The places that plugins are installed from.' },
  ...under('marketplaces.*', {
    source: {
      destination: true,
      secret: 'url',
      vital: true,
      description: 'The git address or the folder of the marketplace.',
    },
    ref: { destination: true, publicId: true },
    source_type: { destination: true, description: 'Whether the marketplace is a git repository or a local folder.' },
    sparse_paths: { destination: true },
    auto_update: OFF_IS_STRICTER,
    last_revision: downloadNote('The commit that Codex last fetched. Codex writes this itself.'),
    last_updated: downloadNote('When Codex last fetched the marketplace. Codex writes this itself.'),
  }),
  'tool_suggest.disabled_tools': { stricter: 'longer' },
  ...each(OFF_IS_STRICTER, ['orchestrator.mcp.enabled', 'browser_use.allow_history_access']),
  ...under('browser_use', under(['default_origin_policy', 'origins.*'], each(DENY_IS_STRICTER, SITE_RIGHTS))),
  ...under('computer_use', each(DENY_IS_STRICTER, ['default_app_access', 'macos.bundle_ids.*', 'windows.aumids.*'])),
});

/** The marketplaces that the Codex desktop app registers by itself. Their paths are valid only on this machine. */
export function bundledMarketplaces(data: TomlTable): string[][] {
  return entriesAt(data, ['marketplaces']).flatMap(([name, entry]) =>
    name.startsWith('openai-') && stringAt(entry, ['source_type']) === 'local' ? [['marketplaces', name]] : [],
  );
}
