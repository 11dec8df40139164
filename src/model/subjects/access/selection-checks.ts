import { formatKey, keyPart } from '../../../toml/keys.ts';
import { entriesAt, isTable, stringAt, valueAt } from '../../../toml/values.ts';
import {
  type Check,
  type CheckInput,
  defineCheck,
  eachFile,
  eachLaunch,
  type Fault,
  type FileView,
  type Remark,
  whereMerged,
  whereWritten,
} from '../../core/checks/check.ts';
import type { Fix } from '../../core/checks/finding.ts';
import { atKey, commentOutFix, displaceEdits, fixBy, setFix, shortValue, topFile } from '../../core/checks/fixes.ts';
import { onceTrusted, WINDOWS_SANDBOX_KEY } from '../../core/config/access.ts';
import { type Resolution, whyOverruled } from '../../core/config/resolve.ts';
import { DEFAULT_PERMISSIONS, PERMISSIONS_KEY, SANDBOX_MODE, SANDBOX_WORKSPACE_WRITE } from '../../core/keys/access.ts';
import { launchCommand, shortPath } from '../../core/machine.ts';
import { grantAt } from '../../core/sandbox/grants.ts';
import {
  BUILT_IN_PROFILES,
  canRunCommands,
  FULL_ACCESS,
  profilePolicy,
  READ_ONLY,
  sandboxModePolicy,
  selectedChain,
  WORKSPACE,
} from '../../core/sandbox/policy.ts';
import { behaviourOf } from '../../core/versions.ts';
import { nearMiss, quotedChoices } from '../../core/words.ts';
import { widenings } from './compare.ts';
import { TRUSTS_UNASKED } from './describe.ts';
import { grantsOnFiles, LANDLOCK } from './sandbox-trial.ts';
import { isLinux, missingFrom } from './ticks/tick.ts';

const definedIn = ({ merged }: Resolution): string[] =>
  entriesAt(merged, [PERMISSIONS_KEY]).flatMap(([name, profile]) => (isTable(profile) ? name : []));

function unselected(launch: Resolution): Remark | undefined {
  const [first, ...others] = definedIn(launch);
  if (first === undefined || launch.access.system !== 'default') return;
  const selecting = (name: string): Fix => setFix(topFile(launch, [PERMISSIONS_KEY]), [DEFAULT_PERMISSIONS], name);
  const only = others.length === 0 && profilePolicy(first, launch.merged);
  const caveat = `${DEFAULT_PERMISSIONS} is "${READ_ONLY}", since selecting ${formatKey([first])} is your choice to make.`;
  return {
    path: [PERMISSIONS_KEY],
    message: '[permissions] defines profiles, and none is selected.',
    remedy: `Set ${DEFAULT_PERMISSIONS} to ${quotedChoices([first, ...others])}, above the first table.`,
    fixes: [...(only && canRunCommands(only) ? [selecting(first)] : []), { ...selecting(READ_ONLY), caveat }],
    restsOn: 'other-layers',
  };
}

function unresolved(launch: Resolution): Remark | undefined {
  const chain = selectedChain(launch);
  const last = chain.at(-1);
  const path = last === undefined ? [DEFAULT_PERMISSIONS] : [PERMISSIONS_KEY, last, 'extends'];
  const name = stringAt(launch.merged, path);
  if (!launch.access.unresolved || name === undefined) return;
  const file = topFile(launch, path);
  const unusable = last === undefined ? [] : [...chain, FULL_ACCESS];
  const choices = missingFrom(unusable, [...BUILT_IN_PROFILES, ...definedIn(launch)]);
  const meant = name === 'workspace-write' ? WORKSPACE : nearMiss(name, choices);
  const cause = chain.includes(name) ? 'forms a cycle' : name === FULL_ACCESS ? 'cannot be extended' : 'is not defined';
  const caveat = `${formatKey(path)} becomes "${READ_ONLY}", so that Codex starts.`;
  const lastResort = { ...fixBy(file, ...displaceEdits(file, path, READ_ONLY)), caveat };
  return {
    path,
    message: `${formatKey(path)} names ${shortValue([], name)}, which ${cause}.`,
    remedy: meant ? `Did you mean "${meant}"?` : `Use ${quotedChoices(choices)}.`,
    fixes: meant ? [setFix(file, path, meant), lastResort] : [lastResort],
    restsOn: chain.includes(name) || name.startsWith(':') ? undefined : 'other-layers',
  };
}

