import { each, type FieldTable, under } from '../field.ts';

export const HOOK_FIELDS: FieldTable = {
  // The hooks of all layers run, so they are compared handler by handler.
  'hooks.*': { runs: true, combined: true },
  ...under('hooks.*.hooks', each(['command', 'commandWindows', 'command_windows'], { secret: 'command', vital: true })),
  // Neither on nor off is the stricter here and in the flags: a hook runs a program, and may also block a command.
  'hooks.state': { publicId: true },
  ...each(['features.hooks', 'features.codex_hooks'], { stricter: [], unset: true }),
  notify: { runs: true, stricter: [[]], unset: [], secret: 'arguments', barred: true },
};
