import { type Change, inFile, previewChanges, setOrRemove } from '../../model/core/config/change.ts';
import { isProjectFile, profileAt } from '../../model/core/config/files.ts';
import { type Resolution, resolve } from '../../model/core/config/resolve.ts';
import { ownFiles, type Setup } from '../../model/core/config/setup.ts';
import { Failure } from '../../model/core/failure.ts';
import type { AccessBase, AccessChoice } from '../../model/core/forms/answers.ts';
import { DEFAULT_PERMISSIONS, PERMISSIONS_KEY, SANDBOX_MODE } from '../../model/core/keys/access.ts';
import { ALLOW_LOGIN_SHELL } from '../../model/core/keys/environment.ts';
import { isWithin, pathsOn, shortPath } from '../../model/core/machine.ts';
import { hasOwnTemp, type PathRule, READ_ONLY, WORKSPACE } from '../../model/core/sandbox/policy.ts';
import { trustEffects } from '../../model/engine/effects.ts';
import { type Block, includesBlock, joined, subjectsOf, tickFor, ticksFor } from '../../model/prove/search.ts';
import { accessChanges, followedBy, ruleKey, systemFor, wordsAt } from '../../model/subjects/access/index.ts';
import { trustChanges } from '../../model/subjects/trust/index.ts';
import { formatKey } from '../../toml/keys.ts';
import { relativesIn } from '../shared/projects.ts';
import { flagsForAnswers, writableFolder } from '../shared/setting-flags.ts';
import { targetFile } from '../shared/target.ts';

/** A config change that stops the sandbox from blocking a command. It is tested in memory first, and then saved. */
export interface SandboxFix {
  changesTo(setup: Setup): Change[];
  /** The codex-setup commands that would make the same change, each as a list of arguments. */
  commands: string[][];
  /** The config file to edit in order to lift the sandbox restriction `block`. */
  fileFor(block: Block): string;
}

/** Builds the access choice that makes the project writable, when the config selects read-only access. */
function editingChoice({ setup, access: { system, name } }: Resolution, file: string): AccessChoice {
  if (system === 'default') return {};
  if (system === DEFAULT_PERMISSIONS && name !== READ_ONLY) return { writable: ['.'] };
  const base: AccessBase = system === SANDBOX_MODE ? { system, name: 'workspace-write' } : { system, name: WORKSPACE };
  // Choosing a new base access clears the `--allow` options, so pass the current ones again.
  return { base, allow: wordsAt(setup, file).allow };
}

function choiceFor(launch: Resolution, file: string, blocks: readonly Block[]): AccessChoice {
  const { setup } = launch;
  const opensNetwork = includesBlock(blocks, { kind: 'network' });
  const spell = (folder: string): string =>
    writableFolder(setup, file, shortPath(setup.machine, folder), systemFor(setup, file, {}));
  return followedBy(includesBlock(blocks, { kind: 'project' }) ? editingChoice(launch, file) : {}, {
    allow: ticksFor(blocks).flatMap(({ id }) => id ?? []),
    host: subjectsOf(blocks, 'host'),
    writable: subjectsOf(blocks, 'folder').map(spell),
    network: opensNetwork ? ['network'] : [],
    clears: opensNetwork && launch.access.domains?.allowed.length ? ['host'] : [],
  });
}

const REAL_TMP: PathRule = { path: ':slash_tmp', inRoots: false, grant: 'write' };

function readRule({ machine }: Setup, path: string): PathRule {
  const inRoots = isWithin(machine.platform, machine.cwd, path);
  const spelt = inRoots ? pathsOn(machine.platform).relative(machine.cwd, path) : shortPath(machine, path);
  return { path: spelt, inRoots, grant: 'read' };
}

/** Whether the fix is to trust the project. Throws if trusting would also switch on the project's own settings. */
function needsTrust({ setup, access }: Resolution, blocks: readonly Block[]): boolean {
  if (access.system !== 'default' || !includesBlock(blocks, { kind: 'project' })) return false;
  if (trustEffects(setup, setup.project, relativesIn(setup)).length === 0) return true;
  throw new Failure(
    'Codex only reads a project until you trust it, and trusting this one switches on more than that.',
    '`codex-setup trust .` shows what, and asks.',
  );
}

/**
 * Chooses the config file for each new permission. The default is the file that sets this folder's sandbox access. With
 * `prefersProject`, a permission goes in the project's config if it works there and has no machine-specific path.
 */
