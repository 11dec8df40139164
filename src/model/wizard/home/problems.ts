import { isHuge, type Problem, previewSetup, repairedSetup } from '../../core/forms/answers.ts';
import { type Ask, type Choice, choiceQuestion, goTo, type Progress } from '../../core/forms/question.ts';
import { shortPlace } from '../../core/machine.ts';
import { counted } from '../../core/words.ts';

function isMended({ answers: { repair } }: Progress, { isRepairable, question }: Problem): boolean {
  return Boolean(repair && (isRepairable || (question && repair.agreed.includes(question.key))));
}

export function mendedProblems(progress: Progress): Problem[] {
  return progress.context.checkup?.problems.filter((problem) => isMended(progress, problem)) ?? [];
}

/** The problems that would be left after a save. Undefined until `doctor` has finished, and in the guided steps. */
export function openProblems(progress: Progress): Problem[] | undefined {
  const { checkup, opensHome } = progress.context;
  if (!checkup || !opensHome) return undefined;
  const edited = previewSetup(progress);
  const problems = edited === repairedSetup(progress) ? checkup.problems : checkup.problemsIn(edited);
  return problems.filter((problem) => !isMended(progress, problem));
}

/** The option that accepts the repair. If `question` is given, the option also consents to that question's fix. */
function repairRow({ context, answers }: Progress, label: string, next: Ask, question?: Problem['question']): Choice {
  const agreed = [...(answers.repair?.agreed ?? []), ...(question ? [question.key] : [])];
  return {
    id: 'repair',
    label,
    details: () => [['Means', 'You see the changes in the review, before anything is saved.']],
    choose: () => ({ answers: { ...answers, repair: context.checkup?.repair(agreed) }, next }),
  };
}

function problemRow(progress: Progress, problem: Problem, index: number, list: Ask): Choice {
  const { severity, message, remedy, place, question, isRepairable } = problem;
  const where = `${severity === 'error' ? 'Error' : 'Warning'} at ${shortPlace(progress.context.setup.machine, place)}`;
  const outlook = question ? 'asks first' : isRepairable ? 'repairable' : 'by hand';
  const offer = question
    ? 'Make this fix, and the repairs that need no question'
    : 'Repair this, and all else that can be';
  const ask: Ask = (later) =>
    choiceQuestion(
      where,
      [message, ...remedy.split('\n'), ...(question ? [question.outcome] : [])],
      [goTo('leave', 'Back', list), ...(question || isRepairable ? [repairRow(later, offer, list, question)] : [])],
    );
  const label = `${(isMended(progress, problem) ? 'repaired' : outlook).padEnd(11)}  ${message}`;
  // The details repeat the message, since the row cuts most messages short. Enter shows the remedy.
  return goTo(`problem ${index}`, label, ask, {
    details: () => [
      ['Problem', message],
      ['Where', where],
    ],
  });
}

function askProblems(home: Ask): Ask {
  const list: Ask = (progress) => {
    const { context, answers } = progress;
    const problems = [...(openProblems(progress) ?? []), ...mendedProblems(progress)];
    const repairable = problems.filter(({ isRepairable }) => isRepairable).length;
    const repair = repairable > 0 ? [repairRow(progress, `Repair ${counted(repairable, 'problem')}`, home)] : [];
    const undo = () => ({ answers: { ...answers, repair: undefined }, next: list });
    const found = problems.length > 0 ? counted(problems.length, 'problem') : 'no problems';
    return {
      kind: 'choice',
      id: 'problems',
      title: context.checkup ? `Your setup has ${found}` : 'Checking…',
      isWaiting: !context.checkup,
      searchable: problems.length > 0,
      initial: 'repair',
      options: [
        goTo('done', 'Done', home),
        ...(answers.repair ? [{ id: 'undo', label: 'Do not repair after all', choose: undo }] : repair),
        ...problems.map((problem, index) => problemRow(progress, problem, index, list)),
      ],
    };
  };
  return list;
}

function tally(problems: readonly Problem[], isRepaired: boolean): string {
  const errors = problems.filter(({ severity }) => severity === 'error').length;
  const counts = Object.entries({ error: errors, warning: problems.length - errors });
  const found = counts.flatMap(([noun, count]) => (count > 0 ? counted(count, noun) : [])).join(', ') || 'None';
  if (isRepaired) return `${found} left after the repair`;
  const repairable = problems.filter(({ isRepairable }) => isRepairable).length;
  return repairable > 0 ? `${found}; ${repairable} can be repaired` : found;
}

/** The "Problems" row. It is shown even before `doctor` finishes, so that the other rows do not shift afterwards. */
export function problemsRow(progress: Progress, home: Ask): Choice {
  const problems = openProblems(progress);
  // Quote the worst problem only if it is a warning. The home screen already prints the worst error above the rows.
  const worst = problems?.[0]?.severity === 'warning' ? ` · ${problems[0].message}` : '';
  const pending = isHuge(progress.context.setup) ? 'Open this to check' : 'Checking…';
  const hint = problems ? tally(problems, Boolean(progress.answers.repair)) + worst : pending;
  const keywords = 'doctor repair fix';
  return goTo('problems', 'Problems', askProblems(home), { hint, keywords, isHintPending: !problems });
}
