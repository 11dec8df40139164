import { each, type FieldTable, HARMLESS, OFF_IS_STRICTER, under } from '../field.ts';

export const AGENT_FIELDS: FieldTable = under('agents', {
  enabled: OFF_IS_STRICTER,
  ...each(
    [
      'default_subagent_model',
      'default_subagent_reasoning_effort',
      'interrupt_message',
      'job_max_runtime_seconds',
      'max_concurrent_threads_per_session',
      'max_depth',
      'max_threads',
      '*.nickname_candidates',
    ],
    HARMLESS,
  ),
  '*.description': { instructs: true },
  // A role's file is a whole config, with servers and access of its own.
  '*.config_file': { runs: true },
});
