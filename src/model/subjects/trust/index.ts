import { formatKey } from '../../../toml/keys.ts';
import { entriesAt, type TomlTable, valueAt } from '../../../toml/values.ts';
import { defineCheck, extendCheck, forEach } from '../../core/checks/check.ts';
import { SKIPPED_PROJECT } from '../../core/checks/common.ts';
import { atKey, moveFix } from '../../core/checks/fixes.ts';
import { type Comparison, type Effect, loosens } from '../../core/config/effect.ts';
import { isProjectFile } from '../../core/config/files.ts';
import { loadedFolders, type Resolution, resolve } from '../../core/config/resolve.ts';
import { folderOfKey, type TrustEntry, trustAt, trustKeysFor, trustPath } from '../../core/config/trust.ts';
import { PROJECTS_KEY } from '../../core/keys/trust.ts';
import { isWithin, pathsOn, shortPath } from '../../core/machine.ts';
import type { Subject } from '../../core/subject.ts';
import { counted } from '../../core/words.ts';
import { canBePruned, trustEntries } from './entries.ts';

export {
  forgetChanges,
  nameProject,
  removeTrustEntries,
  stillSkipped,
  trustCaveats,
  trustChanges,
  trustEntryChanges,
} from './changes.ts';
export { canBePruned, trustEntries } from './entries.ts';

/** Reports settings that Codex ignores in a project's file. No fix moves them to the user's config: that is unsafe. */
const BARRED_KEY = defineCheck('barred-key', 'ignored', {
  stage: 'early',
  codexDoes: "Drops `notify`, providers and the like from a project's file",
  find: ({ here }) =>
    here.layers.flatMap(({ file, dropped }) =>
      dropped.map((path) => ({
        ...atKey(file, path),
        message: `Codex never takes ${formatKey(path)} from a project's file.`,
        remedy: 'Set it in your own config.',
      })),
    ),
});

/** Runs a check on the trust entries in the user's own files. Codex ignores trust entries in a project's file. */
const eachTrustList = forEach(
  ({ setup, views, host }) =>
    views
      .filter(({ file }) => !isProjectFile(setup, file.path))
      .map(({ file }) => ({ file, entries: trustEntries(file.doc.data, setup.machine, host) })),
  ({ file }, path = []) => atKey(file, path),
);

const TRUST_CONFLICT = defineCheck('trust-conflict', 'ignored', {
  stage: 'doctor',
  codexDoes: 'On Windows and in WSL, may ask either of two entries for one folder',
  fixDoes: 'Nothing; `trust` or `untrust` there sets both',
  find: eachTrustList(({ entries }, { setup }) => {
    // Two spellings can name one folder, such as `\\?\D:\App` and `d:\app`.
    const first = new Map<string, TrustEntry>();
    return entries.flatMap((entry) => {
      if (!entry.level || entry.state === 'never-matches') return [];
      const folder = folderOfKey(setup.machine.platform, entry.key);
      const other = first.get(folder) ?? entry;
      first.set(folder, other);
      if (other.level === entry.level) return [];
      const message = `This entry says "${entry.level}", and "${other.key}" says "${other.level}" of the same folder.`;
      const remedy = 'Run `codex-setup trust` or `codex-setup untrust` in that folder, which sets both.';
      return { path: [PROJECTS_KEY, entry.key], message, remedy };
    });
  }),
});

const TRUST_KEY = defineCheck('trust-key', 'ignored', {
  stage: 'doctor',
  codexDoes:
    'Never matches a key with `~`, `*` or a trailing slash. A key through a link matches only when a client passes that path',
  fixDoes: 'Offers the key that works',
  find: eachTrustList(({ file, entries }, { setup, host }) =>
    entries.flatMap(({ key, state, reason, workingKey, level }) => {
      if (state !== 'never-matches') return [];
      const isWellSpelt = pathsOn(setup.machine.platform).resolve('/', key) === key && host.kindOf(key) !== 'missing';
      const isLink = isWellSpelt && host.realPath(key) !== key;
      const path = [PROJECTS_KEY, key];
      const isFree = workingKey !== undefined && valueAt(file.doc.data, [PROJECTS_KEY, workingKey]) === undefined;
      const message = `This trust entry ${isLink ? 'matches only when a client passes that very path' : 'never matches'}: ${reason}.`;
      const remedy = workingKey
        ? `The key that works is "${workingKey}"${isFree ? '' : ', which has an entry already'}.`
        : 'Each repository needs its real path. `codex-setup trust DIR` writes it.';
      const fixes = isFree && level ? [moveFix(file, path, [PROJECTS_KEY, workingKey])] : [];
      return { path, message, remedy, fixes, restsOn: isWellSpelt ? 'machine' : undefined };
    }),
  ),
});

