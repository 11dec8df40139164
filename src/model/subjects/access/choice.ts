import { applyToData, type Edit, editsBetween } from '../../../toml/edits.ts';
import { namesAt, sameValue, type TomlTable, valueAt } from '../../../toml/values.ts';
import { SELECTORS, type Selector } from '../../core/config/access.ts';
import { type Change, inFile, previewChanges, setOrRemove } from '../../core/config/change.ts';
import { isProjectFile } from '../../core/config/files.ts';
import { ruledOutBy } from '../../core/config/requirements.ts';
import type { Setup } from '../../core/config/setup.ts';
import { UsageFailure } from '../../core/failure.ts';
import type { AccessBase, AccessChoice, TickWords } from '../../core/forms/answers.ts';
import { DEFAULT_PERMISSIONS, PERMISSIONS_KEY, SANDBOX_MODE } from '../../core/keys/access.ts';
import { READ_ONLY } from '../../core/sandbox/policy.ts';
import {
  baseOfMade,
  isBareProfile,
  isUsedElsewhere,
  newProfileEdits,
  readLimitsBelow,
  selectionEdits,
} from './selection.ts';
import { TICKS, wordsBy, wordsIn, wordsOfTick } from './ticks/index.ts';
import { PROJECT_EDIT } from './ticks/made-profile.ts';
import { startUpAfter } from './ticks/start-up.ts';
import {
  belowSite,
  type Conflict,
  isProjectRelative,
  missingFrom,
  profileIn,
  ruleChanges,
  siteAfter,
  siteOf,
  type Tick,
  type TickSite,
  usesProfile,
} from './ticks/tick.ts';

interface TickConflict {
  message: string;
  remedy: string;
}

/** A working copy of a config file's access settings. Each edit sees the result of the earlier edits. */
class AccessDraft {
  readonly otherFiles: Change[] = [];
  conflict: TickConflict | undefined;

  constructor(public site: TickSite) {}

  add(changes: readonly Change[]): void {
    if (changes.length === 0) return;
    this.otherFiles.push(...changes.filter((change) => change.file !== this.site.file));
    this.site = siteAfter(this.site, changes);
  }

  edit(edits: readonly Edit[]): void {
    this.add(inFile(this.site.file, edits));
  }

  /** Switches off the sandbox's access options (such as `--network`), except for the values in `kept`. */
  clearSandboxTicks(kept: Partial<TickWords> = {}): void {
    for (const tick of TICKS.filter(({ needs }) => needs))
      if (tick.read(this.site).length > 0) this.add(tick.write(this.site, wordsOfTick(tick, kept)));
  }
}

/** `--hide env-vars` does not depend on the sandbox, so it stays on when the user picks other access. */
const outlivesBase = ({ flag, needs }: Tick): boolean => flag === 'hide' && !needs;

const isWanted = (needs: Tick['needs'], words: Partial<TickWords>): boolean =>
  TICKS.some((tick) => tick.needs === needs && wordsOfTick(tick, words).length > 0);

/** Selects `base`. Also removes the permission profile that codex-setup made, unless it is still needed. */
function select(draft: AccessDraft, base: AccessBase, { writable = [] }: AccessChoice): void {
  const { site } = draft;
  if (baseOfMade(site) && !isUsedElsewhere(site) && base.name !== site.profile?.[1]) {
    const present = wordsIn(site);
    draft.clearSandboxTicks({ deny: present.deny, writable: missingFrom(writable, present.writable) });
    if (isBareProfile(draft.site)) draft.edit([{ op: 'remove', path: site.profile ?? [] }]);
  } else if (!usesProfile(site) && base.system !== SANDBOX_MODE) draft.clearSandboxTicks();
  draft.edit(selectionEdits(draft.site, base));
}

function conflictsOf(tick: Tick, site: TickSite, selected: TickSite, wanted: TickWords): Conflict[] {
  const { system, name, sandboxed, cappedBy } = selected.given.access;
  const isShared = isProjectFile(site.setup, site.file);
  const { label, needs, isLocal } = tick;
  return [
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
    ...(tick.conflicts?.(site, wanted) ?? []),
  ];
}

/**
 * Lists why Codex cannot provide the `wanted` access options. `selected` is `site` as it was before codex-setup added a
 * permission profile to it.
 */
