import type { Machine } from '../model/paths.ts';
import type { Review } from '../model/review.ts';
import { planDiff } from './diff.ts';
import { bad, type Line, warn } from './line.ts';
import { messageLines, verdictLine } from './messages.ts';

export function riskLines(risks: readonly string[]): Line[] {
  return risks.flatMap((risk) =>
    risk.split('\n').map((line, index): Line => [index === 0 ? warn('! ') : '  • ', line]),
  );
}

/** What stands in the way comes first, so that nobody has to scroll to find it. */
export function reviewLines({ refusals, risks, remarks, updates }: Review, machine: Machine): Line[] {
  const warnings = [
    ...refusals.flatMap((message) => messageLines(message, machine)),
    ...riskLines(risks),
    ...remarks.flatMap((message) => messageLines(message, machine)),
  ];
  return [...warnings, ...(warnings.length > 0 && updates.length > 0 ? [''] : []), ...planDiff(updates, machine)];
}

export function reviewStatus({ refusals, verdict }: Review): Line {
  if (refusals.length > 0) return [bad('✖ '), 'This cannot be saved. Change an answer, or quit.'];
  return verdict ? verdictLine(verdict) : 'Your answers match what you have, so there is nothing to save.';
}
