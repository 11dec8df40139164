import { basename, dirname, extname, join, resolve as resolveFrom } from 'node:path';
import type { Check } from '../../model/core/checks/check.ts';
import type { Finding } from '../../model/core/checks/finding.ts';
import { FILE_KINDS, type FileKind, findFileKind, profileAt } from '../../model/core/config/files.ts';
import { resolve } from '../../model/core/config/resolve.ts';
import { type ConfigFile, fileExists, ownFiles, type Setup } from '../../model/core/config/setup.ts';
import { Failure } from '../../model/core/failure.ts';
import { realKey } from '../../model/core/keys/facts.ts';
import { PROJECTS_KEY } from '../../model/core/keys/trust.ts';
import { type Machine, overlayName, type ProjectFile, shortPath, userFilePath } from '../../model/core/machine.ts';
import { shapeAt } from '../../model/core/schema.ts';
import { OLD_FILE, oldFile } from '../../model/engine/file-checks.ts';
import { checkRealFiles } from '../../model/subjects/access/index.ts';
import { checkRoleAlone, looksLikeRole } from '../../model/subjects/agents/index.ts';
import { checkInstructions } from '../../model/subjects/instructions/index.ts';
import { checkDatabases } from '../../model/subjects/privacy/index.ts';
import { holdsCheckout, host } from '../../system/host.ts';
import { loadInstructions, readStart } from '../../system/instructions.ts';
import { emptySetup, loadBase, loadSetup, withFilesReread, withOwnRoles, withTextFiles } from '../../system/load.ts';
import { readConfig, readHooks } from '../../system/read.ts';
import { findProjectFiles } from '../../system/scan.ts';

export interface DoctorScope {
  setup: Setup;
  moreChecks: Check[];
  /** Drops a finding that is out of scope. A finding that may not hold on other machines is dropped or made a note. */
  narrow(finding: Finding): Finding | undefined;
  /** The file given to `doctor FILE`. Undefined for plain `doctor`, which checks every file that Codex reads here. */
  file?: { path: string; kind: LikelyKind; title: string };
}

export function wholeSetupScope(machine: Machine): DoctorScope {
  const setup = withOwnRoles(loadSetup(machine));
  let found: ProjectFile[] | undefined;
  const moreChecks = [
    checkInstructions(loadInstructions(resolve(setup))),
    checkDatabases(readStart),
    // The checks run again after each round of fixes, so search the project only once.
    checkRealFiles((isWanted) => {
      found ??= findProjectFiles(setup.project, isWanted);
      return found;
    }),
  ];
  return { setup, moreChecks, narrow: (finding) => finding };
}

/** Loads the file for `doctor FILE`. A user config or a profile is loaded with the other configs in its folder. */
function loadAlone(machine: Machine, file: ConfigFile, kind: LikelyKind): Setup {
  const { path } = file;
  if (kind === 'user') return loadBase(machine, path);
  if (kind === 'profile') return loadBase(machine, join(dirname(path), 'config.toml'));
  const empty = emptySetup(machine);
  if (kind === 'requirements') return { ...empty, requirements: file };
  // Load the user's config too, since it lists the trusted hooks. Those hooks will run once this file is repaired.
  if (kind === 'hooks') return { ...loadBase(machine, userFilePath(machine)), userHooks: readHooks(path) };
  if (kind === 'role') return withTextFiles(empty, [path]);
  if (kind === 'old') return empty;
  const root = kind === 'project' ? dirname(dirname(path)) : '';
  return withFilesReread({ ...empty, project: { cwd: root, root, folders: [] } }, [path]);
}

/** The extra checks that `doctor FILE` needs for a sub-agent's role, an AGENTS.md or an old JSON or YAML config. */
function checksAlone(setup: Setup, path: string, kind: LikelyKind): Check[] {
  if (kind === 'old') return [{ ...OLD_FILE, find: () => [oldFile(path)] }];
  if (kind === 'role') return [checkRoleAlone(path)];
  const project = { cwd: dirname(path), root: dirname(path), folders: [] };
  return kind === 'instructions' ? [checkInstructions(loadInstructions(resolve({ ...setup, project })))] : [];
}

