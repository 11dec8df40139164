import { valueAt } from '../../../toml/values.ts';
import { givenBy, launchCommand, type Resolution } from '../../config/resolve.ts';
import type { Setup } from '../../config/setup.ts';
import { isWithin, type Machine, resolvePath, shortPath } from '../../paths.ts';
import { listOf, shortListOf } from '../../words.ts';
import { askedAbout } from '../approval/policy.ts';
import { hidesSecretVariables } from '../environment/secrets.ts';
import { voidsAllows } from '../rules/files.ts';
import { behaviourOf } from '../rules/releases.ts';
import { ruleRows } from '../rules/summary.ts';
import { grantedCaches, isCachesFolder } from '../toolchains/caches.ts';
import { findToolchains } from '../toolchains/find.ts';
import type { Toolchain } from '../toolchains/table.ts';
import { cachedIn } from '../toolchains/variables.ts';
import { ruleForCommits } from './commit.ts';
import { hidesHome, MINIMAL, selectedMade } from './definitions.ts';
import { grantAt } from './grants.ts';
import {
  deniedBy,
  GUARDED_FOLDERS,
  grantOf,
  isGlob,
  type PathRule,
  readsProject,
  type SandboxPolicy,
  TEMP_PATHS,
} from './policy.ts';
import { TICKS } from './ticks.ts';

interface PolicyWords {
  read: string;
  write: string;
  network: string;
  /** Empty when no rule hides anything. */
  hidden: string;
}

const MAX_NAMED = 12;

const NOTHING_HIDDEN = 'nothing: commands can read what you can';

const AT_HOME = 'Started here, Codex takes your whole home folder for the project, ~/.bashrc and keys included.';

export function nameRules(rules: readonly PathRule[], machine: Machine): string[] {
  return rules.map(({ path }) => (path === '.' ? 'this project' : shortPath(machine, path).replace('[.]', '.')));
}

