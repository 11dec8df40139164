import { SNAPSHOT_CATALOG } from '../model/catalog.ts';
import type { Verdict } from '../model/verdict.ts';
import { findingsLines, type Reported, tallyLine, toReported } from '../report/findings.ts';
import { dim, type Line } from '../report/line.ts';
import { verdictLine } from '../report/messages.ts';
import { canAsk } from '../system/terminal.ts';
import { type Diagnosis, Doctor } from './doctor/diagnose.ts';
import { type DoctorScope, everyLayer, oneFile } from './doctor/scope.ts';
import { type Flags, printResult, type Run, type Session } from './session.ts';

function verdictLines(verdict: Verdict, findings: readonly Reported[]): Line[] {
  if ('reason' in verdict) {
    const unknown = `Keys, values and models are judged as of Codex ${SNAPSHOT_CATALOG.version}, and newer ones may be fine.`;
    return [verdictLine(verdict), `  ${unknown}`];
  }
  // Codex may load today what a finding says will stop one profile, and with `--file` the other way round.
  const hasErrors = findings.some(({ severity }) => severity === 'error');
  return hasErrors === (verdict.state === 'rejects') ? [verdictLine(verdict)] : [];
}

function report(session: Session, { setup, title, fixCommand }: DoctorScope, diagnosis: Diagnosis): Reported[] {
  const { verdict } = diagnosis;
  const findings = toReported(diagnosis.found, setup, diagnosis);
  const { fix } = session.flags;
  printResult(
    session,
    () => ({
      findings,
      codex: verdict.state === 'rejects' ? { ...verdict, rejections: undefined } : verdict,
      ...(fix && { changed: false }),
    }),
    () => [
      ...(title ? [dim(`Checked ${title}.`), ''] : []),
      ...findingsLines(findings, session.machine),
      ...verdictLines(verdict, findings),
      tallyLine(findings, fixCommand),
      ...(fix ? ['Nothing to change.'] : []),
    ],
  );
  return findings;
}

function exitCode(findings: readonly Reported[] | undefined, { strict }: Flags): number {
  const fails = ({ severity }: Reported): boolean =>
    severity === 'error' || (severity === 'warning' && strict === true);
  return !findings || findings.some(fails) ? 1 : 0;
}

export const doctor: Run = async (session) => {
  const { machine, flags } = session;
  const scope = flags.file === undefined ? everyLayer(machine) : oneFile(machine, flags.file);
  const examiner = new Doctor(machine, scope);
  const first = await examiner.diagnose();
  if (!flags.fix) return exitCode(report(session, scope, first), flags);

  const { askQuestions, saveRepair } = await import('./doctor/fix.ts');
  const mayAsk = canAsk() && !flags.yes && !flags.dryRun;
  const diagnosis = mayAsk ? await askQuestions(session, examiner, first) : first;
  const isIdle = diagnosis.changes.length === 0;
  return exitCode(isIdle ? report(session, scope, diagnosis) : await saveRepair(session, examiner, diagnosis), flags);
};