/** Reports a permission profile that cannot read the system's programs, usually because it extends nothing. */
function noCommands(launch: Resolution): Remark | undefined {
  const { access, merged } = launch;
  const base = selectedChain(launch).at(-1);
  if (base === undefined || access.unresolved || canRunCommands(access)) return;
  const path = [PERMISSIONS_KEY, base];
  const parent = [...path, 'extends'];
  return {
    path,
    message: `No command runs: ${shortValue([], access.name)} does not let them read the system's own programs.`,
    remedy: `Add extends = "${READ_ONLY}", or grant ":minimal" = "read" and each folder that tools need.`,
    fixes: valueAt(merged, parent) === undefined ? [setFix(topFile(launch, path), parent, READ_ONLY)] : [],
    restsOn: 'other-layers',
  };
}

function sandboxCrashes(launch: Resolution): Fault[] {
  const { access, merged, setup } = launch;
  const { machine } = setup;
  const isRefused = access.system === DEFAULT_PERMISSIONS || behaviourOf(machine.codexVersion?.()).refusesLandlock;
  const hasLandlock = valueAt(merged, LANDLOCK) === true && isLinux(machine) && access.sandboxed;
  const message = `No command runs: Codex's sandbox no longer works with ${formatKey(LANDLOCK)}.`;
  const landlock = hasLandlock && isRefused ? [{ path: LANDLOCK, message, remedy: 'Remove this line.' }] : [];
  return [...landlock, ...grantsOnFiles(launch)].map(({ path, ...words }) => {
    const file = topFile(launch, keyPart(path));
    const fix = fixBy(file, { op: typeof path.at(-1) === 'number' ? 'remove' : 'commentOut', path });
    return { ...atKey(file, path), ...words, fixes: [fix], restsOn: 'machine' };
  });
}

function bothSelectors({ file, given }: FileView, { listEffects }: CheckInput): Remark<'unprotected'> | [] {
  const path = [SANDBOX_MODE];
  const [mode, profile] = [stringAt(file.doc.data, path), stringAt(file.doc.data, [DEFAULT_PERMISSIONS])];
  if (mode === undefined || profile === undefined) return [];
  const wider = listEffects(widenings(sandboxModePolicy(mode, given.merged), given.access, given.setup.machine));
  const wins = `${DEFAULT_PERMISSIONS} ${shortValue([], profile)} wins over ${SANDBOX_MODE} ${shortValue([], mode)}`;
  const found = { path, remedy: 'Keep only one of the two keys.' };
  if (!wider) return { ...found, message: `${wins}.`, fixes: [commentOutFix(file, path)] };
  const fix = { ...commentOutFix(file, path), caveat: `${wins}, and stays: ${wider}, as now.` };
  return { ...found, impact: 'unprotected', message: `${wins}, so ${wider}.`, fixes: [fix] };
}

// Reports a `[sandbox_workspace_write]` table that a permission profile overrides. We offer no fix to remove the table,
// because `codex --sandbox` still reads it.
function idleOptions({ file, given }: FileView, { resolutions }: CheckInput): Remark | [] {
  const path = [SANDBOX_WORKSPACE_WRITE];
  const options = valueAt(file.doc.data, path);
  const isRead = resolutions.some(
    ({ layers, access }) => access.system !== DEFAULT_PERMISSIONS && layers.some((layer) => layer.file === file),
  );
  if (options === undefined || isRead) return [];
  const message = `[${SANDBOX_WORKSPACE_WRITE}] has no effect here: ${whyOverruled(given, path, options)}.`;
  return { path, message, remedy: 'Set the network and extra folders in the permission profile.' };
}

/** Reports a risk on the line that selects the access. Profiles that inherit that line then share one finding. */
function findRisk(riskOf: (launch: Resolution) => string | false, remedy: string): Check<never>['find'] {
  return ({ setup, here, resolutions }) =>
    [here, ...resolutions].flatMap((launch) => {
      const risk = riskOf(launch);
      const { file = setup.user.path, line, key = SANDBOX_MODE } = launch.access.selections[0] ?? {};
      return risk ? { file, line, path: [key], message: `\`${launchCommand(launch.profile)}\` ${risk}.`, remedy } : [];
    });
}

const noSandbox = ({ access, approval }: Resolution): string | false =>
  !access.sandboxed && `runs any command with no sandbox${approval.policy === 'never' ? ', and never asks' : ''}`;

