import { each, type FieldTable, HARMLESS } from '../field.ts';

export const MODEL_FIELDS: FieldTable = {
  model_reasoning_summary: { ...HARMLESS, unset: 'auto' },
  model_reasoning_effort: { ...HARMLESS, aliases: ['reasoning_effort'] },
  model_verbosity: { ...HARMLESS, taught: { concise: 'low', normal: 'medium', verbose: 'high', detailed: 'high' } },
  ...each(
    [
      'model',
      'review_model',
      'plan_mode_reasoning_effort',
      'personality',
      'service_tier',
      'model_context_window',
      'model_auto_compact_token_limit',
      'model_auto_compact_token_limit_scope',
      'model_post_turn_compact_threshold_percent',
      'tool_output_token_limit',
      'memories.consolidation_model',
      'memories.extract_model',
      'realtime.voice',
    ],
    HARMLESS,
  ),
};
