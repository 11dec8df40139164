import type { Finding } from '../../../checks/finding.ts';
import type { Splice } from '../edit.ts';

export interface RulesFix {
  splices: Splice[];
  /** What a yes brings about, when the fix loosens or guesses and so has to be asked about. */
  outcome?: string;
}

export interface RulesFinding extends Finding {
  fix?: RulesFix;
}
