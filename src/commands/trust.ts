import { describeAsking } from '../model/core/config/approval.ts';
import { resolve } from '../model/core/config/resolve.ts';
import { assertParsed, type ConfigFile, type Project, placeOf, type Setup } from '../model/core/config/setup.ts';
import { type TrustEntry, trustAt, trustFolder, trustKeysFor } from '../model/core/config/trust.ts';
import { UsageFailure } from '../model/core/failure.ts';
import { PROJECTS_KEY } from '../model/core/keys/trust.ts';
import { pathsOn, shortPath } from '../model/core/machine.ts';
import { counted } from '../model/core/words.ts';
import { distrustEffects } from '../model/engine/effects.ts';
import { describePolicy } from '../model/subjects/access/index.ts';
import {
  canBePruned,
  forgetChanges,
  nameProject,
  removeTrustEntries,
  stillSkipped,
  trustCaveats,
  trustChanges,
  trustEntries,
} from '../model/subjects/trust/index.ts';
import { dim, type Span, warn } from '../report/line.ts';
import { effectRisks } from '../report/risks.ts';
import { host } from '../system/host.ts';
import { loadProject, loadSetup } from '../system/load.ts';
import { realFolder } from '../system/machine.ts';
import { scanForCheckouts } from '../system/scan.ts';
import { valueAt } from '../toml/values.ts';
import { outsideGitNotes } from './shared/advice.ts';
import { namedProjects, trustRisks } from './shared/projects.ts';
import { print, printJson, printNotes, type Run, type Session } from './shared/session.ts';
import { write } from './write/index.ts';

const addTrust: Run = (session, folders) => {
  const setup = loadSetup(session.machine);
  const named = namedProjects(setup, folders);

  return write(session, setup, {
    policy: { name: 'built' },
    projects: named,
    changes: (current) => named.flatMap((project) => trustChanges(current, project, 'trusted')),
    describe: ({ before, after, updates }) => {
      const state = updates.length > 0 ? 'is trusted' : 'is already trusted';
      const lines = named.flatMap((project) => [
        `${nameProject(session.machine, project)} ${state}.`,
        ...trustCaveats(session.machine, project),
        ...stillSkipped(after, project),
      ]);
      return {
        risks: trustRisks(before, named),
        summary: [...new Set(lines), ...outsideGitNotes(named)],
        json: { trusted: named.map(trustFolder) },
      };
    },
  });
};

function markOf({ state, reason, workingKey }: TrustEntry): Span {
  if (state === 'ok') return '';
  if (state === 'gone') return warn('  gone');
  if (state === 'elsewhere') return dim(`  not here: ${reason}`);
  return warn(`  never matches: ${reason}${workingKey ? `; trust ${workingKey}` : ''}`);
}

const entryCount = (count: number): string => counted(count, 'entry', 'entries');

function listTrust({ machine, flags }: Session): number {
  const { system, user, overlays } = loadSetup(machine);
  const entriesOf = (file: ConfigFile, scope: string) =>
    trustEntries(file.doc.data, machine, host).map((entry) => ({ file, scope, entry }));
  const listed = [
    ...entriesOf(system, '  (system config)'),
    ...entriesOf(assertParsed(user), ''),
    ...[...overlays].flatMap(([name, file]) => entriesOf(file, `  (with --profile ${name})`)),
  ];
  if (flags.json) {
    const projects = listed.map(({ file, entry: { key, level = null, ...rest } }) => ({
      path: key,
      level,
      ...rest,
      ...placeOf(file, [PROJECTS_KEY, key]),
    }));
    printJson({ projects });
    return 0;
  }
  print(listed.map(({ scope, entry }) => [(entry.level ?? 'no level').padEnd(11) + entry.key + scope, markOf(entry)]));
  if (listed.length === 0) print(['No folder has a trust entry yet.']);
  const prunable = listed.filter(({ file, entry }) => file === user && canBePruned(entry)).length;
  if (prunable > 0) print(['', dim(`\`codex-setup trust --prune\` removes ${entryCount(prunable)}.`)]);
  return 0;
}

const pruneTrust: Run = (session) => {
  const setup = loadSetup(session.machine);
  const entries = trustEntries(assertParsed(setup.user).doc.data, session.machine, host);
  const gone = entries.filter(canBePruned).map(({ key }) => key);
  const spared = entries.filter(({ state }) => state === 'gone' || state === 'elsewhere').length - gone.length;
  const summary = [gone.length > 0 ? `Pruned ${entryCount(gone.length)}.` : 'Nothing to prune.'];
  if (spared > 0)
    summary.push(`Spared ${entryCount(spared)}: untrusted, of another machine, or on a drive that is not mounted.`);
  return write(session, setup, {
    policy: { name: 'built' },
    changes: (current) => removeTrustEntries(current, gone),
    describe: () => ({ risks: [{ kind: 'pruned-entries', folders: gone }], summary, json: { pruned: gone } }),
  });
};

