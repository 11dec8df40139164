import type { Project, Setup } from '../model/setup.ts';
import { trustFolder } from '../model/trust/lookup.ts';
import { loadProject } from '../system/load.ts';
import { realFolder } from '../system/machine.ts';

/** The projects around the folders that the user named. */
export function namedProjects(setup: Setup, folders: readonly string[]): Project[] {
  const { machine, project } = setup;
  const real = new Set((folders.length > 0 ? folders : ['.']).map((folder) => realFolder(machine.cwd, folder)));
  return [...real].map((cwd) => (cwd === project.cwd ? project : loadProject(setup, cwd)));
}

/** Trusting a linked worktree trusts its main checkout, whose own `.codex` may differ. */
export function withMainCheckouts(setup: Setup, projects: readonly Project[]): Project[] {
  const mains = projects.flatMap((project) =>
    project.repository && project.repository !== project.root ? trustFolder(project) : [],
  );
  return [...projects, ...[...new Set(mains)].map((folder) => loadProject(setup, folder))];
}
