import type { Resolution } from '../../config/resolve.ts';
import { type Machine, shortPath } from '../../paths.ts';
import { listOf } from '../../words.ts';
import { askedAbout } from '../approval/policy.ts';
import { ruleRows } from '../rules/summary.ts';
import { deniedBy, GUARDED_FOLDERS, grantOf, isGlob, type PathRule, type SandboxPolicy, TEMP_PATHS } from './policy.ts';

export interface PolicyWords {
  read: string;
  write: string;
  network: string;
  /** Empty when no rule hides anything. */
  hidden: string;
}

const MAX_NAMED = 12;

export function nameRules(rules: readonly PathRule[], machine: Machine): string[] {
  return rules.map(({ path }) => (path === '.' ? 'this project' : shortPath(machine, path).replace('[.]', '.')));
}

/** A rule for the project counts from the folder that Codex starts in, and goes no deeper unless it says so. */
function describeHidden(sandbox: SandboxPolicy, machine: Machine): string {
  const named = (isIn: (rule: PathRule) => boolean, where: string): string[] => {
    const names = nameRules(deniedBy(sandbox).filter(isIn), machine).map((name) => name.replace(/^\*\*\//, ''));
    const shown = names.length > MAX_NAMED ? [...names.slice(0, MAX_NAMED), `${names.length - MAX_NAMED} more`] : names;
    return names.length > 0 ? [listOf(shown) + where] : [];
  };
  const isDeep = ({ path }: PathRule): boolean => path.startsWith('**/');
  return [
    ...named((rule) => rule.inRoots && !isDeep(rule), ' in the folder that Codex starts in'),
    ...named((rule) => rule.inRoots && isDeep(rule), ' at any depth below where Codex starts'),
    ...named((rule) => !rule.inRoots, ''),
  ].join('; ');
}

const readsAll = (sandbox: SandboxPolicy): boolean => (grantOf(sandbox, ':root') ?? 'deny') !== 'deny';

function describeRead(sandbox: SandboxPolicy, machine: Machine): string {
  if (readsAll(sandbox)) return 'everything';
  const open = sandbox.rules.filter(({ grant }) => grant !== 'deny');
  return open.length === 0 ? 'nothing' : `only ${listOf(nameRules(open, machine))}`;
}

function describeWrite(sandbox: SandboxPolicy, machine: Machine, namesGuarded = true): string {
  if (grantOf(sandbox, ':root') === 'write') return 'everything';
  const writable = sandbox.rules.filter(({ grant }) => grant === 'write');
  const others = writable.filter(({ path }) => path !== '.' && !TEMP_PATHS.includes(path));
  const inProject = grantOf(sandbox, '.', true) === 'write';
  const places = [
    ...(inProject ? ['this project', ...sandbox.roots.map((root) => shortPath(machine, root))] : []),
    ...nameRules(others, machine),
    ...(writable.some(({ path }) => TEMP_PATHS.includes(path)) ? ['temp folders'] : []),
  ];
  const guarded =
    inProject && namesGuarded ? GUARDED_FOLDERS.filter((path) => grantOf(sandbox, path, true) === 'read') : [];
  return (listOf(places) || 'nothing') + (guarded.length > 0 ? `, not ${listOf(guarded, 'or')}` : '');
}

function describeNetwork({ network, domains }: SandboxPolicy): string {
  if (!network) return 'off';
  return domains ? `through Codex's proxy, to ${listOf(domains.allowed) || 'no host'}` : 'on';
}

export function describePolicy(sandbox: SandboxPolicy, machine: Machine): PolicyWords {
  const hidden = describeHidden(sandbox, machine);
  return {
    read: describeRead(sandbox, machine) + (hidden && ` but ${hidden}`),
    write: describeWrite(sandbox, machine),
    network: describeNetwork(sandbox),
    hidden,
  };
}

/** What any deny rule takes from a session, which Codex does not say. Empty without one. */
export function denialCost(sandbox: SandboxPolicy, { platform }: Machine): string {
  const denials = deniedBy(sandbox);
  if (!sandbox.sandboxed || denials.length === 0) return '';
  const searches = denials.some(({ path }) => /\*\*./.test(path));
  const costs = [
    `${sandbox.network ? '"Don' : 'An approved command still has no network, and "don'}'t ask again" stops working.`,
    "From a subfolder, the root's AGENTS.md is dropped.",
    denials.some(({ path, inRoots }) => inRoots && isGlob(path)) && 'Codex will not start in a path with brackets.',
    searches &&
      (platform === 'darwin'
        ? 'No folder of the project can be removed or renamed.'
        : 'Each command first searches the whole project.'),
  ];
  return costs.filter(Boolean).join(' ');
}

export type Row = [label: string, text: string];

/** What commands can see, and what it costs to hide the rest. */
export function hiddenRows(sandbox: SandboxPolicy, machine: Machine): Row[] {
  const hidden = describeHidden(sandbox, machine);
  const rows: Row[] = [
    ['Hidden', hidden || (readsAll(sandbox) ? 'nothing: commands can read what you can' : '')],
    ['Read', readsAll(sandbox) ? hidden && 'everything else that you can' : describeRead(sandbox, machine)],
    ['Cost', denialCost(sandbox, machine)],
  ];
  return rows.filter(([, text]) => text !== '');
}

/** What a session may do on its own, and what it has to ask for. */
export function accessRows(resolution: Resolution): Row[] {
  const { access, approval } = resolution;
  const { machine } = resolution.setup;
  const writesProject = grantOf(access, '.', true) === 'write';
  const beyond = [
    !writesProject && 'edits',
    grantOf(access, '.git', true) !== 'write' && 'commits',
    !access.network && 'the network',
    writesProject && 'other folders',
  ].filter(Boolean);
  const mayAsk = askedAbout(approval.policy).some(({ key }) => key === 'sandbox_approval');
  return [
    ['Edit', describeWrite(access, machine, false)],
    ...(access.network ? [['Network', describeNetwork(access)] as Row] : []),
    ...(access.sandboxed ? [[mayAsk ? 'Asks for' : 'Refuses', beyond.join(', ')] as Row] : []),
    ...hiddenRows(access, machine),
    ...ruleRows(resolution),
  ];
}
