import { previewChanges } from '../../config/change.ts';
import { resolve } from '../../config/resolve.ts';
import type { Project, ProjectFolder, Setup } from '../../config/setup.ts';
import { shortPath } from '../../paths.ts';
import { programsIn } from '../../programs.ts';
import { loosenings } from '../access/compare.ts';
import { trustChanges } from './changes.ts';

const WIDER = 'wider access: ';

function looseningsBy(trusted: Setup, folders: ProjectFolder[]): string[] {
  const using = (some: ProjectFolder[]): Setup => ({ ...trusted, project: { ...trusted.project, folders: some } });
  const gained = (profile?: string): string[] =>
    loosenings(resolve(using([]), profile), resolve(using(folders), profile));
  const plain = gained();
  const withProfiles = [...trusted.overlays.keys()].flatMap((profile) =>
    gained(profile).flatMap((clause) => (plain.includes(clause) ? [] : `${clause} with --profile ${profile}`)),
  );
  return [...plain, ...withProfiles].map((clause) => WIDER + clause);
}

/** The other folders whose `.codex` a project's trust switches on. */
export type Relatives = (project: Project) => Project[];

function powersAt(setup: Setup, project: Project): string[] {
  if (project.folders.length === 0) return [];
  const here = { ...setup, project, assumeTrust: true };
  const trusted = previewChanges(here, trustChanges(here, project, 'trusted'));
  const { layers } = resolve(trusted);
  return project.folders.flatMap(({ config, hooks, rules }, index) => [
    // Each folder is judged where it is the nearest, since one further down may hide what it does.
    ...looseningsBy(trusted, project.folders.slice(0, index + 1)),
    ...[config, hooks].flatMap(({ path, fault }) =>
      fault ? `${shortPath(setup.machine, path)} could not be checked: ${fault.message}` : [],
    ),
    ...programsIn(layers.find((layer) => layer.file === config)?.data ?? {}),
    ...programsIn(hooks.data),
    ...rules.map((name) => `rules in ${name} can let commands run outside the sandbox`),
  ]);
}

/** What a project's `.codex` folders would switch on, beyond what trust gives any project. Wider access comes first. */
export function trustEffects(setup: Setup, project: Project, relatives: Relatives): string[] {
  const own = new Set(powersAt(setup, project));
  const elsewhere = relatives(project).flatMap((other) =>
    powersAt(setup, other).flatMap((power) =>
      own.has(power) ? [] : `${power} (in ${shortPath(setup.machine, other.cwd)})`,
    ),
  );
  const rank = (power: string): number => (power.startsWith(WIDER) ? 0 : 1);
  return [...new Set([...own, ...elsewhere])].sort((a, b) => rank(a) - rank(b));
}
