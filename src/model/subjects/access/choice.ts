import { applyToData, type Edit } from '../../../toml/edits.ts';
import {
  entriesAt,
  isTable,
  namesAt,
  newTable,
  type TomlTable,
  type TomlValue,
  valueAt,
} from '../../../toml/values.ts';
import { type FileChange, setOrRemove } from '../../config/change.ts';
import { isProjectFile, profileAt } from '../../config/files.ts';
import { mergeTables } from '../../config/layers.ts';
import { givenBy, inheritedBy } from '../../config/resolve.ts';
import { fileAt, type Setup } from '../../config/setup.ts';
import { shortPath } from '../../paths.ts';
import { hidesSecretVariables } from '../environment/secrets.ts';
import { cachesFolder, needingCaches } from '../toolchains/caches.ts';
import { cachedIn } from '../toolchains/variables.ts';
import { allowsCommits, commitChanges } from './commit.ts';
import { companionEdits } from './companions.ts';
import { hasMadeMark, madeProfile, needsProxy, type Refinements, remakingEdits } from './definitions.ts';
import { envRules, envRulesIn, PROJECT_EDIT, type ProjectFile, projectEditEdits, searchesDeep } from './env-files.ts';
import { hiddenHomeRules } from './hidden-home.ts';
import {
  deniedBy,
  GUARDED_FOLDERS,
  grantOf,
  type PathRule,
  profilePolicy,
  READ_ONLY,
  readsProject,
  rulesIn,
  type SandboxMode,
  WORKSPACE,
} from './policy.ts';
import { madeAnswers, modeAnswers, ticked } from './saved-answers.ts';
import { spareDefinition, spareMade } from './spare.ts';
import { canGuardState, STATE_GUARD } from './state-guard.ts';
import { costNotes } from './ticks.ts';

/** An answer to "what may Codex touch?" for one file. `default` writes no key. */
export type AccessChoice =
  | { system: 'default' }
  | {
      system: 'default_permissions';
      name: string;
      refine?: Refinements;
      /** The project's environment files, to hide. Without them the rules for such files stay as they are. */
      envFiles?: readonly ProjectFile[];
    }
  | { system: 'sandbox_mode'; name: SandboxMode; refine?: Refinements };

const remove = (...path: string[]): Edit => ({ op: 'remove', path });
const set = (path: string[], value: TomlValue): Edit => ({ op: 'set', path, value });

/** The edits to `file` for a choice. The rule for commits is in another file: see `accessFileChanges`. */
export function accessEdits(setup: Setup, file: string, choice: AccessChoice): Edit[] {
  const refine = refinementsOf(choice);
  const selection = selectionEdits(setup, file, choice);
  return [...selection, ...companionEdits(setup, file, selection, refine)];
}

export function accessFileChanges(setup: Setup, file: string, choice: AccessChoice): FileChange[] {
  return commitChanges(setup, file, refinementsOf(choice).allow?.includes('commit') === true);
}

export const refinementsOf = (choice: AccessChoice): Refinements =>
  (choice.system !== 'default' && choice.refine) || {};

/** The folder to grant for caches. There is none to grant when no toolchain needs it. */
function cachesFor(setup: Setup, file: string, refine: Refinements): string | undefined {
  if (!refine.allow?.includes('caches')) return undefined;
  const use = refine.network || refine.hosts?.length ? 'downloads' : needsProxy(refine) ? 'sockets' : 'none';
  const isNeeded = needingCaches(setup, use).length + cachedIn(fileAt(setup, file).doc.data).length > 0;
  return isNeeded ? cachesFolder(setup) : undefined;
}

