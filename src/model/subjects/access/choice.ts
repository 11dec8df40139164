import { applyToData, type Edit, editsBetween } from '../../../toml/edits.ts';
import { namesAt, sameValue, type TomlTable, valueAt } from '../../../toml/values.ts';
import { SELECTORS, type Selector } from '../../core/config/access.ts';
import { type Change, inFile, previewChanges, setOrRemove } from '../../core/config/change.ts';
import { isProjectFile } from '../../core/config/files.ts';
import { ruledOutBy } from '../../core/config/requirements.ts';
import type { Setup } from '../../core/config/setup.ts';
import { type Failure, UsageFailure } from '../../core/failure.ts';
import type { AccessBase, AccessChoice, TickWords } from '../../core/forms/answers.ts';
import { DEFAULT_PERMISSIONS, PERMISSIONS_KEY, SANDBOX_MODE } from '../../core/keys/access.ts';
import { denyRules, type PathRule, READ_ONLY, readsAll } from '../../core/sandbox/policy.ts';
import { isGuard } from './describe.ts';
import { baseOfMade, isBareProfile, isUsedElsewhere, newProfileEdits, selectionEdits } from './selection.ts';
import { TICKS, ticksIn, wordsBy, wordsIn, wordsOfTick } from './ticks/index.ts';
import { PROJECT_EDIT } from './ticks/made-profile.ts';
import { startUpAfter } from './ticks/start-up.ts';
import {
  belowSite,
  type Conflict,
  isProjectRelative,
  missingFrom,
  profileIn,
  removalsOf,
  ruleChanges,
  siteAfter,
  siteOf,
  type Tick,
  type TickSite,
  usesProfile,
} from './ticks/tick.ts';

/** Codex cannot provide the access options that were asked for. */
class TickConflict extends UsageFailure {}

const edited = (site: TickSite, edits: readonly Edit[]): TickSite => siteAfter(site, inFile(site.file, edits));

/** Writes each access option in `ticks` with its values from `words`. Later options see the earlier ones' edits. */
const written = (start: TickSite, ticks: readonly Tick[], words: Partial<TickWords>): TickSite =>
  ticks.reduce((site, tick) => siteAfter(site, tick.write(site, wordsOfTick(tick, words))), start);

/** Switches off the sandbox's access options (such as `--network`), except for the values in `kept`. */
const withoutSandboxTicks = (start: TickSite, kept: Partial<TickWords> = {}): TickSite =>
  TICKS.reduce((site, tick) => (tick.needs && tick.read(site).length > 0 ? written(site, [tick], kept) : site), start);

/** `--hide env-vars` does not depend on the sandbox, so it stays on when the user picks other access. */
const outlivesBase = ({ flag, needs }: Tick): boolean => flag === 'hide' && !needs;

const isWanted = (needs: Tick['needs'], words: Partial<TickWords>): boolean =>
  ticksIn(words).some((tick) => tick.needs === needs);

/** Selects `base`. Also removes the permission profile that codex-setup made, unless it is still needed. */
function select(start: TickSite, base: AccessBase, { writable = [] }: AccessChoice): TickSite {
  let site = start;
  if (baseOfMade(site) && !isUsedElsewhere(site) && base.name !== site.profile?.[1]) {
    const present = wordsIn(site);
    site = withoutSandboxTicks(site, { deny: present.deny, writable: missingFrom(writable, present.writable) });
    if (isBareProfile(site)) site = edited(site, [{ op: 'remove', path: start.profile ?? [] }]);
  } else if (!usesProfile(site) && base.system !== SANDBOX_MODE) site = withoutSandboxTicks(site);
  return edited(site, selectionEdits(site, base));
}

/** Lists why Codex cannot provide the `wanted` options. `selected` is `site` before we added a permission profile. */
function conflictsOf(site: TickSite, selected: TickSite, wanted: TickWords): Conflict[] {
  const { system, name, sandboxed, cappedBy } = selected.given.access;
  const isShared = isProjectFile(site.setup, site.file);
  const reasons = ticksIn(wanted).flatMap(({ label, needs, isLocal, conflicts }): Conflict[] => [
    [!!needs && !sandboxed, `"${label}" does nothing without a sandbox.`, 'Add --permissions default.'],
    [
      needs === 'sandbox' && system === 'default' && !!cappedBy,
      `"${label}" needs access that edits projects, and ${cappedBy && ruledOutBy(site.setup.machine, cappedBy)}.`,
      'Ask your administrator.',
    ],
    [
      needs === 'profile' && system === SANDBOX_MODE,
      'The older sandbox modes cannot hide files.',
      'Add --permissions workspace.',
    ],
    [
      !!needs && name === 'read-only' && system === SANDBOX_MODE,
      'In the read-only sandbox mode, Codex gives commands no network and no folder.',
      'Use --sandbox workspace-write, or --permissions read-only.',
    ],
    [
      !!isLocal && isShared,
      `"${label}" needs this machine's paths, and a project's file is shared.`,
      'Leave out --project to have it in your own config.',
    ],
    [
      needs === 'profile' && isShared && system === 'default',
      "To hide files, a project's file has to select access. That replaces each teammate's own, with whatever they hide.",
      'Leave out --project to hide them in your own config, or add --permissions workspace to accept that.',
    ],
    ...(conflicts?.(site, wanted) ?? []),
  ]);
  return reasons.filter(([applies]) => applies);
}