function placing(launch: Resolution, blocks: readonly Block[], prefersProject: boolean): SandboxFix['fileFor'] {
  const { setup, access, profile } = launch;
  const { machine, project } = setup;
  const portable = [project.root, ...(prefersProject ? [pathsOn(machine.platform).join(machine.home, '.cache')] : [])];
  const namesMachine = subjectsOf(blocks, 'folder', 'hidden').some(
    (path) => !portable.some((folder) => isWithin(machine.platform, folder, path)),
  );
  const own = targetFile(setup, { profile }).path;
  const selecting = ownFiles(setup).find(({ path }) => path === access.selections[0]?.file)?.path;
  const deciding = selecting && isProjectFile(setup, selecting) ? selecting : own;
  if (isProjectFile(setup, deciding) && namesMachine)
    throw new Failure(
      `Access here is set by ${shortPath(machine, deciding)}, which is shared, and so cannot name this machine's folders.`,
      "Take its access out, so that each person's own counts.",
    );
  // A project cannot extend the user's permission profile, so a permission that needs the profile stays out of the
  // project's config. So does a writable folder, if the project's list of folders would replace the user's list.
  const isProfile =
    access.system === DEFAULT_PERMISSIONS ||
    blocks.some((block) => block.kind === 'project' || tickFor(block)?.needs === 'profile');
  const hasOwnFolders = namesMachine || wordsAt(setup, own).writable.length > 0;
  return (block) => {
    if (block.kind === 'git' || block.kind === 'tmp' || tickFor(block)?.isLocal) return own;
    const fitsProject =
      ['shell', 'color'].includes(block.kind) || (!isProfile && !(block.kind === 'folder' && hasOwnFolders));
    return prefersProject && fitsProject ? targetFile(setup, { project: true }).path : deciding;
  };
}

/** Builds the config change that removes the sandbox restrictions in `asked`. Any folder that they name must exist. */
export function sandboxFixFor(launch: Resolution, asked: readonly Block[], prefersProject: boolean): SandboxFix {
  const { setup } = launch;
  const lacksSockets = includesBlock(asked, { kind: 'tmp' }) && !hasOwnTemp(launch.access);
  const blocks = joined(asked, lacksSockets ? [{ kind: 'sockets' }] : []);
  const fileFor = placing(launch, blocks, prefersProject);
  const blocksIn = (file: string): Block[] => blocks.filter((block) => fileFor(block) === file);
  const files = [...new Set(blocks.map(fileFor))];
  const choices = files.map((file) => ({ file, access: choiceFor(launch, file, blocksIn(file)) }));

  const trusts = needsTrust(launch, blocks);
  const accessChangesTo = (current: Setup): Change[] =>
    choices.flatMap(({ file, access }) => accessChanges(current, file, access));
  // Find the permission profile that hides the files, since read access must be added there. Allowing Unix sockets may
  // create that profile, so in that case look at the config as it will be after the change.
  const { access: hiding } = includesBlock(blocks, { kind: 'sockets' })
    ? resolve(previewChanges(setup, accessChangesTo(setup)), launch.profile)
    : launch;
  const settings = blocks.flatMap((block) => {
    const { kind, subject = '' } = block;
    const file = fileFor(block);
    if (kind === 'shell') return { file, key: [ALLOW_LOGIN_SHELL], value: false as string | boolean };
    const rule = kind === 'tmp' ? REAL_TMP : kind === 'hidden' && readRule(setup, subject);
    if (!rule || hiding.system !== DEFAULT_PERMISSIONS || hiding.name.startsWith(':')) return [];
    return { file, key: ruleKey([PERMISSIONS_KEY, hiding.name], rule), value: rule.grant };
  });

  const commands = choices.flatMap(({ file, access }) => {
    const [flags, name] = [flagsForAnswers({ access }), profileAt(setup, file)];
    const project = isProjectFile(setup, file) ? ['--project'] : [];
    const sets = settings
      .filter((setting) => setting.file === file)
      .map(({ key, value }) => ['set', formatKey(key), String(value), ...(name ? ['--profile', name] : project)]);
    const init = [...(name ? ['profile', 'add', name] : ['init', ...project]), ...flags, '--yes'];
    return flags.length > 0 ? [init, ...sets] : sets;
  });
  return {
    fileFor,
    changesTo: (current) => [
      ...(trusts ? trustChanges(current, current.project, 'trusted') : []),
      ...accessChangesTo(current),
      ...settings.flatMap(({ file, key, value }) => inFile(file, [setOrRemove(key, value)])),
    ],
    commands: [...(trusts ? [['trust', '.']] : []), ...commands].map((words) => ['codex-setup', ...words]),
  };
}
