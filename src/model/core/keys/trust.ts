import { keyTable, under } from './row.ts';

export const PROJECTS_KEY = 'projects';
export const TRUST_LEVEL = 'trust_level';
export const PROJECT_ROOT_MARKERS = 'project_root_markers';

export const TRUST_ROWS = keyTable({
  [PROJECTS_KEY]: {
    barred: true,
    hasOwnScreen: true,
    description: 'The folders that you have marked trusted or untrusted.',
  },
  // `trust_level` has no `stricter` order, since having no entry is stricter than either level: Codex starts read-only.
  ...under(`${PROJECTS_KEY}.*`, {
    [TRUST_LEVEL]: { combined: true, description: "Whether Codex loads the project's .codex folder." },
  }),
  [PROJECT_ROOT_MARKERS]: {},
});
