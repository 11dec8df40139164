import { assertParsed, assertWithinLimits } from '../../model/core/config/setup.ts';
import { Failure } from '../../model/core/failure.ts';
import type { Answers, HomeCommand } from '../../model/core/forms/answers.ts';
import { hasOwnSettings } from '../../model/engine/machine-state.ts';
import { defaultWindowsSandbox } from '../../model/subjects/access/index.ts';
import { loadSetup } from '../../system/load.ts';
import { canAsk } from '../../system/terminal.ts';
import { namedProjects } from '../shared/projects.ts';
import type { Session } from '../shared/session.ts';
import { answersFromFlags, readRuleSets, type SettingFlags } from '../shared/setting-flags.ts';
import { targetFile } from '../shared/target.ts';

interface InitFlags extends SettingFlags {
  plain?: boolean;
  trust?: string[];
  rules?: string;
}

export async function init(session: Session<InitFlags>, commands: HomeCommand[]): Promise<number> {
  const { machine, flags } = session;
  const setup = loadSetup(machine);
  const target = targetFile(setup, flags);
  const asks = !flags.yes && !flags.json && canAsk();
  if (!asks) assertParsed(target);
  [setup.user, target].forEach(assertWithinLimits);

  // Any flag but `--plain` and `-C` may answer one of the wizard's questions. With no such flag, skip reading answers.
  const hasFlags = Object.keys(flags).some((name) => name !== 'plain' && name !== 'C');
  const base = hasFlags ? await answersFromFlags(flags, setup, target.path) : {};
  const answers: Answers = { base, profiles: [], extras: [] };
  if (flags.rules !== undefined) answers.ruleSets = readRuleSets(flags.rules);
  if (flags.trust) answers.trust = { level: 'trusted', projects: namedProjects(setup, flags.trust) };
  if (asks) {
    const { runWizard } = await import('./wizard.ts');
    return runWizard(session, answers, {
      setup,
      file: target.path,
      commands,
      opensHome: session.isDefault === true && !hasFlags && hasOwnSettings(setup),
    });
  }

  if (!flags.yes && !answers.trust && !answers.ruleSets && Object.keys(base).length === 0) {
    throw new Failure(
      'The wizard cannot ask its questions here, so nothing was written.',
      'Run it in a terminal, or pass --yes for the recommended answers. `codex-setup init --help` lists the flags.',
    );
  }
  if (flags.yes) answers.base = { windowsSandbox: defaultWindowsSandbox(setup, target.path), ...base };
  const request = (await import('./save.ts')).requestFor(target.path, answers, false);
  return (await import('../write/index.ts')).write(session, setup, request);
}
