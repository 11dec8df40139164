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
}

/** One plain setting, described once for every screen, prompt and completion. Its type comes from the snapshot. */
export interface Setting {
  key: string;
  group: string;
  label: string;
  help: string;
  /** What Codex does when the key is not set. */
  unset: string;
  /** Without these, the value is typed in. */
  options?: SettingOption[];
}

const options = (labels: Record<string, string>): SettingOption[] =>
  Object.entries(labels).map(([value, label]) => ({ value, label }));

const onOrOff = (on = 'On', off = 'Off'): SettingOption[] => [
  { value: true, label: on },
  { value: false, label: off },
];

export const SETTINGS: readonly Setting[] = [
  {
    key: 'model_verbosity',
    group: 'Model',
    label: 'Verbosity',
    help: 'How long the answers are.',
    unset: 'up to the model',
    options: options({ low: 'Short', medium: 'Medium', high: 'Long' }),
  },
  {
    key: 'model_reasoning_summary',
    group: 'Model',
    label: 'Reasoning summary',
    help: 'How much of its reasoning the model sums up for you.',
    unset: 'up to the model',
    options: options({ auto: 'Automatic', concise: 'Concise', detailed: 'Detailed', none: 'None' }),
  },
  {
    key: 'web_search',
    group: 'Model',
    label: 'Web search',
    help: "The model's own search tool. It works even when commands have no network.",
    unset: 'cached',
    options: options({
      disabled: 'Off',
      cached: 'Cached results only',

      live: 'Live pages',
    }),
  },
  {
    key: 'history.persistence',
    group: 'Privacy',
    label: 'Prompt history',
    help: 'Even with "none", Codex still keeps full transcripts in its sessions folder.',
    unset: 'saved',
    options: options({ 'save-all': 'Save what I type', none: 'Do not save it' }),
  },
  {
    key: 'analytics.enabled',
    group: 'Privacy',
    label: 'Analytics',
    help: 'Usage figures that Codex sends to OpenAI.',
    unset: 'on',
    options: onOrOff(),
  },
  {
    key: 'feedback.enabled',
    group: 'Privacy',
    label: 'Feedback',
    help: 'Whether /feedback can send a session to OpenAI.',
    unset: 'on',
    options: onOrOff(),
  },
  {
    key: 'check_for_update_on_startup',
    group: 'Privacy',
    label: 'Update check',
    help: 'Whether Codex looks for a new release when it starts.',
    unset: 'on',
    options: onOrOff(),
  },
  {
    key: 'shell_environment_policy.ignore_default_excludes',
    group: 'Shell',
    label: 'Tokens and keys',
    help: 'Environment variables with KEY, SECRET or TOKEN in their name.',
    unset: 'passed to commands',
    options: [
      { value: false, label: 'Kept from commands' },
      { value: true, label: 'Passed to commands' },
    ],
  },
  {
    key: 'shell_environment_policy.inherit',
    group: 'Shell',
    label: 'Inherited variables',
    help: 'Which of your environment variables commands start with.',
    unset: 'all',
    options: options({ all: 'All', core: 'The core ones, such as HOME and PATH', none: 'None' }),
  },
  {
    key: 'shell_environment_policy.exclude',
    group: 'Shell',
    label: 'Excluded variables',
    help: 'Names or patterns, such as AWS_*. Case does not matter.',
    unset: 'none',
  },
  {
    key: 'file_opener',
    group: 'Files',
    label: 'File opener',
    help: 'The editor that links to files open in.',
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
    group: 'Files',
    label: 'AGENTS.md size limit',
    help: 'In bytes, for all of the files of a project together. Codex silently cuts the rest.',
    unset: '32768',
  },
  {
    key: 'project_doc_fallback_filenames',
    group: 'Files',
    label: 'AGENTS.md fallbacks',
    help: 'File names to read in a folder that has no AGENTS.md, such as CLAUDE.md.',
    unset: 'none',
  },
];