/** The edits that put `file` in exactly one permission system. */
function selectionEdits(setup: Setup, file: string, choice: AccessChoice): Edit[] {
  const { data } = fileAt(setup, file).doc;
  // The new selector takes over the line of the old one, and so its comments.
  const displace = (rival: string): Edit =>
    choice.system !== 'default' && data[rival] !== undefined && data[choice.system] === undefined
      ? { op: 'move', from: [rival], to: [choice.system] }
      : remove(rival);
  if (choice.system === 'default_permissions') {
    return [
      displace('sandbox_mode'),
      remove('sandbox_workspace_write'),
      ...profileEdits(setup, file, choice),
      ...(choice.name === PROJECT_EDIT ? [] : spareDefinition(setup, file)),
    ];
  }
  const leaving = [
    displace('default_permissions'),
    ...spareDefinition(setup, file),
    ...spareMade(setup, file, undefined),
  ];
  if (choice.system === 'sandbox_mode')
    return [...leaving, ...sandboxModeEdits(setup, file, choice.name, choice.refine)];
  const remaining = applyToData(data, leaving);
  // Codex will not start with definitions and no selector.
  const stranded =
    namesAt(remaining, ['permissions']).length > 0 && inheritedBy(setup, file).access.system === 'default';
  return [
    ...leaving,
    remove('sandbox_mode'),
    ...(valueAt(remaining, ['sandbox_mode']) === undefined ? [] : [remove('sandbox_workspace_write')]),
    ...(stranded ? [{ op: 'commentOut', path: ['permissions'] } as const] : []),
  ];
}

function sandboxModeEdits(setup: Setup, file: string, mode: SandboxMode, refine: Refinements = {}): Edit[] {
  const option = (key: string): string[] => ['sandbox_workspace_write', key];
  const saved = modeAnswers(fileAt(setup, file).doc.data);
  const { network, writable } = refine;
  const caches = cachesFor(setup, file, refine);
  const roots = [...(writable ?? saved.writable ?? []), ...(caches ? [caches] : [])];
  const changesRoots = writable || caches || saved.allow?.length;
  return [
    set(['sandbox_mode'], mode),
    ...(network === undefined ? [] : [set(option('network_access'), network)]),
    ...(changesRoots ? [setOrRemove(option('writable_roots'), roots.length > 0 ? roots : undefined)] : []),
  ];
}

/** The definitions that `file` can refer to: its own, over those of the layers below. */
export function visibleDefinitions(setup: Setup, file: string): TomlTable {
  // A project's file is shared, so it cannot count on what one person has defined.
  const below = inheritedBy(setup, file).layers.filter(({ kind }) => kind !== 'user' || !isProjectFile(setup, file));
  const sources = [setup.requirements.doc.data, ...below.map(({ data }) => data), fileAt(setup, file).doc.data];
  const definitions = sources
    .map((data) => newTable(entriesAt(data, ['permissions'])))
    .reduce((lower, upper) => mergeTables(lower, upper));
  // In `requirements.toml`, `filesystem` holds denials for every profile.
  return {
    permissions: newTable(
      Object.entries(definitions).filter(([name, value]) => name !== 'filesystem' && isTable(value)),
    ),
  };
}

/** The name for the one profile that we make for a file. A profile of the user's own is never overwritten. */
function madeName(setup: Setup, file: string, base: string): string {
  const stem = profileAt(setup, file) ?? (isProjectFile(setup, file) ? 'project' : 'custom');
  const visible = visibleDefinitions(setup, file);
  for (let count = 1; ; count++) {
    const name = count === 1 ? stem : `${stem}-${count}`;
    const isOurs = name !== base && hasMadeMark(valueAt(fileAt(setup, file).doc.data, ['permissions', name]));
    if (isOurs || (name !== PROJECT_EDIT && valueAt(visible, ['permissions', name]) === undefined)) return name;
  }
}

/** The built-in read-only profile reads everything, so a file that narrows access repeats the limits of those below. */
function readLimitsBelow(setup: Setup, file: string): { kept: PathRule[]; readsAll: boolean } {
  const below = inheritedBy(setup, file).access;
  if (below.system !== 'default_permissions') return { kept: [], readsAll: true };
  if ((grantOf(below, ':root') ?? 'deny') !== 'deny') return { kept: deniedBy(below), readsAll: true };
  // Nothing is left to guard, and a rule for a folder that another sandbox makes and removes can fail the start.
  const isGuard = ({ path, inRoots, grant }: PathRule): boolean =>
    readsProject(below) && inRoots && grant === 'read' && GUARDED_FOLDERS.includes(path);
  const kept = below.rules
    .filter((rule) => !isGuard(rule))
    .map((rule): PathRule => (rule.grant === 'write' ? { ...rule, grant: 'read' } : rule));
  return { kept, readsAll: false };
}

