import type { FileUpdate } from '../../model/core/config/change.ts';
import { isApplyRecord } from '../../model/core/config/files.ts';
import type { Setup } from '../../model/core/config/setup.ts';
import { Failure } from '../../model/core/failure.ts';
import { type Machine, shortPath } from '../../model/core/machine.ts';
import { actionOf, diffLines, planDiff, snippetLines } from '../../report/diff.ts';
import { dim, good, type Line, plainText, verbatim } from '../../report/line.ts';
import { verdictLine } from '../../report/messages.ts';
import { riskLines } from '../../report/review.ts';
import { describeRisk } from '../../report/risks.ts';
import { isReadOnly, realTarget } from '../../system/host.ts';
import { askToGoAhead, print, printAside, printJson, printMessages, type Session } from '../shared/session.ts';
import { saveAgreed } from './commit.ts';
import { type PreparedWrite, prepare, type WriteRequest } from './prepare.ts';

/** Throws if a file is read-only, after printing the lines that the user can add to it by other means. */
function refuseReadOnly({ machine, flags }: Session, { updates }: PreparedWrite): void {
  const [locked] = updates.filter(({ path, after }) => after !== undefined && isReadOnly(path));
  if (!locked) return;
  const snippet = updates.flatMap((update) => [`# ${shortPath(machine, update.path)}`, ...snippetLines(update)]);
  (flags.json ? printAside : print)(snippet.map(verbatim));
  const target = realTarget(locked.path);
  const what = target === locked.path ? 'It is read-only' : `It links to ${target}, which is read-only`;
  throw new Failure(
    `${what}, so nothing was written.`,
    'Add the lines above where the file comes from, or make it and its folder writable.',
    { file: locked.path },
  );
}

/** Asks the user to agree to the risks of a change, if it has any. Resolves to whether the diff was printed. */
async function getConsent({ machine, flags }: Session, { risks, updates }: PreparedWrite): Promise<boolean> {
  if (risks.length === 0) return false;
  const lines = riskLines(risks.map((risk) => describeRisk(risk, machine)));
  if (flags.yes) {
    printAside(lines);
    return false;
  }
  printAside([...planDiff(updates, machine), '', ...lines]);
  await askToGoAhead();
  return true;
}

function savedLines(machine: Machine, updates: readonly FileUpdate[]): Line[] {
  const verbs = { created: 'Created', changed: 'Saved', deleted: 'Deleted' };
  return updates.map((update) => {
    const target = realTarget(update.path);
    const link = target === update.path ? '' : ` (the real file is ${shortPath(machine, target)})`;
    return [good('✔ '), `${verbs[actionOf(update)]} ${shortPath(machine, update.path)}${link}`];
  });
}

function resultLines({ machine, flags }: Session, result: PreparedWrite, diffShown: boolean): Line[] {
  const { updates, verdict, summary = [] } = result;
  if (updates.length === 0) return summary.length > 0 ? summary : ['Nothing to change.'];
  const checked = verdict?.state === 'loads' ? [verdictLine(verdict)] : [];
  const diff = diffShown ? [] : [...planDiff(updates, machine), ''];
  if (flags.dryRun) return [...diff, ...checked, dim('Dry run: nothing was written.')];
  return [...diff, ...savedLines(machine, updates), ...checked, ...summary];
}

function reportWrite(session: Session, result: PreparedWrite, diffShown: boolean): void {
  const { machine, flags } = session;
  const { updates, verdict, remarks } = result;
  const { takeJson = printJson } = result.request;
  const risks = result.risks.map((risk) => describeRisk(risk, machine));
  if (flags.json) {
    const files = updates.map((update) => ({
      path: update.path,
      realPath: realTarget(update.path),
      action: actionOf(update),
      diff: diffLines(update).map(plainText).join('\n'),
    }));
    const dryRun = flags.dryRun === true;
    takeJson({ changed: updates.length > 0, dryRun, files, codex: verdict, risks, remarks, ...result.json });
  } else print(resultLines(session, result, diffShown));
  if (flags.dryRun) printAside(riskLines(risks));
  if (verdict && 'reason' in verdict) printAside([verdictLine(verdict)]);
  const showedSummary = !flags.json && !flags.dryRun;
  printMessages(machine, showedSummary ? remarks.filter((remark) => remark !== result.inSummary) : remarks);
}

/** Every change to a setup goes through here: plan, check, ask, save, report. Resolves to the exit code. */
export async function write(session: Session, setup: Setup, request: WriteRequest): Promise<number> {
  return finishWrite(session, await prepare(setup, request));
}

const visible = (write: PreparedWrite): PreparedWrite => ({
  ...write,
  updates: write.updates.filter(({ path }) => !isApplyRecord(path)),
});

/** The steps of `write` that follow `prepare`. Pass `reviewed` if the user has already agreed to the diff. */
export async function finishWrite(session: Session, prepared: PreparedWrite, reviewed = false): Promise<number> {
  const { refusals } = prepared;
  const { policy, takeJson = printJson } = prepared.request;
  if (refusals.length > 0) {
    printMessages(session.machine, refusals);
    printAside(['Nothing was written.']);
    if (session.flags.json) takeJson({ changed: false, refusals });
    return policy.name === 'typed' ? 2 : 1;
  }
  if (session.flags.dryRun) {
    reportWrite(session, visible(prepared), false);
    return 0;
  }
  refuseReadOnly(session, visible(prepared));
  const diffShown = reviewed || (await getConsent(session, visible(prepared)));
  reportWrite(session, visible(await saveAgreed(session, prepared)), diffShown);
  return 0;
}
