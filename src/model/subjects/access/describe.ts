import { onceTrusted } from '../../core/config/access.ts';
import { askedAbout } from '../../core/config/approval.ts';
import type { Resolution } from '../../core/config/resolve.ts';
import type { Detail } from '../../core/forms/question.ts';
import { SANDBOX_WORKSPACE_WRITE } from '../../core/keys/access.ts';
import { SANDBOX_APPROVAL } from '../../core/keys/approval.ts';
import { isWithin, type Machine, shortPath } from '../../core/machine.ts';
import { grantAt, inAnyProject } from '../../core/sandbox/grants.ts';
import {
  denyRules,
  exactGrant,
  GUARDED_FOLDERS,
  hasOwnTemp,
  hidesSlashTmp,
  isGlob,
  isTemp,
  nearestMode,
  type PathRule,
  readsAll,
  readsProject,
  type SandboxPolicy,
  writesProject,
} from '../../core/sandbox/policy.ts';
import { behaviourOf } from '../../core/versions.ts';
import { listOf, shortListOf } from '../../core/words.ts';
import { nameCommands, ruleRows, unsandboxedRules, voidsAllows } from '../rules/index.ts';
import { cacheVariableKeys, hasCaches } from '../toolchains/index.ts';
import { ruleForCommits } from './ticks/commit.ts';
import { hidesSecretVariables } from './ticks/env-vars.ts';
import { HOME_TICK } from './ticks/home.ts';
import { MINIMAL } from './ticks/home-reads.ts';
import { limitsIn, proxyTables } from './ticks/network.ts';
import { isLinux } from './ticks/tick.ts';

const MAX_NAMED = 12;

const AT_HOME = 'Started here, Codex takes your whole home folder for the project, ~/.bashrc and keys included.';

export const TRUSTS_UNASKED =
  'An editor then trusts any project that you open, unasked, and runs the servers that it names.';

/** Whether Codex in an editor trusts any project without asking, as it does if config.toml selects write access. */
export function trustsUnasked({ access }: Resolution): boolean {
  return access.selections[0]?.layer === 'user' && (writesProject(access) || !access.sandboxed);
}

export function nameRules(rules: readonly PathRule[], machine: Machine): string[] {
  return rules.map(({ path }) => (path === '.' ? 'this project' : shortPath(machine, path).replace('[.]', '.')));
}

