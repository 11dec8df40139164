import { type Catalog, SNAPSHOT_CATALOG } from '../../model/core/catalog.ts';
import type { Finding } from '../../model/core/checks/finding.ts';
import type { Change } from '../../model/core/config/change.ts';
import { assertWithinLimits, configFile, type Setup } from '../../model/core/config/setup.ts';
import { Failure } from '../../model/core/failure.ts';
import type { Machine } from '../../model/core/machine.ts';
import type { Verdict } from '../../model/core/verdict.ts';
import { type StartResult, sandboxStarts } from '../../model/engine/start-faults.ts';
import { installedCatalog } from '../../system/codex/catalog.ts';
import { loadEveryWay } from '../../system/codex/loads.ts';
import { host } from '../../system/host.ts';
import { historyFiles, readEntry } from '../../system/save/history.ts';
import { examine, planRepair, type Repair } from '../../writers/repair/index.ts';
import type { GoodCopy } from '../../writers/repair/recover-syntax.ts';
import type { RepairContext } from '../../writers/repair/rounds.ts';
import {
  KeyProbes,
  rejectionFindings,
  rulesRejections,
  startFindings,
  startWithEachProfile,
} from './codex-findings.ts';
import { type DoctorScope, singleFileScope, wholeSetupScope } from './scope.ts';

/** Searches the undo history for the newest version of a file that is valid TOML. */
function lastGoodCopy(machine: Machine, path: string): GoodCopy | undefined {
  for (const source of historyFiles(machine)) {
    const entry = readEntry(source);
    if (entry instanceof Failure) continue;
    const update = entry.updates.find((known) => known.path === path);
    const text = [update?.after, update?.before].find((known) => known !== undefined && !configFile(path, known).fault);
    if (text !== undefined) return { text, day: entry.time.slice(0, 10) };
  }
  return undefined;
}

export interface Diagnosis extends Repair {
  scope: DoctorScope;
  /** Codex's verdict on the files before any repair. */
  verdict: Verdict;
}

const NOT_ASKED: Verdict = { state: 'skipped', reason: 'Codex cannot be asked about such a file alone' };

/** Finds the faults in one file or the whole setup, with our checks and the installed Codex, and plans repairs. */
export class Doctor {
  /** The ids of the fixes that the user has agreed to. */
  agreed = new Set<string>();
  readonly scope: DoctorScope;
  private readonly keyProbes = new KeyProbes();
  private catalog: Catalog = SNAPSHOT_CATALOG;
  private verdict: Promise<Verdict> | undefined;
  /** True if `doctor FILE` saw a fatal fault in another file. Codex's errors are then not blamed on FILE. */
  private hasFaultOutOfScope = false;

  constructor(
    private readonly machine: Machine,
    file?: string,
  ) {
    this.scope = file === undefined ? wholeSetupScope(machine) : singleFileScope(machine, file);
  }

  /** Runs the checks. `pause` is awaited between slow steps, so that the wizard can handle key presses. */
  async diagnose(pause?: () => Promise<void>): Promise<Diagnosis> {
    const { scope } = this;
    assertWithinLimits(scope.setup.user);
    // Ask Codex only about configs and rules files. It reports nothing on hooks, roles or a copied requirements.toml.
    const canLoad = ['user', 'profile', 'project', 'rules'].includes(scope.file?.kind ?? 'user');
    await pause?.();
    this.verdict ??= canLoad ? loadEveryWay(scope.setup) : Promise.resolve(NOT_ASKED);
    await pause?.();
    const starting = scope.file ? [] : startWithEachProfile(scope.setup);
    await pause?.();
    const catalog = await installedCatalog();
    if (!('state' in catalog)) this.catalog = catalog;
    const checkingRules = rulesRejections(scope.setup);
    // Yield once so that Codex's processes start now, and run in parallel with our own checks.
    await (pause?.() ?? new Promise(setImmediate));
    // Run the checks just to queue findings for Codex to confirm. That is far cheaper than planning a repair.
    examine(scope.setup, this.context());
    await pause?.();
    await this.keyProbes.run();
    await pause?.();

    const first = await this.probedPlan();
    const planned = (await this.keyProbes.findIgnored(first.after)) ? await this.probedPlan() : first;
    await pause?.();
    const [verdict, starts] = [await this.verdict, await starting];
    const repair = await this.withCodexFaults(planned, verdict, starts);
    const rules = await (planned.changes.some(isInRules) ? rulesRejections(planned.after) : checkingRules);
    const rejected = 'state' in rules ? [] : rules;
    const [found, left] = [repair.found.concat(rejected), repair.left.concat(rejected)];
    const isUnchecked = verdict.state === 'loads' && 'state' in rules;
    return { ...repair, scope, found, left, verdict: isUnchecked ? rules : overallVerdict(verdict, starts, found) };
  }

