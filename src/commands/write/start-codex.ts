import { givenBy, type Resolution, resolve } from '../../model/config/resolve.ts';
import type { Setup } from '../../model/config/setup.ts';
import type { Message } from '../../model/review.ts';
import { describeStart, type Part, type Start } from '../../model/start-faults.ts';
import { accessKeysOf } from '../../model/subjects/access/alone.ts';
import type { CodexOpinion } from '../../model/verdict.ts';
import { askCodex, type Codex } from '../../system/codex/run.ts';
import { sameValue, type TomlValue, valueAt } from '../../toml/values.ts';
import type { Plan } from '../../writers/plan.ts';

const SETTINGS_OF: Record<Part, (launch: Resolution) => TomlValue | undefined> = {
  sandbox: accessKeysOf,
  keymap: ({ merged }) => valueAt(merged, ['tui', 'keymap']),
};

interface Trial {
  part: Part;
  before: Resolution[];
  after: Resolution[];
}

/** The parts whose settings the plan changes, with each launch that it changes them for. */
function trialsFor({ before, after }: Plan): Trial[] {
  const files = [[undefined, after.user] as const, ...after.overlays];
  // A project's file can win here, and the user's own settings still count everywhere else.
  const launchesIn = (setup: Setup): Resolution[] =>
    files.flatMap(([profile, { path }]) => [
      givenBy(setup, path),
      ...(after.project.folders.length > 0 ? [resolve(setup, profile)] : []),
    ]);
  const [was, is] = [launchesIn(before), launchesIn(after)];
  return Object.entries(SETTINGS_OF).flatMap(([part, settingsOf]) => {
    const differs = is.map((launch, index) => !sameValue(settingsOf(launch), settingsOf(was[index] ?? launch)));
    const changed = (launches: Resolution[]): Resolution[] => launches.filter((_, index) => differs[index]);
    return differs.includes(true) ? { part: part as Part, before: changed(was), after: changed(is) } : [];
  });
}

async function run(codex: Codex, { part, before, after }: Trial): Promise<(Start & { isOld: boolean })[]> {
  const { startPart } = await import('../../system/codex/starts.ts');
  const starts = await startPart(codex, part, after);
  const earlier = starts.some(({ fault }) => fault) ? await startPart(codex, part, before) : [];
  return starts.map((start) => ({ ...start, isOld: earlier.some(({ fault }) => fault === start.fault) }));
}

export type StartOpinion = Omit<CodexOpinion, 'verdict'> & { sandboxStarts: boolean };

/** Loading is not starting: Codex builds its sandbox and its key bindings later, and either can fail. */
export async function startCodexWith(plan: Plan): Promise<StartOpinion> {
  const trials = trialsFor(plan);
  const answer = trials.length > 0 ? await askCodex((codex) => Promise.all(trials.map((one) => run(codex, one)))) : [];
  if ('state' in answer) {
    return {
      introduced: [],
      existing: [],
      sandboxStarts: false,
      doubt: answer.state === 'failed' ? answer.reason : undefined,
    };
  }
  const starts = answer.flat();
  const faults = (isOld: boolean): Message[] =>
    starts.flatMap((start) =>
      start.fault && start.isOld === isOld ? { severity: 'error', ...describeStart(start) } : [],
    );
  const sandboxes = starts.filter(({ part }) => part === 'sandbox');
  const existing = faults(true).slice(0, 1);
  return {
    introduced: faults(false).slice(0, 1),
    existing,
    doubt: existing.length > 0 ? 'Codex stops at a fault that was there before' : undefined,
    sandboxStarts: sandboxes.length > 0 && sandboxes.every(({ fault }) => !fault),
  };
}
