import type { Descriptions } from '../field.ts';

export const ACCESS_DESCRIPTIONS: Descriptions = {
  default_permissions: 'The access that commands have: a built-in one, or one from [permissions].',
  sandbox_mode: 'The older way to say what commands may write: nothing, the project, or everything.',
  sandbox_workspace_write: 'What sandbox_mode = "workspace-write" allows beyond the project.',
  'sandbox_workspace_write.network_access': 'Whether commands have the network under sandbox_mode = "workspace-write".',
  'sandbox_workspace_write.writable_roots':
    'Further folders that commands can write to under sandbox_mode = "workspace-write".',
  windows: 'Settings that apply only on Windows.',
  'windows.sandbox': 'Which sandbox runs commands on Windows. Without one, Codex is read-only there.',
};
