import { each, type FieldTable, HARMLESS, OFF_BY_DEFAULT, under } from '../field.ts';

const TUI = [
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
  'notifications',
  'pet',
  'pet_anchor',
  'presets.*.label',
  'question_esc_back',
  'raw_output_mode',
  'rendering.*',
  'resume_cwd',
  'right_click_paste',
  'screen_reader_detection_done',
  'session_picker_view',
  'show_server_version_notice',
  'show_tooltips',
  'sidebar_width_percent',
  'status_line',
  'status_line_use_colors',
  'terminal_resize_reflow_max_rows',
  'terminal_title',
  'theme',
  'vim_mode_default',
  'whimsy',
];

const NOTICES = [
  'fast_default_opt_out',
  'hide_gpt5_1_migration_prompt',
  'hide_rate_limit_model_nudge',
  'model_migrations.*',
];

/** The snapshot does not list the desktop app's keys. These are the ones known to be about its looks. */
const DESKTOP = [
  ...['appearanceDarkChromeTheme', 'appearanceLightChromeTheme'].flatMap((theme) => [`${theme}.*`, `${theme}.*.*`]),
  'codeFontSize',
  'conversationDetailMode',
  'show-context-window-usage',
  'usePointerCursors',
];

export const DISPLAY_FIELDS: FieldTable = {
  // Codex only makes links for the editors that it lists.
  file_opener: {
    ...HARMLESS,
    taught: { code: 'vscode', 'code-insiders': 'vscode-insiders', vim: 'none', nvim: 'none', $EDITOR: 'none' },
  },
  ...each(
    ['disable_paste_burst', 'hide_agent_reasoning', 'show_raw_agent_reasoning', 'suppress_unstable_features_warning'],
    HARMLESS,
  ),
  ...under('tui', {
    ...each(TUI, HARMLESS),
    // Not harmless as other bindings are: it could make the key that declines a request approve it.
    'keymap.approval': {},
    'presets.*.input': { instructs: true },
    default_hosts: { destination: true },
    status_line_provider: { runs: true },
  }),
  ...under('desktop', each(DESKTOP, HARMLESS)),
  ...under('notice', {
    ...each(NOTICES, HARMLESS),
    ...each(['hide_full_access_warning', 'hide_world_writable_warning'], OFF_BY_DEFAULT),
  }),
};
