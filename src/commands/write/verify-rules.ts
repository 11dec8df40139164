import { findKind } from '../../model/config/files.ts';
import { type Setup, sourceAt } from '../../model/config/setup.ts';
import type { Message } from '../../model/review.ts';
import { parseWithCodex, type RulesFault } from '../../system/codex/rules.ts';
import { asWarning } from '../../writers/assess.ts';
import type { Plan } from '../../writers/plan.ts';
import type { WritePolicy } from './policies.ts';
import type { Verified } from './verify.ts';

/** Has Codex parse each rules file that a plan changes, and adds the result to what is known of the plan's settings. */
export async function verifyRules(
  { before, after, updates }: Plan,
  policy: WritePolicy,
  settings: Verified,
): Promise<Verified> {
  const paths = updates.flatMap(({ path }) => (findKind(before, path) === 'rules' ? path : []));
  const parse = (setup: Setup): ReturnType<typeof parseWithCodex> =>
    parseWithCodex(paths.map((path) => sourceAt(setup, path)));
  const later = await parse(after);
  if ('state' in later) return { ...settings, verdict: later };
  const { version, faults } = later;
  if (faults.length === 0) return { ...settings, verdict: settings.verdict ?? { state: 'loads', version } };

  const earlier = await parse(before);
  const wasBroken = (file: string): boolean => 'faults' in earlier && earlier.faults.some((old) => old.file === file);
  const refusal = ({ file, line, cause }: RulesFault): Message => ({
    severity: 'error',
    place: { file, line },
    message: `Codex ${wasBroken(file) ? 'rejects this file as it is, and so drops' : 'would reject this file, and drop'} every rule: ${cause}`,
    remedy: wasBroken(file) ? 'Mend that first. `codex-setup doctor --fix` can help.' : 'Make this change by hand.',
  });
  const rejections = faults.map(({ file, line, cause }) => ({ message: cause, place: { file, line } }));
  // A new rule in a broken file would seem to work, and would not. A repair or an undo may leave an old fault.
  const isExcused = ({ file }: RulesFault): boolean => ['repair', 'undo'].includes(policy.name) && wasBroken(file);
  const refusals = faults.filter((fault) => !isExcused(fault)).map(refusal);
  // A repair lists what it leaves by itself.
  const warnings = policy.name === 'undo' ? faults.filter(isExcused).map(refusal).map(asWarning) : [];
  return {
    ...settings,
    refusals: [...settings.refusals, ...refusals],
    remarks: [...settings.remarks, ...warnings],
    verdict: { state: 'rejects', version, rejections },
  };
}
