import type { Project, Setup } from '../../model/core/config/setup.ts';
import { trustFolder } from '../../model/core/config/trust.ts';
import type { FindRelatedProjects } from '../../model/core/forms/answers.ts';
import { isFullyTrusted, trustEffects } from '../../model/engine/effects.ts';
import type { Risk } from '../../model/engine/review.ts';
import { effectRisks } from '../../report/risks.ts';
import { loadProject } from '../../system/load.ts';
import { realFolder } from '../../system/machine.ts';
import { foldersWithCodex } from '../../system/scan.ts';
import { memoizeByText } from '../../toml/memoize.ts';

/** Loads the project that contains each folder. With no folder, it loads the current project. */
export function namedProjects(setup: Setup, folders: readonly string[]): Project[] {
  const { machine, project } = setup;
  const real = new Set((folders.length > 0 ? folders : ['.']).map((folder) => realFolder(machine.cwd, folder)));
  return [...real].map((cwd) => (cwd === project.cwd ? project : loadProject(setup, cwd)));
}

/** Returns a cached search for a repository's other `.codex` folders. Trusting the repository enables those too. */
export function relativesIn(setup: Setup): FindRelatedProjects {
  const search = memoizeByText((top) => {
    const { folders, isCutShort } = foldersWithCodex(top);
    return { projects: folders.map((folder) => loadProject(setup, folder)), isCutShort };
  });
  return ({ root, repository, cwd }) => {
    const found = repository === undefined ? [] : [...new Set([root, repository])].map(search);
    const projects = found.flatMap((one) => one.projects).filter((other) => other.cwd !== cwd);
    return { projects, isCutShort: found.some(({ isCutShort }) => isCutShort) };
  };
}

/** Lists the project settings that would take effect once `projects` are trusted. The user must accept these risks. */
export function trustRisks(setup: Setup, projects: readonly Project[], relatives = relativesIn(setup)): Risk[] {
  return projects.flatMap((project) => {
    const effects = isFullyTrusted(setup, project) ? [] : trustEffects(setup, project, relatives);
    return effectRisks(effects, { action: 'trust', folder: trustFolder(project) });
  });
}
