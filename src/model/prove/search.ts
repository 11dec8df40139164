import type { Access } from '../core/config/access.ts';
import { HOSTS_TICK, isLoopback, TICKS, type Tick } from '../subjects/access/index.ts';
import { linesOf } from './clues.ts';

/** A sandbox restriction that may have made a command fail. To "lift" it is to give the missing permission. */
export interface Block {
  kind:
    | 'project'
    /** A toolchain's cache is read-only. The fix gives Codex a separate cache. */
    | 'caches'
    | 'folder'
    /** A folder that the command needs does not exist, and the sandbox does not let the command create it. */
    | 'missing'
    | 'hidden'
    | 'git'
    /** Commands run in a login shell, which replaces the user's PATH. */
    | 'shell'
    | 'localhost'
    | 'sockets'
    /** The command needs the real /tmp, which `--allow sockets` hides. Codex cannot mount a private /tmp instead. */
    | 'tmp'
    /** The command fails because of NO_COLOR, which Codex sets for every command. */
    | 'color'
    | 'host'
    | 'network';
  /** The path (with symlinks resolved) or the host name that the command could not use. */
  subject?: string;
  /** Set if this restriction must never be lifted. It gives the reason, such as "it is a credential". */
  offLimits?: string;
  /** True for a blind guess: nothing in the command's output points to this restriction. */
  isBlind?: boolean;
  /** True if we lift the restriction only to reveal the next error. We put it back if the command passes anyway. */
  isStep?: boolean;
}

export const includesBlock = (blocks: readonly Block[], { kind, subject }: Block): boolean =>
  blocks.some((one) => one.kind === kind && one.subject === subject);

export const subjectsOf = (blocks: readonly Block[], ...kinds: Block['kind'][]): string[] =>
  blocks.flatMap(({ kind, subject }) => (kinds.includes(kind) && subject) || []);

/** The access option, such as `--allow caches`, that lifts a sandbox restriction. */
export function tickFor({ kind }: Block): Tick | undefined {
  const word = kind === 'git' ? 'commit' : kind;
  return kind === 'host' ? HOSTS_TICK : TICKS.find(({ flag, id }) => flag === 'allow' && id === word);
}

export const ticksFor = (blocks: readonly Block[]): Tick[] => [...new Set(blocks.flatMap((one) => tickFor(one) ?? []))];

/** One run of the user's command. */
export interface Attempt {
  /** Null when we stopped the command. */
  exitCode: number | null;
  output: string;
  /** True if the sandbox lost the output of a Node.js child process. The run then fails even with exit code 0. */
  lostOutput?: boolean;
}

export interface Trial extends Attempt {
  lifted: readonly Block[];
  /** The sandbox permissions of this run, after the restrictions in `lifted` were removed. */
  access: Access;
}

export interface TrialRunner {
  /** The restrictions to try lifting after a failed run, likeliest first. Each inner list is tried in one run. */
  guessesFor(trial: Trial): Block[][];
  /** Whether the next run may lift the restriction `block`. `all` is everything that the run would lift. */
  mayLift(block: Block, all: readonly Block[]): Promise<boolean>;
  run(lifted: readonly Block[]): Promise<Trial>;
}

export interface Findings {
  /** The sandbox restrictions whose removal helped the command. */
  confirmed: Block[];
  /** The sandbox restrictions that the output points to, but that no run has confirmed. */
  suspected: Block[];
  /** Whether the command passes once `confirmed` is lifted. If so and `confirmed` is empty, the command is flaky. */
  passes: boolean;
  /** The command failed in the same way under every extra permission that might have helped. */
  isUnmoved: boolean;
  /** The run that got furthest. */
  last: Trial;
}

/** The most runs to spend on guesses, since a command's output can suggest any number of causes. */
export const MAX_TRIALS = 12;

