import type { Finding } from '../../model/checks/finding.ts';
import { topFile } from '../../model/checks/parts.ts';
import { type Resolution, resolve, resolveAll } from '../../model/config/resolve.ts';
import { placeOf, type Setup } from '../../model/config/setup.ts';
import { blamedFile, describeStart, KEYMAP_KEY, type Start } from '../../model/start-faults.ts';
import { isAccessKey } from '../../model/subjects/access/alone.ts';
import { sandboxModePolicy } from '../../model/subjects/access/policy.ts';
import { askCodex } from '../../system/codex/run.ts';
import { startPart } from '../../system/codex/starts.ts';

/** Codex asks about a new repository as it starts, and either answer lets commands write there. */
function onceAnswered(launch: Resolution): Resolution {
  const { access, merged, setup } = launch;
  if (access.system !== 'default' || access.cappedBy || setup.project.repository === undefined) return launch;
  return { ...launch, access: { ...access, ...sandboxModePolicy('workspace-write', merged) } };
}

/** Starts Codex's sandbox and its key bindings here, plainly and with each profile. Empty when Codex cannot be asked. */
export async function startEveryWay(setup: Setup): Promise<Start[]> {
  const launches = resolveAll(setup).map(onceAnswered);
  const starts = await askCodex((codex) =>
    Promise.all([startPart(codex, 'sandbox', launches), startPart(codex, 'keymap', launches)]),
  );
  return 'state' in starts ? [] : starts.flat();
}

/** One finding for each cause that none of `known` explains already. */
export function startFindings(starts: readonly Start[], setup: Setup, known: readonly Finding[]): Finding[] {
  const isExplained = known.some(
    ({ impact, path = [], id }) =>
      (impact === 'fatal' && ['codex-rejects', 'bad-policy', 'policy-conflict'].includes(id)) ||
      ((impact === 'fatal' || impact === 'unusable') && isAccessKey(path)),
  );
  return starts.flatMap((start, index): Finding | [] => {
    const { part, profile, fault } = start;
    if (fault === undefined || isExplained || starts.findIndex((other) => other.fault === fault) < index) return [];
    const launch = resolve(setup, profile);
    const [selection] = launch.access.selections;
    if (part === 'keymap') {
      const bindings = placeOf(topFile(launch, KEYMAP_KEY), KEYMAP_KEY);
      return { id: 'keymap-clash', impact: 'fatal', ...bindings, ...describeStart(start) };
    }
    const blamed = blamedFile(setup.machine, fault);
    const place = blamed ? { file: blamed } : { file: selection?.file ?? setup.user.path, line: selection?.line };
    return { id: 'sandbox-fails', impact: 'fatal', ...place, ...describeStart(start) };
  });
}