function findConflicts(site: TickSite, selected: TickSite, wanted: TickWords): TickConflict[] {
  return TICKS.filter((tick) => wordsOfTick(tick, wanted).length > 0)
    .flatMap((tick) => conflictsOf(tick, site, selected, wanted))
    .flatMap(([applies, message, remedy]) => (applies ? { message, remedy } : []));
}

/** Whether the file could drop its permission profile and keep the same options on Codex's default access. */
export function fitsDefault(site: TickSite): boolean {
  const words = wordsIn(site);
  const emptied = new AccessDraft(site);
  emptied.clearSandboxTicks();
  return (
    !isWanted('profile', words) &&
    words.writable.every((folder) => !isProjectRelative(folder) && !folder.startsWith(':')) &&
    isBareProfile(emptied.site) &&
    namesAt(site.data, [PERMISSIONS_KEY]).length === 1 &&
    belowSite(site).access.system === 'default' &&
    !isUsedElsewhere(site)
  );
}

/** Builds a choice that selects Codex's default access, and keeps the file's options other than `--hide`. */
export function onDefault(site: TickSite): AccessChoice {
  return { ...wordsIn(site), hide: [], base: { system: 'default' } };
}

function applyChoice(draft: AccessDraft, choice: AccessChoice): void {
  const { base, clears = [] } = choice;
  const before = draft.site;
  const made = baseOfMade(before);
  const asksForProfile = isWanted('profile', choice) || (base?.system !== 'default' && isWanted('sandbox', choice));
  const keepsProfile = !!base && asksForProfile && made?.system === base.system && made.name === base.name;
  if (base && !keepsProfile) select(draft, base, choice);
  const selected = draft.site;
  const isCleared = (tick: Tick): boolean =>
    clears.includes(tick.flag) || (tick.needs ? keepsProfile : !!base && !outlivesBase(tick));
  // `--host` replaces an earlier `--network`, which allowed every host.
  const keeps = (tick: Tick): boolean => !isCleared(tick) && !(tick.flag === 'network' && choice.host?.length);
  const named = wordsBy((tick) => [...(keeps(tick) ? tick.read(selected) : []), ...wordsOfTick(tick, choice)]);
  // Add the options that others need (sockets need `--hide home`). If the user has just cleared `--hide`, leave it
  // cleared, so that a conflict is reported.
  const broughtFor = (tick: Tick): string[] =>
    TICKS.filter((other) => wordsOfTick(other, named).length > 0 && !(tick.flag === 'hide' && clears.includes('hide')))
      .flatMap((other) => wordsOfTick(tick, other.brings?.(selected, named) ?? {}))
      .filter((word) => !named[tick.flag].includes(word));
  const wanted = wordsBy((tick) => [...wordsOfTick(tick, named), ...broughtFor(tick)]);
  const isTouched = (tick: Tick): boolean =>
    isCleared(tick) || wordsOfTick(tick, choice).length + broughtFor(tick).length > 0;
  const touched = new Set(TICKS.filter(isTouched));
  const limits = base?.name === READ_ONLY ? readLimitsBelow(selected) : undefined;

  const needsProfile = usesProfile(selected) ? [...touched].some(({ needs }) => needs) : isWanted('profile', wanted);
  if (!selected.profile && selected.given.access.sandboxed && (needsProfile || limits?.rules.length)) {
    if (!usesProfile(selected)) draft.clearSandboxTicks();
    draft.edit(newProfileEdits(draft.site));
  }
  // Ignore conflicts that the file already had, so that they do not block an unrelated option.
  const older = base ? [] : findConflicts(before, before, wordsIn(before)).map(({ message }) => message);
  draft.conflict ??= findConflicts(draft.site, selected, wanted).find(({ message }) => !older.includes(message));
  if (draft.conflict) return;

  const carried = TICKS.filter((tick) => tick.read(draft.site).length < tick.read(selected).length);
  const due = TICKS.filter((tick) => touched.has(tick) || carried.includes(tick));
  // Order: options being switched off, then sandbox options, then options that depend on those, such as caches.
  const rank = (tick: Tick): number =>
    wordsOfTick(tick, wanted).length === 0 ? 0 : tick.needs && !tick.brings ? 1 : 2;
  for (const tick of due.toSorted((a, b) => rank(a) - rank(b)))
    draft.add(tick.write(draft.site, wordsOfTick(tick, wanted)));
  if (limits?.rules.length) {
    draft.add(ruleChanges(draft.site, limits.rules));
    if (!limits.readsAll) draft.edit([{ op: 'remove', path: [...(draft.site.profile ?? []), 'extends'] }]);
  }
  dropSpareProfile(draft, selected);
}

