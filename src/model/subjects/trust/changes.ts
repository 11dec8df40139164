import type { KeyChange } from '../../core/config/change.ts';
import { resolve } from '../../core/config/resolve.ts';
import type { Project, Setup } from '../../core/config/setup.ts';
import {
  loadingKeys,
  type TrustLevel,
  trustFolder,
  trustKey,
  trustKeysFor,
  trustPath,
} from '../../core/config/trust.ts';
import { PROJECTS_KEY } from '../../core/keys/trust.ts';
import { isWithin, type Machine, shortPath } from '../../core/machine.ts';
import { readableChanges } from '../access/index.ts';

/** The keys in `[projects]` that can decide this project's trust, in the order in which Codex looks them up. */
function decidingKeys({ machine, user }: Setup, project: Project): string[] {
  const folders = [project.cwd, project.root, trustFolder(project)];
  return [...new Set(folders.flatMap((folder) => trustKeysFor(machine.platform, user.doc.data, folder)))];
}

/** Sets a project's trust. With `--hide home` on, it also makes the project readable if trusted, or hidden if not. */
export function trustChanges(setup: Setup, project: Project, level: TrustLevel): KeyChange[] {
  return [...trustEntryChanges(setup, project, level), ...readableChanges(setup, project, level === 'trusted')];
}

export function trustEntryChanges(setup: Setup, project: Project, level: TrustLevel): KeyChange[] {
  const { machine, user } = setup;
  // Outside git, the project's root and its `.codex` can lie above the working folder, so both get an entry.
  const folders = project.repository ? [project.repository] : [project.cwd, project.root];
  const added = folders
    .filter((folder) => loadingKeys(machine.platform, user.doc.data, folder).length === 0)
    .map((folder) => trustKey(machine.platform, folder));
  const keys = [...new Set([...decidingKeys(setup, project), ...added])];
  return keys.map((key) => ({ op: 'set', file: user.path, path: trustPath(key), value: level }));
}

export function forgetChanges(setup: Setup, project: Project): KeyChange[] {
  return [...removeTrustEntries(setup, decidingKeys(setup, project)), ...readableChanges(setup, project, false)];
}

export function removeTrustEntries(setup: Setup, keys: readonly string[]): KeyChange[] {
  return keys.map((key) => ({ op: 'remove', file: setup.user.path, path: [PROJECTS_KEY, key] }));
}

export function nameProject(machine: Machine, project: Project): string {
  return shortPath(machine, trustFolder(project));
}

/** Notes for the user when a new trust entry covers fewer or more folders than they might expect. */
export function trustCaveats(machine: Machine, project: Project): string[] {
  const folder = trustFolder(project);
  const name = nameProject(machine, project);
  const notBelow = `Trust does not cover the repositories below ${name}: each needs its own entry.`;
  if (isWithin(machine.platform, folder, machine.home))
    return [`${notBelow} \`codex-setup trust --scan DIR\` adds them.`];
  return folder === project.cwd ? [] : [`Codex keeps trust for a whole repository, so the entry is for ${name}.`];
}

/** Warns of each `.codex` folder that Codex still skips in a trusted project, because another trust entry applies. */
export function stillSkipped(setup: Setup, project: Project): string[] {
  const layers = project.folders.length === 0 ? [] : resolve({ ...setup, project }).layers;
  return layers.flatMap(({ file, skipped }) =>
    skipped ? `${shortPath(setup.machine, file.path)} is still not loaded: ${skipped}.` : [],
  );
}
