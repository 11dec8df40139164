import type { Change } from '../../model/config/change.ts';
import { givenBy, launchCommand, resolve } from '../../model/config/resolve.ts';
import type { Setup } from '../../model/config/setup.ts';
import { Failure } from '../../model/failure.ts';
import { overlayPath, pathsOn } from '../../model/paths.ts';
import { INSTALL_COMMAND } from '../../model/versions.ts';
import { type Answers, applyAnswers } from '../../model/wizard/answers.ts';
import { bold, dim, indented, type Line, table, verbatim } from '../../report/line.ts';
import { locateCodex } from '../../system/codex/locate.ts';
import { host } from '../../system/host.ts';
import { loadSetup } from '../../system/load.ts';
import { asWarning } from '../../writers/assess.ts';
import { makePlan, type Plan } from '../../writers/plan.ts';
import { trustRisks } from '../../writers/trust.ts';
import { relativesIn } from '../projects.ts';
import type { Session } from '../session.ts';
import { finishWrite, write } from '../write/index.ts';
import { prepare } from '../write/prepare.ts';
import type { Prepared, WriteRequest } from '../write/request.ts';
import { repeatCommand } from './repeat.ts';

function changesFor(setup: Setup, file: string, answers: Answers): Change[] {
  const repairs = answers.repair?.changesTo(setup) ?? [];
  const repaired = makePlan(setup, repairs).after;
  // A profile whose every answer is "same as the base" is still a file.
  const created = answers.profiles.flatMap(({ name }): Change | [] =>
    repaired.overlays.has(name) ? [] : { op: 'write', file: overlayPath(setup.machine, name), text: '' },
  );
  const { changes } = applyAnswers(repaired, file, answers);
  // The profiles may refer to the base, so a new base is saved first.
  const [base, others] = [
    changes.filter((change) => change.file === file),
    changes.filter((change) => change.file !== file),
  ];
  return [...repairs, ...base, ...created, ...others];
}

function nextCommands({ after }: Plan, { profiles }: Answers): [command: string, purpose: string][] {
  const { machine } = after;
  const usesOpenAI = (resolve(after).merged.model_provider ?? 'openai') === 'openai';
  // Only whether the file is there is looked at: what it holds is none of our business.
  const isLoggedIn = host.kindOf(pathsOn(machine.platform).join(machine.codexHome, 'auth.json')) === 'file';
  const steps: [wanted: boolean, string, string][] = [
    [!locateCodex(), INSTALL_COMMAND, 'install Codex'],
    [usesOpenAI && !isLoggedIn, 'codex login', 'sign in, if you have not yet'],
    [true, 'codex', 'start it'],
    ...profiles.map(({ name }): [boolean, string, string] => [true, launchCommand(name), 'start it with that profile']),
  ];
  return steps.flatMap(([wanted, command, purpose]) => (wanted ? [[command, purpose]] : []));
}

function requestFor(setup: Setup, file: string, answers: Answers): WriteRequest {
  const projects = answers.trust?.level === 'trusted' ? answers.trust.projects : [];
  const repeat = ({ before, after }: Plan): string => repeatCommand(answers, file, before, after);
  return {
    projects,
    changes: (current) => changesFor(current, file, answers),
    risks: ({ before, after, updates }) => {
      const unsandboxed = updates.some(
        ({ path }) => givenBy(before, path).access.sandboxed && !givenBy(after, path).access.sandboxed,
      );
      return [
        ...(unsandboxed && !answers.repair ? ['Commands will run with no sandbox.'] : []),
        ...trustRisks({ ...after, user: before.user }, projects, relativesIn(setup)),
      ];
    },
    notes: () => answers.repair?.caveats ?? [],
    summary: (plan): Line[] => [
      ...(plan.updates.length === 0 ? ['Nothing to change.'] : []),
      '',
      bold('Next'),
      ...indented(table(nextCommands(plan, answers).map(([command, purpose]) => [command, dim(purpose)]))),
      '',
      bold('To repeat this run'),
      verbatim(`  ${repeat(plan)}`),
    ],
    json: (plan) => ({ next: nextCommands(plan, answers).map(([command]) => command), repeat: repeat(plan) }),
  };
}

export function saveUnasked(session: Session, setup: Setup, file: string, answers: Answers): Promise<number> {
  return write(session, requestFor(setup, file, answers), setup);
}

/** Reads the files again, since Codex may have written to them while the wizard was open. */
export async function reviewAnswers({ machine }: Session, file: string, answers: Answers): Promise<Prepared> {
  const setup = loadSetup(machine);
  try {
    const prepared = await prepare(requestFor(setup, file, answers), setup);
    if (!answers.repair || prepared.refusals.length === 0) return prepared;
    // A fault that comes to light as another is mended is not the fault of the answers.
    const repaired = makePlan(setup, answers.repair.changesTo(setup)).after;
    const { refusals } = await prepare(requestFor(repaired, file, { ...answers, repair: null }), repaired);
    const uncovered = refusals.length > 0 ? [] : prepared.refusals.map(asWarning);
    return { ...prepared, refusals, remarks: [...uncovered, ...prepared.remarks] };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const { message, remedy, place } = error;
    return {
      plan: makePlan(setup, []),
      updates: [],
      refusals: [{ severity: 'error', message, remedy, place }],
      risks: [],
      remarks: [],
    };
  }
}

export function saveReviewed(session: Session, file: string, answers: Answers, agreed: Prepared): Promise<number> {
  return finishWrite(session, requestFor(agreed.plan.before, file, answers), agreed, true);
}
