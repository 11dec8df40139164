import type { KeyPath } from '../../../toml/values.ts';
import { type Catalog, type FeatureInfo, SNAPSHOT_CATALOG } from '../catalog.ts';
import { shapeAt } from '../schema.ts';
import { HARMLESS, harmless, labelled, OFF_BY_DEFAULT, ON_BY_DEFAULT } from './common.ts';
import { each, type KeyFacts, type KeyTable, keyTable, under } from './row.ts';

export const FEATURES_KEY = 'features';
export const WEB_SEARCH = 'web_search';

/** The flags that `web_search` has replaced. */
const SEARCH_FLAG_KEYS = {
  web_search: { combined: true, instead: `Use ${WEB_SEARCH}: "disabled", "cached", "indexed" or "live".` },
  web_search_request: { combined: true, instead: `Use ${WEB_SEARCH}: "live" or "disabled".` },
  web_search_cached: { combined: true, instead: `Use ${WEB_SEARCH}: "cached" or "disabled".` },
} satisfies KeyTable;
export const SEARCH_FLAGS = Object.keys(SEARCH_FLAG_KEYS);

/** The facts for a feature flag that gives the model a tool. Switching such a flag off is always stricter. */
const toolFlag = (description: string): KeyFacts => ({ ...ON_BY_DEFAULT, description });

/** Facts about web search, tools and feature flags. Most flags are not listed, since any release can change them. */
export const FEATURE_ROWS = keyTable({
  [WEB_SEARCH]: {
    combined: true,
    unset: 'cached',
    aliases: ['web_search_request'],
    valueAliases: { true: 'live', false: 'disabled' },
    label: 'Web search',
    description: "The model's own search tool. It works even when commands have no network.",
    options: labelled({ disabled: 'Off', cached: 'Cached results only', live: 'Live pages' }),
  },
  tools: { hidesUnknownKeys: true },
  ...each(HARMLESS, ['tools.web_search.context_size', 'tools.update_plan.enabled']),
  'tools.experimental_request_user_input.enabled': HARMLESS,
  [FEATURES_KEY]: { description: 'The switches that the installed Codex has.' },
  ...under(FEATURES_KEY, {
    ...SEARCH_FLAG_KEYS,
    apps: toolFlag('Connectors from ChatGPT.'),
    browser_use: toolFlag('The model can use a browser.'),
    computer_use: toolFlag('The model can use desktop apps.'),
    image_generation: toolFlag('The model can make images.'),
    multi_agent: toolFlag('Subagents that work in parallel.'),
    plugins: toolFlag('Bundles of skills, servers and hooks.'),
    shell_tool: toolFlag('The tool that runs commands.'),
    skill_mcp_dependency_install: toolFlag('Offers to install the servers that a skill needs.'),
    tool_suggest: toolFlag('Suggests plugins and apps to install.'),
    view_image: toolFlag('The model can look at image files.'),
    ...each(ON_BY_DEFAULT, ['browser_use_external', 'browser_use_full_cdp_access', 'in_app_browser', 'remote_plugin']),

    memories: { ...OFF_BY_DEFAULT, description: 'Notes that carry over from earlier sessions.' },
    fast_mode: harmless('The choice of faster answers.'),
    goals: harmless('Work towards a goal over many turns.'),
    pets: harmless('An animated companion.'),
    prevent_idle_sleep: harmless('Keeps the machine awake in a turn.'),
    personality: HARMLESS,
    enable_request_compression: { description: 'Compresses what is sent to the model.' },
    js_repl: { description: 'A JavaScript tool that Codex has removed.' },
    multi_agent_v2: { description: 'The newer system of subagents.' },
    shell_snapshot: { description: "Reuses your shell's start-up, for speed." },
    unified_exec: { description: 'Commands that stay open for input.' },
    respect_system_proxy: { destination: true, barred: true, description: "Uses the system's proxy settings." },
    ...under('multi_agent_v2.message_board_remote', {
      url: { destination: true, secret: 'url' },
      bearer_token: { destination: true, secret: 'whole', namedIn: 'bearer_token_env_var' },
      bearer_token_env_var: { destination: true, namesVariable: true },
    }),
  }),
});

/** The feature flag that `path` belongs to: `x` for `features.x.enabled`. Undefined if it is not in the catalog. */
export function flagAt({ features }: Catalog, [table, name]: KeyPath): FeatureInfo | undefined {
  return table === FEATURES_KEY ? features.find((flag) => flag.name === name) : undefined;
}

export function isRemovedFlag(catalog: Catalog, path: KeyPath): boolean {
  return flagAt(catalog, path)?.stage === 'removed';
}

/** Why the installed Codex ignores the feature flag at `path`: it has removed the flag, or does not have it. */
export function whyIdleFlag(catalog: Catalog, path: KeyPath): string | undefined {
  if (isRemovedFlag(catalog, path)) return `Codex ${catalog.version} has removed this flag`;
  // Skip old flag names, such as `codex_hooks`: Codex still reads them, but `codex features list` leaves them out.
  const isFlag = path[0] === FEATURES_KEY && (flagAt(SNAPSHOT_CATALOG, path) || !shapeAt(path));
  return isFlag && !flagAt(catalog, path) ? `Codex ${catalog.version} has no such flag` : undefined;
}
