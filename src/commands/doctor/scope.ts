import { basename, dirname, resolve as resolveFrom } from 'node:path';
import type { Finding } from '../../model/checks/finding.ts';
import type { Check } from '../../model/checks/input.ts';
import { resolve } from '../../model/config/resolve.ts';
import { type ConfigFile, fileExists, missingFile, ownFiles, type Setup, withFile } from '../../model/config/setup.ts';
import { Failure } from '../../model/failure.ts';
import { type Machine, overlayName, shortPath, userFilePath } from '../../model/paths.ts';
import { checkInstructions } from '../../model/subjects/instructions/checks.ts';
import { shellCommand } from '../../report/shell.ts';
import { holdsCheckout, host } from '../../system/host.ts';
import { loadInstructions } from '../../system/instructions.ts';
import { loadOverlays, loadSetup } from '../../system/load.ts';
import { readConfig } from '../../system/read.ts';

/** What `doctor` looks at. */
export interface DoctorScope {
  setup: Setup;
  load(): Setup;
  moreChecks: Check[];
  /** Drops a finding that is out of scope, or makes a note of one that cannot be judged from here. */
  narrow(finding: Finding): Finding | undefined;
  /** Says what was checked, where that is not obvious. */
  title?: string;
  fixCommand: string;
}

export function everyLayer(machine: Machine): DoctorScope {
  const load = (): Setup => loadSetup(machine);
  const setup = load();
  const moreChecks = [checkInstructions(loadInstructions(resolve(setup)))];
  return { setup, load, moreChecks, narrow: (finding) => finding, fixCommand: 'codex-setup doctor --fix' };
}

const ROLES = { base: 'a base config', overlay: "a profile's file", project: "a project's file" };
type Role = keyof typeof ROLES;

/** Dotfiles repositories keep a base config at `.codex/config.toml` too, but only that has trust entries. */
function roleOf(machine: Machine, { path, doc }: ConfigFile): Role {
  if (overlayName(machine.platform, path) !== undefined) return 'overlay';
  const isNamedSo = basename(path) === 'config.toml' && basename(dirname(path)) === '.codex';
  const root = dirname(dirname(path));
  const isOwn = path === userFilePath(machine) || root === machine.home || doc.data.projects !== undefined;
  return isNamedSo && !isOwn && holdsCheckout(root) ? 'project' : 'base';
}

/** The files beside it are loaded too: an overlay needs its base, and a repair must not overwrite one. */
function loadAlone(machine: Machine, path: string, role: Role): Setup {
  const none = missingFile('');
  const folder = dirname(path);
  const home = role === 'project' ? machine : { ...machine, codexHome: folder };
  const base = role === 'base' ? path : userFilePath(home);
  const root = role === 'project' ? dirname(folder) : '';
  const setup: Setup = {
    machine: home,
    system: none,
    managed: none,
    requirements: none,
    user: role === 'project' ? missingFile(base) : readConfig(base),
    userHooks: { path: '', data: {} },
    overlays: role === 'project' ? new Map() : loadOverlays(home),
    project: { cwd: root, root, folders: [] },
    assumeTrust: true,
  };
  return role === 'project' ? withFile(setup, readConfig(path)) : setup;
}

export function oneFile(machine: Machine, typed: string): DoctorScope {
  const file = readConfig(resolveFrom(machine.cwd, typed));
  const { path } = file;
  if (!fileExists(file)) throw new Failure('There is no such file.', 'Check the path.', { file: path });
  if (host.kindOf(path) === 'folder') {
    throw new Failure('That is a folder.', 'Give --file a file, such as its config.toml.', { file: path });
  }
  const role = roleOf(machine, file);
  const load = (): Setup => loadAlone(machine, path, role);
  const setup = load();
  const others = new Set(ownFiles(setup).flatMap((other) => (other.path === path ? [] : other.path)));
  const narrow = (finding: Finding): Finding | undefined => {
    const { file: where, restsOn, impact, message } = finding;
    if (others.has(where) || (restsOn === 'machine' && impact !== 'fatal')) return undefined;
    if (restsOn !== 'machine' && (restsOn === undefined || fileExists(setup.user))) return finding;
    const condition = restsOn === 'machine' ? 'On this machine' : 'Unless your base config says more';
    return { ...finding, impact: 'advice', message: `${condition}: ${message}`, fixes: [] };
  };
  const fixCommand = `codex-setup ${shellCommand(['doctor', '--file', typed, '--fix'])}`;
  return { setup, load, moreChecks: [], narrow, title: `${shortPath(machine, path)}, as ${ROLES[role]}`, fixCommand };
}
