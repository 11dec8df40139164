import { stringAt, type TomlTable } from '../../../toml/values.ts';
import { each, type FieldTable, HARMLESS, under } from '../field.ts';

/** The one that Codex uses when `model_provider` is not set. */
export const DEFAULT_PROVIDER = 'openai';
/** Built in. A table of such a name stops Codex. */
export const RESERVED_PROVIDERS = [DEFAULT_PROVIDER, 'ollama', 'lmstudio'];
/** Built in too, and a table of such a name adjusts it. */
export const ADJUSTABLE_PROVIDERS = ['amazon-bedrock', 'amazon-bedrock-runtime', 'gcp'];
export const BUILT_IN_PROVIDERS = [...RESERVED_PROVIDERS, ...ADJUSTABLE_PROVIDERS];

export function selectedProvider(config: TomlTable): string {
  return stringAt(config, ['model_provider']) ?? DEFAULT_PROVIDER;
}

/** A table that names a program, which Codex runs to get credentials. */
const helper = (key: string): FieldTable => ({
  [key]: { runs: true, vital: true },
  [`${key}.command`]: { secret: 'command' },
  [`${key}.args`]: { secret: 'arguments' },
  [`${key}.timeout_ms`]: HARMLESS,
});

export const PROVIDER_FIELDS: FieldTable = {
  model_provider: { destination: true, unset: DEFAULT_PROVIDER, barred: true, aliases: ['provider'] },
  oss_provider: { destination: true },
  ...each(
    [
      'openai_base_url',
      'chatgpt_base_url',
      'experimental_realtime_ws_base_url',
      'experimental_realtime_webrtc_call_base_url',
    ],
    { destination: true, secret: 'url', barred: true },
  ),
  responses_api_metadata: { barred: true },
  model_providers: { destination: true, barred: true },
  ...under('model_providers.*', {
    base_url: { secret: 'url', vital: true, aliases: ['api_base', 'url'] },
    ...each(['model_catalog_url', 'usage_url'], { secret: 'url' }),
    env_key: { namesVariable: true, aliases: ['api_key_env', 'api_key_env_var'] },
    env_http_headers: { namesVariable: true },
    experimental_bearer_token: { secret: 'whole', namedIn: 'env_key' },
    http_headers: { secret: 'header', namedIn: 'env_http_headers', aliases: ['headers'] },
    query_params: { secret: 'variable' },
    aws: { vital: true },
    ...helper('auth'),
    ...helper('aws.auth_refresh'),
    ...helper('aws.credential_export'),
    ...each(
      [
        'name',
        'env_key_instructions',
        'auth.refresh_interval_ms',
        'request_max_retries',
        'stream_idle_timeout_ms',
        'stream_max_retries',
        'websocket_connect_timeout_ms',
      ],
      HARMLESS,
    ),
  }),
};
