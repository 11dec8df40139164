import { SNAPSHOT_CATALOG } from '../../src/model/core/catalog.ts';
import { configFile } from '../../src/model/core/config/setup.ts';
import { applyAnswers } from '../../src/model/engine/answers.ts';
import { startFlow } from '../../src/model/wizard/flow.ts';

export const MACHINE = { platform: 'linux', home: '/home/me', codexHome: '/home/me/.codex', cwd: '/home/me/app' };
export const USER_FILE = '/home/me/.codex/config.toml';
export const TRUSTED = '[projects."/home/me/app"]\ntrust_level = "trusted"\n';

/** A setup made of text alone, for testing pure code. */
export function setupOf({ user, overlays = {}, project, hooks = {}, system, requirements, machine = MACHINE } = {}) {
  const folder = {
    dir: machine.cwd,
    config: configFile(`${machine.cwd}/.codex/config.toml`, project),
    hooks: { path: `${machine.cwd}/.codex/hooks.json`, data: hooks },
    rules: [],
  };
  return {
    machine,
    system: configFile('/etc/codex/config.toml', system),
    user: configFile(`${machine.codexHome}/config.toml`, user),
    userHooks: { path: `${machine.codexHome}/hooks.json`, data: {} },
    overlays: new Map(
      Object.entries(overlays).map(([name, text]) => [
        name,
        configFile(`${machine.codexHome}/${name}.config.toml`, text),
      ]),
    ),
    texts: new Map(),
    project: {
      cwd: machine.cwd,
      root: machine.cwd,
      repository: machine.cwd,
      folders: project === undefined ? [] : [folder],
    },
    managed: configFile('/etc/codex/managed_config.toml', undefined),
    requirements: configFile('/etc/codex/requirements.toml', requirements),
  };
}

export function flowOver(setup, context = {}) {
  return startFlow(
    {
      setup,
      file: setup.user.path,
      catalog: SNAPSHOT_CATALOG,
      folder: (typed) => typed,
      envFiles: () => [],
      formOf: () => ({}),
      apply: applyAnswers,
      relatives: () => ({ projects: [], isCutShort: false }),
      project: (cwd) => ({ cwd, root: cwd, repository: cwd, folders: [] }),
      ...context,
    },
    { base: {}, profiles: [], extras: [] },
  );
}
