import { isTable, startsWith, valueAt } from '../../../toml/values.ts';
import { type Check, defineCheck, eachLaunch, type Fault, type Remark } from '../../core/checks/check.ts';
import { atKey, topFile } from '../../core/checks/fixes.ts';
import { type Change, inFile, previewChanges, setOrRemove } from '../../core/config/change.ts';
import type { Effect } from '../../core/config/effect.ts';
import { isProjectFile, profileAt } from '../../core/config/files.ts';
import { outsideProjects, type Resolution, resolveUpTo } from '../../core/config/resolve.ts';
import { type ConfigFile, ownFiles, type Setup } from '../../core/config/setup.ts';
import { DEFAULT_PERMISSIONS, PERMISSIONS_KEY } from '../../core/keys/access.ts';
import { VARIABLES_TABLE } from '../../core/keys/environment.ts';
import { nearestMode, PROXY_FEATURE, selectedChain, WORKSPACE } from '../../core/sandbox/policy.ts';
import { isOldCaches, oldCacheGrants, oldCacheKeys } from '../toolchains/index.ts';
import { accessChanges, fitsDefault, onDefault, planAccess } from './choice.ts';
import { denialCost, TRUSTS_UNASKED, trustsUnasked } from './describe.ts';
import { baseOfMade } from './selection.ts';
import { hasDeepEnvPatterns } from './ticks/env-files.ts';
import { wordsBy } from './ticks/index.ts';
import { PROJECT_EDIT } from './ticks/made-profile.ts';
import { profileIn, removalsOf, siteAfter, siteOf, type Tick, type TickSite } from './ticks/tick.ts';

// Updates access settings that come from another machine, or from an earlier release of codex-setup.

/** Regenerates the access options that hold machine-specific paths, such as `--allow caches`, for this machine. */
export function localTickChanges(setup: Setup, file: string): Change[] {
  const site = siteOf(outsideProjects(setup), file);
  // Only permission profiles that codex-setup made are rewritten. One that the user wrote is left as it is.
  const isOurs = ({ isLocal, usesStartUp, needs }: Tick): boolean =>
    !!(isLocal ?? usesStartUp) && (needs !== 'profile' || baseOfMade(site) !== undefined);
  const words = wordsBy((tick) => (isOurs(tick) ? tick.read(site) : []));
  return planAccess(site.setup, file, words).changes;
}

/** The description of the permission profile that codex-setup 0.2.0 made. */
const OLD_DESCRIPTION = 'Made with codex-setup';

/** Whether codex-setup 0.2.0 made the file's permission profile, and its `extends` names an undefined profile. */
const hasOrphanedProfile = (site: TickSite): boolean =>
  profileIn(site).description === OLD_DESCRIPTION && !!site.given.access.unresolved;

/** The files that need an upgrade from codex-setup 0.2.0: they have old cache settings or a broken project profile. */
function filesToUpgrade(setup: Setup): ConfigFile[] {
  return ownFiles(setup).filter(
    ({ path, doc }) =>
      oldCacheKeys(doc.data).length > 0 || (isProjectFile(setup, path) && hasOrphanedProfile(siteOf(setup, path))),
  );
}

/** Copies config.toml's permission profile to the `--profile` files that use it, so the original can be removed. */
function copiesForOverlays({ setup, file, profile = [] }: TickSite): Change[] {
  return [...(file === setup.user.path ? setup.overlays.values() : [])].flatMap(({ path }) => {
    const launch = resolveUpTo(setup, path);
    const isUser = launch.access.selections[0]?.file === path && selectedChain(launch).includes(profile[1] ?? '');
    return isUser ? inFile(path, [setOrRemove(profile, valueAt(launch.merged, profile))]) : [];
  });
}

/** Converts access settings from the format of codex-setup 0.2.0 to the current one. The user's options are kept. */
export function upgradeChanges(start: Setup): Change[] {
  const files = filesToUpgrade(start).map(({ path }) => path);
  let setup = start;
  const changes: Change[] = [];
  const add = (more: Change[]): void => {
    changes.push(...more);
    setup = previewChanges(setup, more);
  };
  for (const file of files) {
    const site = siteOf(setup, file);
    if (hasOrphanedProfile(site)) add(inFile(file, [setOrRemove([...(site.profile ?? []), 'extends'], WORKSPACE)]));
    const { conflict, changes: moved } = planAccess(setup, file, { allow: ['caches'] });
    add(conflict ? inFile(file, removalsOf(oldCacheKeys(site.data))) : moved);
  }
  for (const file of files) {
    const copies = copiesForOverlays(siteOf(setup, file));
    const site = siteAfter(siteOf(setup, file), copies);
    const wasWorkspace = siteOf(start, file).profile && site.given.access.name === WORKSPACE;
    if (wasWorkspace || (profileIn(site).extends === WORKSPACE && baseOfMade(site) && fitsDefault(site)))
      add([...copies, ...accessChanges(site.setup, file, onDefault(site))]);
  }
  return changes;
}

