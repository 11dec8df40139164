import type { Change } from '../../model/core/config/change.ts';
import type { Setup } from '../../model/core/config/setup.ts';
import type { Checkup, Problem, RepairOffer } from '../../model/core/forms/answers.ts';
import type { Machine } from '../../model/core/machine.ts';
import { byCause, type ReportedFinding, toReported } from '../../report/findings.ts';
import { withOwnRoles } from '../../system/load.ts';
import { memoize } from '../../toml/memoize.ts';
import { makePlan } from '../../writers/plan.ts';
import { type Diagnosis, Doctor } from '../doctor/diagnose.ts';

/** Lists the errors and then the warnings for the wizard. Findings with the same cause become one problem. */
function problemsAmong(findings: readonly ReportedFinding[], questions: Diagnosis['questions']): Problem[] {
  const faults = ['error', 'warning'].flatMap((one) =>
    findings.filter(({ severity, risk }) => severity === one && !risk),
  );
  return byCause(faults).map(([reported, ...others]) => {
    const { id, severity, file, line, fixable } = reported;
    const message = others.length > 0 ? `${reported.message} (And ${others.length} more like it.)` : reported.message;
    const remedy = id === 'untrusted-hook' ? 'Trust it under Hooks, on the home screen.' : reported.remedy;
    const question = questions.find(
      ({ finding, outcome }) => finding.id === id && finding.file === file && outcome === reported.question,
    );
    return { severity, message, remedy, place: { file, line: line ?? undefined }, isRepairable: fixable, question };
  });
}

/** An id for a finding, used to match it up before and after its file is edited. */
const identityOf = ({ id, file, key, line }: ReportedFinding): string => `${id} ${file} ${key ?? line}`;

/** Runs `doctor` for the wizard. `pause` is awaited between slow steps, so that the screen stays responsive. */
export async function checkUp(machine: Machine, pause?: () => Promise<void>): Promise<Checkup> {
  await pause?.();
  const doctor = new Doctor(machine);
  const diagnosis = await doctor.diagnose(pause);
  await pause?.();
  const { scope, found, questions, caveats } = diagnosis;
  const diagnosed = toReported(found, scope.setup, diagnosis);
  const checked = memoize((setup: Setup) => {
    const findings = toReported(doctor.findingsIn(withOwnRoles(setup)), setup);
    return new Map(findings.map((finding) => [identityOf(finding), finding]));
  });
  // After an edit in the wizard, our own checks run again, but Codex is not asked again. Faults that only Codex found
  // stay listed, and findings that Codex refuted stay hidden.
  const problemsIn = memoize((edited: Setup) => {
    const [before, after] = [checked(scope.setup), checked(edited)];
    const lasting = diagnosed.flatMap((finding) => {
      const now = after.get(identityOf(finding));
      return now ? { ...finding, message: now.message } : before.has(identityOf(finding)) ? [] : finding;
    });
    return problemsAmong([...lasting, ...[...after.values()].filter((one) => !before.has(identityOf(one)))], questions);
  });
  const repair = (agreed: readonly string[]): RepairOffer => {
    const changesTo = (current: Setup): Change[] => {
      doctor.agreed = new Set(agreed);
      return doctor.changesTo(current);
    };
    const outcomes = questions.flatMap(({ key, outcome }) => (agreed.includes(key) ? outcome : []));
    const { after } = makePlan(scope.setup, changesTo(scope.setup));
    return { repaired: after, caveats: [...caveats, ...outcomes], agreed, changesTo };
  };
  // An old `[profiles.NAME]` table breaks only `codex --profile NAME`, so Codex itself still starts.
  const stopsCodex = found.some(({ impact, id }) => impact === 'fatal' && id !== 'legacy-profile');
  return { problems: problemsAmong(diagnosed, questions), problemsIn, stopsCodex, repair };
}
