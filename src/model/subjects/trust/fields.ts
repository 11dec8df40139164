import type { FieldTable } from '../field.ts';

export const TRUST_FIELDS: FieldTable = {
  projects: { barred: true },
  // No entry at all is stricter than either: Codex then starts read-only.
  'projects.*.trust_level': { combined: true },
};