/** Removes the permission profile that codex-setup made, once no access option is stored in it. */
function dropSpareProfile(draft: AccessDraft, selected: TickSite): void {
  const { site } = draft;
  const base = baseOfMade(site);
  if (!base || sameValue(profileIn(site), profileIn(selected))) return;
  if (base.system === 'default') {
    if (fitsDefault(site)) applyChoice(draft, onDefault(site));
  } else if (isBareProfile(site) && !isUsedElsewhere(site)) {
    const selection = selected.profile ? base.name : valueAt(selected.data, [DEFAULT_PERMISSIONS]);
    draft.edit([{ op: 'remove', path: site.profile ?? [] }, setOrRemove([DEFAULT_PERMISSIONS], selection)]);
  }
}

/** Turns the draft into edits. If `default_permissions` and `sandbox_mode` swap, the line is reused. */
function editsTo(before: TomlTable, { site }: AccessDraft): Edit[] {
  const [from, to] = [before, site.data].map((data) => SELECTORS.find((key) => data[key] !== undefined));
  const moves: Edit[] = from && to && before[to] === undefined ? [{ op: 'move', from: [from], to: [to] }] : [];
  // Codex will not start if `[permissions]` defines profiles and the config selects no access.
  const isStranded = to !== from && site.data[PERMISSIONS_KEY] !== undefined && site.given.access.system === 'default';
  return [
    ...moves,
    ...editsBetween(applyToData(before, moves), site.data),
    ...(isStranded ? [{ op: 'commentOut', path: [PERMISSIONS_KEY] } as const] : []),
  ];
}

/** Returns the changes that give `file` the chosen access, or a `conflict` if Codex cannot provide it. */
export function planAccess(
  setup: Setup,
  file: string,
  choice: AccessChoice,
): { changes: Change[]; conflict?: TickConflict } {
  const site = siteOf(setup, file, choice.envFiles);
  const draft = new AccessDraft(site);
  const hidesEnvFiles = choice.base?.name === PROJECT_EDIT && choice.envFiles;
  applyChoice(draft, hidesEnvFiles ? { ...choice, hide: [...(choice.hide ?? []), 'env-files'] } : choice);
  draft.add(startUpAfter(site, draft.site, choice));
  const { conflict, otherFiles } = draft;
  return conflict
    ? { changes: [], conflict }
    : { changes: [...inFile(file, editsTo(site.data, draft)), ...otherFiles] };
}

export function accessChanges(setup: Setup, file: string, choice: AccessChoice): Change[] {
  const { changes, conflict } = planAccess(setup, file, choice);
  if (conflict) throw new UsageFailure(conflict.message, conflict.remedy);
  return changes;
}

/** Whether a choice hides environment files, and so needs a search of the project for them. */
export const namesEnvFiles = ({ base, hide }: AccessChoice): boolean =>
  base?.name === PROJECT_EDIT || hide?.includes('env-files') === true;

/** The file as it would be after the choice. It stays as it is if the choice has a conflict. */
export const siteWith = (setup: Setup, file: string, choice: AccessChoice): TickSite =>
  siteOf(previewChanges(setup, planAccess(setup, file, choice).changes), file);

/** Which key will select access: `default_permissions` or `sandbox_mode`. Each spells folders its own way. */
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
  const [was, is] = [siteOf(before, file), siteOf(after, file)];
  // Skip the options that hide files: the summary printed after a save already states their drawback.
  return TICKS.filter(
    (tick) =>
      (tick.needs !== 'profile' || tick.flag === 'allow') && tick.read(was).length === 0 && tick.read(is).length > 0,
  ).map(({ label, cost }) => `"${label}" has a cost. ${cost}`);
}
