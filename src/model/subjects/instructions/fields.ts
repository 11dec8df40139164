import { each, type FieldTable, HARMLESS, OFF_IS_STRICTER } from '../field.ts';

export const INSTRUCTION_FIELDS: FieldTable = {
  ...each(
    [
      'instructions',
      'developer_instructions',
      'compact_prompt',
      'experimental_realtime_start_instructions',
      'experimental_realtime_ws_backend_prompt',
      'experimental_realtime_ws_startup_context',
      // Codex sends these files to the model, even one that commands may not read.
      'experimental_compact_prompt_file',
      'model_catalog_json',
      'project_doc_fallback_filenames',
      // A list replaces the one below it, which may have switched skills off.
      'skills.config',
    ],
    { instructs: true },
  ),
  model_instructions_file: { instructs: true, aliases: ['experimental_instructions_file'] },
  ...each(['project_doc_max_bytes', 'skills.max_context_tokens'], HARMLESS),
  ...each(
    ['skills.bundled.enabled', 'skills.include_instructions', 'cloud.skills.enabled', 'orchestrator.skills.enabled'],
    OFF_IS_STRICTER,
  ),
};
