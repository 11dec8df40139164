import type { Catalog } from '../../model/core/catalog.ts';
import type { Check } from '../../model/core/checks/check.ts';
import { type Finding, type Fix, identityOf } from '../../model/core/checks/finding.ts';
import { type Change, previewChanges } from '../../model/core/config/change.ts';
import type { Setup } from '../../model/core/config/setup.ts';
import { Failure } from '../../model/core/failure.ts';
import type { Host } from '../../model/core/machine.ts';
import { ALL_CHECKS, runChecks } from '../../model/engine/checks.ts';
import { EditError } from '../../toml/errors.ts';
import { type KeyPath, startsWith } from '../../toml/values.ts';
import { makePlan } from '../plan.ts';
import { effectsOfFix, loosenedBy, pathsOf, stopsCommands } from './guard.ts';
import { foldProfile, moveProfile } from './legacy-profiles.ts';
import { describeFixEffects, type GoodCopy, type RepairQuestion } from './recover-syntax.ts';

export interface RepairOptions {
  /** The `key` of each `RepairQuestion` that the user answered with yes. */
  agreed?: ReadonlySet<string>;
  /** Lets the caller drop or change a finding, as when the installed Codex contradicts it. */
  review?(finding: Finding, setup: Setup): Finding | undefined;
  moreChecks?: readonly Check[];
  goodCopy?(file: string): GoodCopy | undefined;
}

export type RepairContext = RepairOptions & { catalog: Catalog; host: Host };

export function findingsIn(setup: Setup, context: RepairContext, only?: readonly Check[]): Finding[] {
  const { catalog, host, moreChecks = [], review } = context;
  const findings = runChecks(setup, catalog, host, only ?? [...ALL_CHECKS, ...moreChecks]);
  return review ? findings.flatMap((finding) => review(finding, setup) ?? []) : findings;
}

/** A fix with a stable id in `key`, so that the user's consent to the fix is remembered when the repair reruns. */
export type KeyedFix = Fix & { key: string };

const withKeys = (finding: Finding, fixes: readonly Fix[]): KeyedFix[] =>
  fixes.map((fix, index) => ({ ...fix, key: `${identityOf(finding)} ${index}` }));

/** A fix and the setup that it leads to. `question` says what still needs consent, and is empty if nothing does. */
type Trial = { fix: KeyedFix; after: Setup; question: string };

/** The result of `edit`, or undefined if the edit cannot be made to the file. */
function unlessRefused<Result>(edit: () => Result): Result | undefined {
  try {
    return edit();
  } catch (error) {
    if (error instanceof EditError || error instanceof Failure) return undefined;
    throw error;
  }
}

export function changesOverlap(a: Change, b: Change): boolean {
  const isNested = (one: KeyPath, other: KeyPath): boolean => startsWith(one, other) || startsWith(other, one);
  return a.file === b.file && pathsOf(a).some((one) => pathsOf(b).some((other) => isNested(one, other)));
}

/** Whether a fix changes the same keys as a fix already in `batch`. Such a fix is put off until the next round. */
const mustWait = ({ changes }: Fix, batch: readonly Fix[]): boolean =>
  batch.some((fix) => fix.changes.some((made) => changes.some((change) => changesOverlap(change, made))));

/** One fix can uncover another fault, so fixing repeats. No real config needs this many rounds. */
const MAX_ROUNDS = 25;

/** Up to this many faulty list items, such as hooks, are fixed one by one. More are fixed as a batch, for speed. */
const MANY_ITEMS = 10;

/** Makes fixes and runs the checks again, round after round, until every fix that is left needs the user's consent. */
export class Rounds {
  readonly applied: KeyedFix[] = [];
  readonly questions = new Map<string, RepairQuestion>();

  constructor(
    public setup: Setup,
    public findings: Finding[],
    private readonly context: RepairContext,
    /** The files that must not be edited, and the keys of the fixes that must not be made. */
    private readonly barred: ReadonlySet<string>,
  ) {}

  run(): this {
    for (let round = 0; round < MAX_ROUNDS; round++) {
      // Copy the default profile into the base config last, so that its faulty keys are fixed before they are copied.
      if (!(this.moveProfiles() || this.fixManyItems() || this.fixKeys() || this.foldDefaultProfile())) break;
      this.findings = findingsIn(this.setup, this.context);
    }
    return this;
  }

  /** Previews a fix. Undefined if the fix cannot be made. */
  private preview(fix: KeyedFix, before = this.setup): Trial | undefined {
    const { key, changes, asksAboutAll, isHarmless, restates, costs = [], asks = [] } = fix;
    if (this.barred.has(key) || changes.some(({ file }) => this.barred.has(file))) return undefined;
    const after = unlessRefused(() => previewChanges(before, changes));
    if (!after || stopsCommands(changes, before, after)) return undefined;
    if (this.context.agreed?.has(key)) return { fix, after, question: '' };
    const found = isHarmless ? [] : (asksAboutAll ? effectsOfFix : loosenedBy)(changes, before, after);
    const effects = [...costs, ...found.filter((effect) => !restates?.(effect))];
    return { fix, after, question: [asks, effects.length > 0 ? describeFixEffects(effects) : []].flat().join(' ') };
  }

