import type { Edit } from '../../../toml/edits.ts';
import { stringAt, type TomlTable } from '../../../toml/values.ts';
import { setOrRemove } from '../../core/config/change.ts';
import { VARIABLES_TABLE } from '../../core/keys/environment.ts';

/** The value that a config sets for an environment variable of the commands that Codex runs. */
export const variableIn = (data: TomlTable, name: string): string | undefined =>
  stringAt(data, [...VARIABLES_TABLE, name]);

export const setVariable = (name: string, value: string | undefined): Edit =>
  setOrRemove([...VARIABLES_TABLE, name], value);

/**
 * Sets or removes SHLVL=1, unless the user set another value. An editor may start Codex with no SHLVL. A sandboxed bash
 * then assumes that it is a remote shell, and reads ~/.bashrc instead of the BASH_ENV file.
 */
export function shellLevelEdits(data: TomlTable, isNeeded: boolean): Edit[] {
  return (variableIn(data, 'SHLVL') ?? '1') === '1' ? [setVariable('SHLVL', isNeeded ? '1' : undefined)] : [];
}
