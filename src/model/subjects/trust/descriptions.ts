import type { Descriptions } from '../field.ts';

export const TRUST_DESCRIPTIONS: Descriptions = {
  projects: 'The folders that you have marked trusted or untrusted.',
  'projects.*.trust_level': "Whether Codex loads the project's .codex folder.",
};
