import { each, type FieldTable, under } from '../field.ts';

/** The keys of a handler that hold what it runs: anywhere, and in its place on Windows. */
export const COMMAND_KEYS = ['command', 'commandWindows', 'command_windows'];

/** The flag that switches hooks on, and its older name, which counts only without it. */
export const HOOK_FLAGS = [
  ['features', 'hooks'],
  ['features', 'codex_hooks'],
] as const;

export const HOOK_FIELDS: FieldTable = {
  // The hooks of all layers run, so they are compared handler by handler.
  'hooks.*': { runs: true, combined: true },
  ...under('hooks.*.hooks', each(COMMAND_KEYS, { secret: 'command', vital: true })),
  // Not an event: it records which hooks are trusted.
  'hooks.state': { publicId: true },
  ...each(
    HOOK_FLAGS.map((flag) => flag.join('.')),
    { combined: true },
  ),
  notify: { runs: true, stricter: [[]], unset: [], secret: 'arguments', barred: true },
};