/** The trust levels that the user's config gives a project, under any spelling of its path. */
function levelsOf({ machine, user: { doc } }: Setup, project: Project): unknown[] {
  const keys = [project.cwd, trustFolder(project)].flatMap((dir) => trustKeysFor(machine.platform, doc.data, dir));
  return keys.map((key) => trustAt(doc.data, key).level);
}

function reasonToPassOver(setup: Setup, project: Project): string | undefined {
  if (levelsOf(setup, project).includes('untrusted')) return 'it is marked untrusted';
  return project.folders.some(({ config }) => config.fault) ? 'its .codex/config.toml is broken' : undefined;
}

const scanTrust: Run = (session, folders) => {
  const { machine } = session;
  const setup = loadSetup(machine);
  const scans = folders.map((folder) => scanForCheckouts(realFolder(machine.cwd, folder)));
  const found = [...new Set(scans.flatMap((scan) => scan.checkouts))].map((folder) => loadProject(setup, folder));
  const pending = (current: Setup): Project[] =>
    found.filter((project) => !reasonToPassOver(current, project) && !levelsOf(current, project).includes('trusted'));
  const repositories = (count: number): string => counted(count, 'repository', 'repositories');

  const unreadable = scans.flatMap((scan) => scan.unreadable);
  const notes = unreadable.map((folder) => `Could not look inside ${shortPath(machine, folder)}.`);
  for (const project of found) {
    const reason = reasonToPassOver(setup, project);
    if (reason) notes.push(`Left ${nameProject(machine, project)} alone: ${reason}.`);
  }
  printNotes(notes);
  return write(session, setup, {
    policy: { name: 'built' },
    projects: pending(setup),
    changes: (current) => pending(current).flatMap((project) => trustChanges(current, project, 'trusted')),
    describe: ({ before }) => {
      const added = pending(before);
      const [all, fresh] = [new Set(found.map(trustFolder)), new Set(added.map(trustFolder))];
      return {
        risks: [{ kind: 'trusted-repositories', folders: [...fresh] }, ...trustRisks(before, added)],
        summary: [
          `Found ${repositories(all.size)}, and newly trusted ${fresh.size ? repositories(fresh.size) : 'none'}.`,
        ],
        json: { trusted: added.map(trustFolder) },
      };
    },
  });
};

export const trust: Run<{ list?: boolean; prune?: boolean; scan?: boolean }> = async (session, folders) => {
  const { list, prune, scan } = session.flags;
  if ((list || prune) && folders.length > 0)
    throw new UsageFailure(`--${list ? 'list' : 'prune'} takes no folder.`, 'It goes through every entry.');
  if (list) return listTrust(session);
  return (prune ? pruneTrust : scan ? scanTrust : addTrust)(session, folders.length > 0 ? folders : ['.']);
};

/** Loads the projects named in `untrust ARGS`. An argument may also be a path in `[projects]` whose folder is gone. */
function projectsOrEntries(setup: Setup, typed: readonly string[]): Project[] {
  if (typed.length === 0) return namedProjects(setup, []);
  const { machine, user } = setup;
  return typed.flatMap((folder) => {
    const path = pathsOn(machine.platform).resolve(machine.cwd, folder);
    const isEntry = (key: string): boolean => valueAt(user.doc.data, [PROJECTS_KEY, key]) !== undefined;
    const keys = [...new Set([folder, path])].filter((key) => isEntry(key) && key !== host.realPath(key));
    const entries = keys.map((key) => ({ cwd: key, root: key, folders: [] }));
    const isOnlyEntry = entries.length > 0 && host.kindOf(path) !== 'folder';
    return isOnlyEntry ? entries : [...namedProjects(setup, [folder]), ...entries];
  });
}

/** Explains what Codex can still do in an untrusted project, since people assume that "untrusted" means read-only. */
function whatUntrustedMeans(setup: Setup, project: Project): string[] {
  const { access, approval } = resolve({ ...setup, project });
  const { write: writable } = describePolicy(access, setup.machine);
  return [
    `${nameProject(setup.machine, project)} is untrusted: Codex skips its .codex folder and its AGENTS.md.`,
    'That does not make it read-only, and your own settings still apply there:',
    `  Write  ${writable}`,
    `  Asks   ${describeAsking(approval)}`,
  ];
}

export const untrust: Run<{ forget?: boolean }> = (session, folders) => {
  const { machine, flags } = session;
  const setup = loadSetup(machine);
  const projects = projectsOrEntries(setup, folders);
  const action = flags.forget ? 'forget' : 'untrust';
  const change = flags.forget ? forgetChanges : trustChanges;
  return write(session, setup, {
    policy: { name: 'built' },
    changes: (current) => projects.flatMap((project) => change(current, project, 'untrusted')),
    describe: ({ before, after }) => ({
      risks: projects.flatMap((project) =>
        effectRisks(distrustEffects(before, after, project), { action, folder: trustFolder(project) }),
      ),
      summary: projects.flatMap((project) =>
        flags.forget
          ? `${nameProject(machine, project)} has no trust entry, so Codex will ask.`
          : whatUntrustedMeans(after, project),
      ),
    }),
  });
};
