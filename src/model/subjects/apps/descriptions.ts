import type { Descriptions } from '../field.ts';

export const APP_DESCRIPTIONS: Descriptions = {
  plugins: 'The plugins that are installed, each as NAME@MARKETPLACE.',
  'plugins.*.enabled': "Whether Codex loads the plugin's skills, servers and hooks.",
  marketplaces: 'The places that plugins are installed from.',
  'marketplaces.*.source': 'The git address or the folder of the marketplace.',
  'marketplaces.*.source_type': 'Whether the marketplace is a git repository or a local folder.',
  'marketplaces.*.last_updated': 'When Codex last fetched the marketplace. Codex writes this itself.',
  'marketplaces.*.last_revision': 'The commit that Codex last fetched. Codex writes this itself.',
};
