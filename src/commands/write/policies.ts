import type { Change, FileUpdate } from '../../model/config/change.ts';
import type { ConfigFile, Setup } from '../../model/config/setup.ts';

/** Where a change comes from, which decides how the write path judges it. */
export type WritePolicy =
  /** We built the values, as with a trust entry, so they go ahead even when Codex gives no answer. */
  | { name: 'built' }
  /** The user typed the values, so each has to pass a check. A bad one is wrong usage. */
  | { name: 'typed' }
  /** Like `typed`, for the wizard, whose answers are ours and the user's mixed. */
  | { name: 'answered' }
  /** Like `typed`, but a fault is reported in the file that the value came from. `sources` is by target path. */
  | { name: 'imported'; sources: ReadonlyMap<string, ConfigFile> }
  /** `repairs` come first, and are refused only if they stop a launch that worked. The rest counts as `answered`. */
  | { name: 'repair'; repairs(setup: Setup): Change[] }
  /** Text moves to another file as it is, with whatever faults it has. */
  | { name: 'move' }
  /** Reverses the history entry in `file`, which is dropped in place of making a new one. */
  | { name: 'undo'; file: string; saved: readonly FileUpdate[] };

/** Whether the values come from outside, and so may not be saved on trust. */
export function needsCheck({ name }: WritePolicy): boolean {
  return name === 'typed' || name === 'answered' || name === 'imported' || name === 'repair';
}

export function refusalCode({ name }: WritePolicy): number {
  return name === 'typed' ? 2 : 1;
}
