import { type Resolution, resolve } from '../../model/core/config/resolve.ts';
import { assertParsed, type ConfigFile, fileAt, fileExists, type Setup } from '../../model/core/config/setup.ts';
import { Failure } from '../../model/core/failure.ts';
import { projectFilePath, shortPath } from '../../model/core/machine.ts';
import { existingOverlay } from '../../model/subjects/profiles/index.ts';
import { host } from '../../system/host.ts';
import { loadSetup } from '../../system/load.ts';
import type { Flags, Session } from './session.ts';

/** The file that `--project` edits: the nearest `.codex/config.toml`, or else a new one at the project's root. */
function projectFile(setup: Setup): ConfigFile {
  const { machine, project } = setup;
  const nearest = project.folders.findLast(({ config }) => fileExists(config))?.config;
  const file = nearest ?? fileAt(setup, projectFilePath(machine.platform, project.root));
  const isUserFile =
    file.path === setup.user.path ||
    host.realPath(`${project.root}/.codex`) === (host.realPath(machine.codexHome) ?? '');
  if (nearest || !isUserFile) return file;
  throw new Failure(
    `${shortPath(machine, machine.codexHome)} is Codex's own home, not a project's.`,
    'Run this inside a project, or leave out --project.',
  );
}

/** The config file that `--profile` or `--project` selects, or else the user's own config.toml. */
export function targetFile(setup: Setup, { profile, project }: Flags): ConfigFile {
  if (profile !== undefined) return existingOverlay(setup.overlays, profile);
  return project ? projectFile(setup) : setup.user;
}

/** Works out the settings that Codex would use here. `check` is called on each file that would load, and may throw. */
export function resolveLaunch(session: Session, check: (file: ConfigFile) => unknown = assertParsed): Resolution {
  const { profile } = session.flags;
  const setup = loadSetup(session.machine, profile);
  if (profile !== undefined) existingOverlay(setup.overlays, profile);
  const resolution = resolve(setup, profile);
  for (const { file, skipped } of resolution.layers) if (!skipped) check(file);
  return resolution;
}