/** Reports a trusted folder that holds untrusted repositories: a warning for the current repository, else a note. */
const TRUST_PARENT = defineCheck('trust-parent', ['ignored', 'advice'], {
  stage: 'doctor',
  codexDoes: "Does not extend a folder's trust to repositories below it",
  find: eachTrustList(({ file, entries }, { setup: { machine, project }, host, here }) => {
    const { join } = pathsOn(machine.platform);
    const isRepository = (folder: string): boolean => host.kindOf(join(folder, '.git')) !== 'missing';
    const lacksEntry = (folder: string): boolean => trustKeysFor(machine.platform, file.doc.data, folder).length === 0;
    return entries.flatMap(({ key, state, level }) => {
      if (state !== 'ok' || level !== 'trusted' || isRepository(key)) return [];
      const isInside = !here.trust && project.repository && isWithin(machine.platform, key, project.repository);
      const children = isInside ? [] : host.namesIn(key).map((name) => join(key, name));
      const below = isInside ? project.repository : children.find((one) => isRepository(one) && lacksEntry(one));
      if (below === undefined) return [];
      const message = `Trust in ${shortPath(machine, key)} does not reach the repositories below it.`;
      const remedy = `Each needs its own key, such as "${below}". \`codex-setup trust --scan DIR\` adds them.`;
      return {
        impact: isInside ? 'ignored' : 'advice',
        path: [PROJECTS_KEY, key],
        message,
        remedy,
        restsOn: 'machine',
      };
    });
  }),
});

const TRUST_GONE = defineCheck('trust-gone', 'advice', {
  stage: 'doctor',
  codexDoes: 'Keeps entries for deleted folders',
  fixDoes: 'Nothing; `trust --prune` removes them',
  find: eachTrustList(({ entries }) => {
    const dead = entries.filter(canBePruned);
    const message = `${counted(dead.length, 'trust entry names a folder that is', 'trust entries name folders that are')} gone.`;
    const remedy = '`codex-setup trust --prune` shows them, and removes them.';
    return dead[0] && { path: [PROJECTS_KEY, dead[0].key], message, remedy, restsOn: 'machine' };
  }),
});

const projectLayers = ({ layers }: Resolution): Resolution['layers'] =>
  layers.filter(({ kind, file }) => kind === 'project' && Object.keys(file.doc.data).length > 0);

const SKIPPED_CONFIGS = extendCheck(SKIPPED_PROJECT, {
  find: ({ here }) =>
    projectLayers(here).flatMap(({ file, skipped }) => {
      if (!skipped) return [];
      const message = `Codex skips this file: ${skipped}.`;
      const remedy = 'If you trust the project, `codex-setup trust` switches it on.';
      return { impact: here.trust?.level === 'untrusted' ? 'advice' : 'ignored', file: file.path, message, remedy };
    }),
});

const PROJECT_WIDENS = defineCheck('project-widens', 'advice', {
  isRisk: true,
  stage: 'doctor',
  codexDoes: 'Lets a trusted project go beyond your own settings',
  find({ setup, here, effectsOf, listEffects }) {
    const top = projectLayers(here).findLast(({ skipped }) => !skipped);
    if (!top) return [];
    const withoutProject = resolve({ ...setup, project: { ...setup.project, folders: [] } });
    const wider = effectsOf([[withoutProject, here]]).filter(loosens);
    const message = `This project goes beyond your own settings: ${listEffects(wider)}.`;
    const remedy = 'A trusted project may do that. `codex-setup untrust` switches its file off.';
    return wider.length > 0 ? [{ file: top.file.path, message, remedy, restsOn: 'machine' }] : [];
  },
});

/** Reports new trust entries. Even `untrusted` counts: any entry lets Codex write in the folder by default. */
export function newTrustEffects(was: TomlTable, is: TomlTable): Effect[] {
  if (was[PROJECTS_KEY] === is[PROJECTS_KEY]) return [];
  return entriesAt(is, [PROJECTS_KEY]).flatMap(([folder]): Effect | [] => {
    const [before, after] = [trustAt(was, folder).level, trustAt(is, folder).level];
    if (!after || after === before || before === 'trusted') return [];
    return { kind: 'trust', key: trustPath(folder), before, after };
  });
}

/** Reports the agent roles, and any unreadable config or hooks file, in each newly loaded `.codex` folder. */
const compareProjectFolders: Comparison = (before, after) => {
  const known = loadedFolders(before).map(({ dir }) => dir);
  const shown = (path: string): string => shortPath(after.setup.machine, path);
  return loadedFolders(after)
    .filter(({ dir }) => !known.includes(dir))
    .flatMap(({ config, hooks, roles = [] }) => [
      ...roles.map((path): Effect => ({ kind: 'role', key: [], after: shown(path) })),
      ...[config, hooks].flatMap(({ path, fault }): Effect | [] =>
        fault ? { kind: 'unreadable', key: [], after: [shown(path), fault.message] } : [],
      ),
    ]);
};

export const TRUST: Subject = {
  checks: [BARRED_KEY, TRUST_CONFLICT, TRUST_KEY, TRUST_PARENT, TRUST_GONE, SKIPPED_CONFIGS, PROJECT_WIDENS],
  comparisons: [(before, after) => newTrustEffects(before.merged, after.merged), compareProjectFolders],
  effectWords: {
    trust: ({ key, after }) => `${key[1]} is ${after}, so commands can write there by default`,
    role: ({ after }) => `${after} gives sub-agents instructions and settings of its own`,
    unsearched: () => 'the search for .codex folders was cut short, as there are too many folders',
  },
};