/** A rule for the project counts from the folder that Codex starts in, and goes no deeper unless it says so. */
function describeHidden(sandbox: SandboxPolicy, machine: Machine): string {
  const named = (isIn: (rule: PathRule) => boolean, where: string): string[] => {
    const names = nameRules(deniedBy(sandbox).filter(isIn), machine).map((name) => name.replace(/^\*\*\//, ''));
    return names.length > 0 ? [shortListOf(names, MAX_NAMED) + where] : [];
  };
  const isDeep = ({ path }: PathRule): boolean => path.startsWith('**/');
  return [
    ...named((rule) => rule.inRoots && !isDeep(rule), ' in the folder that Codex starts in'),
    ...named((rule) => rule.inRoots && isDeep(rule), ' at any depth below where Codex starts'),
    ...named((rule) => !rule.inRoots, ''),
  ].join('; ');
}

const readsAll = (sandbox: SandboxPolicy): boolean => (grantOf(sandbox, ':root') ?? 'deny') !== 'deny';

function isHomeHidden(sandbox: SandboxPolicy, machine: Machine): boolean {
  const sites = { machine, project: resolvePath(machine, '/', ':project'), tmpdir: undefined };
  return grantOf(sandbox, MINIMAL) === 'read' && grantAt(sandbox, machine.home, sites) === 'deny';
}

function describeRead(sandbox: SandboxPolicy, machine: Machine): string {
  if (readsAll(sandbox)) return 'everything';
  const open = sandbox.rules.filter(
    ({ path, grant, inRoots }) =>
      grant !== 'deny' && !(readsProject(sandbox) && inRoots && GUARDED_FOLDERS.includes(path)),
  );
  const names = open.flatMap((rule) => {
    if (rule.path === MINIMAL) return 'the system';
    return TEMP_PATHS.includes(rule.path) ? 'temp folders' : nameRules([rule], machine);
  });
  return names.length === 0 ? 'nothing' : `only ${listOf([...new Set(names)])}`;
}

function describeWrite(sandbox: SandboxPolicy, machine: Machine, isExact = true): string {
  if (sandbox.needsWindowsSandbox) return 'nothing unasked, until windows.sandbox is set';
  if (grantOf(sandbox, ':root') === 'write') return 'everything';
  // On a screen, the caches have a row of their own.
  const isNamed = (path: string): boolean => isExact || !isCachesFolder(path);
  const writable = sandbox.rules.filter(({ grant }) => grant === 'write');
  const others = writable.filter(({ path }) => path !== '.' && !TEMP_PATHS.includes(path) && isNamed(path));
  const inProject = grantOf(sandbox, '.', true) === 'write';
  const places = [
    ...(inProject ? ['this project', ...sandbox.roots.filter(isNamed).map((root) => shortPath(machine, root))] : []),
    ...nameRules(others, machine),
    ...(writable.some(({ path }) => TEMP_PATHS.includes(path)) ? ['temp folders'] : []),
  ];
  const guarded = inProject && isExact ? GUARDED_FOLDERS.filter((path) => grantOf(sandbox, path, true) === 'read') : [];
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
export function denialCost(sandbox: SandboxPolicy, { platform, codexVersion }: Machine): string {
  const denials = deniedBy(sandbox);
  if (!sandbox.sandboxed || denials.length === 0) return '';
  const searches = denials.some(({ path }) => /\*\*./.test(path));
  const costs = [
    behaviourOf(codexVersion?.()).denyVoidsAllow
      ? `${sandbox.network ? '"Don' : 'An approved command still has no network, and "don'}'t ask again" stops working.`
      : 'An approved command stays in the sandbox, and after "don\'t ask again" it can read what is hidden.',
    "From a subfolder, the root's AGENTS.md is dropped.",
    denials.some(({ path, inRoots }) => inRoots && isGlob(path)) && 'Codex will not start in a path with brackets.',
    searches && platform !== 'darwin' && 'Each command first searches the whole project.',
    platform === 'darwin' &&
      `No folder ${searches ? 'of the project' : 'that holds a hidden file'} can be removed or renamed.`,
  ];
  return costs.filter(Boolean).join(' ');
}

export type LabelledText = [label: string, text: string];

/** What commands can see, and what it costs to hide the rest. */
export function hiddenRows(sandbox: SandboxPolicy, machine: Machine): LabelledText[] {
  const hidden = describeHidden(sandbox, machine);
  const rows: LabelledText[] = [
    ['Hidden', hidden || (readsAll(sandbox) ? NOTHING_HIDDEN : '')],
    ['Read', readsAll(sandbox) ? hidden && 'everything else that you can' : describeRead(sandbox, machine)],
    ['Cost', denialCost(sandbox, machine)],
  ];
  return rows.filter(([, text]) => text !== '');
}

/** The profile that we made to hide the home folder grants too many paths to list. */
function hiddenHomeRows({ access, setup: { machine } }: Resolution): LabelledText[] {
  const hidden = ['your home folder, but for toolchains and trusted projects', describeHidden(access, machine)];
  return [
    ['Hidden', hidden.filter(Boolean).join('; ')],
    ['Cost', denialCost(access, machine) || TICKS.home.cost],
  ];
}

/** Each toolchain that was found, and what was done for it. */
export function buildRows({ access, merged, setup }: Resolution): LabelledText[] {
  if (!grantedCaches(setup, access)) return [];
  const cached = cachedIn(merged);
  const others = findToolchains(setup).filter((toolchain) => !cached.includes(toolchain));
  const stuck = others.filter(({ sockets }) => sockets && !access.network);
  const clause = (toolchains: Toolchain[], one: string, many: string): string[] =>
    toolchains.length > 0
      ? [`${listOf(toolchains.map(({ name }) => name))} ${toolchains.length > 1 ? many : one}`]
      : [];
  const clauses = [
    ...clause(cached, 'gets a cache of its own', 'get caches of their own'),
    ...clause(
      others.filter((toolchain) => !stuck.includes(toolchain)),
      'reads yours',
      'read yours',
    ),
    ...clause(stuck, 'needs localhost', 'need localhost'),
  ];
  return clauses.length > 0 ? [['Build', clauses.join('; ')]] : [];
}

/** A commit that a rule forbids is not asked about either. */
function commitsUnasked(resolution: Resolution): boolean {
  const rule = ruleForCommits(resolution);
  if (rule && rule.decision !== 'allow') return rule.decision === 'forbidden';
  return (rule && !voidsAllows(resolution)) || grantOf(resolution.access, '.git', true) === 'write';
}

/** The access as it is told, with localhost among the hosts when that is ticked. */
export function withLocalhost({ access, merged }: Resolution): SandboxPolicy {
  if (!access.domains || valueAt(selectedMade(merged), ['network', 'allow_local_binding']) !== true) return access;
  return { ...access, domains: { ...access.domains, allowed: ['its own localhost', ...access.domains.allowed] } };
}

/** The same rows, with secret variables among what is hidden. */
function withVariables(rows: LabelledText[]): LabelledText[] {
  const files = rows.find(([label]) => label === 'Hidden')?.[1];
  const hidden =
    files === NOTHING_HIDDEN ? 'secret variables, but no file' : [files, 'secret variables'].filter(Boolean).join('; ');
  return [['Hidden', hidden], ...rows.filter(([label]) => label !== 'Hidden')];
}

/** A profile with access of its own does not follow when the base hides the home folder. */
export function stillReadingHome(before: Setup, after: Setup): string[] {
  const hides = (setup: Setup): boolean => isHomeHidden(givenBy(setup, setup.user.path).access, setup.machine);
  if (hides(before) || !hides(after)) return [];
  return [...after.overlays]
    .filter(([, { path }]) => readsAll(givenBy(after, path).access))
    .map(([name]) => `\`${launchCommand(name)}\` has access of its own, and can still read your keys and logins.`);
}

/** What a session may do on its own, and what it has to ask for. */
export function accessRows(resolution: Resolution): LabelledText[] {
  const { access, approval, merged } = resolution;
  const { machine } = resolution.setup;
  const writesProject = grantOf(access, '.', true) === 'write' && !access.needsWindowsSandbox;
  const made = selectedMade(merged);
  const beyond = [
    !writesProject && 'edits',
    !commitsUnasked(resolution) && 'commits',
    access.network ? access.domains && 'other hosts' : 'the network',
    writesProject && 'other folders',
  ].filter(Boolean);
  const mayAsk = askedAbout(approval.policy).some(({ key }) => key === 'sandbox_approval');
  const network = describeNetwork(withLocalhost(resolution));
  const hidden =
    made && hidesHome(made) && isHomeHidden(access, machine) ? hiddenHomeRows(resolution) : hiddenRows(access, machine);
  const isAtHome = writesProject && access.sandboxed && isWithin(machine.platform, machine.cwd, machine.home);
  return [
    ['Edit', describeWrite(access, machine, false)],
    ...buildRows(resolution),
    ...(access.network ? [['Network', network] as LabelledText] : []),
    ...(access.sandboxed ? [[mayAsk ? 'Asks for' : 'Refuses', beyond.join(', ')] as LabelledText] : []),
    ...(hidesSecretVariables(merged) ? withVariables(hidden) : hidden),
    ...(isAtHome ? [['Careful', AT_HOME] as LabelledText] : []),
    ...ruleRows(resolution),
  ];
}
