import type { Edit } from '../../../toml/edits.ts';
import { type TomlValue, valueAt } from '../../../toml/values.ts';
import type { Setup } from '../../config/setup.ts';
import { pathsOn } from '../../paths.ts';
import type { PathRule } from './policy.ts';

/**
 * Started in the home folder, commands could write our undo history and compiled code in `~/.local/state`. The rule
 * is on `~/.local`, since a command could rename a folder above the one that a rule names. It changes nothing for a
 * project anywhere else, not even for one inside `~/.local`, whose own rule is the more specific.
 */
export const STATE_GUARD: PathRule = { path: '~/.local', inRoots: false, grant: 'read' };

/** A rule on a link would stop every command in the home folder. */
export function canGuardState({ computer, machine: { platform, home } }: Setup): boolean {
  if (!computer || platform === 'darwin' || platform === 'win32') return false;
  const { host, env } = computer;
  const folder = pathsOn(platform).join(host.realPath(home) ?? home, '.local');
  // The save makes a missing one, unless our files are kept elsewhere.
  return host.kindOf(folder) === 'missing' ? !env.XDG_STATE_HOME : host.realPath(folder) === folder;
}

export const isStateGuard = (path: unknown, grant: unknown): boolean =>
  path === STATE_GUARD.path && grant === STATE_GUARD.grant;

/** The edit that takes the rule out of the permission profile `name`, if it has it. */
export function guardRemoval(name: string, profile: TomlValue | undefined): Edit[] {
  const key = ['filesystem', STATE_GUARD.path];
  return valueAt(profile, key) === STATE_GUARD.grant ? [{ op: 'remove', path: ['permissions', name, ...key] }] : [];
}
