import { formatKey } from '../../../toml/keys.ts';
import { isTable, type KeyPath, startsWith, stringsAt, type TomlTable, valueAt } from '../../../toml/values.ts';
import { type Comparison, changedKeys, type Effect, type EffectWords, judgeKey } from '../../core/config/effect.ts';
import { mergeTables } from '../../core/config/layers.ts';
import type { Resolution } from '../../core/config/resolve.ts';
import { ALLOW_LOCAL_BINDING, PERMISSIONS_KEY, SANDBOX_WORKSPACE_WRITE } from '../../core/keys/access.ts';
import { factsAt } from '../../core/keys/facts.ts';
import { type Machine, resolvePath, shortPath } from '../../core/machine.ts';
import { grantAt, inAnyProject, rulePaths, type Sites } from '../../core/sandbox/grants.ts';
import {
  ACCESS_KEYS,
  denyRules,
  exactGrant,
  type Grant,
  isGlob,
  type PathRule,
  PROXY_FEATURE,
  proxyIsOn,
  type SandboxPolicy,
  sameTarget,
  selectedChain,
} from '../../core/sandbox/policy.ts';
import { listOf } from '../../core/words.ts';
import { nameRules } from './describe.ts';
import { LANDLOCK } from './sandbox-trial.ts';

const KEYS = [...ACCESS_KEYS.map((key) => [key]), PROXY_FEATURE, LANDLOCK];

export const isAccessKey = (path: KeyPath): boolean => KEYS.some((key) => startsWith(path, key));

/** Extracts the access settings, to tell whether a save changes them. A project's trust is not one of the settings. */
export function accessValuesOf({ merged, access }: Resolution): TomlTable {
  return { winner: access.system, values: KEYS.map((key) => valueAt(merged, key) ?? []) };
}

/** Placeholder paths for the project and the temp folder, so that a comparison is valid for any project. */
function anySites(machine: Machine): Sites {
  return { ...inAnyProject(machine), tmpdir: resolvePath(machine, '/', ':tmpdir') };
}

function nameOf(path: string, { machine, project, tmpdir }: Sites): string {
  if (path === tmpdir || path === '/tmp') return 'temp folders';
  if (path === project) return 'the project';
  if (path.startsWith(project)) return path.slice(project.length + 1);
  return path === '/' ? 'everything' : shortPath(machine, path);
}

/** The deny rules of `before` whose paths `after` leaves readable, in whole or in part. */
export function lostDenials(before: SandboxPolicy, after: SandboxPolicy, machine: Machine): PathRule[] {
  const sites = anySites(machine);
  const shallower = (after.globDepth ?? Infinity) < (before.globDepth ?? 0);
  return denyRules(before).filter((rule) => {
    if (denyRules(after).some((kept) => sameTarget(kept, rule))) return shallower && rule.path.includes('**');
    return rulePaths(rule, before, sites).some((path) => grantAt(after, path, sites) !== 'deny');
  });
}

/** Lists the paths that gain the permission `grant` (read or write) between `before` and `after`. */
function newlyGranted(grant: Grant, before: SandboxPolicy, after: SandboxPolicy, sites: Sites): string[] {
  const wasLess = (path: string): boolean => ![grant, 'write'].includes(grantAt(before, path, sites));
  // Only Codex knows the paths behind a name such as `:minimal`, so compare those rules by name.
  const unplaced = after.rules
    .filter((rule) => grant === 'write' && rule.grant === grant && rulePaths(rule, after, sites).length === 0)
    .flatMap(({ path }) => (exactGrant(before, path) === grant ? [] : path));
  // Check the paths of the old rules too: removing a rule can open a path, just as adding one can.
  const placed = [after, { ...before, rules: before.rules.filter((rule) => rule.grant !== 'deny') }]
    .flatMap((sandbox) => sandbox.rules.flatMap((rule) => rulePaths(rule, sandbox, sites)))
    .filter((path) => !isGlob(path) && grantAt(after, path, sites) === grant && wasLess(path));
  return [...unplaced, ...placed.map((path) => nameOf(path, sites))];
}

/** Reports wider network access. The returned `Effect` says if the network was already on, and lists the new hosts. */
function moreNetwork(before: SandboxPolicy, { network, domains }: SandboxPolicy): Effect[] {
  if (!network || domains?.allowed.length === 0 || (before.network && !before.domains)) return [];
  const { allowed = [], denied = [] } = (before.network && before.domains) || {};
  const added = domains?.allowed.filter((host) => !allowed.includes(host)) ?? [];
  const isNoMore =
    before.network && added.length === 0 && domains && denied.every((host) => domains.denied.includes(host));
  return isNoMore ? [] : [{ kind: 'network', key: [], before: before.network, after: added }];
}

