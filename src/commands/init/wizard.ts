import { SNAPSHOT_CATALOG } from '../../model/core/catalog.ts';
import { SEVERITY } from '../../model/core/checks/finding.ts';
import { withoutSkipped } from '../../model/core/config/layers.ts';
import { assertParsed, fileAt, type Setup } from '../../model/core/config/setup.ts';
import { Cancelled } from '../../model/core/failure.ts';
import type { Answers, Checkup, Context } from '../../model/core/forms/answers.ts';
import { resolvePath } from '../../model/core/machine.ts';
import { applyAnswers } from '../../model/engine/answers.ts';
import { isUntouched } from '../../model/engine/machine-state.ts';
import { type Flow, type Services, startFlow } from '../../model/wizard/flow.ts';
import { host, isReadOnly, realTarget } from '../../system/host.ts';
import { loadProject } from '../../system/load.ts';
import { realFolder } from '../../system/machine.ts';
import { registryHosts } from '../../system/registries.ts';
import { fileFormOf } from '../../system/save/save.ts';
import { findEnvFiles } from '../../system/scan.ts';
import { canDrawScreens, stderr, stdout, wantsColour } from '../../system/terminal.ts';
import { memoize } from '../../toml/memoize.ts';
import { relativesIn } from '../shared/projects.ts';
import { printAside, type Session } from '../shared/session.ts';
import { writableFolder } from '../shared/setting-flags.ts';

/** Runs `doctor` if the config has errors. Each module is imported only if needed, so the wizard opens fast. */
async function findErrors(setup: Setup): Promise<Checkup | undefined> {
  if (isUntouched(setup)) return undefined;
  const { runChecks } = await import('../../model/engine/checks.ts');
  const findings = runChecks(withoutSkipped(setup), SNAPSHOT_CATALOG, host);
  if (!findings.some(({ impact }) => SEVERITY[impact] === 'error')) return undefined;
  const checkup = await (await import('./repair.ts')).checkUp(setup.machine);
  // `doctor` also asks the installed Codex, which may show that our errors were false alarms.
  return checkup.problems.some(({ severity }) => severity === 'error') ? checkup : undefined;
}

type Frontend = (flow: Flow, services: Services) => Promise<Flow>;

/** Loads either the full-screen wizard or the plain prompts. Ink and Inquirer break each other's input if mixed. */
async function loadFrontend({ flags }: Session<{ plain?: boolean }>): Promise<Frontend> {
  if (flags.plain || !canDrawScreens()) {
    const { runPrompts } = await import('../../prompts/run.ts');
    return (flow, services) => runPrompts(flow, services, printAside);
  }
  const { runScreens } = await import('../../screens/run.tsx');
  return (flow, services) => runScreens(flow, services, wantsColour(stdout));
}

/** Runs the command chosen on the home screen in a new process, since its Inquirer prompts would clash with Ink. */
async function runCommand({ flags }: Session, command: string[]): Promise<number> {
  const { execaSync } = await import('execa');
  const words = [...(flags.C ? ['-C', flags.C] : []), ...(flags.dryRun ? ['--dry-run'] : []), ...command];
  await Promise.all([stdout.flush(), stderr.flush()]);
  const args = [...process.argv.slice(1, 2), ...words];
  return execaSync(process.execPath, args, { stdio: 'inherit', reject: false }).exitCode ?? 1;
}

type Opening = Pick<Context, 'setup' | 'file' | 'opensHome' | 'commands'>;

/** Runs the wizard and saves the result. `given` holds the answers that came from command-line flags. */
export async function runWizard(session: Session, given: Answers, opening: Opening): Promise<number> {
  const { setup, file, opensHome } = opening;
  // Load the screens first, so that Ink's layout engine compiles on another thread while the config is checked.
  const ask = await loadFrontend(session);
  // Skip this check for the home screen, which runs it in the background so that keys respond at once.
  const checkup = opensHome ? undefined : await findErrors(setup);
  const edited = fileAt(setup, file);
  if (edited.fault && fileAt(checkup?.repair([]).repaired ?? setup, file).fault) assertParsed(edited);
  const { machine } = setup;
  const [hostsOf, envFilesOf] = [memoize(registryHosts), memoize(findEnvFiles)];
  const context: Context = {
    ...opening,
    checkup,
    given,
    catalog: SNAPSHOT_CATALOG,
    readOnly: isReadOnly(file) ? realTarget(file) : undefined,
    relatives: relativesIn(setup),
    apply: applyAnswers,
    project: (typed) => loadProject(setup, realFolder(machine.cwd, resolvePath(machine, machine.cwd, typed))),
    formOf: (path) => fileFormOf(path),
    folder: (typed, system) => writableFolder(setup, file, typed, system),
    registryHosts: () => hostsOf(setup),
    envFiles: () => envFilesOf(setup.project),
  };
  // Memoize the review, so that the save writes exactly the plan that the user saw and agreed to.
  const review = memoize(async (answers: Answers) => (await import('./save.ts')).reviewAnswers(machine, file, answers));
  const { answers, outcome, command } = await ask(startFlow(context, given), {
    catalog: async () => (await import('../../system/codex/catalog.ts')).installedCatalog(),
    checkup: async (pause) => (await import('./repair.ts')).checkUp(machine, pause),
    review,
  });
  if (outcome === 'close') return command ? runCommand(session, command) : 0;
  if (outcome !== 'save') throw new Cancelled();
  const code = await (await import('../write/index.ts')).finishWrite(session, await review(answers), true);
  return code === 0 && command ? runCommand(session, command) : code;
}
