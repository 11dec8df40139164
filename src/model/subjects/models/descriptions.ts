import type { Descriptions } from '../field.ts';

export const MODEL_DESCRIPTIONS: Descriptions = {
  model: 'The model that a session starts with.',
  model_reasoning_effort: 'How long the model thinks before it answers. More is slower, and uses more of your limit.',
  plan_mode_reasoning_effort: 'The reasoning effort in plan mode.',
  personality: 'The tone that the model takes with you, on models that have a choice of tones.',
  service_tier: '"fast" gets answers sooner, and uses more of your limit.',
  review_model: 'The model for /review, where it should differ from that of the session.',
  model_context_window: "How many tokens the model can hold. Codex caps it at a known model's own limit.",
  model_auto_compact_token_limit: 'The number of tokens at which Codex sums up the conversation to make room.',
  tool_output_token_limit: "How many tokens of a tool's output the model gets to see.",
  model_verbosity: 'How long the answers are.',
  model_reasoning_summary: 'How much of its reasoning the model sums up for you.',
};
