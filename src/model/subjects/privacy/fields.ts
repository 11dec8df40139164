import { each, type FieldTable, HARMLESS, OFF_BY_DEFAULT, OFF_IS_STRICTER, ON_BY_DEFAULT, under } from '../field.ts';

const EXPORTERS = ['exporter', 'metrics_exporter', 'trace_exporter'];

const exporter = (name: string): FieldTable => ({
  [name]: { destination: true, stricter: ['none'] },
  [`${name}.*.endpoint`]: { secret: 'url', vital: true },
  [`${name}.*.headers`]: { secret: 'header' },
});

/** What Codex keeps and reports, and how it signs in. */
export const PRIVACY_FIELDS: FieldTable = {
  'analytics.enabled': { ...ON_BY_DEFAULT, topAliases: ['telemetry'] },
  'feedback.enabled': ON_BY_DEFAULT,
  check_for_update_on_startup: { ...ON_BY_DEFAULT, aliases: ['updates'] },
  'history.persistence': {
    stricter: ['none', 'save-all'],
    unset: 'save-all',
    taught: { save: 'save-all', true: 'save-all', 'no-save': 'none', false: 'none' },
  },
  'history.max_bytes': HARMLESS,
  ...each(['memories.generate_memories', 'memories.use_memories'], OFF_IS_STRICTER),
  ...each(['log_dir', 'sqlite_home'], { destination: true }),
  experimental_thread_store_endpoint: { destination: true, secret: 'url' },
  cli_auth_credentials_store: {
    stricter: ['ephemeral', 'keyring', 'auto', 'file'],
    unset: 'file',
    taught: { keychain: 'keyring' },
  },
  forced_login_method: { destination: true },
  forced_chatgpt_workspace_id: { destination: true, publicId: true },
  otel: { barred: true },
  ...under('otel', {
    ...Object.assign({}, ...EXPORTERS.map(exporter)),
    ...each(['log_agent_responses', 'log_guardian_assessments', 'log_sse_deltas'], OFF_IS_STRICTER),
    log_user_prompt: OFF_BY_DEFAULT,
    headers_helper: { runs: true, secret: 'command' },
    ...each(['environment', 'headers_helper_refresh_interval_ms'], HARMLESS),
  }),
};