/** Whether the file's access options would all still work on Codex's default access, with no permission profile. */
export function fitsDefault(site: TickSite): boolean {
  const words = wordsIn(site);
  return (
    !isWanted('profile', words) &&
    words.writable.every((folder) => !isProjectRelative(folder) && !folder.startsWith(':')) &&
    isBareProfile(withoutSandboxTicks(site)) &&
    namesAt(site.data, [PERMISSIONS_KEY]).length === 1 &&
    belowSite(site).access.system === 'default' &&
    !isUsedElsewhere(site)
  );
}

/** Builds a choice that selects Codex's default access, and keeps the file's options other than `--hide`. */
export function onDefault(site: TickSite): AccessChoice {
  return { ...wordsIn(site), hide: [], base: { system: 'default' } };
}

/** Gives the file the chosen access. Throws a `TickConflict` if Codex cannot provide it. */
function applyChoice(before: TickSite, choice: AccessChoice): TickSite {
  const { base, clears = [] } = choice;
  const made = baseOfMade(before);
  const asksForProfile = isWanted('profile', choice) || (base?.system !== 'default' && isWanted('sandbox', choice));
  const keepsProfile = !!base && asksForProfile && made?.system === base.system && made.name === base.name;
  const selected = base && !keepsProfile ? select(before, base, choice) : before;

  const isCleared = (tick: Tick): boolean =>
    clears.includes(tick.flag) || (tick.needs ? keepsProfile : !!base && !outlivesBase(tick));
  // `--host` replaces an earlier `--network`, which allowed every host.
  const keeps = (tick: Tick): boolean => !isCleared(tick) && !(tick.flag === 'network' && choice.host?.length);
  const named = wordsBy((tick) => [...(keeps(tick) ? tick.read(selected) : []), ...wordsOfTick(tick, choice)]);
  // Add the options that other options require: `--allow sockets` requires `--hide home`. But if the user has just
  // cleared `--hide`, leave it cleared, so that the conflict is reported.
  const needed = ticksIn(named).map((tick) => tick.brings?.(selected, named) ?? {});
  const sourcesOf = ({ flag }: Tick) => (flag === 'hide' && clears.includes(flag) ? [named] : [named, ...needed]);
  const wanted = wordsBy((tick) => sourcesOf(tick).flatMap((words) => wordsOfTick(tick, words)));
  const on = ticksIn(wanted);
  const touched = [...TICKS.filter(isCleared), ...ticksIn(choice), ...missingFrom(ticksIn(named), on)];

  const limits = base?.name === READ_ONLY ? readLimitsBelow(selected) : [];
  const needsProfile = usesProfile(selected) ? touched.some(({ needs }) => needs) : isWanted('profile', wanted);
  const getsProfile = !selected.profile && selected.given.access.sandboxed && (needsProfile || limits.length > 0);
  const site = getsProfile ? withNewProfile(selected) : selected;

  // Ignore conflicts that the file already had, so that they do not block an unrelated option.
  const older = base ? [] : conflictsOf(before, before, wordsIn(before)).map(([, message]) => message);
  const conflict = conflictsOf(site, selected, wanted).find(([, message]) => !older.includes(message));
  if (conflict) throw new TickConflict(conflict[1], conflict[2]);

  // Write the options that changed, and those that a new permission profile does not hold yet.
  const due = TICKS.filter((tick) => touched.includes(tick) || tick.read(site).length < tick.read(selected).length);
  // Order: options being switched off, then sandbox options, then options that depend on those, such as caches.
  const rank = (tick: Tick): number => (!on.includes(tick) ? 0 : tick.needs && !tick.brings ? 1 : 2);
  const ordered = due.toSorted((a, b) => rank(a) - rank(b));
  return withoutSpareProfile(withReadLimits(written(site, ordered, wanted), limits), selected);
}

/** Creates and selects a permission profile. Clears `[sandbox_workspace_write]`, whose options move to the profile. */
function withNewProfile(selected: TickSite): TickSite {
  const site = usesProfile(selected) ? selected : withoutSandboxTicks(selected);
  return edited(site, newProfileEdits(site));
}

/**
 * Collects the lower layers' limits on reading. A file that selects `:read-only` must repeat them, because `:read-only`
 * alone can read everything.
 */
function readLimitsBelow(site: TickSite): PathRule[] {
  const below = belowSite(site).access;
  if (below.system !== DEFAULT_PERMISSIONS) return [];
  if (readsAll(below)) return denyRules(below);
  // Drop the rules that keep folders such as `.git` read-only. Nothing is writable here anyway, and the sandbox can
  // fail on a rule for a folder that exists only briefly.
  return below.rules
    .filter((rule) => !isGuard(below, rule))
    .map((rule): PathRule => (rule.grant === 'write' ? { ...rule, grant: 'read' } : rule));
}

