import { applyToData } from '../../../toml/edits.ts';
import { type KeyPath, type Leaf, leavesOf, newTable, type TomlTable, valueAt } from '../../../toml/values.ts';
import { setOrRemove } from '../../core/config/change.ts';
import type { Resolution } from '../../core/config/resolve.ts';
import { Failure } from '../../core/failure.ts';
import {
  DEFAULT_PERMISSIONS,
  PERMISSIONS_KEY,
  SANDBOX_MODE,
  SANDBOX_WORKSPACE_WRITE,
  WORKSPACE_ROOTS,
  WRITABLE_ROOTS_KEY,
} from '../../core/keys/access.ts';
import { factsAt } from '../../core/keys/facts.ts';
import { resolvePath, shortPath } from '../../core/machine.ts';
import { nearestMode, PROXY_FEATURE, readsAll, sandboxModePolicy, selectedChain } from '../../core/sandbox/policy.ts';
import { isLinux } from './ticks/tick.ts';

export const LANDLOCK = ['features', 'use_legacy_landlock'];

/** The keys that shape the sandbox, whichever access is selected. */
const SANDBOX_OPTIONS = [[SANDBOX_WORKSPACE_WRITE], PROXY_FEATURE, LANDLOCK];

const settingsAt = ({ merged }: Resolution, table: string[]): Leaf[] => leavesOf(valueAt(merged, table) ?? {}, table);

/** Every value in the selected permission profile, and in the profiles that it extends. */
export const profileSettings = (launch: Resolution): Leaf[] =>
  selectedChain(launch).flatMap((name) => settingsAt(launch, [PERMISSIONS_KEY, name]));

/** Finds write rules that name a single file. Such a rule crashes the Linux sandbox and litters the project. */
export function grantsOnFiles(launch: Resolution): { path: KeyPath; message: string; remedy: string }[] {
  const { access, setup } = launch;
  const { machine, computer } = setup;
  const roots = access.system === DEFAULT_PERMISSIONS ? [] : access.roots;
  const listed = roots.map((spelt, index) => ({ path: [...WRITABLE_ROOTS_KEY, index], spelt }));
  const ruled = profileSettings(launch)
    .filter(({ path, value }) => value === 'write' || (path[2] === WORKSPACE_ROOTS && value === true))
    .map(({ path }) => ({ path, spelt: path.slice(/^:\w+_roots$/.test(path[3] ?? '') ? 4 : 3).join('/') }));
  return (isLinux(machine) ? [...listed, ...ruled] : [])
    .filter(({ spelt }) => computer?.host.kindOf(resolvePath(machine, machine.cwd, spelt)) === 'file')
    .map(({ path, spelt }) => ({
      path,
      message: `No command runs: on Linux only a folder can be writable, and ${shortPath(machine, spelt)} is a file.`,
      remedy: 'Grant a folder that holds the file, or leave it out.',
    }));
}

/**
 * Builds the start of a `codex sandbox` call. That command ignores `sandbox_mode` in the config, so the mode is passed
 * with `-c`. Throws if the sandbox would crash.
 */
export function sandboxCall(launch: Resolution): string[] {
  const { access } = launch;
  const [crash] = grantsOnFiles(launch);
  if (crash) throw new Failure(crash.message, crash.remedy);
  if (access.system === DEFAULT_PERMISSIONS) return ['sandbox'];
  return ['sandbox', '-c', `${SANDBOX_MODE}="${nearestMode(access)}"`];
}

/** Builds a config for the sandbox test. It has only access settings, since others could run a program or fail. */
export function accessAlone(launch: Resolution): TomlTable {
  const { access } = launch;
  const selector: Leaf =
    access.system === DEFAULT_PERMISSIONS
      ? { path: [DEFAULT_PERMISSIONS], value: access.name }
      : { path: [SANDBOX_MODE], value: nearestMode(access) };
  const profiles = selectedChain(launch).map((name) => ({ path: [PERMISSIONS_KEY, name], value: newTable() }));
  const settings = [...SANDBOX_OPTIONS.flatMap((table) => settingsAt(launch, table)), ...profileSettings(launch)];
  const harmless = settings.filter(({ path }) => !factsAt(path).runs && !factsAt(path).destination);
  const edits = [selector, ...profiles, ...harmless].map(({ path, value }) => setOrRemove(path, value));
  return applyToData({}, edits);
}

/** Swaps the user's access for plain `workspace-write`. If the sandbox still fails, the config is not the cause. */
export function plainWorkspace(launch: Resolution): Resolution {
  const access = { ...launch.access, ...sandboxModePolicy('workspace-write', {}), system: 'default' } as const;
  return { ...launch, merged: {}, access };
}

/** A shell line that tests the sandbox. On macOS, if reading is restricted, it also checks that git and Node start. */
export function sandboxTestLine({ access, setup: { machine, computer } }: Resolution): string {
  const isDue = machine.platform === 'darwin' && !readsAll(access);
  const lines = Object.entries(isDue ? { git: 'git --version', node: 'node -e "require(\'crypto\')"' } : {});
  return [':', ...lines.flatMap(([name, line]) => (computer?.host.findProgram(name) ? line : []))].join(' && ');
}
