import { shortPlace } from '../../model/paths.ts';
import type { Rejection, Verdict } from '../../model/verdict.ts';
import { counted, withItems } from '../../model/words.ts';
import { findingLines, findingsLines, type Reported, tallyLine, toReported } from '../../report/findings.ts';
import { good, type Line } from '../../report/line.ts';
import type { Plan } from '../../writers/plan.ts';
import { printAside, type Session } from '../session.ts';
import { finishWrite } from '../write/index.ts';
import { prepare } from '../write/prepare.ts';
import type { Prepared, WriteRequest } from '../write/request.ts';
import type { Diagnosis, Doctor } from './diagnose.ts';
import { loadEveryWay } from './rejections.ts';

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

/**
 * A fault that comes to light as another is mended is no reason to keep both. So the repair is refused only if it
 * stops a way of starting Codex that worked.
 */
async function breaksALaunch(before: Verdict, { refusals, plan }: Prepared): Promise<boolean> {
  const after = refusals.length > 0 ? await loadEveryWay(plan.after) : undefined;
  const broken = before.state === 'rejects' ? before.rejections.map(({ profile }) => profile) : [];
  const worked = ({ profile }: Rejection): boolean =>
    !broken.includes(profile) && (profile === undefined || plan.before.overlays.has(profile));
  return after?.state === 'rejects' && after.rejections.some(worked);
}

/** Saves the repair. Resolves to the findings that are on disk afterwards, or to undefined if it was refused. */
export async function saveRepair(
  session: Session,
  doctor: Doctor,
  diagnosis: Diagnosis,
): Promise<Reported[] | undefined> {
  const { machine, flags } = session;
  const { setup, load, fixCommand } = doctor.scope;
  const fixed = toReported(diagnosis.fixed, setup, diagnosis);
  const leftAfter = ({ after }: Plan): Reported[] =>
    toReported(diagnosis.left, after, { fixed: [], questions: diagnosis.questions });
  const items = fixed.map(
    ({ file, line, message }) => `${shortPlace(machine, { file, line: line ?? undefined })}  ${message}`,
  );
  const summary = (plan: Plan): Line[] => {
    const left = leftAfter(plan);
    const done: Line = [
      good('✔ '),
      `Repaired ${counted(fixed.length, 'finding')}. \`codex-setup undo\` reverses it all.`,
    ];
    return left.length === 0
      ? [done]
      : [done, '', ...findingsLines(left, machine), ['Left: ', tallyLine(left, fixCommand)].flat()];
  };
  const request: WriteRequest = {
    load,
    changes: (current) => (current === setup ? diagnosis : doctor.plan(current)).changes,
    risks: () => [withItems(`This repairs ${counted(fixed.length, 'finding')}:`, items), ...diagnosis.caveats],
    summary,
    json: (plan) => ({ findings: leftAfter(plan), fixed }),
  };
  const prepared = await prepare(request, setup);
  const refusals = (await breaksALaunch(diagnosis.verdict, prepared)) ? prepared.refusals : [];
  if ((await finishWrite(session, request, { ...prepared, refusals, remarks: [] })) !== 0) return undefined;
  return flags.dryRun ? toReported(diagnosis.found, setup, diagnosis) : leftAfter(prepared.plan);
}
