import { basename, dirname, join, resolve as resolveFrom } from 'node:path';
import type { Finding } from '../../model/checks/finding.ts';
import type { Check } from '../../model/checks/input.ts';
import { FILE_KINDS, type FileKind, findKind } from '../../model/config/files.ts';
import { resolve } from '../../model/config/resolve.ts';
import { type ConfigFile, fileExists, ownFiles, type Setup } from '../../model/config/setup.ts';
import { Failure } from '../../model/failure.ts';
import { type Machine, overlayName, shortPath } from '../../model/paths.ts';
import { checkRealFiles } from '../../model/subjects/access/checks/real-files.ts';
import type { ProjectFile } from '../../model/subjects/access/env-files.ts';
import { checkInstructions } from '../../model/subjects/instructions/checks.ts';
import { shellCommand } from '../../report/shell.ts';
import { holdsCheckout, host } from '../../system/host.ts';
import { loadInstructions } from '../../system/instructions.ts';
import { emptySetup, loadBase, loadSetup, withCurrent } from '../../system/load.ts';
import { findProjectFiles } from '../../system/project-files.ts';
import { readConfig, readHooks } from '../../system/read.ts';

/** What `doctor` looks at. */
export interface DoctorScope {
  setup: Setup;
  moreChecks: Check[];
  /** The files are those that Codex reads here, so it can be started with them. */
  isThisMachine: boolean;
  /** Drops a finding that is out of scope, or makes a note of one that cannot be judged from here. */
  narrow(finding: Finding): Finding | undefined;
  /** Says what was checked, where that is not obvious. */
  title?: string;
  fixCommand: string;
  /** The one rules file to check, in place of those that Codex would find. */
  rulesFile?: string;
}

export function everyLayer(machine: Machine): DoctorScope {
  const setup = loadSetup(machine);
  let found: ProjectFile[] | undefined;
  const moreChecks = [
    checkInstructions(loadInstructions(resolve(setup))),
    // The checks run again after each round of fixes, and one search of the project has to do.
    checkRealFiles((isWanted) => {
      found ??= findProjectFiles(setup.project, isWanted);
      return found;
    }),
  ];
  return {
    setup,
    moreChecks,
    isThisMachine: true,
    narrow: (finding) => finding,
    fixCommand: 'codex-setup doctor --fix',
  };
}

/** Keys that only `requirements.toml` has. A policy that is kept in a repository seldom has that name. */
const POLICY_KEY = /^(allowed_|allow_managed_|remote_sandbox_config$|feature_requirements$|experimental_network$)/;

/** The kind that a file's name and contents suggest, since it may be far from where Codex would read it. */
function likelyKind(machine: Machine, { path, doc }: ConfigFile): FileKind {
  if (overlayName(machine.platform, path) !== undefined) return 'profile';
  const kind = findKind(emptySetup(machine), path);
  const isPolicy = basename(path) !== 'config.toml' && Object.keys(doc.data).some((key) => POLICY_KEY.test(key));
  if (kind === undefined || kind === 'named') return isPolicy ? 'requirements' : 'user';
  if (kind !== 'project') return kind;
  // Dotfiles repositories keep a base config at `.codex/config.toml` too, but only that has trust entries.
  const root = dirname(dirname(path));
  return root !== machine.home && doc.data.projects === undefined && holdsCheckout(root) ? 'project' : 'user';
}

/** The files beside a config are loaded too: an overlay needs its base, and a repair must not overwrite one. */
function loadAlone(machine: Machine, file: ConfigFile, kind: FileKind): Setup {
  const { path } = file;
  if (kind === 'user') return loadBase(machine, path);
  if (kind === 'profile') return loadBase(machine, join(dirname(path), 'config.toml'));
  const empty = emptySetup(machine);
  if (kind === 'requirements') return { ...empty, requirements: file };
  if (kind === 'hooks') return { ...empty, userHooks: readHooks(path) };
  const root = kind === 'project' ? dirname(dirname(path)) : '';
  return withCurrent({ ...empty, project: { cwd: root, root, folders: [] } }, [path]);
}

export function oneFile(machine: Machine, typed: string): DoctorScope {
  const file = readConfig(resolveFrom(machine.cwd, typed));
  const { path } = file;
  if (!fileExists(file)) throw new Failure('There is no such file.', 'Check the path.', { file: path });
  if (host.kindOf(path) === 'folder') {
    throw new Failure('That is a folder.', 'Give --file a file, such as its config.toml.', { file: path });
  }
  const kind = likelyKind(machine, file);
  const setup = loadAlone(machine, file, kind);
  const others = new Set(ownFiles(setup).flatMap((other) => (other.path === path ? [] : other.path)));
  const narrow = (finding: Finding): Finding | undefined => {
    const { file: where, restsOn, impact, message } = finding;
    if (others.has(where) || (restsOn === 'machine' && impact !== 'fatal')) return undefined;
    if (restsOn !== 'machine' && (restsOn === undefined || fileExists(setup.user))) return finding;
    const condition = restsOn === 'machine' ? 'On this machine' : 'Unless your base config says more';
    return { ...finding, impact: 'advice', message: `${condition}: ${message}`, fixes: [] };
  };
  const fixCommand = `codex-setup ${shellCommand(['doctor', '--file', typed, '--fix'])}`;
  const title = `${shortPath(machine, path)}, as ${FILE_KINDS[kind].noun}`;
  return {
    setup,
    moreChecks: [],
    isThisMachine: false,
    narrow,
    title,
    fixCommand,
    rulesFile: kind === 'rules' ? path : undefined,
  };
}
