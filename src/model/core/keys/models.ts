import { checkModelName } from '../names.ts';
import { HARMLESS, harmless, labelled } from './common.ts';
import { each, keyTable } from './row.ts';

export const MODEL_KEY = 'model';
export const MODEL_REASONING_EFFORT = 'model_reasoning_effort';
export const PLAN_MODE_REASONING_EFFORT = 'plan_mode_reasoning_effort';
export const REVIEW_MODEL = 'review_model';
export const SERVICE_TIER = 'service_tier';
export const MODEL_CONTEXT_WINDOW = 'model_context_window';
export const MODEL_AUTO_COMPACT_TOKEN_LIMIT = 'model_auto_compact_token_limit';

export const MODEL_ROWS = keyTable({
  [MODEL_KEY]: { ...harmless('The model that a session starts with.'), checkTyped: checkModelName },
  [MODEL_REASONING_EFFORT]: {
    ...HARMLESS,
    aliases: ['reasoning_effort'],
    description: 'How long the model thinks before it answers. More is slower, and uses more of your limit.',
  },
  personality: {
    ...HARMLESS,
    label: 'Personality',
    description: 'The tone that the model takes with you, on models that have a choice of tones.',
    options: labelled({ friendly: 'Friendly', pragmatic: 'Pragmatic', none: 'None' }),
  },
  model_verbosity: {
    ...HARMLESS,
    valueAliases: { concise: 'low', normal: 'medium', verbose: 'high', detailed: 'high' },
    label: 'Verbosity',
    description: 'How long the answers are.',
    unsetLabel: 'up to the model',
    options: labelled({ low: 'Short', medium: 'Medium', high: 'Long' }),
  },
  model_reasoning_summary: {
    ...HARMLESS,
    unset: 'auto',
    label: 'Reasoning summary',
    description: 'How much of its reasoning the model sums up for you.',
    unsetLabel: 'up to the model',
    options: labelled({ auto: 'Automatic', concise: 'Concise', detailed: 'Detailed', none: 'None' }),
  },
  [REVIEW_MODEL]: harmless('The model for /review, where it should differ from that of the session.'),
  [PLAN_MODE_REASONING_EFFORT]: harmless('The reasoning effort in plan mode.'),
  [SERVICE_TIER]: harmless('"fast" gets answers sooner, and uses more of your limit.'),
  [MODEL_CONTEXT_WINDOW]: harmless("How many tokens the model can hold. Codex caps it at a known model's own limit."),
  [MODEL_AUTO_COMPACT_TOKEN_LIMIT]: harmless(
    'The number of tokens at which Codex sums up the conversation to make room.',
  ),
  tool_output_token_limit: harmless("How many tokens of a tool's output the model gets to see."),
  ...each(HARMLESS, [
    'model_auto_compact_token_limit_scope',
    'model_post_turn_compact_threshold_percent',
    'memories.consolidation_model',
    'memories.extract_model',
    'realtime.voice',
  ]),
});
