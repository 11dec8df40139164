import { resolve } from '../model/config/resolve.ts';
import type { Project, Setup } from '../model/config/setup.ts';
import { shortPath } from '../model/paths.ts';
import { nameProject } from '../model/subjects/trust/advice.ts';
import { folderTrust } from '../model/subjects/trust/lookup.ts';
import { type Relatives, trustEffects } from '../model/subjects/trust/trust-effects.ts';
import { withItems } from '../model/words.ts';

/** Trusting says nothing of what a `.codex` runs, so that needs consent, unless it is switched on already. */
export function trustRisks(setup: Setup, projects: readonly Project[], relatives: Relatives): string[] {
  const { machine, user } = setup;
  return projects.flatMap((project) => {
    const isOn = ({ dir }: { dir: string }): boolean =>
      folderTrust(machine.platform, user.doc.data, project, dir)?.level === 'trusted';
    const powers = [{ dir: project.root }, ...project.folders].every(isOn)
      ? []
      : trustEffects(setup, project, relatives);
    return powers.length === 0
      ? []
      : withItems(`Trusting ${nameProject(machine, project)} switches on its .codex:`, powers);
  });
}

/** The `.codex` folders that an entry of their own keeps off, though their project is trusted. */
export function stillSkipped(setup: Setup, project: Project): string[] {
  const layers = project.folders.length === 0 ? [] : resolve({ ...setup, project }).layers;
  return layers.flatMap(({ file, skipped }) =>
    skipped ? `${shortPath(setup.machine, file.path)} is still not loaded: ${skipped}.` : [],
  );
}
