import { REVIEWER, TOOL_APPROVAL } from '../approval/fields.ts';
import { DENY_IS_STRICTER, each, type FieldTable, HARMLESS, OFF_IS_STRICTER, under } from '../field.ts';
import { SERVER_LIMITS } from '../mcp/fields.ts';

/** None has an `unset`: a tool falls back on its app, and an app on `_default`. */
const APP: FieldTable = {
  ...each(
    ['enabled', 'default_tools_enabled', 'destructive_enabled', 'open_world_enabled', 'tools.*.enabled'],
    OFF_IS_STRICTER,
  ),
  ...each(['approvals_reviewer', 'links.*.approvals_reviewer', 'tools.*.approvals_reviewer'], REVIEWER),
  ...each(
    ['default_tools_approval_mode', 'links.*.default_tools_approval_mode', 'tools.*.approval_mode'],
    TOOL_APPROVAL,
  ),
  omit_tools_from: { stricter: 'longer' },
};

const ORIGIN = each(['access', 'downloads', 'full_cdp_access', 'uploads'], DENY_IS_STRICTER);

/** Apps, plugins and where they come from, and Codex's use of the browser and the computer. */
export const APP_FIELDS: FieldTable = {
  ...under('apps.*', APP),
  apps_mcp_product_sku: { barred: true },
  ...under('plugins.*', {
    ...each(['enabled', 'auto_provision'], { runs: true, ...OFF_IS_STRICTER }),
    ...each(['release_id', 'remote_plugin_id'], { runs: true, publicId: true }),
    ...under('apps.*', APP),
    ...under('mcp_servers.*', SERVER_LIMITS),
  }),
  ...under('marketplaces.*', {
    source: { destination: true, secret: 'url', vital: true },
    ref: { destination: true, publicId: true },
    ...each(['source_type', 'sparse_paths'], { destination: true }),
    auto_update: OFF_IS_STRICTER,
    ...each(['last_revision', 'last_updated'], HARMLESS),
  }),
  'tool_suggest.disabled_tools': { stricter: 'longer' },
  ...each(['orchestrator.mcp.enabled', 'browser_use.allow_history_access'], OFF_IS_STRICTER),
  ...under('browser_use.default_origin_policy', ORIGIN),
  ...under('browser_use.origins.*', ORIGIN),
  ...under('computer_use', each(['default_app_access', 'macos.bundle_ids.*', 'windows.aumids.*'], DENY_IS_STRICTER)),
};
