/** The word that stands for "write no key" wherever a value is expected. */
export const NO_KEY = 'default';

/** What to do in place of each approval policy that Codex has retired. */
export const RETIRED_POLICIES: ReadonlyMap<unknown, string> = new Map([
  ['untrusted', 'Use "on-request" with read-only access, or mark the project with `codex-setup untrust`.'],
  ['on-failure', 'Use "on-request", which is what Codex now takes it to mean.'],
]);

export interface SettingOption {
  value: string | boolean;
  label: string;
  /** Not every release that we support takes it. */
  isRecent?: true;
}

/** One plain setting, as screens, prompts and completion show it. `descriptions.ts` has the line that says what it does. */
export interface Setting {
  key: string;
  label: string;
  /** What Codex does when the key is not set. */
  unset?: string;
  /** Without these, the value is typed in. */
  options?: SettingOption[];
}

const options = (labels: Record<string, string>): SettingOption[] =>
  Object.entries(labels).map(([value, label]) => ({ value, label }));

export const ON_OR_OFF: SettingOption[] = [
  { value: true, label: 'On' },
  { value: false, label: 'Off' },
];

/** Those that "More settings" lists. */
export const SETTINGS: readonly Setting[] = [
  {
    key: 'personality',
    label: 'Personality',
    options: options({ friendly: 'Friendly', pragmatic: 'Pragmatic', none: 'None' }),
  },
  {
    key: 'model_verbosity',
    label: 'Verbosity',
    unset: 'up to the model',
    options: options({ low: 'Short', medium: 'Medium', high: 'Long' }),
  },
  {
    key: 'model_reasoning_summary',
    label: 'Reasoning summary',
    unset: 'up to the model',
    options: options({ auto: 'Automatic', concise: 'Concise', detailed: 'Detailed', none: 'None' }),
  },
  {
    key: 'web_search',
    label: 'Web search',
    unset: 'cached',
    options: options({
      disabled: 'Off',
      cached: 'Cached results only',
      live: 'Live pages',
    }),
  },
  {
    key: 'history.persistence',
    label: 'Prompt history',
    unset: 'saved',
    options: options({ 'save-all': 'Save what I type', none: 'Do not save it' }),
  },
  {
    key: 'analytics.enabled',
    label: 'Analytics',
    unset: 'on',
    options: ON_OR_OFF,
  },
  {
    key: 'feedback.enabled',
    label: 'Feedback',
    unset: 'on',
    options: ON_OR_OFF,
  },
  {
    key: 'check_for_update_on_startup',
    label: 'Update check',
    unset: 'on',
    options: ON_OR_OFF,
  },
  {
    key: 'shell_environment_policy.ignore_default_excludes',
    label: 'Tokens and keys',
    unset: 'passed to commands',
    options: [
      { value: false, label: 'Kept from commands' },
      { value: true, label: 'Passed to commands' },
    ],
  },
  {
    key: 'shell_environment_policy.inherit',
    label: 'Inherited variables',
    unset: 'all',
    options: options({ all: 'All', core: 'The core ones, such as HOME and PATH', none: 'None' }),
  },
  {
    key: 'shell_environment_policy.exclude',
    label: 'Excluded variables',
    unset: 'none',
  },
  {
    key: 'file_opener',
    label: 'File opener',
    unset: 'VS Code',
    options: options({
      vscode: 'VS Code',
      'vscode-insiders': 'VS Code Insiders',
      cursor: 'Cursor',
      windsurf: 'Windsurf',
      none: 'No links',
    }),
  },
  {
    key: 'project_doc_max_bytes',
    label: 'AGENTS.md size limit',
    unset: '32768',
  },
  {
    key: 'project_doc_fallback_filenames',
    label: 'AGENTS.md fallbacks',
    unset: 'none',
  },
];
