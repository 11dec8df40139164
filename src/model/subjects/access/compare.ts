import type { Resolution } from '../../config/resolve.ts';
import { type Machine, resolvePath, shortPath } from '../../paths.ts';
import { listOf } from '../../words.ts';
import { asksLess, describeApproval } from '../approval/policy.ts';
import { nameRules } from './describe.ts';
import { exposures } from './exposure.ts';
import { grantAt, pathsOf, type Sites } from './grants.ts';
import { deniedBy, type Grant, isGlob, type PathRule, type SandboxPolicy, sameTarget } from './policy.ts';

/** Stand-ins, so that a comparison holds for any project and not only for this one. */
function anySites(machine: Machine): Sites {
  return { machine, project: resolvePath(machine, '/', ':project'), tmpdir: resolvePath(machine, '/', ':tmpdir') };
}

function nameOf(path: string, { machine, project, tmpdir }: Sites): string {
  if (path === tmpdir || path === '/tmp') return 'temp folders';
  if (path === project) return 'the project';
  if (path.startsWith(project)) return path.slice(project.length + 1);
  return path === '/' ? 'everything' : shortPath(machine, path);
}

/** The deny rules of `before` that no longer hold in `after`. */
export function lostDenials(before: SandboxPolicy, after: SandboxPolicy, machine: Machine): PathRule[] {
  const sites = anySites(machine);
  const shallower = (after.globDepth ?? Infinity) < (before.globDepth ?? 0);
  return deniedBy(before).filter((rule) => {
    if (deniedBy(after).some((kept) => sameTarget(kept, rule))) return shallower && rule.path.includes('**');
    return pathsOf(rule, before, sites).some((path) => grantAt(after, path, sites) !== 'deny');
  });
}

function newlyGranted(grant: Grant, before: SandboxPolicy, after: SandboxPolicy, sites: Sites): string[] {
  const wasLess = (path: string): boolean => ![grant, 'write'].includes(grantAt(before, path, sites));
  // A rule that was dropped can open a path as well as one that was added.
  const candidates = [after, { ...before, rules: before.rules.filter((rule) => rule.grant !== 'deny') }]
    .flatMap((sandbox) => sandbox.rules.flatMap((rule) => pathsOf(rule, sandbox, sites)))
    .filter((path) => !isGlob(path) && grantAt(after, path, sites) === grant && wasLess(path));
  return [...new Set(candidates.map((path) => nameOf(path, sites)))];
}

function reachesMoreHosts(before: SandboxPolicy, { network, domains }: SandboxPolicy): boolean {
  if (!network || !before.network) return network;
  if (!before.domains) return false;
  const { allowed, denied } = before.domains;
  return (
    !domains?.allowed.every((host) => allowed.includes(host)) || !denied.every((host) => domains.denied.includes(host))
  );
}

/** What commands can do in `after` that they could not in `before`, each as a short clause. */
export function widenings(before: SandboxPolicy, after: SandboxPolicy, machine: Machine): string[] {
  if (!before.sandboxed) return [];
  if (!after.sandboxed) return ['commands run with no sandbox'];
  const network = reachesMoreHosts(before, after)
    ? [`commands can reach ${before.network ? 'more of ' : ''}the network`]
    : [];
  // Most changes leave every path as it was, and comparing them one by one is slow.
  const [was, is] = [before, after].map(({ rules, roots, globDepth }) =>
    JSON.stringify([rules, roots, String(globDepth)]),
  );
  if (was === is) return network;
  const sites = anySites(machine);
  const readable = [
    ...nameRules(lostDenials(before, after, machine), machine),
    ...newlyGranted('read', before, after, sites),
  ];
  const writable = newlyGranted('write', before, after, sites);
  return [
    ...(readable.length > 0 ? [`commands can read ${listOf([...new Set(readable)])}`] : []),
    ...(writable.length > 0 ? [`commands can write to ${listOf(writable)}`] : []),
    ...network,
  ];
}

/** Every way in which `after` has more access than `before`, or asks less. */
export function loosenings(before: Resolution, after: Resolution): string[] {
  const { policy, automatic } = after.approval;
  return [
    ...widenings(before.access, after.access, after.setup.machine),
    ...exposures(before.merged, after.merged),
    ...(asksLess(before.approval.policy, policy) ? [`Codex asks ${describeApproval(policy)}`] : []),
    ...(automatic && !before.approval.automatic ? ['a model answers approval requests in your place'] : []),
  ];
}
