import { applyToData, type Edit } from '../../../toml/edits.ts';
import {
  entriesAt,
  isTable,
  newTable,
  stringAt,
  stringsAt,
  type TomlTable,
  type TomlValue,
  valueAt,
} from '../../../toml/values.ts';
import { setOrRemove } from '../../config/change.ts';
import { isProjectFile, profileAt } from '../../config/files.ts';
import { mergeTables } from '../../config/layers.ts';
import { givenBy, inheritedBy } from '../../config/resolve.ts';
import { fileAt, ownFiles, type Setup } from '../../config/setup.ts';
import { hasMadeMark, madeAnswers, madeProfile, type Refinements, remakingEdits } from './definitions.ts';
import { isPlainProjectEdit, PROJECT_EDIT, type ProjectFile, projectEditEdits } from './env-files.ts';
import { deniedBy, grantOf, type PathRule, profilePolicy, READ_ONLY, type SandboxMode, WORKSPACE } from './policy.ts';

/** An answer to "what may Codex touch?" for one file. `default` writes no key. */
export type AccessChoice =
  | { system: 'default' }
  | {
      system: 'default_permissions';
      name: string;
      refine?: Refinements /** The project's environment files, for `project-edit` to hide. Without them its rules stay as they are. */;
      envFiles?: readonly ProjectFile[];
    }
  | { system: 'sandbox_mode'; name: SandboxMode; refine?: Refinements };

const remove = (...path: string[]): Edit => ({ op: 'remove', path });
const set = (path: string[], value: TomlValue): Edit => ({ op: 'set', path, value });

/** The edits that put `file` in exactly one permission system. */
export function accessEdits(setup: Setup, file: string, choice: AccessChoice): Edit[] {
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
  const leaving = [displace('default_permissions'), ...spareDefinition(setup, file)];
  if (choice.system === 'sandbox_mode') return [...leaving, ...sandboxModeEdits(choice.name, choice.refine)];
  const remaining = applyToData(data, leaving);
  // Codex will not start with definitions and no selector.
  const stranded =
    entriesAt(remaining, ['permissions']).length > 0 && inheritedBy(setup, file).access.system === 'default';
  return [
    ...leaving,
    remove('sandbox_mode'),
    ...(valueAt(remaining, ['sandbox_mode']) === undefined ? [] : [remove('sandbox_workspace_write')]),
    ...(stranded ? [{ op: 'commentOut', path: ['permissions'] } as const] : []),
  ];
}

function sandboxModeEdits(mode: SandboxMode, { network, writable }: Refinements = {}): Edit[] {
  const option = (key: string): string[] => ['sandbox_workspace_write', key];
  return [
    set(['sandbox_mode'], mode),
    ...(network === undefined ? [] : [set(option('network_access'), network)]),
    ...(writable ? [setOrRemove(option('writable_roots'), writable.length > 0 ? writable : undefined)] : []),
  ];
}

/** Takes `project-edit` out again when it is still as we wrote it and nothing else refers to it. */
function spareDefinition(setup: Setup, file: string): Edit[] {
  const path = ['permissions', PROJECT_EDIT];
  const isUsed = ownFiles(setup).some(({ path: other, doc }) => {
    const extended = entriesAt(doc.data, ['permissions']).map(([, profile]) => stringAt(profile, ['extends']));
    return extended.includes(PROJECT_EDIT) || (other !== file && doc.data.default_permissions === PROJECT_EDIT);
  });
  return !isUsed && isPlainProjectEdit(fileAt(setup, file).doc.data) ? [remove(...path)] : [];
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
  const kept = below.rules.map((rule): PathRule => (rule.grant === 'write' ? { ...rule, grant: 'read' } : rule));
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
  const network = refine.network === base?.network ? undefined : refine.network;
  if (network === undefined && !refine.writable?.length && !refine.denied?.length && kept.length === 0) {
    return [set(['default_permissions'], name), ...definition];
  }
  const made = madeName(setup, file, name);
  const writesProject = base !== undefined && grantOf(base, '.', true) === 'write';
  const profile = madeProfile(readsAll ? name : undefined, { ...refine, network }, kept, writesProject);
  const path = ['permissions', made];
  const old = valueAt(fileAt(setup, file).doc.data, path);
  return [set(['default_permissions'], made), ...definition, ...remakingEdits(path, old, profile)];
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
  const made = madeAnswers(data);
  if (made) return { system: 'default_permissions', ...made };
  const { system, name } = givenBy(setup, file).access;
  if (system === 'default') return { system };
  if (system === 'default_permissions') return { system, name };
  return {
    system,
    name: name as SandboxMode,
    refine: { writable: stringsAt(data, ['sandbox_workspace_write', 'writable_roots']) },
  };
}
