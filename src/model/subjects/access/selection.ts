import type { Edit } from '../../../toml/edits.ts';
import { entriesAt, isTable, newTable, stringAt, type TomlTable, valueAt } from '../../../toml/values.ts';
import { SELECTORS, WINDOWS_SANDBOX_KEY, type WindowsSandbox } from '../../core/config/access.ts';
import { setOrRemove } from '../../core/config/change.ts';
import { isProjectFile, profileAt } from '../../core/config/files.ts';
import { resolveUpTo } from '../../core/config/resolve.ts';
import { ownFiles, type Setup } from '../../core/config/setup.ts';
import type { AccessBase, FileAnswers } from '../../core/forms/answers.ts';
import { DEFAULT_PERMISSIONS, PERMISSIONS_KEY, SANDBOX_MODE, SANDBOX_WORKSPACE_WRITE } from '../../core/keys/access.ts';
import { freeName } from '../../core/names.ts';
import { READ_ONLY, WORKSPACE, writesProject } from '../../core/sandbox/policy.ts';
import { oldStateGuards } from '../toolchains/index.ts';
import { hidesHome } from './ticks/home.ts';
import { isMadeProfile, madeProfile, PRIVATE, PROJECT_EDIT, PROJECT_EDIT_PROFILE } from './ticks/made-profile.ts';
import { asSeenBy, profileIn, type TickSite } from './ticks/tick.ts';

export const profileBase = (name: string): AccessBase => ({ system: DEFAULT_PERMISSIONS, name });

/** The permission profiles that `file` can select: its own, and those in lower layers and `requirements.toml`. */
export function visibleProfiles(setup: Setup, file: string): TomlTable {
  const { merged } = resolveUpTo(asSeenBy(setup, file), file);
  const entries = [setup.requirements.doc.data, merged].flatMap((data) => entriesAt(data, [PERMISSIONS_KEY]));
  // In `requirements.toml`, `permissions.filesystem` is not a profile: it holds deny rules for all profiles.
  return newTable(entries.filter(([name, value]) => name !== 'filesystem' && isTable(value)));
}

/** The edits that make a file select `base`. Only one of `sandbox_mode` and `default_permissions` remains. */
export function selectionEdits({ setup, file, data }: TickSite, base: AccessBase): Edit[] {
  const keepsOptions = base.system === SANDBOX_MODE || (base.system === 'default' && data[SANDBOX_MODE] === undefined);
  const isUndefined = base.name === PROJECT_EDIT && !visibleProfiles(setup, file)[PROJECT_EDIT];
  return [
    ...SELECTORS.map((key) => setOrRemove([key], key === base.system ? base.name : undefined)),
    ...(keepsOptions ? [] : [setOrRemove([SANDBOX_WORKSPACE_WRITE], undefined)]),
    ...(isUndefined ? [setOrRemove([PERMISSIONS_KEY, PROJECT_EDIT], PROJECT_EDIT_PROFILE)] : []),
  ];
}

/** Creates and selects a permission profile that extends the current access, to store options like `--deny`. */
export function newProfileEdits(site: TickSite): Edit[] {
  const { setup, file, given } = site;
  const { system, name: parent } = given.access;
  const isPrivate = system === 'default';
  const owner = profileAt(setup, file) ?? (isProjectFile(setup, file) ? 'team' : 'my');
  const ending = parent.startsWith(':') ? parent.slice(1) : 'access';
  const stem = [...(isPrivate && owner === 'my' ? [] : [owner]), ...(isPrivate ? [PRIVATE] : []), ending].join('-');
  const taken = visibleProfiles(setup, file);
  const name = freeName(stem, (candidate) => Boolean(taken[candidate]));
  const definition = setOrRemove([PERMISSIONS_KEY, name], madeProfile(parent, isPrivate));
  return [...selectionEdits(site, profileBase(name)), definition];
}

/** The access on which codex-setup built the file's permission profile. Undefined if the user wrote the profile. */
export function baseOfMade(site: TickSite): AccessBase | undefined {
  const [, name = ''] = site.profile ?? [];
  const profile = profileIn(site);
  if (!site.profile || !isMadeProfile(name, profile)) return undefined;
  if (name.includes(`${PRIVATE}-workspace`)) return { system: 'default' };
  return profileBase(stringAt(profile, ['extends']) ?? (writesProject(site.given.access) ? WORKSPACE : READ_ONLY));
}

/** Whether another permission profile or another config file depends on this file's permission profile. */
export function isUsedElsewhere({ setup, file, profile = [] }: TickSite): boolean {
  const [, name] = profile;
  return ownFiles(setup).some(({ path, doc: { data } }) => {
    const parents = entriesAt(data, [PERMISSIONS_KEY]).map(([, one]) => stringAt(one, ['extends']));
    if (path === file) return parents.includes(name);
    return [...parents, data[DEFAULT_PERMISSIONS]].includes(name) && !valueAt(data, [...profile, 'extends']);
  });
}

/** Whether the file's permission profile adds nothing to its parent. */
export function isBareProfile(site: TickSite): boolean {
  const { description, extends: parent, ...rest } = profileIn(site);
  return parent !== undefined && Object.keys(rest).length === 0;
}

/** Before `source` is merged into `target`, removes the keys of `target` that would override the access in `source`. */
export function rivalEdits(source: TomlTable, target: TomlTable): Edit[] {
  // A permission profile that hides the home folder must extend nothing, since its parent would read everything.
  const parents = entriesAt(source, [PERMISSIONS_KEY]).flatMap(([name, profile]) => {
    const parent = [PERMISSIONS_KEY, name, 'extends'];
    return hidesHome(profile) && valueAt(target, parent) !== undefined ? [parent, ...oldStateGuards(target)] : [];
  });
  const selectors = SELECTORS.some((key) => source[key] !== undefined) ? SELECTORS.map((key) => [key]) : [];
  const rivals = [...parents, ...selectors].filter((path) => valueAt(source, path) === undefined);
  return rivals.map((path) => setOrRemove(path, undefined));
}

/** The default Windows sandbox, if none is set. Only config.toml gets it, since it depends on the machine. */
export function defaultWindowsSandbox(setup: Setup, file: string): WindowsSandbox | undefined {
  if (setup.machine.platform !== 'win32' || file !== setup.user.path) return undefined;
  return resolveUpTo(setup, file).access.windowsSandbox === 'none' ? 'unelevated' : undefined;
}

/** Saves the chosen Windows sandbox. Choosing access also sets a default one, which Codex needs to enforce access. */
export function windowsSandboxEdits(setup: Setup, file: string, { windowsSandbox, access }: FileAnswers): Edit[] {
  const value = windowsSandbox ?? (access && defaultWindowsSandbox(setup, file));
  return value ? [{ op: 'set', path: WINDOWS_SANDBOX_KEY, value }] : [];
}