function profileEdits(
  setup: Setup,
  file: string,
  { name, refine = {}, envFiles }: Extract<AccessChoice, { system: 'default_permissions' }>,
): Edit[] {
  const visible = visibleDefinitions(setup, file);
  const definition = name === PROJECT_EDIT && envFiles ? projectEditEdits(setup, file, visible, envFiles) : [];
  const { kept, readsAll } = name === READ_ONLY ? readLimitsBelow(setup, file) : { kept: [], readsAll: true };
  const base = profilePolicy(name, applyToData(visible, definition));
  const writesProject = base !== undefined && grantOf(base, '.', true) === 'write';
  const made = madeName(setup, file, name);
  const path = ['permissions', made];
  const old = valueAt(fileAt(setup, file).doc.data, path) as TomlTable | undefined;
  const caches = cachesFor(setup, file, refine);
  const limitsReads = refine.hide?.includes('home') && readsAll;
  const hidesEnv = refine.hide?.includes('env-files') && name !== PROJECT_EDIT;
  // Where reads are limited, the same rule would uncover logins.
  const guardsState = caches && name === WORKSPACE && !limitsReads && canGuardState(setup);
  const rules: PathRule[] = [
    ...(limitsReads ? hiddenHomeRules(setup, writesProject) : []),
    ...kept,
    ...(caches ? [{ path: shortPath(setup.machine, caches), inRoots: false, grant: 'write' } as const] : []),
    ...(guardsState ? [STATE_GUARD] : []),
    ...(hidesEnv ? envRules(setup, file, envRulesIn(old), envFiles) : []),
  ];
  // An open network has to stay on record beside the localhost tick, which would otherwise limit it.
  const network =
    refine.network === base?.network && !needsProxy({ ...refine, network: false }) ? undefined : refine.network;
  const profile = madeProfile(
    readsAll && !limitsReads ? name : undefined,
    { ...refine, network },
    rules,
    writesProject,
  );
  if (!profile.filesystem && !profile.workspace_roots && !profile.network) {
    return [set(['default_permissions'], name), ...definition, ...spareMade(setup, file, name)];
  }
  const depth = [...path, 'filesystem', 'glob_scan_max_depth'];
  const isShallow = hidesEnv && !searchesDeep([...rulesIn(profile), ...(base?.rules ?? [])]);
  const wasShallow = valueAt(old, depth.slice(2)) === 1n && valueAt(profile, depth.slice(2)) === undefined;
  return [
    set(['default_permissions'], made),
    ...definition,
    ...remakingEdits(path, old, profile),
    ...(isShallow || wasShallow ? [setOrRemove(depth, isShallow ? 1n : undefined)] : []),
  ];
}

/** Read-only or project-writing access for an overlay, in the permission system of the layers below it. */
export function followingBase(setup: Setup, file: string, access: 'read' | 'write'): AccessChoice {
  const { system } = inheritedBy(setup, file).access;
  if (system === 'sandbox_mode') return { system, name: access === 'read' ? 'read-only' : 'workspace-write' };
  return { system: 'default_permissions', name: access === 'read' ? READ_ONLY : WORKSPACE };
}

/** The file's access as it stands, as a choice that can be refined further. */
export function currentAccess(setup: Setup, file: string): AccessChoice {
  const { data } = fileAt(setup, file).doc;
  const withTicksBeside = ({ allow = [], hide = [], ...rest }: Refinements): Refinements => ({
    ...rest,
    allow: [...allow, ...ticked({ commit: allowsCommits(setup, file) })],
    hide: [...hide, ...ticked({ 'env-vars': hidesSecretVariables(data) })],
  });
  const made = madeAnswers(data);
  if (made) return { system: 'default_permissions', name: made.name, refine: withTicksBeside(made.refine) };
  const { system, name } = givenBy(setup, file).access;
  if (system === 'default') return { system };
  if (system === 'default_permissions') return { system, name, refine: withTicksBeside({}) };
  return { system, name: name as SandboxMode, refine: withTicksBeside(modeAnswers(data)) };
}

/** The costs that `choice` adds to what `file` has in `setup`. */
export const addedCosts = (setup: Setup, file: string, choice: AccessChoice): string[] =>
  costNotes(refinementsOf(choice), refinementsOf(currentAccess(setup, file)));
