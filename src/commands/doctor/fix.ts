import { shortPlace } from '../../model/paths.ts';
import { counted, withItems } from '../../model/words.ts';
import { findingLines, findingsLines, type Reported, tallyLine, toReported } from '../../report/findings.ts';
import { good, type Line } from '../../report/line.ts';
import type { Plan } from '../../writers/plan.ts';
import { printAside, type Session } from '../session.ts';
import { finishWrite } from '../write/index.ts';
import { prepare } from '../write/prepare.ts';
import type { WriteRequest } from '../write/request.ts';
import type { Diagnosis, Doctor } from './diagnose.ts';

/** Puts each open question to the user. A yes can settle other questions, or raise new ones. */
export async function askQuestions({ machine }: Session, doctor: Doctor, first: Diagnosis): Promise<Diagnosis> {
  const asked = new Set<string>();
  let diagnosis = first;
  for (;;) {
    const question = diagnosis.questions.find(({ key }) => !asked.has(key));
    if (!question) return diagnosis;
    asked.add(question.key);
    const shown = toReported([question.finding], doctor.scope.setup, { fixed: [], questions: [] });
    printAside([...shown.flatMap((finding) => findingLines(finding, machine)), question.outcome]);
    const { confirm } = await import('../../prompts/ask.ts');
    if (await confirm('Make this fix?')) {
      doctor.agreed.add(question.key);
      diagnosis = await doctor.diagnose();
    }
    printAside(['']);
  }
}

/** Saves the repair. Resolves to the findings that are on disk afterwards, or to undefined if it was refused. */
export async function saveRepair(
  session: Session,
  doctor: Doctor,
  diagnosis: Diagnosis,
): Promise<Reported[] | undefined> {
  const { machine, flags } = session;
  const { setup, fixCommand } = doctor.scope;
  const fixed = toReported(diagnosis.fixed, setup, diagnosis);
  const leftAfter = ({ after }: Plan): Reported[] =>
    toReported(diagnosis.left, after, { fixed: [], questions: diagnosis.questions });
  const items = fixed.map(
    ({ file, line, message }) => `${shortPlace(machine, { file, line: line ?? undefined })}  ${message}`,
  );
  const done: Line = [
    good('✔ '),
    `Repaired ${counted(fixed.length, 'finding')}. \`codex-setup undo\` reverses it all.`,
  ];
  const summary = (left: Reported[]): Line[] =>
    left.length === 0
      ? [done]
      : [done, '', ...findingsLines(left, machine), ['Left: ', tallyLine(left, fixCommand)].flat()];
  const request: WriteRequest = {
    policy: {
      name: 'repair',
      repairs: (current) => (current === setup ? diagnosis.changes : doctor.changesTo(current)),
    },
    changes: () => [],
    describe: (plan) => {
      const left = leftAfter(plan);
      return {
        risks: [withItems(`This repairs ${counted(fixed.length, 'finding')}:`, items), ...diagnosis.caveats],
        summary: summary(left),
        json: { findings: left, fixed },
      };
    },
  };
  const prepared = await prepare(request, setup);
  if ((await finishWrite(session, request, prepared)) !== 0) return undefined;
  return flags.dryRun ? toReported(diagnosis.found, setup, diagnosis) : leftAfter(prepared.plan);
}
