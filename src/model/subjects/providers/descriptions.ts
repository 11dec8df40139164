import type { Descriptions } from '../field.ts';

export const PROVIDER_DESCRIPTIONS: Descriptions = {
  model_provider: 'Who serves the model: a built-in provider, or one from model_providers.',
  model_providers: 'Your own providers, each with its address and the variable that holds its key.',
  'model_providers.*.name': 'The name that Codex shows for the provider.',
  'model_providers.*.base_url': 'The address that Codex adds /responses to.',
  'model_providers.*.env_key': 'The name of the environment variable that holds the key.',
  'model_providers.*.wire_api': 'The protocol. Codex speaks only "responses".',
};
