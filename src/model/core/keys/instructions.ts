import { HARMLESS, OFF_IS_STRICTER } from './common.ts';
import { each, keyTable, under } from './row.ts';

export const MODEL_CATALOG_JSON = 'model_catalog_json';
export const DEVELOPER_INSTRUCTIONS = 'developer_instructions';
export const PROJECT_DOC_MAX_BYTES = 'project_doc_max_bytes';
export const PROJECT_DOC_FALLBACK_FILENAMES = 'project_doc_fallback_filenames';
export const MODEL_INSTRUCTIONS_FILE = 'model_instructions_file';
export const EXPERIMENTAL_COMPACT_PROMPT_FILE = 'experimental_compact_prompt_file';
export const AGENTS_KEY = 'agents';
export const CONFIG_FILE = 'config_file';
export const NICKNAME_CANDIDATES = 'nickname_candidates';

/** The keys that give the model instructions, skills and sub-agents. */
export const INSTRUCTION_ROWS = keyTable({
  ...each({ instructs: true }, [
    'instructions',
    DEVELOPER_INSTRUCTIONS,
    'compact_prompt',
    'experimental_realtime_start_instructions',
    'experimental_realtime_ws_backend_prompt',
    'experimental_realtime_ws_startup_context',
    // The next two keys name files whose text reaches the model, even if the sandbox hides the files from commands.
    EXPERIMENTAL_COMPACT_PROMPT_FILE,
    MODEL_CATALOG_JSON,
    // `skills.config` replaces the list in a lower-priority file, so it can re-enable skills that were disabled there.
    'skills.config',
  ]),
  [MODEL_INSTRUCTIONS_FILE]: { instructs: true, aliases: ['experimental_instructions_file'], renameNeedsConsent: true },
  [PROJECT_DOC_MAX_BYTES]: {
    ...HARMLESS,
    label: 'AGENTS.md size limit',
    description: 'In bytes, for all of the files of a project together. Codex silently cuts the rest.',
    unsetLabel: '32768',
  },
  [PROJECT_DOC_FALLBACK_FILENAMES]: {
    instructs: true,
    label: 'AGENTS.md fallbacks',
    description: 'File names to read in a folder that has no AGENTS.md, such as CLAUDE.md.',
    unsetLabel: 'none',
  },
  'skills.max_context_tokens': HARMLESS,
  ...each(OFF_IS_STRICTER, [
    'skills.bundled.enabled',
    'skills.include_instructions',
    'cloud.skills.enabled',
    'orchestrator.skills.enabled',
  ]),
  [AGENTS_KEY]: { hidesUnknownKeys: true },
  ...under(AGENTS_KEY, {
    enabled: OFF_IS_STRICTER,
    ...each(HARMLESS, [
      'default_subagent_model',
      'default_subagent_reasoning_effort',
      'interrupt_message',
      'job_max_runtime_seconds',
      'max_concurrent_threads_per_session',
      'max_depth',
      'max_threads',
    ]),
    ...under('*', {
      description: { instructs: true },
      [NICKNAME_CANDIDATES]: HARMLESS,
      // A sub-agent's config file can define its own MCP servers and access, so this key can start programs.
      [CONFIG_FILE]: { runs: true },
    }),
  }),
});
