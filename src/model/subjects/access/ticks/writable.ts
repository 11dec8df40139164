import type { Edit } from '../../../../toml/edits.ts';
import { entriesAt, stringsAt, valueAt } from '../../../../toml/values.ts';
import { inFile, type KeyChange, setOrRemove } from '../../../core/config/change.ts';
import { WORKSPACE_ROOTS, WRITABLE_ROOTS_KEY } from '../../../core/keys/access.ts';
import { isTemp, type PathRule, rulesIn, writesProject } from '../../../core/sandbox/policy.ts';
import { isOldCaches } from '../../toolchains/index.ts';
import { missingFrom, profileIn, ruleChanges, ruleFor, type Tick, type TickSite, usesProfile } from './tick.ts';

function foldersIn(site: TickSite): string[] {
  if (!usesProfile(site)) return stringsAt(site.data, WRITABLE_ROOTS_KEY).filter((folder) => !isOldCaches(folder));
  const profile = profileIn(site);
  const roots = entriesAt(profile, [WORKSPACE_ROOTS]).flatMap(([folder, isOn]) => (isOn === true ? folder : []));
  const granted = rulesIn(profile).flatMap(({ path, grant }) => (grant === 'write' ? path : []));
  return [...roots, ...granted.filter((folder) => folder !== '.' && !isTemp(folder) && !isOldCaches(folder))];
}

/** Edits `writable_roots`. The list overrides any list in a lower layer, so a new list copies the inherited folders. */
function olderListChanges(site: TickSite, added: string[], removed: string[]): KeyChange[] {
  const holder = valueAt(site.data, WRITABLE_ROOTS_KEY) ? site.data : site.given.merged;
  const kept = missingFrom(removed, stringsAt(holder, WRITABLE_ROOTS_KEY));
  const list = [...new Set([...kept, ...added])];
  return inFile(site.file, [setOrRemove(WRITABLE_ROOTS_KEY, list.length > 0 ? list : undefined)]);
}

function profileChanges(site: TickSite, added: string[], removed: string[]): KeyChange[] {
  const { file, given, profile = [] } = site;
  const writing = (path: string): PathRule => ruleFor(path, 'write');
  const root = (folder: string, value?: true): Edit => setOrRemove([...profile, WORKSPACE_ROOTS, folder], value);
  // A workspace root gets the same rules as the project, so it is read-only if the project is. In that case, give the
  // folder its own write rule. Otherwise prefer a root, which also keeps its `.git` read-only.
  const roots = writesProject(given.access) ? added.filter((folder) => !writing(folder).inRoots) : [];
  return [
    ...inFile(file, [...roots.map((folder) => root(folder, true)), ...removed.map((folder) => root(folder))]),
    ...ruleChanges(site, missingFrom(roots, added).map(writing), removed.map(writing)),
  ];
}

export const WRITABLE_TICK: Tick = {
  flag: 'writable',
  label: 'Write to folders that I name',
  means: 'Commands can change these folders as they can the project.',
  cost: 'A program outside Codex may run what they leave there.',
  needs: 'sandbox',
  list: {
    title: 'Which other folders may commands write to?',
    example: '~/notes',
    more: '../library',
    read: (typed, context, system) => [context.folder(typed, system)],
  },
  read: foldersIn,
  write: (site, folders) => {
    const present = foldersIn(site);
    const [added, removed] = [missingFrom(present, folders), missingFrom(folders, present)];
    if (added.length + removed.length === 0) return [];
    return (usesProfile(site) ? profileChanges : olderListChanges)(site, added, removed);
  },
};
