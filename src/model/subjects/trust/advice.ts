import { resolve } from '../../config/resolve.ts';
import type { Project, Setup } from '../../config/setup.ts';
import { isWithin, type Machine, shortPath } from '../../paths.ts';
import { trustFolder } from './lookup.ts';

export function nameProject(machine: Machine, project: Project): string {
  return shortPath(machine, trustFolder(project));
}

/** What people expect of a trust entry that it does not do. */
export function trustCaveats(machine: Machine, project: Project): string[] {
  const folder = trustFolder(project);
  const name = nameProject(machine, project);
  if (isWithin(machine.platform, folder, machine.home)) {
    return [
      `Trust does not cover the repositories below ${name}: each needs its own entry. \`codex-setup trust --scan DIR\` adds them.`,
    ];
  }
  return folder === project.cwd ? [] : [`Codex keeps trust for a whole repository, so the entry is for ${name}.`];
}

/** The `.codex` folders that an entry of their own keeps off, though their project is trusted. */
export function stillSkipped(setup: Setup, project: Project): string[] {
  const layers = project.folders.length === 0 ? [] : resolve({ ...setup, project }).layers;
  return layers.flatMap(({ file, skipped }) =>
    skipped ? `${shortPath(setup.machine, file.path)} is still not loaded: ${skipped}.` : [],
  );
}