  /** The findings of our own checks, without asking Codex anything new. */
  findingsIn(setup: Setup): Finding[] {
    const { findings, onDisk } = examine(setup, this.context());
    return findings.map(onDisk);
  }

  /** The changes that repair `setup`, given what Codex and the user have answered so far. */
  changesTo(setup: Setup): Change[] {
    return planRepair(setup, this.catalog, host, this.context()).changes;
  }

  private context(): RepairContext {
    return {
      catalog: this.catalog,
      host,
      agreed: this.agreed,
      moreChecks: [...this.scope.moreChecks, ...this.keyProbes.checks],
      goodCopy: (path) => lastGoodCopy(this.machine, path),
      review: (finding, current) => {
        const narrowed = this.scope.narrow(finding);
        if (finding.impact === 'fatal' && narrowed?.impact !== 'fatal') this.hasFaultOutOfScope = true;
        return narrowed && this.keyProbes.review(narrowed, current);
      },
    };
  }

  /** Plans the repair, and plans again while its fixes uncover keys that Codex has not yet been asked about. */
  private async probedPlan(): Promise<Repair> {
    const repair = planRepair(this.scope.setup, this.catalog, host, this.context());
    return (await this.keyProbes.run()) ? this.probedPlan() : repair;
  }

  /** Adds each Codex error that our checks do not explain. Both the original and the repaired files are covered. */
  private async withCodexFaults(repair: Repair, verdict: Verdict, starts: StartResult[]): Promise<Repair> {
    const { found, fixed, left, changes, after } = repair;
    const { setup, file } = this.scope;
    const isFatal = (finding: Finding): boolean => finding.impact === 'fatal' && !isInRules(finding);
    const isExplained = this.hasFaultOutOfScope || (found.some(isFatal) && left.some(isFatal));
    const unexplained = isExplained ? NOT_ASKED : verdict;
    const remaining = unexplained.state === 'rejects' && changes.length > 0 ? await loadEveryWay(after) : unexplained;
    // If our checks found nothing fatal, report Codex's error from before the repair, even if the repair removed it.
    const rejected = rejectionFindings(found.some(isFatal) ? remaining : unexplained, setup);
    const known = [...left, ...rejectionFindings(remaining, after)];
    const restarts = changes.length === 0 || file ? starts : await startWithEachProfile(after);
    return {
      ...repair,
      found: [...found, ...rejected, ...startFindings(restarts, setup, known)],
      fixed: remaining.state === 'rejects' ? fixed : [...fixed, ...rejected],
      left: [...known, ...startFindings(restarts, after, known)],
    };
  }
}

/** Whether a finding or a change is in a rules file, or is about the `rules` folder itself. */
const isInRules = ({ file }: { file: string }): boolean => /\brules$/.test(file);

/** Combines Codex's answers. The result is `loads` only if Codex accepted the config and every rules file. */
function overallVerdict(verdict: Verdict, starts: StartResult[], found: Finding[]): Verdict {
  if (verdict.state !== 'loads') return verdict;
  const loads = sandboxStarts(starts) ? { ...verdict, sandbox: 'starts' as const } : verdict;
  const rejections = found
    .filter(isInRules)
    .flatMap(({ impact, message, file, line }) => (impact === 'fatal' ? { message, place: { file, line } } : []));
  return rejections.length > 0 ? { ...loads, state: 'rejects', rejections } : loads;
}