/** Whether an effect is an expected part of upgrading from codex-setup 0.2.0, and so needs no consent. */
const isPartOfUpgrade = ({ kind, key }: Effect): boolean =>
  ['program-file', 'read'].includes(kind) || [PROXY_FEATURE, VARIABLES_TABLE].some((table) => startsWith(key, table));

function oldAccess(setup: Setup): Fault[] {
  const [file] = filesToUpgrade(setup);
  if (!file) return [];
  const launch = resolveUpTo(setup, file.path);
  const [key = [DEFAULT_PERMISSIONS]] = oldCacheKeys(file.doc.data);
  const folder = oldCacheGrants(file.doc.data)
    .map((path) => String(path.at(-1)))
    .find(isOldCaches);
  const costs = isProjectFile(setup, file.path)
    ? "It rests on one person's config, so Codex stops for a teammate."
    : `Approved commands run whatever a sandboxed one left in its caches.${trustsUnasked(launch) ? ` ${TRUSTS_UNASKED}` : ''}`;
  const message = `The access that codex-setup 0.2.0 recommended is unsafe. ${costs}`;
  const caveat = `Codex edits only projects that you trust, unless you hide files or have lines of your own in the permission profile.${folder ? ` You can delete ${folder}.` : ''}`;
  // If the old profile cannot be resolved, it allowed nothing, so everything that the upgrade allows is new.
  const restates = launch.access.unresolved ? undefined : isPartOfUpgrade;
  const fixes = [{ changes: upgradeChanges(setup), restates, caveat }];
  return [{ ...atKey(file, key), message, remedy: "Move to Codex's own access, with the same ticks.", fixes }];
}

/** Reports the .env rules of codex-setup 0.1.0. There is no automatic fix: any replacement hides less. */
function oldProjectEdit(launch: Resolution, name: string): Remark | [] {
  const { setup, access, merged } = launch;
  const path = [PERMISSIONS_KEY, name];
  const table = valueAt(merged, path);
  if (!isTable(table) || !hasDeepEnvPatterns(table)) return [];
  const file = topFile(launch, path).path;
  const profile = profileAt(setup, file);
  const init = isProjectFile(setup, file) ? 'init --project --yes' : 'init --yes';
  const command = (base: string): string =>
    `\`codex-setup ${profile === undefined ? init : `profile add ${profile}`} --permissions ${base}\``;
  const isCopy = name !== PROJECT_EDIT && nearestMode(access) === 'read-only';
  const message = `The rules that codex-setup 0.1.0 wrote get in the way of a session. ${denialCost(access, setup.machine)}`;
  const remedy = isCopy
    ? `They were copied from your base config. Change that, and then run ${command('read-only')}.`
    : `To hide nothing, and have none of these costs: ${command('default')}\nTo go on hiding .env files, with lighter rules: ${command(PROJECT_EDIT)}`;
  return { path, message, remedy };
}

/** The checks for access that an earlier release of codex-setup wrote. */
export const UPGRADE_CHECKS: readonly Check[] = [
  defineCheck('old-access', 'ignored', {
    stage: 'doctor',
    codexDoes:
      "Obeys what codex-setup 0.2.0 recommended: an editor trusts new projects unasked, and approved commands use the sandbox's caches",
    fixDoes: "Moves the ticks to Codex's default access, and the caches to a start-up file. It deletes no folder",
    find: ({ setup }) => oldAccess(setup),
  }),
  defineCheck('old-project-edit', 'ignored', {
    stage: 'doctor',
    codexDoes:
      'Obeys the `project-edit` that codex-setup 0.1.0 wrote, which hides tracked files too, and searches the whole tree for each command. The [changelog](../CHANGELOG.md) has two replacements',
    find: eachLaunch((launch) => selectedChain(launch).flatMap((name) => oldProjectEdit(launch, name))),
  }),
];
