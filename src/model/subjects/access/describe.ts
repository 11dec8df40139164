import { type Machine, shortPath } from '../../paths.ts';
import { listOf } from '../../words.ts';
import { deniedBy, GUARDED_FOLDERS, grantOf, type PathRule, type SandboxPolicy, TEMP_PATHS } from './policy.ts';

/**
 * These leave `.env.example` readable. One pattern for every `.env.*` would hide it, and a tracked file that
 * cannot be read breaks `git diff` in the sandbox.
 */
export const ENV_FILE_PATTERNS = ['**/*.env', '**/.env*.local', '**/.env.dev*', '**/.env.prod*', '**/.env.stag*'];

export interface PolicyWords {
  read: string;
  write: string;
  network: string;
}

export function nameRules(rules: readonly PathRule[], machine: Machine): string[] {
  const paths = rules.map(({ path }) => (path === '.' ? 'this project' : shortPath(machine, path)));
  if (!ENV_FILE_PATTERNS.every((pattern) => paths.includes(pattern))) return paths;
  return ['.env files', ...paths.filter((path) => !ENV_FILE_PATTERNS.includes(path))];
}

function describeRead(sandbox: SandboxPolicy, machine: Machine): string {
  const named = (inRoots: boolean): string =>
    listOf(
      nameRules(
        deniedBy(sandbox).filter((rule) => rule.inRoots === inRoots),
        machine,
      ),
    );
  const denied = [named(true) && `${named(true)} in this project`, named(false)].filter(Boolean).join(', and ');
  const but = denied && ` but ${denied}`;
  if ((grantOf(sandbox, ':root') ?? 'deny') !== 'deny') return `everything${but}`;
  const open = sandbox.rules.filter(({ grant }) => grant !== 'deny');
  return open.length === 0 ? 'nothing' : `only ${listOf(nameRules(open, machine))}${denied && `, and not ${denied}`}`;
}

function describeWrite(sandbox: SandboxPolicy, machine: Machine): string {
  if (grantOf(sandbox, ':root') === 'write') return 'everything';
  const writable = sandbox.rules.filter(({ grant }) => grant === 'write');
  const others = writable.filter(({ path }) => path !== '.' && !TEMP_PATHS.includes(path));
  const inProject = grantOf(sandbox, '.', true) === 'write';
  const places = [
    ...(inProject ? ['this project', ...sandbox.roots.map((root) => shortPath(machine, root))] : []),
    ...nameRules(others, machine),
    ...(writable.some(({ path }) => TEMP_PATHS.includes(path)) ? ['temp folders'] : []),
  ];
  const guarded = inProject ? GUARDED_FOLDERS.filter((path) => grantOf(sandbox, path, true) === 'read') : [];
  return (listOf(places) || 'nothing') + (guarded.length > 0 ? `, not ${listOf(guarded, 'or')}` : '');
}

function describeNetwork({ network, domains }: SandboxPolicy): string {
  if (!network) return 'off';
  return domains ? `through Codex's proxy, to ${listOf(domains.allowed) || 'no host'}` : 'on';
}

export function describePolicy(sandbox: SandboxPolicy, machine: Machine): PolicyWords {
  return {
    read: describeRead(sandbox, machine),
    write: describeWrite(sandbox, machine),
    network: describeNetwork(sandbox),
  };
}
