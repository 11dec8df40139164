import { loosenings } from '../access/compare.ts';
import { foresee } from '../change.ts';
import { shortPath } from '../paths.ts';
import { programsIn } from '../programs.ts';
import { resolve } from '../resolve.ts';
import type { Project, ProjectFolder, Setup } from '../setup.ts';
import { trustChanges } from './changes.ts';

function looseningsBy(trusted: Setup, folders: ProjectFolder[]): string[] {
  const using = (some: ProjectFolder[]): Setup => ({ ...trusted, project: { ...trusted.project, folders: some } });
  const gained = (profile?: string): string[] =>
    loosenings(resolve(using([]), profile), resolve(using(folders), profile));
  const plain = gained();
  const withProfiles = [...trusted.overlays.keys()].flatMap((profile) =>
    gained(profile).flatMap((clause) => (plain.includes(clause) ? [] : `${clause} with --profile ${profile}`)),
  );
  return [...plain, ...withProfiles].map((clause) => `wider access: ${clause}`);
}

/** What a project's `.codex` folders would switch on, beyond what trust gives any project. One line each. */
export function projectPowers(setup: Setup, project: Project): string[] {
  if (project.folders.length === 0) return [];
  const here = { ...setup, project, assumeTrust: true };
  const trusted = foresee(here, trustChanges(here, project, 'trusted'));
  const { layers } = resolve(trusted);
  const powers = project.folders.flatMap(({ config, hooks, rules }, index) => [
    ...[config, hooks].flatMap(({ path, fault }) =>
      fault ? `${shortPath(setup.machine, path)} could not be checked: ${fault.message}` : [],
    ),
    ...programsIn(layers.find((layer) => layer.file === config)?.data ?? {}),
    ...programsIn(hooks.data),
    ...rules.map((name) => `rules in ${name} can let commands run outside the sandbox`),
    // Each folder is judged where it is the nearest, since one further down may hide what it does.
    ...looseningsBy(trusted, project.folders.slice(0, index + 1)),
  ]);
  return [...new Set(powers)];
}
