import { isWithin, type Machine, resolvePath } from '../../paths.ts';
import { type Grant, isGlob, type PathRule, type SandboxPolicy } from './policy.ts';

/** Where the names in rules point. */
export interface Sites {
  machine: Machine;
  project: string;
  tmpdir: string | undefined;
}

/** The absolute paths that a rule names, which may still hold a pattern. */
export function pathsOf(
  { path, inRoots }: PathRule,
  sandbox: SandboxPolicy,
  { machine, project, tmpdir }: Sites,
): string[] {
  const from = (base: string, text: string): string => resolvePath(machine, base, text.replace(/\/\*\*$/, ''));
  if (inRoots) return [project, ...sandbox.roots].map((root) => from(from(project, root), path));
  if (!path.startsWith(':')) return [from(project, path)];
  const [name, ...below] = path.split('/');
  const base = name === ':root' ? '/' : name === ':slash_tmp' ? '/tmp' : name === ':tmpdir' ? tmpdir : undefined;
  return base === undefined ? [] : [from(from(project, base), below.join('/'))];
}

/** The most specific rule wins; among equals a denial, and then a write. Patterns are not matched. */
export function grantAt(sandbox: SandboxPolicy, target: string, sites: Sites): Grant {
  const rank = { deny: 2, write: 1, read: 0 };
  const [winner] = sandbox.rules
    .flatMap((rule) => pathsOf(rule, sandbox, sites).map((path) => ({ path, grant: rule.grant })))
    .filter(({ path }) => !isGlob(path.replace(sites.project, '')) && isWithin(sites.machine.platform, path, target))
    .sort((a, b) => b.path.length - a.path.length || rank[b.grant] - rank[a.grant]);
  return winner?.grant ?? 'deny';
}
