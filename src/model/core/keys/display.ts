import { HARMLESS, harmless, labelled, OFF_BY_DEFAULT } from './common.ts';
import { each, keyTable, under, unlisted } from './row.ts';

export const KEYMAP_KEY = ['tui', 'keymap'];

/** Settings that change only the look of the Codex desktop app. The CLI's schema does not list them. */
const DESKTOP = [
  ...['appearanceDarkChromeTheme', 'appearanceLightChromeTheme'].flatMap((theme) => [`${theme}.*`, `${theme}.*.*`]),
  'codeFontSize',
  'conversationDetailMode',
  'show-context-window-usage',
  'usePointerCursors',
];

export const DISPLAY_ROWS = keyTable({
  // `file_opener` is harmless, since it runs no program: Codex only formats links for a fixed list of editors.
  file_opener: {
    ...HARMLESS,
    valueAliases: { code: 'vscode', 'code-insiders': 'vscode-insiders', vim: 'none', nvim: 'none', $EDITOR: 'none' },
    label: 'File opener',
    description: 'The editor that links to files open in.',
    unsetLabel: 'VS Code',
    options: labelled({
      vscode: 'VS Code',
      'vscode-insiders': 'VS Code Insiders',
      cursor: 'Cursor',
      windsurf: 'Windsurf',
      none: 'No links',
    }),
  },
  ...each(HARMLESS, ['disable_paste_burst', 'show_raw_agent_reasoning', 'suppress_unstable_features_warning']),
  hide_agent_reasoning: harmless("Whether the model's reasoning is kept off the screen."),
  tui: { description: "The looks and keys of Codex's terminal interface." },
  ...under('tui', {
    ...each(HARMLESS, [
      'agents_overview_grouping',
      'alternate_screen',
      'animations',
      'auto_recap',
      'collapse_turn_details',
      'copy_on_select',
      'copy_on_select_clear_selection',
      'disable_paste_burst',
      'effects.*',
      'fullscreen_transcript',
      'keymap.*.*',
      'max_conversation_width',
      'model_availability_nux.*',
      'mouse_scroll_speed',
      'notification_condition',
      'notification_method',
      'pet',
      'pet_anchor',
      'presets.*.label',
      'question_esc_back',
      'raw_output_mode',
      'rendering.*',
      'resume_cwd',
      'right_click_paste',
      'session_picker_view',
      'show_server_version_notice',
      'show_tooltips',
      'sidebar_width_percent',
      'terminal_resize_reflow_max_rows',
      'terminal_title',
      'vim_mode_default',
      'whimsy',
    ]),
    notifications: harmless('Whether the terminal tells you when Codex needs you, or for which events.'),
    status_line: harmless('What the line below the prompt shows, in order, such as the model and the git branch.'),
    status_line_use_colors: harmless('Whether the status line is coloured.'),
    theme: harmless('The colour theme for code and diffs.'),
    screen_reader_detection_done: { ...HARMLESS, state: 'a first-run marker' },
    model_availability_nux: {
      state: 'counters',
      description: 'How often Codex has announced each new model. Codex writes this itself.',
    },
    // Approval key bindings are not harmless: the key that declines a request could be rebound to approve it.
    'keymap.approval': {},
    'presets.*.input': { instructs: true },
    default_hosts: { destination: true },
    status_line_provider: { runs: true },
  }),
  desktop: { description: "The desktop app's own settings. The CLI ignores them." },
  ...unlisted({
    ...under('desktop', each(HARMLESS, DESKTOP)),
    'desktop.*.perPath': { state: "choices for this machine's folders" },
    windows_wsl_setup_acknowledged: { state: 'a first-run marker' },
  }),
  notice: {
    state: 'notices that were seen',
    description: 'The notices that you have seen or dismissed. Codex writes this itself.',
  },
  ...under('notice', {
    model_migrations: { description: 'The offers of a newer model that you have seen. Codex writes this itself.' },
    ...each(HARMLESS, [
      'fast_default_opt_out',
      'hide_gpt5_1_migration_prompt',
      'hide_rate_limit_model_nudge',
      'model_migrations.*',
    ]),
    ...each(OFF_BY_DEFAULT, ['hide_full_access_warning', 'hide_world_writable_warning']),
  }),
});
