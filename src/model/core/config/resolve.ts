import { formatKey } from '../../../toml/keys.ts';
import { sameValue, stringAt, type TomlTable, type TomlValue, valueAt } from '../../../toml/values.ts';
import type { Place } from '../failure.ts';
import { DEFAULT_PERMISSIONS, SANDBOX_WORKSPACE_WRITE } from '../keys/access.ts';
import { APPROVAL_POLICY, APPROVALS_REVIEWER } from '../keys/approval.ts';
import { MCP_SERVERS } from '../keys/mcp.ts';
import { MODEL_KEY, MODEL_REASONING_EFFORT } from '../keys/models.ts';
import { LEGACY_PROFILES_KEY } from '../keys/profiles.ts';
import { shortPlace } from '../machine.ts';
import { type Access, resolveAccess, SELECTORS, withWindowsSandbox } from './access.ts';
import { normalPolicy } from './approval.ts';
import { isProjectFile, profileAt } from './files.ts';
import { addsUp, originsOf, type Stack, stackOf } from './layers.ts';
import { reviewCap, ruledOutBy, serverCap, underRequirements, valueCap } from './requirements.ts';
import { missingFile, type ProjectFolder, type Setup, withFile } from './setup.ts';
import { folderTrust } from './trust.ts';

interface Approval {
  policy: TomlValue;
  /** Whether a model answers Codex's approval requests in place of the user. */
  automatic: boolean;
  cappedBy?: Place;
}

/** What Codex would do if started in the setup's folder, with or without a profile. Also called a launch. */
export interface Resolution extends Stack {
  setup: Setup;
  profile: string | undefined;
  /** The configured model. Undefined means that Codex picks its default. */
  model: string | undefined;
  effort: string | undefined;
  /** The merged config, with the values that an administrator's `requirements.toml` forces. */
  effective: TomlTable;
  approval: Approval;
  access: Access;
}

function resolveApproval({ merged, trust }: Stack, setup: Setup): Approval {
  const { requirements } = setup;
  const policy = valueAt(merged, [APPROVAL_POLICY]) ?? (trust?.level === 'untrusted' ? 'untrusted' : 'on-request');
  const cap = valueCap(requirements, [APPROVAL_POLICY], policy);
  const reviewer = stringAt(merged, [APPROVALS_REVIEWER]) ?? 'user';
  const isReviewed = reviewCap(setup, stringAt(merged, [MODEL_KEY])) !== undefined;
  const automatic =
    isReviewed || (valueCap(requirements, [APPROVALS_REVIEWER], reviewer)?.fallback ?? reviewer) !== 'user';
  return { policy: normalPolicy(cap?.fallback ?? policy), automatic, cappedBy: cap };
}

export function resolve(setup: Setup, profile?: string): Resolution {
  const stack = stackOf(setup, profile);
  const effective = underRequirements(stack.merged, setup.requirements);
  return {
    ...stack,
    effective,
    setup,
    profile,
    model: stringAt(stack.merged, [MODEL_KEY]),
    effort: stringAt(stack.merged, [MODEL_REASONING_EFFORT]),
    approval: resolveApproval(stack, setup),
    access: withWindowsSandbox(resolveAccess({ ...stack, merged: effective }, setup), setup, effective),
  };
}

/** Resolves plain `codex` first, then `codex --profile NAME` for each profile. */
export function resolveAll(setup: Setup): Resolution[] {
  return [undefined, ...setup.overlays.keys()].map((profile) => resolve(setup, profile));
}

/** One way of starting Codex, resolved before and after a change. */
export type ResolutionPair = readonly [before: Resolution, after: Resolution];

/** Resolves plain `codex` and each `codex --profile NAME`, both before and after a change. */
export function launchesOf(before: Setup, after: Setup): ResolutionPair[] {
  return [undefined, ...after.overlays.keys()].map((profile) => [resolve(before, profile), resolve(after, profile)]);
}

/** The user's own settings, as they apply in a folder that has no `.codex` and no trust entry. */
export function outsideProjects(setup: Setup): Setup {
  return { ...setup, project: { cwd: '', root: '', folders: [] } };
}

/** Merges `file` over the lower-priority config files, ignoring higher ones. A project's file counts as trusted. */
export function resolveUpTo(setup: Setup, file: string): Resolution {
  if (!isProjectFile(setup, file)) return resolve(outsideProjects(setup), profileAt(setup, file));
  const folders = setup.project.folders.filter(({ config }) => config.path.length <= file.length);
  return resolve({ ...setup, assumeTrust: true, project: { ...setup.project, folders } });
}

/** Resolves only the config files of lower priority than `file`, to show the values that `file` inherits. */
export function resolveBelow(setup: Setup, file: string): Resolution {
  return resolveUpTo(withFile(setup, missingFile(file)), file);
}

/** The `.codex` folders that Codex reads, with or without a `config.toml`. */
export function loadedFolders({ setup, merged }: Resolution): ProjectFolder[] {
  const { machine, project, assumeTrust } = setup;
  return project.folders.filter(
    ({ dir }) => assumeTrust || folderTrust(machine.platform, merged, project, dir)?.level === 'trusted',
  );
}

/** The line of `requirements.toml` that rules out this value for `path`, if any. */
export function bannedBy(
  { access, setup, merged }: Resolution,
  path: readonly string[],
  value: TomlValue,
): Place | undefined {
  const [key, name = ''] = path;
  if (SELECTORS.some((selector) => selector === key)) return access.cappedBy;
  if (key === MCP_SERVERS) return serverCap(setup.requirements, name, valueAt(merged, [key, name]) ?? {});
  return valueCap(setup.requirements, path, value);
}

/** Why Codex ignores this value even though no file overrides it. For example, `requirements.toml` may forbid it. */
export function whyOverruled(resolution: Resolution, path: readonly string[], value: TomlValue): string | undefined {
  const { access, setup } = resolution;
  const at = (place: Place): string => shortPlace(setup.machine, place);
  const [key] = path;
  const ban = bannedBy(resolution, path, value);
  if (ban) return ruledOutBy(setup.machine, ban);
  if (key === LEGACY_PROFILES_KEY) return 'Codex no longer reads [profiles] tables';

  const [winner] = access.selections;
  const isSelector = SELECTORS.some((selector) => selector === key);
  if (isSelector && winner && winner.key !== key) return `${at(winner)} sets ${winner.key}, which wins`;
  if (key !== SANDBOX_WORKSPACE_WRITE) return undefined;
  if (access.system === DEFAULT_PERMISSIONS)
    return `${winner ? at(winner) : 'a requirement'} selects a permission profile, so it counts only with \`codex -s workspace-write\` or \`--approve-for-me\``;
  if (!winner) return resolution.trust?.level ? undefined : 'Codex is read-only until the project is trusted';
  return access.name === 'workspace-write' ? undefined : `${at(winner)} selects ${access.name}, not workspace-write`;
}

/** Why the value that `file` sets at `path` has no effect, as a clause such as "the project is not trusted". */
export function whyNoEffect(resolution: Resolution, file: string, path: readonly string[]): string | undefined {
  const layer = resolution.layers.find((known) => known.file.path === file);
  const value = valueAt(layer?.data, path);
  if (!layer || value === undefined) return undefined;
  if (layer.skipped) return layer.skipped;
  const [winner] = originsOf(resolution, path);
  if (winner && !addsUp(path) && !sameValue(winner.value, value)) {
    return `${shortPlace(resolution.setup.machine, winner)} sets ${formatKey(path)} too, and wins`;
  }
  return whyOverruled(resolution, path, value);
}
