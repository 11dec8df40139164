import { checkWebAddress } from '../names.ts';
import { HARMLESS, harmless } from './common.ts';
import { each, keyTable, under } from './row.ts';

export const MODEL_PROVIDER = 'model_provider';
export const MODEL_PROVIDERS = 'model_providers';
export const ENV_KEY = 'env_key';
export const ENV_KEY_INSTRUCTIONS = 'env_key_instructions';
export const CHATGPT_BASE_URL = 'chatgpt_base_url';
export const BASE_URL = 'base_url';
export const EXPERIMENTAL_BEARER_TOKEN = 'experimental_bearer_token';
export const WIRE_API = 'wire_api';
export const OPENAI_BASE_URL = 'openai_base_url';

/** The provider that Codex uses when `model_provider` is not set. */
export const DEFAULT_PROVIDER = 'openai';

/** The tables of a provider's credential helpers, which are programs that Codex runs to get a token. */
const HELPERS = ['auth', 'aws.auth_refresh', 'aws.credential_export'] as const;

export const PROVIDER_ROWS = keyTable({
  [MODEL_PROVIDER]: {
    destination: true,
    unset: DEFAULT_PROVIDER,
    barred: true,
    aliases: ['provider'],
    description: 'Who serves the model: a built-in provider, or one from model_providers.',
  },
  oss_provider: { destination: true },
  ...each({ destination: true, secret: 'url', barred: true }, [
    OPENAI_BASE_URL,
    CHATGPT_BASE_URL,
    'experimental_realtime_ws_base_url',
    'experimental_realtime_webrtc_call_base_url',
  ]),
  responses_api_metadata: { barred: true },
  [MODEL_PROVIDERS]: {
    destination: true,
    barred: true,
    description: 'Your own providers, each with its address and the variable that holds its key.',
  },
  ...under(`${MODEL_PROVIDERS}.*`, {
    name: harmless('The name that Codex shows for the provider.'),
    [WIRE_API]: { description: 'The protocol. Codex speaks only "responses".' },
    [BASE_URL]: {
      secret: 'url',
      vital: true,
      aliases: ['api_base', 'url'],
      checkTyped: checkWebAddress,
      description: 'The address that Codex adds /responses to.',
    },
    ...each({ secret: 'url' }, ['model_catalog_url', 'usage_url']),
    [ENV_KEY]: {
      namesVariable: true,
      aliases: ['api_key_env', 'api_key_env_var'],
      description: 'The name of the environment variable that holds the key.',
    },
    env_http_headers: { namesVariable: true },
    [EXPERIMENTAL_BEARER_TOKEN]: { secret: 'whole', namedIn: ENV_KEY },
    http_headers: { secret: 'header', namedIn: 'env_http_headers', aliases: ['headers'] },
    query_params: { secret: 'variable' },
    aws: { vital: true },
    ...each({ runs: true, vital: true }, HELPERS),
    ...under(HELPERS, { command: { secret: 'command' }, args: { secret: 'arguments' }, timeout_ms: HARMLESS }),
    ...each(HARMLESS, [
      ENV_KEY_INSTRUCTIONS,
      'auth.refresh_interval_ms',
      'request_max_retries',
      'stream_idle_timeout_ms',
      'stream_max_retries',
      'websocket_connect_timeout_ms',
    ]),
  }),
});
