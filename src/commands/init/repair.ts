import { type Finding, SEVERITY } from '../../model/checks/finding.ts';
import type { Setup } from '../../model/config/setup.ts';
import type { RepairOffer } from '../../model/wizard/answers.ts';
import { makePlan } from '../../writers/plan.ts';
import { Doctor } from '../doctor/diagnose.ts';
import { everyLayer } from '../doctor/scope.ts';

const errorsAmong = (findings: readonly Finding[]): Finding[] =>
  findings.filter(({ impact }) => SEVERITY[impact] === 'error');

/** What `doctor --fix --yes` would do. Undefined when the installed Codex overrules every error that we saw. */
export async function offerRepair({ machine }: Setup): Promise<RepairOffer | undefined> {
  const scope = everyLayer(machine);
  const doctor = new Doctor(machine, scope);
  const { found, fixed, left, changes, caveats } = await doctor.diagnose();
  if (errorsAmong(found).length === 0) return undefined;
  return {
    errors: errorsAmong(found),
    left: errorsAmong(left),
    repaired: errorsAmong(fixed).length > 0 ? makePlan(scope.setup, changes).after : undefined,
    caveats,
    changesTo: (current) => doctor.changesTo(current),
  };
}
