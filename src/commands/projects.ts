import type { Project, Setup } from '../model/config/setup.ts';
import type { Relatives } from '../model/subjects/trust/trust-effects.ts';
import { loadProject } from '../system/load.ts';
import { realFolder } from '../system/machine.ts';
import { foldersWithCodex } from '../system/scan.ts';

/** The projects around the folders that the user named. */
export function namedProjects(setup: Setup, folders: readonly string[]): Project[] {
  const { machine, project } = setup;
  const real = new Set((folders.length > 0 ? folders : ['.']).map((folder) => realFolder(machine.cwd, folder)));
  return [...real].map((cwd) => (cwd === project.cwd ? project : loadProject(setup, cwd)));
}

/** Finds the other folders whose `.codex` a project's trust switches on: in its checkout, and in the main one. */
export function relativesIn(setup: Setup): Relatives {
  const known = new Map<string, Project[]>();
  return ({ cwd, root, repository }) => {
    const roots = repository === undefined ? [] : [...new Set([root, repository])];
    const found = known.get(root) ?? roots.flatMap(foldersWithCodex).map((folder) => loadProject(setup, folder));
    known.set(root, found);
    return found.filter((other) => other.cwd !== cwd);
  };
}