/** Lists the denied paths in words, grouped: in the starting folder, at any depth below it, and elsewhere. */
function describeHidden(sandbox: SandboxPolicy, machine: Machine): string {
  const named = (isIn: (rule: PathRule) => boolean, where: string): string[] => {
    const names = nameRules(denyRules(sandbox).filter(isIn), machine).map((name) => name.replace(/^\*\*\//, ''));
    return names.length > 0 ? [shortListOf(names, MAX_NAMED) + where] : [];
  };
  const isDeep = ({ path }: PathRule): boolean => path.startsWith('**/');
  return [
    ...named((rule) => rule.inRoots && !isDeep(rule), ' in the folder that Codex starts in'),
    ...named((rule) => rule.inRoots && isDeep(rule), ' at any depth below where Codex starts'),
    ...named((rule) => !rule.inRoots, ''),
  ].join('; ');
}

/** Whether a rule's only purpose is to keep a folder such as `.git` read-only inside a readable project. */
export const isGuard = (sandbox: SandboxPolicy, { path, inRoots, grant }: PathRule): boolean =>
  readsProject(sandbox) && inRoots && grant === 'read' && GUARDED_FOLDERS.includes(path);

function describeRead(sandbox: SandboxPolicy, machine: Machine): string {
  if (readsAll(sandbox)) return 'everything';
  const open = sandbox.rules.filter((rule) => rule.grant !== 'deny' && !isGuard(sandbox, rule));
  const names = open.flatMap((rule) => {
    if (rule.path === MINIMAL) return 'the system';
    return isTemp(rule.path) ? 'temp folders' : nameRules([rule], machine);
  });
  return names.length === 0 ? 'nothing' : `only ${listOf([...new Set(names)])}`;
}

function describeWrite(sandbox: SandboxPolicy, machine: Machine, isExact = true, project = 'this project'): string {
  if (sandbox.needsWindowsSandbox) return 'nothing unasked, until windows.sandbox is set';
  if (exactGrant(sandbox, ':root') === 'write') return 'everything';
  const writable = sandbox.rules.filter(({ grant }) => grant === 'write');
  const others = writable.filter(({ path }) => path !== '.' && !isTemp(path));
  const inProject = writesProject(sandbox);
  const places = [
    ...(inProject ? [project, ...sandbox.roots.map((root) => shortPath(machine, root))] : []),
    ...nameRules(others, machine),
    ...(writable.some(({ path }) => isTemp(path)) ? ['temp folders'] : []),
  ];
  const guarded =
    inProject && isExact ? GUARDED_FOLDERS.filter((path) => exactGrant(sandbox, path, true) === 'read') : [];
  return (listOf(places) || 'nothing') + (guarded.length > 0 ? `, not ${listOf(guarded, 'or')}` : '');
}

function describeNetwork({ network, domains }: SandboxPolicy, local: string[] = []): string {
  if (!network) return 'off';
  return domains ? `through Codex's proxy, to ${listOf([...local, ...domains.allowed]) || 'no host'}` : 'on';
}

/** Describes a sandbox in words. `hidden` is empty when no rule hides anything. */
export function describePolicy(sandbox: SandboxPolicy, machine: Machine) {
  const hidden = describeHidden(sandbox, machine);
  const read = describeRead(sandbox, machine) + (hidden && ` but ${hidden}`);
  return { read, write: describeWrite(sandbox, machine), network: describeNetwork(sandbox), hidden };
}

/** Describes the Codex features that deny rules break. Returns an empty string if there is no deny rule. */
export function denialCost(sandbox: SandboxPolicy, { platform, codexVersion }: Machine): string {
  const denials = denyRules(sandbox);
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

/** Turns a `{ label: text }` object into rows, and leaves out those with no text. */
export const filledRows = (texts: Record<string, string | false | undefined>): Detail[] =>
  Object.entries(texts).flatMap(([label, text]): Detail[] => (text ? [[label, text]] : []));

/** Whether Codex never asks about a commit, because it is allowed, forbidden, or possible in the sandbox. */
function commitsUnasked(resolution: Resolution): boolean {
  const rule = ruleForCommits(resolution);
  if (rule && rule.decision !== 'allow') return rule.decision === 'forbidden';
  return (rule && !voidsAllows(resolution)) || exactGrant(resolution.access, '.git', true) === 'write';
}

/** Names what the proxy lets commands reach on this machine: localhost, and Unix sockets. */
function localReach(launch: Resolution): string[] {
  const { access, merged, setup } = launch;
  if (!access.domains || !limitsIn(merged, proxyTables(launch)).localhost) return [];
  // Only Linux gives each command a network of its own.
  const localhost = isLinux(setup.machine) ? 'its own localhost' : 'all of localhost';
  const yours = isLinux(setup.machine) && !hidesSlashTmp(access) ? ' and yours in /tmp' : '';
  return hasOwnTemp(access) ? [localhost, `its own Unix sockets${yours}`] : [localhost];
}

/** The rows in which `explain` says exactly what commands can read, write and reach. */
export function policyRows(launch: Resolution): Detail[] {
  const { access, setup } = launch;
  const hidden = describeHidden(access, setup.machine);
  return filledRows({
    Hidden: hidden,
    Read: readsAll(access) ? `everything${hidden && ' else'} that you can` : describeRead(access, setup.machine),
    Cost: denialCost(access, setup.machine),
    Write: describeWrite(access, setup.machine),
    Network: describeNetwork(access, localReach(launch)),
  });
}

/** The wizard's summary of access: what Codex may do without asking, what needs approval, and what is hidden. */
export function accessRows(launch: Resolution): Detail[] {
  const trusted = onceTrusted(launch);
  const { access, approval, merged } = trusted;
  const { machine } = trusted.setup;
  const edits = writesProject(access) && !access.needsWindowsSandbox;
  const followsTrust = edits && access.system === 'default';
  const beyond = [
    !edits && 'edits',
    !commitsUnasked(trusted) && 'commits',
    access.network ? access.domains && 'other hosts' : 'the network',
    edits && 'other folders',
  ].filter(Boolean);
  const mayAsk = askedAbout(approval.policy).some(({ key }) => key === SANDBOX_APPROVAL);
  const hidesKeys = isHomeHidden(access, machine);
  const files = [
    hidesKeys && 'your home folder, but for toolchains and trusted projects',
    !hidesKeys && !readsAll(access) && `all files; commands read ${describeRead(access, machine)}`,
    describeHidden(access, machine),
  ].filter(Boolean);
  const variables = hidesSecretVariables(merged) ? [`secret variables${files.length > 0 ? '' : ', but no file'}`] : [];
  const uncovering = files.length > 0 ? unsandboxedRules(trusted) : [];
  const outsideGit = merged[SANDBOX_WORKSPACE_WRITE] ? '' : ', but plain `codex` also edits a folder outside git';
  const isAtHome = edits && !followsTrust && access.sandboxed && isWithin(machine.platform, machine.cwd, machine.home);
  return filledRows({
    Edit: describeWrite(access, machine, false, followsTrust ? 'trusted projects' : undefined),
    Elsewhere: followsTrust && `only reads${outsideGit}`,
    Build: edits && (hasCaches(merged) || cacheVariableKeys(merged).length > 0) && "with caches of the sandbox's own",
    Network: access.network && describeNetwork(access, localReach(trusted)),
    [mayAsk ? 'Asks for' : 'Refuses']: access.sandboxed && beyond.join(', '),
    Hidden: [...files, ...variables].join('; ') || 'nothing: commands can read what you can',
    But: uncovering.length > 0 && `a rule lets ${nameCommands(uncovering, 2)} read what is hidden`,
    Cost: denialCost(access, machine) || (hidesKeys && HOME_TICK.cost),
    Careful: [isAtHome && AT_HOME, trustsUnasked(launch) && TRUSTS_UNASKED].filter(Boolean).join(' '),
  }).concat(ruleRows(trusted));
}

function networkSummary(launch: Resolution): string {
  const { network, domains } = launch.access;
  if (network && !domains) return 'network on';
  if (network && domains?.allowed.length) return 'some hosts only';
  return network && localReach(launch).length > 0 ? 'localhost only' : 'network off';
}

/** The access in one line, for the home screen and the review. */
export function accessSummary(launch: Resolution): string {
  const trusted = onceTrusted(launch);
  const { access, merged } = trusted;
  if (!access.sandboxed) return 'Everything, with no sandbox';
  const hidesFiles = !readsAll(access) || denyRules(access).length > 0;
  const hidden = [hidesFiles && 'some files', hidesSecretVariables(merged) && 'secret variables'].filter(Boolean);
  const edits = access.system === 'default' ? 'Edits trusted projects' : 'Works in the project';
  const summary = `${nearestMode(access) === 'read-only' ? 'Read only' : edits}, ${networkSummary(trusted)}`;
  return hidden.length > 0 ? `${summary}, ${hidden.join(' and ')} hidden` : summary;
}

/** Whether the access that results from all layers keeps commands from reading the home folder. */
export const isHomeHidden = (sandbox: SandboxPolicy, machine: Machine): boolean =>
  exactGrant(sandbox, MINIMAL) === 'read' && grantAt(sandbox, machine.home, inAnyProject(machine)) === 'deny';
