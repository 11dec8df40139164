import { SNAPSHOT_CATALOG } from '../../model/core/catalog.ts';
import { resolve } from '../../model/core/config/resolve.ts';
import { UsageFailure } from '../../model/core/failure.ts';
import { MCP_SERVERS } from '../../model/core/keys/mcp.ts';
import type { Verdict } from '../../model/core/verdict.ts';
import { counted } from '../../model/core/words.ts';
import { asCaveat, type Risk } from '../../model/engine/review.ts';
import { findingsLines, type ReportedFinding, SEVERITIES, tallyLine, toReported } from '../../report/findings.ts';
import { dim, type Line, passLine, warn } from '../../report/line.ts';
import { verdictLine } from '../../report/messages.ts';
import { shellCommand } from '../../report/shell.ts';
import { mapConcurrently } from '../../system/codex/run.ts';
import { INSIDE_SANDBOX, isInsideSandbox } from '../../system/codex/sandbox-faults.ts';
import { askYesNo, isInteractive, print, printAside, printJson, type Run, type Session } from '../shared/session.ts';
import { write } from '../write/index.ts';
import { type Diagnosis, Doctor } from './diagnose.ts';

interface DoctorFlags {
  fix?: boolean;
  strict?: boolean;
  notes?: boolean;
  file?: string;
}

/** Codex's verdicts, worst first. When several files are checked, only the worst verdict is reported. */
const VERDICTS: readonly Verdict['state'][] = ['rejects', 'failed', 'too-old', 'missing', 'loads', 'skipped'];

function verdictLines(verdict: Verdict | undefined, findings: readonly ReportedFinding[]): Line[] {
  if (!verdict || verdict.state === 'skipped') return [];
  const judged = `Keys, values and models are judged as of Codex ${SNAPSHOT_CATALOG.version}, and newer ones may be fine.`;
  if ('reason' in verdict) return [verdictLine(verdict), `  ${judged}`];
  // Print Codex's verdict only if it agrees with our findings. "Codex loads it" beside errors would confuse.
  const hasErrors = findings.some(({ severity }) => severity === 'error');
  return hasErrors === (verdict.state === 'rejects') ? [verdictLine(verdict)] : [];
}

function exitCode(findings: readonly ReportedFinding[], { strict }: DoctorFlags): number {
  return findings.some(({ severity }) => severity === 'error' || (severity === 'warning' && strict)) ? 1 : 0;
}

/** Lists what `doctor` did not test, such as sign-in, so that a clean report is not taken to cover everything. */
function untriedLines({ scope: { file } }: Diagnosis, findings: readonly ReportedFinding[]): Line[] {
  if (file) return [];
  if (isInsideSandbox()) return [[warn('! '), INSIDE_SANDBOX]];
  if (findings.some(({ severity }) => severity !== 'note')) return [];
  return [dim('  Not tried: your sign-in (`codex doctor`) and builds (`codex-setup fit`).')];
}

function report({ machine, flags }: Session<DoctorFlags>, diagnoses: readonly Diagnosis[], fixCommand: string): number {
  const verdicts = diagnoses.map(({ verdict }) => verdict);
  const [verdict] = verdicts.sort((a, b) => VERDICTS.indexOf(a.state) - VERDICTS.indexOf(b.state));
  const all = diagnoses.flatMap((diagnosis) => toReported(diagnosis.found, diagnosis.scope.setup, diagnosis));
  const findings = SEVERITIES.flatMap((one) => all.filter(({ severity }) => severity === one));
  const titles = diagnoses.flatMap(({ scope: { file } }) => (file ? dim(`Checked ${file.title}.`) : []));
  const hasServers = diagnoses.some(({ scope }) => !scope.file && resolve(scope.setup).merged[MCP_SERVERS]);
  const codex = verdict?.state === 'rejects' ? { ...verdict, rejections: undefined } : verdict;
  if (flags.json) printJson({ findings, codex, ...(flags.fix && { changed: false }) });
  else {
    print([
      ...(titles.length > 0 ? [...titles, ''] : []),
      ...findingsLines(findings, machine, flags.notes),
      ...(hasServers ? [dim('No MCP server was started. `codex-setup mcp test` starts each one.')] : []),
      ...verdictLines(verdict, findings),
      tallyLine(findings, fixCommand, flags.notes),
      ...diagnoses.flatMap((diagnosis) => untriedLines(diagnosis, findings)),
      ...(flags.fix ? ['Nothing to change.'] : []),
    ]);
  }
  return exitCode(findings, flags);
}

