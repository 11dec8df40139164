import type { Change } from '../../model/config/change.ts';
import { findKind, isConfigKind } from '../../model/config/files.ts';
import { givenBy, launchCommand, type Resolution, resolve } from '../../model/config/resolve.ts';
import type { Project, Setup } from '../../model/config/setup.ts';
import { effectsOf } from '../../model/effects.ts';
import { overlayPath, pathsOn } from '../../model/paths.ts';
import { accessFileChanges } from '../../model/subjects/access/choice.ts';
import { accessRows } from '../../model/subjects/access/describe.ts';
import { DEFAULT_PROVIDER, selectedProvider } from '../../model/subjects/providers/fields.ts';
import { ruleRows } from '../../model/subjects/rules/summary.ts';
import { INSTALL_COMMAND } from '../../model/versions.ts';
import { type Answers, applyAnswers, ruleSetChanges } from '../../model/wizard/answers.ts';
import { effectRisks } from '../../report/effects.ts';
import { bold, dim, indented, type Line, table, verbatim } from '../../report/line.ts';
import { host } from '../../system/host.ts';
import { loadSetup } from '../../system/load.ts';
import type { Plan } from '../../writers/plan.ts';
import { relativesIn, trustRisks } from '../projects.ts';
import type { Session } from '../session.ts';
import { finishWrite, write } from '../write/index.ts';
import { prepareOrRefuse } from '../write/prepare.ts';
import type { Description, Prepared, WriteRequest } from '../write/request.ts';
import { notRepeated, repeatCommand } from './repeat.ts';

function changesFor(setup: Setup, file: string, answers: Answers): Change[] {
  // A profile whose every answer is "same as the base" is still a file.
  const created = answers.profiles.flatMap(({ name }): Change | [] =>
    setup.overlays.has(name) ? [] : { op: 'write', file: overlayPath(setup.machine, name), text: '' },
  );
  const { changes } = applyAnswers(setup, file, answers);
  // The profiles may refer to the base, so a new base is saved first.
  const [base, others] = [
    changes.filter((change) => change.file === file),
    changes.filter((change) => change.file !== file),
  ];
  const rules = answers.base.access ? accessFileChanges(setup, file, answers.base.access) : [];
  return [...base, ...rules, ...created, ...others, ...ruleSetChanges(setup, file, answers)];
}

function nextCommands({ after }: Plan, { profiles }: Answers): [command: string, purpose: string][] {
  const { machine } = after;
  const usesOpenAI = selectedProvider(resolve(after).merged) === DEFAULT_PROVIDER;
  // Only whether the file is there is looked at: what it holds is none of our business.
  const isLoggedIn = host.kindOf(pathsOn(machine.platform).join(machine.codexHome, 'auth.json')) === 'file';
  const steps: [wanted: boolean, string, string][] = [
    [!host.findProgram('codex'), INSTALL_COMMAND, 'install Codex'],
    [usesOpenAI && !isLoggedIn, 'codex login', 'sign in, if you have not yet'],
    [true, 'codex', 'start it'],
    ...profiles.map(({ name }): [boolean, string, string] => [true, launchCommand(name), 'start it with that profile']),
  ];
  return steps.flatMap(([wanted, command, purpose]) => (wanted ? [[command, purpose]] : []));
}

function accessLines(result: Resolution): Line[] {
  const rows = result.access.system === 'default' ? ruleRows(result) : accessRows(result);
  if (rows.length === 0) return [];
  return ['', bold('Access'), ...indented(table(rows.map(([label, text]) => [dim(label), text])))];
}

function describeSave(plan: Plan, file: string, answers: Answers, trusted: Project[]): Description {
  const { before, after, updates } = plan;
  // The user chose every effect of their answers, and is asked again only about the gravest.
  const configs = updates.filter(({ path }) => isConfigKind(findKind(before, path)));
  const unsandboxed = effectsOf(configs.map(({ path }) => [givenBy(before, path), givenBy(after, path)])).filter(
    ({ kind }) => kind === 'no-sandbox',
  );
  const next = nextCommands(plan, answers);
  const repeat = repeatCommand(answers, file, before, after);
  return {
    risks: [
      ...effectRisks(answers.repair ? [] : unsandboxed),
      ...trustRisks({ ...after, user: before.user }, trusted, relativesIn(before)),
    ],
    notes: answers.repair?.caveats,
    summary: [
      ...(updates.length === 0 ? ['Nothing to change.'] : []),
      ...(answers.base.access ? accessLines(givenBy(after, file)) : []),
      '',
      bold('Next'),
      ...indented(table(next.map(([command, purpose]) => [command, dim(purpose)]))),
      '',
      bold('To repeat this run'),
      verbatim(`  ${repeat}`),
      ...notRepeated(answers, before, after),
    ],
    json: { next: next.map(([command]) => command), repeat },
  };
}

function requestFor(file: string, answers: Answers): WriteRequest {
  const projects = answers.trust?.level === 'trusted' ? answers.trust.projects : [];
  return {
    policy: answers.repair ? { name: 'repair', repairs: answers.repair.changesTo } : { name: 'answered' },
    projects,
    changes: (current) => changesFor(current, file, answers),
    describe: (plan) => describeSave(plan, file, answers, projects),
  };
}

export function saveUnasked(session: Session, setup: Setup, file: string, answers: Answers): Promise<number> {
  return write(session, requestFor(file, answers), setup);
}

/** Reads the files again, since Codex may have written to them while the wizard was open. */
export function reviewAnswers({ machine }: Session, file: string, answers: Answers): Promise<Prepared> {
  return prepareOrRefuse(requestFor(file, answers), loadSetup(machine));
}

export function saveReviewed(session: Session, file: string, answers: Answers, agreed: Prepared): Promise<number> {
  return finishWrite(session, requestFor(file, answers), agreed, true);
}