export function singleFileScope(machine: Machine, typed: string): DoctorScope {
  const file = readConfig(resolveFrom(machine.cwd, typed));
  const { path } = file;
  if (!fileExists(file)) throw new Failure('There is no such file.', 'Check the path.', { file: path });
  if (host.kindOf(path) === 'folder')
    throw new Failure('That is a folder.', 'Name a file, such as its config.toml.', { file: path });
  const kind = likelyKind(machine, file);
  const setup = loadAlone(machine, file, kind);
  // A repair can create a new profile file, and findings in that file are reported too.
  const others = new Set(ownFiles(setup).flatMap((other) => (other.path === path ? [] : other.path)));
  const isMade = (where: string): boolean =>
    kind === 'user' && profileAt(setup, where) !== undefined && !others.has(where);
  const narrow = (finding: Finding): Finding | undefined => {
    const { file: where, restsOn, impact, message } = finding;
    if ((where !== path && !isMade(where)) || (restsOn === 'machine' && impact !== 'fatal')) return undefined;
    // Downgrade a finding to advice when it depends on something outside the checked file: this machine, or a base
    // config that was not loaded. A project's config is the exception, as it must work with any teammate's base config.
    if (restsOn !== 'machine' && (restsOn === undefined || fileExists(setup.user) || kind === 'project'))
      return finding;
    const condition = restsOn === 'machine' ? 'On this machine' : 'Unless your base config says more';
    return { ...finding, impact: 'advice', message: `${condition}: ${message}`, fixes: [] };
  };
  const noun = kind === 'old' ? 'a config of an old Codex' : FILE_KINDS[kind].noun;
  const title = `${shortPath(machine, path)}, as ${noun}`;
  return { setup, moreChecks: checksAlone(setup, path, kind), narrow, file: { path, kind, title } };
}

/** The kinds of file that `doctor FILE` can check. `old` is the JSON or YAML config of Codex's first releases. */
type LikelyKind = FileKind | 'old';

/** Matches the keys that only an administrator's `requirements.toml` has, to recognise that file under any name. */
const POLICY_KEY = /^(allowed_|allow_managed_|remote_sandbox_config$|feature_requirements$|experimental_network$)/;

/** Matches the names of other tools' TOML files that share a key with Codex, such as `features` in Cargo.toml. */
const OTHER_TOOLS = /^\.?(pyproject|cargo|mise|wrangler|fly|netlify|foundry|pixi)\.toml$/i;

/** Whether a TOML file belongs to another tool, judging by its name or its keys. A repair would ruin that file. */
function belongsToAnotherTool(name: string, keys: string[]): boolean {
  return OTHER_TOOLS.test(name) || (keys.length > 1 && keys.every((key) => !shapeAt([key]) && !realKey([key])));
}

function byContents({ platform }: Machine, file: ConfigFile): LikelyKind {
  const name = basename(file.path);
  const keys = Object.keys(file.doc.data);
  const at = { file: file.path };
  if (name === 'config.toml') return 'user';
  if (/^config\.(json|ya?ml)$/.test(name)) return 'old';
  if (extname(name).toLowerCase() === '.json') {
    if (/hooks/i.test(name) || /"hooks"\s*:/.test(file.text ?? '')) return 'hooks';
    const remedy = "`codex-setup import` reads other agents' settings.";
    throw new Failure('This JSON has no hooks, and Codex reads no other.', remedy, at);
  }
  if (keys.some((key) => POLICY_KEY.test(key))) return 'requirements';
  if (looksLikeRole(platform, file)) return 'role';
  if (!belongsToAnotherTool(name, keys)) return 'user';
  throw new Failure('This is no config of Codex, so it was left alone.', 'If it is one, name it config.toml.', at);
}

/** Guesses a file's kind from its name and contents, since the file may not be where Codex would read it. */
function likelyKind(machine: Machine, file: ConfigFile): LikelyKind {
  const { path, doc } = file;
  if (overlayName(machine.platform, path) !== undefined) return 'profile';
  const kind = findFileKind(emptySetup(machine), path);
  if (kind === undefined || kind === 'named') return byContents(machine, file);
  if (kind !== 'project') return kind;
  // `.codex/config.toml` may also be a user's config, kept in a dotfiles repository. Trust entries are a sign of that.
  const root = dirname(dirname(path));
  return root !== machine.home && doc.data[PROJECTS_KEY] === undefined && holdsCheckout(root) ? 'project' : 'user';
}
