import { type Catalog, SNAPSHOT_CATALOG } from '../../model/catalog.ts';
import type { Finding } from '../../model/checks/finding.ts';
import type { Setup } from '../../model/config/setup.ts';
import type { Machine } from '../../model/paths.ts';
import type { Verdict } from '../../model/verdict.ts';
import { installedCatalog } from '../../system/codex/catalog.ts';
import { host } from '../../system/host.ts';
import { makePlan } from '../../writers/plan.ts';
import { examine } from '../../writers/repair/examine.ts';
import { planRepair, type Repair } from '../../writers/repair/index.ts';
import type { RepairOptions } from '../../writers/repair/options.ts';
import { lastGoodCopy } from './good-copy.ts';
import { KeyProbes } from './key-probes.ts';
import { loadEveryWay, rejectionFindings } from './rejections.ts';
import { retiredKeyChecks } from './retired-keys.ts';
import type { DoctorScope } from './scope.ts';

export interface Diagnosis extends Repair {
  /** On the files as they are. */
  verdict: Verdict;
}

/** Our checks, corrected and completed by the installed Codex. */
export class Doctor {
  readonly agreed = new Set<string>();
  private readonly keyProbes = new KeyProbes();
  private readonly verdict: Promise<Verdict>;
  private catalog: Catalog = SNAPSHOT_CATALOG;
  private moreChecks: DoctorScope['moreChecks'];
  /** A fatal fault that is out of scope will be in Codex's answer too. */
  private hasExcusedFault = false;

  constructor(
    private readonly machine: Machine,
    readonly scope: DoctorScope,
  ) {
    this.verdict = loadEveryWay(scope.setup);
    this.moreChecks = scope.moreChecks;
  }

  /** By what Codex has said so far. */
  private options(): RepairOptions {
    return {
      agreed: this.agreed,
      moreChecks: this.moreChecks,
      goodCopy: (path) => lastGoodCopy(this.machine, path),
      review: (finding, current) => {
        const narrowed = this.scope.narrow(finding);
        if (finding.impact === 'fatal' && narrowed?.impact !== 'fatal') this.hasExcusedFault = true;
        return narrowed && this.keyProbes.review(narrowed, current);
      },
    };
  }

  plan(setup: Setup): Repair {
    return planRepair(setup, this.catalog, host, this.options());
  }

  /** A fix can uncover a key that Codex has not ruled on. */
  private async settledPlan(): Promise<Repair> {
    const repair = this.plan(this.scope.setup);
    return (await this.keyProbes.run()) ? this.settledPlan() : repair;
  }

  private repaired({ changes }: Repair): Setup {
    return makePlan(this.scope.setup, changes).after;
  }

  /** Codex names one fault a run, so it is asked about the repaired files for any that our checks pass. */
  private async withRejections(repair: Repair, verdict: Verdict): Promise<Repair> {
    const { found, fixed, left } = repair;
    const isFatal = ({ impact }: Finding): boolean => impact === 'fatal';
    if (verdict.state !== 'rejects' || this.hasExcusedFault || (found.some(isFatal) && left.some(isFatal)))
      return repair;
    const repaired = this.repaired(repair);
    const remaining = repair.changes.length === 0 ? verdict : await loadEveryWay(repaired);
    // What our checks take for a mere warning may be what stops this Codex.
    const before = rejectionFindings(found.some(isFatal) ? remaining : verdict, this.scope.setup);
    const after = rejectionFindings(remaining, repaired);
    const mended = after.length === 0 ? before : [];
    return { ...repair, found: [...found, ...before], fixed: [...fixed, ...mended], left: [...left, ...after] };
  }

  async diagnose(): Promise<Diagnosis> {
    const catalog = await installedCatalog();
    if (!('state' in catalog)) this.catalog = catalog;
    // Codex starts in this pause, and then works beside our own checks.
    await new Promise(setImmediate);
    // A first look is far cheaper than a plan, and finds nearly all that Codex has to rule on.
    examine(this.scope.setup, { ...this.options(), catalog: this.catalog, host });
    await this.keyProbes.run();
    let repair = await this.settledPlan();
    const isSnapshot = this.catalog === SNAPSHOT_CATALOG;
    const retired = isSnapshot ? [] : await retiredKeyChecks(this.repaired(repair), this.catalog.version);
    if (retired.length > 0) {
      this.moreChecks = [...this.moreChecks, ...retired];
      repair = await this.settledPlan();
    }
    const verdict = await this.verdict;
    return { ...(await this.withRejections(repair, verdict)), verdict };
  }
}
