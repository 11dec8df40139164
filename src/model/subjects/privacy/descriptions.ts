import type { Descriptions } from '../field.ts';

export const PRIVACY_DESCRIPTIONS: Descriptions = {
  'analytics.enabled': 'Usage figures that Codex sends to OpenAI.',
  'feedback.enabled': 'Whether /feedback can send a session to OpenAI.',
  check_for_update_on_startup: 'Whether Codex looks for a new release when it starts.',
  'history.persistence': 'Whether your prompts are saved for recall. Codex keeps full transcripts either way.',
  memories: 'How Codex makes and uses notes from earlier sessions, once features.memories is on.',
  'memories.generate_memories': 'Whether new sessions are turned into memories.',
  'memories.use_memories': 'Whether the model is given the memories that exist.',
};
