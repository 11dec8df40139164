import { each, type FieldTable, HARMLESS, OFF_BY_DEFAULT, ON_BY_DEFAULT, under } from '../field.ts';

/** The flags that `web_search` has replaced. */
export const SEARCH_FLAGS = ['web_search', 'web_search_request', 'web_search_cached'];

/** Each gives the model a tool, and guards nothing. */
const TOOLS = [
  'apps',
  'browser_use',
  'browser_use_external',
  'browser_use_full_cdp_access',
  'computer_use',
  'image_generation',
  'in_app_browser',
  'multi_agent',
  'plugins',
  'remote_plugin',
  'shell_tool',
  'skill_mcp_dependency_install',
  'tool_suggest',
  'view_image',
];

/** Most flags have no row: what a flag does can change with any release. */
export const FEATURE_FIELDS: FieldTable = {
  web_search: {
    combined: true,
    unset: 'cached',
    aliases: ['web_search_request'],
    taught: { true: 'live', false: 'disabled' },
  },
  ...under('tools', {
    ...each(['web_search.context_size', 'update_plan.enabled', 'experimental_request_user_input.enabled'], HARMLESS),
  }),
  ...under('features', {
    ...each(SEARCH_FLAGS, { combined: true }),
    ...each(TOOLS, ON_BY_DEFAULT),
    memories: OFF_BY_DEFAULT,
    ...each(['fast_mode', 'goals', 'personality', 'pets', 'prevent_idle_sleep'], HARMLESS),
    respect_system_proxy: { destination: true, barred: true },
    ...under('multi_agent_v2.message_board_remote', {
      url: { destination: true, secret: 'url' },
      bearer_token: { destination: true, secret: 'whole', namedIn: 'bearer_token_env_var' },
      bearer_token_env_var: { destination: true, namesVariable: true },
    }),
  }),
};