function writableHome({ access, setup: { machine, project } }: Resolution): string | false {
  // Outside a project, a made-up folder stands for the one that Codex will be started in.
  const sites = { machine, project: project.cwd || '/project/project' };
  const withoutTmp = { ...access, rules: access.rules.filter(({ path }) => path !== ':slash_tmp') };
  const isWritable = (folder: string): boolean => access.sandboxed && grantAt(withoutTmp, folder, sites) === 'write';
  if (isWritable(machine.home)) return 'lets commands write to your whole home folder, shell start-up files included';
  const codexHome = shortPath(machine, machine.codexHome);
  return isWritable(machine.codexHome) && `lets commands write to ${codexHome}, and so to its own limits`;
}

/** The checks of which access is selected, and of whether Codex can run commands under that access. */
export const SELECTION_CHECKS: readonly Check[] = [
  defineCheck('unselected-permissions', 'fatal', {
    codexDoes: 'Stops at `[permissions]` with no selector',
    fixDoes: 'Selects the only profile, or else `:read-only`',
    find: eachLaunch(unselected),
  }),
  defineCheck('unresolved-permissions', 'fatal', {
    codexDoes: 'Stops at an undefined or cyclic profile',
    fixDoes: 'Corrects a near miss, or else writes `:read-only`',
    find: eachLaunch(unresolved),
  }),
  defineCheck('reserved-permissions', 'fatal', {
    codexDoes: 'Stops at a profile whose name starts with `:`',
    find: whereMerged(`${PERMISSIONS_KEY}.*`, ({ path: [, name], value }) => {
      if (!name?.startsWith(':') || !isTable(value)) return;
      const message = `names such as ${shortValue([], name)} are kept for built-in permission profiles.`;
      return { message, remedy: 'Give yours a name without the colon, and let it extend a built-in one.' };
    }),
  }),
  defineCheck('no-commands', 'unusable', {
    codexDoes: 'Runs no command under a permission profile that cannot read the system',
    fixDoes: 'Offers to extend `:read-only`',
    find: eachLaunch(noCommands),
  }),
  defineCheck('sandbox-crash', 'unusable', {
    codexDoes: 'On Linux, runs no command with `features.use_legacy_landlock`, or with a write grant on one file',
    fixDoes: 'Takes that setting out',
    find: eachLaunch((launch) => sandboxCrashes(onceTrusted(launch))),
  }),
  defineCheck('windows-sandbox', 'ignored', {
    codexDoes: 'On Windows, edits nothing unasked until a sandbox is selected',
    fixDoes: 'Offers `unelevated`',
    find({ setup, here, resolutions }) {
      if (![here, ...resolutions].some(({ access }) => access.needsWindowsSandbox)) return [];
      const message = 'No Windows sandbox is selected, so Codex edits nothing without asking.';
      const remedy = '`codex-setup set windows.sandbox unelevated` selects the one that needs no administrator.';
      const fixes = [setFix(setup.user, WINDOWS_SANDBOX_KEY, 'unelevated')];
      return [{ ...atKey(setup.user, WINDOWS_SANDBOX_KEY), message, remedy, fixes, restsOn: 'machine' }];
    },
  }),
  defineCheck('two-systems', ['ignored', 'unprotected'], {
    codexDoes: `Obeys \`${DEFAULT_PERMISSIONS}\`, and uses the older sandbox keys only with \`-s\` or \`--approve-for-me\``,
    fixDoes: `Comments out \`${SANDBOX_MODE}\``,
    find: eachFile((view, input) => [bothSelectors(view, input), idleOptions(view, input)].flat()),
  }),
  defineCheck('trusts-unasked', 'advice', {
    isRisk: true,
    stage: 'doctor',
    codexDoes: 'Under an editor, trusts any project that you open when your config selects `:workspace`',
    find: whereWritten(DEFAULT_PERMISSIONS, ({ file, value }, { setup }) => {
      if (file !== setup.user || value !== WORKSPACE) return;
      const remedy = 'To edit only projects that you trust, run `codex-setup init --permissions default`.';
      return { message: `Your config selects ${WORKSPACE}. ${TRUSTS_UNASKED}`, remedy };
    }),
  }),
  defineCheck('full-access', 'advice', {
    isRisk: true,
    stage: 'doctor',
    codexDoes: 'Runs commands with no sandbox',
    find: findRisk(noSandbox, 'Keep that for a container, or choose --permissions workspace.'),
  }),
  defineCheck('writable-home', 'advice', {
    isRisk: true,
    stage: 'doctor',
    codexDoes: "Lets commands write to your home folder, or to Codex's own",
    find: findRisk(writableHome, 'Grant only the folders that the work needs, and start Codex in a project.'),
  }),
];
