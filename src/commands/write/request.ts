import type { Change } from '../../model/config/change.ts';
import type { Project, Setup } from '../../model/config/setup.ts';
import type { Review } from '../../model/review.ts';
import type { Line } from '../../report/line.ts';
import type { Plan } from '../../writers/plan.ts';

/** What a command wants written. The write path does the rest. */
export interface WriteRequest {
  /** Called again with the new text if a file moves on before the save. */
  changes(setup: Setup): Change[];
  /** What the plan does that the user did not spell out, one sentence each. */
  risks?(plan: Plan): string[];
  /** Side effects to point out, in a dry run too. */
  notes?(plan: Plan): string[];
  /** Lines that say what was done, or that there was nothing to do. */
  summary?(plan: Plan): Line[];
  /** Fields to add to the `--json` result. */
  json?(plan: Plan): object;
  /** Reads the files, when they are not just those around the working folder. */
  load?(): Setup;
  /** Projects whose `.codex` the change switches on, when they are not the working folder's. */
  projects?: Project[];
  /** A refusal is the fault of a value that the user typed, and so exits 2. */
  fromArguments?: boolean;
  /** The history entry that this write reverses. It is dropped, and no new one is made. */
  undoes?: string;
  /** Whether the plan only brings back what was there, which is allowed whatever its faults. */
  restores?(plan: Plan): boolean;
}

export interface Prepared extends Review {
  plan: Plan;
}
