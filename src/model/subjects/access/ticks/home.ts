import type { Edit } from '../../../../toml/edits.ts';
import { isTable, stringAt, stringsAt, type TomlTable, type TomlValue, valueAt } from '../../../../toml/values.ts';
import { type Change, inFile, type KeyChange, setOrRemove } from '../../../core/config/change.ts';
import type { Project, Setup } from '../../../core/config/setup.ts';
import { DEFAULT_PERMISSIONS, PERMISSIONS_KEY } from '../../../core/keys/access.ts';
import { PROJECT_ROOT_MARKERS } from '../../../core/keys/trust.ts';
import { isWithin, pathsOn, resolvePath } from '../../../core/machine.ts';
import { READ_ONLY, rulesIn, rulesNotIn, TEMP_PATHS, WORKSPACE, writesProject } from '../../../core/sandbox/policy.ts';
import { oldStateGuards } from '../../toolchains/index.ts';
import { checkoutsOf, hiddenHomeRules, MINIMAL, readRules } from './home-reads.ts';
import { isMadeProfile } from './made-profile.ts';
import { profileIn, removalsOf, ruleChanges, rulesAt, switchTick, type TickSite } from './tick.ts';

/** Whether a permission profile hides the home folder: it has no parent, and lists the readable paths itself. */
export function hidesHome(profile: TomlValue | undefined): boolean {
  return isTable(profile) && profile.extends === undefined && rulesIn(profile).some(({ path }) => path === MINIMAL);
}

/** The key of the `filesystem` table in the selected profile, if `--hide home` made that profile. */
export function readableTable(data: TomlTable): string[] | undefined {
  const name = stringAt(data, [DEFAULT_PERMISSIONS]) ?? '';
  const profile = valueAt(data, [PERMISSIONS_KEY, name]);
  return hidesHome(profile) && isMadeProfile(name, profile) ? [PERMISSIONS_KEY, name, 'filesystem'] : undefined;
}

/** Adds or removes a project's read rules in each config file that hides the home folder. */
export function readableChanges(setup: Setup, project: Project, isReadable: boolean): KeyChange[] {
  return [setup.user, ...setup.overlays.values()].flatMap(({ path: file, doc: { data } }) => {
    const table = readableTable(data);
    if (!table) return [];
    const edits = readRules(setup, checkoutsOf(setup.computer, project))
      .filter(({ path }) => valueAt(data, [...table, path]) === (isReadable ? undefined : 'read'))
      .map(({ path }) => setOrRemove([...table, path], isReadable ? 'read' : undefined));
    const marks = isReadable && file === setup.user.path ? rootMarkerEdits(setup, data, project) : [];
    return inFile(file, [...edits, ...marks]);
  });
}

const MARKERS = [PROJECT_ROOT_MARKERS];
const CLONE_MARKER = '.git/HEAD';
const isWorktreeMarker = (marker: string): boolean => /^\.\.\/[^/]+\/\.git$/.test(marker);

/**
 * Makes `project_root_markers` match only a real clone or worktree. With no `project`, it undoes that change. When the
 * home folder is hidden, the sandbox can create an empty `.git` in a subfolder. Codex would then treat that subfolder
 * as the project's root, and miss the real root's AGENTS.md.
 */
function rootMarkerEdits(setup: Setup, data: TomlTable, project: Project | undefined): Edit[] {
  const old = valueAt(data, MARKERS) === undefined ? ['.git'] : stringsAt(data, MARKERS);
  if (!old.includes('.git') && !old.includes(CLONE_MARKER)) return [];
  if (!project) {
    const plain = old.filter((one) => !isWorktreeMarker(one)).map((one) => (one === CLONE_MARKER ? '.git' : one));
    return [setOrRemove(MARKERS, plain.length > 1 ? plain : undefined)];
  }
  const { basename, join } = pathsOn(setup.machine.platform);
  const worktrees = checkoutsOf(setup.computer, project)
    .filter((root) => setup.computer?.host.kindOf(join(root, '.git')) === 'file')
    .map((root) => `../${basename(root)}/.git`);
  const others = old.map((one) => (one === '.git' ? CLONE_MARKER : one));
  // Worktree markers come first: an older Codex stops searching when it tries `.git/HEAD` and `.git` is a file.
  return [setOrRemove(MARKERS, [...new Set([...old.filter(isWorktreeMarker), ...worktrees, ...others])])];
}

/** Whether a path lies in a folder outside the project that the profile denies or makes writable. */
function isInOtherGrant(site: TickSite, path: string): boolean {
  const { machine } = site.setup;
  const absolute = (spelt: string): string => resolvePath(machine, machine.home, spelt);
  const folders = rulesAt(site).filter((rule) => !rule.inRoots && rule.grant !== 'read');
  return folders.some((rule) => isWithin(machine.platform, absolute(rule.path), absolute(path)));
}

function hide(site: TickSite): Change[] {
  const { setup, file, data, profile = [] } = site;
  const missing = rulesNotIn(rulesAt(site), hiddenHomeRules(site));
  // Add no read rule inside a denied or writable folder: the more specific rule would override that folder's.
  const added = missing.filter(({ path, inRoots }) => inRoots || !isInOtherGrant(site, path));
  const removals = removalsOf([[...profile, 'extends'], ...oldStateGuards(data)]);
  return [...ruleChanges(site, added), ...inFile(file, [...removals, ...rootMarkerEdits(setup, data, setup.project)])];
}

function uncover(site: TickSite): Change[] {
  const { setup, file, data, given, profile = [] } = site;
  // `extends` will make everything readable, so drop the read rules, except those inside a denied or writable folder.
  const spare = rulesAt(site).filter(({ path, inRoots, grant }) =>
    inRoots ? path === '.' : TEMP_PATHS.includes(path) || (grant === 'read' && !isInOtherGrant(site, path)),
  );
  const parent = setOrRemove([...profile, 'extends'], writesProject(given.access) ? WORKSPACE : READ_ONLY);
  return [...inFile(file, [parent, ...rootMarkerEdits(setup, data, undefined)]), ...ruleChanges(site, [], spare)];
}

export const HOME_TICK = switchTick({
  flag: 'hide',
  id: 'home',
  label: 'Hide my keys and logins',
  means: 'Commands read nothing in your home folder but toolchains and the projects that you trust.',
  cost: "A private registry's settings are hidden too. An approved command sees everything, as does Codex when started in your home folder.",
  needs: 'profile',
  isLocal: true,
  isOn: (site) => hidesHome(profileIn(site)),
  turn: (site, on) => (on ? hide(site) : uncover(site)),
  conflicts: (site) => {
    const { platform, codexVersion } = site.setup.machine;
    const parent = stringAt(profileIn(site), ['extends']) ?? WORKSPACE;
    return [
      [
        platform === 'darwin' && codexVersion?.() === undefined,
        'On macOS the home folder is hidden only once git and Node have run in the sandbox, and Codex was not found.',
        'Install Codex, or hide single folders, as with --deny ~/.ssh --deny ~/.aws.',
      ],
      [
        ![WORKSPACE, READ_ONLY].includes(parent),
        `The home folder cannot be hidden on top of "${parent}", which decides for itself what commands read.`,
        'Add --permissions workspace.',
      ],
    ];
  },
});
