import { readdirSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Resolution } from '../../model/config/resolve.ts';
import { pathsOf, type Sites } from '../../model/subjects/access/grants.ts';
import { deniedBy, GUARDED_FOLDERS } from '../../model/subjects/access/policy.ts';
import {
  type GuardedPlace,
  HOME_PLACES,
  type Limits,
  type Reason,
} from '../../model/subjects/access/prove/off-limits.ts';
import { movedBy } from '../../model/subjects/toolchains/caches.ts';
import { TOOLCHAINS, type Toolchain } from '../../model/subjects/toolchains/table.ts';
import { stringAt } from '../../toml/values.ts';
import type { Codex } from '../codex/run.ts';
import { attempt } from '../errors.ts';
import { realTarget } from '../links.ts';
import { stateFolder } from '../state-folder.ts';

/** The variables that move a folder of `HOME_PLACES`, by the start of the name that they replace. */
const MOVED_BY: Record<string, RegExp> = {
  XDG_CONFIG_HOME: /^\.config\//,
  XDG_CACHE_HOME: /^\.cache\//,
  XDG_DATA_HOME: /^\.local\/share\//,
  ZDOTDIR: /^(?=\.z)/,
  CARGO_HOME: /^\.cargo\/?/,
  GRADLE_USER_HOME: /^\.gradle\/?/,
  GNUPGHOME: /^\.gnupg$/,
  DOCKER_CONFIG: /^\.docker$/,
  KUBECONFIG: /^\.kube$/,
  AWS_SHARED_CREDENTIALS_FILE: /^\.aws$/,
  GOOGLE_APPLICATION_CREDENTIALS: /^\.config\/gcloud$/,
  BASH_ENV: /^\.bashrc$/,
  ENV: /^\.kshrc$/,
};

function spellings(home: string, name: string): string[] {
  const moved = Object.entries(MOVED_BY).flatMap(([variable, start]) => {
    const base = process.env[variable] ?? '';
    return isAbsolute(base) && start.test(name) ? join(base, name.replace(start, '')) : [];
  });
  return [join(home, name), join(home, name.replace(/^\.cache\//, 'Library/Caches/')), ...moved];
}

/** A toolchain's own folders, and those that the user's variables send its caches to. */
function foldersOf(toolchain: Toolchain, home: string): string[] {
  const moved = Object.keys(movedBy(toolchain, 'downloads')).map((name) => process.env[name] ?? '');
  return [...toolchain.reads.flatMap((name) => spellings(home, name)), ...moved.filter(isAbsolute)];
}

/** Dotfile managers and package managers keep the real file elsewhere, and put a link here. */
function linksIn(folder: string): string[] {
  const entries = attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.flatMap((entry) => (entry.isSymbolicLink() ? join(folder, entry.name) : []));
}

/** The places of this machine that no trial and no fix may open. */
export function findLimits(
  { setup: { machine, project }, merged, access }: Resolution,
  codex: Codex,
  sites: Sites,
): Limits {
  const { platform, home, codexHome, cwd } = machine;
  const { CODEX_SETUP_CACHE } = process.env;
  const program = process.argv[1] && dirname(realTarget(process.argv[1]));
  const searchPaths = [process.env.PATH, stringAt(merged, ['shell_environment_policy', 'set', 'PATH'])];
  const named: [Reason, string[]][] = [
    ['codex', [codexHome, join(home, '.codex'), dirname(codex.command)]],
    ['ours', [stateFolder(home), CODEX_SETUP_CACHE, program].flatMap((path) => path || [])],
    ['programs', searchPaths.flatMap((list) => list?.split(delimiter).filter(Boolean) ?? [])],
    ...Object.entries(HOME_PLACES).map(([reason, names]): [Reason, string[]] => [
      reason as Reason,
      names.flatMap((name) => spellings(home, name)),
    ]),
    ['code', TOOLCHAINS.flatMap((toolchain) => foldersOf(toolchain, home))],
    ['denied', deniedBy(access).flatMap((rule) => pathsOf(rule, access, sites))],
    ['code', GUARDED_FOLDERS.map((name) => join(project.root, name))],
  ];
  const places = named.flatMap(([reason, paths]) =>
    paths
      .map((path) => resolve(cwd, path))
      .flatMap((path) => [path, ...[path, ...linksIn(path)].flatMap((one) => attempt(() => realTarget(one)) ?? [])])
      .map((path): GuardedPlace => ({ path, reason })),
  );
  return { platform, home: realTarget(home), project: project.root, places };
}