/** Lists what commands can read, write or reach under `after` that they could not under `before`. */
export function widenings(before: SandboxPolicy, after: SandboxPolicy, machine: Machine): Effect[] {
  if (!before.sandboxed) return [];
  if (!after.sandboxed) return [{ kind: 'no-sandbox', key: [] }];
  // Most changes leave every path as it was, and comparing them one by one is slow.
  const pathsOf = ({ rules, roots, globDepth }: SandboxPolicy) => JSON.stringify([rules, roots, String(globDepth)]);
  if (pathsOf(before) === pathsOf(after)) return moreNetwork(before, after);
  const undenied = nameRules(lostDenials(before, after, machine), machine);
  const places = (['read', 'write'] as const).flatMap((kind): Effect | [] => {
    const names = [...(kind === 'read' ? undenied : []), ...newlyGranted(kind, before, after, anySites(machine))];
    return names.length > 0 ? { kind, key: [], after: [...new Set(names)] } : [];
  });
  return [...places, ...moreNetwork(before, after)];
}

/** The merged `network` tables of the selected permission profile and of the profiles that it extends. */
function networkOptions(launch: Resolution): TomlTable {
  const tables = selectedChain(launch).map((name) => valueAt(launch.merged, [PERMISSIONS_KEY, name, 'network']));
  return tables.filter(isTable).reduceRight((lower, upper) => mergeTables(lower, upper), {});
}

/** Reports proxy options that start to apply because the network is switched on or the profile changes. */
function newProxyOptions(before: Resolution, after: Resolution): Effect[] {
  const { network, sandboxed, name, domains } = after.access;
  if (!network || !sandboxed || !before.access.sandboxed) return [];
  const table = [PERMISSIONS_KEY, name, 'network'];
  const startsProxy = domains !== undefined && !before.access.network;
  if (!startsProxy && selectedChain(before).join() === selectedChain(after).join()) return [];
  const ofFeature = valueAt(after.merged, PROXY_FEATURE);
  return [
    ...changedKeys(startsProxy ? {} : networkOptions(before), networkOptions(after), table),
    ...(startsProxy && isTable(ofFeature) ? changedKeys({}, ofFeature, PROXY_FEATURE) : []),
  ].flatMap((changed) => (factsAt(changed.key).combined ? [] : judgeKey(changed)));
}

export const compareAccess: Comparison = (before, after) => {
  const effects = [...widenings(before.access, after.access, after.setup.machine), ...newProxyOptions(before, after)];
  const losesProxy = proxyIsOn(before.merged) && !proxyIsOn(after.merged);
  return losesProxy ? [...effects, { kind: 'guard', key: PROXY_FEATURE, before: true, after: false }] : effects;
};

/** Returns a function that says whether a config key has any effect on access under `resolution`. */
function inForceIn(resolution: Resolution): (key: string[]) => boolean {
  const { access } = resolution;
  const selected = new Set(selectedChain(resolution));
  return ([table, name = '', , option]) => {
    if (table === SANDBOX_WORKSPACE_WRITE) return access.system === 'default' || access.name === 'workspace-write';
    if (table !== PERMISSIONS_KEY) return access.system === table;
    return selected.has(name) && (option !== 'domains' || (access.network && access.domains !== undefined));
  };
}

/**
 * Reports changes to access settings that are not in use, such as an unselected permission profile. We ask for consent
 * here because nothing would ask when the settings are selected later.
 */
export function compareIdleAccess(before: Resolution, after: Resolution, resolutions: readonly Resolution[]): Effect[] {
  const changed = ACCESS_KEYS.flatMap((key) => changedKeys(before.merged[key], after.merged[key], [key])).filter(
    ({ key, after: value }) => value !== undefined && factsAt(key).combined,
  );
  const tests = changed.length > 0 ? resolutions.map(inForceIn) : [];
  return changed
    .filter(({ key }) => !tests.some((isInForce) => isInForce(key)))
    .flatMap(judgeKey)
    .map((effect) => ({ ...effect, kind: 'other' }));
}

const names = ({ after }: Effect): string => listOf(stringsAt(after, []));

export const ACCESS_WORDS: EffectWords = {
  'no-sandbox': () => 'commands run with no sandbox',
  read: (effect) => `commands can read ${names(effect)}`,
  write: (effect) => `commands can write to ${names(effect)}`,
  network: (effect) =>
    `commands can reach ${effect.before ? 'more of ' : ''}the network${names(effect) && `: ${names(effect)}`}`,
  'limited-proxy': () => 'mode = "limited" applies, so a request that sends data, such as a POST, is refused',
  guard: ({ key, after }) =>
    key.at(-1) === ALLOW_LOCAL_BINDING && after === true
      ? `commands can run and reach servers on localhost (${formatKey(key)})`
      : undefined,
};
