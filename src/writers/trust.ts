import { isWithin, type Machine, pathsOn, shortPath } from '../model/paths.ts';
import { resolve } from '../model/resolve.ts';
import type { Project, Setup } from '../model/setup.ts';
import { folderTrust, trustFolder } from '../model/trust/lookup.ts';
import { projectPowers } from '../model/trust/powers.ts';
import { counted } from '../model/words.ts';

const MAX_LISTED = 30;

/** A sentence and then its items, one a line. A stranger's file can hold any number of them. */
export function withItems(sentence: string, items: readonly string[], limit = MAX_LISTED): string {
  const rest = items.length > limit ? [`and ${counted(items.length - limit, 'more', 'more')}`] : [];
  return [sentence, ...[...items.slice(0, limit), ...rest].map((item) => item.replaceAll('\n', '\\n'))].join('\n');
}

export function nameProject(machine: Machine, project: Project): string {
  return shortPath(machine, trustFolder(project));
}

/** Trusting says nothing of what a `.codex` runs, so that needs consent, unless it is switched on already. */
export function trustRisks(setup: Setup, projects: readonly Project[]): string[] {
  const { machine, user } = setup;
  return projects.flatMap((project) => {
    const isOn = ({ dir }: { dir: string }): boolean =>
      folderTrust(machine.platform, user.doc.data, project, dir)?.level === 'trusted';
    const powers = project.folders.every(isOn) ? [] : projectPowers(setup, project);
    return powers.length === 0
      ? []
      : withItems(`Trusting ${nameProject(machine, project)} switches on its .codex:`, powers);
  });
}

/** What people expect of a trust entry that it does not do. */
export function trustCaveats(setup: Setup, project: Project): string[] {
  const { machine } = setup;
  const folder = trustFolder(project);
  const name = nameProject(machine, project);
  const holdsProjects =
    isWithin(machine.platform, folder, machine.home) || pathsOn(machine.platform).dirname(folder) === folder;
  const skipped =
    project.folders.length === 0 ? [] : resolve({ ...setup, project }).layers.filter((layer) => layer.skipped);
  return [
    ...(holdsProjects
      ? [
          `Trust does not reach the repositories below ${name}: each needs its own entry. \`codex-setup trust --scan DIR\` adds them.`,
        ]
      : []),
    ...(folder === project.cwd ? [] : [`Codex keeps trust for a whole repository, so the entry is for ${name}.`]),
    ...skipped.map(
      ({ file }) => `${shortPath(machine, file.path)} is still not loaded: its own folder is marked untrusted.`,
    ),
  ];
}
