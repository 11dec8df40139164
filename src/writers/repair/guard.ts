import type { Change } from '../../model/core/config/change.ts';
import { type Effect, loosens, topicOf } from '../../model/core/config/effect.ts';
import { findFileKind, isProjectFile, profileAt } from '../../model/core/config/files.ts';
import { mergeTables } from '../../model/core/config/layers.ts';
import { launchesOf, type Resolution, type ResolutionPair, resolve } from '../../model/core/config/resolve.ts';
import { type ConfigFile, fileAt, type Setup, withFile } from '../../model/core/config/setup.ts';
import { DEFAULT_PERMISSIONS, PERMISSIONS_KEY, SANDBOX_WORKSPACE_WRITE } from '../../model/core/keys/access.ts';
import { SHELL_ENVIRONMENT_POLICY } from '../../model/core/keys/environment.ts';
import { KEY_ROWS } from '../../model/core/keys/facts.ts';
import { HOOKS_KEY } from '../../model/core/keys/hooks.ts';
import { LEGACY_PROFILE_KEY, LEGACY_PROFILES_KEY } from '../../model/core/keys/profiles.ts';
import { PROJECTS_KEY, TRUST_LEVEL } from '../../model/core/keys/trust.ts';
import { overlayPath } from '../../model/core/machine.ts';
import { canRunCommands } from '../../model/core/sandbox/policy.ts';
import { fits, shapeAt } from '../../model/core/schema.ts';
import { distinctEffects, effectsOf } from '../../model/engine/effects.ts';
import { losesPath } from '../../model/subjects/environment/index.ts';
import { startedHooks } from '../../model/subjects/hooks/index.ts';
import { isProfileName, type LegacyProfile, legacyProfiles } from '../../model/subjects/profiles/index.ts';
import { newTrustEffects } from '../../model/subjects/trust/index.ts';
import { isTable, type KeyPath, newTable, stringAt, type TomlTable, valueAt } from '../../toml/values.ts';

/** Keys that Codex obeys in a profile's own file, but has always ignored in a `[profiles.*]` table. */
export const NEVER_READ_IN_TABLES = [
  DEFAULT_PERMISSIONS,
  PERMISSIONS_KEY,
  SANDBOX_WORKSPACE_WRITE,
  SHELL_ENVIRONMENT_POLICY,
  PROJECTS_KEY,
];

export function withData(file: ConfigFile, data: TomlTable): ConfigFile {
  return { ...file, text: file.text ?? '', doc: { ...file.doc, data } };
}

/** Presents a `[profiles.NAME]` table as if it were a profile file. Line numbers still refer to `config.toml`. */
export function asOverlay({ user, machine }: Setup, { name, table, target }: LegacyProfile): ConfigFile {
  const originOf = (path: KeyPath) => user.doc.originOf([LEGACY_PROFILES_KEY, name, ...path]);
  const doc = { ...user.doc, data: table, originOf, lineOf: (path: KeyPath) => originOf(path)?.line };
  return { path: overlayPath(machine, target), text: '', doc };
}

/** Reads the config as older Codex releases did: `[profiles.*]` tables are profiles, and `profile` picks one. */
function asLastLoaded(setup: Setup): { setup: Setup; defaultProfile: string | undefined } {
  const legacy = legacyProfiles(setup);
  const tables = legacy.map((profile) => {
    const read = Object.entries(profile.table).filter(([key]) => !NEVER_READ_IN_TABLES.includes(key));
    return asOverlay(setup, { ...profile, table: newTable(read) });
  });
  const selecting = [...setup.overlays.values()].flatMap((file) => {
    const { data } = file.doc;
    const name = stringAt(data, [LEGACY_PROFILE_KEY]);
    if (name === undefined) return [];
    const selected = valueAt(data, [LEGACY_PROFILES_KEY, name]) ?? setup.overlays.get(name)?.doc.data;
    return isTable(selected) ? withData(file, mergeTables(data, selected)) : [];
  });
  const name = stringAt(setup.user.doc.data, [LEGACY_PROFILE_KEY]);
  return {
    setup: [...tables, ...selecting].reduce(withFile, setup),
    defaultProfile: legacy.find((profile) => profile.name === name)?.target ?? name,
  };
}

/** The top-level keys that control Codex's permissions and safeguards. A change to any other key cannot loosen them. */
const GUARDED_KEYS: ReadonlySet<unknown> = new Set([
  LEGACY_PROFILE_KEY,
  LEGACY_PROFILES_KEY,
  ...KEY_ROWS.flatMap(([key, { stricter, combined }]) => (stricter || combined ? key.split('.', 1) : [])),
]);

export function pathsOf(change: Change): KeyPath[] {
  return change.op === 'write' ? [[]] : change.op === 'move' ? [change.from, change.to] : [change.path];
}

export function mayChangeLimits(changes: readonly Change[]): boolean {
  return changes.flatMap(pathsOf).some(([key]) => key === undefined || GUARDED_KEYS.has(key));
}

/** Returns one copy of the setup per trust level, each in a made-up folder. Codex's defaults depend on trust. */
function inAnyFolder(setup: Setup): Setup[] {
  const folder = ':folder';
  return [undefined, 'trusted', 'untrusted'].map((level) => {
    const projects: TomlTable = level ? { [folder]: { [TRUST_LEVEL]: level } } : {};
    const user = withData(setup.user, { ...setup.user.doc.data, [PROJECTS_KEY]: projects });
    return { ...setup, user, project: { cwd: folder, root: folder, folders: [] } };
  });
}

