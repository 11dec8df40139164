import type { Detail } from '../model/core/forms/question.ts';
import type { Machine } from '../model/core/machine.ts';
import { MAX_ITEMS } from '../model/core/words.ts';
import type { Review } from '../model/engine/review.ts';
import { planDiff } from './diff.ts';
import { bold, failLine, type Line, table } from './line.ts';
import { messageLines, verdictLine } from './messages.ts';
import { describeRisk, riskLines } from './risks.ts';

/** The review before a save: refusals and warnings first, then the changes in plain words, then the diff. */
export function reviewLines(review: Review, machine: Machine, changes: readonly Detail[]): Line[] {
  const { refusals, risks, remarks, updates } = review;
  const warnings = [
    ...refusals.flatMap((message) => messageLines(message, machine)),
    ...riskLines(risks.map((risk) => describeRisk(risk, machine))),
    ...remarks.flatMap((message) => messageLines(message, machine)),
  ];
  const rows = changes.slice(0, MAX_ITEMS).map(([label, text]) => [bold(label), text]);
  const rest = changes.length > MAX_ITEMS ? [`and ${changes.length - MAX_ITEMS} more`] : [];
  const parts = [warnings, updates.length > 0 ? [...table(rows), ...rest] : [], planDiff(updates, machine)];
  return parts.filter((lines) => lines.length > 0).flatMap((lines, index) => (index > 0 ? ['', ...lines] : lines));
}

export function reviewStatus({ refusals, verdict }: Review): Line {
  if (refusals.length > 0) return failLine('This cannot be saved. Change an answer, or quit.');
  return verdict ? verdictLine(verdict) : 'Your answers match what you have, so there is nothing to save.';
}
