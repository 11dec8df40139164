import { HARMLESS, labelled, OFF_BY_DEFAULT, OFF_IS_STRICTER, ON_BY_DEFAULT } from './common.ts';
import { each, keyTable, under, unlisted } from './row.ts';

export const CHECK_FOR_UPDATE_ON_STARTUP = 'check_for_update_on_startup';
export const CLI_AUTH_CREDENTIALS_STORE = 'cli_auth_credentials_store';
export const LOG_DIR = 'log_dir';
export const SQLITE_HOME = 'sqlite_home';
export const FORCED_LOGIN_METHOD = 'forced_login_method';

const EXPORTERS = ['exporter', 'metrics_exporter', 'trace_exporter'] as const;

/** The keys for what Codex stores and reports, and for how it signs in. */
export const PRIVACY_ROWS = keyTable({
  'history.persistence': {
    stricter: ['none', 'save-all'],
    unset: 'save-all',
    valueAliases: { save: 'save-all', true: 'save-all', 'no-save': 'none', false: 'none' },
    label: 'Prompt history',
    description: 'Whether your prompts are saved for recall. Codex keeps full transcripts either way.',
    unsetLabel: 'saved',
    options: labelled({ 'save-all': 'Save what I type', none: 'Do not save it' }),
  },
  'analytics.enabled': {
    ...ON_BY_DEFAULT,
    topAliases: ['telemetry'],
    label: 'Analytics',
    description: 'Usage figures that Codex sends to OpenAI.',
  },
  'feedback.enabled': {
    ...ON_BY_DEFAULT,
    label: 'Feedback',
    description: 'Whether /feedback can send a session to OpenAI.',
  },
  [CHECK_FOR_UPDATE_ON_STARTUP]: {
    ...ON_BY_DEFAULT,
    aliases: ['updates'],
    label: 'Update check',
    description: 'Whether Codex looks for a new release when it starts.',
  },
  'history.max_bytes': HARMLESS,
  memories: { description: 'How Codex makes and uses notes from earlier sessions, once features.memories is on.' },
  'memories.generate_memories': { ...OFF_IS_STRICTER, description: 'Whether new sessions are turned into memories.' },
  'memories.use_memories': { ...OFF_IS_STRICTER, description: 'Whether the model is given the memories that exist.' },
  ...each({ destination: true }, [LOG_DIR, SQLITE_HOME]),
  experimental_thread_store_endpoint: { destination: true, secret: 'url' },
  ...unlisted({ experimental_thread_config_endpoint: { destination: true, secret: 'url', lastRelease: '0.134.0' } }),
  [CLI_AUTH_CREDENTIALS_STORE]: {
    stricter: ['ephemeral', 'keyring', 'auto', 'file'],
    unset: 'file',
    valueAliases: { keychain: 'keyring' },
  },
  [FORCED_LOGIN_METHOD]: { destination: true },
  forced_chatgpt_workspace_id: { destination: true, publicId: true },
  otel: { barred: true },
  ...under('otel', {
    ...each({ destination: true, stricter: ['none'] }, EXPORTERS),
    ...under(EXPORTERS, {
      '*.endpoint': { secret: 'url', vital: true },
      '*.headers': { secret: 'header' },
      '*.protocol': { ifMissing: 'binary' },
    }),
    ...each(OFF_IS_STRICTER, ['log_agent_responses', 'log_guardian_assessments', 'log_sse_deltas']),
    log_user_prompt: OFF_BY_DEFAULT,
    headers_helper: { runs: true, secret: 'command' },
    ...each(HARMLESS, ['environment', 'headers_helper_refresh_interval_ms']),
  }),
});
