import type { Descriptions } from '../field.ts';

export const DISPLAY_DESCRIPTIONS: Descriptions = {
  tui: "The looks and keys of Codex's terminal interface.",
  'tui.status_line': 'What the line below the prompt shows, in order, such as the model and the git branch.',
  'tui.status_line_use_colors': 'Whether the status line is coloured.',
  'tui.theme': 'The colour theme for code and diffs.',
  'tui.notifications': 'Whether the terminal tells you when Codex needs you, or for which events.',
  'tui.model_availability_nux': 'How often Codex has announced each new model. Codex writes this itself.',
  notice: 'The notices that you have seen or dismissed. Codex writes this itself.',
  'notice.model_migrations': 'The offers of a newer model that you have seen. Codex writes this itself.',
  desktop: "The desktop app's own settings. The CLI ignores them.",
  hide_agent_reasoning: "Whether the model's reasoning is kept off the screen.",
  file_opener: 'The editor that links to files open in.',
};
