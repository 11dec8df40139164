import { isWithin, type Machine, pathsOn, resolvePath } from '../machine.ts';
import { patternTest } from './patterns.ts';
import { denyRules, type Grant, isGlob, type PathRule, type SandboxPolicy } from './policy.ts';

/** The folders that a sandbox rule's relative paths, `~` and `:tmpdir` are resolved against. */
export interface Sites {
  machine: Machine;
  project: string;
  tmpdir?: string;
}

/** Uses a made-up project folder, so that sandbox rules can be judged without a real project. */
export const inAnyProject = (machine: Machine): Sites => ({ machine, project: resolvePath(machine, '/', ':project') });

/** The absolute paths that a sandbox rule applies to. They may still contain wildcards. */
export function rulePaths({ path, inRoots }: PathRule, sandbox: SandboxPolicy, sites: Sites): string[] {
  const { machine, project, tmpdir } = sites;
  const from = (base: string, text: string): string => {
    const resolved = resolvePath(machine, base, text.replace(/\/\*\*$/, ''));
    // On macOS, /tmp, /var and /etc are links into /private, and Codex's sandbox follows them.
    return machine.platform === 'darwin' ? resolved.replace(/^\/(tmp|var|etc)(?=\/|$)/, '/private/$1') : resolved;
  };
  if (inRoots) return [project, ...sandbox.roots].map((root) => from(from(project, root), path));
  if (!path.startsWith(':')) return [from(project, path)];
  const [name, ...below] = path.split('/');
  const base = name === ':root' ? '/' : name === ':slash_tmp' ? '/tmp' : name === ':tmpdir' ? tmpdir : undefined;
  return base === undefined ? [] : [from(from(project, base), below.join('/'))];
}

/**
 * Builds a function that says whether a path is denied, readable or writable. Wildcard rules are ignored. The rule with
 * the longest path wins, and on a tie `deny` beats `write`, which beats `read`.
 */
function grantsOf(sandbox: SandboxPolicy, sites: Sites): (target: string) => Grant {
  const rank = { deny: 2, write: 1, read: 0 };
  const ranked = sandbox.rules
    .flatMap((rule) => rulePaths(rule, sandbox, sites).map((path) => ({ path, grant: rule.grant })))
    .filter(({ path }) => !isGlob(path.replace(sites.project, '')))
    .sort((a, b) => b.path.length - a.path.length || rank[b.grant] - rank[a.grant]);
  return (target) => ranked.find(({ path }) => isWithin(sites.machine.platform, path, target))?.grant ?? 'deny';
}

export const grantAt = (sandbox: SandboxPolicy, target: string, sites: Sites): Grant =>
  grantsOf(sandbox, sites)(target);

/** Builds a test of whether deny rules cover a file. Patterns are compiled once, since callers test many files. */
export function coveredBy(sandbox: SandboxPolicy, sites: Sites, rules = denyRules(sandbox)): (file: string) => boolean {
  const { sep } = pathsOn(sites.machine.platform);
  const slashed = (path: string): string => path.replaceAll(sep, '/');
  const tests = rules.flatMap((rule) =>
    rulePaths(rule, sandbox, sites)
      .map(slashed)
      .map((path) => {
        if (isGlob(rule.path)) return patternTest(path + (rule.path.endsWith('/**') ? '/**' : ''));
        return (file: string): boolean => file === path || file.startsWith(`${path}/`);
      }),
  );
  return (file) => {
    const path = slashed(file);
    return tests.some((test) => test(path));
  };
}

/** Builds a test of whether a wildcard deny rule matches a path. Codex does not hide a symlink even if it matches. */
export function deniedByPattern(sandbox: SandboxPolicy, sites: Sites): (file: string) => boolean {
  const patterns = denyRules(sandbox).filter(({ path }) => isGlob(path));
  return coveredBy(sandbox, sites, patterns);
}

/** Builds a test of whether the sandbox's rules keep commands from reading a file. */
export function hiddenFrom(sandbox: SandboxPolicy, sites: Sites): (file: string) => boolean {
  const [isMatched, grantFor] = [deniedByPattern(sandbox, sites), grantsOf(sandbox, sites)];
  return (file) => isMatched(file) || grantFor(file) === 'deny';
}