/** Permissions that build on each other: `sockets` requires `localhost`, and `tmp` requires both. */
export const LOCAL_STEPS: Block['kind'][] = ['localhost', 'sockets', 'tmp'];

export const hasPassed = ({ exitCode, lostOutput }: Attempt): boolean => exitCode === 0 && !lostOutput;

export const without = (others: readonly Block[], blocks: readonly Block[]): Block[] =>
  blocks.filter((block) => !includesBlock(others, block));

/** Matches the words that change from run to run: those with a digit or a slash. */
const CHANGING = /\S*[\d/]\S*/g;

/** Reduces each line of output to the words that stay the same between runs. */
const gistsOf = ({ output }: Attempt): string[] =>
  linesOf(output).flatMap((line) => line.replace(CHANGING, '').match(/\w+/g)?.join(' ') ?? []);

/** Whether a run failed just as an earlier run did: with the same exit code, and with no new line of output. */
function failsAlike(before: Attempt, trial: Attempt): boolean {
  const known = new Set(gistsOf(before));
  return before.exitCode === trial.exitCode && gistsOf(trial).every((gist) => known.has(gist));
}

/** Whether `trial` got past the point where `hung` stalled: it printed the same last line, printed more, and exited. */
function getsPast(hung: Attempt, trial: Attempt): boolean {
  const [stuckAt = '', printed] = [gistsOf(hung).at(-1), gistsOf(trial)];
  const wentOn = printed.length > printed.lastIndexOf(stuckAt) + 1 && (!stuckAt || printed.includes(stuckAt));
  return hung.exitCode === null && trial.exitCode !== null && wentOn;
}

/** Merges two lists of permissions. A wide one in `more` (the whole network) replaces narrow ones (single hosts). */
export function joined(blocks: readonly Block[], more: readonly Block[]): Block[] {
  const replaced = [
    ...(includesBlock(more, { kind: 'network' }) ? ['host', ...LOCAL_STEPS] : []),
    ...(subjectsOf(more, 'host').some(isLoopback) ? LOCAL_STEPS : []),
  ];
  return [...blocks.filter(({ kind }) => !replaced.includes(kind)), ...without(blocks, more)];
}

/** The sandbox restrictions that a run's output points to, without the blind guesses. */
const signsIn = (runner: TrialRunner, trial: Trial): Block[] =>
  runner.guessesFor(trial).flatMap((step) => step.filter(({ isBlind }) => !isBlind));

/** Scores how likely a permission is to be unneeded: 2 for a blind guess, 1 for a kind that is often wrong, else 0. */
const doubtOf = ({ isBlind, kind }: Block): number =>
  isBlind ? 2 : Number(['caches', 'sockets', 'tmp'].includes(kind));

/** Reruns the command without each added permission, and drops the unneeded ones. Those in `certain` are kept. */
async function onlyNeeded(runner: TrialRunner, passed: Trial, failed: Trial[], certain: Block[]): Promise<Block[]> {
  let needed = [...passed.lifted];
  const doubtful = without(certain, needed).toReversed();
  for (const block of doubtful.sort((a, b) => doubtOf(b) - doubtOf(a))) {
    const rest = without([block], needed);
    // Skip the rerun if the command already failed without this permission. For a blind guess, that failure may have
    // been flaky, so skip the rerun only if the command hung.
    const isKnownToFail = failed.some(
      ({ lifted, exitCode }) => without(lifted, rest).length === 0 && (!block.isBlind || exitCode === null),
    );
    const rank = LOCAL_STEPS.indexOf(block.kind);
    const isBuiltOn = rest.some(
      ({ kind }) => block.kind === 'project' || (rank >= 0 && LOCAL_STEPS.indexOf(kind) > rank),
    );
    if (isKnownToFail || isBuiltOn) continue;
    const trial = await runner.run(rest);
    // A pass is weak evidence, because an earlier run may have cached a download. Drop the permission only if it was a
    // doubtful guess, if it just revealed the next error, or if the command passes although the error is back.
    const didNoWork = doubtOf(block) > 0 || block.isStep || includesBlock(signsIn(runner, trial), block);
    if (hasPassed(trial) && didNoWork) needed = rest;
  }
  return needed;
}