  /** Returns the first fix that needs no consent. If the preferred fix needs consent, also records a question. */
  private choose(finding: Finding, fixes: KeyedFix[], before = this.setup): Trial | undefined {
    for (const fix of fixes) {
      const { key } = fix;
      const trial = this.preview(fix, before);
      this.questions.delete(key);
      if (trial?.question === '') return trial;
      if (trial && fix === fixes[0]) this.questions.set(key, { key, finding, outcome: trial.question });
    }
    return undefined;
  }

  /** Applies a batch of fixes to the files' text. Returns false if the edits fail or change nothing. */
  private apply(batch: KeyedFix[]): boolean {
    const changes = batch.flatMap((fix) => fix.changes);
    const plan = unlessRefused(() => makePlan(this.setup, changes));
    if (!plan || plan.updates.length === 0) return false;
    this.setup = plan.after;
    this.applied.push(...batch);
    for (const { key } of batch) this.questions.delete(key);
    return true;
  }

  /**
   * Lists a finding's fixes. If only our schema rejects a setting, fixes that delete it are left out, since the
   * installed Codex may be newer and accept it.
   */
  private fixesOf(finding: Finding): KeyedFix[] {
    const { file, fixes = [], fromSnapshot } = finding;
    const usable = fixes.filter(({ discards }) => !this.barred.has(file) && !(discards && fromSnapshot));
    return withKeys(finding, usable);
  }

  /** Fixes many list items, such as hooks, in one batch, since checking each fix separately for safety is slow. */
  private fixManyItems(): boolean {
    const batch: KeyedFix[] = [];
    for (const finding of this.findings.filter(({ path }) => path?.some((step) => typeof step === 'number'))) {
      const [fix] = this.fixesOf(finding);
      const isPlain = fix && !(fix.asksAboutAll || fix.costs || fix.asks || this.barred.has(fix.key));
      if (isPlain && !mustWait(fix, batch)) batch.push(fix);
    }
    return this.applyHarmlessPart(batch);
  }

  /** Applies a large batch if it needs no consent. Otherwise splits the batch in two and tries each half. */
  private applyHarmlessPart(batch: KeyedFix[]): boolean {
    if (batch.length <= MANY_ITEMS) return false;
    const changes = batch.flatMap((fix) => fix.changes);
    if (this.preview({ key: '', changes })?.question === '') return this.apply(batch);
    const middle = batch.length >> 1;
    return this.applyHarmlessPart(batch.slice(0, middle)) || this.applyHarmlessPart(batch.slice(middle));
  }

  /** Chooses a fix for each finding, then applies them all. Each fix is checked as if the earlier fixes were made. */
  private fixKeys(): boolean {
    const batch: KeyedFix[] = [];
    let previewed = this.setup;
    for (const finding of this.findings) {
      const fixes = this.fixesOf(finding);
      const chosen = fixes[0] && !mustWait(fixes[0], batch) && this.choose(finding, fixes, previewed);
      if (!chosen || mustWait(chosen.fix, batch)) continue;
      batch.push(chosen.fix);
      previewed = chosen.after;
    }
    // If the batch fails, apply a single fix. Check it again first: it may have been safe only after the earlier fixes.
    return this.apply(batch) || batch.some((one) => this.preview(one)?.question === '' && this.apply([one]));
  }

  private inUserFile(id: string): Finding[] {
    return this.findings.filter((finding) => finding.id === id && finding.file === this.setup.user.path);
  }

  private fixAlone(finding: Finding, options: () => Fix[]): boolean {
    const chosen = this.choose(finding, withKeys(finding, unlessRefused(options) ?? []));
    return chosen !== undefined && this.apply([chosen.fix]);
  }

  /** Moves each `[profiles.NAME]` table to a file of its own. */
  private moveProfiles(): boolean {
    const move = (table: Finding): boolean => this.fixAlone(table, () => moveProfile(this.setup, table.path?.[1]));
    return this.inUserFile('legacy-profile').map(move).includes(true);
  }

  /** Replaces `profile = "NAME"` with that profile's settings, once every `[profiles.*]` table has moved to a file. */
  private foldDefaultProfile(): boolean {
    const [selector] = this.inUserFile('default-profile');
    if (!selector || this.inUserFile('legacy-profile').length > 0) return false;
    return this.fixAlone(selector, () => foldProfile(this.setup, this.context.catalog));
  }
}