/** Asks about each fix that needs consent. After a yes it diagnoses again, since the other questions may change. */
async function diagnoseAndAsk({ machine, flags }: Session, doctor: Doctor): Promise<Diagnosis> {
  const asked = new Set<string>();
  let diagnosis = await doctor.diagnose();
  for (;;) {
    const question = diagnosis.questions.find(({ key }) => !asked.has(key));
    if (!question || !isInteractive(flags)) return diagnosis;
    asked.add(question.key);
    printAside([...findingsLines(toReported([question.finding], doctor.scope.setup), machine, true), question.outcome]);
    if (await askYesNo('Make this fix?')) {
      doctor.agreed.add(question.key);
      diagnosis = await doctor.diagnose();
    }
    printAside(['']);
  }
}

async function repair(session: Session<DoctorFlags>, doctor: Doctor, fixCommand: string): Promise<number> {
  const { machine, flags } = session;
  const { setup } = doctor.scope;
  const diagnosis = await diagnoseAndAsk(session, doctor);
  if (diagnosis.changes.length === 0) return report(session, [diagnosis], fixCommand);

  const fixed = toReported(diagnosis.fixed, setup, diagnosis);
  // Commenting a setting out does not count as repairing it, so those fixes get their own list and count.
  const [repaired, silenced] = [fixed.filter((one) => !one.commentsOut), fixed.filter((one) => one.commentsOut)];
  const listing = (kind: 'repairs' | 'comments-out', findings: ReportedFinding[]): Risk[] => {
    const faults = findings.map(({ file, line, message }) => ({ file, line: line ?? undefined, message }));
    return faults.length > 0 ? [{ kind, faults }] : [];
  };
  const caveats = [...(fixed.length > 0 ? [] : ['This makes the fixes that you agreed to.']), ...diagnosis.caveats];
  const risks = [...listing('repairs', repaired), ...listing('comments-out', silenced), ...caveats.map(asCaveat)];
  const done =
    (repaired.length > 0 ? `Repaired ${counted(repaired.length, 'finding')}. ` : '') +
    (silenced.length > 0 ? `Commented out ${counted(silenced.length, 'setting')}. ` : '');

  let left: ReportedFinding[] = [];
  const code = await write(session, setup, {
    policy: { name: 'repair', repairs: (now) => (now === setup ? diagnosis.changes : doctor.changesTo(now)) },
    changes: () => [],
    describe: ({ after }) => {
      left = toReported(diagnosis.left, after, { questions: diagnosis.questions });
      const summary: Line[] = [passLine(`${done}\`codex-setup undo\` reverses it all.`)];
      if (flags.notes || left.some(({ severity }) => severity !== 'note')) {
        const tally = tallyLine(left, fixCommand, flags.notes);
        summary.push('', ...findingsLines(left, machine, flags.notes), ['Left: ', tally].flat());
      }
      return { risks, summary, json: { findings: left, fixed } };
    },
  });
  return code || exitCode(flags.dryRun ? toReported(diagnosis.found, setup, diagnosis) : left, flags);
}

export const doctor: Run<DoctorFlags> = async (session, args) => {
  const { machine, flags } = session;
  const files = [...new Set([flags.file ?? [], args].flat())];
  const fixCommand = `codex-setup ${shellCommand(['doctor', ...files, '--fix'])}`;
  // Load every file first, so that a wrong path stops the run before any file is repaired.
  const doctors = files.length === 0 ? [new Doctor(machine)] : files.map((file) => new Doctor(machine, file));
  if (!flags.fix) return report(session, await mapConcurrently(doctors, (one) => one.diagnose(), 1), fixCommand);
  if (flags.json && files.length > 1)
    throw new UsageFailure('With --fix and --json, give one file at a time.', 'Each repair has a result of its own.');
  let worst = 0;
  for (const [index, first] of doctors.entries()) {
    // Read the file again, since repairing the previous file may have changed a config that this file depends on.
    const current = index === 0 ? first : new Doctor(machine, files[index]);
    worst = Math.max(worst, await repair(session, current, fixCommand));
  }
  return worst;
};