/** Picks the next guess to try: the first one that includes an untried restriction which we are allowed to lift. */
async function nextStep(runner: TrialRunner, latest: Trial, tried: Block[], declined: Block[]): Promise<Block[]> {
  for (const guess of runner.guessesFor(latest)) {
    const open = without([...latest.lifted, ...declined], guess);
    const step: Block[] = [];
    for (const block of without(tried, open).length > 0 ? open : []) {
      const mayLift = !block.offLimits && (await runner.mayLift(block, joined(latest.lifted, [...step, block])));
      (mayLift ? step : declined).push(block);
    }
    if (without(tried, step).length > 0) return step;
  }
  return [];
}

/**
 * Finds the sandbox restrictions that make a command fail. It lifts one guess after another until the command passes,
 * and then puts back those that made no difference. The restrictions in `given` are lifted throughout.
 */
export async function findBlocks(runner: TrialRunner, first: Trial, given: Block[] = []): Promise<Findings> {
  const failed = [first];
  const [declined, helped, certain]: [Block[], Block[], Block[]] = [[], [], [...given]];
  let [last, tried]: [Trial, Block[]] = [first, []];
  let step = given.length > 0 ? given : await nextStep(runner, last, tried, declined);

  while (step.length > 0) {
    const trial = await runner.run(joined(last.lifted, step));
    if (hasPassed(trial)) {
      const needed = await onlyNeeded(runner, trial, failed, certain);
      const signs = failed.flatMap((one) => signsIn(runner, one));
      const own = without(without(signs, given), needed);
      return { confirmed: own.length > 0 ? own : needed, suspected: [], passes: true, isUnmoved: false, last };
    }
    failed.push(trial);
    tried = [...tried, ...step];
    const [before, after] = [signsIn(runner, last), signsIn(runner, trial)];
    const fresh = without(before, after);
    const cleared = before.filter((sign) => !sign.isStep && includesBlock(step, sign) && !includesBlock(after, sign));
    if (fresh.some(({ subject }) => subject) || !failsAlike(last, trial)) helped.push(...cleared);
    // A hang prints no error message to compare, so count a permission as helpful if it ends the hang.
    const endsHang = getsPast(last, trial) && !includesBlock(step, { kind: 'tmp' });
    if (endsHang) helped.push(...without(helped, step));
    if (fresh.length > 0 && step.length === 1) certain.push(...cleared);

    // Keep a blind guess lifted only if it ended a hang or revealed new errors. New errors do not count after allowing
    // Unix sockets, since that permission can itself cause them.
    const isLead = endsHang || (fresh.length > 0 && !includesBlock(step, { kind: 'sockets' }));
    if (isLead || step === given || step.some(({ isBlind }) => !isBlind)) last = trial;
    // Once the command gets further, try the blind guesses again: they may fix the new error.
    if (last === trial && fresh.length > 0) tried = tried.filter(({ isBlind }) => !isBlind);
    step = failed.length > MAX_TRIALS ? [] : await nextStep(runner, last, tried, declined);
  }
  // Stop suspecting a restriction that we already tried lifting, except for a hidden file, which may still be hidden.
  const ruledOut = tried.filter(({ kind }) => kind !== 'hidden');
  return {
    // The command still fails, so do not recommend the real /tmp, through which it could escape the sandbox.
    confirmed: helped.filter((block) => block.kind !== 'tmp' && includesBlock(last.lifted, block)),
    suspected: without(ruledOut, signsIn(runner, last)).filter(({ isStep }) => !isStep),
    passes: false,
    isUnmoved: declined.length === 0 && failed.every((trial) => failsAlike(first, trial)),
    last,
  };
}
