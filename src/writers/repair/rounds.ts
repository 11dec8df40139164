import { type Finding, identityOf } from '../../model/checks/finding.ts';
import { type Change, type KeyChange, previewChanges } from '../../model/config/change.ts';
import type { Setup } from '../../model/config/setup.ts';
import { Failure } from '../../model/failure.ts';
import { listOf } from '../../model/words.ts';
import { EditError } from '../../toml/edits.ts';
import { startsWith } from '../../toml/values.ts';
import { makePlan } from '../plan.ts';
import { findingsIn } from './examine.ts';
import { foldProfile } from './fold-profile.ts';
import { loosenedBy, pathsOf } from './guard.ts';
import { moveProfile } from './move-profile.ts';
import type { RepairContext, RepairOption, RepairQuestion } from './options.ts';

/** One fix uncovers the next only a few times over. */
const MAX_ROUNDS = 25;

export interface Applied {
  key: string;
  option: RepairOption;
}

/** Undefined when the edits do not fit the file. */
function unlessRefused<Result>(edit: () => Result): Result | undefined {
  try {
    return edit();
  } catch (error) {
    if (error instanceof EditError || error instanceof Failure) return undefined;
    throw error;
  }
}

const isKeyChange = (change: Change): change is KeyChange => change.op !== 'write';

function overlap(a: Change, b: Change): boolean {
  return (
    a.file === b.file &&
    pathsOf(a).some((one) => pathsOf(b).some((other) => startsWith(one, other) || startsWith(other, one)))
  );
}

/** Applies fixes until none is left that can be made unasked. */
export class Rounds {
  readonly applied: Applied[] = [];
  readonly questions = new Map<string, RepairQuestion>();
  findings: Finding[] = [];

  constructor(
    public setup: Setup,
    private readonly context: RepairContext,
    /** Files that must not change, and fixes that must not be made. */
    private readonly barred: ReadonlySet<string>,
  ) {
    this.findings = findingsIn(setup, context);
    // Legacy tables move first and the default profile is folded in last, so each fault is mended in one place.
    for (let round = 0; round < MAX_ROUNDS && (this.moveProfiles() || this.fixKeys() || this.foldDefault()); round++) {
      this.findings = findingsIn(this.setup, context);
    }
  }

  private moveProfiles(): boolean {
    const tables = this.findings.filter(({ id, file }) => id === 'legacy-profile' && file === this.setup.user.path);
    return tables.filter((table) => this.fixAlone(table, () => moveProfile(this.setup, table.path?.[1]))).length > 0;
  }

  private foldDefault(): boolean {
    const own = this.findings.filter(({ file }) => file === this.setup.user.path);
    const selector = own.find(({ id }) => id === 'default-profile');
    if (!selector || own.some(({ id }) => id === 'legacy-profile')) return false;
    return this.fixAlone(selector, () => foldProfile(this.setup, this.context.catalog));
  }

  private fixAlone(finding: Finding, options: () => RepairOption[]): boolean {
    const chosen = this.choose(finding, unlessRefused(options) ?? [], this.setup);
    if (!chosen || chosen.option.changes.every(isKeyChange)) return chosen !== undefined && this.splice([chosen]);
    // Changes to whole files were spliced to be judged.
    this.setup = chosen.after;
    this.applied.push(chosen);
    return true;
  }

  /** Fixes that touch different keys are judged on the data alone, and spliced together. */
  private fixKeys(): boolean {
    const batch: Applied[] = [];
    let previewed = this.setup;
    for (const finding of this.findings.filter(({ file }) => !this.barred.has(file))) {
      const fixes = (finding.fixes ?? []).filter(({ discards }) => !(discards && finding.fromSnapshot));
      // A fix was worked out before the others of its batch, so one that meets their keys waits a round.
      const isStale = ({ changes }: RepairOption): boolean =>
        batch.some(({ option }) => option.changes.some((made) => changes.some((change) => overlap(change, made))));
      const chosen = fixes[0] && !isStale(fixes[0]) ? this.choose(finding, fixes, previewed) : undefined;
      if (!chosen || isStale(chosen.option)) continue;
      batch.push(chosen);
      previewed = chosen.after;
    }
    return batch.length > 0 && (this.splice(batch) || batch.some((one) => this.spliceIfSafe(one)));
  }

  /** Taken out of its batch, a fix has lost the company that it was judged in. */
  private spliceIfSafe(one: Applied): boolean {
    return this.judge(one, this.setup)?.loosened.length === 0 && this.splice([one]);
  }

  private splice(batch: Applied[]): boolean {
    const plan = unlessRefused(() =>
      makePlan(
        this.setup,
        batch.flatMap(({ option }) => option.changes),
      ),
    );
    if (!plan || plan.updates.length === 0) return false;
    this.setup = plan.after;
    this.applied.push(...batch);
    return true;
  }

  private judge({ key, option }: Applied, before: Setup): { after: Setup; loosened: string[] } | undefined {
    const { changes, loosens, onlyDenies } = option;
    if (this.barred.has(key) || changes.some(({ file }) => this.barred.has(file))) return undefined;
    const isAgreed = this.context.agreed?.has(key);
    if (loosens !== undefined && !isAgreed) return { after: before, loosened: [loosens] };
    const after = unlessRefused(() =>
      changes.every(isKeyChange) ? previewChanges(before, changes) : makePlan(before, changes).after,
    );
    return after && { after, loosened: isAgreed || onlyDenies ? [] : loosenedBy(changes, before, after) };
  }

  /** The first option that loosens nothing. The best one becomes a question when it does loosen. */
  private choose(finding: Finding, options: RepairOption[], before: Setup): (Applied & { after: Setup }) | undefined {
    for (const [index, option] of options.entries()) {
      const key = `${identityOf(finding)} ${index}`;
      const verdict = this.judge({ key, option }, before);
      this.questions.delete(key);
      if (verdict?.loosened.length === 0) return { key, option, after: verdict.after };
      if (verdict && index === 0)
        this.questions.set(key, { key, finding, outcome: `With that fix, ${listOf(verdict.loosened)}.` });
    }
    return undefined;
  }
}

export function writesTo({ option }: Applied, { file, path = [] }: Finding): boolean {
  return option.changes.some((change) => change.op === 'move' && overlap(change, { op: 'remove', file, path }));
}