/**
 * Copies the lower layers' read limits into the permission profile. If the limits are a list of readable paths,
 * `extends` is removed too, since the `:read-only` parent would make everything readable.
 */
function withReadLimits(site: TickSite, limits: PathRule[]): TickSite {
  if (limits.length === 0) return site;
  const parent = readsAll(belowSite(site).access) ? [] : removalsOf([[...(site.profile ?? []), 'extends']]);
  return edited(siteAfter(site, ruleChanges(site, limits)), parent);
}

/** Removes the permission profile that codex-setup made, once no access option is stored in it. */
function withoutSpareProfile(site: TickSite, selected: TickSite): TickSite {
  const base = baseOfMade(site);
  if (!base || sameValue(profileIn(site), profileIn(selected))) return site;
  if (base.system === 'default') return fitsDefault(site) ? applyChoice(site, onDefault(site)) : site;
  if (!isBareProfile(site) || isUsedElsewhere(site)) return site;
  const selection = selected.profile ? base.name : valueAt(selected.data, [DEFAULT_PERMISSIONS]);
  return edited(site, [{ op: 'remove', path: site.profile ?? [] }, setOrRemove([DEFAULT_PERMISSIONS], selection)]);
}

// The fewest edits that turn `before` into `site.data`. When `sandbox_mode` replaces `default_permissions`, or the
// reverse, the new key stays on the old key's line.
function editsTo(before: TomlTable, site: TickSite): Edit[] {
  const [from, to] = [before, site.data].map((data) => SELECTORS.find((key) => data[key] !== undefined));
  const moves: Edit[] = from && to && before[to] === undefined ? [{ op: 'move', from: [from], to: [to] }] : [];
  // Comment out `[permissions]` if no access is selected any more, since Codex would then refuse to start.
  const isStranded = to !== from && site.data[PERMISSIONS_KEY] !== undefined && site.given.access.system === 'default';
  return [
    ...moves,
    ...editsBetween(applyToData(before, moves), site.data),
    ...(isStranded ? [{ op: 'commentOut', path: [PERMISSIONS_KEY] } as const] : []),
  ];
}

/** The changes that give `file` the chosen access. Throws if Codex cannot provide it. */
export function accessChanges(setup: Setup, file: string, choice: AccessChoice): Change[] {
  const before = siteOf(setup, file, choice.envFiles);
  const implied = choice.base?.name === PROJECT_EDIT && choice.envFiles ? ['env-files'] : [];
  const chosen = applyChoice(before, { ...choice, hide: [...(choice.hide ?? []), ...implied] });
  const after = siteAfter(chosen, startUpAfter(before, chosen, choice));
  return [...inFile(file, editsTo(before.data, after)), ...after.changes.filter((change) => change.file !== file)];
}

/** Like `accessChanges`, but returns a `conflict` in place of throwing it. */
export function planAccess(
  setup: Setup,
  file: string,
  choice: AccessChoice,
): { changes: Change[]; conflict?: Failure } {
  try {
    return { changes: accessChanges(setup, file, choice) };
  } catch (conflict) {
    if (conflict instanceof TickConflict) return { changes: [], conflict };
    throw conflict;
  }
}

/** Whether a choice hides environment files, and so needs a search of the project for them. */
export const namesEnvFiles = ({ base, hide }: AccessChoice): boolean =>
  base?.name === PROJECT_EDIT || hide?.includes('env-files') === true;

/** The config file with `choice` applied. If the choice has a conflict, the file is returned unchanged. */
export const siteWith = (setup: Setup, file: string, choice: AccessChoice): TickSite =>
  siteOf(previewChanges(setup, planAccess(setup, file, choice).changes), file);

/** Which key will select access, `default_permissions` or `sandbox_mode`. The two use different syntax for folders. */
export const systemFor = (setup: Setup, file: string, choice: AccessChoice): Selector =>
  usesProfile(siteWith(setup, file, choice)) ? DEFAULT_PERMISSIONS : SANDBOX_MODE;

/** Joins two choices into one that has the effect of applying `first` and then `second`. */
export function followedBy(first: AccessChoice, second: AccessChoice): AccessChoice {
  const lasts = (tick: Tick): boolean => !second.clears?.includes(tick.flag) && (!second.base || outlivesBase(tick));
  return {
    ...wordsBy((tick) => [...(lasts(tick) ? wordsOfTick(tick, first) : []), ...wordsOfTick(tick, second)]),
    base: second.base ?? first.base,
    clears: [...(first.clears ?? []), ...(second.clears ?? [])],
    envFiles: second.envFiles ?? first.envFiles,
  };
}

/** Describes the drawback of each access option that a save switches on, for users who skipped the wizard. */
export function addedCosts(before: Setup, after: Setup, file: string): string[] {
  const [was, is] = [wordsIn(siteOf(before, file)), wordsIn(siteOf(after, file))];
  // Skip the options that hide files: the summary printed after a save already states their drawback.
  return missingFrom(ticksIn(was), ticksIn(is))
    .filter(({ needs, flag }) => needs !== 'profile' || flag === 'allow')
    .map(({ label, cost }) => `"${label}" has a cost. ${cost}`);
}
