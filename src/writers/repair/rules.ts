import type { Change } from '../../model/core/config/change.ts';
import type { Resolution } from '../../model/core/config/resolve.ts';
import { applySplices, checkRules, type RulesFile, type RulesFinding } from '../../model/subjects/rules/index.ts';
import type { Repair } from './index.ts';

/** Fixing a rule's syntax can uncover a fault in its pattern, so the repair takes several rounds. */
const MAX_ROUNDS = 5;

const shiftsLines = ({ id }: RulesFinding): boolean => id === 'one-off-rules';

export interface RulesRepair extends Repair {
  /** The rules files after the changes. */
  files: RulesFile[];
}

/** Mends the faults in rules files whose meaning is plain, and makes the other fixes that the user agreed to. */
export function repairRules(resolution: Resolution, original: RulesFile[], agreed: ReadonlySet<string>): RulesRepair {
  // A line number can identify a finding here, since the only fix that shifts lines runs last.
  const keyOf = ({ id, file, line, message }: RulesFinding): string => `${id} ${file} ${line} ${message}`;
  const isWanted = (one: RulesFinding): boolean =>
    one.fix !== undefined && (!one.fix.outcome || agreed.has(keyOf(one)));
  const found = checkRules(resolution, original);
  const made = new Set<string>();
  let [files, left] = [original, found];
  const mend = (batch: RulesFinding[]): void => {
    if (batch.length === 0) return;
    for (const one of batch) made.add(keyOf(one));
    files = files.map((file) => {
      const { path, text = '' } = file.source;
      const splices = batch.flatMap((one) => (one.file === path ? (one.fix?.splices ?? []) : []));
      return splices.length === 0 ? file : { ...file, source: { path, text: applySplices(text, splices) } };
    });
    left = checkRules(resolution, files);
  };
  for (let round = 0; round < MAX_ROUNDS; round++) mend(left.filter((one) => isWanted(one) && !shiftsLines(one)));
  const questions = left.flatMap((finding) =>
    finding.fix?.outcome && !isWanted(finding) ? { key: keyOf(finding), finding, outcome: finding.fix.outcome } : [],
  );
  mend(left.filter((one) => isWanted(one) && shiftsLines(one)));
  const changes = files.flatMap(({ source }, index): Change | [] =>
    source === original[index]?.source ? [] : { op: 'write', file: source.path, text: source.text },
  );
  return { files, changes, found, fixed: found.filter((one) => made.has(keyOf(one))), left, questions, caveats: [] };
}