/**
 * Resolves the config for each profile and folder that `files` can affect. Each result has the same map key before and
 * after a fix, so that the two can be compared.
 */
function waysToStart(written: Setup, files: readonly string[]): Map<string, Resolution> {
  const { setup, defaultProfile } = asLastLoaded(written);
  const onceTrusted = files.some((file) => isProjectFile(setup, file)) ? [{ ...setup, assumeTrust: true }] : [];
  const here = setup.project.folders.length > 0 ? [setup, ...onceTrusted] : [];
  const changed = files.map((file) => profileAt(setup, file));
  // If only profile files changed, check just those profiles and any whose `profile` key could select one of them.
  const isReached = (name: string): boolean =>
    changed.includes(undefined) ||
    changed.includes(name) ||
    written.overlays.get(name)?.doc.data[LEGACY_PROFILE_KEY] !== undefined;
  const profiles = [undefined, ...[...setup.overlays.keys()].filter((name) => isProfileName(name) && isReached(name))];
  return new Map(
    [...inAnyFolder(setup), ...here].flatMap((place, index) =>
      profiles.map((profile) => [`${index} ${profile ?? ''}`, resolve(place, profile ?? defaultProfile)] as const),
    ),
  );
}

/** Finds the project trust that a fix adds to `file`. `waysToStart` uses made-up trust entries, so it misses this. */
function trustGained(before: Setup, after: Setup, file: string): Effect[] {
  if (isProjectFile(after, file)) return [];
  const was = fileAt(before, file).doc.data;
  // Do not report a fix that only corrects a misspelt level, such as "untrustd", to "untrusted".
  const isMended = ({ key, after: level }: Effect): boolean => {
    const written = valueAt(was, key) ?? valueAt(was, key.slice(0, -1));
    return level === 'untrusted' && typeof written === 'string' && written !== 'trusted';
  };
  return newTrustEffects(was, fileAt(after, file).doc.data).filter((one) => !isMended(one));
}

/** Lists what a fix newly allows. Old `[profiles.*]` tables are read as the older Codex releases read them. */
export function effectsOfFix(changes: readonly Change[], before: Setup, after: Setup): Effect[] {
  const files = [...new Set(changes.map(({ file }) => file))];
  const earlier = waysToStart(before, files);
  const launches = [...waysToStart(after, files)].flatMap(([name, is]): ResolutionPair[] => {
    const was = earlier.get(name);
    return was ? [[was, is]] : [];
  });
  const effects = effectsOf(launches).filter(({ kind }) => kind !== 'trust');
  return distinctEffects([...files.flatMap((file) => trustGained(before, after, file)), ...effects]);
}

const launchesOnceTrusted = (before: Setup, after: Setup): ResolutionPair[] =>
  launchesOf({ ...before, assumeTrust: true }, { ...after, assumeTrust: true });

const KEYS_THAT_STOP_COMMANDS: readonly unknown[] = [DEFAULT_PERMISSIONS, PERMISSIONS_KEY, SHELL_ENVIRONMENT_POLICY];

/** Whether some profile could run commands before the changes, and can run none after them. */
export function stopsCommands(changes: readonly Change[], before: Setup, after: Setup): boolean {
  if (!changes.flatMap(pathsOf).some(([key]) => KEYS_THAT_STOP_COMMANDS.includes(key))) return false;
  const runsCommands = (launch: Resolution): boolean => canRunCommands(launch.access) && !losesPath(launch);
  return launchesOnceTrusted(before, after).some(([was, is]) => runsCommands(was) && !runsCommands(is));
}

/** Whether an effect is only a correction: it replaces an invalid value, or concerns a hook that already existed. */
function onlyMends({ kind, key, before }: Effect): boolean {
  if (before === undefined) return false;
  const shape = shapeAt(key);
  return kind === 'hook' || ((kind === 'guard' || kind === 'program') && shape !== undefined && !fits(shape, before));
}

/** Finds trusted hooks that did not run because of a config error, and that would run again after the changes. */
function hooksStartedBy(changes: readonly Change[], before: Setup, after: Setup): Effect[] {
  const touchesHooks = (change: Change): boolean =>
    findFileKind(after, change.file) === 'hooks' || pathsOf(change).some(([key]) => key === HOOKS_KEY);
  if (!changes.some(touchesHooks)) return [];
  return launchesOnceTrusted(before, after).flatMap(([was, is]) => startedHooks(was, is));
}

/**
 * Lists the effects of a fix that need the user's consent: a loosened safeguard, or a hook that starts to run. In a
 * project's file, a new program needs consent too, since the user trusted only the programs that the file ran before.
 */
export function loosenedBy(changes: readonly Change[], before: Setup, after: Setup): Effect[] {
  const inProject = changes.some(({ file }) => isProjectFile(after, file));
  const effects = inProject || mayChangeLimits(changes) ? effectsOfFix(changes, before, after) : [];
  const needsConsent = (effect: Effect): boolean =>
    (loosens(effect) || (inProject && topicOf(effect) === 'programs')) && !onlyMends(effect);
  return distinctEffects([...effects.filter(needsConsent), ...hooksStartedBy(changes, before, after)]);
}
