import type { Descriptions } from '../field.ts';

export const INSTRUCTION_DESCRIPTIONS: Descriptions = {
  project_doc_max_bytes: 'In bytes, for all of the files of a project together. Codex silently cuts the rest.',
  project_doc_fallback_filenames: 'File names to read in a folder that has no AGENTS.md, such as CLAUDE.md.',
};
